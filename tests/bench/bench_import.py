"""pnet import of a .dne beside pyAgrum loading the same network as BIF, and on ten times the input."""

import subprocess
from pathlib import Path

from harness import PEERS, PNET, Skipped, megabytes, ratio, report, seconds, workload

BANK = 20000

# Only the load is timed, not Python's start or the import of the library.
LOAD = """
import sys, time, pyagrum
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
    """One run: the whole bank takes it over a minute."""
    python = PEERS / "bin" / "python"
    if not python.exists():
        raise Skipped("pyAgrum is absent; make peers installs it")
    return float(subprocess.check_output([python, "-c", LOAD, bif]))


def run(folder: Path) -> None:
    small, large = exported(folder, BANK // 10), exported(folder, BANK)
    quick, slow = seconds([PNET, "import", small], [PNET, "import", large])
    ratio("bank: import of ten times the items", slow, quick, "<= 12")
    report("bank: import reads", large.stat().st_size / 1e6 / slow, "MB/s")
    report("bank: memory", megabytes([PNET, "import", large]), "MB")
    for dne, own, goal in (small, quick, ""), (large, slow, ">= 10"):
        peer = pyagrum_seconds(dne.with_suffix(".bif"))
        ratio(f"{dne.stem}: pyAgrum loading BIF / import of .dne", peer, own, goal)
