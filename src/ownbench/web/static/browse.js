// The results browser: shows the view that the address names, and keeps it up to date.
import { go, here, link, Unreachable } from "./browse-address.js";
import { diffView } from "./browse-diff.js";
import { historyView } from "./browse-history.js";
import { itemView } from "./browse-item.js";
import { isolated, joined, sentence, set, words } from "./browse-parts.js";
import { runView } from "./browse-run.js";
import { $, element, language, offerLanguages } from "./page.js";
import { Refusal } from "./saving.js";

const REFRESH = 5000;
const VIEWS = { history: historyView, run: runView, item: itemView, diff: diffView };
// Where each view was left, to come back to.
const places = new Map();
let shown = null;
let latest = 0;
let loading = false;

function viewName(params) {
  if (!params.has("run")) return "history";
  return params.has("since") ? "diff" : params.has("item") ? "item" : "run";
}

// A part is a list of what it depends on, and last the function that makes it. It is made again
// only when those change, so that a refresh disturbs no typing and no open menu.
function patch(parts) {
  for (const [name, part] of Object.entries(parts)) {
    const basis = JSON.stringify([language, part.slice(0, -1)]);
    const node = $(`part-${name}`) ?? $("view").appendChild(set(element("div"), { id: `part-${name}` }));
    if (node.basis === basis) continue;
    const opened = [...node.querySelectorAll("details[id]")].map((own) => [own.id, own.open]);
    node.replaceChildren(...element("div", "", part.at(-1)()).childNodes);
    for (const [id, open] of opened) if ($(id)) $(id).open = open;
    node.basis = basis;
  }
}

function draw({ name, data }) {
  const focused = document.activeElement.id;
  const trail = [["?", words().history], ...VIEWS[name].trail(data)];
  const crumb = ([address, text], n) => (n === trail.length - 1 ? element("strong", "", isolated(text))
    : set(link(address, "", isolated(text)), n === trail.length - 2 ? { id: "up" } : {}));
  $("trail").replaceChildren(...joined(trail.map(crumb), " / "));
  document.title = [...trail.map(([, text]) => text).reverse(), "ownbench"].join(" · ");
  patch(VIEWS[name].parts(data));
  if (focused && document.activeElement.id !== focused) $(focused)?.focus({ preventScroll: true });
}

function arrive(next) {
  const before = shown;
  shown = next;
  if (before?.subject === next.subject) {
    draw(next);
    if (before.page !== next.page) ($("part-list") ?? $("view")).scrollIntoView();
    return;
  }
  if (before) places.set(before.subject, { y: scrollY, page: before.page });
  $("view").replaceChildren();
  $("view").className = `${next.name}-view`;
  draw(next);
  const place = places.get(next.subject);
  scrollTo(0, next.name !== "item" && place?.page === next.page ? place.y : 0);
  if (before) ($(before.name === "item" ? `item-${before.item}` : `run-${before.run}`) ?? $("view")).focus({ preventScroll: next.name === "item" });
}

function complain(text) {
  set($("problem"), { hidden: !text }).replaceChildren(...sentence(text));
}

function wait(waiting) {
  $("view").ariaBusy = `${waiting}`;
  $("loading").textContent = waiting ? words().loading : "";
}

async function show({ quietly = false } = {}) {
  const own = ++latest;
  const params = here();
  const [name, run, item, page] = [viewName(params), params.get("run"), params.get("item"), params.get("page")];
  loading = true;
  wait(!quietly);
  try {
    for await (const data of VIEWS[name].load(params)) {
      if (own !== latest) return;
      arrive({ name, data, run, item, page, subject: `${name}/${run}/${item}` });
      complain("");
      wait(false);
    }
  } catch (error) {
    if (own !== latest) return;
    if (error instanceof Refusal) complain(error.message);
    else complain(error instanceof Unreachable ? words().unreachable : words().pageFault(error));
    if (!shown) $("trail").replaceChildren(link("?", "", words().history));
    wait(false);
  }
  if (own === latest) loading = false;
}

function move(step) {
  const stops = [...document.querySelectorAll("a.stop")];
  if (!stops.length) return $(step > 0 ? "next" : "previous")?.click();
  const at = stops.indexOf(document.activeElement);
  stops[at < 0 ? 0 : Math.max(0, Math.min(at + step, stops.length - 1))].focus();
}

// By the key's place, so that they work on an Arabic keyboard too.
const KEYS = {
  KeyJ: () => move(1),
  KeyK: () => move(-1),
  KeyN: () => $("next")?.click(),
  KeyP: () => $("previous")?.click(),
  KeyU: () => $("up")?.click(),
  KeyD: () => $("dispute")?.click(),
  Slash: () => $("search")?.focus(),
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target === $("search") && ["Escape", "Enter"].includes(event.key)) {
    event.preventDefault();
    return event.target.blur();
  }
  const action = KEYS[event.key === "/" ? "Slash" : event.code];
  if (!action || event.target.matches("input[type=search], textarea, select")) return;
  event.preventDefault();
  action();
});

addEventListener("click", (event) => {
  const row = event.target.closest(".items td")?.parentNode;
  const target = event.target.closest("a[href]") ?? row?.querySelector("a.stop");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(target.getAttribute("href"));
});

addEventListener("popstate", (event) => {
  // Back and Forward set the search; typing is left alone.
  if (event.isTrusted && $("search")) $("search").value = here().get("q") ?? "";
  show();
});
history.scrollRestoration = "manual";
offerLanguages(() => show());
// New runs, rulings and seals show without a reload.
setInterval(() => loading || document.hidden || show({ quietly: true }), REFRESH);
show();
