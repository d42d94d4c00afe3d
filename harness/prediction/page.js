"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const FIELDS = [
  "mirna", "disease", "score", "status", "reports", "articles", "mirnas", "diseases", "genes", "parts",
];
const MOST_GENES_DRAWN = 4;
const titles = new Map(Object.entries(data.titles));
const [mirnaLabel, diseaseLabel] = data.labels;
const byId = (id) => document.getElementById(id);
const titled = (name) => (titles.has(name) ? `${titles.get(name)} (${name})` : name);

// Children that are strings become text nodes, so a name is never read as markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.replaceChildren(...children.flat(2).filter((child) => child || child === 0));
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const show = (id, ...children) => fill(byId(id), {}, children);
const note = (text) => html("p", { class: "note" }, text);
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

// The pair sits left and right; each thing that joins them is a node on a path between the two.
function network(row) {
  const above = [
    ...row.mirnas.map(([name]) => ({ name, kind: "mirna", edges: ["similar", "known"] })),
    ...row.diseases.map(([name]) => ({ name, kind: "disease", edges: ["known", "similar"] })),
  ];
  const below = row.genes.slice(0, MOST_GENES_DRAWN).map((name) => ({ name, kind: "gene", edges: ["gene", "gene"] }));
  const [width, step, left, right] = [520, 34, 62, 458];
  const slots = [...above.slice(0, 5), null, ...above.slice(5), ...below];
  const level = (slot) => 30 + slot * step;
  const [centre, middle] = [width / 2, level(slots.indexOf(null))];
  const curve = (from, y, kind) =>
    svg("path", { class: kind, d: `M${from},${middle} C${(from + centre) / 2},${middle} ${from + (centre - from) * 0.1},${y} ${centre},${y}` });
  const node = (name, kind, x, y, end) =>
    svg("g", { class: end ? `${kind} end` : kind },
      svg("title", {}, titled(name)),
      svg("circle", { cx: x, cy: y, r: end ? 12 : 7 }),
      svg("text", { x, y: y + (end ? 28 : -11) }, shortened(titles.get(name) ?? name, end ? 17 : 40)));
  return svg("svg", { viewBox: `0 0 ${width} ${Math.max(level(slots.length - 1) + 14, middle + 38)}`, role: "img", "aria-label": "What joins the pair" },
    slots.map((one, slot) => one && [curve(left, level(slot), one.edges[0]), curve(right, level(slot), one.edges[1])]),
    svg("path", { class: "predicted", d: `M${left},${middle} H${right}` }),
    svg("text", { x: centre, y: middle - 7 }, "predicted"),
    slots.map((one, slot) => one && node(one.name, one.kind, centre, level(slot))),
    node(row.mirna, "mirna", left, middle, true),
    node(row.disease, "disease", right, middle, true));
}

function sideScores(row) {
  const line = ([value, percentile], at) =>
    html("tr", {},
      html("td", {}, data.partNames[at]),
      html("td", { class: "number" }, value),
      html("td", {}, html("div", { class: "meter", title: `above ${percentile}%` }, html("div", { style: `width:${percentile}%` }))));
  return [
    html("h3", {}, "The method's side scores"),
    note("A bar shows the share of this list's unknown pairs that score lower."),
    html("table", { class: "parts" }, row.parts.map(line)),
  ];
}

function showCandidate(row) {
  const paragraph = (heading, items) => [html("h3", {}, heading), html("p", {}, items.join("; ") || "None found.")];
  const similar = (found) => found.map(([name, value, kind]) => `${titled(name)} (${kind} ${value.toFixed(2)})`);
  show("detail",
    html("h2", {}, `${row.mirna} and ${titled(row.disease)}`),
    network(row),
    note(`Blue: ${mirnaLabel}s. Orange: ${diseaseLabel}s. Green: shared genes. Solid lines are known links, and dotted ones similarities.`),
    row.reports.length ? paragraph("Reported in", row.reports.map(([source, name]) => `${source}, as ${name}`)) : null,
    paragraph(`Similar ${mirnaLabel}s linked to this ${diseaseLabel}`, similar(row.mirnas)),
    paragraph(`Similar ${diseaseLabel}s linked to this ${mirnaLabel}`, similar(row.diseases)),
    paragraph(`Targets that are genes of this ${diseaseLabel}`, row.genes),
    row.parts.length ? sideScores(row) : null);
}

