// The parts of the page that never change.

function settingsText({ level, on, off, pen, minRows }) {
  const members = { band: "templates", body: "body pairs", contact: "principal contacts" }[level];
  return [
    `Formations of ${members}`,
    `band from ${rough(0 - 1000 * pen)} to ${rough(1000 * on)} mm`,
    off > on && `off again at ${rough(1000 * off)} mm`,
    minRows > 1 && `changes that hold for ${minRows} rows`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function formationTable() {
  const { hasTimes } = report.summary;
  const row = (tag, cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => cell !== false && html(tag, {}, cell)),
    );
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
    row("td", [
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
  return html("table", {}, row("th", heads), rows);
}

function standoutItem({ place, formation, deepRows }) {
  const depth = rough(1000 * report.summary.pen);
  const reason =
    formation < 0
      ? `${counted(deepRows, "row")} with overlap deeper than ${depth} mm`
      : ["rare formation ", badge(formation)];
  return html("li", {}, placeLink(place), ": ", reason);
}

function omissions() {
  const { summary } = report;
  const lacking = (shown, all, what) =>
    shown < all && `${what}: ${whole(all - shown)} of ${whole(all)}.`;
  const pictures = report.pictures.filter((picture) => !picture.missing).length;
  const cut = report.timelines.filter((timeline) => timeline.stop < timeline.end).length;
  const empty = report.timelines.filter((timeline) => timeline.stop === timeline.start).length;
  return [
    lacking(report.formations.length, summary.formations, "The rarer formations"),
    lacking(report.transitions.length, summary.transitions, "The rarer transitions"),
    lacking(pictures, summary.formations, "Pictures of formations"),
    lacking(report.timelines.length, summary.episodes, "Timelines of episodes"),
    cut > 0 && `The later rows of ${counted(cut, "very long timeline")}.`,
    lacking(report.curves.length + empty, summary.episodes, "Gap curves of episodes"),
    summary.invalidRows > 0 &&
      `${counted(summary.invalidRows, "invalid row")}, blank on the timelines.`,
    summary.skippedShapes > 0 &&
      `${counted(summary.skippedShapes, "shape")} that labelling skipped.`,
    summary.parts > 1 && `The other parts: this label file is one of ${summary.parts}.`,
  ].filter(Boolean);
}

function drawSummary() {
  const { summary } = report;
  const name = summary.file.split("/").pop();
  document.title = `${name}: contact formations`;
  put("title", `Contact formations of ${name}`);
  put("settings", settingsText(summary));
  const totals = ["row", "episode", "formation", "transition", "segment"];
  put("totals", figures(totals.map((noun) => countFigure(summary[`${noun}s`], noun))));
  put("formations", formationTable());
  put("standouts", report.standouts.map(standoutItem));
  if (report.standouts.length === 0) {
    put("standouts", html("li", { class: "hint" }, "None has a rare formation or deep overlap."));
  }
  const missing = omissions();
  byId("partial").hidden = missing.length === 0;
  put(
    "omissions",
    (missing.length > 0 ? missing : ["Nothing."]).map((text) => html("li", {}, text)),
  );
  put(
    "footer",
    `Made by cmg-batch ${summary.version}. Its options --json and --segments leave nothing out.`,
  );
}
