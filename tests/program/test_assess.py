"""assess: its numbers against enumeration and other programs', and faults planted in data."""

import itertools
import json
import math
import random

from support import CASES, DATA, ProgramTest, needs_data, read_csv

ACED = CASES / "tables" / "aced.pnet"
BETAS = [round(-1.5 + 3 * ((7 * i) % 20) / 19, 2) for i in range(20)]
GROUP = "group Sex { states = [F, M] }\n"
TEST = "skill T { grid = 41 }\n" + "".join(
    f"item Q{i}(T) {{ beta = {beta} }}\n" for i, beta in enumerate(BETAS)
)

# A rater, a context skill, three states, a 0, and an item that depends on another.
MIXED = """
group Rater { states = [Ann, Bob] }
skill A { states = [High, Mid, Low]; beta = 0.2; scale = 1 }
skill B(A) { states = [Yes, No]; r2 = 0.5 }
item Plain(A) { beta = 0.3 }
item Both(A, B) { states = [Full, Part, Zero]; beta = [0.6, -0.5] }
item Essay(B) { beta = [Ann: -0.5, Bob: 0.7][Rater] }
item Gate(B) { table { (Yes) -> [0.7, 0.3]; (No) -> [0, 1] } }
task Story {
  skill Context { states = [Yes, No] }
  item First(A, Context)
  item Second(B, First)
}
"""


def chance(theta, beta, alpha=1):
    return 1 / (1 + math.exp(-1.7 * (alpha * theta - beta)))


def draw(people, change=None, seed=1):
    """People who answer TEST. `change(rng, theta, row)` may alter a row, or drop it."""
    rng, rows = random.Random(seed), []
    for _ in range(people):
        theta = rng.gauss(0, 1)
        row = {f"Q{i}": int(rng.random() < chance(theta, b)) for i, b in enumerate(BETAS)}
        row["Sex"] = rng.choice("FM")
        if not change or change(rng, theta, row) is not False:
            rows.append(row)
    return rows


def as_csv(rows):
    return "".join(",".join(map(str, line)) + "\n" for line in [rows[0], *map(dict.values, rows)])


def flags(found):
    """All that is flagged, as a set of tuples."""
    groups = [(g["name"], s) for g in found["groups"] for s in g["states"]]
    return {
        *(("misfit", item["name"]) for item in found["items"] if item["flagged"]),
        *(("reversed", item["name"]) for item in found["items"] if item["reversed"]),
        *(("dif", d["item"], d["group"]) for d in found["dif"] if d["flagged"]),
        *(("pair", p["a"], p["b"]) for p in found["pairs"] if p["flagged"]),
        *(("group", name) for name, state in groups if state["flagged"]),
    }


def named(entries):
    return {entry["name"]: entry for entry in entries}


class AssessTest(ProgramTest):
    def assess(self, model, rows=None, *options):
        path = model if not isinstance(model, str) else self.write("m.pnet", model).name
        responses = [self.write("r.csv", as_csv(rows)).name] if rows else []
        run = self.pnet("assess", path, *responses, "--json", *options)
        self.assertNotIn("warning", run.stderr)
        return json.loads(run.stdout)

    def assertClose(self, got, wanted, delta=1e-5):
        if isinstance(wanted, dict):
            self.assertEqual(list(got), list(wanted))
            got, wanted = list(got.values()), list(wanted.values())
        if isinstance(wanted, list):
            self.assertEqual(len(got), len(wanted))
            for a, b in zip(got, wanted):
                self.assertClose(a, b, delta)
        elif isinstance(wanted, float):
            self.assertAlmostEqual(got, wanted, delta=delta * max(1, abs(wanted)))
        else:
            self.assertEqual(got, wanted)


def flatten(rng, theta, row):
    row["Q4"] = int(rng.random() < 0.45)


def reverse(rng, theta, row):
    row["Q7"] = 1 - row["Q7"]


def favour(rng, theta, row):
    row["Q10"] = int(rng.random() < chance(theta, BETAS[10] + (0.4 if row["Sex"] == "M" else -0.4)))


