group: Code
card:
  about: Patches for real issues in Python projects.
  source: Jimenez et al., SWE-bench
  licence: MIT; patches keep their projects' licences
  released: 2023
  chance: 0
  standard: The share resolved, when every listed test passes after the patch
  flaws:
    - Published scores are of agents that explore the repository. A bare model sees only the issue.
    - The fixes are public, and some tests demand what the issue does not say.
    - Each project needs its own environment. Use --predictions and the official harness.
  real_rows: true
data:
  hub: princeton-nlp/SWE-bench
  folders: swe-bench
  items: 2294
  by: repository
adapter: code.swe_bench
prompt: "Resolve this issue in {{ repo }}, at commit {{ base_commit }}.\n\n{{ input }}"
form: patch
scorer: patch
