// The graph's layout. Cards stand on a grid and arrows keep to the gutters between them, so no
// arrow ever crosses a card.

// Left to right, then back on the next row, so that a chain of formations needs only short arrows.
function snakeCell(index, columns) {
  const row = Math.floor(index / columns);
  return { row, column: row % 2 ? columns - 1 - (index % columns) : index % columns };
}

// Follows the commonest transition onward for as long as there is one; otherwise the earliest next.
function storyOrder(formations, transitions) {
  const left = new Map(formations.map((formation) => [formation.id, formation]));
  const order = [];
  while (left.size > 0) {
    const last = order[order.length - 1];
    const onward = transitions.find(({ from, to }) => from === last && left.has(to));
    const earliest = leastBy([...left.values()], (formation) =>
      order.length === 0 ? -formation.starts : formation.meanFirstRow,
    );
    order.push(onward ? onward.to : earliest.id);
    left.delete(order[order.length - 1]);
  }
  return order;
}

function layoutCost(slots, columns, transitions) {
  const slotOf = new Map(slots.map((id, slot) => [id, slot]));
  return transitions.reduce((sum, { from, to, count }) => {
    const [a, b] = [from, to].map((id) => snakeCell(slotOf.get(id), columns));
    const distance = Math.abs(a.row - b.row) + Math.abs(a.column - b.column);
    return sum + count * (distance + (slotOf.get(to) < slotOf.get(from) ? 0.3 : 0));
  }, 0);
}

// Swaps cards while that shortens the common arrows. The story's start stays at the top left.
function placeCards(formations, transitions, columns) {
  const slots = storyOrder(formations, transitions);
  const swap = (i, j) => ([slots[i], slots[j]] = [slots[j], slots[i]]);
  while (slots.length % columns) slots.push(null);
  let best = layoutCost(slots, columns, transitions);
  for (let pass = 0; pass < 4; pass++) {
    for (let i = 1; i < slots.length; i++) {
      for (let j = i + 1; j < slots.length; j++) {
        swap(i, j);
        const cost = layoutCost(slots, columns, transitions);
        if (cost < best) best = cost;
        else swap(i, j);
      }
    }
  }
  return new Map(slots.map((id, slot) => [id, snakeCell(slot, columns)]));
}

// A route is a list of tracks, which run along y and along x in turn. A track is a port on a card's
// side, or a lane in a gutter. `at` is its place across its own direction, set by spreadTracks.
function planRoute(a, b, grid) {
  const [down, across] = [b.row - a.row, b.column - a.column];
  const port = (cell, axis, sign, other) => {
    const [along, size] = [grid.centre(cell)[1 - axis], grid.card[1 - axis]];
    const edge = grid.centre(cell)[axis] + (sign * grid.card[axis]) / 2;
    const order = grid.centre(other)[1 - axis];
    return { axis, edge, key: `port ${axis} ${edge} ${along}`, middle: along, room: size, order };
  };
  const lane = (cell, axis, sign) => {
    const middle = grid.centre(cell)[axis] + (sign * (grid.card[axis] + grid.gutter[axis])) / 2;
    return {
      axis: 1 - axis,
      key: `lane ${axis} ${middle}`,
      middle,
      room: grid.gutter[axis] - 14,
      order: 0,
    };
  };
  const [sx, sy] = [Math.sign(across), Math.sign(down)];
  if (Math.abs(down) + Math.abs(across) === 1) {
    const [axis, sign] = down ? [1, sy] : [0, sx];
    const ports = [port(a, axis, sign, b), port(b, axis, -sign, a)];
    return { straight: true, tracks: ports.map((track) => ({ ...track, straight: true })) };
  }
  if (Math.abs(down) <= 1) {
    const side = sy || (across > 0 ? -1 : 1);
    return { tracks: [port(a, 1, side, b), lane(a, 1, side), port(b, 1, sy ? -sy : side, a)] };
  }
  if (Math.abs(across) <= 1) {
    const side = sx || sy;
    return { tracks: [port(a, 0, side, b), lane(a, 0, side), port(b, 0, sx ? -sx : side, a)] };
  }
  return { tracks: [port(a, 1, sy, b), lane(a, 1, sy), lane(b, 0, -sx), port(b, 0, -sx, a)] };
}

function spread(tracks, middle, room) {
  const spacing = Math.min(room / Math.max(tracks.length, 1), 30);
  tracks.forEach((track, i) => (track.at = middle + spacing * (i - (tracks.length - 1) / 2)));
}

// Arrows between neighbours keep the middle of a card's side, so that both ends line up.
function spreadTracks(routes) {
  const tracks = routes.flatMap((route) => route.tracks);
  for (const group of groupBy(tracks, (track) => track.key).values()) {
    const { middle, room } = group[0];
    const straight = group.filter((track) => track.straight);
    const bent = group.filter((track) => !track.straight).sort((a, b) => a.order - b.order);
    const outer = (room - 50) / 2;
    spread(straight, middle, 60);
    if (straight.length === 0) {
      spread(bent, middle, room);
    } else {
      spread(
        bent.filter(({ order }) => order < middle),
        middle - 22 - outer / 2,
        outer,
      );
      spread(
        bent.filter(({ order }) => order >= middle),
        middle + 22 + outer / 2,
        outer,
      );
    }
  }
}

function routePoints({ tracks, straight }) {
  const point = (track, along) => (track.axis === 0 ? [along, track.at] : [track.at, along]);
  const [first, last] = [tracks[0], tracks[tracks.length - 1]];
  const corners = straight ? [] : tracks.slice(1).map((next, i) => point(tracks[i], next.at));
  return [point(first, first.edge), ...corners, point(last, last.edge)];
}

// `card` is [width, height]. Gives each card's top left corner and each transition's polyline.
function layOutGraph(formations, transitions, columns, card, gutter) {
  const cells = placeCards(formations, transitions, columns);
  const centre = ({ row, column }) =>
    [column, row].map((index, axis) => (index + 0.5) * (card[axis] + gutter[axis]));
  const routes = transitions.map(({ from, to }) =>
    planRoute(cells.get(from), cells.get(to), { centre, card, gutter }),
  );
  spreadTracks(routes);
  const corners = formations.map(({ id }) =>
    centre(cells.get(id)).map((at, i) => at - card[i] / 2),
  );
  const lines = routes.map(routePoints);

  const all = [...corners, ...corners.map(([x, y]) => [x + card[0], y + card[1]]), ...lines.flat()];
  const low = [0, 1].map((axis) => Math.min(...all.map((point) => point[axis])) - 8);
  const high = [0, 1].map((axis) => Math.max(...all.map((point) => point[axis])) + 8);
  const shift = ([x, y]) => [x - low[0], y - low[1]];
  return {
    size: shift(high),
    corners: corners.map(shift),
    lines: lines.map((line) => line.map(shift)),
  };
}
