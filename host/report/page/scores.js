// Retrieval scores of one method or many.

const dcg = 4;  // Its place among the measures.

const interval = (low, high, format = percent) => `${format(low)} to ${format(high)}`;
const change = (share) => html("span", { class: share < -0.0005 ? "down" : share > 0.0005 ? "up" : null }, signed(share));

function scoreTiles(names, own) {
  return html("div", { class: "tiles" }, names.map((name, i) => tile(name, `${percent(own.scores[i])}%`,
    [interval(own.low[i], own.high[i]), own.plain ? [html("br"), `${percent(own.plain[i])} without re-ranking`] : null])));
}

function scoreTable(headings, methods, average, buttons) {
  const all = methods.map((method) => method[average]);
  const best = headings.map((_, i) => Math.max(...all.map((own) => own.scores[i])));
  const hasGains = all.some((own) => own.gain);
  const trialsOf = ({ trials }) => (trials.length === 0 ? null : html("small", {},
    `mean of ${count(trials.length, "trial")}, with DCG from ${interval(Math.min(...trials), Math.max(...trials))}`));
  const rows = all.map((own, row) => [
    [methods[row].name, trialsOf(own)],
    ...own.scores.map((score, i) => html("span", { class: score === best[i] ? "best" : null },
      percent(score), html("small", {}, interval(own.low[i], own.high[i])))),
    change(own.ndcg),
    ...(hasGains ? [own.gain ? [change(own.gain[0]), html("small", {}, interval(own.gain[1], own.gain[2], signed))] : ""] : [])]);
  return panel("Scores", "In percent, with 95% bootstrap intervals. NDCG is the DCG over the mean of these methods, less 1." +
    (hasGains ? " A gain is over the first method with the same queries." : ""),
    table(["Method", ...headings, "NDCG", ...(hasGains ? ["Gain in DCG"] : [])], rows,
      all.map((own, row) => [methods[row].name, ...own.scores, own.ndcg, own.gain?.[0] ?? 0])), buttons);
}

function scoreButtons(measures, methods, average) {
  const bounds = (own) => measures.flatMap((_, i) => [own.low[i], own.high[i]]);
  return tableButtons(`scores ${average}`, ["Method", ...measures], methods.map((method) => [method.name, ...method[average].scores]),
    { headings: measures.flatMap((title) => [`${title} low`, `${title} high`]), rows: methods.map((method) => bounds(method[average])) });
}

const settingsText = (settings) => settings.map(([key, value]) => `${key} = ${value}`).join(", ");

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups];
}

/** The keys that every method has, each with a method's value and its other settings. */
function sharedKeys(methods) {
  return methods[0].settings.map(([key]) => ({
    key,
    valueOf: (method) => method.settings.find((setting) => setting[0] === key)?.[1],
    restOf: (method) => settingsText(method.settings.filter((setting) => setting[0] !== key)),
  })).filter(({ valueOf }) => methods.every((method) => valueOf(method) !== undefined));
}

/** A panel whose body is drawn again when one of its lists changes. */
function choosing(title, note, lists, draw) {
  const chosen = lists.map(([, , first]) => first);
  const body = html("div", {}, draw(...chosen));
  const controls = lists.map(([label, options], i) => (options.length < 2 ? null
    : choice(label, options, chosen[i], (picked) => { chosen[i] = picked; show(body, draw(...chosen)); })));
  return panel(title, note, controls.some(Boolean) ? html("div", { class: "toolbar" }, controls) : null, body);
}

function sweepPlots(measures, methods, average) {
  const isSwept = ({ valueOf }) => methods.every((method) => Number.isFinite(Number(valueOf(method)))) &&
    new Set(methods.map(valueOf)).size > 2;
  return sharedKeys(methods).filter(isSwept).map(({ key, valueOf, restOf }) =>
    choosing(`Sweep of ${key}`, "", [["Measure", measures, dcg]], (measure) => lineChart({
      x: key, y: `${measures[measure]} (%)`,
      series: grouped(methods, restOf).map(([name, members]) => ({
        name,
        points: members.map((method) => [Number(valueOf(method)), 100 * method[average].scores[measure]])
          .sort((a, b) => a[0] - b[0]),
      })),
    })));
}

function precisionPlot(methods, average) {
  const most = 5;
  const ranked = methods.filter(({ baseline }) => baseline === 0)
    .sort((a, b) => b[average].scores[dcg] - a[average].scores[dcg]);
  const shown = methods.length <= colours.length ? methods
    : [...new Set(range(most).map((i) => ranked[Math.round((i * (ranked.length - 1)) / (most - 1))]))];
  return panel("Precision and recall",
    "The best precision at each recall or beyond." + (shown === methods ? "" : " Some methods, from the highest DCG to the lowest."),
    lineChart({
      x: "Recall", y: "Precision", cover: [[0, 0], [1, 1]],
      series: shown.map(({ name, [average]: { precision } }) =>
        ({ name, points: precision.map((value, i) => [(i + 1) / precision.length, value]) })),
    }));
}