def copy(rng, theta, row):
    row["Q13"] = row["Q16"] if rng.random() < 0.6 else row["Q13"]


def plant_all(*person):
    for fault in (flatten, reverse, favour, copy):
        fault(*person)


class PlantedFaults(AssessTest):
    def test_data_from_the_model_have_none(self):
        for people in (200, 2000, 20000):
            found = self.assess(GROUP + TEST, draw(people))
            self.assertEqual((flags(found), found["findings"]), (set(), []))

    def test_nor_do_hundreds_of_items_with_rare_states(self):
        model = CASES / "tables" / "physics.pnet"
        self.pnet("simulate", model, "-n", 200, "-o", "r.csv")
        found = json.loads(self.pnet("assess", model, "r.csv", "--json").stdout)
        self.assertEqual((len(found["items"]), flags(found)), (554, set()))

    def simulated(self, model, people, seed=1):
        self.pnet(
            "simulate", self.write("m.pnet", model), "-n", people, "--seed", seed, "-o", "r.csv"
        )
        return json.loads(self.pnet("assess", "m.pnet", "r.csv", "--json").stdout)

    def test_nor_does_an_item_that_is_the_only_evidence(self):
        for skill in ("skill T", "skill T { grid = 21 }", "skill T { states = [Yes, No] }"):
            for states in ("A, B", "A, B, C", "A, B, C, D", "A, B, C, D, E"):
                found = self.simulated(
                    f"{GROUP}{skill}\nitem Q(T) {{ states = [{states}] }}\n", 2000
                )
                self.assertEqual(flags(found), set(), (skill, states))
                self.assertLess(found["items"][0]["misfit"], 0.03)

    def test_a_grids_origin_and_unit_change_nothing(self):
        def judge(mean, unit):
            skill = f"grid = 81; span = {8 * unit}; scale = {unit}; intercept = {mean * unit}"
            model = f"{GROUP}skill T {{ {skill} }}\n" + "".join(
                f"item Q{i}(T) {{ alpha = {1 / unit}; beta = {beta + mean:.2f} }}\n"
                for i, beta in enumerate(BETAS)
            )
            self.write("m.pnet", model)
            found = json.loads(self.pnet("assess", "m.pnet", "r.csv", "--json").stdout)
            return [item["curve"] for item in found["items"]], found["dif"]

        self.write("r.csv", as_csv(draw(1000, favour)))
        curves, difs = judge(0, 1)
        self.assertEqual([len(curve) for curve in curves], [9] * 20)
        for mean, unit in ((0, 100), (0, 0.1), (2, 1), (-2, 10)):
            self.assertClose(list(judge(mean, unit)), [curves, difs], 1e-3)

    def test_flat_item(self):
        found = self.assess(GROUP + TEST, draw(300, flatten, seed=2))
        self.assertEqual(flags(found), {("misfit", "Q4")})
        self.assertEqual([f["kind"] for f in found["findings"]], ["flatter"])

    def test_reversed_item(self):
        found = self.assess(GROUP + TEST, draw(300, reverse))
        self.assertEqual(flags(found), {("misfit", "Q7"), ("reversed", "Q7")})

    def test_an_item_is_still_reversed_once_a_fit_has_made_it_flat(self):
        self.write("r.csv", as_csv(draw(1000, reverse)))
        self.pnet("fit", self.write("m.pnet", TEST), "r.csv", "--write")
        found = json.loads(self.pnet("assess", "m.pnet", "r.csv", "--json").stdout)
        self.assertEqual(flags(found) - {("misfit", "Q7")}, {("reversed", "Q7")})

    def test_item_that_differs_by_group(self):
        found = self.assess(GROUP + TEST, draw(1000, favour))
        self.assertEqual(flags(found), {("dif", "Q10", "Sex")})
        self.assertIn("Q10 is easier where Sex is F", found["findings"][0]["message"])

    def test_a_difference_that_the_model_has_is_none(self):
        betas = f"[F: {BETAS[10] - 0.4}, M: {BETAS[10] + 0.4}][Sex]"
        model = GROUP + TEST.replace(f"Q10(T) {{ beta = {BETAS[10]}", f"Q10(T) {{ beta = {betas}")
        self.assertEqual(flags(self.assess(model, draw(3000, favour))), set())

    def test_slope_that_differs_by_group(self):
        def tilt(rng, theta, row):
            row["Q10"] = int(rng.random() < chance(theta, 0, 2 if row["Sex"] == "F" else 0.4))

        found = self.assess(GROUP + TEST, draw(2000, tilt))
        self.assertEqual(
            [(d["item"], d["kind"]) for d in found["dif"] if d["flagged"]], [("Q10", "steeper")]
        )

    def test_a_key_that_is_wrong_in_one_group(self):
        found = self.assess(GROUP + TEST, draw(600, lambda *p: p[2]["Sex"] == "F" or reverse(*p)))
        self.assertEqual(flags(found), {("misfit", "Q7"), ("dif", "Q7", "Sex")})

    def test_an_abler_group_is_no_items_fault(self):
        def part(rng, theta, row):
            row["Sex"] = "F" if rng.random() < chance(theta, 0, 2) else "M"

        self.assertEqual(flags(self.assess(GROUP + TEST, draw(20000, part))), {("group", "Sex")})

    def test_misfit_that_unequal_groups_share_is_no_dif(self):
        def shift(rng, theta, row):
            row["Sex"] = "F" if rng.random() < chance(theta, 0, 0.7) else "M"
            row["Q10"] = int(rng.random() < chance(theta, BETAS[10] + 1))
            reverse(rng, theta, row)

        skill = "intercept = [F: 0.47, M: -0.47][Sex]; scale = 0.88 }"
        found = self.assess(GROUP + TEST.replace(" }", f"; {skill}", 1), draw(20000, shift))
        self.assertEqual(flags(found), {("misfit", "Q10"), ("misfit", "Q7"), ("reversed", "Q7")})

    def test_dependent_pair(self):
        found = self.assess(GROUP + TEST, draw(500, copy))
        self.assertEqual({f for f in flags(found) if f[0] != "misfit"}, {("pair", "Q13", "Q16")})
        self.assertGreater(found["pairs"][0]["residual"], 0.2)

    def test_a_passage_is_one_finding(self):
        def share(rng, theta, row):
            luck = rng.gauss(0, 1)
            for i in (1, 4, 10, 13):
                row[f"Q{i}"] = int(rng.random() < chance(theta + luck, BETAS[i], 1.3))

        findings = self.assess(TEST, draw(5000, share))["findings"]
        (message,) = [f["message"] for f in findings if f["kind"] == "dependent"]
        self.assertIn("Q1, Q4, Q10 and Q13 go together more", message)

    def test_faults_do_not_spread_in_a_large_sample(self):
        found = self.assess(GROUP + TEST, draw(30000, plant_all))
        wanted = {("misfit", "Q4"), ("misfit", "Q7"), ("reversed", "Q7")}
        wanted |= {("dif", "Q10", "Sex"), ("pair", "Q13", "Q16")}
        self.assertEqual(flags(found) - {("misfit", "Q13"), ("misfit", "Q16")}, wanted)
        findings = [(finding["kind"], finding["node"]) for finding in found["findings"]]
        self.assertEqual(findings[0], ("reversed", "Q7"))
        self.assertCountEqual(
            findings[1:], [("flatter", "Q4"), ("dif", "Q10"), ("dependent", "Q13")]
        )

    def test_a_reversed_item_among_few_of_its_skill_makes_no_pairs(self):
        header, *lines = read_csv(self.pnet("simulate", ACED, "-n", 10000).stdout)
        rows, item = [dict(zip(header, line)) for line in lines], "tCommonRatio2a"
        for row in rows:
            row[item] = "Yes" if row[item] == "No" else "No"
        self.assertEqual(flags(self.assess(ACED, rows)), {("misfit", item), ("reversed", item)})

    def test_a_trifle_is_not_flagged_however_sure(self):
        model = TEST.replace(f"beta = {BETAS[10]} ", f"beta = {BETAS[10] + 0.1} ")
        found = self.assess(model, draw(30000))
        self.assertEqual(flags(found), set())
        self.assertGreater(named(found["items"])["Q10"]["misfit"], 0.02)

    def test_an_adaptive_test_is_no_misfit(self):
        order = sorted(range(20), key=BETAS.__getitem__)

        def route(rng, theta, row):
            is_able = sum(row[f"Q{i}"] for i in order[7:13]) > 3
            row.update({f"Q{i}": "" for i in (order[:7] if is_able else order[13:])})

        found = self.assess(TEST, draw(20000, route))
        self.assertLess(min(pair["residual"] for pair in found["pairs"]), -0.1)
        self.assertEqual(flags(found), set())
        model = TEST.replace(f"beta = {BETAS[10]} ", f"beta = {BETAS[10] + 0.25} ")
        self.assertEqual(flags(self.assess(model, draw(20000, route))), {("misfit", "Q10")})

    def test_one_state_of_many_that_is_not_used(self):
        model = TEST + "item Essay(T) { states = [Good, Fair, Poor]; beta = [0.5, -0.5] }"
        self.write("m.pnet", model)
        header, *lines = read_csv(self.pnet("simulate", "m.pnet", "-n", 600).stdout)
        rows, rng = [dict(zip(header, line)) for line in lines], random.Random(1)
        for row in rows:
            row["Essay"] = row["Essay"].replace("Fair", rng.choice(["Good", "Poor"]))
        self.assertEqual(flags(self.assess(model, rows)), {("misfit", "Essay")})

    def test_sparse_responses(self):
        rng, rows = random.Random(1), []
        betas = [round(rng.gauss(0, 0.7), 2) for _ in range(300)]
        for _ in range(2500):
            theta, row = rng.gauss(0, 1), {f"Q{i}": "" for i in range(300)}
            for i in rng.sample(range(300), 20):
                row[f"Q{i}"] = int((rng.random() < chance(theta, betas[i])) != (i == 5))
            rows.append(row)
        items = "".join(f"item Q{i}(T) {{ beta = {b} }}\n" for i, b in enumerate(betas))
        found = self.assess("skill T { grid = 21 }\n" + items, rows)
        self.assertEqual(flags(found), {("misfit", "Q5"), ("reversed", "Q5")})
        self.assertEqual((found["pairs"], found["srmsr"]), ([], None))

    def test_responses_that_the_model_rules_out(self):
        model = """skill S { states = [Yes, No] }
            item A(S) { table { (Yes) -> [1, 0]; (No) -> [0.2, 0.8] } }
            item B(S) { table { (Yes) -> [0.6, 0.4]; (No) -> [0, 1] } }"""
        found = self.assess(model, [{"A": 1, "B": 1}, {"A": 0, "B": 0}, {"A": 0, "B": 1}])
        self.assertEqual([item["impossible"] for item in found["items"]], [1, 1])
        self.assertEqual(found["findings"][0]["kind"], "impossible")


