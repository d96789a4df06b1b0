group: Knowledge and reasoning
aliases: gpqa-main
card:
  about: Graduate-level biology, physics and chemistry.
  source: Rein et al., GPQA
  licence: CC BY 4.0; gated, and the authors ask that no question be published
  released: 2023
  chance: 0.25
  standard: 0-shot chain of thought, choices shuffled; accuracy
  flaws:
    - It is small, so gaps of a few points are noise.
    - A report shows the questions. Do not publish it.
  real_rows: false
data:
  hub: Idavidrein/gpqa
  configs: {main: gpqa_main, diamond: gpqa_diamond, extended: gpqa_extended}
  split: train
  files: {train: ["gpqa_{subset}.csv", "gpqa_{subset}.*"]}
  folders: [gpqa, dataset]
  items: 448
  usual: main
adapter: knowledge.gpqa
protocol: {cot: true, shuffle: true, answer: letter}
