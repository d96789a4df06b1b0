like: boolq
aliases: superglue-copa
card:
  about: "SuperGLUE: the likelier cause or effect."
  source: Roemmele et al., COPA; Wang et al., SuperGLUE
  licence: BSD-2-Clause
  chance: 0.5
  standard: 0-shot on the validation split; accuracy
  flaws:
    - Saturated, and only 100 items.
  real_rows: true
data:
  configs: copa
  files: {validation: COPA/val.jsonl, train: COPA/train.jsonl}
  items: 100
adapter: superglue.copa
cloze: {prompt: "{{ opening }}"}
