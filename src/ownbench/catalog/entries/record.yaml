like: boolq
aliases: superglue-record
card:
  about: "SuperGLUE: which name fills a blank in a news story."
  source: Zhang et al., ReCoRD; Wang et al., SuperGLUE
  licence: Unclear; see the authors
  chance: null
  standard: 0-shot on the validation split; exact match and F1 of words
  flaws:
    - Saturated, and many questions can be answered without the passage.
  real_rows: false
data:
  configs: record
  files: {validation: ReCoRD/val.jsonl, train: ReCoRD/train.jsonl}
  items: 10000
adapter: superglue.record
cloze:
  prompt: "{{ passage }}"
  text: "\n- {{ query | replace('@placeholder', choice) }}"
measures: [word_f1]