function eyeDiagrams(methods, average) {
  const scoreOf = (method) => method[average].scores[dcg];
  const keys = sharedKeys(methods);
  const across = keys.map((one) => ({ ...one, values: [...new Set(methods.map(one.valueOf))] }))
    .sort((a, b) => b.values.length - a.values.length)[0];
  const rows = keys.length > 1 && across.values.length <= 14 ? grouped(methods, across.restOf) : [];
  const cell = (members, value) => members.filter((method) => across.valueOf(method) === value).map((method) => eye(scoreOf(method)));
  return panel("DCG eye diagrams", "A disc's radius is the DCG; the ring is 100%.",
    rows.length > 1 && rows.length < methods.length
      ? html("div", { class: "eye-grid" }, table([across.key, ...across.values],
        rows.map(([name, members]) => [name, ...across.values.map((value) => cell(members, value))])))
      : html("div", { class: "eyes scroll" }, methods.map((method) => eye(scoreOf(method), method.name))),
    eyesButton(inRows(methods.map((method) => [scoreOf(method), method.name]), rows.length > 1 ? across.values.length : 6)));
}

function classEyes({ classes }) {
  const most = 12;
  const sorted = [...classes].sort((a, b) => b.scores[dcg] - a.scores[dcg]);
  const shown = sorted.length > most ? [...sorted.slice(0, most / 2), ...sorted.slice(-most / 2)] : sorted;
  return panel("DCG eye diagrams",
    `${sorted.length > most ? "The best and the worst classes. " : ""}A disc's radius is the DCG; the ring is 100%.`,
    html("div", { class: "eyes" }, shown.map((one) => eye(one.scores[dcg], one.name))),
    eyesButton(inRows(shown.map((one) => [one.scores[dcg], one.name]), 6)));
}

/** Browsers slow down on tables of many thousand rows, so a long one keeps both of its ends. */
function ends(sorted) {
  const half = 500;
  return sorted.length > 2 * half ? [...sorted.slice(0, half), ...sorted.slice(-half)] : sorted;
}
const endsNote = (all) => (ends(all).length < all.length ? ` The ${ends(all).length / 2} at each end are shown.` : "");

function classTable(measures, methods) {
  return choosing("By class", "In percent. A heading sorts." + endsNote(methods[0].classes),
    [["Method", methods.map(({ name }) => name), 0]], (method) => {
      const classes = ends([...methods[method].classes].sort((a, b) => b.scores[dcg] - a.scores[dcg]));
      const headings = ["Class", "Queries", ...measures];
      return [table(headings,
        classes.map((one) => [one.name, String(one.queries), ...one.scores.map(percent)]),
        classes.map((one) => [one.name, one.queries, ...one.scores])),
      tableButtons("scores by class", headings, methods[method].classes.map((one) => [one.name, BigInt(one.queries), ...one.scores]))];
    });
}

function classGains(methods) {
  const names = methods.map(({ name }) => name);
  const rival = Math.max(1, methods.findIndex(({ baseline }, i) => i > 0 && baseline === 0));
  return choosing("Gain and loss by class", "Points of DCG. A heading sorts.", [["From", names, 0], ["To", names, rival]], (from, to) => {
    const before = new Map(methods[from].classes.map((one) => [one.name, one.scores[dcg]]));
    const gains = methods[to].classes.filter((one) => before.has(one.name))
      .map((one) => ({ name: one.name, from: before.get(one.name), to: one.scores[dcg], gain: one.scores[dcg] - before.get(one.name) }))
      .sort((a, b) => b.gain - a.gain);
    if (gains.length === 0) return html("div", { class: "empty" }, "These two have no class in common.");
    const widest = Math.max(gains[0].gain, -gains.at(-1).gain, 1e-9);
    const bar = (gain) => html("div", { class: "bars" }, html("div", { class: "bar", style: `width: ${(100 * Math.abs(gain)) / widest}%;` +
      (gain < 0 ? "justify-self: end; background: var(--bad)" : "grid-column: 2; background: var(--good)") }));
    const tally = (sign) => gains.filter(({ gain }) => Math.sign(gain) === sign).length;
    return [html("p", { class: "note" }, `Of ${count(gains.length, "class", "classes")}, ${tally(1)} gain and ${tally(-1)} lose.${endsNote(gains)}`),
      table(["Class", "From", "To", "Gain", ""], ends(gains).map((one) => [one.name, percent(one.from), percent(one.to), change(one.gain), bar(one.gain)]),
        ends(gains).map((one) => [one.name, one.from, one.to, one.gain, one.gain])),
      tableButtons("gains by class", ["Class", names[from], names[to], "Gain"], gains.map((one) => [one.name, one.from, one.to, one.gain]))];
  });
}

