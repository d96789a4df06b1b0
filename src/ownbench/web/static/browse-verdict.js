// A run's heading, verdict and scores.
import { changed, here, link, narrow } from "./browse-address.js";
import { isolated, joined, said, set, tag, words } from "./browse-parts.js";
import { element, language } from "./page.js";

const SIGNS = { winner: "★", equivalent: "≈", provisional: "?", none: "∅" };

export function tags(run) {
  const w = words();
  return [
    tag(run.kind === "import" ? [w.kinds.import, " ", isolated(run.tool)] : w.kinds[run.kind]),
    run.version && tag(w.version(run.version)),
    run.half && tag(w.halves[run.half], run.half === "sealed" ? "sealed" : ""),
  ];
}

export function facts(run, { protocol = true } = {}) {
  const w = words();
  const when = new Date(run.started).toLocaleString(`${language === "ar" ? "ar" : "en-GB"}-u-nu-latn`, { dateStyle: "medium", timeStyle: "short" });
  const verdict = run.verdict;
  return element("p", "soft facts", joined([
    w.run(run.run), set(element("time", "", when), { dateTime: run.started }),
    verdict && w.items(verdict.items), w.candidates(run.candidates.length),
    verdict?.repeats > 1 && w.repeats(verdict.repeats),
    verdict && run.kind !== "suite" && element("span", "", verdict.metric ? w.decidedBy : w.scorer, " ", isolated(verdict.metric ?? verdict.scorer)),
    protocol && element("span", "", w.protocol, " ", element("code", "", verdict?.metric ? verdict.protocol : run.protocol)),
  ]));
}

export function headline(verdict, name = "p") {
  const text = verdict.scorer === "votes" ? words().forVotes : words().verdicts[verdict.status](verdict.choice && isolated(verdict.choice));
  const sign = set(element("span", "sign", SIGNS[verdict.status]), { ariaHidden: "true" });
  return element(name, `headline ${verdict.status}`, sign, element("span", "", text));
}

export function reason(verdict) {
  if (verdict.scorer === "votes") return null;
  return [said("p", verdict.reason), translationNote()];
}

export const translationNote = () => words().translated && element("small", "", words().translated);

export const judgeNote = (label, grader = "judge") => label && element("p", "soft judged", words().judged[grader], " ", label);

const between = ([low, high]) => words().between(low, high);

// Every bar of a run has the same axis, from the lowest score to the highest.
function bar({ span }, kind) {
  if (!span) return null;
  const [low, value, high] = span.map((share) => share * 100);
  const [range, point] = [element("span", "range"), element("span", "point")];
  set(range.style, { insetInlineStart: `${low}%`, width: `${high - low}%` });
  point.style.insetInlineStart = `${value}%`;
  return set(element("span", `bar ${kind}`, range, point), { ariaHidden: "true" });
}

function failures(row) {
  const w = words();
  const address = (status) => changed({ status, of: row.candidate, page: null, show: null });
  return [
    Object.entries(row.statuses).filter(([status]) => status !== "scored")
      .map(([status, n]) => link(address(status), "tag", `${w.statuses[status]}: ${n.toLocaleString("en")}`)),
    row.extremes && element("small", "", w.extremes(between(row.extremes))),
  ];
}

function tick(row, all) {
  const only = here().getAll("only");
  const box = set(element("input"), { type: "checkbox", id: `only-${all.indexOf(row)}`, checked: only.includes(row.candidate) });
  box.addEventListener("change", () => {
    const others = here().getAll("only").filter((name) => name !== row.candidate);
    narrow({ only: box.checked ? [...others, row.candidate] : others });
  });
  return box;
}

export function scoreTable(verdict, rows, { filters = false, expenses = false } = {}) {
  const w = words();
  const faults = filters && rows.some((row) => Object.keys(row.statuses).some((status) => status !== "scored"));
  const head = (text, kind = "") => set(element("th", kind, text), { scope: "col" });
  const line = (row) => {
    const kind = row.candidate === verdict.choice ? "choice" : verdict.tied_with.includes(row.candidate) ? "tied" : "";
    const name = [isolated(row.candidate), " ", kind && tag(w[kind], kind),
      row.ineligible.length > 0 && set(tag(w.ineligible, "warning"), { title: row.ineligible.join("; ") })];
    return element("tr", kind,
      element("td", "rank soft", isolated(row.rank)),
      set(element("th", "", filters && verdict.scores.length > 2 ? element("label", "", tick(row, verdict.scores), element("span", "", name)) : name), { scope: "row" }),
      element("td", "figure", element("strong", "", row.score ? isolated(row.score) : w.marks.unmeasured), " ",
        row.score && element("span", "soft", row.interval ? between(row.interval) : w.unbounded),
        row.score && row.n !== verdict.items && element("small", "", w.items(row.n))),
      element("td", "plot", bar(row, kind)),
      expenses && row.expenses.map(([value, range], n) => element("td", "expense",
        element("span", "soft name", verdict.expenses[n], " "), isolated(value), range && element("small", "", range))),
      faults && element("td", "faults", failures(row)));
  };
  return element("table", "scores",
    element("thead", "", element("tr", "", head(w.rank, "rank"), head(w.candidate), head(w.score, "figure"), element("td", "plot"),
      expenses && verdict.expenses.map((title) => head(title, "expense")), faults && head(w.failures, "faults"))),
    element("tbody", "", rows.map(line)));
}

// The best few, and the choice wherever it stands.
export const featured = (verdict, most) => verdict.scores.filter((row, n) => n < most || row.candidate === verdict.choice);
