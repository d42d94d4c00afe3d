// The reader's choices, and the page that follows from them. The address keeps the view.

const COLOURED_AT_FIRST = 7;
const NEGATIVES_MEAN = {
  all: "Negatives are all unknown pairs of the test region.",
  balanced: "Negatives are as many unknown pairs as there are test links, drawn uniformly.",
  "degree-matched": "Negatives are the test links rewired, so that popularity alone gains little.",
};
const controls = byId("controls").elements;
const state = { sort: null, reversed: false, chosen: null };

function currentView() {
  const asked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const onData = DATA.boards.filter((one) => one.dataset === asked.dataset);
  const candidates = onData.length ? onData : DATA.boards;
  const board = candidates.find((one) => one.protocol === asked.protocol) ?? candidates[0];
  const [rankingNegatives, rankingMetric] = DATA.rankedBy.split("/");
  const negatives = DATA.negativeSets.includes(asked.negatives)
    ? asked.negatives
    : rankingNegatives;
  const defined = (keys) => unique(keys).filter((key) => Object.hasOwn(board.measures, key));
  const own = [rankingMetric, "aupr", "auc"].map((metric) => `${negatives}/${metric}`);
  const usual = defined([...own, ...DATA.headline.slice(2)]);
  const others = Object.keys(board.measures).filter((key) => key.startsWith(`${negatives}/`));
  const keys = unique([...usual, ...others]);
  const key = keys.includes(asked.measure) ? asked.measure : keys[0];
  const measure = board.measures[key];
  const order = measure.order;
  const best = order.map((at) => board.methods[at]).filter((label) => label !== DATA.baseline);
  return {
    board,
    negatives,
    keys,
    key,
    measure,
    order,
    title: `${board.dataset}, ${board.protocol}`,
    columns: byId("every-metric").checked ? keys : usual.includes(key) ? usual : [key, ...usual],
    sort: state.sort ?? key,
    reversed: state.reversed,
    chosen: state.chosen ?? new Set([...best.slice(0, COLOURED_AT_FIRST), DATA.baseline]),
  };
}

function choose(changes) {
  const { board, negatives, key } = currentView();
  const asked = {
    dataset: board.dataset,
    protocol: board.protocol,
    negatives,
    measure: key,
    ...changes,
  };
  if (changes.negatives) asked.measure = `${changes.negatives}/${key.split("/")[1]}`;
  if (changes.measure) Object.assign(state, { sort: null, reversed: false });
  history.replaceState(null, "", `#${new URLSearchParams(asked)}`);
  render();
}

function sortBy(key) {
  const view = currentView();
  if (key !== view.sort && view.keys.includes(key)) {
    choose({ measure: key });
  } else {
    state.reversed = key === view.sort && !view.reversed;
    state.sort = key === view.key ? null : key;
    render();
  }
  document.querySelector(`[data-sort="${key}"]`).focus({ preventScroll: true });
}

function showControls({ board, negatives, keys, key }) {
  const offer = (name, values, chosen, title = (value) => value) =>
    controls[name].replaceChildren(
      ...values.map((value) => new Option(title(value), value, false, value === chosen)),
    );
  const protocols = DATA.boards
    .filter((one) => one.dataset === board.dataset)
    .map((one) => one.protocol);
  offer("dataset", unique(DATA.boards.map((one) => one.dataset)), board.dataset);
  offer("protocol", protocols, board.protocol);
  offer("negatives", DATA.negativeSets, negatives);
  offer("measure", keys, key, (one) => board.measures[one].title);
}

