"""Times the executor: trivial fits beside joblib, a cached run, and two jobs beside one."""

import shutil
import sys
from pathlib import Path
from statistics import median

import numpy as np
from common import cost, report, run_spec, timed
from joblib import Memory, Parallel, delayed

FITS = 100_000
# joblib gets a tenth of them, and its time is multiplied.
SHARE = 10
TRIVIAL = f"""
dataset = [{{ name = "x", kind = "dissimilarity", path = "tiny.npy", labels = "tiny.txt" }}]
model = [{{ type = "knn" }}]
validation = {{ folds = 4, repeats = {FITS // 4} }}
"""
PARALLEL = {
    "many small fits": """
        dataset = [{ name = "voting_chen" }]
        model = [{ type = "mglvq1", prototypes_per_class = [1, 2, 3, 4] }]
        validation.repeats = 10
    """,
    "one large matrix": """
        model = [{ type = "mglvq1", prototypes_per_class = 5 }]
        validation.repeats = 2
        [[dataset]]
        name = "x"
        kind = "strings"
        generate = { type = "templates", objects = 10000, classes = 20, length = 100, noise = 0.5 }
    """,
}


def nearest(matrix: np.ndarray[tuple[int, int], np.dtype[np.float64]], fit: int) -> int:
    return int(matrix[fit % len(matrix)].argmin())


def main(runner: str, folder: Path) -> None:
    matrix, spec = abs(np.subtract.outer(np.arange(12.0), np.arange(12.0))), folder / "job.toml"
    np.save(folder / "tiny.npy", matrix)
    np.savetxt(folder / "tiny.txt", np.arange(12) // 6, fmt="%d")
    spec.write_text(TRIVIAL)
    print("| job | ours | peer | theirs | ratio |\n|:--|--:|:--|--:|--:|")
    ours = run_spec(runner, spec, 1, folder)
    cached = Memory(folder / "joblib", verbose=0).cache(nearest)
    theirs = timed(lambda: Parallel()(delayed(cached)(matrix, k) for k in range(FITS // SHARE)))[1]
    shutil.rmtree(folder / "joblib")
    report(f"{FITS} trivial fits", "joblib with Memory", ours.seconds, SHARE * theirs)
    places = f"--cache={folder / 'kept'}", f"--out={folder / 'results'}"
    plan = cost(runner, "plan", spec, places[0])
    shard = cost(runner, "run", spec, "-j1", "--shard=1/1", *places)
    again = cost(runner, "run", spec, "-j1", "--shard=1/1", *places)
    size = sum(path.stat().st_size for path in (folder / "kept").glob("*/*"))
    shutil.rmtree(folder / "kept")

    cold, *warm = (
        cost(runner, "run", "experiments/table_5_3.toml", "-j2", *places).seconds for _ in range(6)
    )
    report("Table 5.3, cached", "its cold run", median(warm), cold)
    for name, text in PARALLEL.items():
        spec.write_text(text)
        one, two = (run_spec(runner, spec, jobs, folder).seconds for jobs in [1, 2])
        report(f"{name}, two jobs", "one job", two, one)
    print()
    steps = {"The run": ours, "Its plan": plan, "As a shard": shard, "That shard, cached": again}
    for name, (seconds, _, megabytes) in steps.items():
        print(f"{name}: {1e6 * seconds / FITS:.1f} µs a trivial fit, and {megabytes:.0f} MB.")
    print(f"The cache holds {size / FITS:.0f} bytes a fit.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
