// How a model is shown, in reports and on the server's page.

function fileSize(bytes) {
  const step = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${brief(bytes / 1000 ** step)} ${["B", "kB", "MB", "GB", "TB"][step]}`;
}

const fileFacts = (bytes, date) => `${fileSize(bytes)}, ${date.toLocaleDateString("sv")}`;
const millimetres = (length) => `${length < 0.0005 ? "0" : brief(length)} mm`;
const sideText = (side) => (side >= 1000 ? side.toFixed(0) : side < 0.0005 ? "0" : brief(side));
const dimensions = (sides) => (sides ? `${sides.map(sideText).join(" × ")} mm` : null);
const tag = (text, style = "") => html("span", { class: `tag ${style}` }, text);

/** Long names wrap, by preference between their words. None is cut, or two might read the same. */
const wrapping = (text) => text.split(/(?<=[/_#])/).map((word) => [word, html("wbr")]);

/** A name as the file's own, above its folder. */
function nameLines(name) {
  const start = name.lastIndexOf("/") + 1;
  return [html("div", { class: "name" }, wrapping(name.slice(start))),
    start === 0 ? null : html("div", { class: "folder" }, wrapping(name.slice(0, start)))];
}

/** `instances` is for a part of a file, and `copies` counts the model itself. */
const countTags = (instances, copies) => [
  instances > 0 ? tag(instances === 1 ? "a part" : `a part, ${instances} times`, "plain") : null,
  copies > 1 ? tag(`+ ${count(copies - 1, "exact copy", "exact copies")}`, "plain") : null].filter(Boolean);

/** Each detail that is not null or empty gets a line. */
const modelCard = (name, picture, attributes, ...details) => html("figure", { class: "card", title: name, ...attributes },
  picture, nameLines(name), details.filter((detail) => detail && detail.length !== 0).map((detail) => html("div", {}, detail)));

/** The attributes of what acts on a click or on Enter. */
const activating = (act) => ({
  tabindex: 0, role: "button", click: act,
  keydown: (event) => { if (event.key === "Enter" && event.target === event.currentTarget) { event.preventDefault(); act(); } },
});

/** How a copy or a version differs, from a pair's measures. */
const differenceText = ({ gap, shared, scale }, isChanged) => [`gap ${millimetres(gap)}`,
  isChanged ? `, ${Math.min(99, Math.round(100 * shared))}% shared` : "",
  scale === 1 ? "" : `, ${Number((1 / scale).toPrecision(4))} times the size`].join("");

/** Returns the element to fill. */
function openDialog(title, onClose) {
  const body = html("div");
  const dialog = html("dialog", { close: () => { onClose(); dialog.remove(); } },
    html("div", { class: "toolbar" }, html("h2", {}, title), html("button", { class: "close", click: () => dialog.close() }, "Close")), body);
  document.body.append(dialog);
  dialog.showModal();
  return body;
}
