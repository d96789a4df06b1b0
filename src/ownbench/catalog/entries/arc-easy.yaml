like: arc-challenge
card: {about: The other school science questions of ARC.}
data:
  configs: ARC-Easy
  files:
    test: ARC-Easy-Test.jsonl
    validation: ARC-Easy-Dev.jsonl
    train: ARC-Easy-Train.jsonl
  items: 2376
