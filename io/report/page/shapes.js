// Every shape as faces in its own frame, { points, normal }, and as a solid in the world.

const ROUND_STEPS = 24;

function boxFaces(half) {
  return range(6).map((index) => {
    const axis = index >> 1;
    const sign = index % 2 ? -1 : 1;
    const corner = (u, v) => range(3).map((i) => [sign, u, v][(i - axis + 3) % 3] * half[i]);
    return {
      points: [corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)],
      normal: range(3).map((i) => (i === axis ? sign : 0)),
    };
  });
}

// Three or four corners, anticlockwise as seen from outside.
function faceThrough(points) {
  const last = points[points.length - 1];
  return { points, normal: unit(cross(minus(points[2], points[0]), minus(last, points[1]))) };
}

// Turns a profile of [radius, z], from bottom to top, about the z axis, and stretches the result.
function turnedFaces(profile, [x, y, z] = [1, 1, 1]) {
  const at = ([radius, height], step) => {
    const angle = (2 * Math.PI * step) / ROUND_STEPS;
    return [x * radius * Math.cos(angle), y * radius * Math.sin(angle), z * height];
  };
  return profile.slice(1).flatMap((upper, index) =>
    range(ROUND_STEPS).map((step) => {
      const lower = profile[index];
      return faceThrough([
        at(lower, step),
        at(lower, step + 1),
        at(upper, step + 1),
        at(upper, step),
      ]);
    }),
  );
}

function capsuleProfile(radius, half) {
  const steps = ROUND_STEPS / 4;
  const cap = range(steps + 1).map((step) => {
    const angle = (Math.PI * step) / (2 * steps);
    return [radius * Math.cos(angle), half + radius * Math.sin(angle)];
  });
  const bottom = cap.map(([across, z]) => [across, -z]).reverse();
  return [...bottom, ...cap.slice(half > 0 ? 0 : 1)];
}

// A slight fixed jitter gives repeated and coplanar vertices a proper, if thin, hull.
function jitteredVertices(values) {
  const given = inGroups(values, 3);
  const size = 1e-4 * (boundsOf(given).radius || 1e-3);
  return range(Math.max(given.length, 4)).map((index) =>
    given[index % given.length].map(
      (value, axis) => value + size * (Math.abs(43758.5453 * Math.sin(3 * index + axis + 1)) % 1),
    ),
  );
}

function hullFaces(values) {
  const points = jitteredVertices(values);
  const face = (a, b, c) => ({
    edges: [
      [a, b],
      [b, c],
      [c, a],
    ],
    ...faceThrough([points[a], points[b], points[c]]),
  });
  let faces = [face(0, 1, 2), face(0, 2, 1)];
  for (let index = 3; index < points.length; index++) {
    const sees = (old) => dot(old.normal, minus(points[index], old.points[0])) > 0;
    const edges = faces.filter(sees).flatMap((old) => old.edges);
    const known = new Set(edges.map(String));
    const horizon = edges.filter(([a, b]) => !known.has(String([b, a])));
    faces = [...faces.filter((old) => !sees(old)), ...horizon.map(([a, b]) => face(a, b, index))];
  }
  return faces;
}

// Two triangles for each cell. `heights` holds the grid's rows, from -y to +y.
function heightFieldFaces({ size, heights }) {
  const [rows, columns] = [heights.length - 1, heights[0].length - 1];
  const at = (row, column) => [
    size[0] * ((2 * column) / columns - 1),
    size[1] * ((2 * row) / rows - 1),
    heights[row][column],
  ];
  return range(rows).flatMap((row) =>
    range(columns).flatMap((column) => [
      faceThrough([at(row, column), at(row, column + 1), at(row + 1, column + 1)]),
      faceThrough([at(row, column), at(row + 1, column + 1), at(row + 1, column)]),
    ]),
  );
}

// A plane has no faces of its own: it is given one around whatever the picture shows.
function localFaces(shape) {
  const [radius, half] = shape.size;
  switch (shape.type) {
    case "box":
    case "rectangle":
      return boxFaces(shape.size);
    case "sphere":
    case "capsule":
      return turnedFaces(capsuleProfile(radius, half));
    case "ellipsoid":
      return turnedFaces(capsuleProfile(1, 0), shape.size);
    case "cylinder":
      return turnedFaces([
        [0, -half],
        [radius, -half],
        [radius, half],
        [0, half],
      ]);
    case "convex":
      return hullFaces(shape.size);
    case "height_field":
      return heightFieldFaces(shape);
    default:
      return [];
  }
}

// A hull's faces take long to find, and in a kitchen most are never in view.
function localBounds(shape) {
  if (shape.type === "plane") return { centre: [0, 0, 0], radius: Infinity };
  if (shape.type === "convex") return boundsOf(inGroups(shape.size, 3));
  return boundsOf(localFaces(shape).flatMap((face) => face.points));
}

// A shape in the world, with a sphere around it.
function placeShape(shape, pose, facts) {
  shape.bounds = shape.bounds || localBounds(shape);
  const toWorld = (point) => moved(pose, moved(shape.offset, point));
  const turn = (vector) => rotated(pose, rotated(shape.offset, vector));
  const { centre, radius } = shape.bounds;
  return { ...facts, shape, toWorld, turn, centre: toWorld(centre), radius };
}

function facesOf(solid) {
  const { shape, toWorld, turn } = solid;
  shape.faces = shape.faces || localFaces(shape);
  const place = ({ points, normal }) => ({ points: points.map(toWorld), normal: turn(normal) });
  solid.faces = solid.faces || shape.faces.map(place);
  return solid.faces;
}

function wallThrough(normal, point) {
  return { normal, offset: dot(normal, point) };
}

// What lies below one triangle of a height field.
function prismWalls({ points, normal }, up) {
  const sides = points.map((point, i) =>
    wallThrough(unit(cross(minus(points[(i + 1) % 3], point), up)), point),
  );
  return [wallThrough(normal, points[0]), ...sides];
}

// The solid's convex parts near another solid, each as the half-spaces that bound it.
function convexPieces(solid, near) {
  const [faces, up] = [facesOf(solid), solid.turn([0, 0, 1])];
  if (solid.shape.type === "plane") return [[wallThrough(up, solid.centre)]];
  if (solid.shape.type === "height_field") {
    const isNear = ({ centre, radius }) => norm(minus(centre, near.centre)) < radius + near.radius;
    return faces.filter((face) => isNear(boundsOf(face.points))).map((top) => prismWalls(top, up));
  }
  // The walls of its own box keep a flat hull from reaching far sideways when it is grown.
  const points = faces.flatMap((face) => face.points);
  const boxWalls = boxFaces([1, 1, 1]).map((face) => {
    const normal = solid.turn(face.normal);
    return { normal, offset: Math.max(...points.map((point) => dot(normal, point))) };
  });
  return [[...boxWalls, ...faces.map((face) => wallThrough(face.normal, face.points[0]))]];
}

function planeFace(solid, { centre, width, scale }) {
  const normal = solid.turn([0, 0, 1]);
  const foot = minus(centre, times(normal, dot(normal, minus(centre, solid.centre))));
  const points = boxFaces([1, 1, 0])[4].points.map((corner) =>
    plus(foot, times(solid.turn(corner), (100 * width) / scale)),
  );
  return { points, normal };
}
