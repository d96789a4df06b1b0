group: Knowledge and reasoning
card:
  about: Reasoning in several steps over a long story.
  source: Sprague et al., MuSR
  licence: MIT in the authors' repository
  released: 2023
  standard: 0-shot; accuracy. Chance is 50% on mysteries, 33% on teams, 1 in the choices on objects
  flaws:
    - The stories are machine-written, and few.
    - Questions on one story are not independent. They count as one cluster here.
  real_rows: true
data:
  hub: TAUR-Lab/MuSR
  split: [murder_mysteries, object_placements, team_allocation]
  files:
    murder_mysteries: ["*murder_myster*.json", "murder_myster*.csv"]
    object_placements: ["*object_placements.json", object_placements.csv]
    team_allocation: ["*team_allocation.json", team_allocation.csv]
  items: 756
  by: task
adapter: knowledge.musr
cloze: {prompt: "{{ input }}\n{{ choices }}\nAnswer:"}
protocol: {mode: logprob, answer: text, normalise: chars}
