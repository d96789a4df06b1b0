// Every metric of a run, and which classes were confused.
import { changed, here, link, narrow } from "./browse-address.js";
import { isolated, joined, select, set, tag, words } from "./browse-parts.js";
import { element } from "./page.js";

const TONES = { met: "choice", unproven: "warning" };
const head = (content, kind = "", scope = "col") => set(element("th", kind, content), { scope });
// A wide table scrolls in its box, so the keyboard must be able to reach it.
const scrolling = (table) => set(element("div", "wide", table), { tabIndex: 0 });

function figure({ score, interval, meets }) {
  const w = words();
  return element("td", "", element("strong", "", score ? isolated(score) : w.marks.unmeasured), " ",
    meets && tag(w.meets[meets], TONES[meets] ?? "bad"), interval && element("small", "", w.between(...interval)));
}

// `shown` are the rows of the candidates to show.
export function metricTable(verdict, shown) {
  const w = words();
  const line = (own) => element("tr", own.name === verdict.metric ? "choice" : "",
    head([
      verdict.metrics?.includes(own.name) ? link(changed({ metric: own.name, page: null }), "", isolated(own.label)) : isolated(own.label),
      element("small", "", joined([
        own.name === verdict.metric && w.decides,
        own.limit ? element("span", "", w.limit, " ", set(element("bdi", "", own.limit), { dir: "ltr" })) : own.falling && w.lessIsBetter,
        own.grader && isolated(own.grader),
      ])),
    ], "", "row"),
    shown.map((row) => figure(own.scores[verdict.scores.indexOf(row)])));
  return scrolling(element("table", "metrics",
    element("thead", "", element("tr", "", head(w.metric), shown.map((row) => head(isolated(row.candidate))))),
    element("tbody", "", verdict.measures.map(line))));
}

export function confusion(matrix, candidates) {
  const w = words();
  const cell = ({ key, n, share, right }) => {
    if (!n) return element("td");
    const node = link(changed({ cell: key, confused: matrix.candidate, page: null, show: null }), right ? "right" : "wrong", n.toLocaleString("en"));
    node.style.setProperty("--share", `${12 + 38 * share}%`);
    return element("td", "", set(node, { id: `cell-${key}`, ariaCurrent: here().get("cell") === key ? "true" : null }));
  };
  const whose = select("confused", w.candidate, matrix.candidate, candidates.map((name) => [name, name]), (confused) => narrow({ confused, cell: null }));
  whose.querySelector("option").remove();
  return [
    element("p", "soft note", w.confusionNote, matrix.classes > matrix.rows.length && [" ", w.someClasses(matrix.rows.length, matrix.classes)]),
    candidates.length > 1 && whose,
    scrolling(element("table", "matrix",
      element("thead", "", element("tr", "", head(w.reference), matrix.rows[0].cells.map((_, n) => head(n < matrix.rows.length ? n + 1 : w.otherClass)))),
      element("tbody", "", matrix.rows.map((row, n) => element("tr", "", head([`${n + 1}. `, isolated(row.name)], "", "row"), row.cells.map(cell)))))),
  ];
}
