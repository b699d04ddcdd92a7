// The data that the program wrote into the page, with its cross-references resolved.

const FORMATION_COLOURS = [
  "#7fb2e5",
  "#f5b05c",
  "#86cc8a",
  "#ee8f8a",
  "#b9a0e0",
  "#6fd0cb",
  "#ecd75f",
  "#e9a3cf",
  "#c2a184",
  "#a9c75a",
  "#8f9bea",
  "#f2c9a6",
  "#5fb39b",
  "#d97fa6",
  "#b5dcf2",
  "#cfa93f",
];
const OTHER_COLOUR = "#c9d0d8";

function unpackSegments(values) {
  return range(values.length / 4).map((index) => {
    const [start, stop, formation, seconds] = values.slice(4 * index, 4 * index + 4);
    return { start, stop, formation, seconds };
  });
}

function loadReport() {
  const data = JSON.parse(byId("data").textContent);
  data.formationById = new Map(data.formations.map((formation) => [formation.id, formation]));
  data.formations.forEach((formation, rank) => {
    formation.colour = FORMATION_COLOURS[rank] || `hsl(${(137.5 * rank) % 360}, 35%, 78%)`;
    formation.share = formation.rows / data.summary.validRows;
    formation.picture = { missing: "it was left out to keep the report small" };
  });

  const scenes = new Map();
  for (const picture of data.pictures) {
    if (picture.bodies) scenes.set(picture.scene, picture.bodies);
    picture.bodies = scenes.get(picture.scene);
    data.formationById.get(picture.formation).picture = picture;
  }

  data.timelines.sort((a, b) => a.episode - b.episode);
  data.timelineOf = new Map(data.timelines.map((timeline) => [timeline.episode, timeline]));
  for (const timeline of data.timelines) timeline.segments = unpackSegments(timeline.segments);
  for (const curves of data.curves) data.timelineOf.get(curves.episode).curves = curves;
  return data;
}

const report = loadReport();

function colourOf(id) {
  return report.formationById.has(id) ? report.formationById.get(id).colour : OTHER_COLOUR;
}

function segmentAt(timeline, row) {
  return timeline.segments.find((segment) => segment.start <= row && row < segment.stop);
}

// A subject is a formation or a transition. A transition is found at the segments it leads into.
function segmentsOf(subject, timeline) {
  return timeline.segments.filter((segment, index) => {
    if (!isTransition(subject)) return segment.formation === subject.id;
    const before = timeline.segments[index - 1];
    const follows = before !== undefined && before.stop === segment.start;
    return follows && before.formation === subject.from && segment.formation === subject.to;
  });
}

function isTransition(subject) {
  return "from" in subject;
}

function subjectName(subject) {
  if (isTransition(subject)) return `transition #${subject.from} → #${subject.to}`;
  return `formation #${subject.id}`;
}

function rowsText(segment) {
  const last = segment.stop - 1;
  return last === segment.start ? `row ${last}` : `rows ${segment.start}–${last}`;
}
