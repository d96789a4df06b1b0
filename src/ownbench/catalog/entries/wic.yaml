like: boolq
aliases: superglue-wic
card:
  about: "SuperGLUE: whether a word has one sense in two sentences."
  source: Pilehvar and Camacho-Collados, WiC; Wang et al., SuperGLUE
  licence: CC BY-NC 4.0, not for commercial use
  chance: 0.5
  standard: 0-shot on the validation split; accuracy
  flaws:
    - People agree with its labels only about 80% of the time.
  real_rows: true
data:
  configs: wic
  files: {validation: WiC/val.jsonl, train: WiC/train.jsonl}
  items: 638
adapter: superglue.wic
