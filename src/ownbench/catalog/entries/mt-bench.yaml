group: Instructions
card:
  about: Conversations of two turns, rated by a judge.
  source: Zheng et al., Judging LLM-as-a-Judge with MT-Bench and Chatbot Arena
  licence: Apache-2.0
  released: 2023
  standard: A judge rates each turn from 1 to 10, shown here from 0 to 100%; or --scorer pairwise
  flaws:
    - With 80 items and ratings near the top, it separates strong models poorly.
    - Scores belong to the judge, which may favour long answers and its own family.
    - The judge sees the short references in the questions' file, not the authors' GPT-4 answers.
  real_rows: true
data:
  hub: lighteval/mt-bench
  split: train
  files: {train: question.jsonl}
  items: 80
  by: category
adapter: instructions.mt_bench
form: open
scorer: scale
