// The frame. A view's data is parsed when it is first opened.

const readData = (id) => JSON.parse(document.getElementById(id).textContent);
const report = readData("report");

function pictureAddress(number) {
  if (report.picturesPerFolder > 0)
    return `pictures/${Math.floor(number / report.picturesPerFolder)}/${number}.png`;
  const id = `picture-${number}`;
  return `data:image/png;base64,${document.getElementById(id) ? readData(id) : ""}`;
}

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
  markCurrent(links, number);
  show(main, opened.get(number));
  scrollTo(0, 0);
}

showFrame(report.title, report.version, links, main);
addEventListener("hashchange", openView);
openView();
