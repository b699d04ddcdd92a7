// The formation graph: a card for each formation and an arrow for each transition.

const CARD_LINES = 8;
const SHORT_LINE = 22; // characters that fit the narrowest card
const CARD_WIDTHS = [140, 340];
const GUTTER = [50, 46];

// Several templates of one pair share a line: "B:xp yp zn – L".
function memberLines(formation) {
  const { contacts, bodies } = formation.picture;
  if (report.summary.level !== "band" || !contacts) return formation.members;
  return contacts.map((contact) => {
    const side = (i) => {
      const features = [...new Set(contact.features.map((pair) => pair[i]))].join(" ");
      return bodies[contact.bodies[i]].name + (features === "boundary" ? "" : `:${features}`);
    };
    return `${side(0)} – ${side(1)}`;
  });
}

// Long names of pairs are split: the body that most of them have, and under it its partners.
function partnerLines(pairs) {
  if (pairs.length === 0) return [];
  const names = pairs.flat();
  const hub = leastBy(names.reverse(), (name) => -names.filter((other) => other === name).length);
  const partners = pairs.filter((pair) => pair.includes(hub)).flat();
  return [
    hub,
    ...partners.filter((name) => name !== hub).map((name) => `– ${name}`),
    ...partnerLines(pairs.filter((pair) => !pair.includes(hub))),
  ];
}

// When they do not all fit, the members that tell this formation from the others come first.
function packedLines(formation) {
  const texts = [...memberLines(formation)];
  if (texts.length > CARD_LINES) {
    const others = report.formations.slice(0, 20).flatMap(memberLines);
    const uses = groupBy([...others, ...texts], (text) => text);
    texts.sort((a, b) => uses.get(a).length - uses.get(b).length);
  }
  const lines = [];
  for (const text of texts) {
    const joined = `${lines[lines.length - 1]},  ${text}`;
    if (lines.length > 0 && joined.length <= SHORT_LINE) lines[lines.length - 1] = joined;
    else lines.push(text);
  }
  return lines;
}

function cardLines(formation) {
  const { contacts, bodies } = formation.picture;
  const isLong = formation.members.some((name) => name.length > SHORT_LINE);
  const lines =
    report.summary.level === "body" && contacts && isLong
      ? partnerLines(contacts.map((contact) => contact.bodies.map((body) => bodies[body].name)))
      : packedLines(formation);
  if (lines.length === 0) return [noContactText()];
  if (lines.length <= CARD_LINES) return lines;
  return [...lines.slice(0, CARD_LINES - 1), `and ${lines.length - CARD_LINES + 1} more`];
}

function endsLine({ starts, ends }) {
  const tag = (kind, count) =>
    count > 0 && html("span", { class: `chip ${kind}` }, `${kind} ${whole(count)}×`);
  return html("span", { class: "ends" }, tag("start", starts), tag("end", ends));
}

function drawCard(formation, width) {
  const card = html(
    "button",
    {
      class: "node",
      style: `width:${width}px;border-color:${formation.colour}`,
      title: formation.members.join("\n"),
      "data-formation": formation.id,
      onclick: () => selectSubject(formation),
    },
    html(
      "span",
      { class: "top", style: `background:${formation.colour}` },
      html("span", {}, `#${formation.id}`),
      html("span", {}, percent(formation.share)),
    ),
    endsLine(formation),
    pictureOf(formation, width - 4, Math.round(0.62 * width)),
    cardLines(formation).map((line) => html("span", { class: "line" }, breakable(line))),
  );
  card.subject = formation;
  return card;
}

function roundedPath(points) {
  const toward = (a, b) => plus(a, times(unit(minus(b, a)), Math.min(8, norm(minus(b, a)) / 2)));
  const xy = (point) => point.slice(0, 2).join(" ");
  const bends = points
    .slice(1, -1)
    .map(
      (corner, i) =>
        `L${xy(toward(corner, points[i]))}Q${xy(corner)} ${xy(toward(corner, points[i + 2]))}`,
    );
  return `M${xy(points[0])}${bends.join("")}L${xy(points[points.length - 1])}`;
}

function drawArrow(transition, line, weight, labelled) {
  const points = line.map(([x, y]) => [x, y, 0]);
  const width = 1 + 2.2 * Math.sqrt(weight);
  const tip = points.pop();
  const along = unit(minus(tip, points[points.length - 1]));
  const base = minus(tip, times(along, 6 + 1.5 * width));
  const wing = times([-along[1], along[0], 0], 3 + width);
  const head = [tip, plus(base, wing), minus(base, wing)].map(([x, y]) => `${x},${y}`).join(" ");
  points.push(base);
  const d = roundedPath(points);
  const { detour } = transition;
  const choose = () => (detour ? selectRow(...detour) : selectSubject(transition));
  const changes = detour ? ["by way of formations that are not shown"] : changesOf(transition);
  const edge = svg(
    "g",
    {
      class: detour ? "edge detour" : "edge",
      tabindex: 0,
      role: "button",
      "data-transition": `${transition.from} ${transition.to}`,
      onclick: choose,
      onkeydown: (event) => event.key === "Enter" && choose(),
    },
    svg("title", {}, [`${whole(transition.count)}×`, ...changes].join("\n")),
    svg("path", { class: "grip", d }),
    svg("path", { class: "stroke", d, "stroke-width": width }),
    svg("polygon", { class: "head", points: head }),
    labelled && arrowLabel(transition.count, points),
  );
  edge.subject = transition;
  return edge;
}

