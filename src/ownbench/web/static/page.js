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
export function direction(line) {
  const words = line.replace(/\[[A-Z]+_\w{4}\]/g, "").match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  const rightToLeft = words.filter((word) => /^[\u0590-\u08ff\ufb1d-\ufefc]/.test(word)).length;
  return words.length && 2 * rightToLeft >= words.length ? "rtl" : "ltr";
}

export const directed = (text, dir = null) => element("div", "text",
  text.split("\n").map((line) => Object.assign(element("div", "", line), { dir: dir ?? direction(line) })));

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
