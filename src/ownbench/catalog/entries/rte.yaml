like: boolq
aliases: superglue-rte
card:
  about: "SuperGLUE: whether one text follows from another."
  source: Dagan et al. and later RTE challenges; Wang et al., SuperGLUE
  licence: Unclear; see the authors
  chance: 0.5
  standard: 0-shot on the validation split; accuracy
  flaws:
    - Saturated, and small.
  real_rows: false
data:
  configs: rte
  files: {validation: RTE/val.jsonl, train: RTE/train.jsonl}
  items: 277
adapter: superglue.rte
