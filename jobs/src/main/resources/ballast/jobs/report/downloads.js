
const SVG = "http://www.w3.org/2000/svg";
const LATEX = {"\\": "\\textbackslash{}", "^": "\\textasciicircum{}", "~": "\\textasciitilde{}", "<": "\\textless{}",
  ">": "\\textgreater{}", "|": "\\textbar{}", "[": "{[}", "*": "{*}"};

function addDownload(parent, label, fileName, contents) {
  add(parent, "button", label).addEventListener("click", () => {
    const link = document.createElement("a");
    link.download = fileName.toLowerCase().replace(/[^\p{L}\p{N}._]+/gu, "-");
    link.href = URL.createObjectURL(new Blob([contents()]));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  });
}

/** Numbers keep every digit, a rounded-up epsilon aside. Text that a spreadsheet would run gets an apostrophe. */
function toCsv(names, rows) {
  const runs = text => /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(text) && !/^[+-]?[\d.,]+([eE][+-]?\d+)?$/.test(text);
  const field = value => typeof value === "string"
    ? `"${runs(value) ? "'" : ""}${value.replaceAll('"', '""')}"`
    : String(value ?? "");
  return [names, ...rows].map(row => `${row.map(field).join(",")}\r\n`).join("");
}

/** A tabular for the booktabs package. */
function toLatex(names, rows, classes) {
  const field = (value, column) => typeof value === "number"
    ? `$${show(value, names[column] === "se" ? 2 : 5).replace(/e\+?(.+)/, "\\times10^{$1}")}$`
    : show(value).replace(/\s+/g, " ").replace(/[\\^~<>|[*&%$#_{}]/g, mark => LATEX[mark] ?? `\\${mark}`);
  const line = row => `${row.map(field).join(" & ")} \\\\`;
  return [`\\begin{tabular}{${classes.map(kind => kind ? "r" : "l").join("")}}`, "\\toprule", line(names), "\\midrule",
    ...rows.map(line), "\\bottomrule", "\\end{tabular}", ""].join("\n");
}

/** A drawn plot, with its caption above and its legend below. */
function standaloneSvg(plot, caption, names, glyphs) {
  const element = (parent, tag, attributes, text = "") => {
    const made = document.createElementNS(SVG, tag);
    Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
    made.textContent = text;
    return parent?.appendChild(made) ?? made;
  };
  const entries = names.map((name, index) => ({name, index})).filter(entry => entry.name);
  const width = Math.max(plot.clientWidth, ...[caption, ...names].map(text => 40 + 7.5 * text.length));
  const height = plot.clientHeight + 36 + 18 * entries.length;
  const page = element(null, "svg", {width, height, viewBox: `0 0 ${width} ${height}`, "font-family": "sans-serif", "font-size": 13});
  element(page, "rect", {width, height, fill: "#fff"});
  element(page, "text", {x: 8, y: 18, "font-weight": "bold"}, caption);
  element(page, "g", {transform: "translate(0 26)"}).append(...plot.querySelector("svg").cloneNode(true).childNodes);
  entries.forEach(({name, index}, line) => {
    const y = plot.clientHeight + 44 + 18 * line;
    element(page, "text", {x: 8, y, fill: COLOURS[index]}, glyphs[index]);
    element(page, "text", {x: 26, y}, name);
  });
  return new XMLSerializer().serializeToString(page);
}
