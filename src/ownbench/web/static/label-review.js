// What a review adds to the page: a request's distinct answers, the keys for them, and its end.
import { conversation } from "./conversation.js";
import { rendered, textOf } from "./markdown.js";
import { element, language } from "./page.js";
import { WORDS } from "./words.js";

const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu;
// Where more of an answer than this is its own, marks would only make it harder to read.
const MOST_MARKED = 0.6;
const MOST_NUMBERED = 9;

const letter = (n) => WORDS[language].letters.split(" ")[n] ?? `${n + 1}`;
const asked = (item) => item.answers.findIndex(({ key }) => item.id.startsWith(key));
const wordsOf = ({ turns, steps }) => [...turns, ...steps.map(({ content }) => content)].map(textOf).join(" ").toLowerCase().match(WORD) ?? [];

// Tells the words that some other answer lacks, or is null if nearly all are such.
function differing(answer, answers) {
  const others = answers.filter((each) => each !== answer).map((each) => new Set(wordsOf(each)));
  const marked = (word) => others.some((own) => !own.has(word.toLowerCase()));
  const words = wordsOf(answer);
  return words.length <= 3 || words.filter(marked).length <= MOST_MARKED * words.length ? marked : null;
}

function answerCard(answer, n, item, words) {
  const show = (text) => rendered(text, { marked: differing(answer, item.answers) });
  const mark = answer.mark && element("span", `tag ${answer.mark}`, words.marks[answer.mark]);
  const title = element("small", "", words.answerNamed(letter(n)), " ", mark);
  const steps = conversation({ messages: [], steps: answer.steps }, { show });
  // A reply that only calls has one step, with its text in it.
  const body = answer.steps.length === 1 ? steps : [steps, answer.turns.map(show)];
  return element("div", `card side judged ${n === asked(item) ? "asked" : ""}`, title, body);
}

export function reviewCards(item, card) {
  const words = WORDS[language];
  return [
    ...conversation(item),
    ...item.fields.map(([name, text]) => card(name, text, "earlier")),
    element("div", "pair", item.answers.map((answer, n) => answerCard(answer, n, item, words))),
  ];
}

export const reviewQuestion = (item) => WORDS[language].isRight(letter(asked(item)));

// A value is "right", "wrong", "same", or the key of the best among the answers that `screen` lists.
export function reviewName(value, screen) {
  const words = WORDS[language];
  const keys = screen.split(" ");
  const place = (key) => letter([...keys].sort().indexOf(key));
  if (value in words.marks) return words.marked(place(keys[0]), words.marks[value]);
  return value === "same" ? words.asGood : words.better(place(value), keys.length);
}

// Each button's text, value and key: those that answer the question, and those that compare.
export function reviewChoices({ answers, id, compares }) {
  const words = WORDS[language];
  const best = answers.map(({ key }, n) => [reviewName(key, id), key, n < MOST_NUMBERED ? `${n + 1}` : null]);
  return [[[words.marks.right, "right", "Y"], [words.marks.wrong, "wrong", "N"]], compares ? [...best, [words.asGood, "same", "0"]] : []];
}

const withCommands = (text) => text.split("`").map((part, n) => (n % 2 ? Object.assign(element("code", "", part), { dir: "ltr" }) : part));

// The heading, and what stands under it, when nothing is waiting.
export function reviewEnding({ verdict, stuck }) {
  const words = WORDS[language];
  if (stuck) return [words.cannotDraw, withCommands(stuck[language])];
  if (!verdict) return [words.drawing, [words.drawingWhy]];
  const report = Object.assign(element("a", "report", words.openReport), { href: `${location.pathname}/report?language=${language}` });
  return [verdict.headline[language], [...withCommands(verdict.reason[language]), report]];
}
