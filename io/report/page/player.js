// The slider that plays through the key rows of a story.

const PLAY_MILLISECONDS = 450;
let playing = null;

function keyFrames() {
  return state.timeline ? state.timeline.frames : [];
}

function nearestFrame(frames) {
  return leastBy(frames, ({ place }) => Math.abs(place.row - state.row));
}

function showFrame(index) {
  selectRow(state.timeline, keyFrames()[index].place.row, true);
}

function stopPlaying() {
  clearInterval(playing);
  playing = null;
  put("play", "Play");
}

function playNext() {
  const next = keyFrames().findIndex(({ place }) => place.row > state.row);
  if (next < 0) stopPlaying();
  else showFrame(next);
}

function togglePlaying() {
  if (playing) {
    stopPlaying();
    return;
  }
  if (keyFrames().every(({ place }) => place.row <= state.row)) showFrame(0);
  playing = setInterval(playNext, PLAY_MILLISECONDS);
  put("play", "Pause");
}

function drawPlayer() {
  const frames = keyFrames();
  byId("player").hidden = frames.length < 2;
  byId("slider").max = frames.length - 1;
  byId("slider").value = frames.indexOf(nearestFrame(frames));
}

function startPlayer() {
  byId("play").onclick = togglePlaying;
  byId("slider").oninput = () => {
    stopPlaying();
    showFrame(Number(byId("slider").value));
  };
}
