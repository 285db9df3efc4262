"""Groups and grids in response files and scores, and each person's history."""

import itertools
import json
import math

from test_score import ScoreTest, rows_of

GROUPS = """
group Country { states = [North, South]; codes = [1, 2]; table { () -> [0.25, 0.75] } }
skill Math {
  grid = 21
  span = 5
  intercept = [North: 0, South: 0.8][Country]
  scale = [North: 1, South: 0.7][Country]
}
item Sum(Math) { beta = [North: -0.5, South: 0.4][Country] }
item Product(Math) { alpha = 1.3 }
task Essay {
  group Rater { states = [Ann, Bob] }
  item Mark(Math) { shift = [Ann: -0.6, Bob: 0.6][Rater] }
}
"""
HEADER = "Country,Sum,Product,Essay.Rater,Essay.Mark"
THETAS = [5 - k / 2 for k in range(21)]


def chance(score, z):
    right = 1 / (1 + math.exp(-1.7 * z))
    return {"1": right, "0": 1 - right, "": 1}[score]


def enumerate_person(country, first, second, rater, mark):
    """The posterior of Math, and the log-likelihood given the groups."""
    joint = [0] * len(THETAS)
    countries = {"": {0: 0.25, 1: 0.75}, "1": {0: 1}, "2": {1: 1}}[country]
    shifts = {"": {-0.6: 0.5, 0.6: 0.5}, "Ann": {-0.6: 1}, "Bob": {0.6: 1}}[rater]
    for (south, share), (shift, turn) in itertools.product(countries.items(), shifts.items()):
        mean, scale, beta = (0.8, 0.7, 0.4) if south else (0, 1, -0.5)
        prior = [math.exp(-(((t - mean) / scale) ** 2) / 2) for t in THETAS]
        for k, t in enumerate(THETAS):
            items = chance(first, t - beta) * chance(second, 1.3 * t) * chance(mark, t - shift)
            joint[k] += share * turn * prior[k] / sum(prior) * items
    return [p / sum(joint) for p in joint], math.log(sum(joint))


