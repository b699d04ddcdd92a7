// Pictures of formations: the solids, with the contacts drawn through them.

const FEATURE_COLOUR = "#7a1fd0";
const PATCH_COLOUR = "#e0231a";
const PIXEL_DENSITY = 2;

// One direction for all pictures, so that they can be compared: the one that hides least.
function defaultView() {
  if (!report.view) {
    const stages = report.pictures
      .filter((picture) => !picture.missing)
      .slice(0, 6)
      .map(stageOf);
    const views = [-106, -74, -16, 16, 74, 106, 164, -164].map((degrees) => ({
      azimuth: (degrees * Math.PI) / 180,
      elevation: 0.24,
      zoom: 1,
    }));
    report.view = leastBy(views, (view, index) => {
      const seen = stages.reduce((sum, stage) => sum + visibility(stage, view), 0);
      return -seen * (index === 0 ? 1.1 : 1);
    });
  }
  return report.view;
}

// High when every moving body that touches something has its share of the picture.
function visibility(stage, view) {
  const solids = stage.solids.filter((solid) => stage.touching.has(solid.body));
  const layer = rasterize(solids, makeCamera(stage, view, 48, 32));
  const seen = Array.from(layer.face, (face) => layer.faces[face].solid);
  const bodies = groupBy(
    seen.filter((solid) => solid && !solid.fixed),
    (solid) => solid.body,
  );
  return [...bodies.values()].reduce((sum, pixels) => sum + Math.log(1 + pixels.length), 0);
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
  if (radius < 2 * width) {
    context.beginPath();
    context.arc(centre[0], centre[1], 2.2 * width, 0, 2 * Math.PI);
    context.fill();
  }
}

function paintPicture(canvas, picture, view) {
  const stage = stageOf(picture);
  const camera = makeCamera(stage, view, canvas.width, canvas.height);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  const width = 2 + canvas.height / 200;
  paintSolids(context, stage, camera);
  context.lineJoin = "round";
  for (const corners of stage.features) {
    const weight = corners.length <= 2 ? 1.8 : 0.8;
    const style = { colour: FEATURE_COLOUR, opacity: 0.04, width: weight * width };
    paintOutline(context, corners.map(camera.project), style);
  }
  for (const { points } of stage.patches) {
    paintOutline(context, points.map(camera.project), {
      colour: PATCH_COLOUR,
      opacity: 0.4,
      width,
    });
  }
}

function pictureOf(formation, width, height, explain = false) {
  const { picture } = formation;
  if (picture.missing) {
    const text = explain ? `No picture: ${picture.missing}.` : "No picture";
    return html("span", { class: "no-picture hint", style: `min-height:${height}px` }, text);
  }
  const canvas = html("canvas", {
    width: Math.round(PIXEL_DENSITY * width),
    height: Math.round(PIXEL_DENSITY * height),
    role: "img",
    "aria-label": `The bodies in formation ${formation.id}`,
  });
  paintPicture(canvas, picture, defaultView());
  return canvas;
}

// Dragging turns it, a pinch or Ctrl and the wheel zoom, and a double click puts it back.
function turnablePictureOf(formation, width, height) {
  const canvas = pictureOf(formation, width, height, true);
  if (formation.picture.missing) return canvas;
  const view = { ...defaultView() };
  const change = (changes) => paintPicture(canvas, formation.picture, Object.assign(view, changes));
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    const elevation = clamp(view.elevation + event.movementY / 100, -1.57, 1.57);
    change({ azimuth: view.azimuth - event.movementX / 100, elevation });
  };
  const zoom = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    change({ zoom: clamp(view.zoom * Math.exp(-event.deltaY / 300), 0.05, 20) });
  };
  canvas.addEventListener("wheel", zoom, { passive: false });
  canvas.ondblclick = () => change(defaultView());
  return canvas;
}

function pictureLegend(picture) {
  const stage = stageOf(picture);
  const bodies = [...stage.touching].sort((a, b) => a - b).slice(0, 12);
  return html(
    "p",
    { class: "legend" },
    bodies.map((body) => [swatch(`rgb(${bodyColour(body)})`, picture.bodies[body].name), " "]),
    stage.patches.length > 0 && swatch(PATCH_COLOUR, "contact"),
    " ",
    stage.features.length > 0 && swatch(FEATURE_COLOUR, "named feature"),
  );
}
