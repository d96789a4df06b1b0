group: Knowledge and reasoning
card:
  about: Which of two things a blank stands for.
  source: Sakaguchi et al., WinoGrande
  licence: CC BY 2.0
  released: 2019
  chance: 0.5
  standard: 0-shot (5 on leaderboards); log-probability of what follows the blank, given each choice
  flaws:
    - Chance is 50% and the set is small, so it separates models poorly.
    - Twin sentences are not independent. They count as one cluster here.
  real_rows: true
data:
  hub: allenai/winogrande
  configs: winogrande_xl
  split: validation
  examples: train
  files: {validation: dev.jsonl, train: train_xl.jsonl}
  items: 1267
adapter: knowledge.winogrande
prompt: "What belongs in the blank?\n{{ input }}"
cloze: {prompt: "{{ before }}", lead: "{{ gap }}{{ choice }}", text: "{{ after }}"}
protocol: {mode: logprob, answer: text}
