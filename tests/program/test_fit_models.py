"""The usual models through pnet fit: what it holds, its prior, its errors and what it warns of."""

import math
import random
import re
import subprocess
import sys

from fit_support import FitTest, estimates, held, warned
from support import DATA, PNET, ROOT, needs_data, read_csv

ML = ("--prior-weight", 0)
THETA = "skill T { grid = 21; span = 5 }\n"
GROUP = "group G { states = [P, Q] }\n"
BY_GROUP = (
    GROUP + "skill T { grid = 21; intercept = [P: 0, Q: 0.7][G]; scale = [P: 1, Q: 1.2][G] }\n"
)


def items(count, fields="", parent="T", name="Q"):
    return "".join(f"item {name}{i}({parent}) {{ {fields} }}\n" for i in range(count))


CLASSES = "skill T { states = [Yes, No] }\n"
DINA = CLASSES + items(6, "link = masteryLink; guess = 0.2; slip = 0.1")
FORM = "template Form(S) { for N in [A, B, C, D] { item N(S) { %s } } }\n"
GROWTH = (
    THETA
    + "skill U(T) { grid = 21; span = 5; r2 = 0.6; intercept = 0.5 }\n"
    + FORM % "alpha = shared(1); beta = shared(0)"
    + "task Pre = Form(T)\ntask Post = Form(U)\n"
)


