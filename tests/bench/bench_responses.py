"""simulate, score and fit, beside pyAgrum, mirt and TAM where those are installed."""

import json
import os
import random
import re
import subprocess
from pathlib import Path
from typing import Optional, Union

from harness import PEERS, PNET, SHARED, TABLES, Command, Job
from harness import megabytes, ratio, remove, report, seconds, workload

ACED_PEOPLE, PYAGRUM_PEOPLE, PHYSICS_PEOPLE, IRT_PEOPLE = 300_000, 500, 50_000, 100_000
TASKS_PLAYED = 10


def output(command: Command) -> str:
    path = f"{PEERS / 'bin'}:{os.environ['PATH']}"
    words, env = list(map(str, command)), {**os.environ, "PATH": path}
    return subprocess.run(words, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout


def peer(program: str, script: Path, *arguments: Union[Path, int]) -> Optional[str]:
    """What one of the peers' interpreters prints, or None where it or its script is absent."""
    path = PEERS / "bin" / program
    return output([path, script, *arguments]) if path.exists() and script.exists() else None


def skipped(what: str) -> None:
    print(f"{what:<58}skipped: the peers are absent (make peers)", flush=True)


def simulate(model: Path, people: int, out: Path) -> Command:
    return [PNET, "simulate", model, "-n", people, "-o", out]


def score_job(model: Path, responses: Path) -> Job:
    out = responses.with_suffix(".scores")
    return Job([PNET, "score", model, responses, "-o", out], lambda: remove(out))


def time_both(name: str, model: Path, people: int, responses: Path) -> float:
    """Reports simulate against score, and returns score's time. Each run writes a new file."""
    output(simulate(model, people, responses))
    drawn = responses.with_suffix(".drawn")
    drawing, scoring = seconds(
        Job(simulate(model, people, drawn), lambda: remove(drawn)), score_job(model, responses)
    )
    report(f"score {name}, thousands of people a second", people / scoring / 1000, "")
    ratio(f"simulate {name} / score", drawing, scoring, "<= 2")
    return scoring


def aced(folder: Path) -> None:
    model, responses, few = TABLES / "aced.pnet", folder / "aced.csv", folder / "few.csv"
    scoring = time_both("ACED", model, ACED_PEOPLE, responses)
    report("score ACED, peak memory", megabytes(score_job(model, responses)), "MB", "<= 100")
    output(simulate(model, PYAGRUM_PEOPLE, few))
    output([PNET, "build", model, "-o", folder / "aced", "--format", "json"])
    script = Path(__file__).with_name("time_pyagrum.py")
    printed = peer("python", script, next((folder / "aced").glob("*.json")), few)
    what = f"pyAgrum / score ACED, for {ACED_PEOPLE:,} people"
    if printed:
        ratio(what, float(printed) * ACED_PEOPLE, scoring, ">= 1000")
    else:
        skipped(what)


def write_played(source: Path, out: Path, count: int) -> None:
    """Keeps each person's responses to `count` tasks, chosen at random."""
    rng = random.Random(1)
    header, *rows = source.read_text().splitlines()
    task_of = [name.split(".")[0] for name in header.split(",")]
    tasks = sorted(set(task_of) - {"id"})
    with out.open("w") as file:
        print(header, file=file)
        for row in rows:
            played = {"id", *rng.sample(tasks, count)}
            cells = (cell if task in played else "" for cell, task in zip(row.split(","), task_of))
            print(",".join(cells), file=file)


def physics(folder: Path) -> None:
    model, full = TABLES / "physics.pnet", folder / "physics.csv"
    output(simulate(model, PHYSICS_PEOPLE, full))
    sparse, empty = folder / "sparse.csv", folder / "empty.csv"
    write_played(full, sparse, TASKS_PLAYED)
    write_played(full, empty, 0)
    times = seconds(*(score_job(model, responses) for responses in (sparse, empty, full)))
    report("score Physics, 10 tasks each, thousands a second", PHYSICS_PEOPLE / times[0] / 1000, "")
    ratio("score Physics, 10 tasks each / no response at all", times[0], times[1])
    ratio("score Physics, 10 tasks each / all 136", times[0], times[2])


def irt(folder: Path) -> None:
    model, names, responses = workload(folder, "irt"), folder / "names.csv", folder / "irt.csv"
    time_both("irt", model, IRT_PEOPLE, names)
    responses.write_text(names.read_text().replace(",S", ","))  # the peers take scores
    start = folder / "start.pnet"
    start.write_text(re.sub(r"^  (alpha|beta) = .*\n", "", model.read_text(), flags=re.M))
    fit: Command = [PNET, "fit", start, responses, "--json"]
    scoring, fitting = seconds(score_job(model, responses), fit, runs=5)
    result = json.loads(output(fit))
    report("fit irt", fitting, "s", "", f"{result['iterations']} iterations")
    allowed = 100 + 2 * 60 * IRT_PEOPLE / 2**20
    report("fit irt, peak memory", megabytes(fit), "MB", f"<= {allowed:.0f}")

    lines = ["mirt fscores / score irt", "faster of mirt and TAM / fit irt"]
    lines.append("fit irt, log-likelihood above the better of theirs")
    printed = peer("Rscript", SHARED / "tools" / "time_irt.R", responses)
    if not printed:
        for line in lines:
            skipped(line)
        return
    fits = re.findall(r"fit (\S+) s, log-likelihood (\S+)", printed)
    ratio(lines[0], float(re.findall(r"score (\S+) s", printed)[0]), scoring, ">= 25")
    ratio(lines[1], min(float(time) for time, _ in fits), fitting, ">= 25")
    best = max(float(loglik) for _, loglik in fits)  # they print three decimals
    ours = round(result["loglik"], 3)
    report(lines[2], ours - best, "", ">= 0", f"{ours:.3f} against {best:.3f}")


def run(folder: Path) -> None:
    aced(folder)
    physics(folder)
    irt(folder)
