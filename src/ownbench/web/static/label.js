// Labelling, adjudicating, grading, voting and reviewing.
//
// Every key and button that acts goes through `attempt`, which either acts on the item that the
// person has seen, or says that it was ignored. Nothing is queued for later.
import { clickName, itemCards, optionName } from "./label-cards.js";
import { isTyping, keyName, searchable } from "./label-keys.js";
import { reviewChoices, reviewEnding, reviewQuestion } from "./label-review.js";
import { cameTooSoon, isGlancing, onReadiness, showUnseen, showWhatChanged, startGlance } from "./label-seen.js";
import { rendered, textOf, toggleWritten, writtenButton } from "./markdown.js";
import { $, direction, element, language, offerLanguages } from "./page.js";
import { draft, fetchJson, keepDraft, post, Refusal } from "./saving.js";
import { WORDS } from "./words.js";

const MOST_NUMBERED = 9;
const POLL = 5000;
const WHILE_DRAWING = 1000;
const LONGEST_LOAD = 60000;
const TEXTS = ["answer", "note"];
const NOT_ANSWERS = ["skip", "defer", "flag"];
// Yes and no have letters, since on the next screen 1 may be the worst step of a scale.
const VERDICT_KEYS = { pass: "Y", fail: "N" };

let state = null;
// This showing of the item: its random name, and the clicks tried on it.
let showing = null;
// The action that the server has not confirmed. It is `overdue` once the person has been told so.
let unsaved = null;
// The click that was refused because the item has an answer already.
let refused = null;
let loading = null;
// Each message is a function of the words, so that it follows the language.
const messages = { problem: null, notice: null, saved: null };
let shortcuts = {};
// The option that Enter would pick among the filtered ones, or -1.
let active = -1;
// On a scale up to 10, a typed 1 waits for Enter or for a 0.
let typedOne = false;

const voting = () => state.kind === "vote";
const reviewing = () => state.kind === "review";
const onScale = () => state.kind === "scale" || (state.kind === "grade" && state.options[0] === "1");
const isSaving = () => Boolean(unsaved && !unsaved.overdue);
const mainField = () => [$("filter"), $("answer")].find((field) => state?.item && !field.hidden);

// What the person is told

function say(changes = {}) {
  Object.assign(messages, changes);
  const words = WORDS[language];
  const busy = isSaving() || isGlancing();
  const write = (id, text) => $(id).textContent === text || ($(id).textContent = text);
  write("problem-text", messages.problem?.(words) ?? "");
  write("notice", messages.notice?.(words) ?? "");
  write("saving", isSaving() ? words.saving : "");
  // "Saved" waits for the glance, so that it also means "go on".
  write("saved", busy ? "" : messages.saved?.(words) ?? "");
  write("retry", unsaved ? words.retry : words.reload);
  $("problem").hidden = !messages.problem;
  $("desk").ariaBusy = `${busy}`;
  for (const node of document.querySelectorAll("button.acts")) node.ariaDisabled = `${busy}`;
  for (const id of [...TEXTS, "filter"]) $(id).readOnly = isSaving();
}

function ignore(reason) {
  // The rest of a burst of keys is ignored too.
  startGlance();
  say({ notice: (words) => words.ignored[reason] });
}

function attempt(event, action) {
  if (isSaving()) return ignore("saving");
  if (cameTooSoon(event) || event.detail > 1) return ignore("soon");
  typedOne = false;
  say({ notice: null });
  action();
}

// Talking to the server

function explain(error) {
  if (error.status === 404) return (words) => words.noLink;
  return (words) => words.refused(error.message);
}

const isRefusal = (error) => error instanceof Refusal && error.status < 500;

