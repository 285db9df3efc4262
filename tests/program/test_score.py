"""score, simulate, the marginal view, and how response files are read."""

import csv
import json
import math
import random
from collections import Counter

from support import CASES, DATA, ProgramTest, needs_data, read_csv

ACED = CASES / "tables" / "aced.pnet"

MODEL = """
skill Skill { states = [High, Low]; values = [1, -1]; table { () -> [0.5, 0.5] } }
item First(Skill) { table { (High) -> [0.8, 0.2]; (Low) -> [0.4, 0.6] } }
item Second(Skill) {
  states = [Full, Part, None]
  table { (High) -> [0.5, 0.3, 0.2]; (Low) -> [0, 0.4, 0.6] }
}
item Speed(Skill) { states = [Fast, Slow]; bounds = [0, 10, 60] }
item Points(Skill) { states = [4, 2, 0] }
"""


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


class ScoreTest(ProgramTest):
    def score(self, responses, *options, name="r.csv", model=MODEL, status=0):
        self.write("m.pnet", model)
        self.write(name, responses)
        return self.pnet("score", "m.pnet", name, *options, status=status)

    def assertSame(self, responses, clean, *options, **more):
        self.assertEqual(self.score(responses, *options, **more).stdout, self.score(clean).stdout)

    def assertRefused(self, responses, *words, options=(), **more):
        run = self.score(responses, *options, status=1, **more)
        self.assertEqual(run.stdout, "")
        for word in words:
            self.assertIn(word, run.stderr)