class Held(FitTest):
    def test_what_each_model_holds(self):
        rater = "group R { states = [Ann, Bob] }\nlet Severity = shared([Ann: 0, Bob: 0.4])\n"
        steps = "let Steps = shared([0.5, -0.5])\n"
        cases = [
            (DINA, ["T scale"], 13),
            (THETA + items(5), ["T beta", "T scale"], 10),
            (THETA + items(5, "fixed = alpha"), ["T beta"], 6),
            (THETA + items(5, "fixed = beta"), ["T scale"], 6),
            (THETA + items(4) + items(1, "fixed = all", name="Anchor"), [], 10),
            (
                THETA + items(5, "shift = 0.1; fixed = alpha"),
                ["T beta"] + [f"Q{i} shift" for i in range(5)],
                6,
            ),
            (BY_GROUP + items(5), ["T intercept P", "T scale P"], 12),
            (
                BY_GROUP + items(5, "beta = [P: 0, Q: 0][G]"),
                ["T intercept P", "T intercept Q", "T scale P"],
                16,
            ),
            (GROWTH, ["T beta", "T scale"], 11),
            (
                THETA + "skill U(T) { grid = 21; r2 = 0.6 }\n" + items(4) + items(4, "", "U", "R"),
                ["T beta", "T scale", "U beta", "U scale"],
                17,
            ),
            (
                THETA + rater + items(4, "shift = Severity[R]; fixed = alpha"),
                ["T beta", "Severity[Ann] shift"],
                6,
            ),
            (
                THETA + steps + items(4, "states = [A, B, C]; beta = Steps; shift = 0"),
                ["T beta", "T scale", "Q0 shift"],
                9,
            ),
        ]
        for model, wanted, count in cases:
            with self.subTest(model):
                result = self.fit_drawn(model, 800, *ML, "--se")
                self.assertEqual((held(result), result["free_parameters"]), (wanted, count))
                self.assertEqual(warned(result, "singular"), [])
                self.assertGreater(result["loglik"], result["loglik_before"])

    def test_the_manuals_models_are_identified(self):
        manual = (ROOT / "docs" / "scoring.md").read_text(encoding="utf-8")
        models = re.findall(r"^\| [^|]+ \| `(.*skill T.*)` \| `(.*)` \|$", manual, flags=re.M)
        self.assertGreater(len(models), 10)
        self.write("items.csv", "ID,Steps\n" + "".join(f"Q{i},{i % 3}\n" for i in range(12)))
        for declarations, fields in models:
            with self.subTest(fields):
                model = (
                    f'{declarations}\nfor row in "items.csv" {{ item row.ID(T) {{ {fields} }} }}'
                )
                truth = model.replace("(T) { table { () -> ? } }", "(T)")
                result = self.fit_drawn(truth, 2000, "--se", start=model)
                self.assertEqual([w for w in result["warnings"] if w["code"] != "column"], [])

    def test_features_that_say_the_same(self):
        model = THETA + "let Base = shared(0)\nlet A = shared(0.1)\nlet B = shared(0.2)\n"
        model += "".join(
            f"item Q{i}(T) {{ beta = Base + {i} * A + {2 * i} * B; fixed = alpha }}\n"
            for i in range(4)
        )
        result = self.fit_drawn(model, 500)
        self.assertEqual(held(result)[:2], ["T beta", "A beta"])
        self.assertIn("such as B", result["held"][1]["reason"])
        constants = [(e["node"], e["value"]) for e in result["held"] if "constant" in e["reason"]]
        self.assertIn(("Q3", 6), constants)

    def test_the_first_state_with_people_sets_the_scale(self):
        model = BY_GROUP + items(3)
        rows = ["Q,1,1,1"] * 9 + ["Q,0,0,0"] * 8 + ["Q,1,0,0", "Q,0,1,0", "Q,0,1,1", "Q,1,0,1"]
        result = self.fit_text(model, "G,Q0,Q1,Q2\n" + "\n".join(rows))
        reasons = dict(zip(held(result), (entry["reason"] for entry in result["held"])))
        self.assertIn("no response", reasons["T scale P"])
        self.assertIn("unit", reasons["T scale Q"])
        self.assertEqual(result["free_parameters"], 6)

    def test_raters_who_each_rate_one_class_do_not_link_them(self):
        rater = "group R { states = [Ann, Bob] }\nlet Severity = shared([Ann: 0, Bob: 0])\n"
        self.fit_drawn(BY_GROUP + rater + items(5, "shift = Severity[R]; fixed = alpha"), 800)
        crossed = self.fit("m.pnet", "r.csv")
        header, *rows = read_csv(self.read("r.csv"))
        nested = [
            r for r in rows if r[header.index("G")] + r[header.index("R")] in ("PAnn", "QBob")
        ]
        self.write("r.csv", "\n".join(",".join(row) for row in (header, *nested)))
        result = self.fit("m.pnet", "r.csv")
        self.assertEqual(result["free_parameters"], crossed["free_parameters"] - 1)

    def test_groups_without_a_common_item_have_each_their_own_scale(self):
        self.fit_drawn(BY_GROUP + items(8), 600)
        header, *rows = read_csv(self.read("r.csv"))
        for row in rows:
            first = header.index("Q0" if row[header.index("G")] == "P" else "Q4")
            row[first : first + 4] = [""] * 4
        result = self.fit_text(BY_GROUP + items(8), "\n".join(map(",".join, [header, *rows])))
        self.assertEqual((len(result["held"]), result["free_parameters"]), (4, 16))

    def test_rows_that_a_hierarchy_rules_out(self):
        model = CLASSES + (
            "skill U(T) { states = [Yes, No]; table { (Yes) -> [0.6, 0.4]; (No) -> [0, 1] } }\n"
            + items(3, "alpha = 2")
            + items(3, "alpha = 2", "U", "R")
            + "item Both(T, U) { %s }\n"
        )
        result = self.fit_drawn(model % "", 500, "--write", start=model % "table { () -> ? }")
        (row,) = [entry["row"] for entry in result["held"] if entry["node"] == "Both"]
        self.assertEqual(row, {"T": "No", "U": "Yes"})
        self.assertEqual(result["free_parameters"], 1 + 1 + 12 + 3)
        self.assertNotIn("uncalibrated", self.pnet("check", "m.pnet").stderr)

    def test_a_groups_shares_are_counted_but_are_not_free(self):
        model = GROUP + "item A { table { () -> [0.5, 0.5] } }\nitem B { beta = [P: 0, Q: 0][G] }\n"
        result = self.fit_text(model, "G,A,B\nP,1,1\nP,0,0\nP,1,0\nQ,1,1\n,0,1\n", "-o", "o.pnet")
        self.assertEqual(result["free_parameters"], 3)
        self.assertEqual(self.build("o.pnet")["G"][1], ["0.75", "0.25"])


