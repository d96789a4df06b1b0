// Labelling, adjudicating, grading and voting.
import { $, directed, element, language, offerLanguages } from "./page.js";
import { WORDS } from "./words.js";

const MOST_NUMBERED = 9;
let state = null;
let busy = false;
let shortcuts = {};
let active = 0;

const card = (title, text, kind = "", extra = null) =>
  element("div", `card ${kind}`, element("small", "", element("bdi", "", title)), directed(text), extra);

// Shortcuts go by the key's place, so they work on an Arabic keyboard too.
function button(text, action, key = null, code = null) {
  const node = element("button", "", key && element("kbd", "", key), element("bdi", "", text));
  node.type = "button";
  node.addEventListener("click", (event) => event.detail < 2 && action());
  if (code) shortcuts[code] = action;
  return node;
}

async function call(path, body, message = "") {
  if (busy) return;
  busy = true;
  try {
    const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(`${location.pathname}/${path}`, body ? post : {});
    const text = await response.text();
    if (!response.ok) return complain(text.startsWith("{") ? JSON.parse(text).error : text);
    state = JSON.parse(text);
    $("answer").value = $("filter").value = $("note").value = "";
    complain("");
    render();
    $("saved").textContent = message;
  } catch {
    complain(WORDS[language].unsaved);
  } finally {
    busy = false;
  }
}

function complain(text) {
  $("problem").hidden = !text;
  $("problem").textContent = text;
  $("saved").textContent = "";
}

function send(action, value = "") {
  const body = { round: state.round, item: state.item.id, action, value, note: $("note").value };
  return call("click", body, WORDS[language].saved);
}

const choose = (value) => send(state.adjudicates ? "adjudicate" : "label", value);
const voting = () => state.kind === "vote";
const optionName = (value) => (voting() ? WORDS[language].votes[value] : state.kind === "pairwise" ? WORDS[language][value] : state.kind === "grade" ? WORDS[language].grades[value] ?? value : value);
const onScale = () => state.kind === "scale" || (state.kind === "grade" && state.options[0] === "1");
const searchable = (text) => text.normalize("NFKD").toLowerCase()
  .replace(/[\p{M}\u0640]/gu, "").replace(/ى/g, "ي").replace(/ة/g, "ه").replace(/_/g, " ");

function gradeCards(item, words) {
  const kind = (title) => (title.startsWith("Answer") ? "review" : title === "Request" ? "request" : "earlier");
  const made = ([title, text]) => card(words.titles[title] ?? title, text, kind(title));
  const sides = item.material.filter(([title]) => title.startsWith("Answer "));
  const rest = item.material.filter((part) => !sides.includes(part));
  return [...rest.map(made), ...(sides.length ? [element("div", "pair", ...sides.map(made))] : [])];
}

// Each turn's two answers stand level, under the request that they answer.
function voteCards(item, words) {
  const last = item.messages.length - 1;
  const [a, b] = item.sides;
  // A refusal ends a conversation early.
  const turns = [...Array(Math.max(a.length, b.length)).keys()];
  return [
    ...item.messages.map((turn, n) => card(words[turn.role] ?? turn.role, turn.content, n === last ? "request" : "earlier")),
    ...turns.flatMap((turn) => [
      turn > 0 && card(words.followUp, item.follow_ups[turn - 1], "request"),
      element("div", "pair", card(words.a, a[turn] ?? "", "side"), card(words.b, b[turn] ?? "", "side")),
    ]),
  ].filter(Boolean);
}

// An arrow points at an answer, and in Arabic the first one stands on the right.
function voteArrows() {
  const [left, right] = language === "ar" ? ["b", "a"] : ["a", "b"];
  Object.assign(shortcuts, { ArrowLeft: () => choose(left), ArrowRight: () => choose(right) });
}

function itemCards(item, words) {
  if (item.sides) return voteCards(item, words);
  if (item.material) return gradeCards(item, words);
  const last = item.messages.length - 1;
  const startFrom = (text) => element("div", "row", button(words.use, () => {
    $("answer").value = text;
    $("answer").focus();
  }));
  const opinion = (own) => {
    const said = own.action === "label" ? optionName(own.value) : words[`${own.action}ed`];
    const editable = state.kind === "reference" && own.action === "label";
    return card(own.rater, own.note ? `${said}\n${own.note}` : said, "review", editable ? startFrom(own.value) : null);
  };
  return [
    ...item.messages.map((turn, n) => card(words[turn.role], turn.content, n === last ? "request" : "earlier")),
    ...Object.entries(item.fields).map(([name, text]) => card(name, text, "earlier")),
    item.pair && element("div", "pair", card(words.a, item.pair[0]), card(words.b, item.pair[1])),
    item.review && card(words.proposed, item.review, "review"),
    !item.review && item.suggestion && card(words.suggestion, item.suggestion, "earlier", startFrom(item.suggestion)),
    item.dispute && element("div", "pair",
      ...item.dispute.references.map((text) => card(words.current, optionName(text), "review",
        state.kind === "reference" ? startFrom(text) : null)),
      card(words.disputedBy(item.dispute.who), item.dispute.reason, "review")),
    item.opinions && element("div", "pair", ...item.opinions.map(opinion)),
  ].filter(Boolean);
}

