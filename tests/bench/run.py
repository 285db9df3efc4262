"""Runs the benchmarks named on the command line, or all: each is a `bench_NAME.py` with a `run`."""

import importlib
import sys
import tempfile
from pathlib import Path

from harness import Skipped


def main() -> None:
    found = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
    for name in sys.argv[1:] or found:
        print(f"\n== {name}", flush=True)
        with tempfile.TemporaryDirectory(prefix="pnet-bench-", dir="/dev/shm") as folder:
            try:
                importlib.import_module(f"bench_{name}").run(Path(folder))
            except Skipped as reason:
                print(f"skipped: {reason}")


if __name__ == "__main__":
    main()
