// Browsing the models, and searching from one of them or from a dropped file.
// Each view returns its elements, and what stops its work.

function browseView(filters) {
  const pageSize = 60;
  const slot = new Slot();
  const go = (changes) => { location.hash = addressOf("browse", { ...filters, offset: 0, ...changes }); };

  function folderLinks({ folders, total_folders: total }) {
    const steps = (filters.folder ?? "").split("/").filter(Boolean);
    const link = (text, path) => html("a", { href: addressOf("browse", { ...filters, offset: 0, folder: path.join("/") }) }, text);
    return html("div", { class: "panel folders" },
      html("div", { class: "trail" }, link("All folders", []), steps.map((step, i) => [" / ", link(step, steps.slice(0, i + 1))])),
      html("div", { class: "below" }, folders.map(({ name, models }) =>
        link([name, html("small", {}, models.toLocaleString("en"))], [...steps, name])),
      total > folders.length ? `and ${count(total - folders.length, "more folder")}` : null));
  }

  const refresh = () => slot.load(async (signal) => {
    const found = await ask("models", { ...filters, limit: pageSize }, { signal });
    const pager = () => html("div", { class: "pager" },
      pageButtons(Number(filters.offset ?? 0), pageSize, found.total, (offset) => go({ offset })));
    return [folderLinks(found), html("div", { class: "toolbar" }, html("span", { class: "total" }, count(found.total, "model")), pager()),
      found.total === 0 ? html("div", { class: "panel empty" }, "Nothing matches.")
        : html("div", { class: "panel grid" }, found.models.map((model) =>
          linkedCard(model, countTags(model.instances, 1), smallButton("3D", () => openModel(model))))),
      html("div", { class: "toolbar" }, pager())];
  });
  const refilter = () => {
    filters.offset = 0;
    history.replaceState(null, "", addressOf("browse", filters));
    refresh();
  };
  refresh();
  return {
    elements: [html("h2", {}, "Library"), lead("Click a model to see those nearest to it."), dropZone(),
      html("div", { class: "toolbar" }, filterBox("Name", filters, "words", { placeholder: "Words in the name" }, refilter), fitsBox(filters, refilter)),
      slot.node],
    close: () => slot.stop(),
  };
}

const verdictWords = {
  copy: ["A copy", "good"], contained: ["Contained in this file", "good"], scaled: ["A copy at another size", ""],
  mirrored: ["A mirror image", ""], changed: ["A changed version", "warning"], similar: ["Similar", "plain"],
  unknown: ["Not checked", "plain"],
};

/** One sentence on all the hits. It speaks only of those that were checked. */
function conclusion(verdicts, models, isFile) {
  const first = (verdict) => models[verdicts.findIndex((one) => one.verdict === verdict)]?.name;
  for (const [verdict, words] of [["copy", isFile ? "You already have this:" : "It has a copy:"], ["contained", "It is contained in another file:"],
    ["scaled", "You have this at another size:"], ["mirrored", "You have its mirror image:"], ["changed", "You have a changed version:"]]) {
    if (first(verdict)) return html("div", { class: `conclusion ${verdictWords[verdict][1]}` }, html("b", {}, words), " ", first(verdict));
  }
  const unknown = verdicts.filter(({ verdict }) => verdict === "unknown").length;
  return html("div", { class: "conclusion plain" }, html("b", {}, `No copy or changed version among these ${verdicts.length - unknown}.`),
    unknown > 0 ? ` ${count(unknown, "other")} could not be read.` : "");
}

/** They carry over from one search to the next. */
const searchFilters = {};
const hitCount = 20;

/** `describing` gives the subject's name, size and picture. */
function searchView(subject, describing) {
  const [about, hits, summary] = [new Slot({ class: "subject" }), new Slot(), new Slot()];
  let viewer = null;
  about.load(async (signal) => {
    const model = await describing;
    subject.name = model.name;
    const place = new Slot({ class: "turnable" });
    show(place.node, model.picture ? image(`data:image/png;base64,${model.picture}`) : pictureOf(model));
    place.load(async () => (viewer = await turnable(subject, signal)).elements);
    return html("section", { class: "panel" }, modelCard(model.name, place.node, {}, dimensions(model.size), countTags(model.instances, 1)));
  });

  function showHits({ rows, models }) {
    const shown = range(rows.length).filter((i) =>
      (searchFilters.words ?? "").toLowerCase().split(/\s+/).every((word) => models[i].name.toLowerCase().includes(word))).slice(0, hitCount);
    if (shown.length === 0) return html("div", { class: "panel empty" }, `Nothing matches${rows.length > hitCount ? ` among the ${rows.length} nearest` : ""}.`);
    const [lines, pairs] = [new Map(shown.map((i) => [i, html("span", { class: "verdict" }, tag("Checking…", "plain"))])), new Map()];
    summary.load(async (signal) => {
      const verdicts = await askAbout(subject, "verdicts", { with: shown.map((i) => models[i].id).join() }, signal).catch((error) => {
        for (const line of lines.values()) show(line, tag(...verdictWords.unknown));
        throw error;
      });
      verdicts.forEach((one, at) => {
        pairs.set(shown[at], one);
        const differs = one.gap !== undefined && one.verdict !== "copy" && one.verdict !== "contained";
        show(lines.get(shown[at]), tag(...verdictWords[one.verdict]), html("div", {}, differs ? differenceText(one, one.verdict === "changed") : one.cause ?? ""));
      });
      return conclusion(verdicts, shown.map((i) => models[i]), Boolean(subject.file));
    });
    show(summary.node, html("div", { class: "conclusion plain" }, "Checking for copies…"));
    return html("div", { class: "panel grid" }, shown.map((i) => linkedCard(models[i], countTags(models[i].instances, rows[i].copies),
      lines.get(i), `distance ${rows[i].distance.toFixed(3)}`,
      [smallButton("3D", () => openModel(models[i])), " ", smallButton("Compare", () => openComparison(subject, models[i], pairs.get(i)))])));
  }

  const refresh = () => hits.load(async (signal) => {
    summary.stop();
    show(summary.node).removeAttribute("aria-busy");
    const { words, ...filters } = searchFilters;
    // The server has no filter for words, so they pick from a longer list.
    return showHits(await askAbout(subject, "neighbors", { ...filters, k: words ? 1000 : hitCount, "fold-copies": !words, details: true }, signal));
  });
  show(hits.node, waiting("Searching…"));
  refresh();
  const shares = ["", "2%", "10%", "25%"];
  return {
    elements: [html("h2", {}, "Nearest models"), lead("Click one to search from it."),
      html("div", { class: "toolbar" }, filterBox("Name", searchFilters, "words", { class: "short" }, refresh),
        filterBox("Folder", searchFilters, "under", { class: "short" }, refresh), fitsBox(searchFilters, refresh),
        choice("Size", shares.map((share) => (share ? `within ${share}` : "any")), Math.max(0, shares.indexOf(searchFilters["size-within"])),
          (chosen) => { searchFilters["size-within"] = shares[chosen]; refresh(); })),
      html("div", { class: "search" }, about.node, html("div", {}, summary.node, hits.node))],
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

function fileView({ number }, { limits }) {
  const file = droppedFiles[number - 1];
  if (!file || file.size > limits.upload_bytes) {
    return { elements: [html("h2", {}, "Search by file"), lead(), dropZone(),
      file ? failure({ message: `${file.name} is over ${fileSize(limits.upload_bytes)}, the limit; see --max-upload.` }) : null] };
  }
  const subject = { file, name: file.name };
  return searchView(subject, askAbout(subject, "inspect"));
}
