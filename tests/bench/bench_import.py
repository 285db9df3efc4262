"""pnet import of a .dne beside pyAgrum loading it as BIF, and on ten times the input."""

import random
import signal
import subprocess
from pathlib import Path

from harness import PEERS, PNET, Skipped, megabytes, ratio, report, seconds, workload

BANK = 20000
PATIENCE = 25  # seconds; pyAgrum's time grows much faster than the number of nodes

# Only the load is timed, not Python's start or the import of the library.
LOAD = """
import signal, sys, time, pyagrum
signal.alarm(int(sys.argv[2]))
start = time.perf_counter()
pyagrum.loadBN(sys.argv[1])
print(time.perf_counter() - start)
"""


def exported(folder: Path, size: int) -> Path:
    """The .dne of a bank of items. Its .bif lies beside it."""
    model, out = workload(folder, "bank", size), folder / f"out{size}"
    command = [str(PNET), "build", str(model), "-o", str(out), "--format", "dne,bif"]
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    return out / f"{model.stem}.dne"


def pyagrum_seconds(bif: Path) -> float:
    """The time of one load, or PATIENCE if it was stopped then."""
    python = PEERS / "bin" / "python"
    if not python.exists():
        raise Skipped("pyAgrum is absent; make peers installs it")
    load = subprocess.run([python, "-c", LOAD, bif, str(PATIENCE)], stdout=subprocess.PIPE)
    if load.returncode == -signal.SIGALRM:
        return PATIENCE
    load.check_returncode()
    return float(load.stdout)


def correlations(folder: Path, count: int) -> Path:
    """Of skills that each have a general factor and one of ten others."""
    draw = random.Random(1)
    loads = [(draw.uniform(0.3, 0.6), draw.uniform(0.4, 0.7)) for _ in range(count)]
    lines = [",".join(f"S{i}" for i in range(count))]
    for i, (general, own) in enumerate(loads):
        row = [general * g + own * o * (i % 10 == j % 10) for j, (g, o) in enumerate(loads[:i])]
        lines.append(",".join(f"{r:.6f}" for r in [*row, 1]))
    path = folder / "correlations.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


def run(folder: Path) -> None:
    matrix: list[str | Path] = [
        PNET,
        "import",
        "--from",
        "correlations",
        correlations(folder, 1000),
    ]
    searched, plain = seconds(matrix, [*matrix, "--threshold", "0.1"])
    ratio("1,000 correlated skills: import / with --threshold", searched, plain, "<= 3")
    small, large = exported(folder, BANK // 10), exported(folder, BANK)
    quick, slow = seconds([PNET, "import", small], [PNET, "import", large])
    ratio("bank: import of ten times the items", slow, quick, "<= 12")
    report("bank: import reads", large.stat().st_size / 1e6 / slow, "MB/s")
    report("bank: memory", megabytes([PNET, "import", large]), "MB")
    frames = folder / "frames"
    subprocess.run([PNET, "build", workload(folder, "bank", BANK), "-o", frames], check=True)
    command: list[str | Path] = [PNET, "import", "--from", "frame", *sorted(frames.glob("*.csv"))]
    report("bank: memory for frames", megabytes(command), "MB", "<= 136")
    for dne, own, goal in (small, quick, ""), (large, slow, ">= 10"):
        peer = pyagrum_seconds(dne.with_suffix(".bif"))
        stopped = " (stopped)" if peer == PATIENCE else ""
        ratio(f"{dne.stem}: pyAgrum loading BIF{stopped} / import", peer, own, goal)
