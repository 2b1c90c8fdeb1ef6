// Browsing the models. Each view returns its elements, and what stops its work.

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
