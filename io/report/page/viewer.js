// The large picture, which the reader turns, pans and zooms.

const viewer = { picture: null, focus: null, touch: null, size: null, view: null, timer: null };

// A picked formation has the picture of its card. A row has the nearest key row of its segment.
function chosenPicture() {
  const { timeline, row, subject, picked } = state;
  const segment = timeline && runAt(timeline.segments, row);
  const frames = keyFrames().filter(({ place }) => segment && runAt([segment], place.row));
  if (frames.length > 0 && !picked) return nearestFrame(frames);
  if (!subject) return { missing: "this row has no formation in the report" };
  return (isTransition(subject) ? report.formationById.get(subject.to) : subject).picture;
}

function chosenTouch(picture) {
  return stageOf(picture).touches.find(({ name }) => name === state.touch);
}

// The key rows of a story share one frame, so that it is the bodies that move.
function focusOf(picture) {
  const touch = chosenTouch(picture);
  if (touch) return touch.focus;
  return keyFrames().includes(picture) ? storyFocus(state.timeline) : stageOf(picture).focus;
}

function pictureSize() {
  const { clientWidth, clientHeight } = byId("picture");
  return `${clientWidth} ${clientHeight}`;
}

function viewerCamera() {
  const { width, height } = byId("picture").getBoundingClientRect();
  return makeCamera(viewer.focus, viewer.view, width, height);
}

function paintViewer(density = PIXEL_DENSITY) {
  const { picture, focus, view } = viewer;
  const canvas = byId("picture");
  const { width, height } = canvas.getBoundingClientRect();
  const fitting = Math.min(density, 1600 / width);
  Object.assign(canvas, { width: fitting * width, height: fitting * height });
  paintPicture(canvas, stageOf(picture), focus, view, chosenTouch(picture));
}

// It is drawn coarsely while it moves, and finely once it rests.
function changeView(changes) {
  Object.assign(viewer.view, changes);
  clearTimeout(viewer.timer);
  paintViewer(1);
  viewer.timer = setTimeout(() => viewer.picture && paintViewer(), 200);
}

function turnView([across, down]) {
  const { azimuth, elevation } = viewer.view;
  changeView({
    azimuth: azimuth - across / 100,
    elevation: clamp(elevation + down / 100, -1.57, 1.57),
  });
}

function panView(pixels) {
  changeView({ shift: minus(viewer.view.shift, viewerCamera().toWorld(pixels)) });
}

// What lies so many pixels from the middle stays where it is.
function zoomView(factor, pixels = [0, 0]) {
  const { zoom, shift } = viewer.view;
  const next = clamp(zoom * factor, 0.02, 200);
  const toward = times(viewerCamera().toWorld(pixels), 1 - zoom / next);
  changeView({ zoom: next, shift: plus(shift, toward) });
}

function zoomByWheel(event) {
  event.preventDefault();
  const { left, top, width, height } = event.target.getBoundingClientRect();
  const pixels = [event.clientX - left - width / 2, event.clientY - top - height / 2];
  const notches = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 120 : 3;
  zoomView(1.25 ** (-event.deltaY / notches), pixels);
}

function moveByKey(event) {
  const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  if (!(event.key in steps) || event.altKey) return;
  event.preventDefault();
  (event.shiftKey ? panView : turnView)(steps[event.key].map((step) => 20 * step));
}

function followDrags(canvas) {
  let last = null;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    last = [event.clientX, event.clientY];
  };
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    const step = [event.clientX - last[0], event.clientY - last[1]];
    last = [event.clientX, event.clientY];
    (event.shiftKey || event.buttons > 1 ? panView : turnView)(step);
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
}

function toggleLarge() {
  const large = byId("viewer").classList.toggle("large");
  put("enlarge", large ? "Close" : "Enlarge");
  if (viewer.picture) paintViewer();
}

function startViewer() {
  const canvas = byId("picture");
  followDrags(canvas);
  canvas.addEventListener("wheel", zoomByWheel, { passive: false });
  canvas.onkeydown = moveByKey;
  canvas.ondblclick = byId("reset").onclick = () => changeView(defaultView(viewer.picture));
  byId("closer").onclick = () => zoomView(1.5);
  byId("farther").onclick = () => zoomView(1 / 1.5);
  byId("enlarge").onclick = toggleLarge;
  document.onkeydown = ({ key }) => {
    if (key === "Escape" && byId("viewer").classList.contains("large")) toggleLarge();
  };
}

function touchButton({ name, points }) {
  const chosen = name === state.touch;
  const onclick = () => update({ touch: chosen ? null : name });
  const modes = [...new Set(points.map(({ mode }) => mode))].filter(Boolean);
  const gap = points.length > 0 && `${millimetres(Math.min(...points.map(({ gap }) => gap)))} mm`;
  const facts = html("span", { class: "hint" }, [gap, ...modes].filter(Boolean).join(", "));
  return html("button", { class: "chip", "aria-pressed": chosen, onclick }, name, " ", facts);
}

function pictureCaption({ place }) {
  const { timeline } = state;
  if (!timeline || place.episode !== timeline.episode) return placeLink(place);
  const events = timeline.story ? timeline.story.events : [];
  const here = events.filter(({ row }) => row === place.row).map(eventText);
  const row = `Row ${place.row}`;
  return [
    place.row === state.row ? row : [placeLink(place, row), " of this episode"],
    here.length > 0 && `: ${here.join("; ")}`,
  ].flat();
}

// The direction stays as the reader left it, and so do zoom and pan while the frame is the same.
function drawViewer() {
  const picture = chosenPicture();
  for (const part of document.querySelectorAll(".of-picture")) part.hidden = !picture.place;
  put("caption", picture.place ? pictureCaption(picture) : `No picture: ${picture.missing}.`);
  drawPlayer();
  if (!picture.place) {
    viewer.picture = null;
    return;
  }
  const focus = focusOf(picture);
  const sameScene = viewer.picture && viewer.picture.bodies === picture.bodies;
  if (!sameScene) viewer.view = { ...defaultView(picture) };
  if (focus !== viewer.focus) Object.assign(viewer.view, { zoom: 1, shift: [0, 0, 0] });
  const shown = { picture, focus, touch: chosenTouch(picture), size: pictureSize() };
  const isSame = Object.keys(shown).every((key) => shown[key] === viewer[key]);
  Object.assign(viewer, shown);
  const { touches } = stageOf(picture);
  put("legend", pictureLegend(picture));
  put("touches", touches.length > 0 && "Frame a touch: ", touches.map(touchButton));
  if (!isSame) paintViewer();
}
