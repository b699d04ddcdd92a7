// One episode: its segments over its gap curves.

function segmentColour({ formation }) {
  return colourOf(formation);
}

function formationTrack(timeline) {
  const textsOf = ({ formation }) => [`#${formation}`];
  return {
    name: "Formation",
    height: 24,
    draw: (frame, top) => drawRuns(timeline.segments, frame, top, 24, segmentColour, textsOf),
    valueAt: (row) => {
      const segment = runAt(timeline.segments, row);
      return `row ${row}: ${segment ? `#${segment.formation}` : "invalid"}`;
    },
  };
}

function shellWord(word) {
  return /^[\w./:@+=,-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`;
}

// With the report's own options, show numbers the formations as the page does.
function showCommand(timeline, row) {
  const { file, options } = report.summary;
  // Where episodes are named by numbers, an index may be another one's name.
  const episode = /\/\d+$/.test(timeline.title) ? shellWord(timeline.title) : timeline.episode;
  const words = [shellWord(file), "--episode", episode, "--row", row, ...options.map(shellWord)];
  return `cmg-batch show ${words.join(" ")}`;
}

function selectionNote(timeline, row) {
  const segment = runAt(timeline.segments, row);
  if (!segment)
    return timeline.stop > timeline.start ? `Row ${row} is invalid.` : "It has no rows.";
  const seconds = segment.seconds === null ? "" : `, ${rough(segment.seconds)} s`;
  const length = counted(segment.stop - segment.start, "row");
  return [
    badge(segment.formation),
    ` ${rowsText(segment)} (${length}${seconds}) `,
    html("code", {}, showCommand(timeline, row)),
  ];
}

function episodeNote(timeline) {
  const { stop, end, deepRows } = timeline;
  const depth = rough(1000 * report.summary.deep);
  return [
    curvesNote(timeline),
    stop < end && ` Only ${whole(stop)} of its ${whole(end)} rows are shown.`,
    deepRows > 0 && ` Overlap is deeper than ${depth} mm in ${counted(deepRows, "row")}.`,
  ];
}

function drawEpisode() {
  const { timeline, row, zoom } = state;
  for (const button of document.querySelectorAll(".zoom-out")) button.disabled = !zoom;
  if (!timeline) {
    put("episode", hint("There is no episode to show."));
    return;
  }
  const { curves } = timeline;
  const plots = curves ? plottedPairs(curves).map((pair) => gapTrack(pair, timeline)) : [];
  put("episode-title", `Episode ${withoutFolder(timeline.title)}`);
  put(
    "episode",
    html("p", { id: "selection" }, selectionNote(timeline, row)),
    drawChart([formationTrack(timeline), ...plots], byId("episode").clientWidth),
    hint(episodeNote(timeline)),
  );
  put("pairs", curves ? pairChoices(curves) : []);
  byId("pair-choice").hidden = !curves;
}
