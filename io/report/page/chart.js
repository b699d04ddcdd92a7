// Tracks above one another on one axis of rows. A track is { name, legend, height, draw, valueAt }.

const TRACK_HEADING = 21;

function chartFrame(timeline, width) {
  const [start, stop] = state.zoom || [timeline.start, Math.max(timeline.stop, timeline.start + 1)];
  const [left, right] = [54, Math.max(width, 200) - 14];
  const xOf = (row) => left + ((right - left) * (row - start)) / (stop - start);
  const rowAt = (x) => start + Math.floor(((stop - start) * (x - left)) / (right - left));
  return {
    start,
    stop,
    left,
    right,
    xOf,
    edgeOf: (row) => xOf(clamp(row, start, stop)),
    rowAt: (x) => clamp(rowAt(x), start, stop - 1),
  };
}

function rowTicks(frame, y) {
  const least = ((frame.stop - frame.start) * 80) / (frame.right - frame.left);
  const power = 10 ** Math.max(Math.floor(Math.log10(least)), 0);
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const ticks = [svg("text", { x: 0, y }, "row")];
  for (let row = Math.ceil(frame.start / step) * step; row < frame.stop; row += step) {
    ticks.push(svg("text", { class: "middle", x: frame.xOf(row + 0.5), y }, whole(row)));
  }
  return ticks;
}

function spanBox(frame, start, stop, height) {
  const x = frame.edgeOf(start);
  return { x, y: 0.5, width: Math.max(frame.edgeOf(stop) - x, 1), height };
}

// The runs in view as bars, each with the first of its texts that fits.
function drawRuns(runs, frame, top, height, colourOfRun, textsOf = () => []) {
  const visible = runs.filter(({ start, stop }) => frame.edgeOf(stop) > frame.edgeOf(start));
  const labels = visible.flatMap((run) => {
    const [left, right] = [frame.edgeOf(run.start), frame.edgeOf(run.stop)];
    const text = textsOf(run).find(({ length }) => right - left >= 7 * length + 4);
    if (!text) return [];
    return svg("text", { class: "id", x: (left + right) / 2, y: top + height / 2 + 4 }, text);
  });
  return [...runPaths(visible, frame.edgeOf, top, height, colourOfRun), ...labels];
}

// One path for each colour: an episode may have thousands of runs.
function runPaths(runs, xOf, top, height, colourOfRun) {
  return [...groupBy(runs, colourOfRun)].map(([colour, group]) => {
    const boxes = group.map(
      ({ start, stop }) => `M${xOf(start)} ${top}H${xOf(stop)}v${height}H${xOf(start)}z`,
    );
    return svg("path", { d: boxes.join(""), fill: colour });
  });
}

// Moving reads the values, a click selects a row, and a drag zooms in.
function followPointer(chart, frame, height, showValues) {
  const cursor = chart.appendChild(svg("rect", { class: "cursor" }));
  const xAt = (event) => event.clientX - chart.getBoundingClientRect().left;
  let pressed = null;
  const rowsUpTo = (event) => {
    const rows = [pressed === null ? xAt(event) : pressed, xAt(event)].map(frame.rowAt);
    return [Math.min(...rows), Math.max(...rows) + 1];
  };
  chart.onpointerdown = (event) => {
    pressed = xAt(event);
    chart.setPointerCapture(event.pointerId);
  };
  chart.onpointermove = (event) => {
    fill(cursor, spanBox(frame, ...rowsUpTo(event), height), []);
    showValues(frame.rowAt(xAt(event)));
  };
  chart.onpointerleave = () => {
    cursor.setAttribute("width", 0);
    showValues(state.row);
  };
  chart.onpointercancel = () => (pressed = null);
  chart.onpointerup = (event) => {
    if (pressed === null) return;
    if (Math.abs(xAt(event) - pressed) > 8) zoomTo(rowsUpTo(event));
    else selectRow(state.timeline, frame.rowAt(xAt(event)));
  };
}

function stepByKey(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  const { timeline, row } = state;
  selectRow(timeline, clamp(row + step, timeline.start, timeline.stop - 1), true);
}

// Each value stands on its own track, so it is in view wherever the pointer is.
function drawChart(tracks, width) {
  const frame = chartFrame(state.timeline, width);
  const values = tracks.map(() => svg("tspan", { class: "value", dx: 10 }));
  const showValues = (row) =>
    values.forEach((value, index) => (value.textContent = tracks[index].valueAt(row)));
  let height = 0;
  const groups = tracks.map((track, index) => {
    const top = height + TRACK_HEADING;
    height = top + track.height;
    const name = svg("text", { class: "name", x: frame.left, y: top - 5 }, track.name);
    name.append(...(track.legend || []), values[index]);
    const box = { ...spanBox(frame, state.row, state.row + 1, track.height), y: top };
    const chosen = svg("rect", { class: "chosen", ...box });
    return svg("g", { "data-track": track.name }, name, track.draw(frame, top), chosen);
  });
  const chart = svg(
    "svg",
    {
      class: "chart",
      width: frame.right + 14,
      height: height + 20,
      tabindex: 0,
      "aria-label": "The episode's rows. The left and right arrows step through them.",
      onkeydown: stepByKey,
    },
    groups,
    rowTicks(frame, height + 15),
  );
  showValues(state.row);
  followPointer(chart, frame, height, showValues);
  return chart;
}
