
// The Okabe-Ito colours, which colour-blind readers can tell apart, without the faint yellow.
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
// Shapes tell the series apart in print.
const SYMBOLS = ["circle", "rect", "triangle", "diamond", "emptyCircle", "emptyRect", "emptyDiamond"];
const GLYPHS = ["●", "■", "▲", "◆", "○", "□", "◇"];
const TOOLTIP = {
  // Rich-text tooltips are drawn as text; the default ones are HTML.
  renderMode: "richText", confine: true, textStyle: {fontSize: 12}, formatter: item => item.data.tip,
};

function drawChart(container, option) {
  echarts.init(container, null, {renderer: "svg"}).setOption({animation: false, tooltip: TOOLTIP, ...option});
}

window.addEventListener("resize", () => document.querySelectorAll(".plot").forEach(plot => echarts.getInstanceByDom(plot)?.resize()));

function suitsLogScale(values, ratio) {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  return least > 0 && values.some(value => value >= ratio * least);
}

/** Whether values step by a factor rather than by a constant amount. */
function isGeometric(values) {
  const sorted = [...new Set(values)].sort((a, b) => a - b);
  const gaps = sorted.slice(1).map((value, index) => value - sorted[index]);
  return suitsLogScale(sorted, 4) && (sorted.length === 2 || gaps.at(-1) > 1.5 * gaps[0]);
}

/** Powers of ten would leave a narrow range with one tick or none. */
function logBase(values) {
  return suitsLogScale(values, 100) ? 10 : 2;
}

/** A thin line through [x, y] pairs that takes no part in tooltips. */
function guide(points, colour, type) {
  return {type: "line", silent: true, symbol: "none", color: colour, lineStyle: {type, width: 1.2}, data: points};
}

/** Theory gives only a slope, so its line is drawn through the centre of the measurements. */
function predictedLine(points, slope) {
  const centre = key => Math.exp(points.reduce((sum, point) => sum + Math.log(point[key]), 0) / points.length);
  const [x, y] = [centre("x"), centre("mean")];
  return points.map(point => [point.x, y * (point.x / x) ** slope]);
}

/** Limits a little outside the data, so that no point sits on the frame. */
function padded(logarithmic) {
  const limit = sign => ({min, max}) => {
    const end = sign < 0 ? min : max;
    return logarithmic ? end * Math.max(max / min, 2) ** (0.05 * sign) : end + 0.05 * sign * (max - min || 1);
  };
  return {min: limit(-1), max: limit(1)};
}

function reach(point) {
  return 2 * (point.se ?? 0);
}

function errorBars(points, colour, logarithmic, offset) {
  return {
    type: "custom",
    silent: true,
    clip: true,
    encode: {x: 0, y: [1, 2]},
    data: points.map(point => {
      const low = point.mean - reach(point);
      return [point.x, logarithmic && low <= 0 ? point.mean / 10 : low, point.mean + reach(point)];
    }),
    renderItem(_, api) {
      const [centre, low] = api.coord([api.value(0), api.value(1)]);
      const x = centre + offset;
      const high = api.coord([api.value(0), api.value(2)])[1];
      const line = (x1, y1, x2, y2) => ({type: "line", shape: {x1, y1, x2, y2}, style: {stroke: colour}});
      return {type: "group", children: [line(x, low, x, high), line(x - 3, low, x + 3, low), line(x - 3, high, x + 3, high)]};
    },
  };
}

