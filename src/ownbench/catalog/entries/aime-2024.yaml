group: Mathematics
aliases: [aime, aime24]
card:
  about: The two invitational exams of 2024; answers from 0 to 999.
  source: Mathematical Association of America
  licence: The problems belong to the MAA; do not republish them
  released: 2024
  chance: 0.001
  standard: 0-shot chain of thought, averaged over many samples (--repeats); the integer
  flaws:
    - With 30 items, one is over 3 points, and the interval is some 30 points wide.
    - Present in the training data of later models.
  real_rows: true
data:
  hub: HuggingFaceH4/aime_2024
  split: train
  files: {train: aime24/test.jsonl}
  folders: aime
  items: 30
adapter: maths.aime
form: boxed
protocol: {cot: true}
scorer: number
