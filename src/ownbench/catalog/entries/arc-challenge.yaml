group: Knowledge and reasoning
card:
  about: School science questions that simple retrieval gets wrong.
  source: Clark et al., the AI2 Reasoning Challenge
  licence: CC BY-SA 4.0
  released: 2018
  chance: 0.25
  standard: 0-shot (25 on leaderboards); log-probability of the text, per character
  flaws:
    - Saturated, and present in training data.
    - Scoring the texts alone hides the other choices, which many questions depend on.
  real_rows: true
data:
  hub: allenai/ai2_arc
  configs: ARC-Challenge
  examples: train
  files:
    test: ARC-Challenge-Test.jsonl
    validation: ARC-Challenge-Dev.jsonl
    train: ARC-Challenge-Train.jsonl
  folders: arc
  items: 1172
adapter: knowledge.arc
prompt: "Question: {{ input }}"
protocol: {mode: logprob, answer: text, normalise: chars}
