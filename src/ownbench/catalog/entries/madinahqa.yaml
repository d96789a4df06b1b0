like: arabicmmlu
card:
  about: Arabic language and grammar.
  source: MBZUAI, from the Madinah Arabic course
  licence: See its page on the hub
  flaws: ["Many choices differ in diacritics alone, which tokenizers treat unevenly."]
  real_rows: false
data:
  hub: MBZUAI/MadinahQA
  configs: [Arabic Language (General), Arabic Language (Grammar)]
  files: {}
  items: null
