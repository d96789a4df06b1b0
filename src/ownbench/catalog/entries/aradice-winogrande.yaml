like: aradice-boolq
card:
  about: "AraDiCE: WinoGrande in three varieties."
  standard: 0-shot; log-probability of what follows the blank, given each choice
data:
  hub: QCRI/AraDiCE-WinoGrande
  configs: {msa: Winogrande-msa, egy: Winogrande-egy, lev: Winogrande-lev}
adapter: knowledge.winogrande
prompt: "ما الذي يملأ الفراغ؟\n{{ input }}"
cloze: {prompt: "{{ before }}", lead: "{{ gap }}{{ choice }}", text: "{{ after }}"}
