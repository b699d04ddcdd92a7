// Vectors are [x, y, z]. A pose is [x, y, z, qw, qx, qy, qz].

function plus(a, b) {
  return [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
}

function minus(a, b) {
  return [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
}

function times(a, factor) {
  return [a[0] * factor, a[1] * factor, a[2] * factor];
}

function dot(a, b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

function cross(a, b) {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

function norm(a) {
  return Math.sqrt(dot(a, a));
}

function unit(a) {
  return times(a, 1 / (norm(a) || 1));
}

function rotated(pose, vector) {
  const axis = pose.slice(4);
  const twice = times(cross(axis, vector), 2);
  return plus(vector, plus(times(twice, pose[3]), cross(axis, twice)));
}

function moved(pose, point) {
  return plus(pose, rotated(pose, point));
}

// A sphere around the points, centred on their bounding box.
function boundsOf(points) {
  const extreme = (pick) => points.reduce((a, b) => a.map((value, axis) => pick(value, b[axis])));
  const centre = times(plus(extreme(Math.min), extreme(Math.max)), 0.5);
  const radius = points.reduce((most, point) => Math.max(most, norm(minus(point, centre))), 0);
  return { centre, radius };
}

// What is left of a convex polygon where dot(normal, point) <= offset.
function clipped(polygon, normal, offset) {
  const kept = [];
  polygon.forEach((point, index) => {
    const next = polygon[(index + 1) % polygon.length];
    const here = dot(normal, point) - offset;
    const there = dot(normal, next) - offset;
    if (here <= 0) kept.push(point);
    if (here * there < 0) kept.push(plus(point, times(minus(next, point), here / (here - there))));
  });
  return kept;
}

// The convex hull of points in the picture's plane, by the monotone chain.
function outlineOf(points) {
  const chain = (sorted) => {
    const kept = [];
    for (const point of sorted) {
      while (kept.length > 1) {
        const [a, b] = kept.slice(-2);
        if (cross(minus(b, a), minus(point, a))[2] > 0) break;
        kept.pop();
      }
      kept.push(point);
    }
    return kept;
  };
  const sorted = [...points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...chain(sorted), ...chain(sorted.reverse())];
}