function distanceMap(map) {
  const [side, margin] = [720, 130];
  const placed = (bands) => {
    const total = bands.reduce((sum, band) => sum + band.models, 0);
    let end = 0;
    return bands.map((band) => ({ name: band.name || "no class", start: end, end: (end += (side * band.models) / total) }));
  };
  const [rows, columns] = [placed(map.rows), placed(map.columns)];
  const labels = (bands, draw) => bands.filter((band) => band.end - band.start >= 9)
    .map((band) => draw(band.name.length > 22 ? band.name.slice(0, 21) + "…" : band.name, (band.start + band.end) / 2 + 3));
  const hint = html("p", { class: "note" }, "Point at the map for its classes.");
  const mousemove = (event) => {
    const box = event.target.getBoundingClientRect();
    const at = (bands, share) => (bands.find((band) => band.end >= share * side) ?? bands.at(-1)).name;
    show(hint, `${at(rows, (event.clientY - box.top) / box.height)} → ${at(columns, (event.clientX - box.left) / box.width)}`);
  };
  const scale = svg("linearGradient", { id: "shades", x2: 0, y2: 1 },
    ["#122442", "#688fbe", "#fff"].map((colour, i) => svg("stop", { offset: i / 2, "stop-color": colour })));
  const frame = { fill: "none", stroke: "#c5ceda" };
  const drawing = svg("svg", { class: "map", viewBox: `${-margin} -6 ${side + margin + 80} ${side + margin}` }, scale,
    svg("image", { href: `data:image/png;base64,${map.picture}`, width: side, height: side, preserveAspectRatio: "none", style: "image-rendering: pixelated", mousemove }),
    svg("rect", { width: side, height: side, ...frame }),
    labels(rows, (name, y) => svg("text", { x: -6, y, "text-anchor": "end" }, name)),
    labels(columns, (name, y) => svg("text", { x: -side - 6, y, "text-anchor": "end", transform: "rotate(-90)" }, name)),
    svg("rect", { x: side + 16, width: 12, height: 240, ...frame, fill: "url(#shades)" }),
    range(5).map((i) => svg("text", { x: side + 34, y: 60 * i + 4 }, brief(map.limits[Math.round((i * (map.limits.length - 1)) / 4)]))));
  // A page on the disk may not read the pictures beside it, so the map's own is inside the page.
  return [hint, drawing, saveButtons(["SVG", () => saveDrawing("distance map", drawing)])];
}

views.scores = ({ average: first, measures, measureNames, methods }) => {
  const averages = ["micro", "macro"];
  const body = html("div");
  const headings = () => measures.map((title, i) => html("abbr", { title: measureNames[i] }, title));
  const eyesNeedRow = methods.length > colours.length;
  const draw = (average) => {
    const eyes = methods.length === 1 ? classEyes(methods[0]) : eyeDiagrams(methods, average);
    const buttons = scoreButtons(measures, methods, average);
    show(body,
      methods.length === 1 ? [scoreTiles(measureNames, methods[0][average]), buttons] : scoreTable(headings(), methods, average, buttons),
      html("div", { class: "columns" }, sweepPlots(measures, methods, average), precisionPlot(methods, average), eyesNeedRow ? null : eyes),
      eyesNeedRow ? eyes : null);
  };
  draw(first);
  const [one] = methods;
  const mapped = methods.filter((method) => method.map);
  const isAlike = methods.every((method) => method.queries === one.queries && method.models === one.models);
  return [
    lead(isAlike ? null : `For ${one.name}:`,
      `${count(one.queries, "query", "queries")} in ${count(one.classes.length, "class", "classes")}, among ${count(one.models, "model")}.`,
      `Queries left out: ${one.leftOut}.`, methods.length === 1 && "Ranges are 95% bootstrap intervals."),
    html("div", { class: "toolbar" }, choice("Average over", ["queries (micro)", "classes (macro)"], averages.indexOf(first), (i) => draw(averages[i]))),
    body,
    html("div", { class: "columns classes" }, classTable(measures, methods), methods.length > 1 ? classGains(methods) : null),
    mapped.length === 0 ? null : choosing("Distance map",
      "Queries run down and targets across, class by class. Dark is near, so a well-found class is a dark square on the diagonal.",
      [["Method", mapped.map(({ name }) => name), 0]], (method) => distanceMap(mapped[method].map))];
};
