"""Where a fit is saved, and what a calibration sheet then does."""

import csv
import io
import json
import math
import os
import random
import subprocess

from support import PNET, ProgramTest

BANK = "ID,Key,b\nQ-1,A,-0.5\nQ2,B,0\nQ3,A,0.5\n"
MODEL = """\
# A lab course.

group Rater { states = [Ann, Bob] }
let Severity = shared([Ann: 0, Bob: 0.2])

skill Design
skill Lucky(Design) { states = [Yes, No]; table { () -> ?; (Low) -> [0.1, 0.9] } }

rubric Choice { options = A, B }
for row in "bank.csv" { item row.ID = Choice(Design) { key = row.Key; beta = shared(row.b) } }

template Lab(Skill, Difficulty: 0) {
  item Solved(Skill) { alpha = shared(1.2); beta = Difficulty }
}
task Ramp = Lab(Design, -0.5)

item Essay(Design) { alpha = [Ann: 1, Bob: 0.8][Rater]; shift = Severity[Rater]; fixed = beta }
item Guess(Lucky) { intercept = 0.1 }
"""
PLAIN = """\
group Rater { states = [Ann, Bob]; fixed = all }
let Slope = shared(1) # for all
skill Design { fixed = all }
rubric Step { alpha = Slope; beta = shared(0); shift = 0 }
item Essay = Step(Design)
item Guess(Design) { alpha = Slope; intercept = [Bob: 0, Ann: 0][Rater] }
item Q2(Design) { codes = [B, A]; table { () -> ? } }
"""
SHEET = "m.calibration.csv"


def responses():
    rng, lines = random.Random(1), ["Rater,Q-1,Q2,Q3,Ramp.Solved,Essay,Guess"]
    cells = ["AB", "BA", "AB"] + [("Correct", "Incorrect")] * 3
    for _ in range(600):
        theta, rater = rng.choice([-1, 0, 1]), rng.choice(["Ann", "Bob", "Bob"])
        betas = [-1, 0.4, 0.8, 0, 0.6 * (rater == "Bob"), -0.3]
        wrong = [rng.random() > 1 / (1 + math.exp(1.7 * (b - theta))) for b in betas]
        lines.append(",".join([rater] + [cell[w] for cell, w in zip(cells, wrong)]))
    return "\n".join(lines) + "\n"


class CalibrationTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("m.pnet", MODEL)
        self.write("bank.csv", BANK)
        self.write("r.csv", responses())

    def fit(self, *more, model="m.pnet", **options):
        return self.pnet("fit", model, "r.csv", *more, **options)

    def edit(self, name, old, new):
        self.assertIn(old, self.read(name))
        self.write(name, self.read(name).replace(old, new))

    def rows(self):
        return list(csv.DictReader(io.StringIO(self.read(SHEET))))

    def row(self, **cells):
        (row,) = [row for row in self.rows() if cells.items() <= row.items()]
        return row

    def write_rows(self, rows, **dialect):
        text = io.StringIO()
        writer = csv.DictWriter(text, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)
        self.write(SHEET, text.getvalue())

    def assertItem(self, name, alpha, beta):
        """That a two-state item of Design has these numbers in force."""
        wanted = 1 / (1 + math.exp(-1.7 * (alpha * 0.967421566101701 - beta)))
        self.assertAlmostEqual(float(self.build("m.pnet")[name][1][1]), wanted, delta=1e-9)


