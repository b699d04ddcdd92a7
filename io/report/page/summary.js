// The parts of the page that never change.

function settingsText({ level, on, off, pen, minRows, hidesStanding }) {
  const members = {
    band: "templates",
    body: "body pairs",
    contact: "principal contacts",
    mode: "body pairs with their modes",
  }[level];
  const lowest = pen < Infinity ? `from ${rough(0 - 1000 * pen)} to` : "below";
  return [
    `Formations of ${members}`,
    `gaps ${lowest} ${rough(1000 * on)} mm`,
    off > on && `off again at ${rough(1000 * off)} mm`,
    minRows > 1 && `changes that hold for ${minRows} rows`,
    hidesStanding && "contacts that hold through a whole episode are set aside",
  ]
    .filter(Boolean)
    .join(" · ");
}

function formationTable() {
  const { hasTimes } = report.summary;
  const heads = [
    "id",
    "share",
    "rows",
    "segments",
    "episodes",
    "dwell rows",
    hasTimes && "dwell s",
    "members",
  ];
  const rows = report.formations.map((formation) =>
    tableRow("td", [
      badge(formation.id),
      percent(formation.share),
      whole(formation.rows),
      whole(formation.segments),
      whole(formation.episodes),
      rough(formation.rows / formation.segments),
      hasTimes && (formation.meanSeconds === null ? "–" : rough(formation.meanSeconds)),
      memberChips(formation),
    ]),
  );
  return html("table", {}, tableRow("th", heads), rows);
}

function standoutReason(standout) {
  const { formation, members, from, to, deepRows, pair, depth } = standout;
  if (members) return ["rare formation ", badge(formation), " ", ...chips(members)];
  if (isTransition(standout)) {
    return ["rare transition ", badge(from), " → ", badge(to), " ", ...changeChips(standout)];
  }
  const limit = rough(1000 * report.summary.deep);
  const deep = `${counted(deepRows, "row")} with overlap deeper than ${limit} mm`;
  return pair ? `${deep}; ${pair} reaches ${rough(1000 * depth)} mm` : deep;
}

function standoutItem(standout) {
  return html("li", {}, placeLink(standout.place), ": ", standoutReason(standout));
}

function omissions() {
  const { summary } = report;
  const lacking = (shown, all, what) =>
    shown < all && `${what}: ${whole(all - shown)} of ${whole(all)}.`;
  const pictures = report.formations.filter(({ picture }) => picture.place).length;
  const played = report.timelines.filter(({ frames }) => frames.length > 0).length;
  const summed = report.tasks.slice(1).reduce((sum, { episodes }) => sum + episodes, 0);
  const unplotted = report.curves.filter(({ leftOut }) => leftOut > 0).length;
  const cut = report.timelines.filter((timeline) => timeline.stop < timeline.end).length;
  const empty = report.timelines.filter((timeline) => timeline.stop === timeline.start).length;
  return [
    lacking(report.formations.length, summary.formations, "The rarer formations"),
    lacking(report.transitions.length, summary.transitions, "The rarer transitions"),
    lacking(pictures, summary.formations, "Pictures of formations"),
    lacking(report.timelines.length, summary.episodes, "Timelines of episodes"),
    cut > 0 && `The later rows of ${counted(cut, "very long timeline")}.`,
    lacking(report.curves.length + empty, summary.episodes, "Gap curves of episodes"),
    unplotted > 0 && `The curves of some touching pairs in ${counted(unplotted, "episode")}.`,
    hasStories() && lacking(report.stories.length, summary.episodes, "Stories of episodes"),
    report.tasks.length > 1 && lacking(summed, summary.episodes, "Episodes in the sums by task"),
    hasStories() && lacking(played + empty, summary.episodes, "Pictures of stories"),
    summary.invalidRows > 0 &&
      `${counted(summary.invalidRows, "invalid row")}, blank on the timelines.`,
    summary.skipped > 0 &&
      `${counted(summary.skipped, "thing")} that labelling skipped; cmg-batch inspect lists them.`,
    summary.parts > 1 && `The other parts: this label file is one of ${summary.parts}.`,
  ].filter(Boolean);
}

function drawSummary() {
  const { summary } = report;
  const name = summary.file.split("/").pop();
  document.title = `${name}: contacts`;
  put("title", `Contacts in ${name}`);
  put("settings", settingsText(summary));
  const totals = ["row", "episode", "formation", "transition", "segment"];
  put("totals", figures(totals.map((noun) => countFigure(summary[`${noun}s`], noun))));
  put("formations", formationTable());
  put("standouts", report.standouts.map(standoutItem));
  if (report.standouts.length === 0) {
    put("standouts", html("li", { class: "hint" }, "None has anything rare, or deep overlap."));
  }
  const missing = omissions();
  byId("partial").hidden = missing.length === 0;
  byId("partial").onclick = () => byId("left-out").scrollIntoView();
  put(
    "omissions",
    (missing.length > 0 ? missing : ["Nothing."]).map((text) => html("li", {}, text)),
  );
  put(
    "footer",
    `Made by cmg-batch ${summary.version}. Its options --json and --segments leave nothing out.`,
  );
}
