"""Nested cross-validation in numpy and scikit-learn, on the splits that `mod.rs` left in a folder.

It reads `job.json` and `matrix.npy`, and writes `answer.json`.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

Array = NDArray[Any]
Json = dict[str, Any]
# The training block, and the test objects' rows against the training objects.
Blocks = tuple[Array, Array]


def centred(blocks: Blocks) -> Blocks:
    means = blocks[0].mean(axis=0)
    train, test = (b - b.mean(axis=1, keepdims=True) - means + means.mean() for b in blocks)
    return -0.5 * train, -0.5 * test


def corrected(kernel: Blocks, corrections: list[str]) -> list[Blocks]:
    """One eigendecomposition serves all corrections."""
    train, test = kernel
    if set(corrections) - {"none", "square"}:
        values, vectors = np.linalg.eigh(train)
        values[abs(values) <= np.finfo(np.float32).eps * np.linalg.norm(train)] = 0

    def correct(correction: str) -> Blocks:
        if correction == "none":
            return kernel
        if correction == "square":
            return train @ train.T, test @ train.T
        if correction == "shift":
            return train - min(values[0], 0) * np.eye(len(train)), test
        kept = values > 0 if correction == "clip" else values != 0
        axes = vectors[:, kept]
        points = axes * np.sqrt(abs(values[kept]))
        return points @ points.T, (test @ axes * np.sign(values[kept])) @ axes.T

    return [correct(correction) for correction in corrections]


def is_tied(rows: Array, labels: Array, k: int) -> list[bool]:
    """Whether the k-th distance or the vote is tied, where k-NN has no one answer."""

    def of_row(row: Array) -> bool:
        order = np.argsort(row)
        votes = np.sort(np.bincount(labels[order[:k]], minlength=2))
        return bool(row[order[k - 1]] == row[order[k]] or votes[-1] == votes[-2])

    return [of_row(row) for row in rows]


def nested(job: Json, matrix: Array, split: Json) -> Json:
    train, test, labels = split["training"], split["test"], np.array(job["labels"])
    given = matrix[np.ix_(train, train)], matrix[np.ix_(test, train)]
    is_similarity = job["kind"] == "similarity"
    if job["model"] == "knn":
        model, parameter = KNeighborsClassifier(metric="precomputed"), "n_neighbors"
        if is_similarity:
            top = given[0].max()
            given = top - given[0], np.maximum(top - given[1], 0)
        variants, values = [given], [int(k) for k in job["values"]]
    else:
        model, parameter = SVC(kernel="precomputed", break_ties=True), "C"
        given = given[0].astype(np.float64), given[1].astype(np.float64)
        variants = corrected(given if is_similarity else centred(given), job["corrections"])
        values = job["values"]

    inner = [(np.searchsorted(train, a), np.searchsorted(train, b)) for a, b in split["inner"]]
    search = GridSearchCV(model, {parameter: values}, cv=inner, refit=False)
    means = [search.fit(b[0], labels[train]).cv_results_["mean_test_score"] for b in variants]
    variant, place = divmod(int(np.argmax(np.round(means, 10))), len(values))
    block, rows = variants[variant]
    model.set_params(**{parameter: values[place]}).fit(block, labels[train])
    return {
        "means": np.ravel(means).tolist(),
        "predicted": model.predict(rows).tolist(),
        "tied": is_tied(rows, labels[train], values[place]) if job["model"] == "knn" else [],
    }


def scores(truth: list[int], predicted: list[int], class_scores: list[list[float]]) -> Json:
    """Macro averages, by the names that a spec has for them."""
    true, called = (np.equal.outer(c, np.unique(truth)).T for c in (truth, predicted))
    pairs = list(zip(true, called, strict=True))
    recalls, precisions = (
        f(truth, predicted, average=None) for f in (metrics.recall_score, metrics.precision_score)
    )
    return {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "balanced-accuracy": metrics.balanced_accuracy_score(truth, predicted),
        "tpr": recalls.mean(),
        "tnr": np.mean([metrics.recall_score(~t, ~c) for t, c in pairs]),
        "ppv": precisions.mean(),
        "npv": np.mean([metrics.precision_score(~t, ~c) for t, c in pairs]),
        "f2": metrics.fbeta_score(truth, predicted, beta=2, average="macro"),
        "jaccard": metrics.jaccard_score(truth, predicted, average="macro"),
        "g-measure": np.sqrt(recalls * precisions).mean(),
        "mcc": metrics.matthews_corrcoef(truth, predicted),
        "auroc": metrics.roc_auc_score(true.T, class_scores, average="macro"),
    }


def clusters(points: Array, labels: Array, cut: int, epochs: int) -> list[float]:
    """Scores on the points from `cut` on, for k-means from the class means and EM from that."""
    train, test, classes = points[:cut], points[cut:], np.unique(labels)
    means = [train[labels[:cut] == label].mean(axis=0) for label in classes]
    kmeans = KMeans(len(classes), init=means, n_init=1, tol=0).fit(train)
    members, ridge = [train[kmeans.labels_ == k] for k in classes], 1e-6 * train.var(axis=0).mean()
    covariances = [np.cov(own.T, bias=True) + ridge * np.eye(train.shape[1]) for own in members]
    mixture = GaussianMixture(
        len(classes),
        max_iter=epochs,
        tol=0,
        reg_covar=ridge,
        weights_init=[len(own) / cut for own in members],
        means_init=kmeans.cluster_centers_,
        precisions_init=np.linalg.inv(covariances),
    ).fit(train)
    index = metrics.adjusted_rand_score(labels[cut:], mixture.predict(test))
    return [mixture.score(train), mixture.score(test), index, -kmeans.score(test) / len(test)]


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text())
    answer: Any
    if "truth" in job:
        answer = scores(**job)
    elif "points" in job:
        answer = clusters(
            np.array(job["points"]), np.array(job["labels"]), job["cut"], job["epochs"]
        )
    else:
        matrix = np.ascontiguousarray(np.load(folder / "matrix.npy"))
        with Parallel(n_jobs=job["jobs"]) as parallel:
            # Starting Python and importing are not timed.
            parallel(delayed(GridSearchCV)(SVC(), {}) for _ in range(8 * job["jobs"]))
            start = time.perf_counter()
            splits = parallel(delayed(nested)(job, matrix, split) for split in job["splits"])
            answer = {"splits": splits, "seconds": time.perf_counter() - start}
    (folder / "answer.json").write_text(json.dumps(answer))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