class Enumeration(AssessTest):
    """MIXED, with blanks, likelihoods and weights, against sums over its whole joint table."""

    def setUp(self):
        super().setUp()
        self.pnet("build", self.write("m.pnet", MIXED), "--format", "json", "-o", "out")
        self.nodes = named(json.loads(next(self.folder.glob("out/*.json")).read_text())["nodes"])
        self.items = [name for name, node in self.nodes.items() if node["kind"] == "item"]
        ranges = [range(len(node["states"])) for node in self.nodes.values()]
        cells = [dict(zip(self.nodes, states)) for states in itertools.product(*ranges)]
        self.joint = [(cell, math.prod(self.entry(n, cell) for n in cell)) for cell in cells]
        rng = random.Random(3)
        truths = rng.choices(cells, [p for _, p in self.joint], k=80)
        self.people = [self.observe(rng, truth) for truth in truths]
        self.weights = [rng.randint(1, 3) for _ in truths]
        rows = [
            {**{n: self.cell(n, seen.get(n)) for n in ["Rater", *self.items]}, "NumCases": weight}
            for seen, weight in zip(self.people, self.weights)
        ]
        self.found = self.assess(MIXED, rows)

    def entry(self, name, cell):
        index = 0
        for member in reversed([*self.nodes[name]["parents"], name]):
            index = index * len(self.nodes[member]["states"]) + cell[member]
        return self.nodes[name]["probs"][index]

    def observe(self, rng, truth):
        """A likelihood for each node that is seen."""
        seen = {}
        for name in ["Rater", *self.items]:
            kind = rng.random()
            other = 0.25 if kind < 0.15 and name != "Rater" else 0
            if kind < 0.85:
                count = len(self.nodes[name]["states"])
                seen[name] = [1 if s == truth[name] else other for s in range(count)]
        return seen

    def cell(self, name, likelihood):
        states = self.nodes[name]["states"]
        if not likelihood or 0 in likelihood:
            return states[likelihood.index(1)] if likelihood else ""
        return '"{' + ", ".join(f"{s} {p}" for s, p in zip(states, likelihood)) + '}"'

    def posterior(self, seen, *names):
        sums = {}
        for cell, p in self.joint:
            key = tuple(cell[name] for name in names)
            sums[key] = sums.get(key, 0) + p * math.prod(w[cell[n]] for n, w in seen.items())
        return {key: p / sum(sums.values()) for key, p in sorted(sums.items())}

    def test_confusion(self):
        wanted = [[0.0] * 3 for _ in range(3)]
        for seen, weight in zip(self.people, self.weights):
            p = list(self.posterior(seen, "A").values())
            for s in range(3):
                wanted[s][p.index(max(p))] += weight * p[s] / sum(self.weights)
        self.assertEqual([skill["name"] for skill in self.found["skills"]], ["A", "B"])
        self.assertClose(self.found["skills"][0]["confusion"], wanted)

    def curve(self, name, parents):
        """The weighted observed and expected counts, by the parents' states."""
        counts, states = {}, range(len(self.nodes[name]["states"]))
        left_out = {name, "Story.Second"} if name == "Story.First" else {name}
        for seen, weight in zip(self.people, self.weights):
            if name not in seen:
                continue
            rest = {n: w for n, w in seen.items() if n not in left_out}
            expected = list(self.posterior(rest, name).values())
            observed = list(self.posterior({**rest, name: seen[name]}, name).values())
            for key, p in self.posterior(rest, *parents).items():
                sums = counts.setdefault(key, [[0.0 for _ in states] for _ in range(2)])
                for s in states:
                    sums[0][s] += weight * p * observed[s]
                    sums[1][s] += weight * p * expected[s]
        return counts

    def test_curves(self):
        for item in self.found["items"]:
            parents = [p for p in self.nodes[item["name"]]["parents"] if p != "Rater"]
            counts = self.curve(item["name"], parents)
            self.assertEqual(len(item["curve"]), len(counts))
            for point in item["curve"]:
                key = tuple(self.nodes[p]["states"].index(point["parents"][p]) for p in parents)
                n = sum(counts[key][0])
                wanted = [n, *([count / n for count in side] for side in counts[key])]
                self.assertClose([point["n"], point["observed"], point["expected"]], wanted)

    def raters(self):
        """The raters' shares among the people, as a likelihood."""
        known = [(s["Rater"], w) for s, w in zip(self.people, self.weights) if "Rater" in s]
        return {"Rater": [sum(seen[s] * weight for seen, weight in known) for s in range(2)]}

    def test_information(self):
        for item, skill in itertools.product(self.found["items"], "AB"):
            both = self.posterior(self.raters(), item["name"], skill)
            x, y = (self.posterior(self.raters(), name) for name in (item["name"], skill))
            bits = sum(p * math.log2(p / x[i,] / y[j,]) for (i, j), p in both.items() if p)
            self.assertClose(item["information"][skill], bits, 1e-9)

    def test_pairs(self):
        def correlation(table):
            def mean(f):
                return sum(p * f(*key) for key, p in table) / sum(p for _, p in table)

            a, b = mean(lambda x, y: x), mean(lambda x, y: y)
            spread = mean(lambda x, y: (x - a) ** 2) * mean(lambda x, y: (y - b) ** 2)
            return mean(lambda x, y: (x - a) * (y - b)) / math.sqrt(spread)

        self.assertEqual(len(self.found["pairs"]), 15)
        for pair in self.found["pairs"]:
            names = pair["a"], pair["b"]
            certain = [
                ([seen[name].index(1) for name in names], weight)
                for seen, weight in zip(self.people, self.weights)
                if all(0 in seen.get(name, []) for name in names)
            ]
            implied = correlation(self.posterior(self.raters(), *names).items())
            self.assertClose(pair["residual"], correlation(certain) - implied)
        squares = [pair["residual"] ** 2 for pair in self.found["pairs"]]
        self.assertClose(self.found["srmsr"], math.sqrt(sum(squares) / 15))


