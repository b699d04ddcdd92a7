// What happens to each object: a lane of its states, with its events above and its modes below.

const STATE_COLOURS = {
  resting: "#c4d8ec",
  "held, supported": "#fbdcaa",
  held: "#f5a94f",
  falling: "#ee7f78",
  "no support": "#eef2f6",
  "not held": "#e2e7ed",
};
const MODE_COLOURS = {
  sticking: "#5d6b7a",
  sliding: "#d6336c",
  rolling: "#12a08c",
  parting: "#b9a0e0",
};
const EVENT_WORDS = { lift: "from", place: "on", slip: "in" };
const SUMMED_EVENTS = ["grasp", "slip", "drop", "push"];
const EVENT_LINE = 13;

function stateKind({ hand, support, falling, loose }) {
  if (hand) return support ? "held, supported" : "held";
  if (support) return "resting";
  if (falling) return "falling";
  return loose ? "no support" : "not held";
}

function stateText(run) {
  const parts = [run.hand && `held by ${run.hand}`, run.support && `on ${run.support}`];
  return parts.filter(Boolean).join(", ") || stateKind(run);
}

// From the longest to the shortest.
function stateTexts(run) {
  const { hand, support } = run;
  return [stateText(run), hand && support && `held, on ${support}`, hand && "held"].filter(Boolean);
}

function eventText({ event, object, other }) {
  return `${event} ${object}${other ? ` ${EVENT_WORDS[event] || "by"} ${other}` : ""}`;
}

// Names go on two lines. One that would run into another is left to the list of events.
function drawEvents(events, frame, top) {
  const ends = [-Infinity, -Infinity];
  return events
    .filter(({ row }) => frame.start <= row && row < frame.stop)
    .map(({ row, event }) => {
      const [x, width] = [frame.xOf(row), 6.5 * event.length + 6];
      const left = x + width > frame.right + 14 ? x - width : x;
      const line = ends.findIndex((end) => end <= left);
      if (line >= 0) ends[line] = left + width;
      const y = top + EVENT_LINE * (line < 0 ? 1.8 : line);
      return svg(
        "g",
        { class: `event ${event}` },
        svg("path", { d: `M${x} ${y + 2}V${top + 2 * EVENT_LINE + 4}` }),
        line >= 0 && svg("text", { x: left + 3, y: y + 10 }, event),
      );
    });
}

// Between neighbours of one colour, such as two supports in turn.
function drawSeams(states, frame, top, height) {
  const lines = states
    .filter((run, index) => index > 0 && stateKind(run) === stateKind(states[index - 1]))
    .filter(({ start }) => frame.start < start && start < frame.stop)
    .map(({ start }) => `M${frame.xOf(start)} ${top}v${height}`);
  return svg("path", { class: "seam", d: lines.join("") });
}

function objectTrack(object, story) {
  const events = story.events.filter((event) => event.object === object.name);
  const above = events.length > 0 ? 2 * EVENT_LINE : 0;
  const stateColour = (run) => STATE_COLOURS[stateKind(run)];
  return {
    name: object.name,
    height: above + 34,
    draw: (frame, top) => [
      ...drawRuns(object.states, frame, top + above, 26, stateColour, stateTexts),
      drawSeams(object.states, frame, top + above, 26),
      ...drawRuns(object.modes, frame, top + above + 28, 6, ({ mode }) => MODE_COLOURS[mode]),
      ...drawEvents(events, frame, top),
    ],
    valueAt: (row) => {
      const [run, touch] = [object.states, object.modes].map((runs) => runAt(runs, row));
      return `row ${row}: ${run ? stateText(run) : "invalid"}${touch ? `, ${touch.mode}` : ""}`;
    },
  };
}

// An object may settle in the first rows, and tremble without going anywhere.
function isStill({ name, states, modes }, { settled, events }) {
  const moves = ({ start, stop, mode }) =>
    mode !== "sticking" && stop - Math.max(start, settled) > 5;
  const changes = states.some(({ start }, index) => index > 0 && start > settled);
  return !changes && !modes.some(moves) && events.every(({ object }) => object !== name);
}

