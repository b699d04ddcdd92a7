// Making elements and wording numbers. Names reach the page only as text nodes and attributes.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function byId(id) {
  return document.getElementById(id);
}

function put(id, ...children) {
  byId(id).replaceChildren();
  return fill(byId(id), {}, children);
}

// A long name wraps between its words.
function breakable(text) {
  return text.match(/[^_]*_+|[^_]*/g).flatMap((word) => [word, html("wbr")]);
}

function hint(...children) {
  return html("p", { class: "hint" }, ...children);
}

function tableRow(tag, cells) {
  const shown = cells.filter((cell) => cell !== false);
  return html(
    "tr",
    {},
    shown.map((cell) => html(tag, {}, cell)),
  );
}

function reveal(id) {
  const box = byId(id).getBoundingClientRect();
  if (box.bottom < 0 || box.top > window.innerHeight - 120) byId(id).scrollIntoView();
}

// Drawing replaces elements. The focus goes to the one that takes the focused one's place.
function keepingFocus(draw) {
  const focused = document.activeElement;
  const part = focused.closest("section, aside");
  const controls = () => [...part.querySelectorAll("button, input, [tabindex]")];
  const index = part ? controls().indexOf(focused) : -1;
  draw();
  if (index < 0 || focused.isConnected) return;
  const now = controls();
  const isSame = (control) => control.textContent === focused.textContent;
  const cost = (control) => Math.abs(now.indexOf(control) - index) + (isSame(control) ? 0 : 1e6);
  leastBy(now, cost).focus({ preventScroll: true });
}

function link(onclick, ...children) {
  return html("button", { class: "link", onclick }, ...children);
}

function swatch(colour, text) {
  return html("span", {}, html("span", { class: "swatch", style: `background:${colour}` }), text);
}

function figures(pairs) {
  return pairs.map(([value, name]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
}

function whole(count) {
  return count.toLocaleString("en-US");
}

function counted(count, noun) {
  return countFigure(count, noun).join(" ");
}

function countFigure(count, noun) {
  return [whole(count), count === 1 ? noun : `${noun}s`];
}

function rough(value, digits = 3) {
  return value.toLocaleString("en-US", { maximumSignificantDigits: digits }).replace("-", "−");
}

// Of metres. Finer than a tenth of a micrometre, a gap is only rounding.
function millimetres(gap, digits) {
  return rough(Math.round(1e7 * gap) / 1e4 + 0, digits);
}

function percent(share) {
  return share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

function commonStart(texts) {
  return texts.reduce((start, text) => {
    const differs = range(start.length).findIndex((index) => start[index] !== text[index]);
    return differs < 0 ? start : start.slice(0, differs);
  }, texts[0] || "");
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

function range(count) {
  return Array.from({ length: count }, (_, index) => index);
}

function inGroups(values, size) {
  return range(values.length / size).map((index) => values.slice(size * index, size * (index + 1)));
}

// The first of the items with the least cost.
function leastBy(items, cost) {
  const costs = items.map(cost);
  return items[costs.indexOf(costs.reduce((a, b) => Math.min(a, b), Infinity))];
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
