"""Fits sklvq with each of its solvers, and leaves data, splits and results for `vectors.rs`."""

import json
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.preprocessing import scale
from sklvq import GLVQ, GMLVQ

# Its BFGS is left out: that squares gmlvq's 4736 parameters on the digits.
SOLVERS = [
    "steepest-gradient-descent",
    "waypoint-gradient-descent",
    "adaptive-moment-estimation",
    "lbfgs",
]


def race(name: str, repeats: int) -> dict[str, Any]:
    raw, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    points = scale(raw)
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    splits = list(folds.split(points, labels))

    def outcome(model: Any, solver: str) -> dict[str, Any]:
        start = time.perf_counter()
        fits = [
            model(solver_type=solver, random_state=0).fit(points[s], labels[s]) for s, _ in splits
        ]
        seconds = (time.perf_counter() - start) / len(splits)
        scores = [fit.score(points[s], labels[s]) for fit, (_, s) in zip(fits, splits, strict=True)]
        return {"solver": solver, "seconds": seconds, "accuracy": np.mean(scores)}

    return {
        "name": name,
        "points": points.tolist(),
        "labels": labels.tolist(),
        "splits": [[side.tolist() for side in split] for split in splits],
        "models": {m.__name__.lower(): [outcome(m, s) for s in SOLVERS] for m in (GLVQ, GMLVQ)},
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    races = [race("iris", 4), race("wine", 4), race("digits", 1)]
    (Path(sys.argv[1]) / "sklvq.json").write_text(json.dumps(races))
