"""What the benchmarks share: workloads, timing of whole processes, and the lines of the report."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional, Sequence, Union

ROOT = Path(__file__).resolve().parent.parent.parent
PNET = Path(os.environ.get("PNET", ROOT / "build" / "pnet"))
SHARED = Path(os.environ.get("PNET_SHARED", ROOT.parent / "shared"))
PEERS = Path(os.environ.get("PNET_PEERS", ROOT / "build" / "peers"))
TABLES = ROOT / "tests" / "cases" / "tables"

Command = Sequence[Union[str, Path, int]]


class Skipped(Exception):
    """Something that a benchmark needs is absent."""


@dataclass
class Job:
    """A command, and what to do before each run of it, off the clock."""

    command: Command
    prepare: Optional[Callable[[], object]] = None


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def size_of(path: Path) -> int:
    return sum(p.stat().st_size for p in ([path] if path.is_file() else path.rglob("*")))


def workload(folder: Path, kind: str, size: int = 0) -> Path:
    """The model that shared/tools/workload writes; its .json twin lies beside it."""
    tool, stem = SHARED / "tools" / "workload", folder / f"{kind}{size or ''}"
    if not tool.exists():
        raise Skipped(f"{tool} is absent")
    if not stem.with_suffix(".pnet").exists():
        subprocess.run([sys.executable, tool, kind, "--size", str(size), "-o", stem], check=True)
    return stem.with_suffix(".pnet")


def build_job(model: Path, out: Path, *options: str) -> Job:
    return Job([PNET, "build", model, "-o", out, *options], lambda: remove(out))


def run_once(job: Job) -> float:
    if job.prepare:
        job.prepare()
    words = list(map(str, job.command))
    start = time.perf_counter()
    run = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    elapsed = time.perf_counter() - start
    if run.returncode != 0 and (run.returncode, words[1]) not in {(1, "diff"), (1, "fit")}:
        raise RuntimeError(f"{' '.join(words)} ended with {run.returncode}")
    return elapsed


def seconds(*jobs: Union[Job, Command], runs: int = 7) -> list[float]:
    """The median time of each job. They take turns, so that all meet the same machine."""
    ready = [job if isinstance(job, Job) else Job(job) for job in jobs]
    rounds = [[run_once(job) for job in ready] for _ in range(runs)]
    return [sorted(times)[runs // 2] for times in zip(*rounds)]


def megabytes(job: Union[Job, Command]) -> float:
    """The peak resident memory, by GNU time: a child of Python would start with Python's."""
    ready = job if isinstance(job, Job) else Job(job)
    if ready.prepare:
        ready.prepare()
    words = ["time", "-f", "%M", *map(str, ready.command)]
    run = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    return int(run.stderr.split()[-1]) / 1024


def report(what: str, value: float, unit: str, goal: str = "", detail: str = "") -> None:
    """Prints one figure. `goal` reads "<= 1.5" or ">= 25"."""
    verdict = ""
    if goal:
        sign, bound = goal.split()
        met = value <= float(bound) if sign == "<=" else value >= float(bound)
        verdict = f"{goal} {'met' if met else 'MISSED'}"
    print(f"{what:<58}{value:>10.2f} {unit:<3}{verdict:<16}{detail}", flush=True)


def ratio(what: str, first: float, second: float, goal: str = "") -> None:
    """Prints the first time as a multiple of the second."""
    report(what, first / second, "x", goal, f"{first * 1000:.1f} ms / {second * 1000:.1f} ms")