class Prior(FitTest):
    def test_the_tails_of_a_grid_pull_on_nothing(self):
        wide = "skill T { grid = 81; span = 20; fixed = all }\n" + items(4)
        narrow = wide.replace("81; span = 20", "21; span = 5")
        first = self.fit_drawn(THETA + items(4, "alpha = 0.3"), 100, start=narrow)
        second = self.fit(self.write("wide.pnet", wide), "r.csv")
        for a, b in zip(first["parameters"], second["parameters"]):
            self.assertAlmostEqual(a["after"], b["after"], 3)

    def test_unlearnt_rows_share_one_case(self):
        model = CLASSES.replace(" }", "; fixed = all }") + "item A(T) { table { () -> ? } }\n"
        for options, wanted in (((), 3.25 / 3.5), (("--prior-weight", 50), 3.25 / 3.5), (ML, 1)):
            result = self.fit_text(model, "T,A\n" + "Yes,1\n" * 3, "--observe", "T", *options)
            self.assertAlmostEqual(result["parameters"][0]["after"], wanted)

    def test_a_slope_beside_a_guess(self):
        model = (
            "skill T { fixed = all }\nitem A(T) { alpha = 2; guess = 0.2; fixed = guess, beta }\n"
        )
        result = self.fit_text(model, "T,A\n" + "High,1\n" * 30, "--observe", "T")
        alpha = result["parameters"][0]["after"]

        def chance(slope, theta):
            return 0.2 + 0.8 / (1 + math.exp(-1.7 * slope * theta))

        cases = sum(
            p * math.log(q) + (1 - p) * math.log(1 - q)
            for theta in (0.967421566101701, 0, -0.967421566101701)
            for p, q in [(chance(2, theta), chance(alpha, theta))]
        )
        prior = 10 / 3 * cases - 4 * math.log(alpha / 2) ** 2 / 2
        self.assertAlmostEqual(result["objective"][-1] - result["loglik"], prior, 9)
        self.assertIn("ln alpha", result["prior"])

    def test_the_source_stays_the_prior_after_a_calibration(self):
        model = 'model M { calibration = "c.csv" }\n' + GROWTH + "item W(T) { guess = 0.1 }\n"
        model += "item V { table { () -> [0.3, 0.7] } }\n"
        first = self.fit_drawn(model.split("\n", 1)[1], 200, "--write", start=model)
        again = self.fit("m.pnet", "r.csv")
        self.assertAlmostEqual(again["objective"][-1], first["objective"][-1], 4)
        self.assertAlmostEqual(again["loglik_before"], first["loglik"], 2)


class Sheets(FitTest):
    def test_remarks_in_a_calibration_sheet_outlast_the_next_fit(self):
        model = THETA + items(4)
        self.fit_drawn(model, 100, "--write", start='model M { calibration = "c.csv" }\n' + model)
        header, *rows = read_csv(self.read("c.csv"))
        marked = [["Remark", *header], *([f"{r[0]}, {r[2]}", *r] for r in reversed(rows))]
        self.write("c.csv", "\n".join(";".join(row) for row in marked))
        self.fit("m.pnet", "r.csv", "--write")
        header, *rows = read_csv(self.read("c.csv"))
        self.assertEqual(header[-1], "Remark")
        self.assertEqual([row[-1] for row in rows], [f"{row[0]}, {row[2]}" for row in rows])

    def test_a_renamed_template_is_one_error(self):
        self.fit_drawn(GROWTH, 100, "--write")
        self.write("m.pnet", self.read("m.pnet").replace("Form", "Booklet"))
        self.assertEqual(self.pnet("check", "m.pnet", status=1).stderr.count(": error: "), 1)
        self.assertEqual(self.pnet("fit", "m.pnet", "r.csv", "--write").stderr.count("dropped"), 8)

    def test_shared_numbers_that_trade_places_are_an_error(self):
        model = 'model M { calibration = "c.csv" }\n' + THETA
        model += "template F(X, Y) { item I(T) { beta = %s * shared(0) + %s * shared(0) } }\n"
        model += "task A = F(1, 0)\ntask B = F(0, 1)\ntask C = F(1, 1)\n"
        self.fit_drawn(
            model.split("\n", 1)[1] % ("X", "Y"), 100, "--write", start=model % ("X", "Y")
        )
        self.pnet("check", "m.pnet")
        self.write("m.pnet", model % ("Y", "X"))
        self.assertIn("[calibration]", self.pnet("check", "m.pnet", status=1).stderr)


