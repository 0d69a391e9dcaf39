
const data = JSON.parse(document.getElementById("data").textContent);
const manifest = data.manifest;
const main = document.querySelector("main");
const settingsOf = new Map(manifest.cells.map(cell => [cell.id, cell.settings]));
for (const row of data.summary.filter(one => one.metric === "epsilon")) row.mean = row.median = row.max = roundedUp(row.max);
for (const row of data.audits) row.epsilon = roundedUp(row.epsilon);
const isDeep = manifest.cells.some(cell => cell.metrics.includes("robust_accuracy_gap"));
const measured = new Set(data.summary.map(row => row.metric));
const headline = data.headline;
const metrics = [...measured].sort((a, b) => (b === headline) - (a === headline));
const predictions = new Map(data.fits.map(fit => [[fit.cell, fit.axis, fit.metric].join(), fit.predicted_slope]));

/** The points along an axis, grouped into series and named by what else tells them apart. */
function seriesAlong(axis) {
  const points = manifest.grid.filter(point => axis in point.levels);
  const names = [...new Set(points.flatMap(point => Object.keys(point.levels)))]
    .filter(name => name !== axis && points.some(point => point.levels[name] !== points[0].levels[name]));
  return groupBy(points, point => describe(names.filter(name => name in point.levels).map(name => [name, point.levels[name]])));
}

function cellName(row) {
  return describe(data.varying.map(path => [path, settingsOf.get(row.cell)[path]]).filter(entry => entry[1] !== undefined));
}

function isNumeric(axis) {
  return ["LONG", "DOUBLE"].includes(manifest.settings[axis]);
}

function addHeader() {
  document.title = `${manifest.name} - Ballast report`;
  add(main, "h1", manifest.name);
  if (manifest.study.description) add(main, "p", manifest.study.description, "quiet");
  const answer = add(main, "ul", "", "answer");
  (data.audits.length ? auditAnswer() : replicaAnswer()).forEach(sentence => add(answer, "li", sentence));
  addChecks();
  const total = key => manifest.cells.reduce((sum, cell) => sum + cell[key], 0);
  add(main, "p", `Cells: ${manifest.cells.length}. ${data.audits.length ? "Blocks of runs" : "Replicas in all"}: ${total("replicas")}. Seed: ${data.seed}. `
    + `Kernels: ${manifest.kernel}, numerics version ${manifest.numerics_version}. `
    + `Task time: ${formatNumber(manifest.compute_seconds, 3)} s.`, "quiet");
  if (manifest.cells.some(cell => "data.path" in cell.settings)) add(main, "p", "These results come from real data and are not private.", "quiet");
  const adjacencies = new Set(manifest.cells.filter(cell => cell.metrics.includes("epsilon")).map(cell => cell.settings["privacy.adjacency"]));
  if (adjacencies.size) {
    add(main, "p", `Each epsilon is that of one fit, at the study's delta, under ${[...adjacencies].join(" or ")} with a public number of rows. `
      + "A study's noise is seeded, so these results protect no one.", "quiet");
  }
  if (total("diverged")) {
    add(main, "p", `${total("diverged")} of ${total("replicas")} replicas diverged. Statistics cover only the others.`, "failed");
  }
  if ([data.summary, data.contrasts, data.trajectories, data.fits, data.audits, data.tradeoffs].some(rows => rows.length >= data.mostRows)) {
    add(main, "p", `This page uses the first ${data.mostRows} rows of each table. The Parquet files have all.`, "failed");
  }
}

function addChecks() {
  if (!manifest.checks.length) return;
  const failed = manifest.checks.filter(check => !check.passed);
  const details = add(main, "details");
  details.open = failed.length > 0;
  add(details, "summary", `Checks: ${manifest.checks.length - failed.length} passed, ${failed.length} failed`, failed.length ? "failed" : "passed");
  for (const check of [...failed, ...manifest.checks.filter(one => one.passed)]) {
    add(details, "div", `${check.passed ? "Passed" : "Failed"}: ${check.message}`, check.passed ? "quiet" : "failed");
  }
}

function addLegend(parent, names, glyphs) {
  const legend = add(parent, "div", "", "legend");
  names.forEach((name, index) => {
    if (!name) return;
    const entry = add(legend, "span");
    add(entry, "i", glyphs[index]).style.color = COLOURS[index];
    entry.append(name);
  });
}

