// The data, and the few ways in which it becomes elements. Text is only ever appended as text,
// so no name can turn into markup.

const DATA = JSON.parse(document.getElementById("data").textContent);
const METHODS = new Map(DATA.methods.map((method) => [method.label, method]));

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);
const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const byId = (id) => document.getElementById(id);
const show = (id, ...children) => byId(id).replaceChildren(...present(children));
const note = (text) => html("p", { class: "note" }, text);
const unique = (values) => [...new Set(values)];

const fixed = (value, digits = 3) => (value == null ? "n/a" : value.toFixed(digits));
const signed = (value) =>
  value == null ? "n/a" : (value < 0 ? "−" : value > 0 ? "+" : "") + fixed(Math.abs(value));
const pValue = (value) => (value != null && value < 0.001 ? "<0.001" : fixed(value));

// Times are recorded to a tenth of a millisecond.
const SHORTEST_TIME = 1e-4;

function duration(seconds) {
  if (seconds < SHORTEST_TIME) return "<0.1 ms";
  const [value, unit] = seconds < 1 ? [seconds * 1000, "ms"] : [seconds, "s"];
  return `${Number(value.toPrecision(2))} ${unit}`;
}

// A row of comparisons.csv, from its packed form.
const testOf = (cells) => Object.fromEntries(DATA.testCells.map((name, at) => [name, cells[at]]));
