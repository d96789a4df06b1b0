group: Knowledge and reasoning
aliases: superglue-boolq
card:
  about: "SuperGLUE: yes or no, about a passage."
  source: Clark et al., BoolQ; Wang et al., SuperGLUE
  licence: CC BY-SA 3.0
  released: 2019
  chance: 0.5
  standard: 0-shot on the validation split, since the test answers are hidden; accuracy
  flaws: [Saturated., Always answering yes scores about 62%.]
  real_rows: true
data:
  hub: aps/super_glue
  configs: boolq
  split: validation
  examples: train
  files: {validation: BoolQ/val.jsonl, train: BoolQ/train.jsonl}
  folders: superglue
  items: 3270
adapter: superglue.boolq
protocol: {mode: logprob, answer: text}
