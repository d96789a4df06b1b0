like: bbh
card:
  about: The 24 tasks of BBH whose answer is one of a few.
  standard: 3-shot; log-probability of the letter. Chance runs from 5 to 50% by task
data: {items: null}
adapter: bigbench.hard_choice
protocol: {cot: false, mode: logprob, answer: letter}
scorer: null
