// One item: the request, the reference, and every candidate's answer with the reason for its grade.
import { ask, changed, link } from "./browse-address.js";
import { disputePanel } from "./browse-dispute.js";
import { boxed, isolated, keyHelp, mark, set, shownValue, slice, tag, words } from "./browse-parts.js";
import { judgeNote, tags } from "./browse-verdict.js";
import { conversation, passageList } from "./conversation.js";
import { textOf, writtenButton } from "./markdown.js";
import { directed, element } from "./page.js";
import { partsOf, result } from "./turns.js";

const FOLDED = 160;
const MOST_TALLIED = 6;
const MOST_IN_A_ROW = 4;

const card = (title, kind, ...content) => element("div", `card ${kind}`, element("small", "", isolated(title)), content);
const listAddress = (item) => changed({ item: null, page: item.among?.page > 1 && item.among.page });

function steps(item) {
  const w = words();
  const step = (id) => (item.among[id] ? set(link(changed({ item: item.among[id] }), "button plain", w[id]), { id }) : element("span", "button plain", w[id]));
  return element("nav", "row", item.among && [step("previous"), element("span", "soft", w.place(item.among.place, item.among.total)), step("next")]);
}

function question(item) {
  const w = words();
  if (item.sealed) return card(w.sealedItem, "sealed", element("p", "", w.sealedWhy));
  return [
    conversation(item, { show: boxed }),
    !item.messages.length && element("div", "card earlier soft", w.noText),
    item.choices.length > 0 && card(w.choices, "", element("ul", "choices", item.choices.map(([text, right]) =>
      element("li", "", directed(text), right && mark({ mark: "right" }))))),
    item.rubric && card(w.rubric, "earlier", boxed(item.rubric)),
    item.fields.length > 0 && set(element("details", "", element("summary", "", w.fields),
      item.fields.map(([name, text]) => card(name, "earlier", boxed(text)))), { id: "fields" }),
  ];
}

function reference(item) {
  const w = words();
  if (item.sealed) return null;
  return card(w.reference, "review reference", item.references.length
    ? item.references.map((text, n) => [n > 0 && element("small", "", w.or), boxed(text)]) : element("p", "soft", w.noReference));
}

function explanation(own, judged) {
  const w = words();
  const row = (title, text, dir) => text && [element("dt", "", title), element("dd", "", boxed(text, dir))];
  const byJudge = judged && ["scored", "judge_error"].includes(own.status);
  const why = own.status.endsWith("error") ? w.error : byJudge ? w.reasoning : w.why;
  // A scorer's sentence is English however much Arabic it quotes, so its first word decides.
  const reason = row(why, own.reason, byJudge ? null : "auto");
  const read = own.steps.length && !byJudge ? null : own.extracted;
  const rows = own.jurors.length
    ? [own.status !== "scored" && reason, own.jurors.map((juror) => row(isolated(juror.judge), `${juror.said}\n${shownValue(juror.reason)}`))]
    : [row(byJudge ? w.ruled : w.readAs, own.output?.blocks || own.extracted !== own.output?.trim() || byJudge ? read : null), reason];
  const list = element("dl", "why", rows);
  return list.childElementCount > 0 && list;
}

// Repeats that came out alike are shown once.
function alike(tries) {
  const groups = Map.groupBy(tries, (own) => JSON.stringify({ ...own, repeat: 0, latency: 0 }));
  return [...groups.values()].map((group) => ({ ...group[0], repeats: group.map((own) => own.repeat) }));
}

function attempt(own, item, several) {
  const w = words();
  const output = own.hidden ? !item.sealed && element("p", "soft", w.quotesSealed)
    : own.output ? boxed(own.output) : own.status !== "error" && element("p", "soft", w.noOutput);
  return element("div", "try",
    element("div", "row", several && [mark({ mark: own.mark, score: own.score, status: "scored" }), element("small", "", w.tries(own.repeats))],
      own.status !== "scored" && tag(w.statuses[own.status], own.status === "unread" ? "" : "warning")),
    own.steps?.length ? trajectory(own.steps) : output, !own.hidden && explanation(own, item.judge), otherGrades(own.others), retrieved(own.retrieved ?? []));
}

