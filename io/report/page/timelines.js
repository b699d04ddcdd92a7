// The list of episodes, each as a strip of its segments.

const TIMELINES_A_PAGE = 18;

// One path for each colour: an episode may have thousands of segments.
function segmentPaths(segments, xOf, top, height) {
  return [...groupBy(segments, (segment) => colourOf(segment.formation))].map(([colour, group]) => {
    const boxes = group.map(
      ({ start, stop }) => `M${xOf(start)} ${top}H${xOf(stop)}v${height}H${xOf(start)}z`,
    );
    return svg("path", { d: boxes.join(""), fill: colour });
  });
}

function drawTimeline(timeline, longest) {
  const rows = timeline.stop - timeline.start;
  const xOf = (row) => (1000 * (row - timeline.start)) / rows;
  const marked = state.filter ? segmentsOf(state.filter, timeline) : timeline.segments;
  const strip = svg(
    "svg",
    {
      viewBox: "0 0 1000 1",
      preserveAspectRatio: "none",
      width: `${Math.max((100 * rows) / longest, 10)}%`,
    },
    svg("g", { opacity: 0.3 }, state.filter && segmentPaths(timeline.segments, xOf, 0.2, 0.6)),
    segmentPaths(marked, xOf, 0, 1),
  );
  strip.onclick = (event) => {
    const box = strip.getBoundingClientRect();
    const share = clamp((event.clientX - box.left) / box.width, 0, 0.999999);
    selectRow(timeline, timeline.start + Math.floor(share * rows));
  };
  const open = () => selectRow(timeline, marked.length > 0 ? marked[0].start : timeline.start);
  const name = link(open, html("bdi", {}, timeline.title));
  name.title = `${timeline.title}: ${counted(timeline.end - timeline.start, "row")}`;
  return html(
    "div",
    { class: timeline === state.timeline ? "timeline open" : "timeline" },
    name,
    strip,
  );
}

function listedTimelines() {
  const wanted = byId("search").value.toLowerCase();
  return report.timelines.filter(
    (timeline) =>
      timeline.title.toLowerCase().includes(wanted) &&
      (!state.filter || segmentsOf(state.filter, timeline).length > 0),
  );
}

function filterNote() {
  if (!state.filter) return "Click a segment to see its rows.";
  const showAll = () => update({ filter: null, page: 0 }, [drawTimelines]);
  return [`Those with ${subjectName(state.filter)}. `, link(showAll, "Show all")];
}

function drawTimelines() {
  const listed = listedTimelines();
  const first = state.page * TIMELINES_A_PAGE;
  const shown = listed.slice(first, first + TIMELINES_A_PAGE);
  const longest = Math.max(1, ...shown.map((timeline) => timeline.stop - timeline.start));
  put("filter", filterNote());
  put(
    "timelines",
    shown.map((timeline) => drawTimeline(timeline, longest)),
  );
  if (shown.length === 0) put("timelines", html("p", { class: "hint" }, "None in this report."));
  put("page", `${first + 1}–${first + shown.length} of ${whole(listed.length)}`);
  byId("pager").hidden = listed.length <= TIMELINES_A_PAGE;
  byId("earlier").disabled = first === 0;
  byId("later").disabled = first + shown.length >= listed.length;
}
