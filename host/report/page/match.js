// Two meshes in one pose, with their correspondences.

views.match = (data, picture) => {
  const side = 500;
  const link = ([ax, ay, bx, by, cost]) => {
    // The colour is that of the place on A, so good matches give both sides the same pattern.
    const colour = `hsl(${(Math.atan2(ay - 0.5, ax - 0.5) * 180) / Math.PI} 85% ${58 - 45 * Math.hypot(ax - 0.5, ay - 0.5)}%)`;
    const [x1, y1, x2, y2] = [ax, ay, 1 + bx, by].map((share) => side * share);
    const dot = (cx, cy) => svg("circle", { cx, cy, r: 4.5, fill: colour, stroke: "#fff" });
    return svg("g", { class: "link" }, svg("title", {}, `cost ${brief(cost)}`),
      svg("line", { x1, y1, x2, y2, stroke: colour }), dot(x1, y1), dot(x2, y2));
  };
  const pair = svg("svg", { class: "pair lines", viewBox: `0 0 ${2 * side} ${side}` },
    range(2).map((i) => svg("image", { href: picture(i), x: i * side, width: side, height: side })), data.links.map(link));
  const matrix = (rows) => table(["x", "y", "z", "1"], rows.map((row) => row.map((value) => String(Number(value.toPrecision(6))))));
  return [
    lead("B is turned to A's pose. Lengths are in A's unit.", data.mirrored && "B fits only as a mirror image."),
    html("div", { class: "tiles" },
      tile("Cost", data.cost.toFixed(3), "0 is identical, 1 unrelated"),
      tile("Correspondences", String(data.links.length), "between samples"),
      tile("Scale", brief(data.scale), data.mirrored ? "B onto A, mirrored" : "B onto A"),
      tile("Residual", brief(data.residual), `at most ${brief(data.largestResidual)}`)),
    panel("Correspondences", "Partners share a colour. Samples on the far side are drawn too.",
      html("div", { class: "toolbar" }, choice("Lines", ["All", "Under the pointer"], 0, (i) => pair.classList.toggle("lines", i === 0))),
      pair, html("div", { class: "captions" }, data.names.map((name, i) => html("div", {}, html("b", {}, "AB"[i]), " ", name)))),
    html("div", { class: "columns matrices" },
      panel("Similarity transform", "Takes B onto A, refined by ICP.", matrix(data.transform)),
      panel("Affine transform", "Least squares on the correspondences.", matrix(data.affine)))];
};
