
const MOST_SENTENCES_PER_AXIS = 3;

function withError(value, se) {
  return formatNumber(value, 3) + (se ? ` ± ${formatNumber(se, 2)}` : "");
}

/** 1 or -1 for a rise or fall past four standard errors, widened for few replicas by the expansion of Student's t. */
function clearSign(contrast) {
  const freedom = contrast.count - 1;
  const needed = 4 + 17 / freedom + 64 / freedom ** 2 + 227 / freedom ** 3;
  return freedom > 0 && Math.abs(contrast.mean) > needed * contrast.se ? Math.sign(contrast.mean) : 0;
}

function certainty(contrast) {
  if (contrast.se === null) return "from one replica, so with no error";
  if (contrast.se === 0) return "the same in every replica";
  const errors = Math.abs(contrast.mean) / contrast.se;
  const verdict = clearSign(contrast) ? "clear" : errors > 2 ? "suggestive only" : "could be chance";
  return `${verdict}, at ${formatNumber(errors, 2)} standard errors over ${contrast.count} paired replicas`;
}

function contrastSentence(contrast, meanOf) {
  const [before, after] = [contrast.baseline_cell, contrast.cell].map(cell => meanOf.get(cell));
  const [settings, baseline] = [contrast.cell, contrast.baseline_cell].map(cell => settingsOf.get(cell));
  const others = data.varying.filter(path => path in settings && settings[path] === baseline[path]).map(path => [path, settings[path]]);
  const level = text => text.replace(/^=\s*/, "");
  const own = (these, those) => describe(data.varying.filter(path => path in these && these[path] !== those[path]).map(path => [path, these[path]]));
  const change = contrast.axis === "cases"
    ? `Going from (${own(baseline, settings) || contrast.baseline_level}) to (${own(settings, baseline) || contrast.level})`
    : `Changing ${contrast.axis} from ${level(contrast.baseline_level)} to ${level(contrast.level)}`;
  const ratio = Math.max(after / before, before / after);
  return change + (others.length ? `, with ${describe(others)},` : "")
    + (contrast.mean === 0 ? ` leaves ${headline} at ${formatNumber(before, 3)}.`
      : ` ${contrast.mean > 0 ? "raises" : "lowers"} ${headline} from ${formatNumber(before, 3)} to ${formatNumber(after, 3)}`
        + (before > 0 && after > 0 && ratio >= 1.5 ? `, a factor of ${formatNumber(ratio, 2)}` : "")
        + `. The difference is ${withError(contrast.mean, contrast.se)}: ${certainty(contrast)}.`);
}

/** Along a numeric axis its two ends say most, unless the metric clearly goes the other way first. */
function tellingContrasts(along) {
  const last = along.at(-1);
  const turns = along.filter(row => clearSign(row) !== 0 && clearSign(row) !== clearSign(last));
  return [...turns.sort((a, b) => Math.abs(b.mean) - Math.abs(a.mean)).slice(0, 1), last];
}

function axisAnswer(axis, contrasts, meanOf) {
  const ends = isNumeric(axis) ? [...groupBy(contrasts, row => row.baseline_cell).values()].flatMap(tellingContrasts) : contrasts;
  if (ends.length <= MOST_SENTENCES_PER_AXIS) return ends.map(contrast => contrastSentence(contrast, meanOf));
  const count = sign => ends.filter(contrast => clearSign(contrast) === sign).length;
  const size = contrast => Math.abs(contrast.mean);
  const largest = ends.reduce((a, b) => (Math.abs(clearSign(b)) - Math.abs(clearSign(a)) || size(b) - size(a)) > 0 ? b : a);
  return [`Of ${ends.length} comparisons along ${axis}, ${headline} clearly rises in ${count(1)} and clearly falls in ${count(-1)}. `
    + `The largest${clearSign(largest) ? " clear one" : ""}: ${contrastSentence(largest, meanOf)}`];
}

function replicaAnswer() {
  const rows = data.summary.filter(row => row.metric === headline && row.mean !== null);
  if (!rows.length) return ["No replica gave a result."];
  const meanOf = new Map(rows.map(row => [row.cell, row.mean]));
  const contrasts = data.contrasts.filter(row => row.metric === headline && row.mean !== null && meanOf.has(row.cell) && meanOf.has(row.baseline_cell));
  const sentences = [...groupBy(contrasts, row => row.axis)].flatMap(([axis, along]) => axisAnswer(axis, along, meanOf));
  const contrasted = new Set(contrasts.flatMap(row => [row.cell, row.baseline_cell]));
  if (rows.some(row => !contrasted.has(row.cell))) {
    const [least, most] = [Math.min, Math.max].map(pick => rows.reduce((a, b) => pick(a.mean, b.mean) === a.mean ? a : b));
    sentences.push(rows.length === 1
      ? `${headline} is ${withError(least.mean, least.se)} over ${least.count} replicas.`
      : `${headline} runs from ${withError(least.mean, least.se)} (${cellName(least)}) to ${withError(most.mean, most.se)} (${cellName(most)}).`);
  }
  const bounded = rows.filter(row => row.bound > 0);
  if (bounded.length) {
    const share = bounded.reduce((most, row) => Math.max(most, row.mean / row.bound), -Infinity);
    sentences.push(`A proved bound applies to ${bounded.length} of ${rows.length} cells, and the mean reaches at most ${formatNumber(100 * share, 2)}% of it.`);
  }
  return sentences;
}

function auditAnswer() {
  const bound = audit => Math.max(audit.epsilon_lower_bound, audit.gaussian_epsilon_lower_bound ?? 0);
  const nearest = data.audits.reduce((a, b) => (b.flagged - a.flagged || bound(b) / b.epsilon - bound(a) / a.epsilon) > 0 ? b : a);
  const flagged = data.audits.filter(audit => audit.flagged).length;
  const name = cellName(nearest);
  return [
    flagged ? `${flagged} of ${data.audits.length} privacy claims are refuted, with confidence ${nearest.confidence}.`
      : `No privacy claim is refuted, of ${data.audits.length} tested. That proves no privacy; the table says what size of fault would have shown.`,
    `${name ? `The ${flagged ? "worst" : "closest"} is ${name}: it` : "It"} claims epsilon ${formatNumber(nearest.epsilon, 5)}, and the lower bound is `
      + `${formatNumber(nearest.epsilon_lower_bound, 3)}`
      + (nearest.gaussian_epsilon_lower_bound === null ? "." : `, or ${formatNumber(nearest.gaussian_epsilon_lower_bound, 3)} if its trade-off is Gaussian.`),
  ];
}
