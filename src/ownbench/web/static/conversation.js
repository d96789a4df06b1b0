// An item's request as `request_view` in web/conversation.py sends it: turns, then passages.
import { rendered, textOf } from "./markdown.js";
import { direction, element, language } from "./page.js";
import { partsOf, result } from "./turns.js";
import { WORDS } from "./words.js";

const FOLDED = 400;
const isolated = (text) => Object.assign(element("bdi", "", text), { dir: direction(text) });

// A tool's result and the system message are seldom the point, so long ones are folded.
function turnCard(turn, title, kind, show) {
  const heading = [title, turn.result_of && [" ", isolated(turn.result_of)]];
  const body = [partsOf(turn), turn.role === "tool" ? result(textOf(turn.content)) : turn.content && show(turn.content)];
  const folded = ["tool", "system"].includes(turn.role) && textOf(turn.content).length > FOLDED;
  return element("div", `card turn by-${turn.role} ${kind}`,
    folded ? element("details", "", element("summary", "", heading), body) : [element("small", "", heading), body]);
}

// The turn to be answered is the card of the class "request". `steps` has none.
function turns(messages, { kind, show, steps = false }) {
  const words = WORDS[language];
  const asked = steps ? -1 : messages.findLastIndex(({ role }) => role === "user");
  const cards = messages.map((turn, n) => {
    if (n === asked) return turnCard(turn, words.request, `request ${textOf(turn.content).length > FOLDED ? "lengthy" : ""} ${kind}`, show);
    return turnCard(turn, words.speakers[turn.role] ?? turn.role, "", show);
  });
  return cards.length > 0 && element("div", cards.length > 1 || steps ? "chat" : "", cards);
}

export function passageList(passages, show = rendered) {
  const list = element("ol", "numbered", passages.map(([id, text], n) =>
    element("li", "", element("b", "number", n + 1), element("div", "", id && element("small", "", isolated(id)), show(text)))));
  return Object.assign(list, { dir: direction(passages.map(([, text]) => textOf(text)).join(" ")) });
}

// `kind` is a class for the request's card, and `show` makes a node of a text.
export function conversation({ messages, passages = [], steps = [] }, { kind = "", show = rendered } = {}) {
  const words = WORDS[language];
  return [
    turns(messages, { kind, show }),
    passages.length > 0 && element("div", "card earlier", element("small", "", words.passages), passageList(passages, show)),
    steps.length > 0 && element("div", "", element("small", "", words.steps), turns(steps, { show, steps: true })),
  ].filter(Boolean);
}