// Beside a straight arrow, or on the first lane of a bent one.
function arrowLabel(count, points) {
  const [a, b] = points.length > 2 ? points.slice(1, 3) : points;
  const [x, y] = times(plus(a, b), 0.5);
  const text = count.toLocaleString("en-US", { notation: "compact" });
  if (points.length > 2) return svg("text", { x, y: y + 4 }, text);
  if (a[1] === b[1]) return svg("text", { x, y: y - 6 }, text);
  const side = Math.sign(a[1] - b[1]);
  return svg("text", { x: x + side * (6 + 3.5 * text.length), y: y + 4 }, text);
}

function changesOf({ made, broken }) {
  return [...made.map((name) => `+ ${name}`), ...broken.map((name) => `− ${name}`)];
}

function graphNote(formations, arrows) {
  const { summary } = report;
  const share = formations.reduce((sum, formation) => sum + formation.share, 0);
  const direct = arrows.filter(({ detour }) => !detour).length;
  const reading = "Cards give shares of the rows, and arrows how often one led to another.";
  if (formations.length === summary.formations && direct === summary.transitions) return reading;
  const advice = summary.level === "body" ? "A higher --min-rows" : "--min-rows or --level body";
  return (
    `${reading} Shown are ${whole(formations.length)} of ` +
    `${counted(summary.formations, "formation")}, with ${percent(share)} of the rows, and ` +
    `${whole(direct)} of ${counted(summary.transitions, "transition")}. ` +
    `${direct < arrows.length ? "A dashed arrow goes by way of others. " : ""}` +
    `${advice} gives a simpler graph.`
  );
}

// Names wrap, so the cards are measured before they are placed.
function drawGraph() {
  const formations = graphFormations(Number(byId("node-count").value));
  if (formations.length === 0) {
    put("graph", hint("No row is valid."));
    return;
  }
  const arrows = graphArrows(formations);
  const room = byId("graph").clientWidth - 16;
  const longest = Math.max(...formations.flatMap(cardLines).map((line) => line.length));
  const least = clamp(6.2 * longest, CARD_WIDTHS[0], 1.4 * CARD_WIDTHS[0]);
  const most = Math.max(Math.floor(room / (least + 0.8 * GUTTER[0])), 1);
  const columns = Math.ceil(formations.length / Math.ceil(formations.length / most));
  const width = Math.floor(Math.min((room + GUTTER[0] / 2) / columns - GUTTER[0], CARD_WIDTHS[1]));
  const cards = formations.map((formation) => drawCard(formation, width));
  put("graph", cards);
  const height = Math.max(...cards.map((card) => card.offsetHeight));
  const layout = layOutGraph(formations, arrows, columns, [width, height], GUTTER);
  layout.corners.forEach(([left, top], i) =>
    Object.assign(cards[i].style, { left: `${left}px`, top: `${top}px`, height: `${height}px` }),
  );
  const highest = Math.max(...arrows.map(({ count }) => count));
  const edges = arrows.map((arrow, i) => {
    const weight = arrow.count / highest;
    return drawArrow(arrow, layout.lines[i], weight, arrows.length <= 24 || weight > 0.1);
  });
  const [across, down] = layout.size;
  byId("graph").prepend(svg("svg", { width: across, height: down }, edges.reverse()));
  put("graph-note", graphNote(formations, arrows));
  markGraph();
}

function startGraph() {
  const all = Math.min(report.formations.length, 60);
  const counts = [...[6, 12, 20, 36].filter((count) => count < all - 2), all];
  put(
    "node-count",
    counts.map((count) => html("option", { value: count }, counted(count, "formation"))),
  );
  byId("node-count").value = all <= 20 ? all : 12;
  byId("node-count").onchange = drawGraph;
  byId("node-choice").hidden = counts.length === 1;
  drawGraph();
}

function markGraph() {
  const id = state.subject && state.subject.id;
  for (const node of document.querySelectorAll(".node, .edge")) {
    const { subject } = node;
    node.classList.toggle("selected", subject === state.subject);
    node.classList.toggle("near", isTransition(subject) && [subject.from, subject.to].includes(id));
  }
}
