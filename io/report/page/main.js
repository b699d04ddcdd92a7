// What is selected, and what a click does to it. Every part of the page is drawn from this.

const state = {
  timeline: null,
  row: 0,
  zoom: null, // [start, stop] rows
  subject: null, // the formation or transition in the panel
  picked: false, // the subject was asked for itself, and only its episodes are listed
  touch: null, // the name of the pair that the picture frames
  pairs: null, // the names of those that are plotted, once the reader has chosen
};

function draw() {
  keepingFocus(() => {
    for (const part of [markGraph, drawStory, drawEpisode, drawTimelines, drawPanel]) part();
  });
}

// The zoom keeps its width, and moves to hold the row.
function zoomAround({ timeline, row, zoom }) {
  if (!zoom || (zoom[0] <= row && row < zoom[1])) return zoom;
  const width = zoom[1] - zoom[0];
  const start = clamp(row - Math.floor(width / 2), timeline.start, timeline.stop - width);
  return [start, start + width];
}

function update(changes, isStep = false) {
  const moves = changes.timeline && changes.timeline !== state.timeline;
  Object.assign(state, moves && { zoom: null, pairs: null }, changes);
  state.zoom = zoomAround(state);
  if (!isStep) stopPlaying();
  if (changes.timeline) listOpenEpisode();
  writeAddress(isStep);
  draw();
}

function selectSubject(subject, place = bestOccurrence(subject)) {
  update({ subject, picked: true, touch: null, ...place });
  reveal("panel");
}

// A picked subject stays picked while the row is one of its own.
function selectRow(timeline, row, isStep = false) {
  const picked = state.picked && Boolean(runAt(segmentsOf(state.subject, timeline), row));
  const subject = picked ? state.subject : formationAt({ timeline, row });
  update({ timeline, row, subject, picked, touch: isStep ? state.touch : null }, isStep);
}

function zoomTo(zoom) {
  const row = clamp(state.row, zoom[0], zoom[1] - 1);
  const moved = { subject: formationAt({ ...state, row }), picked: false, touch: null };
  update({ zoom, row, ...(row !== state.row && moved) });
}

function openPlace(timeline, row) {
  selectRow(timeline, row);
  reveal(hasStories() ? "story-title" : "episode-title");
}

// A story opens at its first event, and anything else in the commonest formation.
function openingRow(timeline) {
  const [event] = timeline.story ? timeline.story.events : [];
  const segments = [...segmentsOf(report.formations[0], timeline), ...timeline.segments];
  return event ? event.row : [...segments, timeline][0].start;
}

function openingPlace() {
  const timeline =
    report.timelines.find(({ story }) => story && story.events.length > 0) ||
    report.timelines.find(({ segments }) => segments.length > 0);
  return { timeline, row: timeline ? openingRow(timeline) : 0 };
}

function followAddress() {
  stopPlaying();
  Object.assign(state, stateAt(location.hash));
  listOpenEpisode();
  draw();
}

function redrawOnResize() {
  let [width, timer] = [window.innerWidth, null];
  const redraw = () => {
    if (width !== window.innerWidth) drawGraph();
    width = window.innerWidth;
    draw();
  };
  window.onresize = () => {
    clearTimeout(timer);
    timer = setTimeout(redraw, 150);
  };
}

function start() {
  if (hasStories()) {
    byId("episode-section").after(byId("graph-section"));
    drawTasks();
  }
  for (const section of document.querySelectorAll(".of-story")) section.hidden = !hasStories();
  for (const button of document.querySelectorAll(".zoom-out")) {
    button.onclick = () => update({ zoom: null });
  }
  for (const part of [drawSummary, startGraph, startTimelines, startViewer, startPlayer]) part();
  window.onpopstate = followAddress;
  followAddress();
  redrawOnResize();
}

document.addEventListener("DOMContentLoaded", start);
