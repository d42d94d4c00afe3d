// The leaderboard, the matrix of pairwise tests, the overview and the provenance.

const MARKS = { better: "▲", worse: "▼" };
const table = (head, rows) => html("table", {}, html("thead", {}, head), html("tbody", {}, rows));
const textCell = (tag, ...content) => html(tag, { class: "text" }, content);
const nameCell = (place, label) =>
  html(
    "th",
    { class: "name", scope: "row" },
    html(
      "div",
      {},
      html("span", { class: "place" }, place),
      html("span", { class: "label" }, label),
    ),
  );

// Methods with equal means share a place.
const placeOf = (measure, at) =>
  measure.means[at] == null
    ? ""
    : 1 + measure.means.filter((mean) => mean != null && mean > measure.means[at]).length;

function measureCell(view, key, at) {
  const measure = view.board.measures[key];
  const verdict = measure.verdicts?.[at];
  const isBest = measure.means[at] != null && measure.text[at] === measure.text[measure.order[0]];
  const meaning = MARKS[verdict] && `significantly ${verdict} than ${DATA.baseline}`;
  return html(
    "td",
    { "data-measure": key, title: `${measure.text[at]} ± ${measure.sd[at]}` },
    html("span", { class: isBest ? "mean best" : "mean" }, measure.text[at]),
    key === view.key && html("span", { class: "sd" }, ` ± ${measure.sd[at]}`),
    html(
      "span",
      { class: MARKS[verdict] ? `mark ${verdict}` : "mark", title: meaning },
      MARKS[verdict],
    ),
  );
}

function testCells(measure, at) {
  const test = testOf(measure.againstBaseline[at]);
  if (test.difference == null)
    return html("td", { colspan: 4, class: "interval text" }, measure.verdicts[at]);
  return [
    html(
      "td",
      {},
      html(
        "span",
        { class: test.significant ? measure.verdicts[at] : null },
        signed(test.difference),
      ),
      test.ci_low != null &&
        html("span", { class: "interval" }, ` ± ${fixed(test.ci_high - test.difference)}`),
    ),
    html("td", {}, `${test.folds_won}/${test.folds}`),
    html("td", {}, pValue(test.p_wilcoxon_holm)),
    html("td", {}, pValue(test.p_corrected_t_holm)),
  ];
}

function leaderboard(view, sortBy) {
  const { board, measure, columns, sort, reversed } = view;
  const sortable = (key, title, attributes = {}) => {
    const descending = key in board.measures !== reversed;
    const direction = key === sort ? (descending ? "descending" : "ascending") : null;
    const button = html("button", { "data-sort": key, click: () => sortBy(key) }, title);
    return html("th", { scope: "col", "aria-sort": direction, ...attributes }, button);
  };
  const orders = {
    name: (one, other) =>
      board.methods[one].localeCompare(board.methods[other], "en", { numeric: true }),
    time: (one, other) => board.seconds[one] - board.seconds[other],
  };
  const order = sort in orders ? [...view.order].sort(orders[sort]) : [...view.order];
  const tests = measure.verdicts ? ["Difference", "Folds won", "Wilcoxon p", "t-test p"] : [];
  const head = [
    measure.verdicts &&
      html(
        "tr",
        {},
        html("th", { colspan: 1 + columns.length, class: "blank" }),
        html(
          "th",
          { colspan: tests.length, class: "group" },
          `${measure.title} against ${DATA.baseline}`,
        ),
        html("th", { class: "blank" }),
      ),
    html(
      "tr",
      {},
      sortable("name", "Method", { class: "name" }),
      columns.map((key) => sortable(key, board.measures[key].title)),
      tests.map((title) => html("th", { scope: "col" }, title)),
      sortable("time", "Fit time"),
    ),
  ];
  const rows = (reversed ? order.reverse() : order).map((at) =>
    html(
      "tr",
      { class: board.methods[at] === DATA.baseline ? "baseline" : null },
      nameCell(placeOf(measure, at), board.methods[at]),
      columns.map((key) => measureCell(view, key, at)),
      measure.verdicts && testCells(measure, at),
      html("td", {}, duration(board.seconds[at])),
    ),
  );
  const failed = board.failures.map(([label, cause]) => {
    const cell = html(
      "td",
      { class: "text", colspan: columns.length + tests.length + 1 },
      `Failed: ${cause}`,
    );
    return html("tr", { class: "failed" }, nameCell("", label), cell);
  });
  return table(head, [rows, failed]);
}

