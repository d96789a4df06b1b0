group: Knowledge and reasoning
card:
  about: How an everyday scene goes on.
  source: Zellers et al., HellaSwag
  licence: MIT
  released: 2019
  chance: 0.25
  standard: 0-shot (10 on leaderboards); log-probability of the text, per character
  flaws:
    - Saturated, and many items are ungrammatical.
    - The wrong endings are machine-written, and can often be told without the scene.
  real_rows: true
data:
  hub: Rowan/hellaswag
  split: validation
  examples: train
  files: {validation: hellaswag_val*.jsonl, train: hellaswag_train*.jsonl}
  items: 10042
  by: source
adapter: knowledge.hellaswag
prompt: "How does this go on?\n{{ input }}"
cloze: {prompt: "{{ input }}"}
protocol: {mode: logprob, answer: text, normalise: chars}
