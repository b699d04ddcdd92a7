// The list of episodes, each as a strip of its segments.

const TIMELINES_A_PAGE = 10;
let timelinePage = 0;

// Long names lose the start that all share, up to a word's end. The rest wraps and is never cut.
function sharedStart(titles) {
  if (titles.length < 2 || titles.every((title) => title.length <= 24)) return "";
  return commonStart(titles).replace(/[^/:_]*$/, "");
}

function timelineStrip(timeline, longest) {
  const rows = timeline.stop - timeline.start;
  const xOf = (row) => (1000 * (row - timeline.start)) / rows;
  const paths = (segments, top, height) => runPaths(segments, xOf, top, height, segmentColour);
  const marker = (kind, start, stop) =>
    svg("rect", { class: kind, x: xOf(start), width: xOf(stop) - xOf(start), height: 1 });
  const isOpen = timeline === state.timeline && rows > 0;
  const strip = svg(
    "svg",
    {
      viewBox: "0 0 1000 1",
      preserveAspectRatio: "none",
      width: `${Math.max((100 * rows) / longest, 10)}%`,
    },
    svg("g", { opacity: 0.3 }, state.picked && paths(timeline.segments, 0.2, 0.6)),
    paths(state.picked ? segmentsOf(state.subject, timeline) : timeline.segments, 0, 1),
    isOpen && state.zoom && marker("zoom", ...state.zoom),
    isOpen && marker("chosen", state.row, state.row + 1),
  );
  strip.onclick = (event) => {
    const box = strip.getBoundingClientRect();
    const share = clamp((event.clientX - box.left) / box.width, 0, 0.999999);
    selectRow(timeline, timeline.start + Math.floor(share * rows));
  };
  return strip;
}

function openTimeline(timeline) {
  const segments = state.picked ? segmentsOf(state.subject, timeline) : [];
  selectRow(timeline, segments.length > 0 ? longestOf(segments).start : openingRow(timeline));
}

function drawTimeline(timeline, longest, shared) {
  const text = shared ? `…${timeline.title.slice(shared.length)}` : timeline.title;
  const name = link(() => openTimeline(timeline), text);
  name.title = `${timeline.title}: ${counted(timeline.end - timeline.start, "row")}`;
  return html(
    "div",
    { class: timeline === state.timeline ? "timeline open" : "timeline" },
    name,
    timelineStrip(timeline, longest),
  );
}

function soughtName() {
  return byId("search").value.trim().toLowerCase();
}

// A name that is sought is found among all episodes. Those that end in it come first.
function listedTimelines() {
  const sought = soughtName();
  if (sought === "") {
    return report.timelines.filter(
      (timeline) => !state.picked || segmentsOf(state.subject, timeline).length > 0,
    );
  }
  const found = report.timelines.filter(({ title }) => title.toLowerCase().includes(sought));
  const endsSo = ({ title }) => title.toLowerCase().endsWith(sought);
  return [...found.filter(endsSo), ...found.filter((timeline) => !endsSo(timeline))];
}

function listOpenEpisode() {
  if (!listedTimelines().includes(state.timeline)) byId("search").value = "";
  const index = listedTimelines().indexOf(state.timeline);
  timelinePage = Math.floor(Math.max(index, 0) / TIMELINES_A_PAGE);
}

function filterNote() {
  if (soughtName() !== "") return "All episodes with that name. Enter opens the first.";
  if (!state.picked) return "Click a segment to see its rows.";
  const { timeline } = state;
  const showAll = () => update({ timeline, subject: formationAt(state), picked: false });
  return [`Those with ${subjectName(state.subject)}. `, link(showAll, "Show all")];
}

function noneNote() {
  const rest = report.summary.episodes - report.timelines.length;
  if (rest === 0) return "No episode has that name.";
  return `None in this report, which leaves out ${counted(rest, "episode")}; see --episodes.`;
}

function drawTimelines() {
  const listed = listedTimelines();
  const first = timelinePage * TIMELINES_A_PAGE;
  const shown = listed.slice(first, first + TIMELINES_A_PAGE);
  const longest = Math.max(1, ...shown.map((timeline) => timeline.stop - timeline.start));
  const shared = sharedStart(report.timelines.map(({ title }) => title));
  const areShort = listed.every(({ title }) => title.length - shared.length <= 18);
  byId("timelines").classList.toggle("many", areShort && listed.length > TIMELINES_A_PAGE / 2);
  put("filter", filterNote());
  put(
    "timelines",
    shown.map((timeline) => drawTimeline(timeline, longest, shared)),
    shown.length === 0 && hint(noneNote()),
  );
  put("page", `${first + 1}–${first + shown.length} of ${whole(listed.length)}`);
  byId("pager").hidden = listed.length <= TIMELINES_A_PAGE;
  byId("earlier").disabled = first === 0;
  byId("later").disabled = first + shown.length >= listed.length;
}

function startTimelines() {
  const turnTo = (page) => {
    timelinePage = page;
    drawTimelines();
  };
  byId("search").oninput = () => turnTo(0);
  byId("search").onkeydown = (event) => {
    const [first] = listedTimelines();
    if (event.key === "Enter" && first) openTimeline(first);
  };
  byId("earlier").onclick = () => turnTo(timelinePage - 1);
  byId("later").onclick = () => turnTo(timelinePage + 1);
}
