"""Scores exported folds without mdabench, as another machine or language would.

mdabench splits --out folds
python score_elsewhere.py folds/training scores
mdabench run --method 'scores[folder=scores]'
"""

import sys
from pathlib import Path

import numpy as np

training, out = map(Path, sys.argv[1:])
out.mkdir(exist_ok=True)
for fold in training.iterdir():
    links = np.loadtxt(fold / "associations.csv", delimiter=",")
    fingerprint = (fold / "fingerprint.txt").read_text().strip()
    np.savetxt(out / f"{fingerprint}.csv", links @ links.T @ links, delimiter=",")
