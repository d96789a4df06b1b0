group: Code
card:
  about: Python functions from their docstrings.
  source: Chen et al., Evaluating Large Language Models Trained on Code
  licence: MIT
  released: 2021
  chance: 0
  standard: 0-shot; the tests are run. --repeats gives unbiased pass@k
  flaws: [Saturated and present in training data., Its few tests let wrong programs pass.]
  real_rows: true
data:
  hub: openai/openai_humaneval
  files: {test: HumanEval.jsonl*}
  folders: human-eval
  items: 164
adapter: code.humaneval
prompt: "Complete this function.\n\n```python\n{{ input }}\n```"
form: code
scorer: code
