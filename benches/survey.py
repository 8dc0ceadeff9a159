"""Times every model, in milliseconds, on shapes of data that nothing was tuned to."""

import sys
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import kmedoids
import numpy as np
from common import fit_times, timed
from numpy.typing import NDArray
from sklearn.metrics import pairwise_distances

MEDIAN = ["mglvq1", "mglvq2", "mnpc", "mrslvq", "median-measure"]
SYMMETRIC = ["svm", "relational-glvq", "kernel-rslvq"]
ON_FEATURES = ["lvq1", "lvq21", "glvq", "rslvq", "snpc", "rlvq", "grlvq", "gmlvq"]
CLUSTERS = ["kmeans", "gmm", "neural-gas", "gem-neural-gas", "median-neural-gas"]
# A model is left out of the next size once it has taken this many seconds.
PATIENCE = 0.1


def write(shape: str, size: int, classes: int, folder: Path) -> NDArray[Any]:
    random, labels = np.random.default_rng(7), np.arange(size) % classes
    centres = random.normal(size=(classes, 10)) * (shape != "structureless") * 0.7
    points = (centres[labels] + random.normal(size=(size, 10))).astype(np.float32)
    matrix: NDArray[Any] = pairwise_distances(points)
    if shape == "ties":
        matrix = matrix.round()
    if shape == "asymmetric":
        matrix *= 1 + random.random((size, size), dtype=np.float32) / 3
    np.save(folder / "survey.npy", matrix)
    np.save(folder / "points.npy", points)
    np.savetxt(folder / "labels.txt", labels, fmt="%d")
    return matrix


def fits(runner: str, folder: Path, models: list[str], shared: str) -> dict[str, float]:
    times: dict[str, float] = {}
    for data, kind in [("survey", "dissimilarity"), ("points", "vectors")]:
        own = [m for m in models if (m in ON_FEATURES + CLUSTERS[:4]) == (kind == "vectors")]
        spec = f"""
            model = [{",".join(f'{{ type = "{model}" }}' for model in own)}]
            defaults = {{ positive = 0, {shared} }}
            validation.test_fraction = 0.1
            [[dataset]]
            name = "x"
            kind = "{kind}"
            path = "{data}.npy"
            labels = "labels.txt"
        """
        times |= fit_times(runner, spec, folder) if own else {}
    return times


def main(runner: str, folder: Path) -> None:
    every = MEDIAN + ["knn"] + SYMMETRIC + ON_FEATURES + CLUSTERS
    print(f"| shape | classes | each | objects | FasterPAM | {' | '.join(every)} |")
    print("|:--|" + "--:|" * (len(every) + 4))
    for shape, classes in product(["clustered", "structureless", "ties", "asymmetric"], [2, 100]):
        usable = [m for m in every if shape != "asymmetric" or m not in SYMMETRIC]
        usable = [m for m in usable if shape == "clustered" or m not in ON_FEATURES + CLUSTERS]
        quick = {1: usable, 50: usable}
        for size in [100, 1000, 10_000]:
            matrix = write(shape, size, classes, folder)[: size * 9 // 10, : size * 9 // 10].copy()
            for each in [each for each in quick if classes * each < 0.6 * size or each == 1]:
                if classes == size:
                    continue
                count = classes * each
                shared = f"prototypes_per_class = {each}, clusters = {count}"
                models = [m for m in quick[each] if count <= 100 or m in MEDIAN]
                times = fits(runner, folder, models, shared)
                pam = timed(partial(kmedoids.fasterpam, matrix, count, n_cpu=1, random_state=0))[1]
                cells = [f"{1e3 * times[m]:.3g}" if m in times else "" for m in every]
                print(
                    f"| {shape} | {classes} | {each} | {size} | {1e3 * pam:.3g} | {' | '.join(cells)} |",
                    flush=True,
                )
                quick[each] = [m for m in quick[each] if times.get(m, 0) < PATIENCE]


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
