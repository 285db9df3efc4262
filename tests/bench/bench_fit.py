"""fit and its standard errors, beside mirt, TAM and CDM where those are installed."""

import json
import math
import random
import re
from pathlib import Path

from bench_responses import output, peer, simulate, skipped
from harness import PNET, SHARED, Command, ratio, report, seconds, workload

SCRIPT = Path(__file__).with_name("time_fits.R")
ANALYSES, TEXTBOOK = SHARED / "conformance" / "analyses", SHARED / "data" / "textbook"
IRT_PEOPLE, DRAWS, DRAWN_PEOPLE = 10_000, 500, 1000


def beside_peer(what: str, job: str, model: Path, responses: Path, goal: int, *more: str) -> None:
    fit: Command = [PNET, "fit", model, responses, "--json", "--prior-weight", 0, *more]
    printed = peer("Rscript", SCRIPT, Path(job), responses)
    if not printed:
        skipped(what)
        return
    time, loglik = map(float, printed.split()[-2:])
    ratio(what, time, seconds(fit)[0], f">= {goal}")
    report("  our log-likelihood above theirs", json.loads(output(fit))["loglik"] - loglik, "")


def irt(folder: Path) -> None:
    model, start, responses = workload(folder, "irt"), folder / "start.pnet", folder / "irt.csv"
    responses.write_text(output([PNET, "simulate", model, "-n", IRT_PEOPLE]).replace(",S", ","))
    start.write_text(re.sub(r"^  (alpha|beta) = .*\n", "", model.read_text(), flags=re.M))
    beside_peer("mirt / fit irt with standard errors", "irt", start, responses, 50, "--se")


def analyses() -> None:
    for what, name, data, goal in (
        ("CDM / fit ECPE G-DINA", "ecpe-gdina", "ecpe", 20),
        ("mirt / fit FIMS in two groups", "fims-groups", "fims", 25),
        ("TAM / fit the rated essays", "raters", "raters", 25),
    ):
        beside_peer(what, data, ANALYSES / f"{name}.pnet", TEXTBOOK / f"{data}.csv", goal)


def alone(folder: Path, what: str, source: str, people: int, *more: str) -> None:
    model, responses = folder / "alone.pnet", folder / "alone.csv"
    model.write_text(source)
    output(simulate(model, people, responses))
    fit: Command = [PNET, "fit", model, responses, "--json", *more]
    rounds = json.loads(output(fit))["iterations"]
    report(f"fit {what}", seconds(fit, runs=3)[0], "s", "", f"{rounds} iterations")


def hard_shapes(folder: Path) -> None:
    states = ", ".join(f"S{i}" for i in range(99, -1, -1))
    items = "".join(f"item Q{i}(A) {{ states = [{states}] }}\n" for i in range(200))
    alone(folder, "200 items of 100 states", "skill A\n" + items, 1000)
    task = "{ skill Context { states = [Yes, No] }; item X(A, Context); item Y(A, Context) }"
    tasks = "".join(f"task T{i} {task}\n" for i in range(500))
    alone(folder, "500 context skills", "skill A\n" + tasks, 200)
    items = "".join(f"item Q{i}(A)\n" for i in range(1500))
    alone(folder, "3,000 parameters with errors", "skill A { grid = 41 }\n" + items, 500, "--se")


def coverage(folder: Path, what: str, source: str) -> None:
    """How often the estimate lies within 1.96 standard errors of the truth."""
    model, responses, covered = folder / "true.pnet", folder / "drawn.csv", []
    model.write_text(source)
    for seed in range(DRAWS):
        output([*simulate(model, DRAWN_PEOPLE, responses), "--seed", seed])
        options: Command = ["--se", "--json", "--prior-weight", 0, "--carry", "id"]
        for entry in json.loads(output([PNET, "fit", model, responses, *options]))["parameters"]:
            covered.append(abs(entry["after"] - entry["before"]) < 1.96 * (entry["se"] or math.nan))
    report(f"95% intervals that cover, {what}", 100 * sum(covered) / len(covered), "%")


def intervals(folder: Path) -> None:
    rng = random.Random(1)
    groups = "group G { states = [P, Q] }\n"
    groups += "skill T { grid = 41; intercept = [P: 0, Q: 0.5][G]; scale = [P: 1, Q: 1.2][G] }\n"
    raters = "skill T { grid = 41 }\ngroup R { states = [A, B, C] }\n"
    raters += "let Severity = shared([A: 0, B: 0.3, C: -0.2])\n"
    dina = "skill A { states = [Yes, No] }\nskill B(A) { states = [Yes, No]; scale = 1 }\n"
    for i in range(15):
        alpha, beta = rng.uniform(0.6, 1.4), rng.uniform(-1, 1)
        groups += f"item Q{i}(T) {{ alpha = {alpha:.2f}; beta = {beta:.2f} }}\n"
        raters += f"item Q{i}(T) {{ states = [A, B, C]; beta = [{beta + 1:.2f}, {beta:.2f}]; "
        raters += "shift = Severity[R]; fixed = alpha }\n"
        dina += f"item Q{i}({['A', 'B', 'A, B'][i % 3]}) {{ link = masteryLink; "
        dina += "rule = Conjunctive; guess = 0.2; slip = 0.15 }\n"
    coverage(folder, "2PL in two groups", groups)
    coverage(folder, "many-facet Rasch", raters)
    coverage(folder, "DINA", dina)


def run(folder: Path) -> None:
    hard_shapes(folder)
    intervals(folder)
    irt(folder)
    analyses()
