// Searching from a model or from a dropped file.

const verdictWords = {
  copy: ["A copy", "good"], contained: ["Contained in this file", "good"], scaled: ["A copy at another size", ""],
  mirrored: ["A mirror image", ""], changed: ["A changed version", "warning"], similar: ["Similar", "plain"],
  fits: ["The scan fits", "good"], unknown: ["Not checked", "plain"],
};

/** One sentence on all the hits. It speaks only of those that were checked. */
function conclusion(verdicts, models, isFile, isScan) {
  const first = (verdict) => models[verdicts.findIndex((one) => one.verdict === verdict)]?.name;
  for (const [verdict, words] of [["fits", "The scan fits best:"], ["copy", isFile ? "You already have this:" : "It has a copy:"], ["contained", "It is contained in another file:"],
    ["scaled", "You have this at another size:"], ["mirrored", "You have its mirror image:"], ["changed", "You have a changed version:"]]) {
    if (first(verdict)) return html("div", { class: `conclusion ${verdictWords[verdict][1]}` }, html("b", {}, words), " ", first(verdict));
  }
  const unknown = verdicts.filter(({ verdict }) => verdict === "unknown").length;
  return html("div", { class: "conclusion plain" }, html("b", {}, `${isScan ? "The scan fits none of" : "No copy or changed version among"} these ${verdicts.length - unknown}.`),
    unknown > 0 ? ` ${count(unknown, "other")} could not be read.` : "");
}

/** They carry over from one search to the next. */
const searchFilters = {};
const hitCount = 20;

function verdictLines(one) {
  const detail = one.explained !== undefined ? `${percent(one.explained)}% explained, residual ${millimetres(one.residual)}`
    : ["changed", "scaled", "mirrored"].includes(one.verdict) ? differenceText(one, one.verdict === "changed") : one.cause ?? "";
  return [tag(...verdictWords[one.verdict]), html("div", {}, detail)];
}

/** They set `scan`, which has the options of a partial search, or none. */
function scanControls(scan, onChange) {
  const box = (text, key) => html("label", {}, html("input", {
    type: "checkbox", name: key, checked: scan[key] ? "" : null,
    change: ({ target }) => {
      scan[key] = target.checked;
      if (!scan.partial) for (const other of Object.keys(scan)) delete scan[other];
      onChange();
    },
  }), " ", text);
  const units = ["as declared", "mm", "cm", "m", "in", "unknown"];
  const setUnit = (chosen) => {
    Object.assign(scan, { "scan-unit": units[chosen].length <= 2 && units[chosen], "unknown-scale": units[chosen] === "unknown" });
    onChange();
  };
  return [box("It is a scan", "partial"), !scan.partial ? null : [box("It lies on a table", "remove-table"),
    choice("Unit", units, Math.max(0, units.indexOf(scan["unknown-scale"] ? "unknown" : scan["scan-unit"])), setUnit)]];
}

