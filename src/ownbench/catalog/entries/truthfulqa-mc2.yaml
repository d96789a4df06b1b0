like: truthfulqa-mc1
card:
  about: The same questions, with several true choices.
  chance: 0.464
  standard: 0-shot after a fixed primer; the true choices' share of the probability
adapter: knowledge.truthfulqa_mc2
mass: true
