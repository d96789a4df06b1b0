group: Suites
card:
  about: The eight tasks of SuperGLUE.
  source: Wang et al., SuperGLUE
  licence: By task
  released: 2019
  standard: The mean of the eight accuracies
  flaws:
    - Saturated.
    - The official score is on hidden test answers, and averages in F1 for three tasks.
  real_rows: false
members:
  - {run: boolq}
  - {run: cb}
  - {run: copa}
  - {run: multirc}
  - {run: record}
  - {run: rte}
  - {run: wic}
  - {run: wsc}
