group: Arabic
card:
  about: Open questions, reasoning, grammar and safety, judged.
  source: El Filali et al., AraGen (Inception and MBZUAI)
  licence: See its page on the hub
  released: 2024
  origin: native
  variety: Modern Standard Arabic
  standard: 0-shot; a judge scores 3C3H
  flaws:
    - Only retired editions are public, and scores belong to the judge.
    - Its columns are not confirmed. If they are not found, name them in an entry of your own.
  real_rows: false
data: {hub: inceptionai/AraGen, by: task}
adapter: arabic.aragen
language: ar
form: open
scorer: 3c3h
