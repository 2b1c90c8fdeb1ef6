// Each query beside its neighbours.

views.gallery = (data, picture) => {
  const { names, classNames } = data;
  const classes = unpack(Int32Array, data.classes);
  const starts = unpack(Uint32Array, data.starts);
  const matches = unpack(Uint32Array, data.matches);
  const distances = unpack(Float32Array, data.distances);
  const sides = unpack(Float32Array, data.sides);
  const instances = unpack(Uint32Array, data.instances);
  const copies = unpack(Uint32Array, data.copies);
  const queries = starts.length - 1;
  const usedClasses = [...new Set(classes.subarray(0, queries))].filter((number) => number >= 0)
    .sort((a, b) => classNames[a].localeCompare(classNames[b]));

  const card = (model, attributes, mark, folded, detail) => modelCard(names[model], image(picture(model)), attributes,
    sides[3 * model] > 0 && dimensions([...sides.subarray(3 * model, 3 * model + 3)]), countTags(instances[model], folded),
    classes[model] >= 0 && html("span", { class: "class" }, mark, classNames[classes[model]]), detail);

  function neighbour(query, at) {
    const model = matches[at];
    const verdict = classes[query] < 0 || classes[model] < 0 ? "" : classes[model] === classes[query] ? "same" : "other";
    const go = () => { list.box.value = names[model]; list.found = [model]; list.turnTo(0); scrollTo(0, 0); };
    const link = model < queries ? activating(go) : {};
    return card(model, { class: `card ${verdict}`, ...link }, verdict === "other" ? "≠ " : "", copies[at], distances[at].toFixed(3));
  }

  const strip = (query) => html("div", { class: "panel strip" }, card(query, {}, "", 1, "query"),
    html("div", { class: "cards" },
      range(starts[query + 1] - starts[query]).map((rank) => neighbour(query, starts[query] + rank))));
  const list = new PagedList({
    size: queries, pageSize: 20, render: (page) => html("div", { class: page.length <= 2 ? "roomy" : null }, page.map(strip)),
    textOf: (query) => `${names[query]} ${classNames[classes[query]] ?? ""}`,
  });

  const nearest = (query) => (starts[query] < starts[query + 1] ? distances[starts[query]] : Number.MAX_VALUE);
  // Turn by turn from each class, so that the first page shows the collection's variety.
  const seen = new Map();
  const turns = classes.map((number) => seen.set(number, (seen.get(number) ?? 0) + 1).get(number));
  const orders = [
    ...(usedClasses.length > 1 ? [["One of each class", (query) => (classes[query] < 0 ? queries : 0) + turns[query]]] : []),
    ["Name", (query) => query], ["Closest neighbour", nearest], ["Most isolated", (query) => -nearest(query)]];
  const sortBy = (chosen) => {
    const keys = Float64Array.from(range(queries), orders[chosen][1]);
    list.order.sort((a, b) => keys[a] - keys[b] || a - b);
  };
  sortBy(0);

  const pickClass = (chosen) => {
    list.keep = (query) => chosen === 0 || classes[query] === usedClasses[chosen - 1];
    list.refresh();
  };
  return [
    lead(`${count(queries, "query", "queries")} among ${count(data.targets, "model")}, nearest first, with distances.`,
      usedClasses.length > 0 && "≠ marks another class.", data.note),
    queries === 1 ? list.render([0]) : list.elements(
      usedClasses.length > 1 ? choice("Class", ["All", ...usedClasses.map((number) => classNames[number])], 0, pickClass) : null,
      choice("Order", orders.map(([title]) => title), 0, (chosen) => { sortBy(chosen); list.refresh(); }))];
};
