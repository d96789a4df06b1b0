like: boolq
aliases: superglue-wsc
card:
  about: "SuperGLUE: what a pronoun refers to."
  source: Levesque et al., the Winograd Schema Challenge; Wang et al., SuperGLUE
  licence: CC BY 4.0
  chance: 0.5
  standard: 0-shot on the validation split; accuracy
  flaws:
    - Only 104 items, and always answering no scores about 63%.
  real_rows: true
data:
  configs: wsc.fixed
  files: {validation: WSC/val.jsonl, train: WSC/train.jsonl}
  items: 104
adapter: superglue.wsc
