like: math
card:
  about: 500 problems of MATH.
  source: Hendrycks et al.; chosen by Lightman et al., Let's Verify Step by Step
  released: 2023
  standard: 0-shot chain of thought; equivalence of the last boxed answer
data:
  hub: HuggingFaceH4/MATH-500
  configs: []
  examples: null
  files: {test: test.jsonl}
  items: 500
protocol: {shots: 0}