class Refits(FitTest):
    SHEET = 'model M { calibration = "c.csv" }\n'

    def calibrate(self, model, responses, *options):
        """Saves a sheet, and then draws other people into r.csv and fits them without it."""
        self.write("first.csv", responses)
        self.pnet("fit", self.write("m.pnet", model), "first.csv", *ML, "-o", "c.csv", *options)
        return self.fit_drawn(model, 1000, *ML)

    def refit(self, model, *options, **more):
        return self.fit(self.write("m.pnet", self.SHEET + model), "r.csv", *ML, *options, **more)

    def test_what_ran_off_in_a_small_sample_leaves_no_trace(self):
        first = "Q0,Q1,Q2,Q3,Q4\n0,1,1,1,1\n0,1,1,1,0\n0,1,1,0,1\n0,1,0,0,0\n0,1,0,1,0\n"
        for skill, fields, was_impossible in (
            (THETA, "guess = 0.2", False),
            ("skill T\n", "", False),
            ("skill T\n", "ln_alpha = 0", False),
            (CLASSES, "link = masteryLink; guess = 0.2; slip = 0.1", True),
            (CLASSES, "table { (Yes) -> [0.8, 0.2]; (No) -> [0.3, 0.7] }", True),
            (CLASSES, "table { () -> ? }", True),
        ):
            with self.subTest(fields):
                model = skill + items(5, fields)
                wanted, again = self.calibrate(model, first, "--force"), self.refit(model)
                self.assertAlmostEqual(again["loglik"], wanted["loglik"], 6)
                self.assertEqual(again["loglik_before"] is None, was_impossible)
                self.assertEqual([p["name"] for p in again["parameters"] if p["ran_off"]], [])

    def test_an_estimate_that_runs_off_again_is_named_again(self):
        model = "skill T { fixed = all }\n" + items(2, "fixed = alpha")
        responses = "Q0,Q1\n" + "0,1\n0,0\n" * 50
        self.calibrate(model, responses)
        self.write("r.csv", responses)
        again = self.refit(model)["parameters"]
        self.assertEqual([p["name"] for p in again if p["ran_off"]], ["Q0 beta"])

    def test_one_that_comes_back_from_far_has_not_run_off(self):
        result = self.fit_drawn(THETA + items(5), 500, *ML, start=THETA + items(5, "beta = 0"))
        far = THETA + items(4) + "item Q4(T) { beta = 25 }\n"
        back = self.fit(self.write("m.pnet", far), "r.csv", *ML)
        self.assertAlmostEqual(back["loglik"], result["loglik"], 3)
        self.assertEqual([p["name"] for p in back["parameters"] if p["ran_off"]], [])

    def test_a_sheet_that_is_better_than_the_climb_from_the_source_is_climbed_from(self):
        steps = "states = [A, B, C]; link = gradedResponse; beta = [1, -1]"
        model = THETA + items(4, steps) + items(4, "guess = 0.2; slip = 0.1", name="R")
        model += "item V { table { () -> [0.3, 0.7] } }\n"
        best = self.fit_drawn(model, 500, *ML, "-o", "c.csv")
        again = self.refit(model, "--max-iterations", 2, "--tolerance", 0.01)
        self.assertEqual(again["starts"], 2)
        self.assertAlmostEqual(again["loglik"], best["loglik"], 3)

    def test_a_written_value_that_does_not_go_with_an_anchor_is_no_start(self):
        model = DINA + "item Z(T) { link = masteryLink; guess = 0.1; slip = 0.6%s }\n"
        truth = DINA + "item Z(T) { link = masteryLink; guess = 0.6; slip = 0.1 }\n"
        first = self.fit_drawn(truth, 1000, *ML, "-o", "c.csv", start=model % "")
        self.assertAlmostEqual(self.refit(model % "; fixed = guess")["loglik"], first["loglik"], 3)