// `again` repeats the action, with the text that is in the fields by then.
async function save(path, body, again, done) {
  // Until it is known what became of a click, an undo could take back the wrong one.
  if (unsaved && unsaved.path !== path) return ignore("unsaved");
  unsaved?.request.abort();
  loading = null;
  const own = { path, again, request: new AbortController(), overdue: false, failed: Boolean(unsaved) };
  const overdue = () => {
    Object.assign(own, { overdue: true, failed: true });
    if (unsaved === own) say({ problem: (words) => words.unsaved });
  };
  unsaved = own;
  say({ saved: null });
  let next;
  try {
    next = await post(path, body, overdue, own.request.signal);
  } catch (error) {
    if (unsaved !== own || !isRefusal(error)) return overdue();
    unsaved = null;
    return error.state ? showChanged(error.state, body, own) : say({ problem: explain(error) });
  }
  if (unsaved !== own) return;
  unsaved = null;
  done();
  show(next, { afterFailure: own.failed });
}

function send(action, value = "") {
  if (!NOT_ANSWERS.includes(action) && showUnseen()) return ignore("unseen");
  const { id, revision } = state.item;
  showing.attempt += 1;
  const body = { round: state.round, item: id, revision, ...showing, action, value, note: $("note").value };
  const written = ["label", "adjudicate"].includes(action) && state.kind === "reference" && value === $("answer").value;
  keepDrafts();
  save("click", body, () => send(action, written ? $("answer").value : value), () => {
    // An answer that was begun and then skipped is there when the item comes round again.
    dropDrafts(written ? TEXTS : ["note"]);
    messages.saved = (words) => (written ? words.saved : words.savedAs(clickName(state.kind, body)));
  });
}

const choose = (value) => send(state.adjudicates ? "adjudicate" : "label", value);

function undo() {
  if (!state.last) return ignore(unsaved ? "unsaved" : "noUndo");
  const { item, id, action, value, note } = state.last;
  save("undo", { item, id }, undo, () => {
    const written = state.kind === "reference" && ["label", "adjudicate"].includes(action);
    keepDraft(`answer ${item}`, draft(`answer ${item}`) || (written ? value : ""));
    keepDraft(`note ${item}`, draft(`note ${item}`) || note);
    keepDraft("item", item);
    messages.saved = (words) => words.undone;
  });
}

// The click was made on a screen that no longer holds.
function showChanged(next, click, { failed }) {
  keepDrafts();
  const answered = next.item?.id === click.item && next.item.answer;
  show(next, { afterFailure: failed, click: answered ? click : null });
  say({ notice: (words) => (answered ? words.answeredMeanwhile : words.changedMeanwhile) });
}

function keepAnswer() {
  const { action, value, note } = state.item.answer;
  // A new note is saved all the same, beside the answer that stands.
  if (!["", note].includes($("note").value)) return state.adjudicates ? send("defer") : send(action, value);
  if (unsaved) return ignore("unsaved");
  dropDrafts(TEXTS);
  messages.saved = (words) => words.kept;
  load();
}

// Returns to the item with unsaved text, if there is one.
async function load({ quietly = false } = {}) {
  const own = (loading = {});
  const query = new URLSearchParams(draft("item") && !quietly ? { item: draft("item") } : {});
  let next;
  try {
    next = await fetchJson(`state?${query}`, { signal: AbortSignal.timeout(LONGEST_LOAD) });
    if (loading !== own) return;
    if (quietly && JSON.stringify(next) === JSON.stringify(state)) say({ problem: null });
    else show(next);
  } catch (error) {
    const problem = (words) => {
      if (next) return words.pageFault(error);
      return error.status === 404 ? words.noLink : words.unreachable;
    };
    if (loading === own) say({ problem, saved: null });
  }
  if (loading === own) loading = null;
}

function poll() {
  const mayGetWork = !state || (!state.item && !voting());
  if (mayGetWork && !unsaved && !loading) load({ quietly: Boolean(state) });
}

function keepTyped(name) {
  keepDraft(`${name} ${state.item.id}`, $(name).value);
  keepDraft("item", state.item.id);
}

// An empty field here leaves alone what was typed in another tab.
function keepDrafts() {
  for (const name of TEXTS.filter((text) => $(text).value)) keepTyped(name);
}

function dropDrafts(names) {
  for (const name of names.filter((text) => $(text).value)) keepDraft(`${name} ${state.item.id}`, "");
  if (draft("item") === state.item.id) keepDraft("item", "");
}

// The screen