class Numbers(AssessTest):
    def test_reliability_is_that_of_the_scores(self):
        found = self.assess(TEST, draw(500))["skills"][0]
        header, *rows = read_csv(self.pnet("score", "m.pnet", "r.csv").stdout)
        eaps, sds = ([float(r[header.index(c)]) for r in rows] for c in ("T.eap", "T.sd"))
        spread = sum((eap - sum(eaps) / 500) ** 2 for eap in eaps)
        self.assertClose(found["reliability"], spread / (spread + sum(sd**2 for sd in sds)))
        self.assertEqual([found[key] for key in ("accuracy", "kappa", "confusion")], [None] * 3)
        self.assertClose(
            sum(p["share"] * p["sd"] ** 2 for p in found["precision"]), found["error"] ** 2
        )

    def test_whole_weights_count_people(self):
        rows = draw(150, plant_all)
        weighted = self.assess(GROUP + TEST, [{**row, "NumCases": 4} for row in rows])
        self.assertClose(weighted, self.assess(GROUP + TEST, rows * 4))

    def test_a_surveys_weights_do_not_make_the_sample_larger(self):
        rng = random.Random(1)
        rows = [{**row, "w": rng.uniform(500, 3000)} for row in draw(400, flatten, seed=2)]
        found = self.assess(GROUP + TEST, rows, "--weight", "w")
        self.assertEqual(flags(found), {("misfit", "Q4")})
        kish = sum(r["w"] for r in rows) ** 2 / sum(r["w"] ** 2 for r in rows)
        self.assertAlmostEqual(found["effective_people"], kish, delta=3)

    def test_the_order_of_columns_and_the_threads_change_nothing(self):
        rows = draw(3000, plant_all)
        found = self.assess(GROUP + TEST, rows, "-j", 1)
        self.assertEqual(self.assess(GROUP + TEST, rows, "-j", 5), found)
        turned = [dict(reversed(row.items())) for row in rows]
        self.assertClose(self.assess(GROUP + TEST, turned), found)

    def test_an_item_that_all_pass_or_none_take(self):
        found = self.assess(TEST, draw(100, lambda _, __, row: row.update(Q0=1, Q1="")))
        items = named(found["items"])
        self.assertEqual((items["Q0"]["observed"], items["Q0"]["discrimination"]), (1, None))
        self.assertEqual([items["Q1"][key] for key in ("n", "misfit", "curve")], [0, None, []])
        self.assertLess(found["srmsr"], 0.15)


