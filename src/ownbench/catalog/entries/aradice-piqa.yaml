like: aradice-boolq
card:
  about: "AraDiCE: PIQA, physical common sense, in three varieties."
  standard: 0-shot; log-probability of the text, per character
data: {hub: QCRI/AraDiCE-PIQA, configs: {msa: PIQA-msa, egy: PIQA-egy, lev: PIQA-lev}}
adapter: null
columns: {input: goal, choices: [sol1, sol2], reference: label, key: index0}
prompt: "السؤال: {{ input }}"
protocol: {normalise: chars}
