group: Arabic
aliases: [exams-arabic, arabic-exams]
card:
  about: School exams in five subjects, the Arabic part of EXAMS.
  source: Hardalov et al., EXAMS; split by Huang et al., AceGPT
  licence: CC BY-SA 4.0
  released: 2020
  chance: 0.25
  origin: native
  variety: Modern Standard Arabic
  standard: 0-shot; accuracy on the letter
  flaws: ["The text was scanned, and has visible errors."]
  real_rows: true
data:
  hub: OALL/Arabic_EXAMS
  examples: validation
  files: {test: exam_test.jsonl, validation: exam_dev.jsonl}
  items: 537
  by: subject
adapter: arabic.arabic_exams
language: ar
prompt: "السؤال: {{ input }}"
protocol: {mode: logprob, answer: letter}