class Groups(ScoreTest):
    def score(self, responses, *options, model=GROUPS, **more):
        return super().score(responses, *options, model=model, **more)

    def test_every_pattern_matches_enumeration(self):
        scores = ["", "0", "1"]
        people = list(itertools.product(["1", "", "2"], scores, scores, ["", "Ann", "Bob"], scores))
        text = "\n".join([HEADER, *map(",".join, people)]) + "\n"
        rows = rows_of(self.score(text, "--digits", 15).stdout)
        self.assertEqual(
            list(rows[0]), ["Country", "Essay.Rater", "Math.eap", "Math.sd", "answered", "loglik"]
        )
        self.assertEqual(len(rows), len(people))
        for person, row in zip(people, rows):
            posterior, loglik = enumerate_person(*person)
            mean = sum(p * t for p, t in zip(posterior, THETAS))
            variance = sum(p * (t - mean) ** 2 for p, t in zip(posterior, THETAS))
            self.assertEqual((row["Country"], row["Essay.Rater"]), (person[0], person[3]))
            self.assertEqual(int(row["answered"]), sum(person[i] != "" for i in (1, 2, 4)))
            for column, wanted in (("Math.eap", mean), ("Math.sd", variance**0.5)):
                self.assertAlmostEqual(float(row[column]), wanted, places=11, msg=person)
            self.assertAlmostEqual(float(row["loglik"]), loglik, places=11, msg=person)

    def test_fit_starts_from_the_likelihood_that_score_gives(self):
        """With blank groups, and testlets of which one has a likelihood among its responses."""
        task = "{ skill Context; item X(Math, Context); item Y(Math, Context) }"
        model = GROUPS + f"task One {task}\ntask Two {task}\n"
        header, *rows = self.pnet(
            "simulate", self.write("m.pnet", model), "-n", 3000
        ).stdout.split()
        people = [dict(zip(header.split(","), row.split(","))) for row in rows]
        people[5]["Country"] = people[900]["Essay.Rater"] = people[7]["One.X"] = ""
        people[2000]["Two.Y"] = people[2500]["Product"] = "{Correct 0.5}"
        text = "\n".join([header, *(",".join(person.values()) for person in people)]) + "\n"
        scores = rows_of(self.score(text, "--digits", 15, model=model).stdout)
        fit = self.pnet("fit", "m.pnet", "r.csv", "--json", "--max-iterations", 1, status=1)
        total = sum(float(row["loglik"]) for row in scores)
        self.assertAlmostEqual(json.loads(fit.stdout)["loglik_before"], total, places=7)

    def test_a_group_needs_a_column_where_responses_depend_on_it(self):
        self.assertRefused("Product\n1\n", "skill 'Math' depends on group 'Country'")
        self.assertRefused("Country,Essay.Mark\n1,1\n", "there is no column 'Essay.Rater'")
        self.assertNotIn("Rater", self.score("Country,Product\n1,1\n").stderr)

    def test_options_leave_a_group_as_evidence(self):
        for option in ("--carry", "--observe"):
            self.assertSame("Country,Sum\n2,1\n", "Country,Sum\n2,1\n", option, "Country")
        self.assertRefused("Country,Sum\n2,1\n", "--weight", options=["--weight", "Country"])

    def test_a_group_takes_no_scores_and_is_no_item(self):
        self.assertRefused(f"{HEADER}\n1,1,1,0,1\n", "no order", "codes = [1, 2]")
        self.assertRefused("id,Country\nann,1\n", "no column is an item")
        self.assertSame("Country,South\nSum,Country\n1,2\n", "Sum,Country\n1,2\n")

    def test_a_blank_group_can_be_reported(self):
        (row,) = rows_of(self.score("Country,Sum\n,1\n", "--nodes", "Country").stdout)
        self.assertEqual(list(row)[1:4], ["Country.North", "Country.South", "Country.mode"])
        north, blank = (enumerate_person(c, "1", "", "", "")[1] for c in ("1", ""))
        self.assertAlmostEqual(float(row["Country.North"]), 0.25 * math.exp(north - blank), 5)

    def test_long_files(self):
        long = ["--long", "id,item,score"]
        text = "id,Country,item,score\na,2,Essay.Mark,1\na,2,Essay.Rater,Bob\na,2,Sum,0\n"
        (row,) = rows_of(self.score(text, *long).stdout)
        self.assertEqual(row["Country"], "2")
        self.assertAlmostEqual(float(row["loglik"]), enumerate_person(*"20", "", "Bob", "1")[1], 4)
        for more in ([], ["--carry", "Country"]):
            run = self.score(text + "a,1,Product,1\n", *long, *more, status=1)
            self.assertEqual(run.stderr.count("r.csv:5: error: column 2, 'Country', must be"), 1)
        self.assertRefused("id,item,score\na,Sum,1\n", "no column or row 'Country'", options=long)
        self.assertRefused(text, "looks like a long file")

    def test_a_grid_is_written_and_read_as_values(self):
        run = self.score("Country,Sum\n1,1\n", "--profile", "--draws", 50)
        (row,) = rows_of(run.stdout)
        posterior, _ = enumerate_person("1", "1", "", "", "")
        self.assertEqual(float(row["profile"]), THETAS[posterior.index(max(posterior))])
        draws = {float(row[f"Math.draw{k + 1}"]) for k in range(50)}
        self.assertTrue(draws < set(THETAS) and min(draws) < 0 < max(draws))
        observe = ["--observe", "Math"]
        rows = rows_of(self.score("Country,Math\n1,1\n1,-0.4\n1,t2.5\n", *observe).stdout)
        self.assertEqual([row["Math.eap"] for row in rows], ["1", "-0.5", "2.5"])
        self.assertRefused("Country,Math\n1,6\n", "a value from -5 to 5", options=observe)

    def test_fit_names_weights_and_skills_that_it_passes_by(self):
        self.write("m.pnet", "group Country { states = [1, 0] }\nskill Math\nitem Sum(Math)")
        for name in ("freq", "count", "Weight"):
            self.write("r.csv", f"Country,Sum,Math,{name}\n1,1,0,30\n0,0,1,20\n")
            said = self.pnet("fit", "m.pnet", "r.csv").stderr
            for words in (f"not used: Math and {name}", f"--weight {name}", "--observe Math"):
                self.assertIn(words, said)


