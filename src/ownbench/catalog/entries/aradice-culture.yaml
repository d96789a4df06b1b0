group: Arabic
card:
  about: "AraDiCE: customs of six countries."
  source: Mousi et al., AraDiCE (QCRI)
  licence: CC BY-NC-SA 4.0, not for commercial use
  released: 2024
  chance: 0.333
  origin: native
  variety: Egyptian, Gulf and Levantine
  standard: 0-shot; log-probability of the text, per character
  flaws: [Only 30 items for each country., The right answer is listed first.]
  real_rows: false
data: {hub: QCRI/AraDiCE-Culture, configs: "*", items: 180, by: country}
adapter: arabic.aradice_culture
language: ar
prompt: "السؤال: {{ input }}"
protocol: {mode: logprob, answer: text, normalise: chars, shuffle: true}