class Starts(FitTest):
    def test_flat_tables_start_rising(self):
        wanted = self.fit_drawn(DINA, 1000, *ML)
        for row in ("?", "[0.5, 0.5]"):
            flat = CLASSES + items(6, f"table {{ () -> {row} }}")
            result = self.fit(self.write("flat.pnet", flat), "r.csv", *ML)
            self.assertAlmostEqual(result["loglik"], wanted["loglik"], 3)
            self.assertEqual(warned(result, "falling") + warned(result, "uncalibrated"), [])

    def test_they_rise_the_way_that_the_states_names_say(self):
        self.fit_drawn(DINA.replace("guess", "states = [Yes, No]; guess"), 1000)
        for skill, item, able in (
            ("[No, Yes]", "[Yes, No]", "Yes"),
            ("[Yes, No]", "[No, Yes]", "Yes"),
            ("[No, Yes]", "[No, Yes]", "Yes"),
            ("[No, Yes]; allow = state_order", "[Yes, No]", "No"),
        ):
            for row in ("?", "[0.5, 0.5]"):
                model = f"skill T {{ states = {skill}; table {{ () -> ? }} }}\n"
                model += items(6, f"states = {item}; table {{ () -> {row} }}")
                result = self.fit(self.write("m.pnet", model), "r.csv")
                likely = [
                    p for p in result["parameters"] if p["state"] == "Yes" and p["after"] > 0.7
                ]
                self.assertEqual([str(p["row"]).count(able) for p in likely], [1] * 6, model)
                self.assertEqual(warned(result, "falling") + warned(result, "reversed"), [])

    def test_skills_that_start_alike_are_parted(self):
        skills = "for S in [T, U] { skill S { states = [Yes, No]; fixed = all } }\n"
        truth = skills + items(4, "alpha = 3") + items(4, "alpha = 3", "U", "R")
        both = skills + items(4, "", "T, U") + items(4, "", "T, U", "R")
        result = self.fit_drawn(truth, 400, start=both)
        wanted = self.fit("true.pnet", "r.csv")
        self.assertGreater(result["loglik"], wanted["loglik"] - 10)
        self.assertEqual(wanted["starts"], 1)
        several = [self.fit("m.pnet", "r.csv", "--starts", 6, "-j", j) for j in (1, 3)]
        self.assertEqual(several[0], several[1])
        self.assertEqual(several[0]["starts"], 6)
        self.assertIn(several[0]["starts_at_best"], range(2, 7))

    def test_classes_that_start_alike_are_parted(self):
        skill = "skill T { states = [A, B, C]; table { () -> ? } }\n"
        rows = "table { () -> [0.2, 0.8]; (%s) -> [0.9, 0.1] }"
        truth = skill + items(5, rows % "A") + items(5, rows % "B", name="R")
        start = skill + items(5, rows % "A") + items(5, rows % "A", name="R")
        result = self.fit_drawn(truth, 1000, *ML, start=start)
        self.assertAlmostEqual(result["loglik"], self.fit("true.pnet", "r.csv", *ML)["loglik"], 3)


class Limits(FitTest):
    def test_curves_that_touch_in_one_group(self):
        model = "skill T { grid = 41; fixed = all }\n" + GROUP
        model += "item I(T) { states = [a, b, c, d]; link = gradedResponse; fixed = alpha; %s }\n"
        counts = "G,I,NumCases\nP,0,160\nP,2,180\nP,3,160\nQ,0,170\nQ,1,100\nQ,2,80\nQ,3,150\n"
        near, far = (
            self.fit_text(model % f"beta = [{a}, [P: {b}, Q: {b}][G], -{a}]", counts, *ML)
            for a, b in ((1, 0), (2, 1))
        )
        self.assertAlmostEqual(far["loglik"], near["loglik"], 3)
        for one, other in zip(near["parameters"], far["parameters"], strict=True):
            self.assertAlmostEqual(one["after"], other["after"], 3)

    def test_an_additive_model_that_reaches_1(self):
        model = "for K in [A, B] { skill K { states = [Y, N]; fixed = all } }\n"
        model += "rule R(alpha: vector, beta: scalar) = beta + sum(ifelse(theta > 0, alpha, 0))\n"
        model += "item X(A, B) { link = directLink; rule = R; alpha = %s; beta = 0.05 }\n"
        counts = "A,B,X,NumCases\nN,N,1,20\nN,N,0,80\nY,N,1,90\nY,N,0,10\nN,Y,1,50\nN,Y,0,50\n"
        logliks = [
            self.fit_text(model % alpha, counts + "Y,Y,1,100\n", *ML)["loglik"]
            for alpha in (0.45, "(0.1, 0.8)", "(0.7, 0.2)")
        ]
        self.assertLess(max(logliks) - min(logliks), 1e-3)