function show(next, { afterFailure = false, click = null } = {}) {
  state = next;
  refused = click;
  showing = { screen: crypto.getRandomValues(new Uint32Array(3)).join("-"), attempt: 0 };
  for (const name of TEXTS) $(name).value = state.item ? draft(`${name} ${state.item.id}`) : "";
  $("filter").value = "";
  active = -1;
  typedOne = false;
  messages.problem = null;
  startGlance({ afterFailure });
  render();
  showWhatChanged();
}

function plainButton(text, onClick, key = null) {
  // A long label breaks after an underscore, and not within a word.
  const pieces = text.split(/(?<=_)/).map((piece, n) => [n > 0 && element("wbr"), piece]);
  const node = element("button", "", key && element("kbd", "", key), element("bdi", "", pieces));
  node.type = "button";
  node.addEventListener("click", onClick);
  return node;
}

function button(text, action, key = null, shownKey = key) {
  const node = plainButton(text, (event) => attempt(event, action), shownKey);
  node.classList.add("acts");
  if (key) shortcuts[key.toLowerCase()] = action;
  return node;
}

// What is in the field stays, above the text that is added.
const startFrom = (text) => element("div", "row", plainButton(WORDS[language].use, () => {
  if (isSaving()) return ignore("saving");
  if (!$("answer").value.includes(text)) $("answer").value = [$("answer").value, text].filter(Boolean).join("\n");
  edited("answer");
  $("answer").focus();
}));

function matchingOptions() {
  const wanted = searchable($("filter").value.trim());
  const found = state.options.filter((option) => wanted.split(" ").every((word) => searchable(option).includes(word)));
  return found.sort((a, b) => (searchable(b) === wanted) - (searchable(a) === wanted));
}

function renderChoices() {
  const [marks, comparisons] = reviewChoices(state.item).map((own) => own.map(([text, value, key]) => button(text, () => choose(value), key)));
  $("options").replaceChildren(...marks);
  if (comparisons.length) $("verdicts").prepend(element("span", "soft", WORDS[language].orCompare), ...comparisons);
}

function renderOptions() {
  const shown = refused ? [] : matchingOptions();
  const filtering = !$("filter").hidden;
  active = Math.min(active, shown.length - 1);
  $("no-match").textContent = filtering && !shown.length ? WORDS[language].noMatch($("filter").value.trim()) : "";
  $("options").className = onScale() ? "steps" : filtering ? "many" : "";
  $("options").replaceChildren(...shown.map((option, n) => {
    // On a scale the key is the step itself, with 0 for 10.
    const letter = state.kind === "grade" && VERDICT_KEYS[option];
    const key = filtering ? null : letter || `${onScale() ? Number(option) % 10 : n + 1}`;
    const node = button(optionName(state.kind, option), () => choose(option), key, onScale() ? null : key);
    node.classList.toggle("active", filtering ? n === active : typedOne && option === "1");
    // The arrows go through a long list, so Tab can go past it.
    if (filtering) node.tabIndex = -1;
    return node;
  }));
  if (filtering) $("options").querySelector(".active")?.scrollIntoView({ block: "nearest" });
  else if (onScale() && shown.includes("1") && shown.includes("10")) shortcuts[1] = awaitSecondDigit;
  say();
}

function awaitSecondDigit() {
  typedOne = true;
  renderOptions();
  say({ notice: (words) => words.oneOrTen });
}

function verdictButtons(item, words) {
  const keep = item.answer && button(words.keep, keepAnswer);
  if (refused) {
    const { action, value } = refused;
    const again = () => send(action, $("answer").hidden || NOT_ANSWERS.includes(action) ? value : $("answer").value);
    const name = action === "flag" ? words.flag : $("answer").hidden ? words.replaceWith(clickName(state.kind, refused)) : words.replace;
    return [keep, !["skip", "defer"].includes(action) && button(name, again)];
  }
  const writing = !$("answer").hidden;
  // Beside a correction, "Accept" could be taken to mean either text.
  const checking = item.review && !writing;
  return [
    checking && button(words.accept, () => send("accept", textOf(item.review)), VERDICT_KEYS.pass),
    checking && button(words.reject, () => send("reject", textOf(item.review)), VERDICT_KEYS.fail),
    checking && button(words.rewrite, () => setAnswer(textOf(item.review)), "E"),
    writing && button(words.save, () => choose($("answer").value), "Ctrl+Enter"),
    writing && item.review && button(words.discard, () => setAnswer(""), "X", "Alt+X"),
    keep,
  ];
}

