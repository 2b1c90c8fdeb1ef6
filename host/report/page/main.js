// The frame. A view's data is parsed when it is first opened.

const main = html("main");
const opened = new Map();
const links = report.views.map(({ kind, title }, i) =>
  html("a", { href: `#${i}` }, title, kind === "skipped" ? html("span", {}, report.skipped.toLocaleString("en")) : null));

function openView() {
  const wanted = Number(location.hash.slice(1));
  const number = report.views[wanted] ? wanted : 0;
  if (!opened.has(number)) {
    const { kind, title } = report.views[number];
    const numbers = unpack(Uint32Array, readData(`pictures-${number}`));
    opened.set(number, html("div", {}, html("h2", {}, title),
      views[kind](readData(`view-${number}`), (own) => pictureAddress(numbers[own]))));
  }
  links.forEach((link, i) => (i === number ? link.setAttribute("aria-current", "page") : link.removeAttribute("aria-current")));
  show(main, opened.get(number));
  scrollTo(0, 0);
}

document.title = report.title;
document.body.append(
  html("aside", {}, html("div", {}, html("h1", {}, report.title), html("p", {}, `shapedex ${report.version}`), html("nav", {}, links))),
  main);
addEventListener("hashchange", openView);
openView();
