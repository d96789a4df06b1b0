// Disputing an item's reference, and what came of it.
import { isolated, sentence, set, shownValue, words } from "./browse-parts.js";
import { directed, element } from "./page.js";
import { draft, keepDraft, post, Refusal } from "./saving.js";

const ON_RECORD = ["recorded", "upheld"];
const quoted = (word) => (/^[\p{L}\p{N}_@.:-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
const command = (...parts) => element("code", "command", ["ownbench", ...parts].filter(Boolean).join(" "));

function advice({ dispute, run, id, place }) {
  const w = words();
  const name = quoted(run.benchmark);
  const say = (text) => element("p", "", typeof text === "string" ? sentence(text) : text);
  if (dispute.state === "waiting") return [say(w.advice.waiting), command("serve", name)];
  if (dispute.state === "outdated") {
    return [say(w.advice.outdated), dispute.to_seal && command("seal", name), command("run", name, run.half === "sealed" && "--half sealed", "-m …")];
  }
  if (!ON_RECORD.includes(dispute.state)) return say(w.advice[dispute.state]);
  return [say(place ? w.advice.row(isolated(place)) : w.advice[run.kind](isolated(id))), say(w.advice.listed), command("audit", name, "--suspects suspects.csv")];
}

// A file has no adjudicator, so its owner rules.
function settling(item) {
  const w = words();
  const problem = set(element("p", "refusal"), { role: "alert", hidden: true });
  const report = (textContent) => set(problem, { textContent, hidden: false });
  const button = (id, uphold) => {
    const node = set(element("button", "", w[id]), { id, type: "button" });
    node.addEventListener("click", async () => {
      try {
        await post("settle", { run: item.run.run, item: item.item, uphold }, () => report(w.unsent));
        dispatchEvent(new Event("popstate"));
      } catch (error) {
        report(error instanceof Refusal ? error.message : w.unsent);
      }
    });
    return node;
  };
  return [problem, element("div", "row", item.dispute.state === "recorded" && button("uphold", true), button("withdraw", false))];
}

function standing(item) {
  const w = words();
  const { state, who, reason, adjudicator, ruling, note } = item.dispute;
  const said = (title, text) => [element("small", "", title), text && directed(shownValue(text))];
  return set(element("div", `card dispute ${state}`,
    element("strong", "", w.disputeStates[state]),
    said(w.disputedBy(isolated(who)), reason),
    adjudicator && said(w.ruledBy(isolated(adjudicator)), ruling && [ruling, note].filter(Boolean).join("\n")),
    element("div", "advice", advice(item)), ON_RECORD.includes(state) && settling(item)), { id: "disputed", role: "status", tabIndex: -1 });
}

const draftName = (item) => `dispute ${item.run.run} ${item.item}`;

function form(item) {
  const w = words();
  const button = (id, text, kind) => set(element("button", kind, text), { id, type: "button" });
  const [open, send, cancel] = [button("dispute", w.dispute, ""), button("send", w.send, "primary"), button("cancel", w.cancel, "")];
  const reason = set(element("textarea"), { id: "reason", dir: "auto", rows: 3, placeholder: w.reasonHint, value: draft(draftName(item)) });
  const problem = set(element("p", "refusal"), { role: "alert" });
  const fields = set(element("div", "card", element("label", "", element("strong", "", w.reason), reason),
    element("small", "", item.run.kind === "own" ? w.goesToQueue : w.goesOnRecord), problem, element("div", "row", send, cancel)), { hidden: !reason.value });
  open.hidden = !fields.hidden;
  const show = (asking) => {
    [fields.hidden, open.hidden] = [!asking, asking];
    (asking ? reason : open).focus();
  };
  open.addEventListener("click", () => show(true));
  cancel.addEventListener("click", () => {
    keepDraft(draftName(item), reason.value = "");
    show(false);
  });
  reason.addEventListener("input", () => keepDraft(draftName(item), reason.value));
  send.addEventListener("click", async () => {
    problem.textContent = reason.value.trim() ? "" : w.reasonNeeded;
    if (problem.textContent) return reason.focus();
    send.disabled = true;
    const sent = reason.value;
    const report = (why) => {
      problem.textContent = why;
      send.disabled = false;
    };
    try {
      await post("dispute", { run: item.run.run, item: item.item, revision: item.dispute?.revision, reason: sent }, () => report(w.unsent));
    } catch (error) {
      return report(error instanceof Refusal ? error.message : w.unsent);
    }
    report("");
    // What was typed while it was on its way stays in the form.
    if (draft(draftName(item)) === sent) {
      keepDraft(draftName(item), reason.value = "");
      show(false);
    }
    dispatchEvent(new Event("popstate"));
  });
  reason.addEventListener("keydown", (event) => {
    if (event.key === "Escape") show(false);
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) send.click();
  });
  return [open, fields];
}

export function disputePanel(item) {
  const pending = ["waiting", "outdated", ...ON_RECORD].includes(item.dispute?.state);
  // A reason that is being written stays, though someone else has disputed the item meanwhile.
  return [item.dispute && standing(item), (!pending || draft(draftName(item))) && form(item)];
}
