group: Suites
card:
  about: The Egyptian, Levantine and cultural parts of AraDiCE.
  source: Mousi et al., AraDiCE (QCRI)
  licence: CC BY-NC-SA 4.0, not for commercial use
  released: 2024
  origin: translated, apart from the cultural part
  variety: Egyptian and Levantine, and Gulf in the cultural part
  standard: The mean of its benchmarks
  flaws: [The authors report each task and no mean.]
  real_rows: false
members:
  - {run: aradice-mmlu-egy}
  - {run: aradice-mmlu-lev}
  - {run: aradice-culture}
  - {run: "aradice-boolq:egy,lev"}
  - {run: "aradice-piqa:egy,lev"}
  - {run: "aradice-openbookqa:egy,lev"}
  - {run: "aradice-truthfulqa:egy,lev"}
  - {run: "aradice-winogrande:egy,lev"}
