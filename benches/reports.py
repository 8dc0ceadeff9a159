"""Times reports beside pandas and Matplotlib, and a redrawn report beside its cold run.

Start it with benches/run. Starting Python and importing are not counted.
"""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from common import report, timed
from matplotlib.figure import Figure

MM = 1 / 25.4
MATRIX_SPEC = """
dataset = [{ name = "matrix", kind = "dissimilarity", path = "matrix.npy", labels = "labels.txt" }]
figure = [{ type = "matrix" }]
"""


def seconds(work: Callable[[], object]) -> float:
    return median(timed(work)[1] for _ in range(5))


def save(figure: Figure, stem: Path) -> None:
    for extension in ["svg", "pdf", "png"]:
        figure.savefig(stem.with_suffix(f".{extension}"), dpi=300)
    plt.close(figure)


def draw_scores(results: Path, stem: Path) -> None:
    """The main table in its four formats and the main figure, which is less than our report has."""
    scores = pd.read_csv(results / "scores.csv")
    summary = scores.groupby(["dataset", "model"], sort=False)["value"].agg(["mean", "std"])
    table = summary.unstack()
    table.to_markdown(stem.with_suffix(".md"))
    table.to_latex(stem.with_suffix(".tex"))
    table.to_csv(stem.with_suffix(".csv"))
    table.to_parquet(stem.with_suffix(".parquet"))
    size = (85 * MM, 115 * MM)
    figure, panels = plt.subplots(len(table), sharex=True, figsize=size, layout="constrained")
    for panel, (name, cells) in zip(panels, summary.groupby("dataset"), strict=True):
        models = cells.index.get_level_values("model")
        panel.errorbar(cells["mean"], models, xerr=cells["std"], fmt="o")
        panel.set_title(name)
    save(figure, stem)


def draw_matrix(folder: Path) -> None:
    order = np.argsort(np.loadtxt(folder / "labels.txt"), kind="stable")
    matrix = np.load(folder / "matrix.npy")[np.ix_(order, order)]
    figure, panel = plt.subplots(figsize=(85 * MM, 76 * MM), layout="constrained")
    figure.colorbar(panel.imshow(matrix, interpolation_stage="data"))
    save(figure, folder / "heat_map")


def main(runner: str, folder: Path) -> None:
    results, cache = folder / "report", folder / "report_cache"

    def ours(command: str, spec: Path, jobs: int) -> None:
        shutil.rmtree(cache, ignore_errors=True)
        for files in ["figures", "tables"]:
            shutil.rmtree(results / files, ignore_errors=True)
        options = ["--jobs", str(jobs), "--out", str(results), "--cache", str(cache)]
        subprocess.run([runner, command, str(spec), *options], check=True, capture_output=True)

    print("| job | ours | peer | theirs | ratio |\n|:--|--:|:--|--:|--:|")
    table = Path("experiments/table_5_3.toml")
    cold = timed(lambda: ours("run", table, 2))[1]
    redraw = seconds(lambda: ours("report", table, 2))
    report("Table 5.3's report, two jobs", "its cold run", redraw, cold)
    theirs = seconds(lambda: draw_scores(results, folder / "scores"))
    redraw = seconds(lambda: ours("report", table, 1))
    report("Table 5.3's report", "pandas and Matplotlib", redraw, theirs)

    np.savetxt(folder / "labels.txt", np.arange(4200) // 200, fmt="%d")
    (folder / "matrix.toml").write_text(MATRIX_SPEC)
    heat_map = seconds(lambda: ours("run", folder / "matrix.toml", 1))
    report("4200 x 4200 heat map", "Matplotlib", heat_map, seconds(lambda: draw_matrix(folder)))


if __name__ == "__main__":
    plt.switch_backend("agg")
    main(sys.argv[1], Path(sys.argv[2]))
