// A depth buffer in plain JavaScript, so that pictures need no graphics card.

const BACKGROUND = [247, 249, 251];
const SAME_DEPTH = 0.05; // pixels; of two faces in one plane, the first shows

// An orthographic view that frames the focus. `project` gives [x, y, nearness] in pixels, and
// `toWorld` the step in the world that so many pixels right and down make.
function makeCamera(focus, view, width, height) {
  const [around, above] = [view.azimuth, view.elevation];
  const level = Math.cos(above);
  const toward = [level * Math.cos(around), level * Math.sin(around), Math.sin(above)];
  const right = [-Math.sin(around), Math.cos(around), 0];
  const up = cross(toward, right);
  const reach = (axis) =>
    focus.points.reduce(
      (most, point) => Math.max(most, Math.abs(dot(axis, minus(point, focus.centre)))),
      focus.radius / 2,
    );
  const scale = 0.37 * view.zoom * Math.min(width / reach(right), height / reach(up));
  const centre = plus(focus.centre, view.shift);
  const project = (point) => {
    const from = times(minus(point, centre), scale);
    return [width / 2 + dot(right, from), height / 2 - dot(up, from), dot(toward, from)];
  };
  const toWorld = ([x, y]) => minus(times(right, x / scale), times(up, y / scale));
  const light = unit(plus(plus(toward, times(up, 0.9)), times(right, -0.45)));
  return { project, toWorld, centre, scale, toward, light, width, height };
}

function facesInView(solid, camera) {
  if (solid.shape.type === "plane") return [planeFace(solid, camera)];
  const [x, y] = camera.project(solid.centre);
  const reach = solid.radius * camera.scale;
  const outside = x < -reach || y < -reach || x > camera.width + reach || y > camera.height + reach;
  return outside ? [] : facesOf(solid);
}

// Where a row of pixels enters and leaves a convex polygon.
function spanAt(corners, y) {
  const span = { left: Infinity, right: -Infinity };
  for (let i = 0; i < corners.length; i++) {
    const a = corners[i];
    const b = corners[(i + 1) % corners.length];
    if (a[1] <= y === b[1] <= y) continue;
    const x = a[0] + ((y - a[1]) * (b[0] - a[0])) / (b[1] - a[1]);
    span.left = Math.min(span.left, x);
    span.right = Math.max(span.right, x);
  }
  return span;
}

// Faces have three or four corners.
function fillFace(layer, camera, corners, index) {
  const origin = corners[0];
  const normal = cross(minus(corners[2], origin), minus(corners[corners.length - 1], corners[1]));
  if (Math.abs(normal[2]) < 1e-9) return;
  const heights = corners.map((corner) => corner[1]);
  const last = Math.min(Math.max(...heights), camera.height - 1);
  for (let y = Math.max(Math.ceil(Math.min(...heights)), 0); y <= last; y++) {
    const { left, right } = spanAt(corners, y);
    const end = Math.min(right, camera.width - 1);
    for (let x = Math.max(Math.ceil(left), 0); x <= end; x++) {
      const slope = normal[0] * (x - origin[0]) + normal[1] * (y - origin[1]);
      const nearness = origin[2] - slope / normal[2];
      const pixel = y * camera.width + x;
      if (nearness > layer.nearness[pixel] + SAME_DEPTH) {
        layer.nearness[pixel] = nearness;
        layer.face[pixel] = index;
      }
    }
  }
}

function paintedFace(solid, normal, colour) {
  return { solid, normal, colour, creaseColour: times(colour, 0.5) };
}

// For each pixel, the nearest face of the solids: an index into `faces`, where 0 stands for none.
function rasterize(solids, camera) {
  const pixels = camera.width * camera.height;
  const layer = {
    nearness: new Float32Array(pixels).fill(-Infinity),
    face: new Int32Array(pixels),
    faces: [paintedFace(null, null, BACKGROUND)],
  };
  for (const solid of solids) {
    for (const { points, normal } of facesInView(solid, camera)) {
      if (dot(normal, camera.toward) <= 0) continue;
      const brightness = 0.74 + 0.32 * Math.max(dot(normal, camera.light), 0);
      layer.faces.push(paintedFace(solid, normal, times(solid.colour, brightness)));
      fillFace(layer, camera, points.map(camera.project), layer.faces.length - 1);
    }
  }
  return layer;
}

function isCrease(layer, pixel, other) {
  if (other >= layer.face.length || layer.face[pixel] === layer.face[other]) return false;
  const a = layer.faces[layer.face[pixel]];
  const b = layer.faces[layer.face[other]];
  return a.solid !== b.solid || dot(a.normal, b.normal) < 0.8;
}

function colourAt(layer, pixel, width) {
  const { colour, creaseColour } = layer.faces[layer.face[pixel]];
  const beside = isCrease(layer, pixel, pixel + 1) && (pixel + 1) % width > 0;
  return beside || isCrease(layer, pixel, pixel + width) ? creaseColour : colour;
}

// Fixed things that lie wholly behind the middle of the picture, or below it.
function isBackdrop(solid, camera) {
  const points = facesInView(solid, camera).flatMap((face) => face.points);
  const isBeyond = (axis) => points.every((point) => dot(axis, minus(point, camera.centre)) < 0);
  return solid.fixed && (isBeyond([0, 0, 1]) || isBeyond(camera.toward));
}

// Bodies that touch nothing are seen through, so that they never hide a contact.
function paintSolids(context, all, touching, camera) {
  const isShown = (solid) => (touching.size > 0 ? touching.has(solid.body) : solid.actor);
  const groups = groupBy(all, (solid) => isShown(solid) || isBackdrop(solid, camera));
  const [solids, ghosts] = [true, false].map((key) => rasterize(groups.get(key) || [], camera));
  const image = context.createImageData(camera.width, camera.height);
  const bytes = image.data.fill(255);
  for (let pixel = 0; pixel < solids.face.length; pixel++) {
    const behind = colourAt(solids, pixel, camera.width);
    const veiled = ghosts.nearness[pixel] > solids.nearness[pixel];
    const front = veiled ? colourAt(ghosts, pixel, camera.width) : behind;
    for (let i = 0; i < 3; i++) bytes[4 * pixel + i] = 0.45 * front[i] + 0.55 * behind[i];
  }
  context.putImageData(image, 0, 0);
}
