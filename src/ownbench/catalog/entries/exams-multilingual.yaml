like: exams
card:
  about: EXAMS in 16 languages; exams-multilingual:arabic runs one.
  source: Hardalov et al., EXAMS
  variety: Modern Standard Arabic, and 15 other languages
  flaws: [Subjects differ between languages., Three rows have no key and are left out.]
data:
  hub: mhardalov/exams
  configs: multilingual
  examples: null
  files: {test: [multilingual/test.jsonl*, test.jsonl*]}
  folders: exams
  items: 13507
  by: language
adapter: knowledge.exams
language: en
prompt: "Question: {{ input }}"
