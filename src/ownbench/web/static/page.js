// What every page shares. Text reaches a page only as text nodes, so none of it is ever markup.
export const $ = (id) => document.getElementById(id);
export let language = (localStorage.language ?? navigator.language).startsWith("ar") ? "ar" : "en";

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

// By the majority of the words: dir="auto" would turn Arabic around for a leading "iPhone".
// Within Arabic one Arabic word is enough, and a text with no word goes the way of what is around it.
export function direction(text, around = "ltr") {
  const words = text.replace(/\[[A-Z]+_\w{4}\]|https?:\S+/g, "").match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  const rightToLeft = words.filter((word) => /^[\u0590-\u08ff\ufb1d-\ufefc]/.test(word)).length;
  if (!words.length) return around;
  return 2 * rightToLeft >= words.length || (around === "rtl" && rightToLeft) ? "rtl" : "ltr";
}

const WORD = /([\p{L}\p{N}][\p{L}\p{M}\p{N}]*)/u;
// An address, or digits in groups. Beside Arabic, a browser would turn their parts around.
const LEFT_TO_RIGHT = /(https?:\/\/[!-'*-~]*[\w/]|(?<![\p{L}\p{N}.,])(?:\+|\(\+?(?=\p{Nd}+\)))?\p{Nd}+(?:(?:\)[ -]?|[ \u00a0-]\((?=\p{Nd}+\))|[ \u00a0-])\p{Nd}+)+)/u;
const FEWEST_DIGITS = 7;

// A piece of a line as nodes. `marked` says which of its words stand out.
export function inline(text, marked = null) {
  const words = (part) => (marked ? part.split(WORD).map((own, n) => (n % 2 && marked(own) ? element("mark", "", own) : own)) : part);
  return text.split(LEFT_TO_RIGHT).map((part, n) => {
    const keepsOrder = n % 2 && (/^[h+]/.test(part) || part.match(/\p{Nd}/gu).length >= FEWEST_DIGITS);
    // Arabic digits need the override: isolating them is not enough.
    return keepsOrder ? Object.assign(element("bdo", "", words(part)), { dir: "ltr" }) : words(part);
  });
}

// A block's lines, each a text with its nodes. One in another language keeps the block's side.
export const lines = (rows, dir) => rows.map(([text, nodes], n) => {
  const own = direction(text, dir);
  return [n > 0 && "\n", own === dir ? nodes : Object.assign(element("bdi", "", nodes), { dir: own })];
});

// A text as it is written, with one direction for each paragraph.
export function directed(text, dir = null, marked = null) {
  const whole = direction(text);
  const paragraphs = text.split(/(?<=\n)\r?\n/).map((own) => {
    const rows = own.replace(/\r?\n$/, "").split("\n").map((line) => [dir ? "" : line, inline(line, marked)]);
    const side = dir ?? direction(own, whole);
    return Object.assign(element("div", "written", lines(rows, side)), { dir: side });
  });
  return Object.assign(element("div", "text", paragraphs), { written: text });
}

export function offerLanguages(changed) {
  const apply = () => {
    const arabic = language === "ar";
    Object.assign(document.documentElement, { lang: language, dir: arabic ? "rtl" : "ltr" });
    Object.assign($("language"), { textContent: arabic ? "English" : "العربية", lang: arabic ? "en" : "ar" });
  };
  $("language").addEventListener("click", () => {
    localStorage.language = language = language === "ar" ? "en" : "ar";
    apply();
    changed();
  });
  apply();
}
