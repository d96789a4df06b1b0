// An item as cards. Those of the class "judged" are what the answer is about.
import { conversation, passageList } from "./conversation.js";
import { reviewCards, reviewName } from "./label-review.js";
import { rendered, textOf } from "./markdown.js";
import { element, language } from "./page.js";
import { WORDS } from "./words.js";

export const card = (title, text, kind = "", extra = null) =>
  element("div", `card ${kind}`, element("small", "", element("bdi", "", title)), rendered(text), extra);

export function optionName(kind, value) {
  const words = WORDS[language];
  if (kind === "vote") return words.votes[value];
  if (kind === "pairwise") return words[value];
  return kind === "grade" ? words.grades[value] ?? value : value;
}

// A click in words: the label that it gave, or what else it did.
export function clickName(kind, { action, value, item }) {
  if (kind === "review" && action === "label") return reviewName(value, item);
  return ["label", "adjudicate"].includes(action) ? optionName(kind, textOf(value)) : WORDS[language].did[action];
}

// Each turn's two answers stand level, under the request that they answer.
function sideCards({ sides: [a, b], follow_ups: followUps, retrieved = [] }, words) {
  // A refusal ends a conversation early.
  const turns = [...Array(Math.max(a.length, b.length)).keys()];
  const found = (passages) => passages?.length > 0 && element("details", "", element("summary", "", words.retrieved(passages.length)), passageList(passages));
  const side = (name, own, n, turn) => card(name, own[turn], "side judged", turn === own.length - 1 && found(retrieved[n]));
  return turns.flatMap((turn) => [
    turn > 0 && card(words.speakers.follow_up, followUps[turn - 1], "request"),
    element("div", "pair", side(words.a, a, 0, turn), side(words.b, b, 1, turn)),
  ]);
}

function answerCards(item, words) {
  const titled = ([title, text]) => card(words.titles[title] ?? title, text, title === "Answer" ? "review judged" : "earlier");
  return [...conversation(item), ...(item.material ?? []).map(titled), ...(item.sides ? sideCards(item, words) : [])];
}

function labelCards({ kind, item }, words, startFrom) {
  const editable = (text) => kind === "reference" && text && startFrom(textOf(text));
  const opinion = (own) => (kind === "reference" && own.action === "label"
    ? card(own.who, own.value, "review", [own.note && element("div", "soft", rendered(own.note)), editable(own.value)])
    : card(own.who, withNote(kind, own), "review"));
  const earlier = (own) => card(own.action === "adjudicate" ? words.earlierRuling(own.who) : own.who, withNote(kind, own), "earlier history");
  return [
    ...conversation(item, { kind: "judged" }),
    ...Object.entries(item.fields).map(([name, text]) => card(name, text, "earlier")),
    item.pair && element("div", "pair", card(words.a, item.pair[0], "judged"), card(words.b, item.pair[1], "judged")),
    item.reply && card(words.reply, item.reply, "review judged"),
    ...(item.flags ?? []).map((own) => card(words.flaggedBy(own.who), own.note || words.noNote, "flagged judged", element("small", "", words.afterFlag))),
    ...(item.references ?? []).map((text) => card(words.current, optionName(kind, text), "review", editable(text))),
    item.review && card(words.proposed, item.review, "review judged"),
    !item.review && item.suggestion && card(words.suggestion, item.suggestion, "earlier", editable(item.suggestion)),
    item.dispute && element("div", "pair",
      ...item.dispute.references.map((text) => card(words.current, optionName(kind, text), "review", editable(text))),
      card(words.disputedBy(item.dispute.who), item.dispute.reason, "review")),
    item.opinions && element("div", "pair", ...item.opinions.map(opinion)),
    ...item.history.map(earlier),
  ];
}

const withNote = (kind, click) => [clickName(kind, click), click.note].filter(Boolean).join("\n");

// `startFrom` makes the button that copies a text into the answer's field.
export function itemCards(state, startFrom) {
  const words = WORDS[language];
  const { item } = state;
  const cards = item.answers ? reviewCards(item, card) : item.sides || item.material ? answerCards(item, words) : labelCards(state, words, startFrom);
  if (item.answer) {
    const title = state.adjudicates ? words.ruledBy(item.answer.who) : words.yourAnswer;
    cards.push(card(title, withNote(state.kind, item.answer), "answered judged"));
  }
  return cards.filter(Boolean);
}
