"""Programs that others wrote load each format, and every probability is compared by its states."""

import json
import os
import re
import subprocess
from pathlib import Path

from readers import read_dne
from support import CASES, ROOT, ProgramTest, read_folder

PEERS = Path(os.environ.get("PNET_PEERS", ROOT / "build" / "peers"))
HERE = Path(__file__).parent
PYAGRUM = [PEERS / "bin" / "python", HERE / "read_pyagrum.py"]
PGMPY = [Path(f"{PEERS}-pgmpy") / "bin" / "python", HERE / "read_pgmpy.py"]
R = [PEERS / "bin" / "Rscript", "--vanilla", HERE / "read_in_r.R"]
AWKWARD = [CASES / "formats" / f"{name}.pnet" for name in ("awkward", "keywords")]
MODELS = AWKWARD + [
    CASES / "tables" / f"{name}.pnet" for name in ("features", "aced", "extremes", "random")
]
MODELS.append(CASES / "views" / "lab.pnet")
SINGLE, DOUBLE = 2e-7, 1e-13  # relative


class Renaming:
    """The names that the notes of a build say have changed."""

    def __init__(self, notes, nodes):
        self.nodes = dict(re.findall(r"(?:skill|item|group) '(.*)' is written as (\w+)", notes))
        if "the tasks' other nodes likewise" in notes:
            self.nodes = {**{name: name.replace(".", "_") for name in nodes}, **self.nodes}
        self.states = {}
        for name, changes in re.findall(r"states of '(.*?)', .*? are changed: (.*) \[", notes):
            pairs = dict(re.findall(r"'(.*?)' to '(.*?)'(?:, (?=')|$)", changes))
            self.states[tuple(nodes[name]["states"])] = pairs
        if "and of any other grid" in notes:
            for states in (
                node["states"] for node in nodes.values() if node["states"][-1][:2] == "t-"
            ):
                self.states[tuple(states)] = {name: re.sub(r"\W", "_", name) for name in states}
        self.anywhere = {old: new for pairs in self.states.values() for old, new in pairs.items()}

    def node(self, name):
        return self.nodes.get(name, name)

    def state(self, node, state):
        return self.states.get(tuple(node["states"]), self.anywhere).get(state, state)


def by_states(family, cells):
    return {frozenset(zip(family, cell)): float(cell[-1]) for cell in cells}


def expected_cells(node, frame, nodes, renaming):
    family = [nodes[name] for name in node["parents"]] + [node]
    count = len(node["parents"])
    cells = [
        [*map(renaming.state, family, row[:count] + [state]), probability]
        for row in frame[1:]
        for state, probability in zip(frame[0][count:], row[count:])
    ]
    return by_states([renaming.node(member["name"]) for member in family], cells)


class PeerTest(ProgramTest):
    any_row_order = False

    def load(self, reader, path):
        environment = {**os.environ, "LC_ALL": "C.UTF-8"}
        run = subprocess.run([*reader, path], capture_output=True, env=environment, timeout=600)
        self.assertEqual(run.returncode, 0, run.stderr.decode())
        return json.loads(run.stdout)

    def compare(self, reader, form, precision, model, adapt=None):
        out = self.folder / model.stem
        notes = self.pnet("build", model, "-o", out, "--format", f"csv,json,{form}").stderr
        nodes = {n["name"]: n for n in json.loads(next(out.glob("*.json")).read_bytes())["nodes"]}
        counts = {name: len(node["parents"]) for name, node in nodes.items()}
        (out / "parent-counts").write_text(json.dumps(counts))
        got = self.load(reader, out if form == "csv" else next(out.glob(f"*.{form}")))
        renaming, frames = Renaming(notes, nodes), read_folder(out)
        if adapt:
            adapt(got, nodes, renaming)
        self.assertEqual(sorted(got), sorted(map(renaming.node, nodes)))
        for name, node in nodes.items():
            theirs = got[renaming.node(name)]
            cells = by_states(theirs["parents"] + [renaming.node(name)], theirs["cells"])
            wanted = expected_cells(node, frames[name], nodes, renaming)
            self.assertEqual(cells.keys(), wanted.keys(), name)
            floor = 1e-37 if precision == SINGLE else 1e-300
            pairs = [(cells[key], value) for key, value in wanted.items()]
            if self.any_row_order and len(node["parents"]) > 1:
                pairs = zip(sorted(cells.values()), sorted(wanted.values()))
            for read, value in pairs:
                self.assertAlmostEqual(read, value, delta=max(precision * value, floor), msg=name)

    def check(self, reader, form, precision, adapt=None, models=MODELS):
        for model in models:
            with self.subTest(model.name):
                self.compare(reader, form, precision, model, adapt)

    def test_pyagrum_reads_bif(self):
        self.check(PYAGRUM, "bif", SINGLE)

    def test_pyagrum_reads_xmlbif(self):
        self.check(PYAGRUM, "xmlbif", DOUBLE)

    def test_pyagrum_reads_net(self):
        self.check(PYAGRUM, "net", SINGLE)

    def test_pyagrum_reads_xdsl(self):
        """pyAgrum 2.3.2 names nodes by their <name>, and takes several parents in the wrong order.
        There only the numbers are compared; tests/program/test_formats.py checks their order."""
        self.any_row_order = True
        self.check(PYAGRUM, "xdsl", SINGLE, lambda got, nodes, renaming: renaming.nodes.clear())

    def test_bnlearn_reads_bif(self):
        self.check(R, "bif", DOUBLE)

    def test_bnlearn_reads_net(self):
        self.check(R, "net", DOUBLE)

    def test_bnlearn_reads_rounded_tables(self):
        for form in "bif", "net":
            for digits in 1, 2:
                self.pnet("build", AWKWARD[0], "--format", form, "--digits", digits)
                self.assertIn("Unequal", self.load(R, self.folder / "cpt" / f"Awkward.{form}"))

    def test_pgmpy_reads_bif(self):
        self.check(PGMPY, "bif", DOUBLE, models=MODELS[:3])

    def test_pgmpy_reads_xmlbif(self):
        self.check(PGMPY, "xmlbif", DOUBLE, models=MODELS[:6])

    def test_pgmpy_reads_net(self):
        """Its time grows with the square of the nodes, so the large models are left out."""
        self.check(PGMPY, "net", DOUBLE, models=MODELS[:3])

    def test_r_reads_the_parameters_for_peanut(self):
        """Each user field is an R expression, of the size that CPTtools' calcDPCTable asks for."""
        for model in MODELS:
            out = self.folder / model.stem
            self.pnet("build", model, "-o", out, "--format", "dne")
            nodes = read_dne(next(out.glob("*.dne")).read_text())["nodes"].values()
            nodes = [node for node in nodes if "betas" in node["user"]]
            path = self.write("nodes.json", json.dumps(nodes))
            sizes = self.load(R[:-1] + [HERE / "read_parameters.R"], path)
            self.assertEqual(sizes, ["fits"] * len(nodes), model.name)

    def test_r_reads_json_as_arrays(self):
        self.check(R, "json", DOUBLE)

    def test_r_reads_csv_as_frames(self):
        def use_full_names(got, nodes, _):
            for name, node in nodes.items():
                task = name.rpartition(".")[0] + "."
                short = [parent.removeprefix(task) for parent in node["parents"]]
                self.assertEqual(got[name]["parents"], short)
                got[name]["parents"] = node["parents"]

        self.check(R, "csv", DOUBLE, use_full_names)
