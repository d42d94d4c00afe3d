// The charts. Each takes the current view and the width that it may fill.

const tickCount = (width) => (width < 420 ? 3 : 6);
const chartHeight = (width) => Math.min(380, Math.max(260, width * 0.68));
const captioned = (title, caption, view, chart) => [
  html("h3", {}, title),
  note(`${view.title}. ${caption}`),
  chart,
];

function spreadChart(view, width) {
  const { board, measure } = view;
  const order = view.order.filter((at) => measure.means[at] != null);
  if (!order.length) return note(`These folds leave ${measure.title} undefined.`);
  const left = Math.min(width * 0.4, Math.max(...board.methods.map(textWidth)) + 24);
  const [step, top] = [22, 26];
  const bottom = top + step * order.length;
  const values = measure.folds.flat().filter((value) => value != null);
  const scale = spanning(values, tickCount(width - left));
  const across = mapped(scale, left, width - 18);
  const baseline = measure.means[board.methods.indexOf(DATA.baseline)];
  const rows = order.map((at, row) => {
    const [label, y, mean] = [board.methods[at], top + step * (row + 0.5), measure.means[at]];
    const isBaseline = label === DATA.baseline;
    const fill = isBaseline ? "#59616b" : "#0072B2";
    const folds = measure.folds[at].filter((value) => value != null).map(across);
    return svg(
      "g",
      {},
      svg("title", {}, `${label}: ${measure.text[at]} ± ${measure.sd[at]}`),
      text(left - 12, y, "end", fitted(label, left - 14), {
        class: isBaseline ? "bold" : "strong",
      }),
      line(Math.min(...folds), y, Math.max(...folds), y, { stroke: FAINT }),
      folds.map((cx) => svg("circle", { cx, cy: y, r: 3.5, fill, opacity: 0.45 })),
      line(across(mean), y - 8, across(mean), y + 8, { stroke: "#1a1d21", "stroke-width": 2.5 }),
    );
  });
  return [
    note(
      `${view.title}. Dots: ${measure.title} in each fold. Bars: the mean. Dashed: ${DATA.baseline}.`,
    ),
    svg(
      "svg",
      { width, height: bottom + 4, role: "img", "aria-label": `${measure.title} in each fold` },
      scale.ticks.map(([at, name]) => [
        line(across(at), top - 4, across(at), bottom, { class: "grid" }),
        text(across(at), top - 14, "middle", name),
      ]),
      baseline != null &&
        line(across(baseline), top - 4, across(baseline), bottom, { class: "guide" }),
      rows,
    ),
  ];
}

function curveChart(view, width, isRoc) {
  const { curves, prevalence } = view.board.negatives[view.negatives];
  const drawn = curves.map((both) => both[isRoc ? 0 : 1]);
  const title = isRoc ? "ROC curves" : "Precision-recall curves";
  const values = drawn.flat().filter((value) => value != null);
  if (!values.length) return captioned(title, "These folds leave the curves undefined.", view);
  const frame = {
    width,
    height: chartHeight(width),
    x: linear(0, 1, 5),
    y: linear(0, Math.max(...values), 5),
    xTitle: isRoc ? "False positive rate" : "Recall",
    yTitle: isRoc ? "True positive rate" : "Precision",
    label: title,
  };
  const chance = isRoc ? [0, 1] : [prevalence, prevalence];
  const chart = plot(frame, (across, up) => [
    line(across(0), up(chance[0]), across(1), up(chance[1]), { class: "guide" }),
    layers(view, (at, label, chosen) => {
      const points = drawn[at].map((value, step, all) => [
        across(step / (all.length - 1)),
        up(value),
      ]);
      return polyline(isRoc ? [[across(0), up(0)], ...points] : points, stroke(label, chosen));
    }),
  ]);
  return captioned(
    title,
    `Mean over folds, ${view.negatives} negatives. Dashed grey: chance.`,
    view,
    chart,
  );
}

function degreeChart(view, width, side) {
  const entity = view.board.data.labels[side];
  const title = `Accuracy by ${entity} degree`;
  const series = view.board.byDegree.map((sides) => sides[side]);
  const bins = DATA.degreeBins
    .map((_, bin) => bin)
    .filter((bin) => series.some((one) => one[bin] != null));
  if (!bins.length)
    return captioned(title, `No ${entity} has both links and negatives to test.`, view);
  const binName = (bin) => {
    const [low, next] = DATA.degreeBins.slice(bin);
    return next == null ? `${low}+` : next === low + 1 ? `${low}` : `${low}–${next - 1}`;
  };
  const frame = {
    width,
    height: chartHeight(width) * 0.85,
    x: { low: -0.4, high: bins.length - 0.6, ticks: bins.map((bin, at) => [at, binName(bin)]) },
    y: spanning([0.5, ...series.flat().filter((value) => value != null)], 5),
    xTitle: `Training links of the ${entity}`,
    yTitle: `AUC within a ${entity}`,
    label: title,
  };
  const chart = plot(frame, (across, up, box) => [
    line(box.left, up(0.5), box.right, up(0.5), { class: "guide" }),
    layers(view, (at, label, chosen) => {
      const values = bins.map((bin) => series[at][bin]);
      const points = values.flatMap((value, x) => (value == null ? [] : [[across(x), up(value)]]));
      const look = stroke(label, chosen);
      const dot = ([cx, cy]) => svg("circle", { cx, cy, r: chosen ? 3.5 : 2, fill: look.stroke });
      return [polyline(points, look), points.map(dot)];
    }),
  ]);
  return captioned(title, "Mean over folds, all negatives. Dashed grey: chance.", view, chart);
}

