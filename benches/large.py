"""Time and memory of an exact and an approximate fit, against the objects. Draws docs/large.svg."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
from common import means, run_spec

SIZES = {"exact": [3000, 10_000, 30_000], "approximate": [3000, 10_000, 30_000, 100_000]}
SPEC = """
model = [{{ type = "mglvq1", prototypes_per_class = 5, approximate = {} }}]
validation.test_fraction = 0.1
[[dataset]]
name = "strings"
kind = "strings"
generate = {{ type = "templates", objects = {}, classes = 20, templates = 5, length = 50, noise = 0.4 }}
"""


def main(runner: str, folder: Path) -> None:
    plt.rcParams.update({"font.size": 8, "svg.hashsalt": "", "svg.fonttype": "none"})
    figure, panels = plt.subplots(1, 2, figsize=(6.7, 2.5), layout="constrained")
    print("| mode | objects | time | memory | accuracy |\n|:--|--:|--:|--:|--:|")
    for (mode, sizes), style in zip(SIZES.items(), ["s--", "o-"], strict=True):
        costs = []
        for size in sizes:
            (folder / "large.toml").write_text(SPEC.format(str(mode != "exact").lower(), size))
            seconds, _, megabytes = run_spec(runner, folder / "large.toml", 1, folder)
            accuracy = 100 * means(folder)[0]
            print(f"| {mode} | {size} | {seconds:.2f} s | {megabytes:.0f} MB | {accuracy:.1f} |")
            costs.append((seconds, megabytes))
        for panel, values in zip(panels, zip(*costs, strict=True), strict=True):
            panel.loglog(sizes, values, style, label=mode)
    for panel, quantity in zip(panels, ["Seconds", "Peak memory in MB"], strict=True):
        panel.set(xlabel="Objects", ylabel=quantity)
    panels[0].legend(frameon=False)
    figure.savefig("docs/large.svg", metadata={"Date": None})


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
