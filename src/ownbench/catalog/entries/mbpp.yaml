group: Code
card:
  about: Short Python programs from one sentence and three tests.
  source: Austin et al., Program Synthesis with Large Language Models
  licence: CC BY 4.0
  released: 2021
  chance: 0
  standard: 3-shot with the tests shown; the tests are run. --repeats gives unbiased pass@k
  flaws:
    - The tests that grade are the ones shown.
    - Saturated, present in training data, and some tasks are ambiguous.
  real_rows: true
data:
  hub: google-research-datasets/mbpp
  configs: full
  examples: prompt
  files: {test: mbpp.jsonl}
  folders: mbpp
  items: 500
adapter: code.mbpp
form: code
protocol: {shots: 3}
scorer: code