// Pairs are stored once, in the order of board.methods.
function pairTest(view, one, other) {
  const [first, second] = one < other ? [one, other] : [other, one];
  const before = first * view.board.methods.length - (first * (first + 1)) / 2;
  const test = testOf(view.measure.pairs[before + second - first - 1]);
  const sign = one < other ? 1 : -1;
  return {
    ...test,
    first,
    second,
    signed: test.difference == null ? null : sign * test.difference,
  };
}

function pairDetail({ board, measure }, test) {
  const interval =
    test.ci_low == null ? "" : ` (95% interval ${signed(test.ci_low)} to ${signed(test.ci_high)})`;
  return (
    `${board.methods[test.first]} minus ${board.methods[test.second]}: ${measure.title} ` +
    `${signed(test.difference)}${interval}, ahead in ${test.folds_won} of ${test.folds} folds. ` +
    `Wilcoxon p ${pValue(test.p_wilcoxon)} (adjusted ${pValue(test.p_wilcoxon_holm)}); ` +
    `corrected t-test p ${pValue(test.p_corrected_t)} (adjusted ${pValue(test.p_corrected_t_holm)}).`
  );
}

function pairMatrix(view) {
  const { board, measure, order } = view;
  if (!measure.pairs)
    return note(`${measure.title} is not tested. Choose an AUC or AUPR to see the tests.`);
  if (order.length < 2) return note("There is only one method.");
  const largest = Math.max(
    1e-9,
    ...measure.pairs.map((cells) => Math.abs(testOf(cells).difference)),
  );
  const cell = (one, other) => {
    if (one === other) return html("td");
    const test = pairTest(view, one, other);
    const nominal =
      board.independent && Math.max(test.p_wilcoxon ?? 1, test.p_corrected_t ?? 1) < DATA.alpha;
    const depth = 0.04 + 0.5 * (Math.abs(test.signed) / largest);
    const explain = () => show("pair-detail", pairDetail(view, test));
    const attributes = {
      class: test.significant ? "significant" : nominal ? "nominal" : null,
      style: `background: rgb(${test.signed > 0 ? "0 114 178" : test.signed < 0 ? "213 94 0" : "90 90 90"} / ${depth})`,
      mouseenter: explain,
      click: explain,
    };
    return html("td", attributes, signed(test.signed).replace("0.", "."));
  };
  const head = order.map((at, place) =>
    html("th", { scope: "col", title: board.methods[at] }, place + 1),
  );
  const rows = order.map((one, place) =>
    html(
      "tr",
      {},
      nameCell(place + 1, board.methods[one]),
      order.map((other) => cell(one, other)),
    ),
  );
  const key = board.independent
    ? `Boxed: both tests give p < ${DATA.alpha} after Holm's adjustment over all ${measure.pairs.length} pairs. ` +
      "Underlined: only before it, which is no proof."
    : "These folds overlap, so no pair is tested.";
  const floor =
    board.independent && board.pairFloor >= DATA.alpha
      ? ` With so many pairs the adjusted Wilcoxon p cannot go below ${fixed(board.pairFloor)}, so none can be boxed.`
      : "";
  return [
    note(`${view.title}. The row's ${measure.title} minus the column's. ${key}${floor}`),
    html(
      "div",
      { class: "scroll" },
      table(html("tr", {}, html("th", { class: "name" }), head), rows),
    ),
    html("p", { id: "pair-detail" }, "Point at a cell, or tap it, for its interval and p-values."),
  ];
}

