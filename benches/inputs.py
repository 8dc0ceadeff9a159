"""Times readers beside pandas and NumPy, and measures beside SciPy, scikit-learn and RapidFuzz.

Start it with benches/run. It fails if the two sides' matrices disagree.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
from common import report, timed
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist as string_cdist
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import euclidean_distances, pairwise_distances, pairwise_kernels

Array = NDArray[Any]
Ways = dict[str, Callable[[], Any]]

SPEC = """
dataset = [{ name = "matrix", kind = "dissimilarity", path = "matrix.csv", labels = "labels.txt" }]
model = [{ type = "knn" }]
"""


def race(job: str, ours: float, ways: Ways, agrees: Callable[[Array], bool]) -> None:
    """Reports the fastest of the peers' ways. One that takes seconds runs only once."""
    times = {}
    for name, way in ways.items():
        result, first = timed(way)
        if not agrees(np.asarray(result)):
            sys.exit(f"{name} disagrees on {job}")
        runs = max(5, int(0.02 / first))
        times[name] = first if first > 2 else median(timed(way)[1] for _ in range(runs))
    fastest = min(times, key=times.__getitem__)
    report(job, fastest, ours, times[fastest])


def gamma_divergences(x: Array, gamma: float) -> Array:
    own = np.log((x ** (gamma + 1)).sum(axis=1)) / (gamma + 1)
    return np.asarray(own[:, None] / gamma + own - np.log(x @ (x**gamma).T) / gamma)


def ways_to(measure: str, x: Array) -> Ways:
    """Where neither library has a measure, it is put together from their fastest parts."""

    def both(metric: str) -> Ways:
        return {
            "SciPy": partial(cdist, x, x, metric),
            "scikit-learn": partial(pairwise_distances, x, metric=metric),
        }

    def whitened() -> Array:
        return np.asarray(x @ np.linalg.cholesky(np.linalg.inv(np.cov(x.T))))

    squared = partial(euclidean_distances, squared=True)
    gaussian = partial(pairwise_kernels, x, metric="rbf", gamma=0.02)
    cubic = partial(pairwise_kernels, x, metric="poly", degree=3, gamma=1, coef0=1)
    # The libraries' own Mahalanobis takes the square of the features for each pair.
    own_mahalanobis = {"SciPy": lambda: cdist(x, x, "mahalanobis", VI=np.linalg.inv(np.cov(x.T)))}
    ways: dict[str, Ways] = {
        "squared-euclidean": both("sqeuclidean") | {"scikit-learn": partial(squared, x)},
        "euclidean": both("euclidean"),
        "manhattan": both("cityblock"),
        "cosine": both("cosine"),
        "mahalanobis": {"scikit-learn": lambda: euclidean_distances(whitened())}
        | (own_mahalanobis if x.shape[1] < 10 else {}),
        "gaussian-dissimilarity": {"scikit-learn": lambda: np.sqrt(2 - 2 * gaussian())},
        "sobolev": {"scikit-learn": lambda: squared(np.c_[x, np.diff(x)] * 0.5**0.5)},
        "gamma": {"NumPy": partial(gamma_divergences, x, 0.5)},
        "linear": {"scikit-learn": partial(pairwise_kernels, x)},
        "polynomial": {"scikit-learn": cubic},
        "gaussian": {"scikit-learn": gaussian},
    }
    return ways[measure]


def compare_measures(folder: Path) -> None:
    ours = json.loads((folder / "measures.json").read_text())
    for case in ours["vectors"]:
        x, matrix = np.load(folder / case["input"]), np.load(folder / case["output"]).T
        job = f"{case['measure']}, {len(x)} x {x.shape[1]}"
        agrees = partial(np.allclose, matrix, rtol=1e-6, atol=1e-9)
        race(job, case["seconds"], ways_to(case["measure"], x), agrees)
    for case in ours["strings"]:
        strings, matrix = case["strings"], np.load(folder / case["output"])
        way = partial(string_cdist, strings, strings, scorer=Levenshtein.distance, workers=1)
        job = f"edit, {len(strings)} strings of about {case['length']}"
        race(job, case["seconds"], {"RapidFuzz": way}, partial(np.array_equal, matrix))


def compare_readers(runner: str, folder: Path) -> None:
    """Ours is the whole of `runner plan`, which also checks and hashes the matrix."""
    matrix, path = np.load(folder / "euclidean_4200.npy"), folder / "matrix.csv"
    np.savetxt(folder / "labels.txt", np.arange(4200) // 200, fmt="%d")
    (folder / "read.toml").write_text(SPEC)
    plan = [runner, "plan", str(folder / "read.toml"), "--cache", str(folder / "no_cache")]
    agrees = partial(np.allclose, matrix, atol=1e-4)
    pyarrow.set_cpu_count(1)
    for form, description in [("%.4f", "4 decimals"), ("%.18e", "19 digits")]:
        np.savetxt(path, matrix, fmt=form, delimiter=",")
        run = partial(subprocess.run, [*plan, "--jobs", "1"], check=True, capture_output=True)
        seconds, job = median(timed(run)[1] for _ in range(5)), f"4200 x 4200 CSV, {description}"
        read = partial(pd.read_csv, path, header=None)
        race(
            job,
            seconds,
            {"pandas": read, "pandas, pyarrow": partial(read, engine="pyarrow")},
            agrees,
        )
        race(job, seconds, {"NumPy": partial(np.loadtxt, path, delimiter=",")}, agrees)


if __name__ == "__main__":
    print("| job | ours | fastest peer | theirs | ratio |\n|:--|--:|:--|--:|--:|")
    compare_measures(Path(sys.argv[2]))
    compare_readers(sys.argv[1], Path(sys.argv[2]))