// Whoever checks an answer has a field only while there is a text of their own in it.
function setAnswer(text) {
  $("answer").value = text;
  edited("answer");
  render();
}

function renderWork(item, words) {
  const digitsWillDo = onScale()
    ? state.options.length <= 10 && state.options.every((step) => step >= 0 && step <= 10)
    : state.options.length <= MOST_NUMBERED;
  // Someone else may have answered first. What this person had begun to write is still theirs.
  const writing = state.kind === "reference" && (!item.review || $("answer").value !== "");
  $("item").replaceChildren(...itemCards(state, startFrom));
  $("step").textContent = words.step(state.clicks + 1);
  $("question").textContent = item.review ? (writing ? words.corrected : words.check) : item.question ? words.ask(item.topic, item.question) : words[state.kind];
  $("filter").hidden = digitsWillDo || Boolean(refused);
  $("answer").hidden = !writing || ["accept", "reject"].includes(refused?.action);
  turnAnswer();
  $("filter").placeholder = words.filter;
  $("note").placeholder = $("note").ariaLabel = words.note(mainField() ? "Alt+C" : "C");
  $("note").hidden = voting();
  renderOptions();
  if (voting() && !refused) {
    // An arrow points at an answer, and in Arabic the first one stands on the right.
    const [left, right] = language === "ar" ? ["b", "a"] : ["a", "b"];
    Object.assign(shortcuts, { ArrowLeft: () => choose(left), ArrowRight: () => choose(right) });
  }
  $("verdicts").replaceChildren(...verdictButtons(item, words).filter(Boolean));
  if (reviewing()) $("question").textContent = reviewQuestion(item);
  if (reviewing() && !refused) renderChoices();
  leaveField();
}

function renderActions(item, words) {
  const action = (text, run, key) => button(text, run, key, mainField() ? `Alt+${key}` : key);
  const undoButton = action(words.undo, undo, "U");
  undoButton.disabled = !state.last;
  const skip = item?.answer ? keepAnswer : () => send(state.adjudicates ? "defer" : "skip");
  $("actions").replaceChildren(undoButton, ...[
    item && action(words.skip, skip, "S"),
    item && !refused && !state.adjudicates && !item.material && !voting() && !reviewing() && action(words.flag, () => send("flag"), "G"),
    item && writtenButton(mainField() ? "Alt+W" : "W"),
  ].filter(Boolean));
}

function renderReview(words) {
  document.body.classList.add("reviewing");
  $("role").textContent = words.reviewer;
  $("count").textContent = words.near(state.read, Math.round(100 * state.progress));
  $("finished").classList.toggle("unsettled", state.progress < 1);
  if (state.item) return;
  const [heading, rest] = reviewEnding(state);
  $("finished").firstChild.textContent = heading;
  $("finished").lastChild.replaceChildren(...rest);
  if (state.drawing) setTimeout(poll, WHILE_DRAWING);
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
  Object.assign($("progress"), reviewing() ? { max: 1, value: state.progress } : { max: state.done + state.left || 1, value: state.done });
  $("rubric-title").textContent = words.rubric;
  $("rubric").replaceChildren(rendered(state.rubric ?? words.noRubric));
  $("rubric").parentNode.hidden = ["vote", "grade", "review"].includes(state.kind) && !state.rubric;
  Object.assign($("sealed"), { textContent: words.sealed, hidden: !state.sealed });
  $("item").hidden = $("work").hidden = !item;
  $("finished").hidden = Boolean(item);
  $("finished").firstChild.textContent = words.finished;
  $("finished").lastChild.textContent = voting() ? words.allVoted : words.later;
  if (reviewing()) renderReview(words);
  if (item) renderWork(item, words);
  else $("item").replaceChildren();
  renderActions(item, words);
  say();
}

