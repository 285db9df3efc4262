"""pnet query, the example tutor, and score at the end of a pipe."""

import itertools
import json
import math
import random
import re
import select
import subprocess
import sys
import time
from collections import Counter

from support import EXAMPLES, PNET, ProgramTest

# Tasks with a context skill and a rater, items that depend on items, and a task that another needs.
MODEL = """
group Age { states = [Young, Old]; table { () -> [0.3, 0.7] } }
skill A { intercept = [Young: -0.4, Old: 0.3][Age] }
skill B(A) { states = [Yes, No]; r2 = 0.4 }
item One(A) { beta = 0.3; labels = easy; column = "first item" }
item Two(B, A) { states = [Full, Part, None]; alpha = (1.5, 0.6) }
item Three(A, B) { beta = [Young: 0.5, Old: -0.5][Age]; labels = easy }
task Lab {
  labels = long
  skill Familiar { states = [Yes, No] }
  group Rater { states = [Ann, Bob] }
  item Solved(A, Familiar) { shift = [Ann: -1, Bob: 0.7][Rater] }
  item Time(Familiar, B, Solved) { states = [Fast, Slow]; bounds = [0, 60, inf] }
}
task Before { skill Learnt(B) { states = [Yes, No]; r2 = 0.7 }; item Try(Learnt) }
item After(Before.Learnt, Before.Try) { labels = long }
"""


class Enumeration:
    """A model's joint distribution, from the tables that build writes."""

    def __init__(self, nodes):
        self.states = {node["name"]: node["states"] for node in nodes}
        self.joint = []
        for states in itertools.product(*(range(len(node["states"])) for node in nodes)):
            world, chance = dict(zip(self.states, states)), 1
            for node in nodes:
                cell = world[node["name"]]
                for parent in reversed(node["parents"]):
                    cell = cell * len(self.states[parent]) + world[parent]
                chance *= node["probs"][cell]
            self.joint.append((world, chance))

    def given(self, weights):
        worlds = [
            (world, chance * math.prod(own[world[name]] for name, own in weights.items()))
            for world, chance in self.joint
        ]
        total = sum(chance for _, chance in worlds)
        return [(world, chance / total) for world, chance in worlds if chance], total


def table(worlds, key):
    sums = Counter()
    for world, chance in worlds:
        sums[key(world)] += chance
    return sums


def value_of(worlds, items, target, state):
    """The mutual information, or with a state the expected weight of evidence."""
    truth = (lambda w: w[target]) if state is None else (lambda w: w[target] <= state)
    both = table(worlds, lambda w: (tuple(w[item] for item in items), truth(w)))
    seen, true = (table(both.items(), lambda pair: pair[side]) for side in (0, 1))
    if state is None:
        return sum(p * math.log2(p / seen[e] / true[t]) for (e, t), p in both.items())
    if len(true) < 2:
        return 0
    chances = [(both[e, True] / true[True], both[e, False] / true[False]) for e in seen]
    return sum(100 * a * math.log10(a / b) for a, b in chances)


class QueryTest(ProgramTest):
    def ask(self, *requests, model=MODEL, options=()):
        lines = "".join((r if isinstance(r, str) else json.dumps(r)) + "\n" for r in requests)
        run = self.pnet("query", self.write("m.pnet", model), *options, input=lines)
        answers = [json.loads(line) for line in run.stdout.splitlines()]
        self.assertEqual((len(answers), run.stderr), (len(requests), ""))
        return answers

    def names(self, responses=None, model=MODEL, **goal):
        (answer,) = self.ask({"responses": responses, "next": {"count": 99, **goal}}, model=model)
        return sorted(entry["name"] for entry in answer["next"])


