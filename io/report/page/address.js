// The selection as the page's address, so that reloading, Back and a shared link all work.

function addressOf({ timeline, row, zoom, subject, picked, touch, pairs }) {
  const fields = [
    ["episode", timeline && timeline.episode],
    ["row", timeline && row],
    ["zoom", zoom && zoom.join("-")],
    ["formation", picked && subject.id],
    ["transition", picked && isTransition(subject) && `${subject.from}-${subject.to}`],
    ["touch", touch],
    ...(pairs || []).map((name) => ["plot", name]),
    ["plots", pairs && pairs.length === 0 && "none"],
  ];
  return `#${new URLSearchParams(fields.filter(([, value]) => value || value === 0))}`;
}

function wholeNumbers(text) {
  return /^\d+(-\d+)?$/.test(text) ? text.split("-").map(Number) : [];
}

function addressedSubject(fields) {
  const [from, to] = wholeNumbers(fields.get("transition"));
  const [id] = wholeNumbers(fields.get("formation"));
  return transitionBetween(from, to) || report.formationById.get(id);
}

function addressedZoom(fields, timeline) {
  const [start, stop] = wholeNumbers(fields.get("zoom"));
  return timeline.start <= start && start < stop && stop <= timeline.stop ? [start, stop] : null;
}

// What the address does not say, or says of things that are not in the report, is as at the start.
function stateAt(address) {
  const fields = new URLSearchParams(address.slice(1));
  const subject = addressedSubject(fields);
  const timeline = report.timelineOf.get(wholeNumbers(fields.get("episode"))[0]);
  const [row = 0] = wholeNumbers(fields.get("row"));
  const place = timeline
    ? { timeline, row: clamp(row, timeline.start, Math.max(timeline.stop - 1, timeline.start)) }
    : (subject && bestOccurrence(subject)) || openingPlace();
  return {
    ...place,
    zoom: timeline ? addressedZoom(fields, timeline) : null,
    subject: subject || formationAt(place),
    picked: Boolean(subject),
    touch: fields.get("touch"),
    pairs: fields.has("plot") || fields.has("plots") ? fields.getAll("plot") : null,
  };
}

// A step within a drag or a replay replaces the last entry, so that Back undoes the whole of it.
function writeAddress(isStep) {
  const address = addressOf(state);
  if (address === location.hash) return;
  if (isStep && history.state === "step") history.replaceState("step", "", address);
  else history.pushState(isStep ? "step" : null, "", address);
}
