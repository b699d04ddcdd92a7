// The colours of bodies. No two of a scene have the same, and each keeps its own in every picture.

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

// The bodies of a scene that move, and touch something in some picture.
function actorsOf(bodies) {
  if (!bodies.actors) {
    const touching = report.pictures
      .filter((picture) => picture.bodies === bodies)
      .flatMap(({ contacts }) => contacts.flatMap((contact) => contact.bodies));
    bodies.actors = [...new Set(touching)].filter((body) => !bodies[body].fixed);
    bodies.actors.sort((a, b) => a - b);
  }
  return bodies.actors;
}

// Actors have strong colours, and the rest pale ones.
function bodyColours(bodies) {
  if (!bodies.colours) {
    const taken = new Set();
    let scenery = 0;
    bodies.colours = bodies.map((_, body) => {
      const rank = actorsOf(bodies).indexOf(body);
      const strong = BODY_COLOURS[rank] || spreadColour(rank, 180, 60);
      let colour = rank < 0 ? spreadColour(scenery++, 226, 7) : strong;
      while (taken.has(String(colour))) colour = minus(colour, [1, 1, 0]);
      taken.add(String(colour));
      return colour;
    });
  }
  return bodies.colours;
}