function tiles(list) {
  const size = list.rows.length;
  const tile = (count, caption) => html("div", {}, html("strong", {}, `${count} of ${size}`), caption);
  const [method, degree, chance] = list.tally;
  const unchecked = list.rows.filter((row) => row[FIELDS.indexOf("status")] === "unchecked").length;
  return html("div", { class: "tiles" },
    tile(method, `confirmed in this list${unchecked ? `; ${unchecked} unchecked` : ""}`),
    tile(degree.toFixed(1), "if ranked by degree, the number of known links"),
    tile(chance.toFixed(1), "if drawn by chance"));
}

function showList(list) {
  const forDisease = list.side === "disease";
  const partner = forDisease ? mirnaLabel : diseaseLabel;
  show("head",
    html("p", { class: "context" }, data.context),
    html("h1", {}, titled(list.subject)),
    html("p", {}, `The ${list.rows.length} best new ${partner}s. Known links, which are left out: ${list.known}.`),
    data.alerts.map((text) => html("p", { class: "alert" }, text)),
    list.tally ? tiles(list) : list.verdict && html("p", { class: "alert" }, list.verdict),
    list.remarks.map(note));
  const rows = list.rows.map((cells) => Object.fromEntries(FIELDS.map((name, at) => [name, cells[at]])));
  const columns = [
    ["Rank", "number", (row, at) => at + 1],
    [partner, "name", (row) => (forDisease ? row.mirna : titled(row.disease))],
    ["Score", "number", (row) => row.score],
    data.hasEvidence && ["Evidence", "", (row) => html("span", { class: `status ${row.status}` }, row.status)],
    data.hasArticles && ["Articles", "number", (row) => row.articles ?? "n/a"],
    ["Shared genes", "number", (row) => row.genes.length],
  ].filter(Boolean);
  const lines = rows.map((row, at) => {
    const line = html("tr", { tabindex: 0 }, columns.map(([, kind, cell]) => html("td", { class: kind }, cell(row, at))));
    line.onfocus = () => choose(at);
    line.onkeydown = (event) => {
      const next = lines[at + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
      if (next) event.preventDefault();
      next?.focus();
    };
    return line;
  });
  function choose(chosen) {
    lines.forEach((line, at) => (line.ariaCurrent = at === chosen ? "true" : null));
    showCandidate(rows[chosen]);
  }
  show("candidates",
    html("thead", {}, html("tr", {}, columns.map(([title, kind]) => html("th", { class: kind }, title)))),
    html("tbody", {}, lines));
  byId("detail").hidden = !rows.length;
  if (rows.length) choose(0);
}

function offerLists() {
  const words = byId("filter").value.toLowerCase().split(" ");
  const matches = (list) => words.every((word) => titled(list.subject).toLowerCase().includes(word));
  const options = data.lists.map((list, at) => matches(list) && html("option", { value: at }, titled(list.subject)));
  show("lists", options);
  if (options.some(Boolean)) showList(data.lists[byId("lists").value]);
}

byId("controls").hidden = data.lists.length < 2;
byId("filter").oninput = offerLists;
byId("lists").onchange = () => showList(data.lists[byId("lists").value]);
offerLists();
show("about",
  html("h2", {}, "How to read this"),
  note("Scores order the candidates; they are not probabilities. The networks show what makes a pair plausible in the data, not how the method reached its score."),
  data.hasEvidence && note("Confirmed: a source reports the pair. Unconfirmed: the sources have the disease but not the pair. Unchecked: no source has the disease. Much-studied miRNAs are reported for most diseases, so read a count beside degree's."),
  data.overall && [html("h3", {}, `All ${data.lists.length} lists`), note(data.overall)],
  data.coverage.length ? [html("h3", {}, "Coverage of the evidence"), data.coverage.map(note)] : null,
  data.notes.length ? [
    html("h3", {}, "Noted by the method"),
    html("table", {}, data.notes.map(([name, value]) => html("tr", {}, html("td", {}, name), html("td", { class: "number" }, value)))),
  ] : null);
