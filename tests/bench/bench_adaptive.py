"""People who see a few of many tasks: score and fit beside pyAgrum, and query beside mirtCAT."""

import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

from bench_responses import output, peer, score_job, simulate, skipped, write_played
from harness import PEERS, PNET, SHARED, TABLES, Command, Skipped, megabytes, ratio, report, seconds

SPARSE_PEOPLE, FITTED_PEOPLE, PYAGRUM_PEOPLE, PEOPLE = 5000, 1000, 100, 10_000
BANK_ITEMS, LEARNERS, STEPS = 2000, 20, 30


def write_sparse(stem: Path, skills: int, people: int) -> tuple[Path, Path]:
    tool = SHARED / "tools" / "workload"
    if not tool.exists():
        raise Skipped(f"{tool} is absent")
    output([sys.executable, tool, "sparse", "--skills", skills, "--people", people, "-o", stem])
    return stem.with_suffix(".pnet"), stem.with_suffix(".csv")


def sparse(folder: Path, skills: int, goal: int) -> None:
    name, stem = f"sparse, {skills} skills", folder / f"sparse{skills}"
    model, responses = write_sparse(stem, skills, SPARSE_PEOPLE)
    job = score_job(model, responses)
    (scoring,) = seconds(job, runs=3)
    report(f"score {name}, thousands of people a second", SPARSE_PEOPLE / scoring / 1000, "")
    report(f"score {name}, peak memory", megabytes(job), "MB", "<= 100")
    output([PNET, "build", model, "-o", stem, "--format", "json"])
    script, tables = SHARED / "tools" / "time_sparse.py", next(stem.glob("*.json"))
    printed = peer("python", script, tables, responses, PYAGRUM_PEOPLE)
    if printed:
        ratio(f"pyAgrum / score {name}", SPARSE_PEOPLE / float(printed), scoring, f">= {goal}")
    else:
        skipped(f"pyAgrum / score {name}")
    fit: Command = [PNET, "fit", *write_sparse(folder / "few", skills, FITTED_PEOPLE)]
    report(f"fit {name}, {FITTED_PEOPLE:,} people", seconds(fit, runs=1)[0], "s")
    report(f"query {name}, a step", time_steps(model, "Skill0", 2) * 1000, "ms")


def write_testlets(model: Path) -> Path:
    lines = ["skill Ability { grid = 41 }", "template Testlet {"]
    lines += ["skill Context { states = [High, Medium, Low] }"]
    lines += [f"item Q{i}(Ability, Context) {{ beta = {i / 2 - 1} }}" for i in range(5)] + ["}"]
    model.write_text("\n".join(lines + [f"task T{i} = Testlet" for i in range(100)]))
    return model


def write_raters(model: Path) -> Path:
    """Two readings of an essay on five criteria, each by any of 200 raters."""
    rng, names = random.Random(1), [f"R{i}" for i in range(200)]
    severities = ", ".join(f"{name}: {rng.gauss(0, 0.4):.2f}" for name in names)
    lines = ["skill Ability { grid = 41 }", f"let Severity = shared([{severities}])"]
    lines += ["template Reading {", f"group Rater {{ states = [{', '.join(names)}] }}"]
    fields = "states = [A, B, C, D]; beta = shared([1, 0, -1]); shift = Severity[Rater]"
    lines += [f"item C{i}(Ability) {{ {fields}; fixed = alpha }}" for i in range(5)] + ["}"]
    model.write_text("\n".join(lines + ["task First = Reading", "task Second = Reading"]))
    return model


def tasks(name: str, model: Path, played: int) -> None:
    full, responses = model.with_suffix(".all"), model.with_suffix(".csv")
    output(simulate(model, PEOPLE, full))
    write_played(full, responses, played)
    (scoring,) = seconds(score_job(model, responses), runs=3)
    report(f"score {name}, thousands a second", PEOPLE / scoring / 1000, "")
    report(f"fit {name}", seconds([PNET, "fit", model, responses], runs=1)[0], "s")


def time_steps(model: Path, target: str, learners: int) -> float:
    """The median time of a step as an application sees it: JSON both ways, through the pipe."""
    header, *rows = output([PNET, "simulate", model, "-n", learners]).splitlines()
    times = []
    pipe, command = subprocess.PIPE, [str(PNET), "query", str(model)]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as server:
        assert server.stdin and server.stdout
        for row in rows:
            cells: dict[str, dict[str, str]] = {}
            for column, cell in zip(header.split(","), row.split(",")):
                cells.setdefault(column.split(".")[0], {})[column] = cell
            responses: dict[str, str] = {}
            request = {"responses": responses, "nodes": [target], "next": {"target": target}}
            for _ in range(STEPS):
                start = time.perf_counter()
                print(json.dumps(request), file=server.stdin, flush=True)
                answer = json.loads(server.stdout.readline())
                times.append(time.perf_counter() - start)
                responses.update(cells[answer["next"][0]["name"]])
    return statistics.median(times)


def bank(folder: Path) -> None:
    rng, sheet, model = random.Random(1), folder / "bank.csv", folder / "bank.pnet"
    rows = (f"Q{i},{rng.uniform(0.5, 1.5):.3f},{rng.gauss(0, 1):.3f}\n" for i in range(BANK_ITEMS))
    sheet.write_text("id,alpha,beta\n" + "".join(rows))
    item = "item row.id(Ability) { alpha = row.alpha; beta = row.beta }"
    model.write_text(f'skill Ability {{ grid = 41 }}\nfor row in "bank.csv" {{ {item} }}\n')
    step = time_steps(model, "Ability", LEARNERS)
    report(f"query {BANK_ITEMS:,} items on a grid, a step", step * 1000, "ms")
    program = PEERS.with_name(PEERS.name + "-mirtcat") / "bin" / "Rscript"
    if program.exists():
        printed = output([program, Path(__file__).with_name("time_mirtcat.R"), sheet, STEPS])
        ratio("mirtCAT / query, a step", float(printed), step, ">= 30")
    else:
        skipped("mirtCAT / query, a step")


def run(folder: Path) -> None:
    bank(folder)
    for name, target in (("aced", "SolveGeometricProblems"), ("physics", "Physics")):
        report(f"query {name}, a step", time_steps(TABLES / f"{name}.pnet", target, 3) * 1000, "ms")
    testlets = write_testlets(folder / "testlets.pnet")
    report("query 100 testlets, a step", time_steps(testlets, "Ability", 3) * 1000, "ms")
    tasks("100 testlets, 10 each", testlets, 10)
    tasks("100 testlets, all", testlets, 100)
    tasks("200 raters, 2 each", write_raters(folder / "raters.pnet"), 2)
    sparse(folder, 14, 50)
    sparse(folder, 20, 30)
