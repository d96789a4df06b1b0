// Small pieces that the views share.
import { changed, link } from "./browse-address.js";
import { WORDS } from "./browse-words.js";
import { rendered, textOf } from "./markdown.js";
import { directed, direction, element, language } from "./page.js";

export const SIGNS = { right: "✓", wrong: "✗", part: "◐", unmeasured: "–" };

export const words = () => WORDS[language];
export const set = Object.assign;
export const isolated = (text) => set(element("bdi", "", text), { dir: direction(text) });
export const tag = (text, kind = "") => element("span", `tag ${kind}`, text);
export const joined = (parts, between = " · ") => parts.filter(Boolean).flatMap((part, n) => (n ? [between, part] : [part]));
export const names = (list) => joined(list.map(isolated), words().comma);
export const shownValue = (value) => (value === "[sealed]" ? words().sealedValue : value);
export const slice = ([by, value]) => set(element("bdi", "", isolated(by), ": ", isolated(shownValue(value))), { dir: direction(by) });

const LONG = 400;
// Long text scrolls in its box, so the keyboard must be able to reach it.
export function boxed(text, dir) {
  const node = dir ? directed(text, dir) : rendered(text);
  const isLong = textOf(text).length > LONG || textOf(text).split("\n").length > 12;
  return isLong ? set(element("div", "long", node), { tabIndex: 0 }) : node;
}

// Backticks set off a command.
export const sentence = (text) => text.split("`").map((part, n) => (n % 2 ? element("code", "", part) : part));
// The server's sentences come in the page's language.
export const said = (name, text, className = "") => element(name, className, sentence(text));

export function mark({ mark: kind, score, status, applies = true }, { worded = false, narrow = false } = {}) {
  const name = !applies ? words().notApplicable : kind === "unmeasured" && !status ? words().notAsked : words().marks[kind];
  const why = applies && status && status !== "scored" && words().statuses[status];
  const label = joined([kind === "part" ? score : name, why]).join("");
  const sign = kind === "part" ? isolated(narrow ? score.replace(/\.\d%$/, "") : score.replace(/\.0%$/, "%")) : SIGNS[kind];
  if (worded) return element("span", `mark worded ${kind}`, SIGNS[kind], " ", kind === "part" ? sign : name);
  return set(element("span", `mark ${kind}`, sign, why && status !== "unread" && element("sup", "", "!")), { role: "img", ariaLabel: label, title: label });
}

export function pager({ page, pages }) {
  const step = (to, text, id) => (to < 1 || to > pages
    ? element("span", "button plain", text)
    : set(link(changed({ page: to > 1 && to }), "button plain", text), { id }));
  return pages > 1 && element("nav", "row pager",
    step(page - 1, words().previous, "previous"), element("span", "soft", words().page(page, pages)), step(page + 1, words().next, "next"));
}

// `options` are pairs of a value and its name. A value from the address is offered even if unlisted.
export function select(id, label, value, options, chosen) {
  const all = [["", words().any], ...options];
  if (value && !all.some(([own]) => own === value)) all.push([value, value]);
  const node = set(element("select", value ? "chosen" : "", all.map(([own, name]) => new Option(name, own))), { id, value: value ?? "" });
  node.addEventListener("change", () => chosen(node.value));
  return element("label", "field", element("small", "", isolated(label)), node);
}

export const keyHelp = (keys) => element("p", "keys soft",
  keys.map(([key, text]) => element("span", "", key.split(" ").map((own) => element("kbd", "", own)), text)));
