// A text as `rich` in render/rich_text.py sends it: a string, or the `text` with its `blocks`.
// Nodes are made from the tags listed here and from text, so no text is ever markup.
import { directed, direction, element, inline, language, lines } from "./page.js";
import { WORDS } from "./words.js";

const SPANS = ["strong", "em", "code"];
const LEAVES = ["p", "th", "td"];
const GROUPS = ["ul", "ol", "li", "blockquote", "table", "thead", "tbody", "tr", "hr"];
const set = Object.assign;

let asWritten = false;

export const textOf = (rich) => rich?.text ?? rich ?? "";

// Code says nothing of the language around it.
const prose = (node) => (typeof node === "string" ? node : ["pre", "code"].includes(node.tag) ? " " : node.children.map(prose).join(" "));

function span(node, marked) {
  if (typeof node === "string") return inline(node, marked);
  return element(SPANS.includes(node.tag) ? node.tag : "span", "", node.children.map((child) => span(child, marked)));
}

function leaf(children, dir, marked) {
  const rows = [[]];
  for (const child of children) {
    const [first, ...rest] = typeof child === "string" ? child.split("\n") : [child];
    rows.at(-1).push(first);
    rows.push(...rest.map((text) => [text]));
  }
  return lines(rows.map((row) => [row.map(prose).join(" "), row.map((node) => span(node, marked))]), dir);
}

function block(node, dir, marked) {
  const { tag, children, label } = node;
  if (tag === "pre") return set(element("pre", "", label && element("small", "", label), inline(children[0], marked)), { dir: "ltr" });
  // An answer's headings are not the page's.
  if (/^h\d$/.test(tag)) return element("p", "title-line", leaf(children, dir, marked));
  if (LEAVES.includes(tag)) return element(tag, "", leaf(children, dir, marked));
  const made = element(GROUPS.includes(tag) ? tag : "div", "", children.map((child) => block(child, dir, marked)));
  if (label) made.value = label;
  // A wide table scrolls, so the keyboard must be able to reach it.
  return tag === "table" ? set(element("div", "scrolls", made), { tabIndex: 0 }) : made;
}

function laidOut({ blocks }, marked) {
  const whole = direction(blocks.map(prose).join(" "));
  return blocks.map((own) => {
    const dir = own.tag === "pre" ? "ltr" : direction(prose(own), whole);
    return set(block(own, dir, marked), { dir });
  });
}

// `marked` is given each word in turn, and says whether it is to stand out as differing.
export function rendered(rich, { marked = null } = {}) {
  if (!rich?.blocks) return directed(textOf(rich), null, marked);
  const node = set(element("div", "text markdown"), { written: rich.text });
  node.draw = () => node.replaceChildren(...(asWritten ? directed(rich.text, null, marked).children : laidOut(rich, marked)));
  node.draw();
  return node;
}

// Shows every text on the page with its marks of layout, or without them again.
export function toggleWritten() {
  asWritten = !asWritten;
  for (const node of document.querySelectorAll(".markdown")) node.draw();
  for (const node of document.querySelectorAll(".as-written")) node.ariaPressed = `${asWritten}`;
}

export function writtenButton(key = null) {
  const node = element("button", "plain as-written", key && element("kbd", "", key), WORDS[language].asWritten);
  node.addEventListener("click", toggleWritten);
  return set(node, { type: "button", ariaPressed: `${asWritten}` });
}