class Answers(QueryTest):
    def random_request(self, rng, states):
        responses, weights = {}, {}
        for name in rng.sample(sorted(states), rng.randint(0, 4)):
            if rng.random() < 0.25:
                weights[name] = [rng.randint(1, 10) / 10 for _ in states[name]]
                pairs = (f"{state} {w}" for state, w in zip(states[name], weights[name]))
                responses[name] = "{" + ", ".join(pairs) + "}"
            else:
                responses[name] = rng.choice(states[name])
                weights[name] = [state == responses[name] for state in states[name]]
        targets = rng.sample(["A", "B", "Lab.Familiar", "Before.Learnt"], rng.randint(1, 2))
        goal = {"target": targets, "count": 9}
        if rng.random() < 0.5:
            goal.update(target=targets[:1], state=rng.choice(states[targets[0]][:-1]))
        return {"responses": responses, "nodes": list(states), "next": goal}, weights

    def test_all_matches_enumeration(self):
        self.pnet("build", self.write("m.pnet", MODEL), "--format", "json", "-o", "out")
        nodes = json.loads(next((self.folder / "out").glob("*.json")).read_text())["nodes"]
        model, rng = Enumeration(nodes), random.Random(1)
        candidates = {}
        for node in nodes:
            if node["kind"] == "item":
                candidates.setdefault(node["name"].split(".")[0], []).append(node["name"])
        cases = [self.random_request(rng, model.states) for _ in range(40)]
        for (request, weights), answer in zip(cases, self.ask(*(case[0] for case in cases))):
            worlds, total = model.given(weights)
            _, groups = model.given({g: weights[g] for g in ("Age", "Lab.Rater") if g in weights})
            self.assertAlmostEqual(answer["loglik"], math.log(total / groups), places=10)
            for name, node in answer["nodes"].items():
                wanted = table(worlds, lambda world: world[name])
                for state, chance in enumerate(node["probs"]):
                    self.assertAlmostEqual(chance, wanted[state], places=10)
            goal = request["next"]
            state = (
                model.states[goal["target"][0]].index(goal["state"]) if "state" in goal else None
            )
            got = {entry["name"]: entry["value"] for entry in answer["next"]}
            left = [name for name, items in candidates.items() if not set(items) & set(weights)]
            self.assertEqual(sorted(got), sorted(left))
            self.assertEqual(list(got), sorted(left, key=lambda name: -round(got[name], 10)))
            for name in left:
                wanted = sum(value_of(worlds, candidates[name], t, state) for t in goal["target"])
                self.assertAlmostEqual(got[name], wanted, places=8, msg=(request, name))

    def test_cells_are_read_as_in_a_file(self):
        plain = {"One": "Correct", "Two": "None", "Lab.Time": "Fast"}
        others = [
            {"Lab.Time": 42.5, "Two": 0, "first item": True, "Three": None},
            {"One": " 1.0", "TWO": "none", "Lab.Time": "{Fast}", "Three": "NA", "After": -9},
        ]
        requests = ({"id": [1, "x"], "responses": r} for r in [plain, *others])
        first, *rest = self.ask(*requests, options=["--missing", "-9", "--digits", 6])
        self.assertEqual(rest, [first, first])
        self.assertEqual(list(first), ["id", "loglik", "nodes"])
        self.assertEqual((first["id"], list(first["nodes"])), ([1, "x"], ["A", "B"]))
        self.write("r.csv", "Age,Lab.Rater,first item,Two,Lab.Time\n,,1,0,Fast\n")
        header, row = (
            line.split(",") for line in self.pnet("score", "m.pnet", "r.csv").stdout.split()
        )
        for part in ("eap", "sd"):
            self.assertEqual(first["nodes"]["A"][part], float(row[header.index(f"A.{part}")]))

    def test_the_choice_can_be_narrowed(self):
        self.assertEqual(self.names(label="long"), ["After", "Lab"])
        self.assertEqual(self.names({"One": 1}, label=["easy"]), ["Three"])
        self.assertEqual(self.names(among=["Lab", "first item", "Two"], label="easy"), ["One"])
        self.assertEqual(self.names({"Lab.Time": 3}, among=["Lab"]), [])
        self.assertEqual(len(self.names(count=None)), 1)

    def test_a_grid_takes_the_item_that_suits_the_learner(self):
        model = "skill T { grid = 41 }\n" + "".join(
            f"item I{i}(T) {{ beta = {i / 2 - 3} }}\n" for i in range(13)
        )
        self.assertEqual(self.names(model=model, count=1), ["I6"])
        self.assertEqual(self.names({"I10": 1, "I11": 1, "I12": 0}, model, count=1), ["I9"])
        requests = ({"next": {"state": state}} for state in (-2, -1.8, "t-1.8", -2.1))
        *same, other = self.ask(*requests, model=model)
        self.assertTrue(same[0] == same[1] == same[2] != other)

    def test_proof_comes_first_and_large_tasks_are_named(self):
        model = "skill S { states = [Yes, No] }\nitem Plain(S)\n"
        model += "item Proof(S) { table { (Yes) -> [0.1, 0.9]; (No) -> [0, 1] } }\n"
        model += "task Long {\n" + "".join(f"item I{i}(S)\n" for i in range(40)) + "}\n"
        weighed, impossible = self.ask(
            {"next": {"state": "Yes"}}, {"responses": {"S": "No", "Proof": 1}}, model=model
        )
        self.assertEqual(weighed["next"], [{"name": "Proof", "value": None}])
        self.assertEqual(weighed["unranked"], ["Long"])
        self.assertIn("impossible", impossible["error"])

    def test_many_skills_give_what_each_item_gives_alone(self):
        rng = random.Random(2)
        model = "skill S0\n" + "".join(
            f"skill S{i}(S{i // 3}) {{ r2 = 0.5 }}\n" for i in range(1, 18)
        )
        for i in range(120):
            model += f"item I{i}({', '.join(f'S{k}' for k in rng.sample(range(18), 2))})\n"
        responses = {f"I{i}": i % 2 for i in range(10)}
        goals = [{"count": 200}] + [{"among": f"I{i}"} for i in range(10, 120)]
        requests = ({"responses": responses, "next": {"target": "S4", **g}} for g in goals)
        together, *apart = self.ask(*requests, model=model)
        values = {entry["name"]: entry["value"] for entry in together["next"]}
        for answer in apart:
            self.assertAlmostEqual(
                answer["next"][0]["value"], values[answer["next"][0]["name"]], 11
            )

    def test_the_work_of_a_request_is_limited(self):
        model = "".join(f"skill S{i}\n" for i in range(12))
        pairs = list(itertools.combinations(range(12), 2))
        model += "".join(f"item I{a}_{b}(S{a}, S{b})\n" for a, b in pairs) + "item Last(S0)\n"
        model += "".join(f"skill T{i}(S0) {{ r2 = 0.5 }}\n" for i in range(3000))
        request = {"responses": {f"I{a}_{b}": 1 for a, b in pairs}, "nodes": []}
        goals = [{}, {"target": "T0"}]
        refused, served = self.ask(*({**request, "next": goal} for goal in goals), model=model)
        self.assertIn("2^32 cell operations", refused["error"])
        self.assertEqual(served["next"][0]["name"], "Last")

    def test_a_learner_who_is_too_dense(self):
        pairs = list(itertools.combinations(range(18), 2))
        model = "".join(f"skill S{i}\n" for i in range(18))
        model += "".join(f"item I{a}_{b}(S{a}, S{b})\n" for a, b in pairs)
        dense, sparse = self.ask({"responses": {f"I{a}_{b}": 1 for a, b in pairs}}, {}, model=model)
        self.assertIn("too dense", dense["error"])
        self.assertEqual(sparse["loglik"], 0)


