
// Everything from the report enters the page through el, as text nodes.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
for (const key of ["findings", "supports", "rows", "notes", "trusted", "tables"]) data[key] ??= [];

// inOrder spells out the marks that would make a browser show text in another order.
const inOrder = text => text.replace(/\p{Bidi_Control}/gu, mark => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  for (const child of children.flat(2)) if (child) node.append(typeof child === "string" ? inOrder(child) : child);
  return node;
}

const place = at => !at ? "" : at.line ? `${at.file}:${at.line}:${at.column}` : at.file;
const pre = text => text && el("pre", "", text);
const prose = text => text && text.split("`").map((part, i) => i % 2 ? el("code", "", part) : part);
const badge = verdict => el("span", `badge ${["ok", "baseline", "unknown", ...data.states ?? []].includes(verdict) ? verdict : ""}`, verdict);
const terms = pairs => pairs.filter(([, value]) => value).flatMap(([label, value]) => [el("dt", "", label), el("dd", "", value)]);

function show(id, title, ...children) {
  byId(id).append(el("h2", "", title), ...children);
  byId(id).hidden = false;
}

// paged fills a container a batch at a time, which keeps the page quick however long the list is.
function paged(container, items, draw, batch, list = el("div")) {
  let shown = 0;
  const more = el("button", "more");
  more.onclick = () => {
    list.append(...items.slice(shown, shown += batch).map(draw));
    more.textContent = `Show more (${items.length - shown} left)`;
    more.hidden = shown >= items.length;
  };
  container.replaceChildren(list, more);
  more.onclick();
  return container;
}

const tableLine = (tag, cells) => el("tr", "", cells.map(cell => el(tag, "", cell)));
const table = (header, rows) => el("table", "", tableLine("th", header), rows.map(cells => tableLine("td", cells)));

function drawFinding(finding) {
  const { change, path } = finding;
  const words = change?.diff?.map(span => el({ "-": "del", "+": "ins" }[span.op] ?? "span", "", span.text));
  return el("div", finding.known ? "finding known" : "finding",
    el("p", "", badge(finding.code), " ", finding.known && [badge("baseline"), " "], prose(finding.message)),
    el("dl", "", terms([
      ["where", pre(place(finding.location))],
      ["path", path?.length > 1 && pre(path.map(step => step.name).join(" → "))],
      ...(finding.sites ?? []).map(site => ["sorry", pre([place(site.location), site.goal].join("\n"))]),
      ["expected", pre(change?.expected)],
      ["actual", pre(change?.actual)],
      ["diff", words?.length && el("pre", "", words)],
      ["write", pre(finding.offer)],
      ["detail", pre(finding.detail)],
      ["fails", pre(finding.rows && finding.rows.slice(0, 20).join(", ") + (finding.rows.length > 20 ? ` and ${finding.rows.length - 20} more` : ""))],
      ["hint", prose(finding.hint)],
    ])));
}

const supportNames = row => (row.supports ?? []).map(i => data.supports[i].name);
const findingsOf = row => (row.findings ?? []).map(i => data.findings[i]);

function drawRow(row) {
  const node = el("details", "",
    el("summary", "", el("span", "name", row.name), el("code", "quiet", row.statement ?? row.lean ?? row.where ?? row.module), badge(row.verdict)));
  let filled = false;
  node.ontoggle = () => {
    if (filled) return;
    filled = true;
    node.append(el("dl", "", terms([
      ["statement", pre(row.statement)], ["kind", row.kind], ["module", pre(row.module)], ["where", pre(row.where)],
      ["evidence", row.evidence], ["rests on", pre(supportNames(row).join(", "))],
      ["in Lean", pre(row.lean)], ["uses", pre(row.uses?.map(used => data.rows[used].name).join(", "))],
      ["negative", row.negative], ["binding", pre(row.binding)],
    ])), paged(el("div"), findingsOf(row), drawFinding, 10));
  };
  return node;
}

const passes = row => row.verdict === "ok" || row.verdict === "baseline";
const rows = [...data.rows.filter(row => !passes(row)), ...data.rows.filter(passes)];
let chosen = null;

function searchText(row) {
  return row.searchText ??= [row.name, row.lean, row.module, row.statement, row.verdict, row.evidence, row.negative, row.binding,
    ...supportNames(row), ...findingsOf(row).map(finding => finding.code)].join(" ").toLowerCase();
}

function listRows() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean), verdict = byId("verdict").value;
  const matches = rows.filter(row =>
    (!verdict || row.verdict === verdict) && (!chosen || chosen.has(row)) && words.every(word => searchText(row).includes(word)));
  byId("count").textContent = `${matches.length} of ${rows.length}`;
  paged(byId("list"), matches, drawRow, 50);
}

function choose(label, members) {
  chosen = members && new Set(members);
  Object.assign(byId("chosen"), { hidden: !members, textContent: `${label} ×` });
  listRows();
  byId("rows").scrollIntoView();
}

byId("facts").append(...terms(data.facts.map(fact => [fact.label, fact.value])));
if (data.claim) {
  show("claim", data.claim.holds ? "Claim" : "Claim that does not hold", el("p", "", prose(data.claim.sentence)));
}
if (data.loose > 0) {
  const loose = data.findings.slice(0, data.loose).sort((a, b) => !!a.known - !!b.known);
  show("findings", data.command === "blueprint" ? "Findings" : "Root causes", paged(el("div"), loose, drawFinding, 5));
}
if (data.states) {
  const legend = data.states.map(state => [state, rows.filter(row => row.verdict === state).length]).filter(([, n]) => n).map(([state, n]) => [badge(state), ` ${n} `]);
  show("graph", "Graph", el("p", "legend", legend), el("p", "quiet", "Each node is below those that it uses. Point at one for its edges, and choose it to list it with those."), drawGraph(data.rows, choose));
}
for (const { title, header, rows } of data.tables) {
  show("tables", title[0].toUpperCase() + title.slice(1), paged(el("div"), rows, cells => tableLine("td", cells), 10, table(header, [])));
}
const picture = drawPicture(rows, data.supports, choose);
if (picture) {
  byId("picture").append(picture);
  byId("picture").hidden = false;
}
if (rows.length > 0) {
  const counts = new Map();
  for (const row of rows) counts.set(row.verdict, (counts.get(row.verdict) ?? 0) + 1);
  byId("verdict").append(new Option("Every verdict", ""), ...[...counts].map(([verdict, n]) => new Option(`${verdict} (${n})`, verdict)));
  byId("search").oninput = byId("verdict").onchange = listRows;
  byId("chosen").onclick = () => choose("", null);
  byId("rows").hidden = false;
  listRows();
}
if (data.coverage) {
  show("coverage", "Coverage", el("p", "quiet", data.coverage.caveat), table(["Criterion", "Status", "Says", "By"],
    (data.coverage.criteria ?? []).map(c => [c.id, c.status, c.says, c.status === "waived" ? `${c.waiver_kind}: ${c.waiver_reason}` : c.rows?.join(", ")])));
}
if (data.trusted.length > 0) {
  show("trusted", "Trusted base", el("p", "quiet", "Other code runs in the place of these definitions."), table(["Definition", "Why", "Where", "Reached by"],
    data.trusted.map(t => [t.name, t.reason, place(t.location), t.rows.length > 5 ? `${t.rows.length} rows` : t.rows.join(", ")])));
}
if (data.notes.length > 0) {
  show("notes", "Notes", paged(el("div"), data.notes, note => el("p", "", el("code", "quiet", place(note.location)), " ", prose(note.message)), 20));
}
