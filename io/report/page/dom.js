// Making elements and wording numbers. Names reach the page only as text nodes and attributes.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter((child) => child !== null && child !== false));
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

function rough(value) {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 }).replace("-", "−");
}

function percent(share) {
  return share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

function range(count) {
  return Array.from({ length: count }, (_, index) => index);
}

// The first of the items with the least cost.
function leastBy(items, cost) {
  const costs = items.map(cost);
  return items[costs.indexOf(Math.min(...costs))];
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
