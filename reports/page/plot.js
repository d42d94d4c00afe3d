// Scales, axes and labels for SVG charts, drawn at their size on screen so that text stays legible.

const FAINT = "#c9ced4";

function linear(low, high, count) {
  if (high - low < 1e-3) [low, high] = [low - 0.005, high + 0.005];
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((size) => size * power >= rough - 1e-12);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  const digits = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const ticks = Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step);
  return {
    low: first * step,
    high: last * step,
    ticks: ticks.map((tick) => [tick, tick.toFixed(digits)]),
  };
}

const spanning = (values, count) => linear(Math.min(...values), Math.max(...values), count);
const mapped = (scale, from, to) => (value) =>
  from + ((value - scale.low) / (scale.high - scale.low)) * (to - from);
const line = (x1, y1, x2, y2, attributes) => svg("line", { x1, y1, x2, y2, ...attributes });
const text = (x, y, anchor, content, attributes = {}) =>
  svg("text", { x, y, dy: "0.35em", "text-anchor": anchor, ...attributes }, content);

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
const textWidth = (content) => ruler.measureText(content).width;

// Variants differ at the end, so a long label loses its middle.
function fitted(label, width) {
  let shown = label;
  for (let kept = label.length >> 1; kept > 1 && textWidth(shown) > width; kept--) {
    shown = `${label.slice(0, kept - 1)}…${label.slice(-kept)}`;
  }
  return shown;
}

// Axes with a grid. `draw` gets functions from values to pixels, and returns the marks.
function plot({ width, height, x, y, xTitle, yTitle, label }, draw) {
  const [left, right, top, bottom] = [54, width - 14, 10, height - 42];
  const [across, up] = [mapped(x, left, right), mapped(y, bottom, top)];
  const middle = (top + bottom) / 2;
  return svg(
    "svg",
    { width, height, role: "img", "aria-label": label },
    x.ticks.map(([at, name]) => [
      line(across(at), top, across(at), bottom, { class: "grid" }),
      text(across(at), bottom + 13, "middle", name),
    ]),
    y.ticks.map(([at, name]) => [
      line(left, up(at), right, up(at), { class: "grid" }),
      text(left - 6, up(at), "end", name),
    ]),
    text((left + right) / 2, height - 8, "middle", xTitle, { class: "strong" }),
    text(6, middle, "middle", yTitle, { class: "strong", transform: `rotate(-90 6 ${middle})` }),
    draw(across, up, { left, right, top, bottom }),
  );
}

function stroke(label, chosen) {
  const { colour, dashes } = METHODS.get(label);
  if (!chosen) return { fill: "none", stroke: FAINT, "stroke-width": 1 };
  const pattern = dashes.map((length) => 2 * length).join(" ") || null;
  return { fill: "none", stroke: colour, "stroke-width": 2, "stroke-dasharray": pattern };
}

const polyline = (points, attributes) =>
  svg("polyline", { points: points.map((point) => point.join()).join(" "), ...attributes });

// One group of marks for each method, the chosen ones on top and the best uppermost.
function layers(view, draw) {
  const isChosen = (at) => view.chosen.has(view.board.methods[at]);
  const order = [...view.order].reverse().sort((one, other) => isChosen(one) - isChosen(other));
  return order.map((at) => {
    const label = view.board.methods[at];
    const marks = draw(at, label, isChosen(at));
    return svg("g", { "data-method": label }, svg("title", {}, label), marks);
  });
}