class Results(ScoreTest):
    def test_columns_and_numbers(self):
        run = self.score("id,First,Second\nann,Correct,Part\nbo,,\ncy,Incorrect,None\n")
        self.assertEqual(
            run.stdout,
            "id,Skill.High,Skill.Low,Skill.eap,Skill.sd,Skill.mode,Skill.median,answered,loglik\n"
            "ann,0.6,0.4,0.2,0.979796,High,High,2,-1.60944\n"
            "bo,0.5,0.5,0,1,High,High,0,0\n"
            "cy,0.1,0.9,-0.8,0.6,Low,Low,2,-1.60944\n",
        )
        self.assertIn("2 items have no column: Speed and Points", run.stderr)

    @needs_data
    def test_aced_matches_pyagrum(self):
        got = self.pnet("score", ACED, DATA / "aced" / "allItems.csv", "--digits", 15).stdout
        wanted = rows_of((CASES / "scores" / "aced.csv").read_text())
        self.assertEqual(len(rows_of(got)), 232)
        for ours, theirs in zip(rows_of(got), wanted):
            for name, value in theirs.items():
                self.assertAlmostEqual(float(ours[name]), float(value), delta=1e-8)

    def test_a_mean_that_cancels_is_zero(self):
        lists = [", ".join(f"S{s}" for s in range(count, 0, -1)) for count in range(2, 12)]
        text = "".join(f"skill A{i} {{ states = [{states}] }}\n" for i, states in enumerate(lists))
        model = self.write("even.pnet", text + "item X(A0)")
        (row,) = rows_of(self.pnet("score", model, self.write("r.csv", "id,X\nann,\n")).stdout)
        self.assertEqual({row[f"A{i}.eap"] for i in range(len(lists))}, {"0"})

    def test_an_item_can_be_predicted(self):
        (row,) = rows_of(self.score("Second\nFull\n", "--nodes", "First,Second").stdout)
        self.assertEqual((row["First.Correct"], row["Second.Full"]), ("0.8", "1"))

    def test_a_skill_is_evidence_only_when_observed(self):
        (carried,) = rows_of(self.score("Skill,First\nLow,1\n").stdout)
        (seen,) = rows_of(self.score("Skill,First\nLow,1\n", "--observe", "Skill").stdout)
        self.assertEqual((carried["Skill"], carried["Skill.Low"]), ("Low", "0.333333"))
        self.assertEqual((seen["Skill.Low"], seen["answered"]), ("1", "2"))
        self.assertRefused("First\n1\n", "no column 'Skill'", options=["--observe", "Skill"])

    def test_an_impossible_person_is_named_and_the_rest_scored(self):
        responses = "id,Skill,Second\nann,Low,Full\nbo,High,Full\n"
        run = self.score(responses, "--observe", "Skill", "-o", "out.csv", status=1)
        self.assertIn("r.csv:2: error: the responses of 'ann' are impossible", run.stderr)
        self.assertEqual(
            self.read("out.csv").splitlines()[1:],
            ["ann,,,,,,,2,", "bo,1,0,1,0,High,High,2,-1.38629"],
        )

    def test_thousands_of_responses_that_contradict_each_other(self):
        table = "table { (High) -> [0.9, 0.1]; (Low) -> [0.1, 0.9] }"
        model = MODEL + f"rubric R(Skill) {{ {table} }}\n"
        model += "".join(f"item I{i} = R\n" for i in range(6001))
        header = ",".join(f"I{i}" for i in range(6001))
        run = self.score(f"{header}\n{'1,' * 3000}{'0,' * 3000}0\n", "--digits", 12, model=model)
        (row,) = rows_of(run.stdout)
        self.assertAlmostEqual(float(row["Skill.Low"]), 0.9, delta=1e-8)
        self.assertAlmostEqual(float(row["loglik"]), 3000 * math.log(0.09) + math.log(0.5), 6)

    def test_context_skills_are_not_reported(self):
        model = "skill S\ntask T { skill C; item A(S, C); item B(S, C, A) }\n"
        header = read_csv(self.score("T.A,T.B\n1,0\n", model=model).stdout)[0]
        self.assertEqual({name.split(".")[0] for name in header}, {"S", "answered", "loglik"})

    def test_a_dense_person_is_named_and_the_rest_scored(self):
        pairs = [(i, j) for i in range(24) for j in range(i)]
        model = "".join(f"skill S{i}\n" for i in range(24))
        model += "".join(f"item I{i}_{j}(S{i}, S{j})\n" for i, j in pairs)
        header = "id," + ",".join(f"I{i}_{j}" for i, j in pairs) + "\n"
        few, every = "ann,1,0" + "," * (len(pairs) - 2) + "\n", "bo" + ",1" * len(pairs) + "\n"
        run = self.score(header + few + every + few, model=model, status=1)
        for word in ["r.csv:3", "'bo'", "too dense", str(3**24), "S0, S1", "I1_0"]:
            self.assertIn(word, run.stderr)
        ann, bo, again = rows_of(run.stdout)
        self.assertEqual((bo["answered"], bo["loglik"], bo["S0.eap"], again), ("276", "", "", ann))
        self.assertIn("r.csv:3", self.pnet("fit", "m.pnet", "r.csv", status=1).stderr)
        alone = self.score("id,I1_0,I2_0\nann,1,0\n", model=model)
        self.assertEqual(rows_of(alone.stdout), [ann])
        marginals = self.pnet("show", "m.pnet", "--view", "marginal", "--csv").stdout
        self.assertEqual(read_csv(marginals)[-1][:2], ["I23_22", "Incorrect"])

    def test_adaptive_data_on_many_skills(self):
        """Each person gets what a file of their own items gives, whatever the threads."""
        rng = random.Random(1)
        model = "skill S0\n" + "".join(
            f"skill S{i}(S{i // 3}) {{ r2 = 0.5 }}\n" for i in range(1, 18)
        )
        parents = (", ".join(f"S{k}" for k in rng.sample(range(18), 2)) for _ in range(200))
        model += "".join(f"item I{i}({pair})\n" for i, pair in enumerate(parents))
        people = [{i: rng.choice("01") for i in rng.sample(range(200), 12)} for _ in range(150)]

        def sheet(items, rows):
            lines = [[f"I{i}" for i in items]] + [[row.get(i, "") for i in items] for row in rows]
            return "".join(",".join(line) + "\n" for line in lines)

        text = sheet(range(200), people)
        runs = [self.score(text, "--digits", 17, "-j", j, model=model).stdout for j in (1, 5)]
        self.assertTrue(runs[0] == runs[1])
        fit = ["fit", "m.pnet", "r.csv", "--json", "--max-iterations", 3]
        fits = [self.pnet(*fit, "-j", j, status=1).stdout for j in (1, 5)]
        self.assertTrue(fits[0] == fits[1])
        rows = rows_of(runs[0])
        total = sum(float(row["loglik"]) for row in rows)
        self.assertAlmostEqual(json.loads(fits[0])["loglik_before"], total, places=8)
        for person, row in list(zip(people, rows))[:5]:
            (alone,) = rows_of(self.score(sheet(person, [person]), model=model).stdout)
            for column in ["loglik"] + [f"S{i}.eap" for i in range(18)]:
                self.assertAlmostEqual(float(row[column]), float(alone[column]), places=4)

    def test_the_threads_do_not_matter(self):
        self.pnet("simulate", ACED, "-n", 5000, "-o", "r.csv")
        runs = [self.pnet("score", ACED, "r.csv", "--digits", 17, "-j", j) for j in (1, 5)]
        self.assertTrue(runs[0].stdout == runs[1].stdout)
        self.assertEqual(
            [row[0] for row in read_csv(runs[1].stdout)[1:]], [*map(str, range(1, 5001))]
        )

    def test_inputs_are_not_overwritten(self):
        for name in ("r.csv", "m.pnet"):
            self.score("First\n1\n", "-o", name, "--force", status=2)
        self.assertEqual((self.read("r.csv"), self.read("m.pnet")), ("First\n1\n", MODEL))

    def test_a_late_error_leaves_the_old_output(self):
        self.write("out.csv", "old")
        run = self.score("First\n" + "0\n" * 5000 + "7\n", "-o", "out.csv", status=1)
        self.assertIn("r.csv:5002:", run.stderr)
        self.assertEqual(self.read("out.csv"), "old")


