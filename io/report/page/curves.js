// Gap curves: one plot for each body pair, linear within the band and logarithmic beyond it.

const CURVE_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const TEMPLATE_COLOURS = ["#d9661f", "#2b7bd1", "#9a4fd0", "#c9307c", "#0f9b8e", "#9a8400"];
const PLOT_HEIGHT = 72;
const PLOT_PITCH = PLOT_HEIGHT + 24;

// Undoes json_points in ../curves.c. `least` holds the gaps of a template's pair.
function decodeGaps(text, least) {
  const gaps = [];
  for (const [first, second] of text.match(/../g)) {
    const code = 64 * CURVE_LETTERS.indexOf(first) + CURVE_LETTERS.indexOf(second);
    if (first !== ".") gaps.push(code === 0 ? NaN : 1e-5 * Math.sinh((code - 2048) / 128));
    else gaps.push(...least.slice(gaps.length, gaps.length + CURVE_LETTERS.indexOf(second)));
  }
  return gaps;
}

function decodePlot(group) {
  const decode = ({ name, features, low, high }, least) => ({
    name,
    features,
    low: decodeGaps(low, least.low),
    high: decodeGaps(high || low, least.high),
  });
  const least = decode(group[0], {});
  return [least, ...group.slice(1).map((series) => decode(series, least))];
}

// For each pair, its least gap and then its templates.
function plotsOf(curves) {
  if (!curves.plots) {
    const groups = [...groupBy(curves.series, ({ pair }) => pair).values()];
    curves.plots = groups.sort((a, b) => a[0].pair - b[0].pair).map(decodePlot);
  }
  return curves.plots;
}

function gapScale(plot, top) {
  const { on, off, pen } = report.summary;
  const bend = (gap) => Math.asinh(gap / on);
  const values = plot.flatMap(({ low, high }) => [...low, ...high]).filter(Number.isFinite);
  const lowest = values.reduce((a, b) => Math.min(a, b), -Math.min(pen, 2 * on));
  const highest = values.reduce((a, b) => Math.max(a, b), 10 * off);
  const [low, high] = [bend(lowest) - 0.3, bend(highest) + 0.3];
  return (gap) => top + (PLOT_HEIGHT * (high - bend(gap))) / (high - low);
}

function gapTicks(yOf, top, frame) {
  const heights = [];
  return [0, 10, 1000, 100, -10, 1, -100, -1, 0.1, 0.01].flatMap((millimetres) => {
    const y = yOf(millimetres / 1000);
    const crowded = heights.some((other) => Math.abs(other - y) < 12);
    if (crowded || y < top + 2 || y > top + PLOT_HEIGHT - 2) return [];
    heights.push(y);
    return [
      svg("path", { class: "grid", d: `M${frame.left} ${y}H${frame.right}` }),
      svg("text", { class: "end", x: frame.left - 5, y: y + 4 }, rough(millimetres)),
    ];
  });
}

// A point that stands for several rows is drawn from their least gap to their greatest.
function curvePath({ low, high }, timeline, frame, yOf) {
  const { step } = timeline.curves;
  const parts = low.map((gap, i) => {
    if (Number.isNaN(gap)) return "";
    const x = frame.xOf(timeline.start + (i + 0.5) * step).toFixed(1);
    const [y, yHigh] = [gap, high[i]].map((value) => yOf(value).toFixed(1));
    const starts = i === 0 || Number.isNaN(low[i - 1]);
    return `${starts ? "M" : "L"}${x} ${y}V${yHigh}`;
  });
  return parts.join("");
}

function drawPlot(plot, timeline, frame, top) {
  const { on, off, pen } = report.summary;
  const yOf = gapScale(plot, top);
  const box = { x: frame.left, y: top, width: frame.right - frame.left, height: PLOT_HEIGHT };
  const shade = (kind, upper, lower) =>
    svg("rect", { ...box, class: kind, y: yOf(upper), height: yOf(lower) - yOf(upper) });
  const colourAtIndex = (i) =>
    i ? TEMPLATE_COLOURS[(i - 1) % TEMPLATE_COLOURS.length] : "#1c2733";
  const curves = plot.map((series, i) => {
    const d = curvePath(series, timeline, frame, yOf);
    return svg("path", {
      class: "curve",
      d,
      stroke: colourAtIndex(i),
      "stroke-width": i ? 1.1 : 1.7,
    });
  });
  const viewBox = [box.x, box.y, box.width, box.height].join(" ");
  const legend = plot.slice(1).map(({ features }, i) => {
    const text = features.filter((feature) => feature !== "boundary").join("–");
    return svg("tspan", { dx: 12, fill: colourAtIndex(i + 1) }, text);
  });
  return [
    svg(
      "text",
      { class: "name", x: frame.left, y: top - 5 },
      plot[0].name,
      svg("tspan", { "font-weight": 400, "font-size": 11 }, legend),
    ),
    svg(
      "svg",
      { ...box, viewBox },
      shade("hold", off, on),
      shade("band", on, -pen),
      curves.reverse(),
    ),
    gapTicks(yOf, top, frame),
    svg("rect", { ...box, class: "frame" }),
  ];
}

function gapsAt(timeline, row) {
  if (!timeline.curves) return [];
  const point = Math.floor((row - timeline.start) / timeline.curves.step);
  return plotsOf(timeline.curves)
    .filter(([{ low }]) => Number.isFinite(low[point]))
    .map(([{ name, low }]) => `${name} ≈ ${rough(1000 * low[point])} mm`);
}

function curvesNote(timeline) {
  const { curves } = timeline;
  if (!report.summary.hasGaps)
    return "There are no gap curves: the labels were made with --no-gap.";
  if (!curves) return "This episode's gap curves are not in the report.";
  const plots = plotsOf(curves).length;
  return [
    "Black is each pair's least gap.",
    report.summary.level === "band" ? "  Colours are templates that come on, 24 at most." : "",
    plots < curves.pairs ? ` Shown: ${plots} of ${curves.pairs} pairs, touching ones first.` : "",
    curves.step > 1 ? ` Each point spans ${counted(curves.step, "row")}.` : "",
    report.summary.maxGap ? ` Gaps are clipped at ${rough(1000 * report.summary.maxGap)} mm.` : "",
  ].join("");
}
