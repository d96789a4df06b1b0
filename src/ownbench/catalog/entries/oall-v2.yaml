group: Suites
aliases: [open-arabic-llm-v2, open-arabic-llm-leaderboard-v2]
card:
  about: The second Open Arabic LLM Leaderboard. It needs --judge.
  source: El Filali et al. (2A2I, TII and Hugging Face)
  licence: By benchmark; some are not for commercial use
  released: 2025
  origin: native, apart from the translated MMLU
  variety: mostly Modern Standard Arabic
  standard: The mean of seven raw scores, each the mean of its subsets
  flaws:
    - Dialects are hardly tested.
    - Prompts and the judge differ, so scores are near the leaderboard's and not equal.
  real_rows: false
members:
  - {run: alghafa, by_subset: true}
  - {run: arabicmmlu, by_subset: true}
  - {run: exams}
  - {run: madinahqa, by_subset: true}
  - {run: aratrust, by_subset: true}
  - {run: alrage}
  - {run: arabic-mmlu-ht, by_subset: true}