class Joint(ScoreTest):
    MODEL = """
    skill A { states = [Yes, No]; table { () -> [0.6, 0.4] } }
    skill B(A) { states = [Yes, No]; table { (Yes) -> [0.55, 0.45]; (No) -> [0, 1] } }
    item X(B) { table { (Yes) -> [0.9, 0.1]; (No) -> [0, 1] } }
    item Y(B) { table { (Yes) -> [1, 0]; (No) -> [0.5, 0.5] } }
    """

    def test_the_profile_is_not_the_modes(self):
        people = "id,X,Y\nann,,\nbo,1,\ncy,1,0\n"
        run = self.score(people, "--profile", "--draws", 2, model=self.MODEL, status=1)
        header, ann, bo, cy = read_csv(run.stdout)
        self.assertEqual(
            header[-7:], "loglik profile profile.p A.draw1 A.draw2 B.draw1 B.draw2".split()
        )
        self.assertEqual((ann[header.index("A.mode")], *ann[-6:-4]), ("Yes", "No|No", "0.4"))
        self.assertEqual(bo[-6:], ["Yes|Yes", "1"] + ["Yes"] * 4)
        self.assertEqual((len(cy), cy[-8:]), (len(header), ["2"] + [""] * 7))

    def test_a_profile_is_one_cell(self):
        model = 'skill A { states = ["a b", "b,c"] }\nitem X(A)\n'
        rows = rows_of(self.score("X\n1\n0\n", "--profile", model=model).stdout)
        self.assertEqual([row["profile"] for row in rows], ["a b", "b,c"])

    def draws(self, text, *options):
        rows = rows_of(self.score(text, "--draws", *options, model=self.MODEL).stdout)
        return [(row["A.draw1"], row["B.draw1"]) for row in rows]

    def test_draws_follow_from_the_seed_and_the_position(self):
        people = ["0,1\n"] * 500 + [",\n"] * 1500 + ["0,\n"] * 3000
        text = "X,Y\n" + "".join(people)
        draws = self.draws(text, 1, "-j", 1)
        self.assertTrue(draws == self.draws(text, 3, "-j", 5, "--seed", 1, "--profile"))
        self.assertTrue(draws == self.draws("Title\nX,Y\n" + "\n".join(people), 1))
        self.assertFalse(draws == self.draws(text, 1, "--seed", 2))
        shares = Counter(draws[500:2000])
        self.assertEqual(shares["No", "Yes"], 0)
        self.assertAlmostEqual(shares["Yes", "Yes"] / 1500, 0.33, delta=0.04)

    def test_draws_are_not_the_simulated_truth(self):
        self.write("m.pnet", self.MODEL)
        truth = rows_of(self.pnet("simulate", "m.pnet", "-n", 2000, "--skills").stdout)
        text = "id,X\n" + "".join(f"{i},\n" for i in range(2000))
        same = sum(row["A"] == a for row, (a, _) in zip(truth, self.draws(text, 1)))
        self.assertAlmostEqual(same / 2000, 0.52, delta=0.04)

    def test_bad_options(self):
        for options in [("--draws", 0), ("--draws", "many"), ("--seed", 3)]:
            self.assertIn(options[0], self.score("First\n1\n", *options, status=2).stderr)


