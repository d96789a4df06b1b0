group: Knowledge and reasoning
aliases: big-bench
card:
  about: Any JSON task of BIG-bench, as bigbench:TASK.
  source: Srivastava et al. and the tasks' authors, BIG-bench
  licence: Apache-2.0; it carries a canary string, so keep it out of training data
  released: 2022
  standard: 0-shot; the task's preferred score
  flaws:
    - Tasks vary widely in size and quality.
    - A choice with partial credit counts as wrong. BLEU and ROUGE tasks are scored by ROUGE-L.
    - Free answers are matched whole; a task's output_regex and stop_string are not applied.
  real_rows: true
data:
  hub: tasksource/bigbench
  configs: "*"
  split: [train, validation]
  pooled: true
  files: {train: ["{subset}/task.json", task.json]}
  folders: benchmark_tasks
  documents: true
  by: task
  needs_subset: true
adapter: bigbench.task
protocol: {mode: logprob, answer: text, shuffle: true}
cloze: {prompt: "{{ input }}{% if listed %}\n{{ choices }}{% endif %}{{ cue }}"}
