// The panel at the side: the selected formation or transition, and where it occurs.

const FACE_NAMES =
  "xp, xn, yp, yn, zp and zn are a box's faces, on the positive and negative side of its own " +
  "axes: zn is the underside of an upright box. Two names, as in xp.zn, are the edge between " +
  "them, and three a vertex. A boundary is a body's whole surface.";

function badge(id) {
  const formation = report.formationById.get(id);
  const attributes = { class: "badge", style: `background:${colourOf(id)}` };
  if (!formation) return html("span", attributes, `#${id}`);
  return html("button", { ...attributes, onclick: () => selectSubject(formation) }, `#${id}`);
}

function chips(names, kind = "", sign = "") {
  return names.map((name) => html("span", { class: `chip ${kind}` }, sign + name));
}

function memberChips(formation) {
  return formation.members.length > 0 ? chips(formation.members) : noContactText();
}

function noContactText() {
  return report.summary.hidesStanding ? "only standing contacts" : "no contact";
}

function changeChips({ made, broken }, most = Infinity) {
  const all = [...chips(made, "made", "+ "), ...chips(broken, "broken", "− ")];
  return all.length > most
    ? [...all.slice(0, most - 1), ...chips([`${all.length - most + 1} more`])]
    : all;
}

// A link if the row is on a timeline here, and otherwise just its place.
function placeLink(place, text = `${place.title}, row ${place.row}`) {
  const timeline = report.timelineOf.get(place.episode);
  if (!timeline || place.row >= timeline.stop) return text;
  return link(() => openPlace(timeline, place.row), text);
}

function listing(title, items) {
  if (items.length === 0) return null;
  const list = html(
    "ul",
    { class: "plain" },
    items.map((item) => html("li", {}, item)),
  );
  return [html("h3", {}, title), list];
}

function placeListing(subject) {
  const rest = subject.episodes - subject.places.length;
  const title = rest > 0 ? `The first of its ${whole(subject.episodes)} episodes` : "Occurs in";
  return listing(
    title,
    subject.places.map((place) => placeLink(place)),
  );
}

function transitionListing(title, transitions, end) {
  const items = transitions
    .slice(0, 3)
    .map((transition) => [
      badge(transition[end]),
      " ",
      link(() => selectSubject(transition), `${whole(transition.count)}×`),
      " ",
      ...changeChips(transition, 3),
    ]);
  return listing(title, items);
}

function segmentStepper(subject) {
  const all = occurrencesOf(subject);
  const index = all.findIndex((run) => run.timeline === state.timeline && runAt([run], state.row));
  if (index < 0) return null;
  const step = (text, run) => {
    const onclick = () => run && selectSubject(subject, { timeline: run.timeline, row: run.start });
    return html("button", { "aria-disabled": !run, onclick }, text);
  };
  const longest = all.length > 1 && all[index] === longestOf(all) ? ", the longest" : "";
  return html(
    "p",
    { id: "stepper" },
    step("Previous", all[index - 1]),
    ` Segment ${whole(index + 1)} of ${whole(all.length)}${longest}: ${rowsText(all[index])} `,
    step("Next", all[index + 1]),
  );
}

function formationPanel(formation) {
  const { id } = formation;
  const dwell = [[rough(formation.rows / formation.segments), "dwell rows"]];
  if (formation.meanSeconds !== null) dwell.push([`${rough(formation.meanSeconds)} s`, "dwell"]);
  const longest = `${formation.longest.title}, ${counted(formation.longestRows, "row")}`;
  return [
    html("h2", {}, "Formation ", badge(id)),
    segmentStepper(formation),
    html("p", { class: "members" }, memberChips(formation)),
    ["band", "contact"].includes(report.summary.level) && hint(FACE_NAMES),
    html(
      "dl",
      { class: "figures" },
      figures([
        [percent(formation.share), "of rows"],
        countFigure(formation.segments, "segment"),
        countFigure(formation.episodes, "episode"),
        ...dwell,
      ]),
    ),
    transitionListing(
      "Comes from",
      report.transitions.filter(({ to }) => to === id),
      "from",
    ),
    transitionListing(
      "Leads to",
      report.transitions.filter(({ from }) => from === id),
      "to",
    ),
    placeListing(formation),
    listing("Longest segment", [placeLink(formation.longest, longest)]),
  ];
}

function transitionPanel(transition, width) {
  const ends = [transition.from, transition.to].map((id) => report.formationById.get(id));
  const pictures = ends.map((formation) => pictureOf(formation, width / 2, 0.3 * width));
  return [
    html("h2", {}, "Transition ", badge(transition.from), " → ", badge(transition.to)),
    segmentStepper(transition),
    html("h3", {}, "Made and broken"),
    html("p", {}, changeChips(transition)),
    html("div", { class: "pair" }, pictures),
    html(
      "dl",
      { class: "figures" },
      figures([
        countFigure(transition.count, "time"),
        countFigure(transition.episodes, "episode"),
        [percent(transition.count / ends[0].segments), `of #${transition.from}'s segments end so`],
      ]),
    ),
    placeListing(transition),
  ];
}

function drawPanel() {
  const { subject } = state;
  const width = byId("details").clientWidth;
  drawViewer();
  if (!subject) put("details");
  else put("details", (isTransition(subject) ? transitionPanel : formationPanel)(subject, width));
}
