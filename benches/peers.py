"""Times the peers on the data that `ours.rs` left in a folder, and prints both sides.

Start it with benches/run. It fails if the two sides' answers disagree.
"""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import kmedoids
import numpy as np
import parasail
from common import report, run_spec, timed
from numpy.typing import NDArray
from proto_dist_ml.mglvq import MGLVQ

Matrix = NDArray[np.float32]
Indices = NDArray[np.int64]

PER_CLASS = 5
# Parasail ignores letter case, so each level gets a capital of its own.
LEVELS = "fedcba=ABCDE"
LETTERS = "ABCDEFGHIJKL"


def mean_minus_kappa(block: Matrix, labels: Indices, prototypes: Indices) -> float:
    distances = block[:, prototypes].astype(np.float64)
    own = labels[:, None] == labels[prototypes]
    plus = np.where(own, distances, np.inf).min(axis=1)
    minus = np.where(own, np.inf, distances).min(axis=1)
    return float(np.mean((minus - plus) / (minus + plus)))


def compare_fits(ours: dict[str, Any], matrix: Matrix) -> tuple[float, str]:
    """Returns the time of a proto-dist-ml fit, and a line on the fits' quality."""
    mglvq_times, pam_times, our_kappas, their_kappas = [], [], [], []
    for seed, fold in enumerate(ours["folds"]):
        training = np.array(fold["training"])
        block = np.ascontiguousarray(matrix[np.ix_(training, training)])
        labels = np.array(ours["labels"])[training]
        prototypes = np.searchsorted(training, fold["fits"]["mglvq1"]["prototypes"])
        our_kappas.append(mean_minus_kappa(block, labels, prototypes))

        np.random.seed(seed)  # proto-dist-ml draws from the global generator.
        model = MGLVQ(PER_CLASS)
        mglvq_times.append(timed(partial(model.fit, block.astype(np.float64), labels))[1])
        their_kappas.append(mean_minus_kappa(block, labels, model._w))

        pam = partial(kmedoids.fasterpam, block, len(prototypes), n_cpu=1)
        pam_times.append(median(timed(partial(pam, random_state=run))[1] for run in range(5)))

    for name in ours["folds"][0]["fits"]:
        seconds = mean(fold["fits"][name]["seconds"] for fold in ours["folds"])
        sweep = mean(fold["fits"][name]["sweep"] for fold in ours["folds"])
        reading = mean(fold["reading"] for fold in ours["folds"])
        report(f"{name} sweep", "reading the matrix once", sweep, reading)
        if name != "mrslvq":
            report(f"{name} fit", "proto-dist-ml MGLVQ", seconds, mean(mglvq_times))
        report(f"{name} fit", "kmedoids FasterPAM", seconds, mean(pam_times))
    quality = (
        f"Mean −κ by fold: mglvq1 {np.round(our_kappas, 4)}, "
        f"proto-dist-ml {np.round(their_kappas, 4)}."
    )
    if any(a < b for a, b in zip(our_kappas, their_kappas, strict=True)):
        sys.exit(f"mglvq1 ends lower than proto-dist-ml. {quality}")
    return mean(mglvq_times), quality


def compare_edit_distances(ours: dict[str, Any], matrix: Matrix) -> str:
    """Returns a line on the distances' agreement."""
    # Costs are doubled to make them whole, and negated to make them scores.
    scores = parasail.matrix_create(LETTERS, 0, 0)
    for a in range(len(LETTERS)):
        for b in range(len(LETTERS)):
            scores[a, b] = -2 * abs(a - b)

    def distances(align: Callable[..., Any], strings: list[bytes]) -> Matrix:
        half = np.zeros((len(strings), len(strings)), dtype=np.float32)
        for i, string in enumerate(strings):
            profile = parasail.profile_create_16(string, scores)
            half[i, :i] = [align(profile, other, 9, 9).score / -2 for other in strings[:i]]
        return half + half.T

    capitals = str.maketrans(LEVELS, LETTERS)
    strings = [string.translate(capitals).encode() for string in ours["strings"]]
    symbols = [string[:1] for string in strings]
    found = {}
    for name in ["striped", "scan"]:
        align = getattr(parasail, f"nw_{name}_profile_16")
        found[name], seconds = timed(partial(distances, align, strings))
        # The same calls on single symbols measure what Python, not parasail, takes.
        overhead = timed(partial(distances, align, symbols))[1]
        job, peer = "edit-distance matrix", f"parasail {name}, 16-bit"
        report(job, peer, ours["edit_seconds"], seconds)
        report(job, f"{peer}, less the calls' overhead", ours["edit_seconds"], seconds - overhead)

    # Where opening a gap costs no more than extending it, the striped kernel misses some optima.
    if not np.array_equal(found["scan"], matrix) or np.any(found["striped"] < matrix):
        sys.exit("parasail's edit distances contradict ours")
    wrong = np.sum(found["striped"] > matrix) // 2
    return f"Our edit distances equal the scan's; the striped kernel overshoots on {wrong} pairs."


def main(runner: str, folder: Path) -> None:
    # First, because a child's peak memory starts at its parent's.
    _, table_seconds, megabytes = run_spec(runner, "experiments/table_5_3.toml", 1, folder)
    corrections = run_spec(runner, "benches/corrections.toml", 2, folder)[1:]
    ours = json.loads((folder / "ours.json").read_text())
    matrix = np.load(folder / "matrix.npy")
    print("| job | ours | peer | theirs | ratio |\n|:--|--:|:--|--:|--:|")
    mglvq_seconds, quality = compare_fits(ours, matrix)
    agreement = compare_edit_distances(ours, matrix)
    report("Table 5.3, cold, CPU time", "20 proto-dist-ml fits", table_seconds, 20 * mglvq_seconds)
    print(f"\n{quality}\n{agreement}\nTable 5.3 peaked at {megabytes:.0f} MB.")
    print("Ten folds under four corrections: {:.0f} s of CPU, {:.0f} MB.".format(*corrections))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