class Cells(ScoreTest):
    def test_spellings(self):
        clean = "First,Second,Speed,Points\nCorrect,Part,Slow,2\nIncorrect,None,Fast,0\n"
        self.assertSame("first;SECOND;Speed;Points\n correct ;1,0;10;2.0\n0;none;9,5;0\n", clean)
        self.assertSame("Title\n\nFirst\tSecond\tSpeed\tPoints\n1.0\t1\t60\t2\n0\t0\t0\t0\n", clean)
        self.assertSame("First,Second,Speed,Points\n2,2,Slow,2\n1,1,Fast,0\n", clean, "--lowest", 1)

    def test_missing_codes(self):
        codes = "".join(f"{code},1\n" for code in ("NA", "*", "?", ".", "-9", "-9.0", "skip"))
        options = ["--missing", "-9", "--missing", "skip"]
        self.assertSame("First,Second\n" + codes, "First,Second\n" + ",1\n" * 7, *options)

    def test_a_state_wins_over_a_missing_code(self):
        model = "skill S\nitem I(S) { states = [Yes, NA] }\n"
        self.assertEqual(rows_of(self.score("I\nNA\n", model=model).stdout)[0]["answered"], "1")

    def test_falling_bounds(self):
        model = "skill S\nitem I(S) { states = [A, B, C]; bounds = [inf, 5, 2, 0] }\n"
        run = self.score("I\n5\n4.9\n2\n0\n1e9\n", "--nodes", "I", model=model)
        self.assertEqual([row["I.mode"] for row in rows_of(run.stdout)], list("ABBCA"))

    def test_bad_cells_name_the_place_and_what_is_allowed(self):
        self.assertRefused("id,Second\na,0\nb,Fall\n", "r.csv:3:", "column 2, 'Second'", "'Fall'")
        self.assertRefused("Second\n0.5\n", "Full, Part or None, or a score from 0 to 2")
        self.assertRefused("Speed\n61\n", "measurement from 0 to 60")
        self.assertRefused("Points\n1\n", "takes 4, 2 or 0")
        self.assertRefused("First,NumCases\n1,-2\n", "weight")

    def test_scores_that_start_at_1(self):
        self.assertRefused("Second\n1\n3\n", "--lowest 1")
        self.assertRefused("Second\n" + "1\n2\n" * 25, "50 scores", "--lowest")
        self.assertRefused("Second\n" + "1\n2\n" * 2500, "--lowest")
        for responses, options in (("1\n" * 49, []), ("1\n" * 50, ["--lowest", 0])):
            run = self.score("Second\n" + responses, *options)
            self.assertEqual(len(rows_of(run.stdout)), responses.count("1"))

    def test_netica_cases(self):
        cases = "// ~->[CASE-1]->~\nIDnum First  Second Speed\n1 #0 #2 12.5\n2 Incorrect * *\n"
        clean = "IDnum,First,Second,Speed\n1,Correct,None,Slow\n2,Incorrect,,\n"
        self.assertSame(cases, clean, name="r.cas")
        self.assertRefused("First\tSecond\n0\tFull\n", "state index", name="r.cas")


