// Score tables as files. A cell is a name, a count as a BigInt, or a share.

/** As the command writes it: a name that a spreadsheet would take for a formula gets an apostrophe. */
function csvCell(cell) {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = /^[=+\-@\t\r]/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function latexCell(cell) {
  if (typeof cell === "number") return percent(cell).replace("-", "$-$");
  const commands = { "\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater", "|": "textbar" };
  // After a row's end, a bracket or a star would be taken as its argument.
  return String(cell ?? "").replace(/[\\~^<>|&%$#_{}]/g, (sign) => (commands[sign] ? `\\${commands[sign]}{}` : `\\${sign}`))
    .replace(/[\0-\x1f]/g, " ").replace(/^[[*]/, "{$&}");
}

/** CSV has shares from 0 to 1, as `eval` prints them, and LaTeX has percent. `more` is for CSV alone. */
function tableButtons(title, headings, rows, more = { headings: [], rows: [] }) {
  const csv = () => [[...headings, ...more.headings], ...rows.map((row, i) => [...row, ...(more.rows[i] ?? [])])]
    .map((row) => `${row.map(csvCell).join(",")}\n`);
  const line = (row) => `${row.map(latexCell).join(" & ")} \\\\\n`;
  const latex = () => ["% In percent.\n", `\\begin{tabular}{l${"r".repeat(headings.length - 1)}}\n\\hline\n`, line(headings),
    "\\hline\n", ...rows.map(line), "\\hline\n\\end{tabular}\n"];
  return saveButtons(["CSV", () => download(`${fileStem(title)}.csv`, "text/csv", csv().join(""))],
    ["LaTeX", () => download(`${fileStem(title)}.tex`, "application/x-tex", latex().join(""))]);
}
