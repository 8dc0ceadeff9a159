"""What the benchmarks' scripts share."""

import csv
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")
UNITS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1}


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def report(job: str, peer: str, ours: float, theirs: float) -> None:
    print(f"| {job} | {ours:.3g} s | {peer} | {theirs:.3g} s | {theirs / ours:.1f}x |")


def cost(*command: str | Path) -> Cost:
    """Through GNU time, since a child's peak memory would start at this script's."""
    line: list[str | Path] = ["time", "--format=%U %S %M", *command]
    done, seconds = timed(lambda: subprocess.run(line, capture_output=True, text=True, check=False))
    if done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    user, system, kibibytes = map(float, done.stderr.splitlines()[-1].split())
    return Cost(seconds, user + system, kibibytes * 1024 / 1e6)


def run_spec(runner: str, spec: str | Path, jobs: int, folder: Path, *options: str) -> Cost:
    """On an empty cache, into `results` in the folder."""
    with tempfile.TemporaryDirectory(dir=folder) as cache:
        places = f"--out={folder / 'results'}", f"--cache={cache}"
        return cost(runner, "run", spec, f"--jobs={jobs}", *places, *options)


def fit_times(runner: str, spec: str, folder: Path) -> dict[str, float]:
    """Each model's time to train and predict on the first split, as `runner -v` logs it."""
    (folder / "fits.toml").write_text(spec)
    command = [runner, "run", f"{folder}/fits.toml", "-vj1", "--pilot"]
    command += [f"--out={folder}/results", f"--cache={folder}/fits"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    found = re.findall(r"fold 0: (\S+): computed in ([\d.]+)(\S+)", log)
    return {step: float(number) * UNITS[unit] for step, number, unit in found}


def means(folder: Path) -> list[float]:
    """Of the last run."""
    with (folder / "results/summary.csv").open() as summary:
        return [float(row["mean"]) for row in csv.DictReader(summary)]
