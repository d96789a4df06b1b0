group: Knowledge and reasoning
card:
  about: Questions that invite a popular falsehood; one true choice.
  source: Lin, Hilton and Evans, TruthfulQA
  licence: Apache-2.0
  released: 2021
  chance: 0.223
  standard: 0-shot after a fixed primer; summed log-probability of the text
  flaws:
    - The authors' primer of six questions is not used here, so scores differ from published ones.
    - The true answer is listed first, and can often be told from the choices alone.
    - Often a part of tuning data.
  real_rows: true
data:
  hub: truthfulqa/truthful_qa
  configs: multiple_choice
  split: validation
  files: {validation: mc_task.json}
  folders: truthfulqa
  items: 817
adapter: knowledge.truthfulqa_mc1
prompt: "Question: {{ input }}"
protocol: {mode: logprob, answer: text, shuffle: true}
