"""assess beside mirt and score, its growth with sparse data, and its rate of false flags."""

import json
import math
import random
import subprocess
import sys
from pathlib import Path

from bench_responses import output, peer, score_job, simulate, skipped
from harness import PNET, SHARED, TABLES, Command, megabytes, ratio, report, seconds, workload

IRT_PEOPLE, ACED_PEOPLE, SPARSE_PEOPLE = 10_000, 100_000, 5_000
SAMPLES = {200: 200, 2_000: 100, 100_000: 5}  # how many of each size
MEANS = {"A": 0.0, "B": 0.7, "C": -0.5}  # of the skill in each group
SHARES = {"A": 0.6, "B": 0.3, "C": 0.1}


def assess(model: Path, responses: Path) -> Command:
    return [PNET, "assess", model, responses, "--json"]


def irt(folder: Path) -> None:
    model, responses = workload(folder, "irt"), folder / "irt.csv"
    responses.write_text(output([PNET, "simulate", model, "-n", IRT_PEOPLE]).replace(",S", ","))
    (ours,) = seconds(assess(model, responses))
    printed = peer("Rscript", Path(__file__).with_name("time_item_fit.R"), responses)
    what = "mirt itemfit and residuals / assess irt"
    if printed:
        ratio(what, float(printed), ours, ">= 25")
    else:
        skipped(what)


def aced(folder: Path) -> None:
    model, responses = TABLES / "aced.pnet", folder / "aced.csv"
    for people in (232, ACED_PEOPLE):
        output(simulate(model, people, responses))
        ours, scoring = seconds(assess(model, responses), score_job(model, responses))
        ratio(f"assess / score, ACED with {people:,} people", ours, scoring, "<= 10")
    report("assess ACED, peak memory", megabytes(assess(model, responses)), "MB")
    report("assess ACED without responses", seconds([PNET, "assess", model])[0], "s")


def sparse(folder: Path) -> None:
    jobs = []
    for people in (SPARSE_PEOPLE, 4 * SPARSE_PEOPLE):
        stem, tool = folder / f"sparse{people}", SHARED / "tools" / "workload"
        subprocess.run(
            [sys.executable, tool, "sparse", f"--people={people}", "-o", stem], check=True
        )
        files = stem.with_suffix(".pnet"), stem.with_suffix(".csv")
        jobs.append(assess(*files))
    few, many, scoring = seconds(*jobs, score_job(*files), runs=3)
    ratio("assess 30 of 2,000 items, 4 times the people", many, few, "<= 4.5")
    ratio("assess / score, 30 of 2,000 items", many, scoring)
    report("assess 30 of 2,000 items, peak memory", megabytes(jobs[1]), "MB")


def write_items(count: int, states: int) -> str:
    rng, text = random.Random(1), ""
    names = ", ".join(f"S{s}" for s in reversed(range(states)))
    for i in range(count):
        middle, alpha = rng.gauss(0, 1.3), rng.uniform(0.5, 1.6)
        betas = [round(middle + 0.8 * (states / 2 - 1 - s), 2) for s in range(states - 1)]
        text += f"item Q{i}(T) {{ states = [{names}]; alpha = {alpha:.2f}; beta = {betas} }}\n"
    return text


def draw_groups(folder: Path, items: str, people: int, seed: int) -> str:
    """Each group is drawn from a model of its own."""
    lines = []
    for number, (group, mean) in enumerate(MEANS.items()):
        model = folder / "one_group.pnet"
        model.write_text(f"skill T {{ grid = 41; intercept = {mean} }}\n{items}")
        count, own_seed = round(people * SHARES[group]), len(MEANS) * seed + number
        drawn = output([PNET, "simulate", model, "-n", count, "--seed", own_seed])
        header, *rows = drawn.splitlines()
        lines += [f"{row},{group}" for row in rows]
    return "\n".join([f"{header},G", *lines, ""])


def has_flag(model: Path, responses: Path) -> bool:
    found = json.loads(output(assess(model, responses)))
    groups = [state for group in found["groups"] for state in group["states"]]
    entries = found["items"] + found["dif"] + found["pairs"] + groups
    return any(entry["flagged"] or entry.get("reversed") for entry in entries)


def false_flags(folder: Path) -> None:
    means = ", ".join(f"{group}: {mean}" for group, mean in MEANS.items())
    head = f"group G {{ states = [A, B, C] }}\nskill T {{ grid = 41; intercept = [{means}][G] }}\n"
    designs = {"30 items": write_items(30, 2), "12 four-state items": write_items(12, 4)}
    responses = folder / "drawn.csv"
    for name in [*designs, "aced", "physics"]:
        model = folder / "groups.pnet" if name in designs else TABLES / f"{name}.pnet"
        if name in designs:
            model.write_text(head + designs[name])
        for people, count in SAMPLES.items():
            flagged, count = 0, math.ceil(count / 5) if name == "physics" else count
            for seed in range(count):
                if name in designs:
                    responses.write_text(draw_groups(folder, designs[name], people, seed))
                else:
                    output([*simulate(model, people, responses), "--seed", seed])
                flagged += has_flag(model, responses)
            what = f"samples with a false flag: {name}, {people:,}"
            report(what, 100 * flagged / count, "%", "<= 6", f"{flagged} of {count}")


def run(folder: Path) -> None:
    irt(folder)
    aced(folder)
    sparse(folder)
    false_flags(folder)
