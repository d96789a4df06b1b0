group: Arabic
aliases: arbmmlu-ht
card:
  about: MMLU in Arabic.
  source: Sengupta et al., Jais (MBZUAI)
  licence: See its page on the hub
  released: 2023
  chance: 0.25
  origin: translated by people
  variety: Modern Standard Arabic
  standard: 0-shot; accuracy on the letter
  flaws: ["Its content is American, and the English original is in training data."]
  real_rows: false
data: {hub: MBZUAI/human_translated_arabic_mmlu, configs: "*", by: subject}
adapter: knowledge.mmlu
language: ar
prompt: "السؤال: {{ input }}"
protocol: {mode: logprob, answer: letter}