@needs_data
class Aced(AssessTest):
    """The reference is CPTtools 0.8-5's fcKappa, gkLambda, mutualInformation and woeHist, on
    posteriors and joint tables from pyAgrum."""

    RESPONSES = DATA / "aced" / "allItems.csv"

    def reference(self, statistic):
        rows = read_csv((CASES / "scores" / "aced_cpttools.csv").read_text())
        return [(of, other, float(value)) for name, of, other, value in rows if name == statistic]

    def found(self, model=ACED):
        return json.loads(self.pnet("assess", model, self.RESPONSES, "--json").stdout)

    def test_kappa_lambda_and_information(self):
        found = self.found()
        skills, items = named(found["skills"]), named(found["items"])
        for statistic in ("kappa", "lambda"):
            wanted = {skill: value for skill, _, value in self.reference(statistic)}
            self.assertClose({name: s[statistic] for name, s in skills.items()}, wanted, 1e-7)
        self.assertEqual(len(self.reference("nats")), 59)
        for item, skill, nats in self.reference("nats"):
            self.assertClose(items[item]["information"][skill], nats / math.log(2), 1e-7)

    def test_weight_of_evidence(self):
        options = ["--history", "--woe", "SolveGeometricProblems=High", "--digits", 10]
        header, *rows = read_csv(self.pnet("score", ACED, self.RESPONSES, *options).stdout)
        got = [float(row[header.index("woe")]) for row in rows if row[0] == "S241"]
        self.assertClose(got, [value for _, _, value in self.reference("woe")])

    def test_calibration_raises_the_accuracy_and_mends_the_fit(self):
        self.pnet("fit", ACED, self.RESPONSES, "-o", "fitted.pnet")
        before, after = self.found(), self.found("fitted.pnet")
        accuracy = [
            named(f["skills"])["SolveGeometricProblems"]["accuracy"] for f in (before, after)
        ]
        self.assertClose(accuracy, [0.78, 0.86], 0.01)
        misfits = [sum(item["flagged"] for item in f["items"]) for f in (before, after)]
        self.assertTrue(misfits[0] > 40 and misfits[1] < 15, misfits)
        self.assertIn(("pair", "tExamplesGeometric1a", "tExamplesGeometric1b"), flags(after))


