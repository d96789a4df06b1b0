like: arabicmmlu
card:
  about: "AraDiCE: ArabicMMLU in Egyptian."
  source: Mousi et al., AraDiCE (QCRI)
  origin: translated by machine from ArabicMMLU, and edited by people
  variety: Egyptian
  flaws: ["Exams are not written in dialect, so the text is less natural than real speech."]
  real_rows: false
data: {hub: QCRI/AraDICE-ArabicMMLU-egy, configs: "*", examples: null, files: {}, items: null}
