like: aradice-mmlu-egy
card: {about: "AraDiCE: ArabicMMLU in Levantine.", variety: Levantine}
data: {hub: QCRI/AraDICE-ArabicMMLU-lev}
