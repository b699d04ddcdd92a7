// Which formations and arrows the graph shows, when they are not all.

// How episodes most often start and end, however briefly, and then the commonest.
function graphFormations(count) {
  const leading = (key, most) =>
    report.formations
      .filter((formation) => formation[key] > 0)
      .sort((a, b) => b[key] - a[key])
      .slice(0, most);
  const ranked = [...leading("starts", 1), ...leading("ends", count / 4), ...report.formations];
  return [...new Set(ranked)].slice(0, count);
}

// Where an episode goes from one shown formation to another by way of some that are not shown.
function detoursAmong(shown) {
  const steps = report.timelines.flatMap((timeline) => {
    const kept = timeline.segments.filter(({ formation }) => shown.has(formation));
    return kept.slice(1).flatMap((next, index) => {
      const { formation: from, stop } = kept[index];
      const isDetour = from !== next.formation && stop < next.start;
      return isDetour ? { from, to: next.formation, detour: [timeline, stop] } : [];
    });
  });
  return [...groupBy(steps, ({ from, to }) => `${from} ${to}`).values()]
    .map((group) => ({ ...group[0], count: group.length }))
    .filter(({ from, to }) => !transitionBetween(from, to))
    .filter(({ detour: [timeline, row] }) => runAt(timeline.segments, row));
}

// The arrows that join the cards into one graph, and give each a way in and a way out.
function spanningArrows(formations, arrows) {
  const islands = new Map(formations.map(({ id }) => [id, id]));
  const islandOf = (id) => (islands.get(id) === id ? id : islandOf(islands.get(id)));
  const [left, entered] = [new Set(), new Set()];
  return arrows.filter(({ from, to }) => {
    const needed = islandOf(from) !== islandOf(to) || !left.has(from) || !entered.has(to);
    islands.set(islandOf(from), islandOf(to));
    left.add(from);
    entered.add(to);
    return needed;
  });
}

function graphArrows(formations) {
  const shown = new Set(formations.map(({ id }) => id));
  const direct = report.transitions.filter(({ from, to }) => shown.has(from) && shown.has(to));
  const byCount = (a, b) => b.count - a.count;
  const needed = spanningArrows(formations, [...direct, ...detoursAmong(shown)].sort(byCount));
  const most = Math.max(Math.ceil(2.5 * formations.length), needed.length);
  return [...new Set([...needed, ...direct])].slice(0, most).sort(byCount);
}
