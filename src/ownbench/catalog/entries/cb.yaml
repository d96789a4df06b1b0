like: boolq
aliases: superglue-cb
card:
  about: "SuperGLUE: true, false or neither, given a text."
  source: de Marneffe et al., CommitmentBank; Wang et al., SuperGLUE
  licence: Unclear; see the authors
  chance: 0.333
  standard: 0-shot on the validation split; accuracy and macro F1
  flaws:
    - With 56 items it separates almost nothing.
  real_rows: false
data:
  configs: cb
  files: {validation: CB/val.jsonl, train: CB/train.jsonl}
  items: 56
adapter: superglue.cb
measures: [macro_f1]
