// The panel beside the graph: the selected formation or transition, and where it occurs.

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
  return formation.members.length > 0 ? chips(formation.members) : "no contact";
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

function formationPanel(formation, width) {
  const { picture, id } = formation;
  const dwell = [[rough(formation.rows / formation.segments), "dwell rows"]];
  if (formation.meanSeconds !== null) dwell.push([`${rough(formation.meanSeconds)} s`, "dwell"]);
  const longest = `${formation.longest.title}, ${counted(formation.longestRows, "row")}`;
  return [
    html("h2", {}, "Formation ", badge(id)),
    turnablePictureOf(formation, width, 0.56 * width),
    !picture.missing && pictureLegend(picture),
    !picture.missing && html("p", { class: "hint" }, placeLink(picture.place), ". Drag to turn."),
    html("p", { class: "members" }, memberChips(formation)),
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
  const pictures = ends.map((formation) => turnablePictureOf(formation, width / 2, 0.42 * width));
  return [
    html("h2", {}, "Transition ", badge(transition.from), " → ", badge(transition.to)),
    html("div", { class: "pair" }, pictures),
    html("h3", {}, "Made and broken"),
    html("p", {}, changeChips(transition)),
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
  const width = clamp(byId("panel").clientWidth - 28, 100, 500);
  if (!subject) put("panel", html("p", { class: "hint" }, "This formation is not in the report."));
  else put("panel", (isTransition(subject) ? transitionPanel : formationPanel)(subject, width));
}
