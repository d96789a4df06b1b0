group: Knowledge and reasoning
aliases: [big-bench-hard]
card:
  about: 27 BIG-bench tasks that early models failed.
  source: Suzgun et al., BIG-Bench Hard
  licence: MIT; it carries a canary string, so keep it out of training data
  released: 2022
  standard: 3-shot chain of thought; exact match. Chance runs from 0 to 50% by task
  flaws:
    - Leading models are near its ceiling, and a few keys are wrong or malformed.
    - The worked examples are in the authors' repository, not on the hub. Pass it with --data.
    - The score is a mean of items; the authors average the tasks.
  real_rows: true
data:
  hub: lukaemon/bbh
  configs: "*"
  examples: prompts
  files:
    test: ["bbh/{subset}.json", "{subset}.json"]
    prompts: ["cot-prompts/{subset}.txt"]
  folders: [bbh, BIG-Bench-Hard]
  documents: true
  items: 6511
  by: task
adapter: bigbench.hard
protocol: {shots: 3, cot: true}
scorer: final