class BadRequests(QueryTest):
    def test_each_gets_its_error_and_the_next_is_served(self):
        bad = [
            ({"respones": {}}, "no key 'respones'"),
            ({"responses": [1]}, "is an object"),
            ({"responses": {"Thre": 1}}, "did you mean 'Three'?"),
            ({"responses": {"Lab": 1}}, "is a task"),
            ({"responses": {"Two": 3}}, "or a score from 0 to 2"),
            ({"responses": {"Two": [1]}}, "must be a text"),
            ({"responses": {"Two": "{Full 2}"}}, "from 0 to 1"),
            ({"responses": {"One": 1, "first item": 0}}, "two responses"),
            ({"nodes": [1]}, "takes a name"),
            ({"next": True}, "is an object"),
            ({"next": {"target": "One"}}, "a target is a skill"),
            ({"next": {"target": []}}, "needs a skill"),
            ({"next": {"target": "A", "state": "Top"}}, "is no state"),
            ({"next": {"target": "B", "state": "No"}}, "always No or better"),
            ({"next": {"count": 0}}, "whole number"),
            ({"next": {"count": "3"}}, "whole number"),
            ({"next": {"label": "hard"}}, "the label 'hard'"),
            ({"next": {"among": ["Lab.Time"]}}, "name 'Lab'"),
            ({"next": {"among": ["A"]}}, "neither"),
        ]
        answers = self.ask(*({"id": i, **request} for i, (request, _) in enumerate(bad)), {})
        for i, (answer, (_, words)) in enumerate(zip(answers, bad)):
            self.assertEqual((list(answer), answer["id"]), (["id", "error"], i))
            self.assertIn(words, answer["error"])
        self.assertEqual(answers[-1]["loglik"], 0)

    def test_an_id_is_repeated_as_it_was_written(self):
        self.ask({})
        for text in ("1" * 30, "0.1", "1.0", "-0", "1E3", '"a\\"},:\\\\"', '{"id": [0.1, {}]}'):
            lines = ['{"id": %s}', '{"nodes": ["A", "B"], "responses": {},"\\u0069d" :\t%s\r}']
            run = self.pnet("query", "m.pnet", input="\n".join(line % text for line in lines))
            starts = [answer.split(', "loglik"')[0] for answer in run.stdout.splitlines()]
            self.assertEqual(starts, ['{"id": ' + text] * 2)

    def test_lines_that_are_no_requests(self):
        lines = ["{", "[]", '{"id": 1, "id": 2}', "[" * 9999, " " * (4 << 20) + "{}", "\ufeff{}\r"]
        *bad, good = self.ask(*lines)
        for answer, words in zip(bad, ["not JSON", "an object", "duplicate", "depth", "4 MB"]):
            self.assertIn(words, answer["error"])
        self.assertEqual(good["loglik"], 0)
        self.assertEqual(self.pnet("query", "m.pnet", input="\n \n{}").stdout.count("\n"), 1)


