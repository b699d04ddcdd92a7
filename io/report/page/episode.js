// One episode: its segments over its gap curves, on one axis of rows.

const STRIP_HEIGHT = 24;

function episodeFrame(timeline) {
  const [start, stop] = state.zoom || [timeline.start, Math.max(timeline.stop, timeline.start + 1)];
  const [left, right] = [40, Math.max(byId("episode").clientWidth, 200) - 14];
  const xOf = (row) => left + ((right - left) * (row - start)) / (stop - start);
  const rowAt = (x) => start + Math.floor(((stop - start) * (x - left)) / (right - left));
  return { start, stop, left, right, xOf, rowAt: (x) => clamp(rowAt(x), start, stop - 1) };
}

function drawStrip(timeline, frame) {
  const xOf = (row) => frame.xOf(clamp(row, frame.start, frame.stop));
  const visible = timeline.segments.filter(({ start, stop }) => xOf(stop) > xOf(start));
  const labels = visible
    .filter(({ start, stop, formation }) => xOf(stop) - xOf(start) > 8 * `#${formation}`.length)
    .map(({ start, stop, formation }) =>
      svg("text", { class: "id", x: (xOf(start) + xOf(stop)) / 2, y: 17 }, `#${formation}`),
    );
  return [segmentPaths(visible, xOf, 1, STRIP_HEIGHT), labels];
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
  const [x, end] = [start, stop].map((row) => frame.xOf(clamp(row, frame.start, frame.stop)));
  return { x, y: 0.5, width: Math.max(end - x, 1), height };
}

function readout(timeline, row) {
  return [`Row ${row}`, ...gapsAt(timeline, row)].join(" · ");
}

// Moving reads the gaps, a click selects a segment, and a drag zooms in.
function followPointer(chart, timeline, frame, height) {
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
    const row = frame.rowAt(xAt(event));
    fill(cursor, spanBox(frame, ...rowsUpTo(event), height), []);
    put("readout", readout(timeline, row));
  };
  chart.onpointercancel = () => (pressed = null);
  chart.onpointerup = (event) => {
    if (pressed === null) return;
    if (Math.abs(xAt(event) - pressed) > 8) update({ zoom: rowsUpTo(event) }, [drawEpisode]);
    else selectRow(timeline, frame.rowAt(xAt(event)));
  };
}

function shellWord(word) {
  return /^[\w./:@+=-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`;
}

function selectionNote(timeline, segment) {
  const { row } = state;
  const file = shellWord(report.summary.file);
  // Where episodes are named by numbers, an index may be another one's name.
  const episode = /\/\d+$/.test(timeline.title) ? shellWord(timeline.title) : timeline.episode;
  const command = `cmg-batch show ${file} --episode ${episode} --row ${row}`;
  if (!segment)
    return timeline.stop > timeline.start ? `Row ${row} is invalid.` : "It has no rows.";
  const seconds = segment.seconds === null ? "" : `, ${rough(segment.seconds)} s`;
  const length = counted(segment.stop - segment.start, "row");
  return [
    badge(segment.formation),
    ` ${rowsText(segment)} (${length}${seconds}) `,
    html("code", {}, command),
  ];
}

function drawEpisode() {
  const { timeline } = state;
  byId("zoom-out").hidden = !state.zoom;
  if (!timeline) {
    put("episode", html("p", { class: "hint" }, "There is no episode to show."));
    return;
  }
  const frame = episodeFrame(timeline);
  const plots = timeline.curves ? plotsOf(timeline.curves) : [];
  const height = STRIP_HEIGHT + 2 + plots.length * PLOT_PITCH;
  const plotTop = (index) => STRIP_HEIGHT + 2 + (index + 1) * PLOT_PITCH - PLOT_HEIGHT;
  const segment = segmentAt(timeline, state.row);
  const chart = svg(
    "svg",
    { id: "chart", width: frame.right + 14, height: height + 20 },
    drawStrip(timeline, frame),
    plots.map((plot, index) => svg("g", {}, drawPlot(plot, timeline, frame, plotTop(index)))),
    rowTicks(frame, height + 15),
    segment
      ? svg("rect", { class: "chosen", ...spanBox(frame, segment.start, segment.stop, height) })
      : null,
  );
  followPointer(chart, timeline, frame, height);
  const cut =
    timeline.stop < timeline.end
      ? ` Only ${whole(timeline.stop)} of its ${whole(timeline.end)} rows are shown.`
      : "";
  const deep =
    timeline.deepRows > 0
      ? ` Overlap is deeper than the band in ${counted(timeline.deepRows, "row")}.`
      : "";
  put("episode-title", `Episode ${timeline.title}`);
  put(
    "episode",
    html("p", { id: "selection" }, selectionNote(timeline, segment)),
    chart,
    html("p", { id: "readout", class: "hint" }, readout(timeline, state.row)),
    html("p", { class: "hint" }, curvesNote(timeline), cut, deep),
  );
}