class History(ScoreTest):
    def test_rows_and_weights(self):
        text = 'id,Second,First\nann,Part,1\nbo,,\ncy,"{None 1, Part 0.5}",0\ndi,Full,0\n'
        run = self.score(text, "--history", "--woe", "Skill=high", "--digits", 4)
        self.assertEqual(
            run.stdout.splitlines(),
            [
                "id,item,response,Skill.High,Skill.Low,Skill.eap,Skill.sd,Skill.mode,Skill.median,"
                "answered,loglik,woe",
                "ann,Second,Part,0.4286,0.5714,-0.1429,0.9897,Low,Low,1,-1.05,-12.49",
                "ann,First,Correct,0.6,0.4,0.2,0.9798,High,High,2,-1.609,30.1",
                "bo,,,0.5,0.5,0,1,High,High,0,0,",
                'cy,Second,"{Full 0, Part 0.5, None 1}",0.3043,0.6957,-0.3913,0.9203,Low,Low,1,'
                "-0.5534,-35.9",
                "cy,First,Incorrect,0.1273,0.8727,-0.7455,0.6666,Low,Low,2,-1.291,-47.71",
                "di,Second,Full,1,0,1,0,High,High,1,-1.386,inf",
                "di,First,Incorrect,1,0,1,0,High,High,2,-2.996,",
            ],
        )

    def test_a_long_file_gives_the_order_and_groups_are_known_throughout(self):
        text = "id,Country,q,x\na,2,Product,1\nb,1,Sum,1\na,2,Essay.Mark,0\na,2,Sum,0\n"
        text += "a,2,Essay.Rater,Ann\na,2,Product,0\n"
        options = ["--long", "id,q,x", "--repeats", "last", "--history", "--woe", "Math=0.2"]
        rows = rows_of(self.score(text, *options, "--digits", 15, model=GROUPS).stdout)
        self.assertEqual([row["item"] for row in rows], ["Essay.Mark", "Sum", "Product", "Sum"])
        odds = []
        for first, second, mark in (("", "", ""), ("", "", "0"), ("0", "", "0"), "000"):
            posterior, _ = enumerate_person("2", first, second, "Ann", mark)
            odds.append(100 * math.log10(sum(posterior[:10]) / sum(posterior[10:])))
        for row, before, after in zip(rows, odds, odds[1:]):
            self.assertAlmostEqual(float(row["woe"]), after - before, places=9)

    def test_the_last_row_is_the_score_whatever_the_threads(self):
        model = "skill A\nskill B(A) { r2 = 0.5 }\n" + "".join(
            f"item I{i}({'AB'[i % 2]})\n" for i in range(40)
        )
        text = self.pnet("simulate", self.write("m.pnet", model), "-n", 700).stdout
        runs = [self.score(text, "--history", "--profile", "-j", j, model=model) for j in (1, 4)]
        self.assertTrue(runs[0].stdout == runs[1].stdout)
        finals = rows_of(self.score(text, "--profile", model=model).stdout)
        for row, final in zip(rows_of(runs[0].stdout)[39::40], finals, strict=True):
            self.assertEqual(row, {**final, "item": "I39", "response": row["response"]})

    def test_what_is_refused(self):
        for options, words in (
            (["--woe", "Skill=High"], "needs --history"),
            (["--history", "--draws", 2], "do not go with --history"),
            (["--history", "--woe", "Skill"], "SKILL=STATE"),
            (["--history", "--woe", "Skill=Top"], "which has High and Low"),
            (["--history", "--woe", "Skill=Low"], "always Low or better"),
        ):
            self.assertIn(words, self.score("First\n1\n", *options, status=2).stderr)
