// What a picture shows: the solids, where they touch, the named features and what to frame.

// The points of the small solid's surface that lie within `reach` of the large one.
function nearPoints(small, large, reach) {
  if (norm(minus(small.centre, large.centre)) > small.radius + large.radius + reach) return [];
  const within = (polygon, { normal, offset }) =>
    polygon.length > 0 ? clipped(polygon, normal, offset + reach) : polygon;
  return convexPieces(large, small).flatMap((walls) =>
    facesOf(small).flatMap((face) => walls.reduce(within, face.points)),
  );
}

// Round shapes and large hulls are drawn a little too small, so the reach grows until they meet.
function patchesBetween(solidPairs) {
  const pairs = solidPairs.map(([a, b]) => (a.radius < b.radius ? [a, b] : [b, a]));
  const least = Math.max(report.summary.on, 1e-4);
  for (let reach = least; reach <= 64 * Math.max(report.summary.off, least); reach *= 2) {
    const patches = pairs
      .map(([small, large]) => ({ small, large, points: nearPoints(small, large, reach) }))
      .filter((patch) => patch.points.length > 0);
    if (patches.length > 0) return patches;
  }
  return [];
}

// The corners of a named face, edge or vertex: "zn", "xp.zn", or a template's "SHAPE.zn".
function featureCorners(solids, feature) {
  for (const { shape, toWorld } of solids) {
    const prefix = `${shape.name}.`;
    const named = report.summary.level === "band" && feature.startsWith(prefix);
    const ends = named ? feature.slice(prefix.length) : feature;
    const hasEnds = shape.type === "box" || shape.type === "rectangle";
    if (!hasEnds || !(named || solids.length === 1) || !/^[xyz][pn](\.[xyz][pn])*$/.test(ends)) {
      continue;
    }
    const choices = range(3).map((axis) =>
      [1, -1].filter((sign) => !ends.includes("xyz"[axis] + (sign > 0 ? "n" : "p"))),
    );
    const [xs, ys, zs] = choices.map((signs, axis) => signs.map((sign) => sign * shape.size[axis]));
    return xs.flatMap((x) => ys.flatMap((y) => zs.map((z) => toWorld([x, y, z]))));
  }
  return null;
}

// Each once, and none that dwarfs the frame: a table's top would tint the whole picture.
function namedFeatures({ contacts }, solidsOf, focus) {
  const named = contacts.flatMap(({ bodies, features }) =>
    features.flatMap((pair) => pair.map((feature, side) => [bodies[side], feature])),
  );
  return [...groupBy(named, String).values()]
    .map(([[body, feature]]) => featureCorners(solidsOf[body], feature))
    .filter((corners) => corners !== null)
    .filter((corners) => boundsOf(corners).radius < 2 * focus.radius);
}

// What a camera frames: some points, and a sphere around them.
function focusOn(points, leastRadius = 0) {
  const framed = points.length > 0 ? points : [-1, 1].map((end) => [end, end, end]);
  const { centre, radius } = boundsOf(framed);
  return { points: framed, centre, radius: Math.max(radius, leastRadius) };
}

function pointsOf(solids) {
  return solids.flatMap(facesOf).flatMap((face) => face.points);
}

// The smaller body of each contact, and the larger too unless it is scenery such as a table.
function framedSolids(solids, touches) {
  const touching = touches
    .flatMap(({ patches }) => patches)
    .flatMap(({ small, large }) =>
      large.radius < 12 * small.radius && !large.fixed && large.radius < 0.3 + 2 * small.radius
        ? [small, large]
        : [small],
    );
  if (touching.length > 0) return [...new Set(touching)];
  const finite = solids.filter((solid) => solid.radius < Infinity);
  const actors = finite.filter((solid) => solid.actor);
  const moving = finite.filter((solid) => !solid.fixed);
  const choice = [actors, moving, finite].find((list) => list.length > 0) || [];
  const smallest = Math.min(...choice.map((solid) => solid.radius));
  return choice.filter((solid) => solid.radius <= 12 * smallest);
}

// Stored touches name their shapes. Without them, all shapes of the two bodies are tried.
function placeTouch({ name, bodies, points }, solidsOf) {
  const [solidsA, solidsB] = bodies.map((body) => solidsOf[body]);
  const touch = (a, b) =>
    points.length === 0 ||
    points.some(({ shapes }) => shapes[0] === a.shape.name && shapes[1] === b.shape.name);
  const pairs = solidsA.flatMap((a) => solidsB.filter((b) => touch(a, b)).map((b) => [a, b]));
  const patches = patchesBetween(pairs);
  const marks = [...patches.flatMap((patch) => patch.points), ...points.map(({ point }) => point)];
  const size = Math.min(0.04, ...patches.map(({ small }) => 2 * small.radius));
  return { name, bodies, points, patches, focus: focusOn(marks, size) };
}

function placeBodies({ bodies, poses }) {
  const colours = bodyColours(bodies);
  const { actors } = touchingRanks();
  return bodies.map(({ name, shapes, fixed }, body) => {
    const facts = { body, fixed, colour: colours[body], actor: actors.has(name) };
    return poses[body] ? shapes.map((shape) => placeShape(shape, poses[body], facts)) : [];
  });
}

// The touches of the hands and of what they touch. The others may be at the far end of a kitchen.
function touchesAtHand(touches, bodies) {
  const handled = touches
    .filter((touch) => touch.bodies.some((body) => bodies[body].hand))
    .flatMap((touch) => touch.bodies)
    .filter((body) => !bodies[body].fixed);
  return touches.filter((touch) => touch.bodies.some((body) => handled.includes(body)));
}

function buildStage(picture) {
  const solidsOf = placeBodies(picture);
  const solids = solidsOf.flat();
  const touches = picture.contacts.map((contact) => placeTouch(contact, solidsOf));
  const atHand = touchesAtHand(touches, picture.bodies);
  const focus = focusOn(pointsOf(framedSolids(solids, atHand.length > 0 ? atHand : touches)));
  const features = namedFeatures(picture, solidsOf, focus);
  const touching = new Set(touches.flatMap(({ bodies }) => bodies));
  return { solids, touches, atHand, features, focus, touching };
}

function stageOf(picture) {
  picture.stage = picture.stage || buildStage(picture);
  return picture.stage;
}

// All that a hand touches in the course of a story, or failing that all that is touched.
function storyFocus(timeline) {
  if (!timeline.focus) {
    const stages = timeline.frames.map(stageOf);
    const having = (key) => stages.filter((stage) => stage[key].length > 0);
    const framed = [having("atHand"), having("touches")].find((some) => some.length > 0) || stages;
    timeline.focus = focusOn(framed.flatMap(({ focus }) => focus.points));
  }
  return timeline.focus;
}
