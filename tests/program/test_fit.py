"""pnet fit."""

import math
import re

from fit_support import FitTest
from support import CASES, DATA, needs_data, read_tables

ACED = CASES / "tables" / "aced.pnet"
NO_PRIOR = "model M { prior_weight = 0 }\n"


class Peers(FitTest):
    def test_the_cases_reach_mirts_estimates(self):
        models = sorted((CASES / "fits").glob("*.pnet"))
        self.assertEqual(len(models), 2)
        for model in models:
            result = self.fit(model, model.with_suffix(".csv"), "-o", model.name)
            loglik = float(re.search(r"log-likelihood (\S+)", model.read_text())[1])
            self.assertAlmostEqual(result["loglik"], loglik, delta=0.01)
            self.assertLess(result["iterations"], 30)
            tables = read_tables(model.with_suffix(".tables"))
            self.assertFrames(self.build(model.name), tables, 0.002)

    def test_information_criteria(self):
        result = self.fit(CASES / "fits" / "lsat7.pnet", CASES / "fits" / "lsat7.csv")
        self.assertEqual((result["people"], result["free_parameters"]), (1000, 10))
        self.assertAlmostEqual(result["aic"], 20 - 2 * result["loglik"])
        self.assertAlmostEqual(result["bic"], 10 * math.log(1000) - 2 * result["loglik"])

    @needs_data
    def test_aced(self):
        responses = DATA / "aced" / "allItems.csv"
        self.write("m.pnet", ACED.read_text())
        result = self.fit("m.pnet", responses, "--write")
        self.assertAlmostEqual(result["loglik_before"], -9566.65, delta=0.005)
        self.assertGreater(result["loglik"], -7100)
        again = self.fit("m.pnet", responses)
        self.assertAlmostEqual(again["loglik_before"], result["loglik"], delta=0.01)
        kept = [
            line for line in ACED.read_text().splitlines() if not line.startswith(("skill", "item"))
        ]
        self.assertLessEqual(set(kept), set(self.read("m.pnet").splitlines()))


# Three good items for each skill pin down a scale; the others are to be recovered.
ANCHORS = NO_PRIOR + "skill A { fixed = all }\nskill B { fixed = all }\n"
ANCHORS += "rule Soft(alpha: vector, beta: scalar) = log(sum(exp(alpha * theta))) - beta\n"
ANCHORS += "".join(
    f"item {skill}{i}({skill}) {{ alpha = 3; beta = {beta}; fixed = all }}\n"
    for skill in "AB"
    for i, beta in enumerate((-1.5, -1.5, 1.5, 1.5))
)

# A rule's fields that are not fitted, and its true alpha and betas for two steps.
RULES = {
    "Compensatory": ("", "(1.4, 0.6)", "0.7", "-0.4"),
    "Conjunctive": ("", "(1.4, 0.7)", "0.2", "-0.9"),
    "Disjunctive": ("", "(1.4, 0.7)", "0.9", "-0.1"),
    "OffsetConjunctive": ("", "1.3", "(0.4, 0.1)", "(-0.5, -0.9)"),
    "OffsetDisjunctive": ("", "0.8", "(0.9, 0.5)", "(0.1, -0.2)"),
    "Inhibitor": ("threshold = (B: Medium); ", "(A: 1.4)", "0.5", "-0.6"),
    "Soft": ("", "(1.4, 0.6)", "1.3", "0.3"),
}


def recovery_items(true):
    """Each rule under each link, with the true parameters or with the defaults."""
    for rule, (fields, alpha, high, low) in RULES.items():
        three = "states = [Full, Part, None]"
        links = {
            "partialCredit": (three, "", f"alpha = {alpha}; beta = [Full: {high}, Part: {low}]"),
            "gradedResponse": (three, "", f"alpha = {alpha}; beta = [Full: {high}, Part: {low}]"),
            "normalLink": (three, "scale = 1", f"alpha = {alpha}; beta = {low}; scale = 0.7"),
            "masteryLink": (
                f"alpha = {alpha}; beta = {low}",
                "guess = 0.3; slip = 0",
                "guess = 0.15; slip = 0.2",
            ),
        }
        for link, (always, start, truth) in links.items():
            body = f"rule = {rule}; link = {link}; {fields}{always}\n{truth if true else start}"
            yield f"item {rule}_{link}(A, B) {{\n{body}\n}}\n"


