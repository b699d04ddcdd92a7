// Gap curves: one plot for each body pair, linear within the band and logarithmic beyond it.

const CURVE_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const TEMPLATE_COLOURS = ["#d9661f", "#2b7bd1", "#9a4fd0", "#c9307c", "#0f9b8e", "#9a8400"];
const PLOT_HEIGHT = 58;
const FIRST_PLOTS = 12;

// Undoes json_points in ../curves.c. `least` holds the gaps of a template's pair.
function decodeGaps(text, least) {
  const gaps = [];
  for (const [first, second, third] of text.match(/.../g)) {
    const count = 64 * CURVE_LETTERS.indexOf(second) + CURVE_LETTERS.indexOf(third);
    const code = 4096 * CURVE_LETTERS.indexOf(first) + count;
    if (first === ".") gaps.push(...least.slice(gaps.length, gaps.length + count));
    else if (first === "*") gaps.push(...Array(count).fill(gaps[gaps.length - 1]));
    else gaps.push(code === 0 ? NaN : 1e-5 * Math.sinh((code - 2 ** 17) / 2 ** 13));
  }
  return gaps;
}

// A pair's least gap, and then its templates.
function seriesOf(pair) {
  const decode = ({ name, features, low, high }, least) => ({
    name,
    features,
    low: decodeGaps(low, least.low),
    high: decodeGaps(high || low, least.high),
  });
  if (!pair.series) {
    const least = decode(pair, {});
    pair.series = [least, ...pair.templates.map((series) => decode(series, least))];
  }
  return pair.series;
}

// The program lists those that change first. Pairs that lie still are plotted only on request.
function plottedPairs({ pairs }) {
  if (state.pairs) return pairs.filter(({ name }) => state.pairs.includes(name));
  const changing = pairs.filter(({ changes }) => changes);
  return changing.length > 0 ? changing.slice(0, FIRST_PLOTS) : pairs.slice(0, 3);
}

function pointAt({ start, curves }, row) {
  return Math.floor((row - start) / curves.step);
}

// The whole episode shows the band with room around it. A zoom fits the gaps that are in view.
function gapScale(series, [first, last], top) {
  const { on, off } = report.summary;
  const linear = on || 0.001;
  const bend = (gap) => Math.asinh(gap / linear);
  const values = series
    .flatMap(({ low, high }) => [...low.slice(first, last + 1), ...high.slice(first, last + 1)])
    .filter(Number.isFinite);
  if (!state.zoom || values.length === 0) values.push(-2 * linear, 10 * (off || linear));
  const [low, high] = [Math.min, Math.max].map((pick) => bend(values.reduce((a, b) => pick(a, b))));
  const margin = Math.max(0.08 * (high - low), 0.005);
  const span = high - low + 2 * margin;
  const yOf = (gap) => top + (PLOT_HEIGHT * (high + margin - bend(gap))) / span;
  return { yOf, ends: [low, high].map((bent) => linear * Math.sinh(bent)) };
}

function gapTicks({ yOf, ends }, top, frame) {
  const heights = [];
  const fitted = state.zoom ? ends.map((gap) => 1000 * gap) : [];
  return [...fitted, 0, 10, 1000, 100, -10, 1, -100, -1, 0.1, 0.01].flatMap((value) => {
    const y = yOf(value / 1000);
    const crowded = heights.some((other) => Math.abs(other - y) < 12);
    if (crowded || y < top + 2 || y > top + PLOT_HEIGHT - 2) return [];
    heights.push(y);
    return [
      svg("path", { class: "grid", d: `M${frame.left} ${y}H${frame.right}` }),
      svg("text", { class: "end", x: frame.left - 5, y: y + 4 }, millimetres(value / 1000, 2)),
    ];
  });
}

// A point that stands for several rows is drawn from their least gap to their greatest.
function curvePath({ low, high }, [first, last], xOfPoint, yOf) {
  const parts = [];
  for (let i = Math.max(first - 1, 0); i <= last + 1 && i < low.length; i++) {
    if (Number.isNaN(low[i])) continue;
    const [y, yHigh] = [low[i], high[i]].map((value) => yOf(value).toFixed(1));
    const starts = parts.length === 0 || Number.isNaN(low[i - 1]);
    parts.push(`${starts ? "M" : "L"}${xOfPoint(i).toFixed(1)} ${y}V${yHigh}`);
  }
  return parts.join("");
}