class Saving(CalibrationTest):
    def test_a_generated_model_gets_a_sheet_and_one_line(self):
        said = json.loads(self.fit("--write", "--se", "--json").stdout)
        line = f'model m {{ calibration = "{SHEET}" }}\n\n'
        self.assertEqual(self.read("m.pnet"), MODEL.replace("group R", line + "group R"))
        self.assertEqual(self.read("bank.csv"), BANK)
        (slope,) = [p for p in said["parameters"] if p.get("shared") == "Lab.Solved.alpha"]
        row = self.row(shared="Lab.Solved.alpha")
        self.assertEqual((row["written"], row["parents"]), ("1.2", "(Skill)"))
        self.assertAlmostEqual(float(row["value"]), slope["after"], delta=1e-5)
        self.assertAlmostEqual(float(row["se"]), slope["se"], delta=1e-3)
        self.assertEqual(self.pnet("check", "m.pnet").stderr, "")

    def test_the_line_joins_a_model_block_and_keeps_line_ends(self):
        for head, wanted in [
            ('model M "T"\r\n', f'model M "T" {{ calibration = "{SHEET}" }}\r\n'),
            ("model M {\r\n}\r\n", f'model M {{\r\n  calibration = "{SHEET}"\r\n}}\r\n'),
        ]:
            (self.folder / SHEET).unlink(missing_ok=True)
            self.write("m.pnet", head + MODEL.replace("\n", "\r\n"))
            self.fit("--write")
            self.assertEqual(self.read("m.pnet"), wanted + MODEL.replace("\n", "\r\n"))

    def test_a_name_that_the_line_cannot_spell_is_told(self):
        self.write("in/my-lab.pnet", MODEL.replace("bank.csv", "../bank.csv"))
        self.assertIn("cannot spell 'my-lab'", self.fit("--write", model="in/my-lab.pnet").stderr)
        line = 'model my_lab { calibration = "my-lab.calibration.csv" }'
        self.assertIn(line, self.read("in/my-lab.pnet"))
        self.pnet("check", "in/my-lab.pnet")

    def test_all_three_ways_give_one_model(self):
        self.fit("-o", "out.CSV")
        self.fit("-o", "elsewhere.pnet")
        self.assertEqual(self.read("m.pnet"), MODEL)
        self.fit("--write")
        self.assertEqual(self.read(SHEET), self.read("out.CSV"))
        self.fit("-o", "again.pnet")
        frames = self.build("m.pnet")
        for name in SHEET, "bank.csv":
            (self.folder / name).unlink()
        self.assertFrames(self.build("elsewhere.pnet"), frames, 1e-5)
        self.assertFrames(self.build("again.pnet"), frames, 1e-3)

    def test_one_plain_file_can_be_fitted_again_with_the_same_ties(self):
        self.edit("m.pnet", "task Ramp", "task Lever = Lab(Design)\ntask Ramp")
        first = json.loads(self.fit("-o", "out.pnet", "--json").stdout)
        second = json.loads(self.fit("--json", model="out.pnet").stdout)
        self.assertEqual(second["free_parameters"], first["free_parameters"])
        self.assertAlmostEqual(second["loglik"], first["loglik"], delta=0.5)
        self.assertEqual(self.read("out.pnet").count("alpha = Lab_Solved_alpha"), 2)
        self.assertIn('column = "Q-1"', self.read("out.pnet"))

    def test_a_familys_row_fits_whichever_task_comes_first(self):
        text = """skill A; skill B; skill C
            rubric R(P, Q) { states = [F, H, N]; q = [F: (1, 1), H: (1, 0)] }
            template T(S) { item X = R(Q: C, P: S) { beta = shared([1, 0]); fixed = alpha } }
            task U = T(A)"""
        self.write("r.csv", "U.X\nF\nH\nN\nN\n")
        self.write("m.pnet", text)
        self.fit("--write", "--only", "items")
        self.edit("m.pnet", "task U", "task V = T(B); task U")
        self.pnet("check", "m.pnet")
        self.assertEqual(self.row(shared="T.X.beta[1]")["parents"], "(S, C)")

    def test_a_plain_model_is_changed_in_its_source(self):
        self.write("m.pnet", PLAIN)
        self.fit("-o", "out.pnet")
        self.fit("--write")
        text = self.read("m.pnet")
        self.assertEqual(text, self.read("out.pnet"))
        self.assertRegex(text, r"let Slope = shared\(\d\.\d{3,}\) # for all\n")
        self.assertRegex(text, r"Slope; intercept = \[Bob: -?0\.\d+, Ann: -?0\.\d+\]\[Rater\]")
        self.assertNotIn("?", text)
        self.assertFalse((self.folder / SHEET).exists())

    def test_a_strangers_file_is_never_replaced(self):
        self.write(SHEET, "mine\n")
        self.assertIn("there already", self.fit("--write", "--force", status=2).stderr)
        self.assertEqual((self.read(SHEET), self.read("m.pnet")), ("mine\n", MODEL))

    def test_a_bank_that_is_named_as_the_calibration_is_not_replaced(self):
        self.write("m.pnet", 'model M { calibration = "bank.csv" }\n' + MODEL)
        self.assertIn("needs one column", self.fit("--write", status=1).stderr)
        self.assertEqual(self.read("bank.csv"), BANK)

    def test_without_its_line_the_sheet_is_not_left(self):
        (self.folder / "m.pnet").chmod(0o444)
        self.fit("--write", status=2)
        self.assertFalse((self.folder / SHEET).exists())

    def fit_while(self, meddle):
        """Meddles after the model has been read, while the responses are awaited."""
        os.mkfifo(self.folder / "pipe.csv")
        command = [PNET, "fit", "m.pnet", "pipe.csv", "--write"]
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=self.folder, **options) as process:
            with open(self.folder / "pipe.csv", "w") as pipe:
                meddle()
                pipe.write(responses())
            errors = process.communicate(timeout=60)[1]
        self.assertEqual(process.returncode, 2, errors)
        self.assertIn("nothing was saved", errors)

    def test_a_sheet_that_changes_meanwhile_stays(self):
        self.fit("--write")
        theirs = self.read(SHEET) + "\n"
        self.fit_while(lambda: self.write(SHEET, theirs))
        self.assertEqual(self.read(SHEET), theirs)

    def test_a_sheet_that_appears_meanwhile_stays(self):
        self.write("m.pnet", f'model M {{ calibration = "{SHEET}" }}\n' + MODEL)
        self.fit_while(lambda: self.write(SHEET, "theirs\n"))
        self.assertEqual(self.read(SHEET), "theirs\n")

    def test_a_bank_that_changes_meanwhile_gets_no_sheet(self):
        self.fit_while(lambda: self.edit("bank.csv", "Q2,B", "Q2,A"))
        self.assertFalse((self.folder / SHEET).exists())
        self.assertEqual(self.read("m.pnet"), MODEL)


