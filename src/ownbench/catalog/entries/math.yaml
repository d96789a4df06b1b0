group: Mathematics
card:
  about: Competition problems in five levels; math:level-3 runs one.
  source: Hendrycks et al., Measuring Mathematical Problem Solving
  licence: MIT
  released: 2021
  chance: 0
  standard: 4-shot chain of thought; equivalence of the last boxed answer
  flaws:
    - Present in training data, and saturated by reasoning models.
    - Scores depend by points on how answers are compared.
  real_rows: true
data:
  hub: EleutherAI/hendrycks_math
  configs: "*"
  examples: train
  files: {test: "test/*/*.json", train: "train/*/*.json"}
  folders: math
  items: 5000
  by: subject
adapter: maths.math
form: boxed
protocol: {shots: 4, cot: true}
scorer: math
