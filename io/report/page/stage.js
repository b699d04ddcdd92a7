// What a picture shows: the solids, where they touch, the named features and what to frame.

const BODY_COLOURS = [
  [86, 148, 214],
  [236, 196, 110],
  [104, 184, 150],
  [166, 140, 208],
  [96, 188, 206],
  [206, 150, 178],
  [160, 184, 98],
  [176, 150, 126],
];
const SCENERY_COLOURS = [
  [222, 226, 231],
  [190, 201, 214],
  [226, 219, 206],
  [168, 177, 190],
];

// The points of the small solid's surface that lie within `reach` of the large one.
function nearPoints(small, large, reach) {
  if (norm(minus(small.centre, large.centre)) > small.radius + large.radius + reach) return [];
  return small.faces.flatMap((face) => {
    let polygon = face.points;
    for (let i = 0; i < large.walls.length && polygon.length > 0; i++) {
      polygon = clipped(polygon, large.walls[i].normal, large.walls[i].offset + reach);
    }
    return polygon;
  });
}

// Round shapes and large hulls are drawn a little too small, so the reach grows until they meet.
function patchesBetween(solidsA, solidsB) {
  const pairs = solidsA.flatMap((a) => solidsB.map((b) => (a.radius < b.radius ? [a, b] : [b, a])));
  for (let reach = report.summary.on; reach <= 64 * report.summary.off; reach *= 2) {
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
function namedFeatures(picture, solidsOf, bounds) {
  const named = picture.contacts
    .filter((contact) => contact.length === 4)
    .flatMap((contact) => [0, 1].map((side) => [contact[side], contact[2 + side]]));
  return [...groupBy(named, String).values()]
    .map(([[body, feature]]) => featureCorners(solidsOf[body], feature))
    .filter((corners) => corners !== null)
    .filter((corners) => boundsOf(corners).radius < 2 * bounds.radius);
}

// The smaller body of each contact, and the larger too unless it is scenery such as a table.
function framedSolids(solids, patches) {
  const touching = patches.flatMap(({ small, large }) =>
    large.radius < 12 * small.radius && !large.fixed && large.radius < 0.3 + 2 * small.radius
      ? [small, large]
      : [small],
  );
  if (touching.length > 0) return touching;
  const finite = solids.filter((solid) => solid.radius < Infinity);
  const actors = finite.filter((solid) => actorColours().has(solid.body));
  const moving = finite.filter((solid) => !solid.fixed);
  const choice = [actors, moving, finite].find((list) => list.length > 0) || [];
  const smallest = Math.min(...choice.map((solid) => solid.radius));
  return choice.filter((solid) => solid.radius <= 12 * smallest);
}

// Bodies that move and touch something in some picture have a colour, the same in every picture.
function actorColours() {
  if (!report.actorColours) {
    const bodies = report.pictures.flatMap((picture) =>
      (picture.contacts || [])
        .flatMap(([a, b]) => [a, b])
        .filter((body) => !picture.bodies[body].fixed),
    );
    const sorted = [...new Set(bodies)].sort((a, b) => a - b);
    report.actorColours = new Map(
      sorted.map((body, index) => [body, BODY_COLOURS[index % BODY_COLOURS.length]]),
    );
  }
  return report.actorColours;
}

function bodyColour(body) {
  return actorColours().get(body) || SCENERY_COLOURS[body % SCENERY_COLOURS.length];
}

function buildStage(picture) {
  const solidsOf = picture.bodies.map(({ shapes, fixed }, body) =>
    shapes.map((shape) => ({ ...placeShape(shape, body, picture.poses[body]), fixed })),
  );
  const solids = solidsOf.flat();
  const pairs = [...groupBy(picture.contacts, ([a, b]) => `${a} ${b}`).values()];
  const patches = pairs.flatMap(([[a, b]]) => patchesBetween(solidsOf[a], solidsOf[b]));

  const framed = [...new Set(framedSolids(solids, patches))].flatMap((solid) => solid.points);
  const focus =
    framed.length > 0
      ? framed
      : [
          [-1, -1, -1],
          [1, 1, 1],
        ];
  const bounds = boundsOf(focus);
  for (const solid of solids) {
    if (solid.shape.type === "plane") solid.faces = [planeFace(solid, bounds)];
  }
  const features = namedFeatures(picture, solidsOf, bounds);
  const touching = new Set(picture.contacts.flatMap(([a, b]) => [a, b]));
  return { solids, patches, features, focus, bounds, touching };
}

function stageOf(picture) {
  picture.stage = picture.stage || buildStage(picture);
  return picture.stage;
}