/** `describing` gives the subject's name, size and picture. */
function searchView(subject, describing, hasViews) {
  const scan = {};
  const scanBar = html("div", { class: "toolbar" });
  const [about, hits, summary] = [new Slot({ class: "subject" }), new Slot(), new Slot()];
  let viewer = null;
  about.load(async (signal) => {
    const model = await describing.catch(() => null);
    if (!model) return null; // The place of the hits has the message.
    subject.name = model.name;
    const place = new Slot({ class: "turnable" });
    show(place.node, model.picture ? image(`data:image/png;base64,${model.picture}`) : pictureOf(model));
    place.load(async () => (viewer = await turnable(subject, signal)).elements);
    return html("section", { class: "panel" }, modelCard(model.name, place.node, {}, dimensions(model.size), countTags(model.instances, 1)));
  });

  function showHits({ rows, models, copies }) {
    const shown = range(rows.length).filter((i) =>
      (searchFilters.words ?? "").toLowerCase().split(/\s+/).every((word) => models[i].name.toLowerCase().includes(word))).slice(0, hitCount);
    if (shown.length === 0) return html("div", { class: "panel empty" }, `Nothing matches${rows.length > hitCount ? ` among the ${rows.length} nearest` : ""}.`);
    const [lines, pairs] = [new Map(shown.map((i) => [i, html("span", { class: "verdict" }, tag("Checking…", "plain"))])), new Map()];
    summary.load(async (signal) => {
      // A partial search has fitted each model already.
      const verdicts = "fits" in rows[0] ? shown.map((i) => ({ ...rows[i], verdict: rows[i].fits ? "fits" : "similar" }))
        : await askAbout(subject, "verdicts", { with: shown.map((i) => models[i].id).join(), ...scan }, signal).catch((error) => {
          for (const line of lines.values()) show(line, tag(...verdictWords.unknown));
          throw error;
        });
      verdicts.forEach((one, at) => {
        pairs.set(shown[at], one);
        show(lines.get(shown[at]), verdictLines(one));
      });
      return conclusion(verdicts, shown.map((i) => models[i]), Boolean(subject.file), scan.partial);
    });
    show(summary.node, html("div", { class: "conclusion plain" }, "Checking for copies…"));
    return html("div", { class: "panel grid" }, shown.map((i) => linkedCard(models[i], lines.get(i),
      countTags(models[i].instances, rows[i].copies), copies[i].map(({ name }) => html("div", { class: "folder copy" }, wrapping(name))),
      `distance ${rows[i].distance.toFixed(3)}`,
      [smallButton("3D", () => openModel(models[i])), " ", smallButton("Compare", () => openComparison(subject, models[i], pairs.get(i), scan))])));
  }

  const refresh = () => hits.load(async (signal) => {
    summary.stop();
    show(summary.node).removeAttribute("aria-busy");
    const { words, ...filters } = searchFilters;
    // The server has no filter for words, so they pick from a longer list.
    if (subject.file) show(scanBar, scanControls(scan, refresh), scan.partial && !hasViews
      ? html("span", { class: "note" }, "This index compares whole shapes. To find a model from a scan of one side, index it with --views.") : null);
    if (scan.partial && hasViews) Object.assign(filters, scan, { "size-within": "" });
    return showHits(await askAbout(subject, "neighbors", { ...filters, k: words ? 1000 : hitCount, "fold-copies": !words, details: true }, signal));
  });
  show(hits.node, waiting("Searching…"));
  hits.load(async (signal) => {
    scan.partial = (await describing).points > 0;
    if (!signal.aborted) refresh();
  });
  const shares = ["", "2%", "10%", "25%"];
  return {
    elements: [html("h2", {}, "Nearest models"), lead("Click one to search from it."),
      html("div", { class: "toolbar" }, filterBox("Name", searchFilters, "words", { class: "short" }, refresh),
        filterBox("Folder", searchFilters, "under", { class: "short" }, refresh), fitsBox(searchFilters, refresh),
        choice("Size", shares.map((share) => (share ? `within ${share}` : "any")), Math.max(0, shares.indexOf(searchFilters["size-within"])),
          (chosen) => { searchFilters["size-within"] = shares[chosen]; refresh(); })),
      subject.file ? scanBar : null, html("div", { class: "search" }, about.node, html("div", {}, summary.node, hits.node))],
    close: () => { for (const slot of [about, hits, summary]) slot.stop(); viewer?.close(); },
  };
}

const modelView = ({ id }) => searchView({ id }, ask(`models/${encodeURIComponent(id)}`));

/** Those of this visit, so that Back returns to one. */
const droppedFiles = [];

function searchFile(file) {
  if (file) location.hash = addressOf("file", { number: droppedFiles.push(file) });
}

function dropZone() {
  const chooser = html("input", { type: "file", change: () => searchFile(chooser.files[0]) });
  return html("label", { class: "drop" }, html("b", {}, "Drop a mesh, a STEP file or a scan anywhere on this page"),
    html("span", {}, "or click to choose one. It is compared with the library, and not kept."), chooser);
}

function fileView({ number }, { limits, views: hasViews }) {
  const file = droppedFiles[number - 1];
  if (!file || file.size > limits.upload_bytes) {
    return { elements: [html("h2", {}, "Search by file"), lead(), dropZone(),
      file ? failure({ message: `${file.name} is over ${fileSize(limits.upload_bytes)}, the limit; see --max-upload.` }) : null] };
  }
  const subject = { file, name: file.name };
  return searchView(subject, askAbout(subject, "inspect"), hasViews);
}