class Design(AssessTest):
    FORMS = """skill S { states = [Pass, Fail] }
        skill Unseen
        for Name in [A1, A2, A3, A4, A5, A6] { item Name(S) { alpha = 1.5; labels = formA } }
        task B { labels = formB; item One(S) { alpha = 0.7 }; item Two(S) { alpha = 0.01 } }"""

    def test_one_item_against_its_formula(self):
        model = """skill S { states = [Yes, No]; table { () -> [0.5, 0.5] } }
            item Q(S) { table { (Yes) -> [0.9, 0.1]; (No) -> [0.1, 0.9] } }"""
        found = self.assess(model)
        skill, (item,) = found["skills"][0], found["items"]
        figures = [skill[key] for key in ("reliability", "accuracy", "kappa", "lambda")]
        self.assertClose(figures, [0.64, 0.9, 0.8, 0.8], 0.005)
        self.assertClose(item["information"]["S"], 1 + 0.9 * math.log2(0.9) + 0.1 * math.log2(0.1))
        self.assertEqual((found["simulated"], found["srmsr"], item["misfit"]), (True, None, None))

    def test_items_from_a_sheet_are_placed_at_their_rows(self):
        self.write("items.csv", "Name,Slope\nGood,2\nFlat,0.01\n")
        self.write("tasks.csv", "Slope,Name\n0.02,Dull\n")
        model = """skill S
            template Kind(a) { item Q(S) { alpha = a } }
            for row in "items.csv" { item row.Name(S) { alpha = row.Slope } }
            for row in "tasks.csv" { task row.Name = Kind(row.Slope) }"""
        places = {f["node"]: (f["file"], f["line"]) for f in self.assess(model)["findings"]}
        self.assertEqual([places["Flat"], places["Dull.Q"]], [("items.csv", 3), ("tasks.csv", 2)])

    def test_weak_skills_items_and_forms(self):
        found = self.assess(self.FORMS)
        findings = [(f["kind"], f["node"], f["line"]) for f in found["findings"]]
        wanted = [("form", "S", 1), ("unreliable", "Unseen", 2), ("uninformative", "B.Two", 4)]
        self.assertEqual(findings, wanted)
        forms = {form["label"]: form["reliability"]["S"] for form in found["forms"]}
        self.assertGreater(forms["formA"], forms["formB"] + 0.5)
        alone = self.assess(self.FORMS, None, "--label", "formB")
        self.assertEqual(list(named(alone["items"])), ["B.One", "B.Two"])
        self.assertClose(alone["skills"][0]["reliability"], forms["formB"])

    def test_a_label_leaves_other_responses_out(self):
        rows = [{"A1": 1, "B.One": 1}, {"A1": 0, "B.One": 0}, {"A1": 1, "B.One": ""}]
        found = self.assess(self.FORMS, rows, "--label", "formB")
        alone = self.assess(self.FORMS, [{"B.One": 1}, {"B.One": 0}], "--label", "formB")
        self.assertEqual((found["people"], found), (2, alone))

    def test_the_seed_decides_the_people(self):
        first, again, other = (self.assess(TEST, None, "-n", 300, "--seed", s) for s in (1, 1, 2))
        self.assertEqual((first["people"], first), (300, again))
        self.assertNotEqual(first, other)


