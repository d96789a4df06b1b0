group: Mathematics
card:
  about: GSM8K problems with other names and numbers; p1 and p2 add clauses.
  source: Mirzadeh et al., GSM-Symbolic (Apple)
  licence: CC BY-NC-ND 4.0, not for commercial use; it carries a canary string
  released: 2024
  chance: 0
  standard: 8-shot chain of thought; the final number. --by instance shows the spread over sets
  flaws:
    - Its thousands of items come from at most 100 templates, each one cluster here.
    - The authors' examples come from GSM8K and are not in the data, so the default is 0-shot.
  real_rows: true
data:
  hub: apple/GSM-Symbolic
  configs: [main, p1, p2]
  files: {test: ["GSM_{subset}.jsonl", "GSM_{subset}.*.jsonl"]}
  folders: ml-gsm-symbolic
  by: variant
  usual: [main, symbolic]
adapter: maths.gsm_symbolic
protocol: {cot: true}
scorer: number
