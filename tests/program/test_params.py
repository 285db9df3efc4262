"""Parameters as `pnet build` writes them: the params sheet, and the nodes of the JSON."""

import csv
import json
import math

from support import CASES, ProgramTest

LAB = CASES / "views" / "lab.pnet"
KEYS = "step", "parent", "group", "parameter"


class ParamsTest(ProgramTest):
    def params(self, model, *options):
        """From (node, step, parent, group, parameter) to (value, se)."""
        self.pnet("build", model, "--format", "params", "-o", model.stem, *options)
        text = next((self.folder / model.stem).glob("*.params.csv")).read_text(encoding="utf-8")
        header, *rows = csv.reader(text.splitlines())
        self.assertEqual(header, ["node", *KEYS, "value", "se"])
        found = {tuple(row[:5]): (float(row[5]), float(row[6]) if row[6] else None) for row in rows}
        self.assertEqual(len(found), len(rows))
        return found

    def nodes(self, model, formats="json"):
        self.pnet("build", model, "--format", formats, "-o", model.stem)
        text = next((self.folder / model.stem).glob("*.json")).read_text(encoding="utf-8")
        return {node["name"]: node for node in json.loads(text, parse_constant=self.fail)["nodes"]}


class Sheet(ParamsTest):
    def test_a_and_b_give_the_table_in_each_group(self):
        params = self.params(LAB)
        for state, country, correct, _ in self.build(LAB)["Q1"][1:]:
            a = params["Q1", "Correct", "Math", country, "a"][0]
            b = params["Q1", "Correct", "", country, "b"][0]
            guess = params["Q1", "", "", country, "guess"][0]
            p = guess + (1 - guess) / (1 + math.exp(-a * (float(state[1:]) - b)))
            self.assertAlmostEqual(float(correct), p, delta=1e-12)

    def test_numbers_are_resolved(self):
        params = self.params(LAB)
        self.assertEqual(params["Math", "", "", "Japan", "beta"], (-0.7, None))
        self.assertEqual(params["Essay", "Fair", "Reading", "Japan, Ann", "alpha"], (0.9, None))
        self.assertEqual(params["Essay", "Good", "", "Japan, Bob", "beta"], (0.95, 0.07))
        self.assertEqual(params["Essay", "", "", "Japan, Bob", "shift"], (0.45, 0.07))
        self.assertEqual(params["Later", "", "", "", "r2"], (0.6, None))
        row = "(Reading: Yes, Country: Australia)"
        self.assertEqual(params["Learnt", "Correct", row, "", "table"], (0.8, 0.03))
        with_a = {key[0] for key in params if key[4] == "a"}
        self.assertFalse(with_a & {"Later", "Essay", "Both", "Noisy"})

    def test_a_standard_error_follows_from_one_estimate_or_is_left_out(self):
        params = self.params(LAB)
        se = {key: value[1] for key, value in params.items()}
        self.assertEqual(se["Q1", "Correct", "Math", "Japan", "a"], 0.34)
        self.assertEqual(se["Lever.Solved", "Correct", "Math", "", "alpha"], 0.1649)  # of ln_alpha
        self.assertEqual(se["Ramp.Time", "Fast", "", "", "b"], 0.08)
        self.assertEqual(se["Q1", "Correct", "", "Australia", "b"], 0.04444)  # 0.5 / 1.5^2 * 0.2
        self.assertIsNone(se["Q1", "Correct", "", "Japan", "b"])

    def test_gates_idle_slopes_and_absent_parents(self):
        text = """skill A; skill B
            item Gate(A, B) { rule = Inhibitor; threshold = (A: Medium) }
            item Flat(A) { alpha = 0; allow = unused_parent }
            item Part(A, B) { rule = OffsetConjunctive; beta = (0.5, -inf) }"""
        model = self.write("m.pnet", text)
        params = self.params(model)
        self.assertEqual([key[2] for key in params if key[::4] == ("Gate", "alpha")], ["B"])
        self.assertEqual([key[4] for key in params if key[0] == "Flat"], ["alpha", "beta", "a"])
        self.assertEqual(params["Part", "Correct", "B", "", "beta"][0], -math.inf)
        self.assertIsNone(self.nodes(model)["Part"]["parameters"][2]["value"])

    def test_many_variants_in_many_pieces(self):
        raters = [f"R{i}" for i in range(300)]
        shifts = ", ".join(f"{name}: {i / 100}" for i, name in enumerate(raters))
        text = f"group G {{ states = [{', '.join(raters)}] }}; skill T {{ grid = 101 }}\n"
        model = self.write("m.pnet", text + f"item I(T) {{ shift = [{shifts}][G] }}")
        betas = [value[0] for key, value in self.params(model).items() if key[::4] == ("I", "beta")]
        self.assertEqual(betas, [i / 100 for i in range(300)])

    def test_it_is_not_taken_for_a_frame(self):
        self.pnet("build", LAB, "--format", "csv,params")
        self.pnet("build", LAB)
        self.assertTrue((self.folder / "cpt" / "Lab.params.csv").exists())
        model = self.write("m.pnet", "model M; skill A; task M { item params(A) }")
        self.assertIn("'M.params'", self.pnet("build", model, "--format=params", status=1).stderr)


class Json(ParamsTest):
    def test_nodes_say_what_they_are(self):
        nodes = self.nodes(LAB)
        time = [nodes["Ramp.Time"][key] for key in ("task", "column", "labels", "bounds", "link")]
        self.assertEqual(time, ["Ramp", "Ramp.Time", ["timed"], [0, 60, None], "partialCredit"])
        group = [nodes["Rater"][key] for key in ("kind", "values", "link", "parameters", "probs")]
        self.assertEqual(group, ["group", None, None, [], [0.5, 0.3, 0.2]])
        self.assertEqual(nodes["Noisy"]["rules"], ["NoisyAnd"])

    def test_parameters_are_those_of_the_sheet(self):
        for model in LAB, CASES / "tables" / "features.pnet":
            wanted = {
                k: v for k, v in self.params(model).items() if k[4] not in ("a", "b", "table")
            }
            got = {
                (name, *(entry[key] or "" for key in KEYS)): (entry["value"], entry["se"])
                for name, node in self.nodes(model).items()
                for entry in node["parameters"]
            }
            finite = {k: v if math.isfinite(v[0]) else (None, None) for k, v in wanted.items()}
            self.assertEqual(got, finite)

    def test_other_formats_change_nothing(self):
        text = """group G { states = [X, Y] }; skill A
            item I(A) { guess = 0; slip = [X: 0, Y: 0.1][G]; shift = 0; alpha = shared(2) }"""
        model = self.write("m.pnet", text)
        nodes = self.nodes(model)
        self.assertEqual(nodes, self.nodes(model, "json,dne"))
        names = [entry["parameter"] for entry in nodes["I"]["parameters"]]
        self.assertEqual(names, ["alpha", "beta", "slip"] * 2)