class Recovery(FitTest):
    def recover(self, truth, start, people, tolerance, *options):
        self.write("true.pnet", truth)
        self.pnet("simulate", "true.pnet", "-n", people, "--skills", "-o", "r.csv")
        result = self.fit(self.write("m.pnet", start), "r.csv", "-o", "out.pnet", *options)
        self.assertFrames(self.build("out.pnet"), self.build("true.pnet"), tolerance)
        at_truth = self.fit("true.pnet", "r.csv", *options)["loglik_before"]
        self.assertGreater(result["loglik"], at_truth)

    def test_every_rule_and_link(self):
        truth, start = (ANCHORS + "".join(recovery_items(true)) for true in (True, False))
        self.recover(truth, start, 30000, 0.025)

    def test_a_skill_a_context_a_written_table_and_an_item_as_parent(self):
        model = ANCHORS + (
            "skill C(A, B) { %s }\n"
            "item Table(C) { table { %s } }\n"
            "task T { skill Context { fixed = all }; item X(A, Context) { %s }\n"
            "item Y(B, X) { %s } }\n"
            "item Guess(C) { %s }\n"
        )
        truth = (
            "alpha = (1.2, 0.5); beta = 0.3; scale = 0.6",
            "(High) -> [0.9, 0.1]; (Medium) -> [0.6, 0.4]; (Low) -> [0.1, 0.9]",
            "alpha = (1.5, 0.7); beta = -0.3",
            "alpha = (0.6, 1.3); beta = 0.4",
            "alpha = 2; beta = 0.5; guess = 0.2",
        )
        start = ("r2 = 0.5", "() -> [0.5, 0.5]", "", "", "guess = 0.1")
        self.recover(model % truth, model % start, 30000, 0.025, "--observe", "C,T.Context")


class Tops(FitTest):
    def test_a_parent_that_never_wins_at_the_start_is_brought_back(self):
        item = "item I(A, B) { rule = OffsetConjunctive; beta = %s; allow = unused_parent }\n"
        self.write("true.pnet", ANCHORS + item % "(0, 0.2)")
        self.pnet("simulate", "true.pnet", "-n", 5000, "--skills", "-o", "r.csv")
        self.write("m.pnet", ANCHORS + item % "(0, -1.95)")
        results = [self.fit(m, "r.csv", "--observe", "A,B") for m in ("m.pnet", "true.pnet")]
        self.assertAlmostEqual(results[0]["loglik"], results[1]["loglik"], 3)


class Method(FitTest):
    TABLE = "skill S { states = [H, L]; table { () -> [0.5, 0.5] }; fixed = table }\n"
    TABLE += "item I(S) { prior_weight = 4; table { () -> [0.75, 0.25] }; allow = unused_parent }\n"

    def test_a_written_table_gets_its_weight_in_each_row(self):
        responses = "S,I,NumCases\nH,1,10\nH,0,2\nL,0,2\n"
        result = self.fit_text(self.TABLE, responses, "--observe", "S")
        for got, wanted in zip(result["parameters"], (13 / 16, 3 / 16, 3 / 6, 3 / 6)):
            self.assertAlmostEqual(got["after"], wanted)
        self.assertEqual(result["thin_rows"], [{"node": "I", "row": {"S": "L"}, "cases": 2}])

    def test_a_linked_node_gets_its_weight_in_all(self):
        model = "skill S { fixed = all }\nitem I(S) { alpha = 0; prior_weight = 6 }\n"
        (beta,) = self.fit_text(model, "I,NumCases\nCorrect,14\n")["parameters"]
        self.assertAlmostEqual(beta["after"], -math.log(17 / 3) / 1.7, 6)

    def test_weights_count_as_rows(self):
        model = "skill S\nitem A(S)\nitem B(S)\n"
        weighted = self.fit_text(model, "A,B,num cases\n1,1,3\n0,1,2\n0,0,0\n,0,1\n")
        repeated = self.fit_text(model, "id,A,B\n" + "1,1,1\n" * 3 + "2,0,1\n" * 2 + "3,,0\n4,,\n")
        self.assertAlmostEqual(weighted["objective"][-1], repeated["objective"][-1], 5)
        self.assertEqual(repeated["people"], 6)

    def test_only(self):
        model = "skill S\nitem A(S)\nitem Unasked(S)\n"
        for kind, nodes in (("skills", {"S"}), ("items", {"A"})):
            result = self.fit_text(model, "A\n1\n0\n1\n", "--only", kind)
            self.assertEqual({p["node"] for p in result["parameters"]}, nodes)

    def test_the_threads_do_not_matter(self):
        self.pnet("simulate", ACED, "-n", 1200, "-o", "r.csv")
        limit = ["--max-iterations", 4]
        one, five = (self.fit(ACED, "r.csv", "-j", j, *limit, status=1) for j in (1, 5))
        self.assertTrue(one == five)


