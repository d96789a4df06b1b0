like: aradice-piqa
card: {about: "AraDiCE: OpenBookQA, school science, in three varieties.", chance: 0.25}
data: {hub: QCRI/AraDiCE-OpenBookQA, configs: {msa: OBQA-msa, egy: OBQA-egy, lev: OBQA-lev}}
adapter: knowledge.arc
cloze: {prompt: "{{ input }}"}
