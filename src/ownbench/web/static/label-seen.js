// Whether the person has seen what is on the screen: for long enough, and each part that is judged.
import { $ } from "./page.js";

// Nobody reads and chooses in less. A key that comes sooner was meant for the screen before.
const GLANCE = 300;
// After a failure people press again, and do not expect the screen to change.
const GLANCE_AFTER_FAILURE = 1000;
// The pixels of a card that must show for it to count as seen.
const VISIBLE = 48;

let wait = null;
let readySince = 0;
let announce = () => {};
let shownTexts = new Set();
let seenTexts = new Set();

export function onReadiness(listener) {
  announce = listener;
}

// Starts the time to look anew. It runs from the next paint, so not while the tab is hidden.
export function startGlance({ afterFailure = false } = {}) {
  const own = { length: afterFailure ? GLANCE_AFTER_FAILURE : wait?.length ?? GLANCE };
  wait = own;
  announce();
  requestAnimationFrame(() => setTimeout(() => {
    if (wait !== own) return;
    wait = null;
    readySince = performance.now();
    announce();
  }, own.length));
}

export const isGlancing = () => wait !== null;

// On a busy computer, a key that was pressed too soon may be handled only later.
export const cameTooSoon = (event) => isGlancing() || event.timeStamp < readySince;

// Each card with the texts up to its own: the same answer to another request is a new thing to see.
function cards() {
  let texts = "";
  const contents = (card) => [...card.querySelectorAll(".text, .call, [src]")].map((node) => node.written ?? node.src ?? node.textContent);
  return [...$("item").querySelectorAll(".card")].map((card) => ({ card, key: texts += `${contents(card)}\n` }));
}

const judged = () => cards().filter(({ card }) => card.matches(".judged"));

// Where the controls that stay on the screen begin.
function floor() {
  const stuck = [$("controls"), $("footer")].find((node) => getComputedStyle(node).position === "sticky");
  return Math.min(innerHeight, stuck?.getBoundingClientRect().top ?? innerHeight);
}

function noteSeen() {
  const end = floor();
  for (const { card, key } of judged()) {
    const { top, bottom } = card.getBoundingClientRect();
    if (top + VISIBLE <= end && bottom >= VISIBLE) seenTexts.add(key);
  }
}

// Brings into view the first card that differs from the screen before. If none does, nothing moves.
export function showWhatChanged() {
  const first = shownTexts.size === 0;
  const changed = cards().filter(({ key }) => !shownTexts.has(key)).map(({ card }) => card);
  shownTexts = new Set(cards().map(({ key }) => key));
  seenTexts = new Set([...seenTexts].filter((text) => shownTexts.has(text)));
  if (changed.length) {
    scrollTo(0, 0);
    if (!first && changed[0].getBoundingClientRect().top + 2 * VISIBLE > floor()) changed[0].scrollIntoView();
  }
  for (const card of changed) card.classList.add("fresh");
  noteSeen();
}

// Scrolls to the first card to be judged that has not been on the screen. Tells if there was one.
export function showUnseen() {
  noteSeen();
  const unseen = judged().find(({ key }) => !seenTexts.has(key))?.card;
  unseen?.scrollIntoView();
  noteSeen();
  return Boolean(unseen);
}

addEventListener("scroll", noteSeen, { passive: true });
addEventListener("resize", noteSeen);
document.addEventListener("visibilitychange", () => document.hidden || startGlance());
