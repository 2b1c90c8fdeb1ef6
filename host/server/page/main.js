// The frame. The address after its # names the view and holds its settings.

const main = html("main");
const pages = [
  ["Library", { browse: browseView, model: modelView }], ["Search by file", { file: fileView }],
  ["Duplicates", { duplicates: duplicatesView }], ["Not the same", { marks: marksView }]];
const links = pages.map(([title, own]) => html("a", { href: addressOf(Object.keys(own)[0]) }, title));
let openedView = null;

function openView(index) {
  const [name, query] = location.hash.slice(1).split("?");
  const place = Math.max(0, pages.findIndex(([, own]) => Object.hasOwn(own, name)));
  const own = pages[place][1];
  openedView?.close?.();
  document.querySelector("dialog")?.close();
  openedView = (Object.hasOwn(own, name) ? own[name] : browseView)(Object.fromEntries(new URLSearchParams(query)), index);
  markCurrent(links, place);
  show(main, openedView.elements);
  document.activeElement.blur();
  scrollTo(0, 0);
}

addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  searchFile(event.dataTransfer.files[0]);
});

ask("index").then((index) => {
  showFrame(index.name, index.version, links, main);
  addEventListener("hashchange", () => openView(index));
  openView(index);
}, (error) => document.body.append(html("aside"), show(main, failure(error))));
