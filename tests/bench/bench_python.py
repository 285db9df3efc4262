"""The Python package beside the commands. `make python-site` installs it for this."""

import os
import subprocess
from pathlib import Path

from bench_responses import IRT_PEOPLE, output, simulate
from harness import PEERS, PNET, TABLES, Skipped, workload

PYTHON, SITE = Path(f"{PEERS}-python", "bin", "python"), PNET.parent / "site"
ACED_PEOPLE = 500_000


def time_package(*paths: Path) -> None:
    command = [PYTHON, Path(__file__).with_name("time_python.py"), *paths]
    subprocess.run(command, env={**os.environ, "PYTHONPATH": str(SITE)}, check=True)


def run(folder: Path) -> None:
    if not PYTHON.exists() or not SITE.exists():
        raise Skipped("the package is not installed (make python-site)")
    aced, responses = TABLES / "aced.pnet", folder / "responses.csv"
    time_package(aced)
    for model, people in (aced, ACED_PEOPLE), (workload(folder, "irt"), IRT_PEOPLE):
        output(simulate(model, people, responses))
        time_package(model, responses)