function renderOptions() {
  const wanted = searchable($("filter").value.trim());
  const shown = state.options.filter((option) => wanted.split(" ").every((w) => searchable(option).includes(w)));
  shown.sort((a, b) => (searchable(b) === wanted) - (searchable(a) === wanted));
  active = Math.max(0, Math.min(active, shown.length - 1));
  $("options").className = onScale() ? "steps" : "";
  $("options").replaceChildren(...shown.map((option, n) => {
    // On a scale the key is the step itself, with 0 for 10.
    const steps = onScale();
    const digit = !$("filter").hidden ? null : steps ? Number(option) % 10 : n + 1;
    const node = button(optionName(option), () => choose(option), steps || digit === null ? null : `${digit}`,
      digit === null ? null : `Digit${digit}`);
    node.classList.toggle("active", !$("filter").hidden && n === active && (wanted !== "" || active > 0));
    return node;
  }));
  $("options").querySelector(".active")?.scrollIntoView({ block: "nearest" });
}

function renderWork(item, words) {
  const writing = state.kind === "reference" && !item.review;
  const digitsWillDo = onScale()
    ? state.options.length <= 10 && state.options.every((step) => step >= 0 && step <= 10)
    : state.options.length <= MOST_NUMBERED;
  $("item").replaceChildren(...itemCards(item, words));
  $("question").textContent = item.review ? words.check : item.question ? words.ask(item.topic, item.question) : words[state.kind];
  $("filter").hidden = digitsWillDo;
  $("answer").hidden = !writing;
  $("filter").placeholder = words.filter;
  $("note").placeholder = $("note").ariaLabel = words.note;
  $("note").hidden = voting();
  active = 0;
  renderOptions();
  if (voting()) voteArrows();
  $("verdicts").replaceChildren(...(item.review ? [
    button(words.accept, () => send("accept", item.review), "1", "Digit1"),
    button(words.reject, () => send("reject", item.review), "2", "Digit2"),
  ] : writing ? [button(words.save, () => choose($("answer").value), "Ctrl+Enter")] : []));
  document.activeElement.blur();
  [$("filter"), $("answer")].find((field) => !field.hidden)?.focus({ preventScroll: true });
}

function render() {
  const words = WORDS[language];
  const item = state.item;
  shortcuts = {};
  document.title = `${state.benchmark} · ownbench`;
  $("benchmark").textContent = state.benchmark;
  $("name").textContent = state.name;
  $("role").textContent = state.adjudicates ? words.adjudicator : voting() ? words.voter : words.rater;
  $("role").hidden = $("role").textContent === state.name;
  document.body.classList.toggle("voting", voting());
  $("count").textContent = words.count(state.done, state.left);
  Object.assign($("progress"), { max: state.done + state.left || 1, value: state.done });
  $("rubric-title").textContent = words.rubric;
  $("rubric").replaceChildren(directed(state.rubric ?? words.noRubric));
  $("rubric").parentNode.hidden = (voting() || state.kind === "grade") && !state.rubric;
  $("work").hidden = !item;
  $("finished").hidden = Boolean(item);
  $("finished").firstChild.textContent = words.finished;
  $("finished").lastChild.textContent = voting() ? words.allVoted : words.later;
  if (item) renderWork(item, words);
  const prefix = item && !($("filter").hidden && $("answer").hidden) ? "Alt+" : "";
  const undo = button(words.undo, () => state.can_undo && call("undo", {}, words.undone), `${prefix}U`, "KeyU");
  undo.disabled = !state.can_undo;
  $("actions").replaceChildren(undo, ...[
    item && button(words.skip, () => send(state.adjudicates ? "defer" : "skip"), `${prefix}S`, "KeyS"),
    item && !state.adjudicates && !item.material && !voting() && button(words.flag, () => send("flag"), `${prefix}G`, "KeyG"),
  ].filter(Boolean));
  shortcuts.KeyN = () => $("note").focus();
  scrollTo(0, 0);
}

function inField(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape" || (event.key === "Enter" && event.target === $("note"))) event.target.blur();
  else if (event.target === $("answer") && event.key === "Enter" && (event.ctrlKey || event.metaKey)) choose($("answer").value);
  else if (event.target === $("filter") && event.key === "Enter") $("options").querySelector(".active")?.click();
  else if (event.target === $("filter") && step) {
    active += step;
    renderOptions();
  } else return;
  event.preventDefault();
}

addEventListener("keydown", (event) => {
  // A key that is held down must not label item after item.
  if (event.isComposing || (event.repeat && !["ArrowUp", "ArrowDown"].includes(event.key))) return;
  // Alt with an arrow goes back or forward, and Shift selects text.
  if (["ArrowLeft", "ArrowRight"].includes(event.key) && (event.altKey || event.shiftKey)) return;
  if (event.target.matches("input, textarea") && !event.altKey) return inField(event);
  const action = shortcuts[event.code.replace("Numpad", "Digit")];
  if (action && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    action();
  }
});
$("filter").addEventListener("input", () => {
  active = 0;
  renderOptions();
});
offerLanguages(() => state && render());
setInterval(() => state?.item || state?.kind === "vote" || call("state"), 5000);
call("state");
