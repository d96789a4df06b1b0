group: Arabic
card:
  about: "Nine tasks: exams, reading, facts and sentiment."
  source: Almazrouei et al., AlGhafa (TII)
  licence: See its page on the hub
  released: 2023
  origin: mostly native; the reading tasks come from multilingual sets
  variety: Modern Standard Arabic, and dialects in one reading task and in the sentiment tasks
  standard: 0-shot; log-probability of the choice's number. Chance is 1 in the 2 to 5 choices
  flaws:
    - Scoring the choices' texts in place of their numbers moves scores by up to 20 points.
    - Sentiment makes up most of the items.
  real_rows: false
data:
  hub: OALL/AlGhafa-Arabic-LLM-Benchmark-Native
  configs: "*"
  examples: validation
  by: task
adapter: arabic.alghafa
language: ar
prompt: "السؤال: {{ input }}"
cloze: {prompt: "السؤال: {{ input }}\n{{ choices }}\nالإجابة:"}
digits: true
protocol: {mode: logprob, answer: letter}