class Warnings(FitTest):
    def test_an_item_that_is_keyed_backwards(self):
        for fields in (
            "",
            "guess = 0.1",
            "table { () -> ? }",
            "link = masteryLink; guess = 0.2; slip = 0.1",
        ):
            model = DINA + "item Z(T) { %s }\n"
            truth = model % "table { (Yes) -> [0.15, 0.85]; (No) -> [0.85, 0.15] }"
            result = self.fit_drawn(truth, 500, start=model % fields)
            self.assertEqual(warned(result, "reversed"), ["Z"], fields)
        summary = self.pnet("fit", "m.pnet", "r.csv").stdout
        self.assertRegex(summary, r"Z looks reversed: people high on T score [12]\d% .* its key")
        self.assertEqual(warned(self.fit("true.pnet", "r.csv"), "reversed"), [])

    def test_half_of_a_rasch_test_keyed_backwards(self):
        backwards = "states = [Incorrect, Correct]; allow = state_order"
        for skill in THETA, "skill T { grid = 21; span = 5; fixed = all }\n":
            for count in 8, 10:
                right = skill + items(20 - count, "fixed = alpha")
                start = right + items(count, "fixed = alpha", "T", "R")
                result = self.fit_drawn(right + items(count, backwards, "T", "R"), 800, start=start)
                named = warned(result, "reversed")
                self.assertEqual(len(named), count)
                self.assertIn({name[0] for name in named}, [{"R"}, {"Q" if count == 10 else "R"}])
        self.assertRegex(self.pnet("fit", "m.pnet", "r.csv").stdout, r"1 looks reversed.* [QR]\d")

    def test_halves_that_are_meant_to_run_against_each_other(self):
        falling = "rule = Against; fixed = alpha; allow = monotonic"
        rule = "rule Against(alpha: scalar, beta: scalar) = -alpha * theta[1] - beta\n"
        model = THETA + rule + items(8, "fixed = alpha") + items(8, falling, "T", "R")
        self.assertEqual(warned(self.fit_drawn(model, 800), "reversed"), [])

    def test_a_skill_whose_items_are_all_keyed_backwards(self):
        model = THETA + "skill U(T) { grid = 21; span = 5; r2 = 0.5 }\n" + items(5)
        backwards = items(5, "states = [Incorrect, Correct]; allow = state_order", "U", "R")
        self.write("true.pnet", model + backwards)
        self.pnet("simulate", "true.pnet", "-n", 1000, "-o", "r.csv")
        self.write("m.pnet", model + items(5, "", "U", "R"))
        self.assertIn("U looks reversed", self.pnet("fit", "m.pnet", "r.csv").stdout)

    def test_an_item_without_a_slope_is_not(self):
        model = DINA + "".join(f"item Z{i}(T) {{ %(slope)s }}\n" for i in range(20))
        result = self.fit_drawn(model % {"slope": "alpha = 0"}, 500, start=model % {"slope": ""})
        self.assertEqual(warned(result, "reversed"), [])

    def test_a_skill_that_outgrows_its_grid(self):
        rasch = THETA + items(12, "fixed = alpha")
        result = self.fit_drawn(THETA + items(12, "alpha = 4"), 500, start=rasch)
        self.assertEqual(len(warned(result, "coarse_grid")), 1)
        self.assertRegex(self.pnet("fit", "m.pnet", "r.csv").stderr, "as fitted, skill 'T' .* end")
        self.assertEqual(warned(self.fit("true.pnet", "r.csv"), "coarse_grid"), [])

    def test_the_models_warnings_and_spellings(self):
        model = "let Idle = 1\nskill A\nskill B(A) { r2 = 0.5 }\n"
        model += items(3, "ln_alpha = 0.2; intercept = 0.4", "B") + items(3, "", "A", "R")
        result = self.fit_drawn(model, 300)
        self.assertIn("[unused]", self.pnet("fit", "m.pnet", "r.csv").stderr)
        self.assertEqual(warned(result, "unused"), [None])
        before = {name: entry["before"] for name, entry in estimates(result).items()}
        self.assertEqual(
            [before[n] for n in ("B r2", "Q0 ln_alpha", "Q0 intercept")], [0.5, 0.2, 0.4]
        )


