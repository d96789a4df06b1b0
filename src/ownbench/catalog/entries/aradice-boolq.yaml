like: aradice-culture
card:
  about: "AraDiCE: BoolQ in three varieties."
  chance: 0.5
  origin: translated by machine from English, and edited by people
  variety: Modern Standard Arabic, Egyptian and Levantine
  standard: 0-shot; summed log-probability of the text
  flaws: ["Its content is Western, and the English original is in training data."]
data:
  hub: QCRI/AraDiCE-BoolQ
  configs: {msa: BoolQ-msa, egy: BoolQ-egy, lev: BoolQ-lev}
  items: null
  by: variety
  usual: egy
adapter: arabic.aradice_boolq
prompt: "{{ input }}"
protocol: {normalise: sum, shuffle: false}