function stillNote(objects) {
  if (objects.length === 0) return null;
  const texts = objects.map(({ name, states }) => {
    const run = states[states.length - 1];
    return run.support || run.hand ? `${name} ${stateText(run)}` : name;
  });
  const rest = texts.length > 6 ? `, and ${whole(texts.length - 6)} more` : "";
  const note = hint(`Still throughout: ${texts.slice(0, 6).join(", ")}${rest}.`);
  return fill(note, { title: texts.join("\n") }, []);
}

function storyLegend(lanes) {
  const swatches = (colours, shown) =>
    Object.entries(colours)
      .filter(([name]) => shown.includes(name))
      .map(([name, colour]) => swatch(colour, name));
  const kinds = lanes.flatMap(({ states }) => states.map(stateKind));
  const modes = lanes.flatMap((lane) => lane.modes.map(({ mode }) => mode));
  return html(
    "p",
    { class: "legend" },
    swatches(STATE_COLOURS, kinds),
    modes.length > 0 && html("span", { class: "hint" }, "Thin bar:"),
    swatches(MODE_COLOURS, modes),
  );
}

// A hand is named only where it is not the one of the event before.
function eventLine([object, events]) {
  let lastHand = null;
  const buttons = events.map((each) => {
    const { row, event, other } = each;
    const text = other === lastHand ? event : `${event} ${EVENT_WORDS[event] || "by"} ${other}`;
    if (event !== "lift" && event !== "place") lastHand = other;
    const onclick = () => selectRow(state.timeline, row);
    const title = eventText(each);
    const attributes = { class: "chip", title, "aria-pressed": row === state.row, onclick };
    return html("button", attributes, html("b", {}, String(row)), ` ${text}`);
  });
  return html("p", {}, html("span", { class: "hint" }, `${object}: `), buttons);
}

function drawStory() {
  if (!hasStories() || !state.timeline) return;
  const { story, title } = state.timeline;
  put("story-title", `Story of ${withoutFolder(title)}`);
  if (!story) {
    put("story", hint("This episode's story is not in the report; --episodes brings it."));
    return;
  }
  const handled = groupBy(story.events, ({ object }) => object);
  const lanes = story.objects
    .filter((object) => !isStill(object, story))
    .sort((a, b) => handled.has(b.name) - handled.has(a.name));
  const tracks = lanes.map((object) => objectTrack(object, story));
  put(
    "story",
    lanes.length > 0 && [drawChart(tracks, byId("story").clientWidth), storyLegend(lanes)],
    html("div", { class: "events" }, [...handled].map(eventLine)),
    story.events.length === 0 && hint("Nothing is grasped or pushed in this episode."),
    stillNote(story.objects.filter((object) => !lanes.includes(object))),
  );
}

// Each count links to the first such event.
function objectSum({ name, heldSeconds, events, setOn }, episodes) {
  const sumOf = (kind) => events.find(({ event }) => event === kind);
  const cell = (sum) => (sum ? placeLink(sum.first, whole(sum.count)) : "0");
  const grasps = sumOf("grasp");
  return [
    breakable(name),
    `${whole(grasps ? grasps.episodes : 0)} of ${whole(episodes)}`,
    grasps && heldSeconds !== null ? `${(heldSeconds / grasps.count).toFixed(2)} s` : "–",
    ...SUMMED_EVENTS.map(sumOf).map(cell),
    chips(setOn.map(([support, count]) => `${support} ${whole(count)}×`)),
  ];
}

function taskRows({ name, episodes, objects }, columns) {
  const wide = (kind, text) => html("tr", {}, html("td", { class: kind, colspan: columns }, text));
  const title = `${withoutFolder(name)} (${counted(episodes, "episode")})`;
  return [
    report.tasks.length > 1 && wide("task", title),
    ...objects.map((object) => tableRow("td", objectSum(object, episodes))),
    objects.length === 0 && wide("hint", "Nothing is grasped or pushed."),
  ];
}

function drawTasks() {
  const heads = ["object", "grasped in", "mean hold", ...SUMMED_EVENTS, "set on"];
  const rows = report.tasks.map((task) => taskRows(task, heads.length));
  put("tasks", html("table", {}, tableRow("th", heads), rows));
}
