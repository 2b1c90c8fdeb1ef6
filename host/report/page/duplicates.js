// Each file to keep beside its copies and changed versions, with the evidence.

const storedCard = (model, picture, ...rest) => modelCard(model.name, image(picture(model.picture)), ...rest);

function openPair(first, copy) {
  const names = [first.name, copy.name];
  const view = copy.scene && diffElements(names, copy.scene);
  show(openDialog(copy.kind[0].toUpperCase() + copy.kind.slice(1), () => view?.close()),
    view?.elements ?? html("div", { class: "panel empty" },
      "This page has no room for this pair's meshes. To see them, run shapedex diff --html diff.html on these two files:",
      names.map((name) => html("p", {}, name))));
}

views.duplicates = ({ tolerance, isAcross, isLeakCheck, freed, groups }, picture) => {
  const facts = ({ bytes, modified }) => fileFacts(bytes, new Date(1000 * modified));
  function copyCard(first, copy) {
    const isChanged = copy.kind === "changed";
    return storedCard(copy, picture, activating(() => openPair(first, copy)), facts(copy),
      [isLeakCheck ? tag("training", "plain") : null, tag(copy.kind, isChanged ? "warning" : ""),
        copy.mirrored && copy.kind !== "mirrored" ? tag("mirrored") : null],
      differenceText(copy, isChanged));
  }

  function group({ number, first, copies }) {
    const batch = 24;
    const members = html("div", { class: "members" },
      storedCard(first, picture, {}, facts(first), isLeakCheck ? tag("leaked test model", "warning")
        : tag(number === null || isAcross ? "compared with" : "keep", "plain")));
    const more = html("button", { click: () => addSome() });
    const addSome = () => {
      const shown = members.children.length - 1;
      members.append(...copies.slice(shown, shown + batch).map((copy) => copyCard(first, copy)));
      show(more, `Show more (${copies.length - shown - batch} left)`);
      more.hidden = shown + batch >= copies.length;
    };
    addSome();
    return html("section", { class: "panel" },
      html("h3", {}, number === null ? "Not grouped" : `Group ${number}: ${count(copies.length + 1, "model")}`), members, more);
  }

  const pairsWhere = (holds) => groups.flatMap(({ number, copies }) => copies.filter((copy) => holds(number, copy))).length;
  const changed = pairsWhere((number, { kind }) => number === null && kind === "changed");
  const apart = pairsWhere((number, { kind }) => number === null && ["scaled", "mirrored"].includes(kind));
  const contained = pairsWhere((number, { kind }) => ["is contained in", "contains"].includes(kind));
  const groupCount = new Set(groups.map(({ number }) => number).filter(Boolean)).size;
  const summary = lead(`${count(pairsWhere((number) => number !== null), "copy", "copies")} in ${count(groupCount, "group")}.`,
    freed > 0 && !isAcross && `Removing them would free ${fileSize(freed)}.`,
    apart > 0 && `Also ${count(apart, "scaled or mirrored pair")}.`,
    changed > 0 && `Also ${count(changed, "changed pair")}, within ${tolerance} or with most of the surface in common.`,
    contained > 0 && `Also ${count(contained, "pair")} in which one file is contained in another.`,
    groups.length > 0 && "Click a model to see in 3D where it differs from the first.");
  if (groups.length === 0) return [summary, html("div", { class: "panel empty" }, "No duplicates were found.")];
  const list = new PagedList({
    size: groups.length, pageSize: 24,
    textOf: (i) => [groups[i].first, ...groups[i].copies].map(({ name }) => name).join(" "),
    render: (page) => html("div", { class: "groups" }, page.map((i) => group(groups[i]))),
  });
  const kinds = [...new Set(groups.flatMap(({ copies }) => copies.map(({ kind }) => kind)))].sort();
  return [summary, list.elements(choice("Kind", ["All", ...kinds], 0, (chosen) => {
    list.keep = (i) => chosen === 0 || groups[i].copies.some(({ kind }) => kind === kinds[chosen - 1]);
    list.refresh();
  }))];
};

views.suspects = ({ summary, suspects }, picture) => {
  const opening = lead(`${summary}.`, "A suspect's nearest training model is unusually near, though it is no proved copy.");
  if (suspects.length === 0) return [opening, html("div", { class: "panel empty" }, "There are no suspects.")];
  const pair = ({ test, train, distance, next }) => html("section", { class: "panel" },
    html("h3", {}, `Distance ${distance.toFixed(3)}, the next ${next.toFixed(3)}`),
    html("div", { class: "members" }, storedCard(test, picture, {}, tag("test", "warning")), storedCard(train, picture, {}, tag("training", "plain"))));
  return [opening, new PagedList({
    size: suspects.length, pageSize: 24, textOf: (i) => `${suspects[i].test.name} ${suspects[i].train.name}`,
    render: (page) => html("div", { class: "groups" }, page.map((i) => pair(suspects[i]))),
  }).elements()];
};
