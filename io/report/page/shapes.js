// Every shape as the faces of a convex solid in its own frame: { points, normal, name }.

const ROUND_STEPS = 24;

function boxFaces(half) {
  return range(6).map((index) => {
    const axis = index >> 1;
    const sign = index % 2 ? -1 : 1;
    const corner = (u, v) => range(3).map((i) => [sign, u, v][(i - axis + 3) % 3] * half[i]);
    return {
      points: [corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)],
      normal: range(3).map((i) => (i === axis ? sign : 0)),
      name: "xyz"[axis] + (sign > 0 ? "p" : "n"),
    };
  });
}

// Turns a profile of [radius, z], from bottom to top, about the z axis.
function turnedFaces(profile) {
  const at = ([radius, z], step) => {
    const angle = (2 * Math.PI * step) / ROUND_STEPS;
    return [radius * Math.cos(angle), radius * Math.sin(angle), z];
  };
  return profile.slice(1).flatMap((upper, index) =>
    range(ROUND_STEPS).map((step) => {
      const lower = profile[index];
      const points = [at(lower, step), at(lower, step + 1), at(upper, step + 1), at(upper, step)];
      const normal = unit(cross(minus(points[2], points[0]), minus(points[3], points[1])));
      return { points, normal };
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
  const given = range(values.length / 3).map((index) => values.slice(3 * index, 3 * index + 3));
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
    points: [points[a], points[b], points[c]],
    normal: unit(cross(minus(points[b], points[a]), minus(points[c], points[a]))),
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
    case "cylinder":
      return turnedFaces([
        [0, -half],
        [radius, -half],
        [radius, half],
        [0, half],
      ]);
    case "convex":
      return hullFaces(shape.size);
    default:
      return [];
  }
}

// A shape in the world: its faces, the half-spaces that bound it, and a sphere around it.
function placeShape(shape, body, pose) {
  shape.faces = shape.faces || localFaces(shape);
  const toWorld = (point) => moved(pose, moved(shape.offset, point));
  const turn = (vector) => rotated(pose, rotated(shape.offset, vector));
  const faces = shape.faces.map((face) => ({
    points: face.points.map(toWorld),
    normal: turn(face.normal),
    name: face.name,
  }));
  const solid = { shape, body, faces, toWorld, turn };
  if (shape.type === "plane") {
    const [centre, normal] = [toWorld([0, 0, 0]), turn([0, 0, 1])];
    const walls = [{ normal, offset: dot(normal, centre) }];
    return { ...solid, points: [], walls, centre, radius: Infinity };
  }
  // The walls of its own box keep a flat hull from reaching far sideways when it is grown.
  const points = faces.flatMap((face) => face.points);
  const boxWalls = boxFaces([1, 1, 1]).map((face) => {
    const normal = turn(face.normal);
    return { normal, offset: Math.max(...points.map((point) => dot(normal, point))) };
  });
  const walls = faces.map(({ normal, points: [point] }) => ({
    normal,
    offset: dot(normal, point),
  }));
  return { ...solid, points, walls: [...boxWalls, ...walls], ...boundsOf(points) };
}

function planeFace(solid, around) {
  const normal = solid.turn([0, 0, 1]);
  const foot = minus(around.centre, times(normal, dot(normal, minus(around.centre, solid.centre))));
  const points = boxFaces([1, 1, 0])[4].points.map((corner) =>
    plus(foot, times(solid.turn(corner), 200 * around.radius)),
  );
  return { points, normal };
}
