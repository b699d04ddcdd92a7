// The colours of bodies. No two of a scene have the same, and a name keeps its own in all scenes.

const BODY_COLOURS = [
  [86, 148, 214],
  [236, 196, 110],
  [104, 184, 150],
  [166, 140, 208],
  [240, 150, 84],
  [110, 206, 222],
  [222, 150, 186],
  [170, 196, 84],
  [160, 124, 96],
  [70, 104, 170],
  [52, 136, 124],
  [150, 96, 140],
];

// Steps by the golden angle keep neighbours far apart in hue, and by thirds in lightness.
function spreadColour(index, lightest, chroma) {
  const lightness = lightest - 16 * (index % 3);
  return range(3).map((channel) =>
    Math.round(lightness + chroma * Math.cos(3.9 + 2.39996 * index - (2 * Math.PI * channel) / 3)),
  );
}

// Numbers the bodies that touch something in some picture: either the fixed ones or the others.
function rankTouching(fixed) {
  const names = report.pictures
    .flatMap(({ bodies, contacts = [] }) =>
      contacts.flatMap((contact) => contact.bodies.map((index) => ({ ...bodies[index], index }))),
    )
    .filter((body) => body.fixed === fixed)
    .sort((a, b) => a.index - b.index)
    .map(({ name }) => name);
  return new Map([...new Set(names)].map((name, rank) => [name, rank]));
}

function touchingRanks() {
  report.ranks = report.ranks || { actors: rankTouching(false), scenery: rankTouching(true) };
  return report.ranks;
}

// Actors have strong colours, what they touch has soft ones, and the rest are pale.
function wantedColour({ name }, index) {
  const { actors, scenery } = touchingRanks();
  const rank = actors.get(name);
  if (actors.has(name)) return BODY_COLOURS[rank] || spreadColour(rank, 180, 60);
  if (scenery.has(name)) return spreadColour(scenery.get(name), 222, 12);
  return spreadColour(index, 226, 6);
}

function bodyColours(bodies) {
  if (!bodies.colours) {
    const taken = new Set();
    bodies.colours = bodies.map((body, index) => {
      let colour = wantedColour(body, index);
      while (taken.has(String(colour))) colour = minus(colour, [1, 1, 0]);
      taken.add(String(colour));
      return colour;
    });
  }
  return bodies.colours;
}
