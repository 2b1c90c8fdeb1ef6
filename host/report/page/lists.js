// Plots, and the skipped files.

views.plots = (plots) => [lead(), html("div", { class: "columns" },
  plots.map((plot) => panel(plot.title, "", lineChart({ ...plot, cover: plot.series.map(({ points }) => [points[0]?.[0] ?? 0, 0]) }))))];

views.skipped = (files) => {
  if (files.length === 0) return [lead(), html("div", { class: "panel empty" }, "No file was skipped.")];
  const list = new PagedList({
    size: files.length, pageSize: 100, textOf: (file) => files[file].join(" "),
    render: (page) => html("div", { class: "panel prose" }, table(["File", "Cause"], page.map((file) => files[file]))),
  });
  return [lead(`${count(files.length, "file")} could not be read.`), list.elements()];
};