function seriesColour(index) {
  return index ? TEMPLATE_COLOURS[(index - 1) % TEMPLATE_COLOURS.length] : "#1c2733";
}

function drawPlot(series, timeline, frame, top) {
  const { on, off, pen } = report.summary;
  const points = [frame.start, frame.stop - 1].map((row) => pointAt(timeline, row));
  const scale = gapScale(series, points, top);
  const xOfPoint = (point) => frame.xOf(timeline.start + (point + 0.5) * timeline.curves.step);
  const box = { x: frame.left, y: top, width: frame.right - frame.left, height: PLOT_HEIGHT };
  const shade = (kind, ...gaps) => {
    const [y, end] = gaps.map((gap) => clamp(scale.yOf(gap), top, top + PLOT_HEIGHT));
    return svg("rect", { ...box, class: kind, y, height: end - y });
  };
  const curves = series.map((values, i) =>
    svg("path", {
      class: "curve",
      d: curvePath(values, points, xOfPoint, scale.yOf),
      stroke: seriesColour(i),
      "stroke-width": i ? 1.1 : 1.7,
    }),
  );
  const viewBox = [box.x, box.y, box.width, box.height].join(" ");
  return [
    shade("hold", off, on),
    shade("band", on, -pen),
    svg("svg", { ...box, viewBox }, curves.reverse()),
    ...gapTicks(scale, top, frame),
    svg("rect", { ...box, class: "frame" }),
  ];
}

// A point of several rows says which, since none of them need have its least gap.
function gapText({ low, high }, timeline, row) {
  const { step } = timeline.curves;
  const point = pointAt(timeline, row);
  const start = timeline.start + point * step;
  const rows = rowsText({ start, stop: Math.min(start + step, timeline.stop) });
  if (!Number.isFinite(low[point])) return `${rows}: invalid`;
  const { maxGap } = report.summary;
  const exact = (gap) => millimetres(gap, 4);
  const text = (gap) => (maxGap && gap > 0.9999 * maxGap ? `≥ ${exact(maxGap)}` : exact(gap));
  return `${rows}: ${[...new Set([low[point], high[point]].map(text))].join(" to ")} mm`;
}

function gapTrack(pair, timeline) {
  const series = seriesOf(pair);
  return {
    name: pair.name,
    legend: series.slice(1).map(({ features }, i) => {
      const text = features.filter((feature) => feature !== "boundary").join("–");
      return svg("tspan", { class: "feature", dx: 10, fill: seriesColour(i + 1) }, text);
    }),
    height: PLOT_HEIGHT,
    draw: (frame, top) => drawPlot(series, timeline, frame, top),
    valueAt: (row) => gapText(series[0], timeline, row),
  };
}

function pairChoices(curves) {
  const plotted = plottedPairs(curves).map(({ name }) => name);
  const choice = ({ name }) => {
    const on = plotted.includes(name);
    const pairs = on ? plotted.filter((other) => other !== name) : [...plotted, name];
    const onclick = () => update({ pairs });
    return html("button", { class: "chip", "aria-pressed": on, onclick }, name);
  };
  const titleOf = ({ changes, touches }) => {
    if (changes) return "Come and go: ";
    return touches ? "Touch throughout: " : "Come near: ";
  };
  return [...groupBy(curves.pairs, titleOf)].map(([title, pairs]) =>
    html("p", {}, html("span", { class: "hint" }, title), pairs.map(choice)),
  );
}

function curvesNote({ curves }) {
  const { hasGaps, maxGap } = report.summary;
  if (!hasGaps) return "There are no gap curves: the labels were made with --no-gap.";
  if (!curves) return "This episode's gap curves are not in the report; --episodes brings them.";
  return [
    "Black is each pair's least gap, and the band is shaded.",
    curves.pairs.some(({ templates }) => templates.length > 0) &&
      "Colours are templates that come on, 24 at most.",
    curves.leftOut > 0 && `${counted(curves.leftOut, "more touching pair")} did not fit.`,
    curves.step > 1 && `Each point spans ${counted(curves.step, "row")}.`,
    maxGap && `Gaps are clipped at ${rough(1000 * maxGap)} mm.`,
  ]
    .filter(Boolean)
    .join(" ");
}