class Calibrated(CalibrationTest):
    def setUp(self):
        super().setUp()
        self.fit("--write", "--se")

    def value(self, **cells):
        return float(self.row(**cells)["value"])

    def test_the_source_stays_the_prior(self):
        source, first = self.read("m.pnet"), self.rows()
        self.fit("--write")
        self.assertEqual(self.read("m.pnet"), source)
        for old, new in zip(first, self.rows(), strict=True):
            self.assertEqual(new["written"], old["written"])
            self.assertAlmostEqual(float(new["value"]), float(old["value"]), delta=0.01)

    def test_a_task_added_later_gets_its_familys_calibration(self):
        self.edit("m.pnet", "task Ramp", "task Lever = Lab(Design, 0.3)\ntask Ramp")
        self.assertEqual(self.pnet("check", "m.pnet").stderr, "")
        self.assertItem("Lever.Solved", self.value(shared="Lab.Solved.alpha"), 0.3)

    def test_sorting_either_sheet_changes_nothing(self):
        frames = self.build("m.pnet")
        self.write("bank.csv", "ID,Key,b\nQ3,A,0.5\nQ2,B,0\nQ-1,A,-0.5\n")
        self.write_rows(sorted(self.rows(), key=lambda row: row["value"]))
        self.assertFrames(self.build("m.pnet"), frames, 0)

    def test_a_spreadsheet_may_save_it_again(self):
        frames, rows = self.build("m.pnet"), self.rows()
        for row in rows:
            row.update({key: row[key].replace(".", ",") for key in ("written", "value", "se")})
            row.update({key: row[key].upper() for key in ("node", "state", "group", "link")})
        self.write_rows(rows, delimiter=";", quoting=csv.QUOTE_ALL)
        self.write(SHEET, "\ufeffFitted in May\r\n" + self.read(SHEET) + ";;;\r\n")
        self.assertFrames(self.build("m.pnet"), frames, 0)

    def test_r_may_write_it_again_with_na_in_empty_cells(self):
        frames = self.build("m.pnet")
        self.write_rows([{key: cell or "NA" for key, cell in row.items()} for row in self.rows()])
        self.assertFrames(self.build("m.pnet"), frames, 0)
        self.assertNotIn("dropped", self.fit("--write").stderr)

    def test_a_node_or_a_let_may_be_called_na(self):
        self.edit("m.pnet", "Lucky", "NA")
        self.edit("m.pnet", "Severity", "NA")
        self.edit("m.pnet", "let NA = shared([Ann: 0, Bob: 0.2])", "let NA = shared(0.2)")
        self.edit("m.pnet", "NA[Rater]", "[Ann: 0, Bob: NA][Rater]")
        self.fit("--write")
        self.assertEqual(self.pnet("check", "m.pnet").stderr, "")
        self.assertNotEqual(self.value(shared="NA"), 0.2)
        self.assertNotEqual(self.value(node="NA", row="(Design: Low)", state="Yes"), 0.1)

    def test_its_numbers_are_read_beside_a_remark_with_a_decimal_comma(self):
        self.edit("m.pnet", "shared(1.2)", "shared(1.125)")
        self.write_rows([{**row, "p": "0,45"} for row in self.rows()])
        self.fit("--write")
        self.assertEqual(self.row(shared="Lab.Solved.alpha")["written"], "1.1250")
        self.assertEqual(self.pnet("check", "m.pnet").stderr, "")

    def test_a_rules_body_is_recorded_but_not_its_layout(self):
        rule = (
            "rule Own(alpha: vector, beta: scalar) = ifelse(K > 1, 0, mean(alpha * theta) - beta)"
        )
        self.write(
            "m.pnet", self.read("m.pnet").replace("{ intercept", "{ rule = Own; intercept") + rule
        )
        self.fit("--write")
        self.edit("m.pnet", "(alpha * theta) - ", "(alpha*theta) - # harder\n")
        self.pnet("check", "m.pnet")
        self.edit("m.pnet", ") - #", ") + #")
        self.assertRegex(
            self.pnet("check", "m.pnet", status=1).stderr, r"rules Own#\w{6}, but now has Own#"
        )
        self.write_rows([{**row, "rules": row["rules"].split("#")[0]} for row in self.rows()])
        self.pnet("check", "m.pnet")

    def test_the_authors_change_wins_with_a_warning(self):
        self.edit("bank.csv", "Q2,B,0", "Q2,B,2")
        self.assertRegex(self.pnet("check", "m.pnet").stderr, r"bank.csv:3:6: .*stale_calibration")
        self.assertItem("Q2", self.value(node="Q2", parameter="alpha"), 2)
        self.fit("--write")
        self.assertEqual(self.row(shared="Q2.beta")["written"], "2")
        self.assertEqual(self.pnet("check", "m.pnet").stderr, "")

    def test_a_parameter_without_a_row_keeps_its_written_value(self):
        self.write_rows([row for row in self.rows() if row["shared"] != "Q3.beta"])
        self.assertItem("Q3", self.value(node="Q3", parameter="alpha"), 0.5)

    def test_what_no_longer_fits_is_an_error_that_a_fit_mends(self):
        for name, old, new, words in [
            ("bank.csv", "Q2,B", "Q2,A", "the key [B], but now has [A]"),
            ("m.pnet", "Guess(Lucky)", "Guess(Design)", "'Guess'"),
            ("m.pnet", "{ intercept", "{ link = gradedResponse; intercept", "the link"),
            ("m.pnet", "{ link", "{ rule = Conjunctive; link", "the rules"),
            ("m.pnet", "[Yes, No]", "[Much, Little]", "'Lucky'"),
            ("bank.csv", "Q3,A,0.5\n", "", "the model has no"),
        ]:
            with self.subTest(new):
                self.edit(name, old, new)
                self.assertIn(words, self.pnet("check", "m.pnet", status=1).stderr)
                self.assertIn("dropped", self.fit("--write").stderr)
                self.pnet("check", "m.pnet")

    def test_a_missing_sheet_is_an_error_that_a_fit_mends(self):
        sheet = self.read(SHEET)
        (self.folder / SHEET).unlink()
        self.assertIn("no calibration sheet", self.pnet("check", "m.pnet", status=1).stderr)
        self.fit("--write", "--se")
        self.assertEqual(self.read(SHEET), sheet)

    def test_fixed_holds_the_calibrated_value_with_all_its_digits(self):
        rows = self.rows()
        for row in rows:
            if row["shared"] == "Q2.beta":
                row["value"] = "1.23456789"
        self.write_rows(rows)
        anchors = [row for row in rows if row["node"] in ("Q2", "Lucky") or "Q2" in row["shared"]]
        self.edit("m.pnet", "options = A, B", "options = A, B; fixed = all")
        self.edit("m.pnet", "[Yes, No];", "[Yes, No]; fixed = all;")
        before = self.value(node="Guess", parameter="intercept")
        self.fit("--write")
        self.assertEqual([row for row in self.rows() if row in anchors], anchors)
        self.assertNotEqual(self.value(node="Guess", parameter="intercept"), before)

    def test_rows_that_are_not_fitted_are_kept(self):
        skills = [row for row in self.rows() if row["node"] in ("Design", "Lucky")]
        self.write("r.csv", "".join(responses().splitlines(True)[:200]))
        self.fit("--write", "--only", "items")
        self.assertEqual([row for row in self.rows() if row in skills], skills)

    def test_bad_rows_are_named(self):
        rows = self.rows()
        slope = rows.index(self.row(node="Q2", parameter="alpha"))
        for cells, words in [({"value": "much"}, "must be a number"), ({"value": "-1"}, "'Q2'")]:
            self.write_rows(rows[:slope] + [{**rows[slope], **cells}] + rows[slope + 1 :])
            self.assertRegex(self.pnet("check", "m.pnet", status=1).stderr, f"{SHEET}:.*{words}")
        self.write_rows(rows + rows[-1:])
        self.assertIn("same parameter", self.pnet("check", "m.pnet", status=1).stderr)
