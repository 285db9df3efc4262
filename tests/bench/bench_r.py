"""The R package beside the commands, and beside CPTtools where R has that. See `make r-library`."""

import os
import subprocess
from pathlib import Path
from typing import Union

from bench_responses import output, score_job, simulate
from harness import PNET, ROOT, Command, Job, Skipped, ratio, report, run_once, workload

LIBRARY, SCRIPT = PNET.parent / "r", Path(__file__).with_name("time_package.R")
ACED_PEOPLE, IRT_PEOPLE, ROUNDS = 500_000, 100_000, 3

# A whole fit takes minutes. A short one gives what the package adds a larger share.
ITERATIONS = 3


def in_r(*arguments: Union[str, Path]) -> dict[str, float]:
    """The seconds that the script prints, by what it timed."""
    env = {**os.environ, "R_LIBS": f"{LIBRARY}:{os.environ.get('R_LIBS', '')}"}
    printed = subprocess.check_output(["Rscript", SCRIPT, *arguments], env=env, text=True)
    return {what: float(time) for what, time in (line.split("\t") for line in printed.splitlines())}


def beside_commands(folder: Path, name: str, model: Path, people: int) -> None:
    responses = folder / f"{name}.csv"
    output(simulate(model, people, responses))
    fit: Command = [PNET, "fit", model, responses, "--json", "--max-iterations", ITERATIONS]
    jobs = {"score": score_job(model, responses), "fit": Job(fit), "fit --se": Job([*fit, "--se"])}
    arguments = str(model), str(responses), str(ITERATIONS)
    rounds = [
        ({command: run_once(job) for command, job in jobs.items()}, in_r(*arguments))
        for _ in range(ROUNDS)
    ]
    for what in rounds[0][1]:
        call, command = what.split(" / ")
        ours = sorted(calls[what] for _, calls in rounds)[ROUNDS // 2]
        theirs = sorted(commands[command] for commands, _ in rounds)[ROUNDS // 2]
        ratio(f"{name}: {call} / pnet {command}", ours, theirs, "<= 1.2")


def small_calls() -> None:
    times = in_r()
    for what, time in times.items():
        report(what, time * 1000, "ms")
    if "calcDPCFrame" in times:
        ratio("calcDPCFrame / cpf", times["calcDPCFrame"], times["cpf"], ">= 10")
    else:
        print("calcDPCFrame / cpf: skipped, since R has no CPTtools")


def run(folder: Path) -> None:
    if not (LIBRARY / "pnet").exists():
        raise Skipped("the package is not installed (make r-library)")
    small_calls()
    beside_commands(folder, "ACED", ROOT / "examples" / "aced.pnet", ACED_PEOPLE)
    beside_commands(folder, "irt", workload(folder, "irt"), IRT_PEOPLE)
