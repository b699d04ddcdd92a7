// What is selected, and what a click does to it.

const state = {
  subject: null, // the formation or transition in the panel
  filter: null, // the one whose episodes are listed
  timeline: null,
  row: 0,
  zoom: null, // [start, stop] rows
  page: 0,
};

function update(changes, parts) {
  Object.assign(state, changes);
  for (const draw of parts) draw();
}

function reveal(id) {
  const box = byId(id).getBoundingClientRect();
  if (box.bottom < 120 || box.top > window.innerHeight - 120) byId(id).scrollIntoView();
}

// Lists the episodes that have it, and opens one at its first rows there.
function selectSubject(subject) {
  const candidates = [state.timeline, ...report.timelines].filter(Boolean);
  const timeline = candidates.find((candidate) => segmentsOf(subject, candidate).length > 0);
  const place = timeline && { timeline, row: segmentsOf(subject, timeline)[0].start, zoom: null };
  update({ subject, filter: subject, page: 0, ...place }, [
    markGraph,
    drawPanel,
    drawEpisode,
    drawTimelines,
  ]);
  reveal("panel");
}

function selectRow(timeline, row) {
  const segment = segmentAt(timeline, row);
  const subject = segment ? report.formationById.get(segment.formation) : state.subject;
  const zoom = timeline === state.timeline ? state.zoom : null;
  update({ subject, timeline, row, zoom }, [markGraph, drawPanel, drawEpisode, drawTimelines]);
}

function openPlace(timeline, row) {
  update({ timeline, row, zoom: null }, [drawEpisode, drawTimelines]);
  reveal("episode-title");
}

function offerNodeCounts() {
  const all = Math.min(report.formations.length, 60);
  const counts = [...[6, 12, 20, 36].filter((count) => count < all - 2), all];
  put(
    "node-count",
    counts.map((count) => html("option", { value: count }, counted(count, "formation"))),
  );
  byId("node-count").value = all <= 20 ? all : 12;
  byId("node-choice").hidden = counts.length === 1;
}

function start() {
  state.subject = report.formations[0];
  state.timeline = report.timelines.find((timeline) => timeline.segments.length > 0);
  if (state.timeline) {
    const [segment] = [...segmentsOf(state.subject, state.timeline), ...state.timeline.segments];
    state.row = segment.start;
  }
  offerNodeCounts();
  drawSummary();
  byId("node-count").onchange = drawGraph;
  byId("search").oninput = () => update({ page: 0 }, [drawTimelines]);
  byId("earlier").onclick = () => update({ page: state.page - 1 }, [drawTimelines]);
  byId("later").onclick = () => update({ page: state.page + 1 }, [drawTimelines]);
  byId("zoom-out").onclick = () => update({ zoom: null }, [drawEpisode]);

  let [width, timer] = [window.innerWidth, null];
  window.onresize = () => {
    if (width === window.innerWidth) return;
    width = window.innerWidth;
    clearTimeout(timer);
    timer = setTimeout(() => update({}, [drawGraph, drawEpisode]), 150);
  };
  update({}, [drawGraph, drawPanel, drawEpisode, drawTimelines]);
}

document.addEventListener("DOMContentLoaded", start);
