// One run: its verdict, then its items with their filters.
import { ask, changed, here, link, narrow } from "./browse-address.js";
import { confusion, metricTable } from "./browse-metrics.js";
import { isolated, joined, keyHelp, mark, names, pager, said, select, set, shownValue, SIGNS, slice, tag, words } from "./browse-parts.js";
import { facts, featured, headline, judgeNote, reason, scoreTable, tags } from "./browse-verdict.js";
import { element } from "./page.js";

const MOST_SCORES = 6;
const MOST_NAMED = 4;
const TYPING_PAUSE = 250;
// An address has room for about this many characters, which are enough to find a longer text by.
const LONGEST_SEARCH = 600;

function folded(id, title, open, ...content) {
  return set(element("details", "", element("summary", "", title), ...content), { id, open });
}

function verdictCard({ verdict }) {
  const w = words();
  const shown = featured(verdict, verdict.scores.length > MOST_SCORES + 2 ? MOST_SCORES : Infinity);
  const filters = !verdict.members.length;
  const list = (texts) => element("ul", "", texts.map((text) => said("li", text)));
  const table = scoreTable(verdict, verdict.scores, { filters, expenses: true });
  verdict.scores.forEach((row, n) => table.tBodies[0].rows[n].classList.toggle("rest", !shown.includes(row)));
  const ticked = verdict.scores.some((row) => !shown.includes(row) && here().getAll("only").includes(row.candidate));
  return element("section", `card verdict ${verdict.status}`,
    headline(verdict, "h2"), reason(verdict), judgeNote(verdict.judge, verdict.grader), verdict.scorer !== "votes" && table,
    shown.length < verdict.scores.length && folded("rest", w.allCandidates(verdict.scores.length), ticked),
    filters && verdict.scores.length > 2 && element("small", "", w.tickNote),
    verdict.measures.length > 0 && folded("metrics", w.everyMetric, verdict.metric !== null, metricTable(verdict, shown)),
    verdict.warnings.length > 0 && folded("caveats", w.caveats(verdict.warnings.length), true, list(verdict.warnings)),
    verdict.notes.length > 0 && folded("notes", w.notes, false, list(verdict.notes)));
}

function searchBox() {
  const w = words();
  const box = set(element("input"), { id: "search", type: "search", dir: "auto", autocomplete: "off", placeholder: w.search, ariaLabel: w.search, value: here().get("q") ?? "" });
  let timer;
  // A word typed letter by letter is one step back, not several.
  const search = (q) => box.isConnected && narrow({ q }, { replace: here().has("q") && q !== "" });
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE, [...box.value].slice(0, LONGEST_SEARCH).join(""));
  });
  return box;
}

function filters({ verdict }) {
  const w = words();
  const params = here();
  const candidates = verdict.scores.map((row) => [row.candidate, row.candidate]);
  const field = (key, label, options, more = {}) =>
    select(`filter-${key}`, label, params.get(key), options, (value) => narrow({ [key]: value, ...(value ? {} : more) }));
  const order = field("sort", w.sort, Object.entries(w.orders));
  order.querySelector("option").textContent = w.asRun;
  const metric = field("metric", w.gradedBy, verdict.metrics.map((name) => [name, name]));
  metric.querySelector("option").remove();
  return element("div", "filters", verdict.metrics.length > 1 && metric,
    verdict.slices.map(({ by, name, values, labels }) => field(`slice.${by}`, name, values.map((value, n) => [value, shownValue(labels[n])]))),
    field("status", w.status, verdict.statuses.map((status) => [status, w.statuses[status]]), { of: null }),
    params.has("status") && field("of", w.statusOf, candidates),
    field("wrong", w.wrongBy, candidates), field("right", w.rightBy, candidates), order);
}

function tabs({ counts }, run) {
  const w = words();
  const current = here().get("show") ?? "all";
  const filtered = [...here().keys()].some((key) => !["run", "page", "show"].includes(key));
  return element("nav", "tabs",
    Object.entries(counts).map(([show, n]) => set(
      link(changed({ show: show !== "all" && show, page: null }), "", w.groups[show], element("span", "count", n.toLocaleString("en"))),
      { id: `show-${show}`, ariaCurrent: show === current ? "true" : null })),
    filtered && set(link(`?run=${run.run}`, "clear", w.clear), { id: "clear" }));
}

