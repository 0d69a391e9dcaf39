
const CURVE_GLYPHS = ["●", "━", "━"];
const CURVE_NAMES = ["measured", "claimed by (epsilon, delta)", "claimed by the Gaussian level"];

/** Draws misses against false alarms. In log-odds both corners show, and that is where epsilon is decided. */
function drawTradeOff(container, audit, allPoints) {
  // Rates that rest on under a hundred runs would only scatter.
  const edge = Math.min(4, Math.max(2, Math.floor(Math.log10(audit.runs / 100))));
  const logOdds = rate => Math.log10(rate / (1 - rate));
  const position = rate => Math.max(-edge, Math.min(edge, logOdds(rate)));
  // A point far below the diagonal is the finding, so it stays, on the frame.
  const points = allPoints.filter(point => {
    const odds = [point.false_positive_rate, point.false_negative_rate].map(logOdds);
    return odds.every(value => Math.abs(value) <= edge) || odds.every(value => value < 0);
  });
  const rateAt = odds => 1 / (1 + 10 ** -odds);
  const growth = Math.exp(Math.min(audit.epsilon, 700));
  const claimed = Array.from({length: 201}, (_, step) => {
    const rate = rateAt(edge * (step / 100 - 1));
    return [position(rate), position(Math.max(0, 1 - audit.delta - growth * rate, (1 - audit.delta - rate) / growth))];
  });
  const gaussian = points.filter(point => point.gaussian_false_negative_rate !== null)
    .map(point => [position(point.false_positive_rate), position(point.gaussian_false_negative_rate)]);
  const axis = (name, nameGap) => ({
    name, nameGap, nameLocation: "middle", min: -edge, max: edge, interval: edge > 3 ? 2 : 1,
    axisLine: {onZero: false},
    axisLabel: {fontSize: 11, formatter: odds => {
      const tail = Number(rateAt(-Math.abs(odds)).toPrecision(Math.abs(odds) === 1 ? 2 : 1));
      return formatNumber(odds > 0 ? 1 - tail : tail, 10);
    }},
  });
  const line = (data, index) => ({type: "line", silent: true, symbol: "none", color: COLOURS[index], lineStyle: {width: 1.5}, data});
  drawChart(container, {
    grid: {left: 76, right: 30, top: 10, bottom: 44},
    xAxis: axis("false positive rate", 26),
    yAxis: axis("false negative rate", 58),
    series: [
      guide([[-edge, edge], [edge, -edge]], "#56606b", [1, 3]),
      line(claimed, 1),
      line(gaussian, 2),
      {type: "scatter", symbolSize: 4, color: COLOURS[0], z: 5, data: points.map(point => ({
        value: [position(point.false_positive_rate), position(point.false_negative_rate)],
        tip: `false positives ${formatNumber(point.false_positive_rate)}\nfalse negatives ${formatNumber(point.false_negative_rate)}`,
      }))},
    ],
  });
}
