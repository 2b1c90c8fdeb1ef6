// What browsing, searching and reviewing share: cards, filters and the 3D dialogs.

const addressOf = (view, parameters = {}) =>
  `#${view}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`;

const smallButton = (text, act) => html("button", { click: (event) => { event.stopPropagation(); act(); } }, text);

/** Shows what `make` gives, which has elements and a way to close them. */
function openLoading(title, text, make) {
  const slot = new Slot();
  let view = null;
  show(openDialog(title, () => { slot.stop(); view?.close(); }), show(slot.node, waiting(text)));
  slot.load(async (signal) => (view = await make(signal)).elements);
}

async function turnable(subject, signal) {
  const surface = await askAbout(subject, "surface", {}, signal);
  const viewer = Viewer.of([surface]);
  const note = ["Drag to turn, scroll to zoom.",
    surface.sent < surface.total && `Simplified from ${count(surface.total, "triangle")} to ${surface.sent.toLocaleString("en")}.`];
  return { elements: [canvasOf(viewer), html("p", { class: "note" }, note.filter(Boolean).join(" "))], close: () => viewer?.close() };
}

const openModel = (model) => openLoading(model.name, "Reading the model…", async (signal) => {
  const { elements, close } = await turnable(model, signal);
  return { elements: html("div", { class: "diff" }, html("section", { class: "panel" }, elements)), close };
});

/** `pair` says whether the second has to be scaled or mirrored to fit, and `scan` has the options of a scan. */
const openComparison = (subject, model, pair, scan = {}) => openLoading("Side by side", "Laying one on the other…", async (signal) => {
  const allow = [(pair?.scale ?? 1) !== 1 && "scaled", pair?.mirrored && "mirrored"].filter(Boolean).join();
  const found = await askAbout(subject, "diff", { with: model.id, ...(scan.partial ? scan : { allow }), details: true }, signal);
  return diffElements(found.is_scan ? [model.name, subject.name] : [subject.name, model.name], found.scene);
});

/** A click on it searches from the model. */
const linkedCard = (model, ...details) => modelCard(model.name, pictureOf(model),
  activating(() => { location.hash = addressOf("model", { id: model.id }); }), dimensions(model.size), ...details);

/** A text box for one of `values`. `onChange` follows a pause in typing, or Enter. */
function filterBox(label, values, key, attributes, onChange) {
  let timer = 0;
  const apply = () => {
    clearTimeout(timer);
    if ((values[key] ?? "") === box.value.trim()) return;
    values[key] = box.value.trim();
    onChange();
  };
  const box = html("input", {
    type: "search", name: key, value: values[key] ?? "", ...attributes, change: apply,
    input: () => { clearTimeout(timer); timer = setTimeout(apply, 350); },
  });
  return html("label", {}, label, " ", box);
}

const fitsBox = (values, onChange) => filterBox("Fits in", values, "fits", { placeholder: "200x200x180", class: "short" }, onChange);
