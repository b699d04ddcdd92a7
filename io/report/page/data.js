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

// Runs of rows come as lists of values, to spare the keys.
function unpackRuns(lists, ...keys) {
  return lists.map(([start, stop, ...values]) => ({
    start,
    stop,
    ...Object.fromEntries(keys.map((key, index) => [key, values[index]])),
  }));
}

// Undoes ../scene_json.c: a body is given once and then by its number, and so is a scene. A pose of
// 0 is the one that the body had in the scene's first picture.
function unpackPictures(pictures) {
  const [bodies, scenes] = [[], []];
  const bodyOf = (body) => bodies[typeof body === "number" ? body : bodies.push(body) - 1];
  for (const picture of pictures.filter(({ place }) => place)) {
    const isNew = typeof picture.scene !== "number";
    if (isNew) scenes.push({ bodies: picture.scene.map(bodyOf), poses: picture.poses });
    const scene = scenes[isNew ? scenes.length - 1 : picture.scene];
    picture.bodies = scene.bodies;
    picture.poses = picture.poses.map((pose, body) => (pose === 0 ? scene.poses[body] : pose));
  }
}

// Joins the neighbours that have the same key.
function joinedRuns(runs, keyOf) {
  const joined = [];
  for (const run of runs) {
    const last = joined[joined.length - 1];
    if (last && last.stop === run.start && keyOf(last) === keyOf(run)) last.stop = run.stop;
    else joined.push({ ...run });
  }
  return joined;
}

function linkTimelines(data) {
  data.timelines.sort((a, b) => a.episode - b.episode);
  data.timelineOf = new Map(data.timelines.map((timeline) => [timeline.episode, timeline]));
  for (const timeline of data.timelines) {
    timeline.segments = unpackRuns(inGroups(timeline.segments, 4), "formation", "seconds");
    timeline.frames = [];
  }
  for (const frame of data.frames) data.timelineOf.get(frame.place.episode).frames.push(frame);
  for (const curves of data.curves) data.timelineOf.get(curves.episode).curves = curves;
  for (const story of data.stories) {
    data.timelineOf.get(story.episode).story = story;
    for (const object of story.objects) {
      const spans = unpackRuns(object.spans, "hand", "support", "falling", "mode");
      // A door or drawer never rests or falls, so it does not lack a support.
      const loose = spans.some(({ support, falling }) => support || falling);
      for (const span of spans) span.loose = loose;
      const touching = spans.filter(({ mode }) => mode !== "unknown");
      object.states = joinedRuns(spans, stateText);
      object.modes = joinedRuns(touching, ({ mode }) => mode);
    }
  }
}

// Where there are several inputs, a title is FILE:NAME.
function sharedFolder(titles) {
  const files = titles.map((title) => title.slice(0, Math.max(title.indexOf(":/"), 0)));
  return commonStart(files).replace(/[^/]*$/, "");
}

function loadReport() {
  const data = JSON.parse(byId("data").textContent);
  data.summary.pen = data.summary.pen === null ? Infinity : data.summary.pen;
  data.formations.sort((a, b) => b.rows - a.rows || a.id - b.id);
  data.formationById = new Map(data.formations.map((formation) => [formation.id, formation]));
  data.formations.forEach((formation, rank) => {
    formation.colour = FORMATION_COLOURS[rank] || `hsl(${(137.5 * rank) % 360}, 35%, 78%)`;
    formation.share = formation.rows / data.summary.validRows;
    formation.picture = { missing: "it was left out to keep the report small" };
  });
  for (const picture of data.pictures) data.formationById.get(picture.formation).picture = picture;
  data.pictures.push(...data.frames);
  unpackPictures(data.pictures);
  data.transitionsFrom = groupBy(data.transitions, ({ from }) => from);
  linkTimelines(data);
  data.folder = sharedFolder(data.timelines.map(({ title }) => title));
  return data;
}

const report = loadReport();

function colourOf(id) {
  return report.formationById.has(id) ? report.formationById.get(id).colour : OTHER_COLOUR;
}

function withoutFolder(title) {
  return title.startsWith(report.folder) ? title.slice(report.folder.length) : title;
}

function hasStories() {
  return report.tasks.length > 0;
}

function runAt(runs, row) {
  return runs.find(({ start, stop }) => start <= row && row < stop);
}

function longestOf(runs) {
  return leastBy(runs, ({ start, stop }) => start - stop);
}

function formationAt({ timeline, row }) {
  const segment = timeline && runAt(timeline.segments, row);
  return segment && report.formationById.get(segment.formation);
}

function transitionBetween(from, to) {
  return (report.transitionsFrom.get(from) || []).find((transition) => transition.to === to);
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

// Every segment of a subject in the report, in the order of the rows.
function occurrencesOf(subject) {
  subject.occurrences =
    subject.occurrences ||
    report.timelines.flatMap((timeline) =>
      segmentsOf(subject, timeline).map((segment) => ({ ...segment, timeline })),
    );
  return subject.occurrences;
}

// The longest, as the first may be a flicker.
function bestOccurrence(subject) {
  const longest = longestOf(occurrencesOf(subject));
  return longest && { timeline: longest.timeline, row: longest.start };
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
