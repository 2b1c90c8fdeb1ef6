// Line charts and eye diagrams.

const colours = ["#2563b0", "#d9701a", "#17825a", "#b8336a", "#7653c4", "#8a6d1d", "#0f93a8", "#59677a"];

const stroke = (series) => ({
  fill: "none", "stroke-width": 2, stroke: colours[series % colours.length],
  "stroke-dasharray": ["none", "6 4", "2 3"][Math.floor(series / colours.length) % 3],
});

/** Round numbers that cover some values. */
function ticks(values) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  if (!(high > low)) return ticks(low > 0 && low < Infinity ? [0, 2 * low] : [Math.min(low, 0), 1]);
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (power * factor) <= 6.001);
  const first = Math.floor(low / step + 1e-6);
  return range(Math.ceil(high / step - 1e-6) - first + 1).map((i) => Number(((first + i) * step).toPrecision(10)));
}

const fileStem = (title) => title.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
const saveButtons = (...buttons) => html("div", { class: "saving" }, "Download",
  buttons.map(([text, click]) => html("button", { click }, text)));

/** Saves a drawing, which then needs no style sheet, with `rows` of 18 pixels added below it. */
function saveDrawing(title, drawing, rows = []) {
  const { x, y, width, height } = drawing.viewBox.baseVal;
  const box = { x, y, width, height: height + 18 * rows.length };
  const fontSize = getComputedStyle(drawing.querySelector("text")).fontSize || "12px";
  const file = svg("svg", {
    viewBox: Object.values(box).join(" "), width, height: box.height, fill: "#45536a",
    "font-family": "Helvetica, Arial, sans-serif", "font-size": fontSize,
  }, svg("rect", { ...box, fill: "#fff" }), [...drawing.cloneNode(true).children],
  rows.map((row, i) => svg("g", { transform: `translate(58 ${y + height + 18 * i + 8})` }, row)));
  // XML has no way to write most control characters.
  download(`${fileStem(title)}.svg`, "image/svg+xml", new XMLSerializer().serializeToString(file).replace(/[\0-\x08\v\f\x0e-\x1f]/g, "\ufffd"));
}

/** Each series has a name and points. `cover` lists points that the axes must reach as well. */
function lineChart({ x, y, series, cover = [] }) {
  const [width, height, left, right, top, bottom] = [560, 340, 58, 20, 10, 44];
  const points = [...series.flatMap((one) => one.points), ...cover];
  const scale = (axis, from, to) => {
    const marks = ticks(points.map((point) => point[axis]));
    return [marks, (value) => from + ((to - from) * (value - marks[0])) / (marks.at(-1) - marks[0])];
  };
  const [xMarks, xAt] = scale(0, left, width - right);
  const [yMarks, yAt] = scale(1, height - bottom, top);
  const rule = (x1, y1, x2, y2) => svg("line", { x1, y1, x2, y2, stroke: "#e7ebf0" });
  const text = (at, words, more = {}) => svg("text", { x: at[0], y: at[1], "text-anchor": "middle", ...more }, String(words));
  const curves = series.map((one, i) => [
    svg("polyline", { ...stroke(i), points: one.points.map(([a, b]) => `${xAt(a)},${yAt(b)}`).join(" ") }),
    one.points.map(([a, b]) => svg("circle", { cx: xAt(a), cy: yAt(b), r: 2.6, fill: stroke(i).stroke },
      svg("title", {}, `${one.name}: ${brief(a)}, ${brief(b)}`)))]);
  const key = (one, i) => html("span", {},
    svg("svg", { width: 22, height: 8 }, svg("line", { ...stroke(i), x2: 22, y1: 4, y2: 4 })), one.name);
  const keyRow = (one, i) => [svg("line", { ...stroke(i), x2: 22 }), svg("text", { x: 28, y: 4 }, one.name)];
  const chart = svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${y} against ${x}` },
    xMarks.map((mark) => [rule(xAt(mark), top, xAt(mark), height - bottom), text([xAt(mark), height - bottom + 17], mark)]),
    yMarks.map((mark) => [rule(left, yAt(mark), width - right, yAt(mark)), text([left - 8, yAt(mark) + 4], mark, { "text-anchor": "end" })]),
    text([(left + width - right) / 2, height - 7], x),
    text([-(top + height - bottom) / 2, 13], y, { transform: "rotate(-90)" }),
    curves);
  return [chart, series.length > 1 ? html("div", { class: "legend" }, series.map(key)) : null,
    saveButtons(["SVG", () => saveDrawing(`${y} against ${x}`, chart, series.length > 1 ? series.map(keyRow) : [])])];
}

/** Akgül et al.'s diagram: a disc of radius `score` in a unit circle. */
const eye = (score, caption = null) => html("figure", { class: "eye", title: caption },
  svg("svg", { viewBox: "-52 -52 104 104" },
    svg("circle", { r: 50, fill: "#fff", stroke: "#8d9aac", "stroke-width": 1.5 }),
    svg("circle", { r: 50 * score, fill: colours[0] }),
    svg("text", { y: 6, "text-anchor": "middle", style: `font-size: 16px; fill: ${score > 0.46 ? "#fff" : "#1b2738"}`,
      transform: score > 0.46 ? null : "translate(0 33)" }, percent(score))),
  caption);

/** For eyes given as rows of [score, caption]. */
function eyesButton(rows) {
  const columns = Math.max(...rows.map((row) => row.length));
  const cell = Math.max(120, 6.5 * Math.max(...rows.flat().map(([, caption]) => caption.length)));
  const placed = ([score, caption], column, row) => svg("g", { transform: `translate(${cell * (column + 0.5)} ${135 * row + 56})` },
    [...eye(score).firstChild.children], svg("text", { y: 68, "text-anchor": "middle" }, caption));
  return saveButtons(["SVG", () => saveDrawing("DCG eye diagrams",
    svg("svg", { viewBox: `0 0 ${cell * columns} ${135 * rows.length}` }, rows.map((eyes, row) => eyes.map((one, column) => placed(one, column, row)))))]);
}

const inRows = (items, length) => range(Math.ceil(items.length / length)).map((row) => items.slice(length * row, length * (row + 1)));
