like: boolq
aliases: superglue-multirc
card:
  about: "SuperGLUE: which answers to a question are right."
  source: Khashabi et al., MultiRC; Wang et al., SuperGLUE
  licence: Unclear; see the authors
  chance: 0.5
  standard: 0-shot on the validation split; F1 over answers, and exact match per question
  flaws:
    - The score here is accuracy per proposed answer, with the authors' two measures beside it.
  real_rows: false
data:
  configs: multirc
  files: {validation: MultiRC/val.jsonl, train: MultiRC/train.jsonl}
  items: 4848
adapter: superglue.multirc
measures: [yes_f1, whole_question]