class Words(AssessTest):
    def test_summary_has_places_and_the_worst_first(self):
        self.write("r.csv", as_csv(draw(2000, plant_all)))
        text = self.pnet("assess", self.write("m.pnet", GROUP + TEST).name, "r.csv").stdout
        self.assertRegex(
            text, r"\A2000 people, 20 items\. SRMSR 0\.\d+\.\n\nm.pnet:10:6: reversed\n"
        )
        self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_summary_stays_short_where_nothing_fits(self):
        self.write("r.csv", as_csv(draw(2000)))
        self.write("m.pnet", TEST.replace("beta = ", "alpha = 0.3; beta = -"))
        text = self.pnet("assess", "m.pnet", "r.csv").stdout
        self.assertIn("items do not fit", text.splitlines()[2])
        self.assertRegex(text, r"And \d+ more")
        self.assertLess(len(text.splitlines()), 70)

    def test_page_is_the_report_with_charts_and_keeps_text_as_text(self):
        model = GROUP.replace("F", '"<i>F"') + TEST
        rows = [{**r, "Sex": r["Sex"].replace("F", "<i>F")} for r in draw(2000, plant_all)]
        self.assess(model, rows, "-o", "page.html")
        page = self.read("page.html")
        for part in ("findings", "scores", "fit", "pairs", "comparison", "qmatrix", "items"):
            self.assertIn(f'<section id="part-{part}"', page)
        self.assertEqual(page.count("Q7 is reversed"), 2)
        self.assertEqual(page.count('class="due"'), 20)
        self.assertIn("where Sex is &lt;i&gt;F", page)
        self.assertNotIn("<i>F", page)

    def test_refusals(self):
        self.write("m.pnet", Design.FORMS)
        self.write("none.pnet", "skill S")
        self.write("r.csv", "id,A1\n1,\n")
        self.write("r.html", "A1\n1\n")
        for words, status, message in [
            (["m.pnet", "--label", "formb"], 2, "did you mean 'formB'"),
            (["m.pnet", "r.csv", "--seed", 2], 2, "is for simulated people"),
            (["m.pnet", "-n", 0], 2, "-n takes a whole number"),
            (["m.pnet", "--lowest", 1], 2, "need RESPONSES"),
            (["m.pnet", "-o", "page.pdf"], 2, "this command writes .html"),
            (["m.pnet", "r.html", "-o", "r.html"], 2, "r.html"),
            (["m.pnet", "r.csv"], 1, "not one response"),
            (["m.pnet", "r.html", "--label", "formB"], 1, "under the label 'formB'"),
            (["none.pnet"], 1, "not one item"),
        ]:
            with self.subTest(words):
                self.assertIn(message, self.pnet("assess", *words, status=status).stderr)