// The keyboard

// Where there is a field to type the answer in, that is where typing goes.
function leaveField() {
  document.activeElement.blur();
  mainField()?.focus({ preventScroll: true });
}

function edited(name) {
  // A late reply to the text as it was must not carry the page on, past this edit.
  unsaved?.request.abort();
  keepTyped(name);
  turnAnswer();
}

// With dir="auto" each line of the field would take a side of its own.
const turnAnswer = () => ($("answer").dir = $("answer").value ? direction($("answer").value) : document.dir);

function runShortcut(event, name) {
  if (name === "c" && state.item && !$("note").hidden) {
    // A word typed outside the fields must not open the note halfway through.
    if (isSaving() || (!event.altKey && isGlancing())) ignore("soon");
    else $("note").focus();
  } else if (name === "w" && document.querySelector(".markdown")) {
    if (!event.altKey && isGlancing()) ignore("soon");
    else toggleWritten();
  } else if (typedOne && name === "Enter") attempt(event, () => choose("1"));
  else if (typedOne && ["Escape", "Backspace"].includes(name)) attempt(event, renderOptions);
  else if (shortcuts[name]) attempt(event, shortcuts[name]);
  else if (isTyping(event) && event.key !== " ") ignore("unknown");
  else return;
  event.preventDefault();
}

function keyInFilter(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    active = Math.max(0, active + step);
    renderOptions();
  } else if (event.key === "Enter") {
    const picked = $("options").querySelector(".active") && matchingOptions()[active];
    attempt(event, () => (picked ? choose(picked) : say({ notice: (words) => words.ignored.noOption })));
  } else if (isTyping(event) && cameTooSoon(event)) ignore("soon");
  else return;
  event.preventDefault();
}

function keyInField(event, field) {
  if (isSaving() && isTyping(event)) return ignore("saving");
  if (field === $("filter")) return keyInFilter(event);
  const saveAnswer = event.key === "Enter" && (event.ctrlKey || event.metaKey) && shortcuts["ctrl+enter"];
  if (saveAnswer) attempt(event, saveAnswer);
  else if (field === $("note") && ["Enter", "Escape"].includes(event.key)) leaveField();
  else return;
  event.preventDefault();
}

addEventListener("keydown", (event) => {
  if (!state || event.isComposing) return;
  const name = keyName(event);
  const inField = event.target.matches("input, textarea");
  if (event.repeat && (!inField || event.altKey || event.ctrlKey || event.metaKey || (name === "Enter" && event.target !== $("answer")))) {
    // A key that is held down acts once, and does not press a button again and again either.
    if (name === "Enter" || (name === " " && event.target.matches("button"))) event.preventDefault();
    return;
  }
  // Alt with a digit types a character on Windows, and with an arrow it goes back or forward.
  if (event.altKey) return /^[a-z]$/.test(name) && !event.ctrlKey && !event.metaKey && runShortcut(event, name);
  if (inField) return keyInField(event, event.target);
  // Beside a field, letters are text and never shortcuts, wherever the focus has gone.
  if (mainField() && !(event.target.matches("button, summary, audio") && ["Enter", " "].includes(name))) {
    if (isTyping(event) && name !== " ") mainField().focus();
    return (isTyping(event) || name === "Enter") && keyInField(event, mainField());
  }
  if (event.ctrlKey || event.metaKey || (event.shiftKey && name.startsWith("Arrow"))) return;
  // In a wide table or a clip, an arrow moves along it.
  if (name.startsWith("Arrow") && event.target.matches("#item *")) return;
  runShortcut(event, name);
});

$("filter").addEventListener("input", () => {
  active = $("filter").value.trim() ? 0 : -1;
  renderOptions();
});
for (const name of TEXTS) $(name).addEventListener("input", () => edited(name));
$("retry").addEventListener("click", (event) => (unsaved ? attempt(event, unsaved.again) : load()));
onReadiness(say);
offerLanguages(() => (state ? render() : say()));
setInterval(poll, POLL);
load();
