"""Times `runner predict` with an SVM on a clipped similarity, beside its fit and beside NumPy."""

import csv
import subprocess
import sys
from pathlib import Path
from statistics import median

import numpy as np
from common import cost, report, timed
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

TRAINING, NEW = 2000, 10_000
SPEC = """
dataset = [{ name = "x", kind = "similarity", path = "training.npy", labels = "labels.txt" }]
model = [{ type = "svm", c = 1 }]
preprocess.correction = "clip"
"""


def main(runner: str, folder: Path) -> None:
    random = np.random.default_rng(0)
    labels = np.arange(TRAINING + NEW) % 4
    points = random.normal(size=(TRAINING + NEW, 10)) + random.normal(size=(4, 10))[labels]
    # Indefinite, so that clip has something to do.
    similarity = np.exp(-((cdist(points, points[:TRAINING], "chebyshev") / 3) ** 2))
    training, new = similarity[:TRAINING], similarity[TRAINING:]
    for name, array in ("training", training), ("one", new[:1]), ("many", new):
        np.save(folder / f"{name}.npy", array)
    np.savetxt(folder / "labels.txt", labels[:TRAINING], fmt="%d")
    (folder / "saved.toml").write_text(SPEC)

    model = folder / "svm.model"
    places = f"--out={model}", f"--cache={folder / 'saved'}"
    fit = cost(runner, "fit", folder / "saved.toml", "-j1", *places).seconds
    one, many = (
        median(cost(runner, "predict", "-j1", model, folder / name).seconds for _ in range(5))
        for name in ("one.npy", "many.npy")
    )

    values, vectors = np.linalg.eigh(training)
    kept = vectors[:, values > 0]
    svm = SVC(kernel="precomputed", break_ties=True)
    svm.fit((kept * values[values > 0]) @ kept.T, labels[:TRAINING])
    np.save(folder / "projector.npy", kept @ kept.T)

    def peer() -> NDArray[np.int64]:
        return np.asarray(
            svm.predict(np.load(folder / "many.npy") @ np.load(folder / "projector.npy"))
        )

    answers, seconds = zip(*(timed(peer) for _ in range(5)), strict=True)
    command = [runner, "predict", str(model), str(folder / "many.npy")]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    ours = [int(row["class"]) for row in csv.DictReader(printed.splitlines())]
    print("| job | ours | peer | theirs | ratio |\n|:--|--:|:--|--:|--:|")
    report("predict one object", "our own fit", one, fit)
    report(f"predict {NEW} objects", "NumPy and scikit-learn", many, median(seconds))
    print(f"\n{(ours == answers[0]).sum()} of {NEW} predictions agree.")
    print(f"The model takes {model.stat().st_size / 1e6:.1f} MB.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
