// Every run and import, each with its own scores. Runs are never ranked against each other.
import { ask, here, link, narrow } from "./browse-address.js";
import { isolated, keyHelp, names, pager, said, select, sentence, set, tag, words } from "./browse-parts.js";
import { facts, featured, headline, judgeNote, scoreTable, tags } from "./browse-verdict.js";
import { edit } from "./browse-diff.js";
import { element, language } from "./page.js";
import { Refusal } from "./saving.js";

const MOST_SCORES = 4;
const unreadable = new Map();
let readIn = language;

function scores(run) {
  const shown = featured(run.verdict, MOST_SCORES);
  const more = run.verdict.scores.length - shown.length;
  return [scoreTable(run.verdict, shown), more > 0 && link(`?run=${run.run}`, "more", words().more(more))];
}

function changes(run) {
  const summary = element("summary", "", words().changedSince(run.before));
  return set(element("details", "edits", summary, run.edits.map(edit)), { id: `edits-${run.run}`, open: true });
}

// A run's verdict, or null if it cannot be read.
async function read(run) {
  try {
    return (await ask("run", { run })).verdict;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    unreadable.set(run, error.message);
    return null;
  }
}

function card(run) {
  const w = words();
  const verdict = run.verdict;
  const title = run.finished ? set(link(`?run=${run.run}`, "stop", isolated(run.benchmark)), { id: `run-${run.run}` }) : isolated(run.benchmark);
  const waiting = unreadable.has(run.run) ? said("p", unreadable.get(run.run), "soft")
    : element("p", "soft", run.finished ? w.working : sentence(w.unfinished));
  return element("article", "card run",
    element("div", "",
      element("div", "title", element("h2", "", title), tags(run)),
      facts(run, { protocol: false }),
      verdict ? [headline(verdict), judgeNote(verdict.judge, verdict.grader)] : waiting,
      element("div", "row", verdict?.warnings.length > 0 && tag(w.caveats(verdict.warnings.length), "warning"),
        run.unlike && tag(w.unlike(run.unlike), "unlike")),
      run.edits?.length > 0 && changes(run)),
    element("div", "", verdict && verdict.scorer !== "votes" ? scores(run) : element("p", "soft", names(run.candidates))));
}

export const historyView = {
  // The list comes at once. Verdicts follow one by one, so that a click waits for one at most.
  async *load(params) {
    if (language !== readIn) unreadable.clear();
    readIn = language;
    const data = await ask("history", params);
    yield data;
    for (const run of data.runs.filter((own) => own.finished && !own.verdict && !unreadable.has(own.run))) {
      run.verdict = await read(run.run);
      yield data;
    }
    // What was changed is known once both runs have been read.
    const waiting = data.runs.filter((own) => own.edits === null && !unreadable.has(own.run) && !unreadable.has(own.before));
    for (const run of waiting) await read(run.before);
    if (waiting.length) yield await ask("history", params);
  },

  trail: () => [],

  parts(data) {
    const w = words();
    const options = data.benchmarks.map((name) => [name, name]);
    return {
      top: [data.benchmarks, here().get("benchmark"), () => element("div", "heading",
        element("div", "", element("h1", "", w.history), element("p", "soft", w.historyNote)),
        options.length > 1 && select("benchmark", w.benchmark, here().get("benchmark"), options, (benchmark) => narrow({ benchmark })))],
      runs: [data, unreadable.size, () => [
        data.runs.map(card),
        !data.total && element("div", "card empty", element("h2", "", w.noRuns), element("p", "soft", sentence(w.noRunsFix))),
        pager(data),
        data.total > 0 && keyHelp([["J K", w.keys.move], ["Enter", w.keys.open]]),
      ]],
    };
  },
};