function answer(view) {
  const { board, measure, order } = view;
  const leader = order.find((at) => measure.means[at] != null);
  const lead = `${board.methods[leader]} leads on ${measure.title}`;
  const [first, ...rest] = measure.answer ?? [
    `${lead}.`,
    "Differences in this metric are not tested.",
  ];
  // The first sentence goes on to say how firmly; that part is too long for a headline.
  const firmness =
    first.startsWith(`${lead},`) && `It is ${first.slice(lead.length).replace(/^, (but )?/, "")}`;
  const tile = (value, meaning) => html("div", {}, html("strong", {}, value), meaning);
  const baseline = measure.text[board.methods.indexOf(DATA.baseline)] ?? "n/a";
  return [
    html(
      "p",
      { class: "context" },
      `${view.title}, ${view.key.split("/")[0]} negatives`,
      board.data.generated && html("span", { class: "badge" }, "Not real data"),
      board.data.leaks.length > 0 && html("span", { class: "badge leaking" }, "Leaking"),
    ),
    html("h1", {}, firmness ? `${lead}.` : first),
    [firmness, ...rest]
      .filter(Boolean)
      .map((sentence) => html("p", { class: "finding" }, sentence)),
    board.warnings.map((warning) => html("p", { class: "alert" }, warning)),
    leader != null &&
      html(
        "div",
        { class: "tiles" },
        tile(measure.text[leader], `${measure.title} of the leader`),
        tile(baseline, `${measure.title} of ${DATA.baseline}, which is popularity alone`),
        tile(beatCount(board, measure), `methods beat ${DATA.baseline} significantly`),
      ),
    board.failures.map(([label, cause]) =>
      html("p", { class: "alert" }, html("b", {}, `${label} failed.`), ` ${cause}`),
    ),
  ];
}

function notes({ board, negatives }) {
  return [
    `${board.negatives[negatives].design} ${NEGATIVES_MEAN[negatives]} Prevalence is the AUPR of chance.`,
    `Mean ± SD over folds, the best in bold; press a heading to sort. ▲ ▼ significantly better or worse than ` +
      `${DATA.baseline}: the Wilcoxon signed-rank test and the corrected t-test both give p < ${DATA.alpha} after ` +
      "Holm's adjustment. A difference has its corrected 95% interval; p-values are adjusted.",
    ...board.notes,
  ].map((sentence) => html("p", {}, sentence));
}

function legend(view) {
  return view.order.map((at) => {
    const label = view.board.methods[at];
    const toggle = () => {
      state.chosen = new Set(view.chosen);
      if (!state.chosen.delete(label)) state.chosen.add(label);
      showCharts(currentView());
      byId("legend").children[view.order.indexOf(at)].focus({ preventScroll: true });
    };
    const chosen = view.chosen.has(label);
    const sample = svg("svg", { width: 24, height: 8 }, line(0, 4, 24, 4, stroke(label, chosen)));
    return html(
      "button",
      { "aria-pressed": chosen, "data-method": label, click: toggle },
      sample,
      label,
    );
  });
}

function showCharts(view) {
  const draw = (id, chart, ...more) => show(id, chart(view, byId(id).clientWidth, ...more));
  const ranks = DATA.ranks.find(
    (one) => one.protocol === view.board.protocol && one.measure === view.key,
  );
  show("ranks", ranks && ranksChart(ranks, byId("ranks").clientWidth));
  byId("charts").hidden = !view.order.length;
  if (!view.order.length) return;
  show("legend", legend(view));
  draw("spread", spreadChart);
  draw("roc", curveChart, true);
  draw("precision-recall", curveChart, false);
  draw("by-row-degree", degreeChart, 0);
  draw("by-column-degree", degreeChart, 1);
  draw("time", timeChart);
  point(null);
}

// Pointing at a method in one chart picks it out in all of them.
function point(label) {
  byId("charts").classList.toggle("pointing", label != null);
  for (const element of document.querySelectorAll("[data-method]")) {
    element.classList.toggle("pointed", element.dataset.method === label);
  }
}

function render() {
  const view = currentView();
  const open = ({ dataset, protocol }) => {
    choose({ dataset, protocol });
    scrollTo(0, 0);
  };
  document.title = `${view.title} · mdabench leaderboard`;
  showControls(view);
  show("answer", answer(view));
  show("leaderboard", leaderboard(view, sortBy));
  show("notes", notes(view));
  show("pairs", pairMatrix(view));
  byId("across").hidden = DATA.boards.length < 2;
  show("overview", overview(view, open));
  show("provenance", provenance(view));
  showCharts(view);
}

byId("controls").addEventListener("change", ({ target }) =>
  choose({ [target.name]: target.value }),
);
byId("every-metric").addEventListener("change", render);
byId("charts").addEventListener("pointerover", ({ target, pointerType }) => {
  if (pointerType === "mouse") point(target.closest("[data-method]")?.dataset.method);
});
byId("charts").addEventListener("pointerleave", () => point(null));
addEventListener("hashchange", render);
addEventListener("resize", () => showCharts(currentView()));
render();