class Errors(FitTest):
    def test_a_proportion(self):
        result = self.fit_text(
            "item A { table { () -> ? } }\n", "A,NumCases\n1,30\n0,70\n", *ML, "--se"
        )
        for entry in result["parameters"]:
            self.assertAlmostEqual(entry["se"], math.sqrt(0.3 * 0.7 / 100), 7)
        self.assertIsNone(self.fit("m.pnet", "r.csv")["parameters"][0]["se"])

    def test_they_reach_the_sheet_and_the_list_of_parameters(self):
        model = THETA + items(4)
        named = 'model M { calibration = "c.csv" }\n' + model
        wanted = estimates(self.fit_drawn(model, 300, "--se", "--write", start=named))["Q2 beta"][
            "se"
        ]
        self.pnet("build", "m.pnet", "--format", "params", "-o", "out")
        for path in (self.folder / "c.csv", *self.folder.glob("out/*.params.csv")):
            header, *rows = read_csv(path.read_text())
            (row,) = [row for row in rows if row[0] == "Q2" and "beta" in row]
            self.assertAlmostEqual(float(row[header.index("se")]), wanted, 3)

    def test_two_items_cannot_tell_two_classes(self):
        model = CLASSES + items(2, "alpha = 2") + "item Apart\n"
        for options in ((), ML):
            result = self.fit_drawn(model, 2000, "--se", *options)
            self.assertIn("Q0", warned(result, "singular"))
            self.assertIsNone(estimates(result)["Q0 alpha"]["se"])
            self.assertAlmostEqual(estimates(result)["Apart beta"]["se"], 0.0263, 3)

    def test_two_items_cannot_tell_two_slopes(self):
        result = self.fit_drawn(THETA + items(2), 2000, "--se")
        self.assertIsNone(estimates(result)["Q0 alpha"]["se"])

    def test_too_many_are_refused_before_the_fit(self):
        model = self.write("m.pnet", "skill T\n" + items(5001))
        responses = ",".join(f"Q{i}" for i in range(5001)) + "\n" + ",".join("0" * 5001)
        run = self.pnet("fit", model, self.write("r.csv", responses), "--se", status=1)
        self.assertIn("10004 free parameters", run.stderr)

    def test_intervals_cover_as_often_as_they_say(self):
        rng = random.Random(1)
        model = BY_GROUP + "".join(
            f"item Q{i}(T) {{ alpha = {rng.uniform(0.6, 1.4)}; beta = {rng.uniform(-1, 1)} }}\n"
            for i in range(10)
        )
        covered = [
            abs(entry["after"] - entry["before"]) < 1.96 * entry["se"]
            for seed in range(60)
            for entry in self.fit_drawn(model, 1000, *ML, "--se", seed=seed)["parameters"]
        ]
        self.assertAlmostEqual(sum(covered) / len(covered), 0.95, delta=0.02)


@needs_data
class Peers(FitTest):
    def test_the_analyses_of_mirt_tam_and_cdm(self):
        run = subprocess.run(
            [sys.executable, DATA.parent / "tools" / "analyses", PNET],
            capture_output=True,
            text=True,
        )
        self.assertEqual(run.returncode, 0, run.stdout)
