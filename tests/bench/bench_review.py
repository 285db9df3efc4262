"""fmt and diff on the bank, against check."""

import re
from pathlib import Path

from harness import PNET, Job, ratio, seconds, workload


def run(folder: Path) -> None:
    bank = workload(folder, "bank")
    text = bank.read_text()
    scratch = folder / "scratch.pnet"

    def variant(name: str, changed: str) -> Path:
        assert changed != text
        path = folder / f"{name}.pnet"
        path.write_text(changed)
        return path

    def fmt(source: str) -> Job:
        return Job([PNET, "fmt", scratch], lambda: scratch.write_text(source))

    one = variant("one", text.replace("scale = 0.6", "scale = 0.7", 1))
    every = variant("every", re.sub(r"(beta = .*\.\d+)", r"\g<1>1", text))
    jobs: dict[str, tuple[Job, str]] = {
        "fmt, formatted already": (fmt(text), "<= 2"),
        "fmt, every line rewritten": (fmt(text.replace(" = ", "=").replace(", ", ",")), "<= 2"),
        "diff, no change": (Job([PNET, "diff", bank, bank]), "<= 3"),
        "diff, one parameter": (Job([PNET, "diff", bank, one]), "<= 3"),
        "diff, a beta in every node": (Job([PNET, "diff", bank, every]), "<= 3"),
        "diff --json, a beta in every node": (Job([PNET, "diff", bank, every, "--json"]), "<= 3"),
    }
    check, *times = seconds([PNET, "check", bank], *(job for job, _ in jobs.values()), runs=11)
    for (what, (_, goal)), time in zip(jobs.items(), times):
        ratio(f"bank: {what} / check", time, check, goal)
