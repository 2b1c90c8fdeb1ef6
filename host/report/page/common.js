// What all views share. Names reach the page only as text nodes and attribute values.
"use strict";

/** For each kind of view, a function from its data and its pictures' addresses to elements. */
const views = {};

function unpack(Type, base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return new Type(bytes.buffer);
}

function fill(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(key, value);
    else if (value !== null) node.setAttribute(key, value);
  }
  return show(node, children);
}

function show(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child !== null) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const range = (length) => Array.from({ length }, (_, i) => i);
const count = (number, noun, plural = noun + "s") =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
const percent = (share) => (100 * share).toFixed(1);
const signed = (share) => (share < -0.0005 ? "−" : "+") + percent(Math.abs(share));
const brief = (number) => (number === null ? "∞" : String(Number(number.toPrecision(3))));

const blankImage = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E";

function image(address) {
  const error = ({ target }) => fill(target, { src: blankImage, class: "absent", alt: "No picture" }, []);
  return html("img", { error, alt: "", src: address });
}

const lead = (...parts) => html("p", { class: "lead" }, parts.filter(Boolean).join(" "));

const panel = (title, note, ...children) =>
  html("section", { class: "panel" }, html("h3", {}, title), html("p", { class: "note" }, note), children);

/** Puts the title and the links beside `main`. */
function showFrame(title, version, links, main) {
  document.title = title;
  document.body.append(
    html("aside", {}, html("div", {}, html("h1", {}, title), html("p", {}, `shapedex ${version}`), html("nav", {}, links))), main);
}

const markCurrent = (nodes, chosen) =>
  nodes.forEach((node, i) => (i === chosen ? node.setAttribute("aria-current", "page") : node.removeAttribute("aria-current")));

/** Saves text or blobs as a file. */
function download(name, type, ...pieces) {
  const href = URL.createObjectURL(new Blob(pieces, { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const tile = (title, value, detail) =>
  html("div", { class: "panel" }, html("span", {}, title), html("b", {}, value), html("small", {}, detail));

function choice(label, options, selected, onChoice) {
  const list = html("select", { change: () => onChoice(list.selectedIndex) },
    options.map((option) => html("option", {}, option)));
  list.selectedIndex = selected;
  return html("label", {}, label, " ", list);
}

/** Rows are lists of cells. With `keys`, a list of values for each row, a heading sorts. */
function table(headings, rows, keys = null) {
  const lines = rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell))));
  const body = html("tbody", {}, lines);
  const sortBy = (column) => () => {
    const rising = heads[column].getAttribute("aria-sort") === "descending";
    for (const head of heads) head.removeAttribute("aria-sort");
    heads[column].setAttribute("aria-sort", rising ? "ascending" : "descending");
    const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0) * (rising ? 1 : -1);
    const order = range(rows.length).sort((a, b) => compare(keys[a][column], keys[b][column]));
    show(body, order.map((row) => lines[row]));
  };
  const heads = headings.map((heading, column) =>
    html("th", keys ? { class: "sorts", click: sortBy(column) } : {}, heading));
  return html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, heads)), body));
}

/** Nothing if one page holds all. `turn` gets the first item of another page. */
function pageButtons(first, pageSize, total, turn) {
  if (total <= pageSize) return [];
  const last = Math.min(first + pageSize, total);
  const button = (text, target, enabled) => html("button", { disabled: enabled ? null : "", click: () => turn(target) }, text);
  return [`${(first + 1).toLocaleString("en")}–${last.toLocaleString("en")} of ${total.toLocaleString("en")}`,
    button("Previous", Math.max(0, first - pageSize), first > 0), button("Next", last, last < total)];
}

/** A searchable list of which only one page is in the document, however long it is. */
class PagedList {
  constructor({ size, pageSize, textOf, render }) {
    Object.assign(this, { pageSize, textOf, render, order: range(size), keep: () => true });
    this.box = html("input", {
      type: "search", placeholder: "Search by name", "aria-label": "Search by name",
      input: () => this.refresh(),
    });
    this.pagers = [html("div", { class: "pager" }), html("div", { class: "pager" })];
    this.body = html("div");
  }

  elements(...controls) {
    this.refresh();
    return [html("div", { class: "toolbar" }, this.box, controls, this.pagers[0]), this.body,
      html("div", { class: "toolbar" }, this.pagers[1])];
  }

  refresh() {
    const fold = (text) => text.normalize().toLowerCase();
    const whole = fold(this.box.value);
    const words = whole.split(/\s+/).filter(Boolean);
    if (words.length > 0) this.texts ??= range(this.order.length).map((item) => fold(this.textOf(item)));
    this.found = this.order.filter((item) =>
      this.keep(item) && words.every((word) => this.texts[item].includes(word)));
    this.turnTo(0);
  }

  turnTo(first) {
    const total = this.found.length;
    const last = Math.min(first + this.pageSize, total);
    const turn = (target) => { this.turnTo(target); scrollTo(0, 0); };
    for (const pager of this.pagers) show(pager, pageButtons(first, this.pageSize, total, turn));
    show(this.body, total > 0 ? this.render(this.found.slice(first, last))
      : html("div", { class: "panel empty" }, "Nothing matches."));
  }
}
