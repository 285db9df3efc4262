"""Times pyAgrum's junction-tree engines: time_pyagrum.py MODEL.json RESPONSES.csv.

MODEL.json is what `pnet build --format json` writes, and the responses are states' names. It prints
the seconds a person of the fastest engine, for the posteriors of all skills. Loading is left out.
"""

import csv
import importlib
import json
import sys
import time
from pathlib import Path
from typing import Any

gum: Any = importlib.import_module("pyagrum")  # only the peers' own Python has it


def network(nodes: list[dict[str, Any]]) -> Any:
    net = gum.BayesNet()
    for node in nodes:
        net.add(gum.LabelizedVariable(node["name"], "", node["states"]))
    for node in nodes:
        for parent in node["parents"]:
            net.addArc(parent, node["name"])
        # pyAgrum has the node's own state fastest, then the parents as their arcs were added.
        rows = len(node["probs"]) // len(node["states"])
        cells = [p for row in range(rows) for p in node["probs"][row::rows]]
        net.cpt(node["name"]).fillWith(cells)
    return net


def seconds_a_person(engine: Any, skills: list[str], people: list[dict[str, str]]) -> float:
    engine.setTargets(set(skills))
    start = time.perf_counter()
    for person in people:
        engine.updateEvidence(person)
        engine.makeInference()
        for skill in skills:
            engine.posterior(skill)
    return (time.perf_counter() - start) / len(people)


def main() -> None:
    nodes = json.loads(Path(sys.argv[1]).read_text())["nodes"]
    skills = [node["name"] for node in nodes if node["kind"] == "skill"]
    rows = csv.DictReader(Path(sys.argv[2]).read_text().splitlines())
    people = [{name: cell for name, cell in row.items() if name != "id"} for row in rows]
    engines = [gum.LazyPropagation, gum.ShaferShenoyInference]
    net = network(nodes)
    print(min(seconds_a_person(engine(net), skills, people) for engine in engines))


if __name__ == "__main__":
    main()