// Puts each label in the nearest place where it covers no point and no earlier label.
function pointLabels(points, chosen, box) {
  const taken = points.map(({ x, y }) => ({ from: x - 5, to: x + 5, y }));
  return points
    .filter(({ label }) => chosen.has(label))
    .map(({ x, y, label }) => {
      const shown = fitted(label, Math.max(x - box.left, box.right - x) - 16);
      const size = textWidth(shown);
      const places = [0, -1, 1, -2, 2, -3, 3, 4, 5, 6, 7].flatMap((rows) =>
        [x + 12, x - 12 - size, x + 48, x - 48 - size].map((from) => ({
          from,
          to: from + size,
          y: y + 15 * rows,
        })),
      );
      const inside = (one) =>
        one.from > box.left && one.to < box.right && one.y > 0 && one.y < box.bottom;
      const apart = (one, other) =>
        one.to < other.from || other.to < one.from || Math.abs(one.y - other.y) > 13;
      const place = places.find((one) => inside(one) && taken.every((other) => apart(one, other)));
      if (!place) return null;
      taken.push(place);
      return svg(
        "g",
        { "data-method": label },
        line(x, y, place.from > x ? place.from - 2 : place.to + 2, place.y, {
          stroke: METHODS.get(label).colour,
        }),
        text(place.from, place.y, "start", shown, { class: "strong" }),
      );
    });
}

function timeChart(view, width) {
  const { board, measure } = view;
  const order = view.order.filter((at) => measure.means[at] != null);
  if (!order.length) return null;
  const powers = board.seconds.map((seconds) => Math.log10(Math.max(seconds, SHORTEST_TIME)));
  const [low, high] = [Math.floor(Math.min(...powers)), Math.floor(Math.max(...powers)) + 1];
  const ticks = Array.from({ length: high - low + 1 }, (_, at) => low + at)
    .filter((_, at, all) => width / all.length > 70 || at % 2 === 0)
    .map((power) => [power, duration(Number(`1e${power}`))]);
  const frame = {
    width,
    height: 330,
    x: { low: low - 0.1, high: high + 0.1, ticks },
    y: spanning(
      order.map((at) => measure.means[at]),
      5,
    ),
    xTitle: "Median time of a fit (logarithmic)",
    yTitle: measure.title,
    label: `${measure.title} against fit time`,
  };
  const chart = plot(frame, (across, up, box) => {
    const point = (at) => ({
      x: across(powers[at]),
      y: up(measure.means[at]),
      label: board.methods[at],
    });
    return [
      pointLabels(order.map(point), view.chosen, box),
      layers({ ...view, order }, (at, label, chosen) => {
        const fill = stroke(label, chosen).stroke;
        return svg("circle", {
          cx: point(at).x,
          cy: point(at).y,
          r: chosen ? 6 : 5,
          fill,
          stroke: "#fff",
        });
      }),
    ];
  });
  const merged =
    unique(board.runs).length > 1
      ? " These times come from separate runs, perhaps on other machines."
      : "";
  const caption = `CPU time, tuning included; work done once for all folds is listed under Provenance.${merged}`;
  return captioned("Accuracy against fit time", caption, view, chart);
}

// A critical-difference diagram with a row for each method, which stays legible with many.
function ranksChart(ranks, width) {
  const count = ranks.methods.length;
  const left = Math.min(width * 0.4, Math.max(...ranks.methods.map(textWidth)) + 24);
  const right = width - 52 - 7 * ranks.cliques.length;
  const across = mapped({ low: 1, high: count }, left, right);
  const [step, top] = [22, 54];
  const down = (row) => top + step * (row + 0.5);
  const every = Math.ceil((30 * count) / (right - left));
  const ticks = ranks.methods.map((_, at) => at + 1).filter((rank) => (rank - 1) % every === 0);
  const bar = { stroke: "#1a1d21", "stroke-width": 3, "stroke-linecap": "round" };
  const tooLong = ranks.critical_difference > count - 1;
  const span = `critical difference ${fixed(ranks.critical_difference, 2)}`;
  return [
    html("h3", {}, `Critical difference, ${ranks.protocol}`),
    note(ranks.caption),
    svg(
      "svg",
      { width, height: down(count), role: "img", "aria-label": "Critical-difference diagram" },
      text(left, 10, "start", span, { class: "strong" }),
      !tooLong &&
        line(left, 22, across(1 + ranks.critical_difference), 22, { ...bar, "stroke-width": 2 }),
      ticks.map((rank) => [
        line(across(rank), top - 4, across(rank), down(count - 0.5), { class: "grid" }),
        text(across(rank), top - 14, "middle", rank),
      ]),
      ranks.methods.map((label, row) => [
        svg(
          "g",
          {},
          svg("title", {}, label),
          text(left - 12, down(row), "end", fitted(label, left - 14), {
            class: label === DATA.baseline ? "bold" : "strong",
          }),
        ),
        line(left, down(row), across(ranks.means[row]), down(row), { stroke: FAINT }),
        svg("circle", { cx: across(ranks.means[row]), cy: down(row), r: 4.5, fill: "#0072B2" }),
        text(across(ranks.means[row]) + 9, down(row), "start", fixed(ranks.means[row], 1)),
      ]),
      ranks.cliques.map(([first, last], at) =>
        line(right + 50 + 7 * at, down(first), right + 50 + 7 * at, down(last), {
          ...bar,
          class: "clique",
        }),
      ),
    ),
  ];
}
