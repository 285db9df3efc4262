#!/usr/bin/env python3
"""A small adaptive tutor on `pnet query`. It gives the task that tells most about a skill, until it
is sure enough of the learner's state.

    examples/tutor.py examples/aced.pnet SolveGeometricProblems
    examples/tutor.py examples/aced.pnet SolveGeometricProblems --simulate 2000

The first asks you for the responses. The second tests simulated learners, and compares the adaptive
order with two fixed ones.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, Optional

Json = dict[str, Any]
Responses = dict[str, str]  # all that there is to store of a learner


class Tutor:
    def __init__(self, pnet: str, model: str, skill: str) -> None:
        self.pnet, self.model, self.skill = pnet, model, skill
        self.nodes = read_nodes(pnet, model)
        self.tasks: dict[str, list[str]] = {}  # a top-level item is a task of its own
        for name, node in self.nodes.items():
            if node["kind"] == "item":
                self.tasks.setdefault(name.split(".")[0], []).append(name)
        self.server = subprocess.Popen(
            [pnet, "query", model], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def ask(self, responses: Responses, count: int = 1) -> tuple[list[float], Json]:
        """The skill's posterior, and the values of the best `count` tasks, the best first."""
        goal = {"target": self.skill, "count": count} if count else None
        request = {"responses": responses, "nodes": [self.skill], "next": goal}
        assert self.server.stdin and self.server.stdout
        print(json.dumps(request), file=self.server.stdin, flush=True)
        answer = json.loads(self.server.stdout.readline())
        if "error" in answer:
            raise ValueError(answer["error"])
        (node,) = answer["nodes"].values()
        return node["probs"], {task["name"]: task["value"] for task in answer.get("next", [])}

    def close(self) -> None:
        self.server.communicate()


def read_nodes(pnet: str, model: str) -> dict[str, Json]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([pnet, "build", model, "--format", "json", "-o", folder], check=True)
        text = next(Path(folder).glob("*.json")).read_text(encoding="utf-8")
    return {node["name"]: node for node in json.loads(text)["nodes"]}


def teach(tutor: Tutor, sure: float) -> None:
    responses: Responses = {}
    probs, tasks = tutor.ask(responses)
    while tasks and max(probs) < sure:
        given = {}
        for item in tutor.tasks[next(iter(tasks))]:
            given[item] = input(f"{item} ({', '.join(tutor.nodes[item]['states'])})? ")
        try:
            probs, tasks = tutor.ask(responses | given)
            responses |= given
        except ValueError as error:
            print(error)
    state = tutor.nodes[tutor.skill]["states"][probs.index(max(probs))]
    print(f"{tutor.skill} is {state} ({max(probs):.0%}) after {len(responses)} responses")


def simulate(tutor: Tutor, count: int, seed: int) -> list[Responses]:
    command = [tutor.pnet, "simulate", tutor.model, "-n", str(count), "--seed", str(seed)]
    rows = csv.DictReader(subprocess.check_output(command, encoding="utf-8").splitlines())
    items = [item for task in tutor.tasks.values() for item in task]
    return [{item: row[tutor.nodes[item].get("column", item)] for item in items} for row in rows]


def take_test(tutor: Tutor, learner: Responses, order: Optional[list[str]]) -> list[float]:
    """After each task, the chance that the likeliest state is the true one. Its mean over learners
    is the accuracy, with less noise than counting hits has."""
    responses: Responses = {}
    chances = []
    _, best = tutor.ask(responses)
    for step in range(len(tutor.tasks)):
        task = order[step] if order else next(iter(best))
        responses |= {item: learner[item] for item in tutor.tasks[task]}
        probs, best = tutor.ask(responses, 0 if order else 1)
        chances.append(max(probs))
    return chances


def best_fixed_order(tutor: Tutor, learners: list[Responses]) -> list[str]:
    """Each task is the one that tells most after those before it, on average over the learners."""
    order: list[str] = []
    while len(order) < len(tutor.tasks):
        items = [item for task in order for item in tutor.tasks[task]]
        values: Counter[str] = Counter()
        for learner in learners:
            responses = {item: learner[item] for item in items}
            values.update(tutor.ask(responses, len(tutor.tasks))[1])
        order.append(values.most_common(1)[0][0])
    return order


def compare(tutor: Tutor, count: int) -> None:
    learners, others = simulate(tutor, count, seed=1), simulate(tutor, count // 4 + 1, seed=2)
    orders = {"adaptive": None, "best fixed": best_fixed_order(tutor, others)}
    orders["as written"] = list(tutor.tasks)
    accuracy = {}
    for name, order in orders.items():
        tests = [take_test(tutor, learner, order) for learner in learners]
        accuracy[name] = [sum(chances) / len(learners) for chances in zip(*tests)]
    lengths = sorted({*range(5, len(tutor.tasks), 5), len(tutor.tasks)})
    print("tasks" + "".join(f"{name:>12}" for name in orders))
    for n in lengths:
        print(f"{n:>5}" + "".join(f"{curve[n - 1]:>12.1%}" for curve in accuracy.values()))
    print("\nto be as accurate as the adaptive order:")
    for n in lengths[:4]:
        goal = min(accuracy["adaptive"][n - 1], accuracy["adaptive"][-1]) - 1e-9
        needs = (next(k + 1 for k, a in enumerate(c) if a >= goal) for c in accuracy.values())
        print("     " + "".join(f"{tasks:>12}" for tasks in needs))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model")
    parser.add_argument("skill")
    parser.add_argument("--sure", type=float, default=0.9, help="stop at this probability (0.9)")
    parser.add_argument("--simulate", type=int, metavar="N", help="compare orders on N learners")
    parser.add_argument("--pnet", default="pnet", help="the program, if it is not on the PATH")
    args = parser.parse_args()
    try:
        tutor = Tutor(args.pnet, args.model, args.skill)
        if args.simulate:
            compare(tutor, args.simulate)
        else:
            teach(tutor, args.sure)
        tutor.close()
    except (EOFError, KeyboardInterrupt):
        sys.exit(1)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"tutor: {error}")


if __name__ == "__main__":
    main()
