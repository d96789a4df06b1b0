group: Mathematics
card:
  about: School word problems.
  source: Cobbe et al., Training Verifiers to Solve Math Word Problems
  licence: MIT
  released: 2021
  chance: 0
  standard: 5-shot chain of thought; the final number
  flaws: [Saturated and widely present in training data., A few keys are wrong or ambiguous.]
  real_rows: true
data:
  hub: openai/gsm8k
  configs: main
  examples: train
  files: {test: test.jsonl, train: [train.jsonl, train.*.jsonl]}
  folders: [grade-school-math]
  items: 1319
adapter: maths.gsm8k
protocol: {shots: 5, cot: true}
scorer: number
