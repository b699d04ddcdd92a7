// The formation graph: a card for each formation and an arrow for each transition.

const CARD_LINES = 6;
const SHORT_LINE = 22; // characters that fit the narrowest card
const GUTTER = [58, 50];

// Several templates of one pair share a line: "B:xp yp zn – L:boundary".
function memberLines(formation) {
  const { contacts, bodies } = formation.picture;
  if (report.summary.level !== "band" || !contacts) return formation.members;
  const groups = groupBy(contacts, ([a, b]) => `${a} ${b}`);
  return [...groups.values()].map((group) => {
    const side = (i) => {
      const features = [...new Set(group.map((contact) => contact[2 + i]))].join(" ");
      return bodies[group[0][i]].name + (features === "boundary" ? "" : `:${features}`);
    };
    return `${side(0)} – ${side(1)}`;
  });
}

// When they do not all fit, the members that tell this formation from the others come first.
function cardLines(formation) {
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
  if (lines.length === 0) return ["no contact"];
  if (lines.length <= CARD_LINES) return lines;
  return [...lines.slice(0, CARD_LINES - 1), "and more"];
}

function drawCard(formation, [left, top], [width, height], pictureHeight) {
  const place = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
  const card = html(
    "button",
    {
      class: "node",
      style: `${place};border-color:${formation.colour}`,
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
    pictureOf(formation, width - 4, pictureHeight),
    cardLines(formation).map((line) => html("span", { class: "line" }, line)),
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
  const width = 1 + 3 * Math.sqrt(weight);
  const tip = points.pop();
  const along = unit(minus(tip, points[points.length - 1]));
  const base = minus(tip, times(along, 6 + 1.5 * width));
  const wing = times([-along[1], along[0], 0], 3 + width);
  const head = [tip, plus(base, wing), minus(base, wing)].map(([x, y]) => `${x},${y}`).join(" ");
  points.push(base);
  const d = roundedPath(points);
  const choose = () => selectSubject(transition);
  const edge = svg(
    "g",
    {
      class: "edge",
      tabindex: 0,
      role: "button",
      "data-transition": `${transition.from} ${transition.to}`,
      onclick: choose,
      onkeydown: (event) => event.key === "Enter" && choose(),
    },
    svg("title", {}, [`${whole(transition.count)}×`, ...changesOf(transition)].join("\n")),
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

function graphNote(formations, transitions) {
  const { summary } = report;
  const share = formations.reduce((sum, formation) => sum + formation.share, 0);
  if (formations.length === summary.formations && transitions.length === summary.transitions) {
    return "Cards give shares of the rows, and arrows how often one formation led to another.";
  }
  const advice = summary.level === "body" ? "A higher --min-rows" : "--min-rows or --level body";
  return (
    `The ${whole(formations.length)} commonest of ${counted(summary.formations, "formation")}, ` +
    `with ${percent(share)} of the rows, and ${whole(transitions.length)} of ` +
    `${counted(summary.transitions, "transition")}. ${advice} gives a simpler graph.`
  );
}

function drawGraph() {
  const formations = report.formations.slice(0, Number(byId("node-count").value));
  if (formations.length === 0) {
    put("graph", html("p", { class: "hint" }, "No row is valid."));
    return;
  }
  const shown = new Set(formations.map((formation) => formation.id));
  const transitions = report.transitions
    .filter(({ from, to }) => shown.has(from) && shown.has(to))
    .slice(0, Math.ceil(2.5 * formations.length));

  const room = byId("graph").clientWidth - 16;
  const lines = formations.map(cardLines);
  const longest = Math.max(...lines.flat().map((line) => line.length));
  const most = Math.max(Math.floor(room / (clamp(6.2 * longest, 135, 220) + GUTTER[0])), 1);
  const columns = Math.ceil(formations.length / Math.ceil(formations.length / most));
  const width = Math.floor(Math.min((room + GUTTER[0] / 2) / columns - GUTTER[0], 260));
  const pictureHeight = Math.round(0.66 * width);
  const card = [width, pictureHeight + 25 + 14 * Math.max(...lines.map((list) => list.length))];
  const layout = layOutGraph(formations, transitions, columns, card, GUTTER);

  const arrows = transitions.map((transition, i) => {
    const weight = transition.count / transitions[0].count;
    return drawArrow(transition, layout.lines[i], weight, transitions.length <= 24 || weight > 0.1);
  });
  put(
    "graph",
    svg("svg", { width: layout.size[0], height: layout.size[1] }, arrows.reverse()),
    formations.map((formation, i) => drawCard(formation, layout.corners[i], card, pictureHeight)),
  );
  put("graph-note", graphNote(formations, transitions));
  markGraph();
}

function markGraph() {
  const id = state.subject && state.subject.id;
  for (const node of document.querySelectorAll(".node, .edge")) {
    const { subject } = node;
    node.classList.toggle("selected", subject === state.subject);
    node.classList.toggle("near", isTransition(subject) && [subject.from, subject.to].includes(id));
  }
}
