// Pictures: the solids, with the contacts drawn through them.

const FEATURE_COLOUR = "#7a1fd0";
const PATCH_COLOUR = "#e0231a";
const NORMAL_COLOUR = "#10171f";
const PIXEL_DENSITY = 2;

// One direction for all pictures of a scene, so that they compare: the one that hides least.
function defaultView({ bodies }) {
  if (!bodies.view) {
    const stages = report.pictures
      .filter((picture) => picture.bodies === bodies)
      .sort((a, b) => b.contacts.length - a.contacts.length)
      .slice(0, 6)
      .map(stageOf);
    const views = [-106, -74, -16, 16, 74, 106, 164, -164].map((degrees) => ({
      azimuth: (degrees * Math.PI) / 180,
      elevation: 0.3,
      zoom: 1,
      shift: [0, 0, 0],
    }));
    bodies.view = leastBy(views, (view, index) => {
      const seen = stages.reduce((sum, stage) => sum + visibility(stage, view), 0);
      return -seen * (index === 0 ? 1.1 : 1);
    });
  }
  return bodies.view;
}

// From 1 down to 0 as the normals point at the reader, so that one finger covers the other.
function sideOn({ touches }, { toward }) {
  const along = touches.flatMap(({ points }) => points.map(({ normal }) => dot(normal, toward)));
  return along.reduce((rest, cosine) => rest - cosine ** 2 / along.length, 1);
}

// High when every moving body that touches something has its share of the picture.
function visibility(stage, view) {
  const camera = makeCamera(stage.focus, view, 48, 32);
  const layer = rasterize(stage.solids, camera);
  const seen = Array.from(layer.face, (face) => layer.faces[face].solid);
  const bodies = groupBy(
    seen.filter((solid) => solid && !solid.fixed && stage.touching.has(solid.body)),
    (solid) => solid.body,
  );
  const shares = [...bodies.values()].reduce((sum, pixels) => sum + Math.log(1 + pixels.length), 0);
  return shares * sideOn(stage, camera);
}

function paintDot(context, [x, y], radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

function paintOutline(context, points, { colour, opacity, width }) {
  context.beginPath();
  for (const [x, y] of outlineOf(points)) context.lineTo(x, y);
  context.closePath();
  Object.assign(context, { fillStyle: colour, strokeStyle: colour, lineWidth: width });
  context.globalAlpha = opacity;
  context.fill();
  context.globalAlpha = 1;
  context.stroke();
  const { centre, radius } = boundsOf(points.map(([x, y]) => [x, y, 0]));
  if (radius < 2 * width) paintDot(context, centre, 2.2 * width);
}

// An arrow of one length in the picture, whatever the zoom, unless it points at the viewer.
function paintNormal(context, camera, { point, normal }, width) {
  const foot = camera.project(point);
  const tip = camera.project(plus(point, times(normal, (0.11 * camera.height) / camera.scale)));
  const along = times(unit([tip[0] - foot[0], tip[1] - foot[1], 0]), 3 * width);
  const barb = (side) => plus(minus(tip, along), times([-along[1], along[0], 0], side / 2));
  context.beginPath();
  for (const [x, y] of [foot, tip, barb(1), tip, barb(-1)]) context.lineTo(x, y);
  Object.assign(context, { strokeStyle: NORMAL_COLOUR, lineWidth: 0.7 * width });
  context.stroke();
  context.fillStyle = NORMAL_COLOUR;
  paintDot(context, foot, 1.3 * width);
}

// With a chosen touch, all but its two bodies are seen through and the other touches left out.
function paintPicture(canvas, stage, focus, view, chosen) {
  const camera = makeCamera(focus, view, canvas.width, canvas.height);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  const width = 1.6 + canvas.height / 400;
  const touches = chosen ? [chosen] : stage.touches;
  paintSolids(context, stage.solids, chosen ? new Set(chosen.bodies) : stage.touching, camera);
  context.lineJoin = "round";
  for (const corners of stage.features) {
    const weight = corners.length <= 2 ? 1.8 : 0.8;
    const style = { colour: FEATURE_COLOUR, opacity: 0.04, width: weight * width };
    paintOutline(context, corners.map(camera.project), style);
  }
  for (const { points } of touches.flatMap(({ patches }) => patches)) {
    const style = { colour: PATCH_COLOUR, opacity: 0.35, width };
    paintOutline(context, points.map(camera.project), style);
  }
  for (const point of touches.flatMap(({ points }) => points)) {
    paintNormal(context, camera, point, width);
  }
}

function pictureOf({ picture, id }, width, height) {
  if (!picture.place) {
    return html("span", { class: "no-picture hint", style: `height:${height}px` }, "No picture");
  }
  const canvas = html("canvas", {
    width: Math.round(PIXEL_DENSITY * width),
    height: Math.round(PIXEL_DENSITY * height),
    role: "img",
    "aria-label": `The bodies in formation ${id}`,
  });
  const stage = stageOf(picture);
  paintPicture(canvas, stage, stage.focus, defaultView(picture));
  return canvas;
}

function pictureLegend(picture) {
  const { touching, touches, features } = stageOf(picture);
  const colours = bodyColours(picture.bodies);
  const bodies = [...touching].sort((a, b) => a - b).slice(0, 12);
  return [
    bodies.map((body) => swatch(`rgb(${colours[body]})`, picture.bodies[body].name)),
    touches.some(({ patches }) => patches.length > 0) && swatch(PATCH_COLOUR, "contact"),
    touches.some(({ points }) => points.length > 0) && html("span", {}, "•→ point and normal"),
    features.length > 0 && swatch(FEATURE_COLOUR, "named feature"),
  ];
}