/** Draws means with error bars. With `levels`, a point's x is an index into them. */
function drawPlot(container, axisName, levels, series) {
  const points = series.flatMap(one => one.points);
  const logX = !levels && isGeometric(points.map(point => point.x));
  const heights = points.flatMap(point => point.bound == null ? [point.mean] : [point.mean, point.bound]);
  const logY = suitsLogScale(heights, logX ? 2 : heights.length > points.length ? 10 : 100);
  const numbers = {formatter: value => formatNumber(value, 4), hideOverlap: true};
  drawChart(container, {
    grid: {left: 8, right: 24, top: 12, bottom: levels ? 4 : 28, containLabel: true},
    xAxis: {
      name: axisName,
      nameLocation: "middle",
      nameGap: 28,
      axisLine: {onZero: false},
      ...(levels
        ? {type: "category", data: levels, name: "", axisLabel: {interval: levels.length > 12 ? "auto" : 0, overflow: "truncate", width: Math.max(130, container.clientWidth / levels.length - 30), fontSize: 11,
          rotate: levels.length * 130 > container.clientWidth ? 40 : 0}}
        : {type: logX ? "log" : "value", logBase: logBase(points.map(point => point.x)), ...padded(logX), splitLine: {show: false},
          axisLabel: {...numbers, showMinLabel: false, showMaxLabel: false}}),
    },
    yAxis: {type: logY ? "log" : "value", logBase: logBase(heights), scale: true,
      axisLabel: {...numbers, formatter: value => formatNumber(value, logY ? (value < 1 ? 2 : 4) : 8)}, axisLine: {onZero: false}},
    series: series.flatMap((one, index) => {
      const colour = COLOURS[index];
      // Series at one level stand side by side, so that their bars do not hide each other.
      const offset = levels ? (index - (series.length - 1) / 2) * Math.min(12, 0.6 * container.clientWidth / levels.length / series.length) : 0;
      return [
        {
          type: "line",
          symbol: SYMBOLS[index],
          symbolOffset: [offset, 0],
          symbolSize: one.points.length > 12 ? 3 : 7,
          color: colour,
          lineStyle: {width: levels ? 0 : 1.5},
          data: one.points.map(point => ({
            value: [point.x, point.mean],
            tip: [one.name.replaceAll(", ", "\n"), `${axisName}=${levels ? levels[point.x] : point.x}`,
              `${formatNumber(point.mean, 5)} ± ${formatNumber(point.se, 2)}`,
              point.bound == null ? "" : `bound ${formatNumber(point.bound)}`].filter(Boolean).join("\n"),
          })),
        },
        errorBars(one.points, colour, logY, offset),
        {...guide(one.points.filter(point => point.bound != null).map(point => [point.x, point.bound]), colour, [2, 3]),
          symbol: "emptyTriangle", symbolRotate: 180, symbolOffset: [offset, 0], symbolSize: one.points.length > 12 ? 0 : 6},
        guide(logX && logY && one.predicted != null ? predictedLine(one.points, one.predicted) : [], colour, [6, 4]),
      ];
    }),
  });
}

/** A box from the lower to the upper quartile for each row, with whiskers at 5% and 95% and a dot at the largest value. */
function drawDistributions(container, rows, nameOf) {
  const values = rows.flatMap(row => [row.q05, row.max]);
  const logarithmic = suitsLogScale(values, 30);
  const tip = row => ["q05", "q25", "median", "q75", "q95", "max"].map(name => `${name} ${formatNumber(row[name])}`).join("\n");
  drawChart(container, {
    grid: {left: 8, right: 32, top: 8, bottom: 8, containLabel: true},
    xAxis: {type: logarithmic ? "log" : "value", logBase: logBase(values), scale: true, axisLabel: {formatter: value => formatNumber(value, 4), hideOverlap: true}},
    yAxis: {type: "category", inverse: true, data: rows.map(nameOf), axisLine: {onZero: false},
      axisLabel: {interval: 0, fontSize: 11, overflow: "truncate", width: 0.55 * container.clientWidth}},
    series: [
      {type: "boxplot", itemStyle: {borderColor: COLOURS[0]}, boxWidth: [4, 14],
        data: rows.map(row => ({value: [row.q05, row.q25, row.median, row.q75, row.q95], tip: tip(row)}))},
      {type: "scatter", symbolSize: 5, color: COLOURS[1], data: rows.map((row, index) => ({value: [row.max, index], tip: tip(row)}))},
    ],
  });
}
