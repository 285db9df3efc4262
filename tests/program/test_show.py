"""What `pnet show` and `pnet simulate` make of groups, grids, generated nodes and calibrations."""

import csv
import statistics

from support import CASES, ProgramTest, read_csv

VIEWS = CASES / "views"
LAB = VIEWS / "lab.pnet"


def line_of(text):
    lines = LAB.read_text().splitlines()
    return f"line {next(n for n, line in enumerate(lines, 1) if text in line)}"


class Show(ProgramTest):
    def show(self, *arguments):
        return read_csv(self.pnet("show", "lab.pnet", *arguments, "--csv", cwd=VIEWS).stdout)

    def steps(self, node):
        return self.show(node, "--view", "steps", "--digits", 6)

    def test_each_groups_value_has_its_cell_and_its_calibration(self):
        body, rows = line_of("item row.ID"), self.steps("Q1")
        self.assertEqual(rows[0], ["step", "setting", "group", "value", "from"])
        self.assertEqual(rows[1], ["", "item", "", "Q1", f"{body}; for line 2 of lab-bank.csv"])
        japan = f"{body}; column 'b Japan' on line 2 of lab-bank.csv; "
        japan += "calibrated on line 3 of lab-calibration.csv (written 0.1, se 0.05)"
        self.assertEqual(
            [row[2:] for row in rows if row[1] == "beta"],
            [
                ["Australia", "-0.5", f"{body}; column 'b' on line 2 of lab-bank.csv"],
                ["Japan", "0.3", japan],
            ],
        )

    def test_a_setting_has_rows_only_for_the_groups_that_pick_it(self):
        rows = [row[1:4] for row in self.steps("Essay") if row[0] == "Good"]
        self.assertEqual([row[1] for row in rows if row[0] == "alpha"], ["Australia", "Japan"])
        betas = [row[1:] for row in rows if row[0] == "beta"]
        self.assertEqual(betas, [["Ann", "0.5"], ["Bob", "0.95"], ["Cy, Jr.", "-0.1"]])
        scales = [row[2:4] for row in self.steps("Math") if row[1] == "scale"]
        self.assertEqual(scales, [["Australia", "1"], ["Japan", "1.2"]])

    def test_templates_arguments_and_shared_numbers(self):
        body = f"{line_of('item Solved')} (template Simulation)"
        ramp, lever = (
            {row[1]: row[3] for row in self.steps(f"{t}.Solved")} for t in ("Ramp", "Lever")
        )
        self.assertEqual(ramp["item"], f"{body}; task Ramp on {line_of('task Ramp')}")
        self.assertEqual(ramp["beta"], f"{body}; argument Difficulty on {line_of('task Ramp')}")
        self.assertEqual(
            lever["beta"], f"{body}; default of Difficulty on {line_of('Difficulty:')}"
        )
        self.assertIn("shared Simulation.Solved.ln_alpha; calibrated on line 4", lever["alpha"])

    def test_written_tables(self):
        rows = {row[1]: row[2:] for row in self.steps("Learnt")}
        first = "the first on line 7 of lab-calibration.csv"
        self.assertEqual(rows["rows calibrated"], ["1 of 4", first])
        self.assertEqual(rows["rows to be learnt"][0], "2 of 4")
        self.assertEqual(self.steps("Country")[1], ["", "table", "equal shares", "default"])

    def test_groups_have_no_thetas(self):
        rows = self.show("Summary", "--view", "theta", "--digits", 3)
        self.assertEqual(rows[0], ["Reading", "Rater", "Reading.theta", "Good.z", "Fair.z"])
        self.assertEqual(rows[3], ["Yes", "Bob", "0.674", "-0.45", "0.899"])

    def test_overview(self):
        lines = self.pnet("show", "lab.pnet", cwd=VIEWS).stdout.splitlines()
        self.assertRegex(
            lines[1], r"^3 skills \(2 continuous\), 2 groups, 11 items .* 2 rows still"
        )
        self.assertEqual(lines[2], "4 shared numbers")
        self.assertRegex(lines[3], "^lab-calibration.csv calibrates 6 of")
        rows = self.show()
        self.assertEqual(rows[0], ["item", "Math", "Later", "Reading", "other parents"])
        self.assertIn(["Essay", "1", "0", "1", "Country Rater"], rows)


class Simulate(ProgramTest):
    def people(self, *arguments):
        return list(csv.DictReader(self.pnet(*arguments).stdout.splitlines()))

    def test_groups_come_first_and_a_grid_is_a_number(self):
        people = self.people("simulate", LAB, "-n", 4000, "--skills")
        self.assertEqual(list(people[0])[:4], ["id", "Country", "Rater", "Q1"])
        self.assertEqual({person["Rater"] for person in people}, {"Ann", "Bob", "Cy, Jr."})
        for code, mean, sd in ("1", 0, 1), ("2", 0.7, 1.2):
            thetas = [float(person["Math"]) for person in people if person["Country"] == code]
            self.assertAlmostEqual(statistics.mean(thetas), mean, delta=0.1)
            self.assertAlmostEqual(statistics.stdev(thetas), sd, delta=0.1)

    def test_what_is_simulated_is_scored_and_fitted(self):
        self.pnet("simulate", LAB, "-n", 300, "--skills", "-o", "r.csv")
        scores = self.people("score", LAB, "r.csv", "--observe", "Later")
        for person, score in zip(
            csv.DictReader(self.read("r.csv").splitlines()), scores, strict=True
        ):
            self.assertAlmostEqual(float(score["Later.eap"]), float(person["Later"]), delta=1e-5)
        self.assertIn("converged", self.pnet("fit", LAB, "r.csv").stdout)