function beatCount(board, measure) {
  if (!measure.verdicts || !board.independent || !board.methods.includes(DATA.baseline))
    return "untested";
  return `${measure.verdicts.filter((verdict) => verdict === "better").length} of ${board.methods.length - 1}`;
}

function overview(view, open) {
  const rows = DATA.boards.map((board) => {
    const measure = board.measures[view.key];
    const leader = measure?.order.find((at) => measure.means[at] != null);
    return html(
      "tr",
      { class: board === view.board ? "current" : null },
      textCell(
        "td",
        html("button", { click: () => open(board) }, `${board.dataset}, ${board.protocol}`),
      ),
      textCell("td", board.methods[leader]),
      html("td", {}, measure?.text[leader] ?? "n/a"),
      html("td", {}, measure?.text[board.methods.indexOf(DATA.baseline)] ?? "n/a"),
      html("td", {}, measure ? beatCount(board, measure) : "untested"),
      html("td", { class: "text worse" }, board.failures.map(([label]) => label).join(", ")),
    );
  });
  const numbers = [
    `Leader's ${view.measure.title}`,
    `${DATA.baseline}'s`,
    `Significantly beat ${DATA.baseline}`,
  ];
  const head = [
    textCell("th", "Board"),
    textCell("th", "Leader"),
    numbers.map((title) => html("th", {}, title)),
  ];
  return table(html("tr", {}, head, textCell("th", "Failed")), rows);
}

const listed = (values, joint = " ") =>
  Object.entries(values)
    .filter(([, value]) => value != null)
    .map(
      ([name, value]) =>
        `${name}${joint}${typeof value === "string" ? value : JSON.stringify(value)}`,
    )
    .join(", ");
const runName = (run) => (run.name ? `Run ${run.name}` : "Run");

function methodRow(board, label) {
  const [method, at] = [METHODS.get(label), board.methods.indexOf(label)];
  const facts = [
    DATA.runs.length > 1 && at >= 0 && `${runName(DATA.runs[board.runs[at]])}.`,
    board.trials[at] > 0 &&
      `Tuned in each fold from these values, with ${board.trials[at]} trials.`,
    board.preparation[at] > 0 &&
      `Work done once for all folds: ${duration(board.preparation[at])}.`,
  ];
  return html(
    "tr",
    {},
    textCell(
      "th",
      label,
      html("br"),
      html("code", { class: "sd", title: method.fingerprint }, method.fingerprint.slice(0, 12)),
    ),
    html(
      "td",
      { class: "text about" },
      html("p", {}, method.summary),
      note(`${method.citation} ${method.fidelity}`),
    ),
    html(
      "td",
      { class: "text about" },
      html("p", {}, listed(method.parameters, "=")),
      note(facts.filter(Boolean).join(" ")),
    ),
  );
}

function provenance({ board }) {
  const { data } = board;
  const fingerprint = (value) => [" Fingerprint ", html("code", {}, value)];
  const facts = [
    [
      "Data",
      [`${board.dataset}. ${data.summary} ${data.notes.join(" ")}`, fingerprint(data.fingerprint)],
    ],
    ["Data parameters", listed(data.parameters, "=")],
    ["Source", `${data.citation} ${data.terms}`.trim()],
    ["Folds", [`${board.protocol}. ${board.protocolSummary}`, fingerprint(board.foldsFingerprint)]],
    ...DATA.runs.map((run) => [
      runName(run),
      `${run.created} on ${run.platform}. ${listed(run.versions)}. Settings: ${listed(run.settings)}.`,
    ]),
  ];
  const labels = [...board.methods, ...board.failures.map(([label]) => label)];
  const head = html(
    "tr",
    {},
    ["Method and code", "What it is", "Parameters"].map((title) => textCell("th", title)),
  );
  return [
    html(
      "dl",
      {},
      facts
        .filter(([, value]) => value)
        .map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]),
    ),
    html(
      "div",
      { class: "scroll" },
      table(
        head,
        labels.map((label) => methodRow(board, label)),
      ),
    ),
  ];
}
