// Each representative beside its copies, with the evidence.

views.duplicates = ({ note, groups }, picture) => {
  const share = (deviation) => (deviation < 1e-6 ? "under 0.0001%" : `${brief(100 * deviation)}%`);
  const card = (member, ...details) => html("figure", { class: "card" }, image(picture(member.picture)),
    html("div", { class: "name" }, member.name), details.map((detail) => html("div", {}, detail)));
  const tag = (text, style = "") => html("span", { class: `tag ${style}` }, text);
  const copyCard = (copy) => card(copy, [tag(copy.kind), copy.mirrored && copy.kind !== "mirrored" ? tag("mirrored") : null],
    `deviation ${copy.deviation === 0 ? "0" : share(copy.deviation)}`, `scale ${Number(copy.scale.toPrecision(4))}`);

  function group({ number, first, copies }) {
    const batch = 24;
    const members = html("div", { class: "members" }, card(first, tag(number === null ? "compared with" : "representative", "plain")));
    const more = html("button", { click: () => addSome() });
    const addSome = () => {
      const shown = members.children.length - 1;
      members.append(...copies.slice(shown, shown + batch).map(copyCard));
      show(more, `Show more (${copies.length - shown - batch} left)`);
      more.hidden = shown + batch >= copies.length;
    };
    addSome();
    return html("section", { class: "panel" },
      html("h3", {}, number === null ? ["Not grouped ", tag("another size or handedness", "warning")] : `Group ${number}: ${count(copies.length + 1, "model")}`),
      members, more);
  }

  const isGrouped = (one) => one.number !== null;
  const pairsIn = (some) => some.reduce((sum, one) => sum + one.copies.length, 0);
  const [joined, apart] = [groups.filter(isGrouped), groups.filter((one) => !isGrouped(one))];
  const summary = lead(`${count(pairsIn(joined), "copy", "copies")} in ${count(joined.length, "group")}.`,
    apart.length > 0 && `Also ${count(pairsIn(apart), "scaled or mirrored pair")}.`, note,
    groups.length > 0 && "Copies are turned to the same pose and drawn at the same size.");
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
