group: Arabic
card:
  about: Answers from retrieved passages, judged.
  source: El Filali et al., Open Arabic LLM Leaderboard 2
  licence: See its page on the hub
  released: 2025
  origin: native books; the questions are model-written and checked by people
  variety: Modern Standard Arabic
  standard: 0-shot; a judge (Qwen2.5-72B-Instruct) rates the answer against the reference
  flaws:
    - Scores belong to the judge. Here it rates from 1 to 10, on the leaderboard from 0 to 10.
  real_rows: false
data: {hub: OALL/ALRAGE, split: train}
adapter: arabic.alrage
language: ar
intro: أجب عن السؤال مستعينًا بالسياقات.
form: open
scorer: scale