function line(item) {
  const w = words();
  const title = item.sealed ? [tag(w.sealedValue, "sealed"), " ", isolated(item.id)] : isolated(item.request || item.id);
  const measured = item.marks.filter((own) => own.mark !== "unmeasured").length;
  const right = item.marks.filter((own) => own.mark === "right").length;
  const found = item.found_in.length > 3 ? w.candidates(item.found_in.length) : names(item.found_in);
  return element("tr", "",
    set(element("th", "",
      set(link(changed({ item: item.item, page: null }), "stop", title), { id: `item-${item.item}` }),
      element("small", "",
        item.dispute && [tag(w.disputeStates[item.dispute], "warning"), " "],
        joined([
          item.request && isolated(item.id),
          item.reference && element("span", "", w.referenceShort, " ", element("b", "", isolated(item.reference))),
          ...item.slices.slice(0, 1).map(slice),
          item.found_in.length > 0 && element("span", "found", w.foundIn, " ", found),
        ]))), { scope: "row" }),
    item.marks.length > MOST_NAMED && element("td", "tally", measured > 0 && isolated(`${right}/${measured}`)),
    item.marks.map((own) => element("td", "cell", mark(own, { narrow: item.marks.length > MOST_NAMED }))));
}

function table(list) {
  const w = words();
  if (!list.total) return element("div", "card empty soft", w.noItems);
  const many = list.candidates.length > MOST_NAMED;
  const head = (kind, content) => set(element("th", kind, content), { scope: "col" });
  return element("div", "card list", element("table", `items ${many ? "many" : ""}`,
    element("thead", "", element("tr", "", head("", w.request), many && head("tally", w.marks.right),
      list.candidates.map((name) => head("cell", set(element("span", "", isolated(name)), { title: name }))))),
    element("tbody", "", list.items.map(line))));
}

function legend() {
  const w = words();
  return element("p", "keys soft", Object.entries(SIGNS).filter(([kind]) => kind !== "part")
    .map(([kind, sign]) => element("span", "", element("span", `mark ${kind}`, sign), " ", w.marks[kind])),
  element("span", "", element("b", "", "!"), " ", w.notGraded));
}

export const runView = {
  async *load(params) {
    const run = await ask("run", { run: params.get("run") });
    yield { run, list: run.kind === "suite" ? null : await ask("items", params) };
  },

  trail: ({ run }) => [[null, run.benchmark]],

  parts({ run, list }) {
    const w = words();
    const changes = run.since && set(link(`?run=${run.run}&since=${run.since}`, "button plain", w.changedSince(run.since)), { id: "changes" });
    const top = () => [element("div", "title", element("h1", "", isolated(run.benchmark)), tags(run), changes), facts(run), verdictCard(run)];
    const members = () => [element("h2", "", w.members), element("div", "row",
      run.verdict.members.map((own) => link(`?run=${own.run}`, "button stop", isolated(own.benchmark))))];
    if (!list) return { top: [run, top], members: [run, members] };
    const search = document.getElementById("search");
    // The box is left alone while it is typed in.
    if (search && search !== document.activeElement) search.value = here().get("q") ?? "";
    return {
      top: [run, changed({ q: null, page: null }), top],
      confusion: [list.confusion, location.search, () => list.confusion
        && element("section", "card", folded("matrix", w.confusion, here().has("cell"), confusion(list.confusion, run.candidates)))],
      finder: [run.run, () => [element("h2", "", w.itemsTitle), searchBox()]],
      filters: [run, changed({ q: null, page: null }), () => filters(run)],
      list: [list, location.search, () => [
        tabs(list, run),
        run.verdict.sealed > 0 && element("p", "soft note", w.sealedNote(run.verdict.sealed)),
        judgeNote(list.judge), table(list), pager(list), legend(),
        keyHelp([["/", w.keys.search], ["J K", w.keys.move], ["Enter", w.keys.open], ["P N", w.keys.pages], ["U", w.keys.up]]),
      ]],
    };
  },
};
