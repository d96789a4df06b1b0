// Two runs: what was changed, the gap in each metric, and the items that were fixed and broken.
import { ask, changed, link, narrow } from "./browse-address.js";
import { boxed, isolated, joined, keyHelp, pager, said, select, set, tag, words } from "./browse-parts.js";
import { translationNote } from "./browse-verdict.js";
import { directed, element } from "./page.js";

const TONES = { better: "choice", worse: "bad" };
const ltr = (text) => set(element("bdi", "", text), { dir: "ltr" });
const head = (content, scope = "col") => set(element("th", "", content), { scope });

function top(diff) {
  const w = words();
  const others = diff.runs.filter((id) => id !== diff.run).map((id) => [`${id}`, w.run(id)]);
  const since = select("since", w.against, `${diff.since}`, others, (id) => narrow({ since: id, of: null, metric: null, show: null }));
  since.querySelector("option").remove();
  return [
    element("div", "heading",
      element("div", "", element("h1", "", w.changes), element("p", "soft facts", joined([isolated(diff.benchmark), w.fromTo(diff.since, diff.run), w.items(diff.shared)]))),
      since),
    element("section", `card verdict ${diff.status}`,
      said("h2", diff.headline), said("p", diff.reason), translationNote(),
      gaps(diff),
      diff.warnings.length > 0 && set(element("details", "", element("summary", "", w.caveats(diff.warnings.length)),
        element("ul", "", diff.warnings.map((text) => said("li", text)))), { id: "caveats", open: true })),
  ];
}

function gaps(diff) {
  const w = words();
  const several = new Set(diff.gaps.map((gap) => gap.candidate)).size > 1;
  const count = (gap, show) => element("td", "", gap[show] ? link(changed({ of: gap.candidate, metric: gap.metric, show, page: null }), "", gap[show].toLocaleString("en")) : "0");
  const line = (gap) => element("tr", gap.candidate === diff.of && gap.metric === diff.metric ? "choice" : "",
    head([isolated(gap.metric), several && element("small", "", isolated(gap.candidate))], "row"),
    element("td", "", element("strong", "", ltr(gap.gap)), " ", tag(w.directions[gap.direction], TONES[gap.direction]),
      gap.interval && element("small", "", gap.interval)),
    count(gap, "fixed"), count(gap, "broken"), gap.scores.map((score) => element("td", "", ltr(score))));
  return set(element("div", "wide", element("table", "metrics",
    element("thead", "", element("tr", "", [w.metric, w.change, w.fixed, w.broken, w.run(diff.since), w.run(diff.run)].map((title) => head(title)))),
    element("tbody", "", diff.gaps.map(line)))), { tabIndex: 0 });
}

export function edit({ what, values, lines = [], note }) {
  const kinds = { "+": "added", "-": "removed" };
  const shown = values?.map((value, n) => `${"-+"[n]} ${value ?? words().none}`) ?? lines;
  return element("div", "edit", said("small", what), note && said("p", note),
    shown.map((line) => element("div", kinds[line[0]] ?? "", element("b", "", line[0]), directed(line.slice(2)))));
}

function item(own, diff) {
  const w = words();
  const side = ({ score, output, reason }, n) => element("div", `card answer ${(diff.show === "fixed") === (n === 1) ? "right" : "wrong"}`,
    element("header", "", element("h3", "", w.run([diff.since, diff.run][n])), element("strong", "", ltr(score))),
    output !== null && (output ? boxed(output) : element("p", "soft", w.noOutput)),
    reason && element("div", "why", boxed(reason, "auto")));
  return element("article", "card change",
    set(link(`?${new URLSearchParams({ run: diff.run, item: own.item })}`, "stop more", w.item, " ", isolated(own.id)), { id: `item-${own.item}` }),
    own.request === null ? element("p", "", tag(w.sealedItem, "sealed")) : boxed(own.request),
    own.references.length > 0 && element("div", "why", element("small", "", w.reference), boxed(own.references.join("\n"))),
    element("div", "answers", own.sides.map(side)));
}

function list(diff) {
  const w = words();
  const gap = diff.gaps.find((own) => own.candidate === diff.of && own.metric === diff.metric);
  const tab = (show) => set(link(changed({ show, page: null }), "", w[show], element("span", "count", gap[show].toLocaleString("en"))),
    { id: `show-${show}`, ariaCurrent: show === diff.show ? "true" : null });
  return [
    element("h2", "", joined([isolated(diff.of), isolated(diff.metric)])),
    element("nav", "tabs", tab("broken"), tab("fixed")),
    diff.items.map((own) => item(own, diff)),
    !diff.total && element("div", "card empty soft", w.noItems),
    pager(diff), keyHelp([["J K", w.keys.move], ["Enter", w.keys.open], ["P N", w.keys.pages], ["U", w.keys.up]]),
  ];
}

export const diffView = {
  async *load(params) {
    yield await ask("diff", params);
  },

  trail: (diff) => [[`?run=${diff.run}`, diff.benchmark], [null, words().changes]],

  parts(diff) {
    const w = words();
    return {
      top: [{ ...diff, items: null }, () => top(diff)],
      edits: [diff.edits, () => [element("h2", "", w.edits), element("div", "card", diff.edits.length ? diff.edits.map(edit) : element("p", "soft", w.noEdits))]],
      list: [diff, () => list(diff)],
    };
  },
};