class Columns(ScoreTest):
    def test_a_near_name_is_an_error_unless_carried(self):
        self.assertRefused("First,Secnod\n1,1\n", "'Secnod'", "'Second'")
        run = self.score("First,Secnod\n1,x\n", "--carry", "Secnod")
        self.assertEqual(rows_of(run.stdout)[0]["Secnod"], "x")

    def test_no_match_and_two_matches(self):
        self.assertRefused("a,b\n1,1\n", "no column is an item")
        self.assertRefused("First,first\n1,1\n", "second one for item 'First'")

    def test_blank_rows(self):
        def answered(responses):
            return "".join(row["answered"] for row in rows_of(self.score(responses).stdout))

        self.assertEqual(answered("First,Second\n1,1\n\n,\n0,\n,\n,\n"), "201")
        self.assertEqual(answered("id,First\na,1\n,\n\nb,\n"), "10")
        self.assertEqual(answered("First\n1\n\n0\n\n"), "101")
        long = answered("First,Second\n1,1\n" + ",\n" * 3000 + "0,\n" + ",\n" * 3000)
        self.assertTrue(long == "2" + "0" * 3000 + "1")

    def test_carried_cells_stay_text(self):
        cells = ["=1+1", "@x", "-1.5", "+2e3", "-a", '"a,""b"""', "-1+2"]
        run = self.score("=id,First\n" + "".join(f"{cell},0\n" for cell in cells))
        self.assertEqual(
            [row[0] for row in read_csv(run.stdout)],
            ["'=id", "'=1+1", "'@x", "-1.5", "+2e3", "'-a", 'a,"b"', "'-1+2"],
        )


class Simulate(ProgramTest):
    def draw(self, *options):
        self.write("m.pnet", MODEL)
        return self.pnet("simulate", "m.pnet", *options).stdout

    def test_a_seed_fixes_each_person(self):
        many = self.draw("-n", 3000, "--seed", 5, "-j", 4)
        self.assertTrue(many.startswith("id,First,Second,Speed,Points\n1,"))
        self.assertTrue(many.startswith(self.draw("-n", 700, "--seed", 5, "-j", 1)))
        self.assertFalse(many.startswith(self.draw("-n", 700, "--seed", 6)))
        with_skills = read_csv(self.draw("-n", 3000, "--seed", 5, "--skills"))
        self.assertTrue([row[:-1] for row in with_skills] == read_csv(many))

    def test_frequencies_follow_the_tables(self):
        people = rows_of(self.draw("-n", 40000, "--skills"))
        seen = Counter((row["Skill"], row["First"], row["Second"]) for row in people)
        self.assertAlmostEqual(seen["High", "Correct", "Full"] / 40000, 0.2, delta=0.008)
        self.assertAlmostEqual(seen["Low", "Incorrect", "None"] / 40000, 0.18, delta=0.008)
        self.assertEqual(seen["Low", "Correct", "Full"] + seen["Low", "Incorrect", "Full"], 0)

    def test_usage(self):
        self.write("m.pnet", MODEL)
        for options in ([], ["-n", "-1"], ["-n", "1.5"], ["-n", 1, "--seed", "x"]):
            self.pnet("simulate", "m.pnet", *options, status=2)

    def test_marginal_view(self):
        self.write("m.pnet", MODEL)
        one = self.pnet("show", "m.pnet", "Second", "--view", "marginal", "--csv").stdout
        lines = "Second,Full,0.25\nSecond,Part,0.35\nSecond,None,0.4\n"
        self.assertEqual(one, "node,state,probability\n" + lines)
        self.assertIn(lines, self.pnet("show", "m.pnet", "--view", "marginal", "--csv").stdout)
