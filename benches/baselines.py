"""Times single fits of the baselines, with their predictions, beside their peers on one split."""

import json
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from common import fit_times, means, timed
from numpy.typing import NDArray
from proto_dist_ml.rglvq import RGLVQ
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.mixture import GaussianMixture
from sklearn.svm import SVC

Array = NDArray[Any]
# From the training block, its labels and the test rows, to predictions or to a score.
Peer = Callable[[Array, Array, Array], Any]
CS = [0.01, 0.1, 1.0, 10.0, 100.0]


class Data:
    """Every tenth object is tested."""

    def __init__(self, name: str, kind: str, values: Array, labels: Array, folder: Path) -> None:
        self.name, self.kind, self.folder = f"{name}, {len(labels)}", kind, folder
        is_test = np.arange(len(labels)) % 10 == 9
        np.save(folder / "values.npy", values)
        np.savetxt(folder / "labels.txt", labels, fmt="%d")
        rows = "".join(f"0,0,{i}\n" for i in np.flatnonzero(is_test))
        (folder / "splits.csv").write_text(f"repeat,fold,object\n{rows}")
        columns = values if kind == "vectors" else values[:, ~is_test]
        train, test = (np.ascontiguousarray(columns[side], float) for side in (~is_test, is_test))
        self.sides, self.truth = (train, labels[~is_test], test), labels[is_test]

    def ours(self, models: list[str], metric: str) -> tuple[float, float]:
        """The models' summed time, and the last one's score."""
        spec = f"""
            model = [{",".join(f"{{ name = 'm{k}', {keys} }}" for k, keys in enumerate(models))}]
            validation = {{ splits = "splits.csv", metrics = "{metric}" }}
            [[dataset]]
            name = "x"
            kind = "{self.kind}"
            path = "values.npy"
            labels = "labels.txt"
        """
        runs = [fit_times(sys.argv[1], spec, self.folder) for _ in range(3)]
        seconds = min(sum(run[f"m{k}"] for k in range(len(models))) for run in runs)
        return seconds, means(self.folder)[-1]

    def race(self, job: str, models: list[str], name: str, peer: Peer, metric: str) -> float:
        """Returns the peer's score."""
        ours, our_score = self.ours(models, metric)
        answer, theirs = timed(lambda: peer(*self.sides))
        if theirs < 1:
            theirs = min(timed(lambda: peer(*self.sides))[1] for _ in range(3))
        score = np.mean(answer == self.truth) if metric == "accuracy" else answer
        print(
            f"| {job} | {self.name} | {ours:.3g} s | {name} | {theirs / ours:.1f}x "
            f"| {our_score:.3f} | {score:.3f} |",
            flush=True,
        )
        return float(score)


def svm(data: Data) -> None:
    for job, cs in [("svm", [1.0]), ("svm, 5 values of c", CS)]:

        def peer(train: Array, labels: Array, test: Array, cs: list[float] = cs) -> Any:
            models = [SVC(C=c, kernel="precomputed", break_ties=True) for c in cs]
            return [model.fit(train, labels).predict(test) for model in models][-1]

        data.race(job, [f"type = 'svm', c = {c}" for c in cs], "LIBSVM", peer, "accuracy")


def relational(data: Data, each: int) -> None:
    def peer(train: Array, labels: Array, test: Array) -> Any:
        np.random.seed(0)
        model = RGLVQ(each)
        model.fit(train, labels, is_squared=True)
        return model.predict(test, is_squared=True)

    keys = f"type = 'relational-glvq', prototypes_per_class = {each}"
    job = f"relational-glvq, {each} a class"
    theirs = data.race(job, [keys], "proto-dist-ml", peer, "accuracy")
    for epochs in [0, 1, 2, 4, 8, 16, 32]:
        if data.ours([f"{keys}, epochs = {epochs}"], "accuracy")[1] >= theirs - 1e-9:
            data.race(
                f"{job}, {epochs} epochs",
                [f"{keys}, epochs = {epochs}"],
                "proto-dist-ml",
                peer,
                "accuracy",
            )
            return


def clusters(data: Data, count: int) -> None:
    def kmeans(train: Array, _: Array, test: Array) -> Any:
        return -KMeans(count, tol=0, max_iter=100, random_state=0).fit(train).score(test) / len(
            test
        )

    def gmm(train: Array, _: Array, test: Array) -> Any:
        return GaussianMixture(count, tol=1e-8, random_state=0).fit(train).score(test)

    for name, peer, metric in [
        ("kmeans", kmeans, "quantization-error"),
        ("gmm", gmm, "log-likelihood"),
    ]:
        keys = f"type = '{name}', clusters = {count}"
        data.race(f"{name}, {count} clusters", [keys], "scikit-learn", peer, metric)


def main(folder: Path) -> None:
    print(
        "| model | data | ours | peer | ratio | our score | theirs |\n|:--|:--|--:|:--|--:|--:|--:|"
    )
    matrix = np.load(folder / "matrix.npy")
    labels = np.array(json.loads((folder / "ours.json").read_text())["labels"])
    for step in [4, 1]:
        data = Data("Chromosomes", "dissimilarity", matrix[::step, ::step], labels[::step], folder)
        for each in [1, 5]:
            relational(data, each)
    for size, classes in [(100, 2), (1000, 2), (1000, 100), (10_000, 2), (10_000, 100)]:
        points, labels = make_blobs(size, 10, centers=classes, cluster_std=9, random_state=3)
        kernel = rbf_kernel(points, gamma=1e-3).astype(np.float32)
        svm(Data(f"{classes} blobs", "kernel", kernel, labels, folder))
        clusters(Data(f"{classes} blobs", "vectors", points, labels, folder), min(classes + 3, 50))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[2]))
