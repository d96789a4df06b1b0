group: Knowledge and reasoning
card:
  about: Exam questions in 57 subjects.
  source: Hendrycks et al., Measuring Massive Multitask Language Understanding
  licence: MIT
  released: 2020
  chance: 0.25
  standard: 5-shot; accuracy on the letter
  flaws:
    - Widely present in training data, and leading models are near its ceiling.
    - A few percent of the keys are wrong, far more in some subjects such as virology.
    - Scores move by points with the prompt's format.
  real_rows: true
data:
  hub: cais/mmlu
  configs: "*"
  examples: dev
  files:
    test: ["{subset}_test.csv"]
    validation: ["{subset}_val.csv"]
    dev: ["{subset}_dev.csv"]
  header: [question, A, B, C, D, answer]
  items: 14042
  by: subject
adapter: knowledge.mmlu
intro: Answer this multiple-choice exam on {{ topic }}.
protocol: {shots: 5, mode: logprob, answer: letter}