class Pipes(ProgramTest):
    def start(self, *arguments):
        self.write("m.pnet", "skill S\nitem A(S)\nitem B(S)\n")
        pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        process = subprocess.Popen([PNET, *arguments], cwd=self.folder, bufsize=0, **pipes)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def next_line(self, process):
        self.assertTrue(select.select([process.stdout], [], [], 30)[0], "no answer")
        return process.stdout.readline().decode()

    def test_query_answers_at_once(self):
        process = self.start("query", "m.pnet")
        for number in range(3):
            process.stdin.write(b'{"id": %d}\n' % number)
            self.assertEqual(json.loads(self.next_line(process))["id"], number)

    def test_score_passes_on_what_it_has(self):
        # Each piece is followed by a pause, and then by so many lines of scores.
        pieces = [(b"\xef", 0), (b"\xbb\xbfA title\n", 0), (b"id;A;B\n", 0), (b"ann;1;1\n", 2)]
        pieces += [(b'bo;0;1\n"c\n', 1), (b'y";1;', 0), (b"0\r", 0), (b"\n", 2)]
        pieces += [(b"x;1;0\n" * 512, 512), (b"di;0;0\n", 1)]
        for threads in "13":
            options = ["--draws", "2", "-j", threads]
            process, got = self.start("score", "m.pnet", "-", *options), ""
            for piece, lines in pieces:
                process.stdin.write(piece)
                time.sleep(0 if lines else 0.02 if got else 0.25)
                got += "".join(self.next_line(process) for _ in range(lines))
            self.assertEqual((process.communicate()[0], process.returncode), (b"", 0))
            whole = self.write("r.csv", b"".join(piece for piece, _ in pieces))
            self.assertEqual(got, self.pnet("score", "m.pnet", whole, *options).stdout)

    def test_score_ends_at_an_error_though_the_pipe_is_open(self):
        process = self.start("score", "m.pnet", "-")
        process.stdin.write(b"A,B\n1,0\n")
        self.next_line(process)
        process.stdin.write(b"1,7\n")
        self.assertEqual(process.wait(30), 1)
        self.assertIn(b"<stdin>:3: error", process.stderr.read())


class Tutor(ProgramTest):
    def tutor(self, *arguments, **options):
        command = [sys.executable, EXAMPLES / "tutor.py", "--pnet", PNET, *map(str, arguments)]
        run = subprocess.run(command, capture_output=True, text=True, **options)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return run.stdout

    def test_a_session(self):
        said = self.tutor(
            EXAMPLES / "aced.pnet", "SolveGeometricProblems", input="7\n" + "1\n" * 63
        )
        self.assertIn("but takes", said)
        self.assertRegex(said, r"SolveGeometricProblems is High \(9\d%\) after \d responses\n$")

    def test_the_adaptive_order_needs_fewer_items(self):
        said = self.tutor(EXAMPLES / "aced.pnet", "SolveGeometricProblems", "--simulate", 60)
        rows = re.findall(r"^ *(\d+) +([\d.]+)% +([\d.]+)% +([\d.]+)%$", said, flags=re.M)
        self.assertGreater(float(rows[0][1]), float(rows[0][3]))
        self.assertEqual(rows[-1][0], "63")
        self.assertEqual(len(set(rows[-1][1:])), 1)