/** Returns the place for the plot. The legend goes into its download. */
function addFigure(parent, caption, className, names = [], glyphs = GLYPHS) {
  const figure = add(parent, "figure", "", className);
  const heading = add(figure, "figcaption", caption);
  const plot = add(figure, "div", "", "plot");
  addDownload(heading, "SVG", `${caption}.svg`, () => standaloneSvg(plot, caption, names, glyphs));
  return plot;
}

/** One plot for each metric that moves. `lines` maps a series' name to its rows, each with an x. */
function addPlots(title, axisName, levels, lines, wanted = metrics) {
  add(main, "h2", title);
  const all = [...lines.values()].flat();
  add(main, "p", "Means over replicas; bars reach two standard errors each way."
    + (all.some(row => row.predicted != null) ? " On log-log plots a thin dashed line has the slope that theory predicts." : "")
    + (all.some(row => row.bound != null) ? " A dotted line with triangles is a proved upper bound on the mean; where it needs a bound on the data, it takes each replica's largest row." : ""), "quiet");
  const byMetric = groupBy(all.filter(row => row.mean !== null), row => row.metric);
  const plotted = wanted.filter(metric => byMetric.get(metric)?.some((row, _, rows) => metric === headline || row.sd > 0 || row.mean !== rows[0].mean));
  addPages(main, [...lines], COLOURS.length, "series", (place, shown) => {
    const names = shown.map(([name]) => name);
    addLegend(place, names, GLYPHS);
    const grid = add(place, "div", "", "plots");
    const plots = plotted.map(metric => addFigure(grid, metric, metric === headline ? "wide" : "", names));
    plotted.forEach((metric, index) => drawPlot(plots[index], axisName, levels, shown.map(([name, rows]) => ({
      name,
      predicted: rows.find(row => row.metric === metric && row.predicted != null)?.predicted,
      points: rows.filter(row => row.metric === metric && row.mean !== null).sort((a, b) => a.x - b.x),
    }))));
  });
}

function addDistributions() {
  const rows = data.summary.filter(row => row.metric === headline && row.count >= 5 && row.sd > 0);
  if (!rows.length) return;
  add(main, "h2", "Over replicas");
  add(main, "p", "Boxes span the quartiles and whiskers 5% to 95%. A dot is the largest value sampled, "
    + "which bounds a supremum such as uniform stability from below only.", "quiet");
  addPages(main, rows, 25, "cells", (place, shown) => {
    const plot = addFigure(place, headline, "");
    plot.style.height = `${50 + 26 * shown.length}px`;
    drawDistributions(plot, shown, cellName);
  });
}

function addAxis(axis, axes, rowsOf) {
  const points = manifest.grid.filter(point => axis in point.levels);
  const levels = [...new Set(points.map(point => point.levels[axis]))];
  const numeric = isNumeric(axis) && points.every(point => axis in settingsOf.get(point.cell));
  const lines = seriesAlong(axis);
  for (const [name, members] of lines) {
    lines.set(name, members.flatMap(point => (rowsOf.get(point.cell) ?? []).map(row => (
      {...row, predicted: predictions.get([row.cell, axis, row.metric].join()),
        x: numeric ? settingsOf.get(point.cell)[axis] : levels.indexOf(point.levels[axis])}))));
  }
  // Cases with axes of their own have nothing in common to join by a line.
  if (axes.length > 1 && [...lines.values()].every(rows => new Set(rows.map(row => row.cell)).size < 2)) return;
  addPlots(`Along ${axis}`, axis, numeric ? null : levels, lines);
}

function addAxes() {
  const axes = [...new Set(manifest.grid.flatMap(point => Object.keys(point.levels)))];
  axes.sort((a, b) => isNumeric(b) - isNumeric(a));
  const rowsOf = groupBy(data.summary, row => row.cell);
  axes.forEach(axis => addAxis(axis, axes, rowsOf));
  if (!axes.length) {
    addPlots("Results", "", [""], new Map([["", rowsOf.get(manifest.grid[0].cell).map(row => ({...row, x: 0}))]]));
  }
}

/** What each algorithm pays for its risk, as the first numeric axis grows. */
function addRiskAgainstWork() {
  const axis = data.fits[0]?.axis;
  if (headline !== "excess_risk" || !axis) return;
  const row = new Map(data.summary.map(one => [[one.cell, one.metric].join(), one]));
  const lines = seriesAlong(axis);
  for (const [name, members] of lines) {
    lines.set(name, members.flatMap(point => {
      const [risk, work] = [headline, "gradient_evaluations"].map(metric => row.get([point.cell, metric].join()));
      return risk && work?.mean ? [{...risk, x: Math.round(work.mean), bound: null}] : [];
    }));
  }
  addPlots(`Risk against gradient count, along ${axis}`, "gradient_evaluations", null, lines, [headline]);
}

