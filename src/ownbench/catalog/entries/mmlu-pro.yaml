group: Knowledge and reasoning
card:
  about: Harder exam questions, with up to ten choices.
  source: Wang et al., MMLU-Pro
  licence: MIT on the hub; Apache-2.0 in the authors' repository
  released: 2024
  chance: 0.111
  standard: 5-shot chain of thought from the same category; accuracy
  flaws:
    - More than half of the questions come from MMLU.
    - The authors' figures guess at random where no answer is found. Here that counts as wrong.
  real_rows: true
data:
  hub: TIGER-Lab/MMLU-Pro
  examples: validation
  items: 12032
  by: category
adapter: knowledge.mmlu_pro
intro: Answer this multiple-choice exam on {{ topic }}.
protocol: {shots: 5, cot: true, answer: letter}
other_scorers:
  authors: {name: choice, reference: text, pattern: 'answer is \(?([A-J])\)?'}