// A tool's result and the system message are long, and seldom the point, so they are folded.
function step(turn) {
  const w = words();
  const title = turn.role === "tool" ? [w.toolResult, " ", isolated(turn.result_of ?? "")] : w.speakers[turn.role];
  if (["tool", "system"].includes(turn.role) && textOf(turn.content).length > FOLDED) {
    return element("li", turn.role, element("details", "", element("summary", "", title),
      turn.role === "tool" ? result(textOf(turn.content)) : boxed(turn.content)));
  }
  return element("li", turn.role, element("small", "", title), turn.content && boxed(turn.content), partsOf(turn));
}

const trajectory = (turns) => element("ol", "steps", turns.map(step));

const otherGrades = (others) => others.length > 0 && element("dl", "why grades", others.map((own) => [
  element("dt", "", mark({ ...own, status: "scored" }), " ", isolated(own.metric)),
  element("dd", "", own.reason && boxed(own.reason, "auto")),
]));

const retrieved = (passages) => passages.length > 0 && element("details", "passages",
  element("summary", "", words().retrieved(passages.length)),
  passageList(passages, boxed));

function answer(own, item) {
  const latency = own.tries.length === 1 && item.candidates.length <= MOST_IN_A_ROW && own.tries[0].latency;
  return element("article", `card answer ${own.mark}`,
    element("header", "", element("h3", "", isolated(own.candidate)), latency && element("small", "", isolated(latency)), mark(own, { worded: true })),
    element("div", own.tries.some((each) => each.steps?.length > 1) ? "trials" : "",
      alike(own.tries).map((each) => attempt(each, item, own.tries.length > 1))));
}

// A few keep their places from item to item. Among many, the failures come first.
function answers(item) {
  const many = item.candidates.length > MOST_IN_A_ROW;
  const order = (own) => (many ? ["wrong", "part", "unmeasured", "right"].indexOf(own.mark) : 0);
  return element("div", `answers ${many ? "many" : ""}`,
    item.candidates.toSorted((a, b) => order(a) - order(b)).map((own) => answer(own, item)));
}

// When most candidates agree on another answer, the reference is the first suspect.
function tally(item) {
  const read = item.candidates.flatMap((own) => own.tries).filter((own) => own.extracted && own.extracted.length < 80);
  const groups = [...Map.groupBy(read, (own) => own.extracted).values()].sort((a, b) => b.length - a.length);
  return !item.judge && item.candidates.length > MOST_IN_A_ROW && groups.length < read.length && element("div", "row tallies",
    groups.slice(0, MOST_TALLIED).map((group) => tag([mark(group[0]), " ", isolated(group[0].extracted), " ", element("b", "", isolated(`×${group.length}`))])));
}

export const itemView = {
  async *load(params) {
    yield await ask("item", params);
  },

  trail: (item) => [[listAddress(item), item.run.benchmark], [null, item.id]],

  parts(item) {
    const w = words();
    const { dispute, among, ...fixed } = item;
    const total = item.run.candidates.length;
    return {
      top: [fixed, among, location.search, () => element("div", "heading",
        element("div", "", element("h1", "", w.item, " ", isolated(item.id)), element("div", "row",
          tag(w.run(item.run.run)), tags(item.run), item.slices.map((pair) => tag(slice(pair))))),
        steps(item))],
      question: [fixed, () => question(item)],
      key: [fixed, dispute, () => [reference(item), disputePanel(item)]],
      answers: [fixed, () => [
        element("div", "above-answers", element("h2", "", w.answers, item.metric && [" · ", isolated(item.metric)]), writtenButton()),
        judgeNote(item.judge), tally(item), answers(item),
        item.candidates.length < total && element("p", "", link(changed({ only: null }), "more", w.allCandidates(total))),
        keyHelp([["K J", w.keys.items], ["D", w.keys.dispute], ["U", w.keys.up]]),
      ]],
    };
  },
};