function addTrajectories() {
  if (!data.trajectories.length) return;
  addPlots("During training", isDeep ? "epoch" : "step", null, groupBy(data.trajectories.map(row => ({...row, x: row.step})), cellName));
}

function addTable(title, note, rows, leading, trailing) {
  if (!rows.length) return;
  const heading = add(main, "h2", title);
  add(main, "p", note, "quiet");
  const sorted = [...rows].sort((a, b) => metrics.indexOf(a.metric) - metrics.indexOf(b.metric));
  const present = trailing.filter(name => rows.some(row => row[name] !== null));
  const values = sorted.map(row => [...leading.map(name => row[name]),
    ...data.varying.map(path => "slope" in row && path === row.axis ? "" : settingsOf.get(row.cell)[path]), ...present.map(name => row[name])]);
  const names = [...leading, ...data.varying, ...present];
  const classes = names.map((_, column) => values.some(row => typeof row[column] === "number") ? "number" : "");
  addDownload(heading, "CSV", `${title}.csv`, () => toCsv(names, values));
  addDownload(heading, "LaTeX", `${title}.tex`, () => toLatex(names, values, classes));
  addPages(main, values, 400, "rows", (place, shown) => {
    const table = add(add(place, "div", "", "scroll"), "table");
    const header = add(add(table, "thead"), "tr");
    names.forEach((name, column) => add(header, "th", name, classes[column]));
    const body = add(table, "tbody");
    for (const row of shown) {
      const line = add(body, "tr");
      row.forEach((value, column) => add(line, "td", show(value, names[column] === "se" ? 2 : 5), classes[column]));
    }
  });
}

function addAudits() {
  addTable("Audits", `The lower bounds all hold together with confidence ${[...new Set(data.audits.map(row => row.confidence))].join(" or ")}. `
    + "The Gaussian bound applies only where the guarantee is a Gaussian level. A pass proves no privacy: the detectable "
    + "columns give the true epsilon, and the share of the noise, that would probably have been flagged.",
    data.audits, [], ["epsilon", "delta", "adjacency", "epsilon_lower_bound", "gaussian_epsilon_lower_bound", "flagged", "detectable_epsilon",
      "detectable_noise_share", "runs"]);
  add(main, "h2", "Trade-off curves");
  add(main, "p", "Each point is one test's measured error rates, on a log-odds scale. Under the claim no test lies below a line, "
    + "sampling error aside. The diagonal is guessing.", "quiet");
  addLegend(main, CURVE_NAMES, CURVE_GLYPHS);
  const curves = groupBy(data.tradeoffs, row => row.cell);
  addPages(main, [...data.audits].sort((a, b) => b.flagged - a.flagged), 18, "cells", (place, shown) => {
    const grid = add(place, "div", "", "plots");
    const plots = shown.map(audit => addFigure(grid, (audit.flagged ? "Flagged. " : "") + cellName(audit),
      audit.flagged ? "square failed" : "square", CURVE_NAMES, CURVE_GLYPHS));
    shown.forEach((audit, index) => drawTradeOff(plots[index], audit, curves.get(audit.cell) ?? []));
  });
}

function addReplicaResults() {
  addAxes();
  addRiskAgainstWork();
  addTrajectories();
  addDistributions();
  addTable("Slopes", "Of ln(mean) against ln(axis), with 95% intervals. Other settings are those of each line's first cell.",
    data.fits, ["metric", "axis"], ["slope", "slope_low", "slope_high", "predicted_slope", "count"]);
  addTable("Summary", "A max is the largest value sampled, so it bounds uniform stability from below only.",
    data.summary, ["metric"], ["mean", "se", "sd", "median", "max", "bound", "count", "diverged"]);
  addTable("Contrasts", "Each cell minus the one at the axis's first level, replica by replica on shared data.",
    data.contrasts, ["metric", "axis", "baseline_level"], ["mean", "se", "count", "diverged"]);
}

addHeader();
if (data.audits.length) addAudits();
else addReplicaResults();
add(main, "h2", "Study");
add(main, "pre", data.study);
