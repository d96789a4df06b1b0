group: Arabic
card:
  about: School and professional exams from eight Arab countries.
  source: Koto et al., ArabicMMLU (MBZUAI)
  licence: CC BY-NC-SA 4.0, not for commercial use
  released: 2024
  origin: native
  variety: Modern Standard Arabic
  standard: 0-shot; accuracy on the letter. Chance is 1 in the 2 to 5 choices
  flaws:
    - Jordan, Egypt and Palestine supply most of the questions.
    - The exams are on the open web.
  real_rows: true
data:
  hub: MBZUAI/ArabicMMLU
  configs: All
  examples: dev
  files: {test: ArabicMMLU*.csv}
  items: 14455
  by: subject
adapter: arabic.arabic_mmlu
language: ar
prompt: "السؤال: {{ input }}"
protocol: {mode: logprob, answer: letter}
