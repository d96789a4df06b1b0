"""How often `probe` flags simulated models, with its three checks on scores corrected together.

python benchmarks/probe_rates.py [TRIALS]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.leaks import flagged_share

WORLDS = {
    "no reference": {},
    "100 items": {"n": 100},
    "clusters of 20": {"cluster": 20},
    "harder, two like references": {"harder": 0.7, "references": (-0.4, 0.4)},
    "harder, one far weaker reference": {"harder": 0.7, "references": (-2.0,)},
    "harder, like references, clusters": {"harder": 0.7, "references": (-0.4, 0.4), "cluster": 20},
    "harder, like references, guessing": {"harder": 0.7, "references": (-0.8,), "guess": 0.25},
    "harder, far weaker reference, guessing": {"harder": 0.7, "references": (-2.0,), "guess": 0.25},
    "harder, no reference": {"harder": 0.7},
}

if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 400
    for name, world in WORLDS.items():
        clean, leaky = (flagged_share(trials, leaked=share, **world) for share in (0, 0.3))
        print(f"{name}: clean {clean:.1%}, 30% leaked {leaky:.1%}", flush=True)
