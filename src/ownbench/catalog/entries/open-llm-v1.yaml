group: Suites
aliases: [open-llm-leaderboard-v1, open-llm-leaderboard]
card:
  about: The first Open LLM Leaderboard.
  source: Hugging Face
  licence: By benchmark
  released: 2023
  standard: The mean of six raw scores, MMLU's being the mean of its subjects
  flaws:
    - Retired in 2024 as saturated and contaminated.
    - Prompts and examples are ownbench's, so scores are near the leaderboard's and not equal.
  real_rows: true
members:
  - {run: arc-challenge, protocol: {shots: 25}}
  - {run: hellaswag, protocol: {shots: 10}}
  - {run: mmlu, by_subset: true}
  - {run: truthfulqa-mc2}
  - {run: winogrande, protocol: {shots: 5}}
  - {run: gsm8k}
