group: Suites
aliases: open-llm-leaderboard-v2
card:
  about: The second Open LLM Leaderboard.
  source: Hugging Face
  licence: By benchmark; GPQA is gated
  released: 2024
  chance: 0
  standard: The mean of six scores, each from 0 at chance to 100%; BBH and MuSR task by task
  flaws:
    - Retired in 2025. Most of it allows no reasoning before the answer.
    - Prompts and examples are ownbench's, so scores are near the leaderboard's and not equal.
  real_rows: false
members:
  - {run: ifeval, averaged_with: instruction_strict}
  - {run: bbh-choice, by_subset: true, chance: choices}
  - {run: math-level-5}
  - {run: "gpqa:main,diamond,extended", chance: 0.25, protocol: {mode: logprob, cot: false}}
  - {run: musr, by_subset: true, chance: choices}
  - {run: mmlu-pro, chance: 0.1, protocol: {mode: logprob, cot: false}}