class Trouble(FitTest):
    EASY = "skill S { fixed = all }\nitem A(S)\nitem Easy(S)\n"
    ALL_RIGHT = "A,Easy\n" + "1,1\n0,1\n" * 100

    def test_an_item_that_everyone_got_right(self):
        held = self.fit_text(self.EASY, self.ALL_RIGHT)
        self.assertLess(max(abs(p["after"]) for p in held["parameters"]), 3)
        self.assertEqual(held["unreached_states"], [{"node": "Easy", "state": "Incorrect"}])
        self.write("m.pnet", NO_PRIOR + self.EASY)
        summary = self.pnet("fit", "m.pnet", "r.csv", "--write").stdout
        self.assertRegex(summary, r"nobody reached:\n  Easy Incorrect\n")
        self.assertRegex(summary, r"(?s)ran off.*  Easy beta stopped at -[12]?\d\.")
        self.pnet("check", "m.pnet")

    def test_a_state_that_nobody_reached_keeps_its_label(self):
        for link in ("partialCredit", "gradedResponse"):
            item = f"item I(S) {{ states = [Full, Part, None]; link = {link}; fixed = alpha }}\n"
            model = NO_PRIOR + "skill S { fixed = all }\n" + item
            result = self.fit_text(model, "I,NumCases\n2,30\n0,70\n", "--write")
            self.assertEqual(result["unreached_states"], [{"node": "I", "state": "Part"}])
            shown = self.pnet("show", "m.pnet", "I", "--view", "marginal", "--csv").stdout
            shares = [round(float(line.split(",")[2]), 3) for line in shown.splitlines()[1:]]
            self.assertEqual(shares, [0.3, 0, 0.7])

    def test_a_fit_that_did_not_converge_is_saved_only_by_force(self):
        options = ["--write", "--max-iterations", 1]
        self.fit_text(self.EASY, self.ALL_RIGHT, *options, status=1)
        self.assertEqual(self.read("m.pnet"), self.EASY)
        self.fit_text(self.EASY, self.ALL_RIGHT, *options, "--force", status=1)
        self.assertIn("beta", self.read("m.pnet"))

    def test_responses_that_cannot_be_fitted(self):
        self.write("m.pnet", "item I { table { () -> [1, 0] } }\n")
        for responses, message in (("I\n1\n0\n", "r.csv:3: .*impossible"), ("I\nNA\n", "not one")):
            run = self.pnet("fit", "m.pnet", self.write("r.csv", responses), status=1)
            self.assertRegex(run.stderr, message)

    def test_usage(self):
        self.write("m.pnet", self.EASY)
        self.write("r.csv", self.ALL_RIGHT)
        wrong = [
            "--only all",
            "--write -o x.pnet",
            "-o m.pnet --force",
            "-o r.csv",
            "--tolerance 0",
            "--prior-weight -1",
            "--prior-weight some",
            "--starts 0",
        ]
        for options in wrong:
            self.pnet("fit", "m.pnet", "r.csv", *options.split(), status=2)
        self.pnet("fit", "m.pnet", "absent.csv", status=2)
