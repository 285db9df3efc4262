"""pnet diff on sheets, templates, shared numbers, groups, grids and calibrations."""

import json

from support import ProgramTest

MODEL = """
skill A
skill B
skill T { grid = 21 }
group Rater { states = [Ann, Bob] }
group Country { states = [AU, JP] }
let Severity = shared([Ann: 0, Bob: 0.3])
let Base = shared(0)
let Step = shared(0)
let Slope = 1.1
rubric Easy { beta = -1 }
rubric Hard { beta = 1 }
rubric Rated(S) { alpha = shared(1.4) }

template Form(Skill) {
  for row in "bank.csv" { item row.ID = row.Type(Skill) row.Stem { alpha = row.a } }
}
task Pre = Form(A)
task Post = Form(B)

template Sim(Skill, Level: 0.1) {
  description = "Simulates"
  item Solved(Skill) { shift = Level }
  item Time(Skill) { guess = shared(0.2) }
}
task Ramp = Sim(A, 0.5)
task Lever = Sim(B)
for row in "levels.csv" { task row.Name = Sim(B, row.Level) }

for row in "q.csv" { item row.Item(marked(row)) { beta = Base + row.Steps * Step; slip = 0.1 } }

item Essay(A) { states = [F, P, N]; shift = Severity[Rater]; alpha = [AU: 1, JP: 1.2][Country] }
item Talk(B) { shift = Severity[Rater] }
item R1 = Rated(A)
item R2 = Rated(B)
item Dif(T) { beta = [AU: 0.2, JP: 0.4][Country] }
skill U(A) { r2 = 0.5; alpha = [AU: 1, JP: 2][Country] }
item Open(A) { table { () -> [0.5, 0.5]; (High) -> ? } }
"""
FILES = {
    "model.pnet": MODEL,
    "bank.csv": "ID,Type,Stem,a,Author\nQ1,Easy,One,0.7,x\nQ2,Hard,,,y\nQ3,Hard,,Slope,z\n",
    "levels.csv": "Name,Level\nMaze,0.25\nStairs,\n",
    "q.csv": "Item,A,B,Steps\nD1,1,0,2\nD2,1,1,3\n",
}
HEADER = (
    "node,shared,parameter,step,parent,group,row,state,written,value,se,parents,states,link,rules\n"
)
CALIBRATED = {
    "model.pnet": """
model M { calibration = "fit.csv" }
skill A { states = [Y, N] }
group G { states = [U, V] }
let S = shared(1)
item X(A) { alpha = S; beta = 0.5 }
item Y(A) { alpha = S; beta = [U: 0, V: 0.1][G] }
item Z(A) { table { () -> [0.2, 0.8]; (Y) -> ? } }
""",
    "fit.csv": HEADER
    + """,S,alpha,,,,,,1,1.3,,,,,
X,,beta,,,,,,0.5,0.9,0.11,(A),"[Correct, Incorrect]",partialCredit,Compensatory
Y,,beta,,,V,,,0.1,0.35,,"(A, G)","[Correct, Incorrect]",partialCredit,Compensatory
Z,,table,,,,(A: Y),Correct,?,0.75,,(A),"[Correct, Incorrect]",,
Z,,table,,,,(A: Y),Incorrect,?,0.25,,(A),"[Correct, Incorrect]",,
""",
}


class Edited(ProgramTest):
    files = FILES

    def diff(self, edits, *options, status=1):
        """`edits` are pairs of an old text, which some file must have, and a new one."""
        edited = dict(self.files)
        for old, new in zip(edits[::2], edits[1::2]):
            self.assertIn(old, "".join(edited.values()))
            edited = {name: text.replace(old, new) for name, text in edited.items()}
        for name in self.files:
            self.write(f"old/{name}", self.files[name])
            self.write(f"new/{name}", edited[name])
        run = self.pnet("diff", "old/model.pnet", "new/model.pnet", *options, status=status)
        return run.stdout

    def told(self, *edits):
        """Each finding's heading, with its lines of differences and the nodes that it reaches."""
        self.changes = json.loads(self.diff(edits, "--json"))["changes"]
        found = {}
        for text, change in zip(self.diff(edits).split("\n\n"), self.changes):
            heading, *lines = (line.strip() for line in text.split("\n"))
            nodes = " ".join(sorted(node["name"] for node in change["nodes"]))
            found[heading] = (*lines[: len(change["fields"])], nodes)
        return found

    def check(self, cases):
        for *edits, heading, wanted in cases:
            with self.subTest(edits):
                self.assertEqual(self.told(*edits), {f"changed {heading}": wanted})


class Generated(Edited):
    def test_what_is_no_change(self):
        for edits in [
            ("Q1,Easy,One,0.7,x\n", "", "Slope,z\n", "Slope,z\nQ1,Easy,One,0.7,x\n"),
            ("Item,A,B,Steps\nD1,1,0,2\nD2,1,1,3", "steps;B;A;item\n3,0;TRUE;1;D2\n2;;1;D1"),
            ("0.7,x", "0.70,w"),
            ("Sim(", "Simulation("),
            ("Severity", "Harshness"),
            ("Base + row.Steps * Step", "Step * row.Steps + Base"),
            ("[AU: 0.2, JP: 0.4]", "[JP: 0.4, AU: 0.2]"),
            ("beta = [AU: 0.2, JP: 0.4]", "intercept = [AU: -0.2, JP: -0.4]"),
            ("alpha = shared(1.4) }", "alpha = One }\nlet One = shared(1.4)"),
            ("Sim(B)", "Sim(Level: 0.1, Skill: B)"),
        ]:
            with self.subTest(edits):
                self.assertEqual(self.diff(edits, status=0), "")
                self.assertEqual(self.diff(edits, "--summary", status=0), "")

    def test_a_cell(self):
        q1, q2 = "row Q1 (new/bank.csv:2)", "row Q2 (new/bank.csv:3)"
        d1, maze = "row D1 (new/q.csv:2)", "row Maze (new/levels.csv:2)"
        self.check(
            [
                ("One,0.7", "One,0.9", q1, ("cell a: 0.7 -> 0.9", "Post.Q1 Pre.Q1")),
                ("One,0.7", "One,", q1, ("cell a: 0.7 -> none", "Post.Q1 Pre.Q1")),
                ("One,", "Uno,", q1, ('cell Stem: "One" -> "Uno"', "Post.Q1 Pre.Q1")),
                ("Q2,Hard", "Q2,Easy", q2, ('cell Type: "Hard" -> "Easy"', "Post.Q2 Pre.Q2")),
                ("D1,1,0", "D1,1,1", d1, ("cell B: 0 -> 1", "D1")),
                ("D1,1,0,2", "D1,1,0,4", d1, ("cell Steps: 2 -> 4", "D1")),  # while Step is 0
                ("Maze,0.25", "Maze,1", maze, ("cell Level: 0.25 -> 1", "Maze.Solved")),
                ("Maze,0.25", "Maze,", maze, ("cell Level: 0.25 -> none", "Maze.Solved")),
            ]
        )
        (change,) = self.changes
        self.assertEqual((change["file"], change["line"]), ("new/levels.csv", 2))
        self.assertEqual(change["fields"][0]["name"], "Level")

    def test_a_template_loop_or_argument(self):
        def of_all(node):
            return " ".join(f"{task}.{node}" for task in ("Lever", "Maze", "Ramp", "Stairs"))

        for old, new, heading, line, nodes in [
            ("= Level", "= -Level", "template Sim", "shift of Solved: Level -> -Level", "Solved"),
            ("(0.2)", "(0.3)", "template Sim", "guess of Time: shared(0.2) -> shared(0.3)", "Time"),
            ("shared(0.2)", "0.2", "template Sim", "guess of Time: shared(0.2) -> 0.2", "Time"),
        ]:
            self.check([(old, new, heading, (line, of_all(nodes)))])
        loop, default = 'loop row in "q.csv"', "default Level: 0.1 -> 0.2"
        self.check(
            [
                ("l: 0.1", "l: 0.2", "template Sim", (default, "Lever.Solved Stairs.Solved")),
                ("Simulates", "S", "template Sim", ('description: "Simulates" -> "S"', "")),
                ("A, 0.5)", "A, 0.6)", "task Ramp", ("argument Level: 0.5 -> 0.6", "Ramp.Solved")),
                ("A, 0.5)", "A)", "task Ramp", ("argument Level: 0.5 -> 0.1", "Ramp.Solved")),
                ("m(A)", "m(B)", "task Pre", ("argument Skill: A -> B", "Pre.Q1 Pre.Q2 Pre.Q3")),
                ("; slip = 0.1", "", loop, ("slip of row.Item: 0.1 -> none", "D1 D2")),
            ]
        )

    def test_what_a_cell_names(self):
        hard = "beta of step Correct: 1 -> 2", "Post.Q2 Post.Q3 Pre.Q2 Pre.Q3"
        self.check(
            [
                ("= 1.1", "= 1.3", "let Slope", ("value: 1.1 -> 1.3", "Post.Q3 Pre.Q3")),
                ("beta = 1 }", "beta = 2 }", "rubric Hard", hard),
            ]
        )

    def test_one_change_hides_no_other(self):
        told = self.told("D1,1,0,2", "D1,1,0,5", "Base = shared(0)", "Base = shared(1)")
        self.assertCountEqual(told, ["changed row D1 (new/q.csv:2)", "changed shared Base"])
        told = self.told("= 1.1", "= 1.3", "= row.a", "= 2 * Slope", "One,", "Uno,")
        self.assertCountEqual(
            told, ["changed let Slope", "changed template Form", "changed row Q1 (new/bank.csv:2)"]
        )

    def test_rows_that_come_and_go(self):
        self.assertCountEqual(
            self.told("D2,1,1", "D3,1,1"),
            ["added item D3 (new/q.csv:3)", "removed item D2 (old/q.csv:3)"],
        )

    def test_a_node_that_a_template_gains(self):
        edits = "  item Time", "  item Hint(Skill)\n  item Time"
        text = self.diff(edits)
        self.assertEqual(text.count("added"), 1)
        self.assertIn("likewise from template Sim: Maze.Hint, Ramp.Hint, Stairs.Hint\n", text)
        self.assertEqual(self.diff(edits, "--all").count("added"), 4)
        changes = json.loads(self.diff(edits, "--json"))["changes"]
        self.assertEqual([c["template"] for c in changes], ["Sim"] * 4)

    def test_shared_numbers(self):
        untied = "alpha_formula for B of step Correct: Rated.alpha -> 1.4", "R2"
        self.check(
            [
                ("Bob: 0.3", "Bob: 1", "shared Severity[Bob]", ("value: 0.3 -> 1", "Essay Talk")),
                ("(1.4)", "(2)", "shared Rated.alpha", ("value: 1.4 -> 2", "R1 R2")),
                ("Rated(B)", "Rated(B) { alpha = 1.4 }", "item R2", untied),
            ]
        )
        self.assertEqual(self.changes[0]["largest"], 0)

    def test_a_tie_that_moves_to_another_number(self):
        self.files = {"model.pnet": "skill A\nlet P = shared(0)\nlet Q = shared(0)\n"}
        self.files["model.pnet"] += "".join(
            f"item {name}(A) {{ beta = {let} }}\n" for name, let in ("XP", "YP", "ZQ")
        )
        moved = "beta_formula of step Correct: P -> Q", "Y"
        self.check(
            [
                ("Y(A) { beta = P", "Y(A) { beta = Q", "item Y", moved),
                ("= Q }", "= Q; shift = 0 }", "item Z", ("shift: none -> 0", "Z")),
            ]
        )

    def test_every_variant(self):
        dif = "beta of step Correct at (Country: JP): 0.4 -> 0.5", "Dif"
        essay = "alpha for A at (Country: JP): 1.2 -> 1.5", "Essay"
        picks = "[AU: 1, JP: 1.2][Country]"
        untied = "tied_alpha: [F, P] -> none", "Essay"
        self.check(
            [
                (picks, f"[{picks}, {picks}]", "item Essay", untied),
                ("JP: 1.2", "JP: 1.5", "item Essay", essay),
                ("r2 = 0.5", "scale = 1", "skill U", ("r2: 0.5 -> none", "U")),
                ("JP: 0.4", "JP: 0.5", "item Dif", dif),
            ]
        )
        self.assertEqual(self.changes[0]["nodes"][0]["row"]["Country"], "JP")

    def test_a_rubric_that_gains_a_group_is_told_once(self):
        line = "slip_formula: none -> [AU: 0, JP: 0][Country]"
        self.check(
            [("(1.4)", "(1.4); slip = [AU: 0, JP: 0][Country]", "rubric Rated", (line, "R1 R2"))]
        )

    def test_a_group_with_another_state(self):
        told = self.told("[Ann, Bob]", "[Cy, Ann, Bob]", "Bob: 0.3", "Bob: 0.3, Cy: 1")
        self.assertCountEqual(told, ["changed group Rater", "changed let Severity"])

    def test_grids_and_unlearnt_rows(self):
        self.check(
            [
                ("grid = 21", "grid = 41", "skill T", ("grid: 21 -> 41", "Dif T")),
                ("grid = 21", "grid = 21; span = 5", "skill T", ("span: 6 -> 5", "Dif T")),
                ("-> ?", "-> [0.5, 0.5]", "item Open", ("unlearnt_rows: 1 -> 0", "Open")),
                ("(High) ->", "(Low) ->", "item Open", ("table: other probabilities", "Open")),
            ]
        )

    def test_summary(self):
        edits = "0.7,x", "0.9,x", "Q2,Hard", "Q2,Easy", "beta = 1 }", "beta = 2 }", "D2,", "D3,"
        counts, moves = (part.splitlines() for part in self.diff(edits, "--summary").split("\n\n"))
        self.assertCountEqual(
            [line.split(", up to")[0] for line in counts],
            [
                "changed 2 rows: 2 differences, 4 nodes",
                "changed rubric Hard: 1 difference, 2 nodes",
                "added item D3",
                "removed item D2",
            ],
        )
        self.assertEqual(moves[0], "probabilities move in 6 nodes, most in these:")
        self.assertEqual([line.split()[0] for line in moves[1:3]], ["Post.Q2", "Pre.Q2"])
        self.assertEqual(len(moves), 6)
        self.assertEqual(self.diff(edits, "--summary", "--all").count(" by up to "), 6)
        self.diff(edits, "--summary", "--json", status=2)


class Calibrated(Edited):
    files = CALIBRATED

    def test_a_calibrated_value(self):
        self.check(
            (*edits, "calibration fit.csv", (line, nodes))
            for *edits, line, nodes in [
                ("0.9", "1.1", "beta of X: 0.9 -> 1.1", "X"),
                ("0.11", "0.12", "beta_se of X: 0.11 -> 0.12", "X"),
                ("1.3", "1.4", "shared S: 1.3 -> 1.4", "X Y"),
                (",S,alpha,,,,,,1,1.3,,,,,\n", "", "shared S: 1.3 -> 1", "X Y"),
                ("0.35", "0.45", "beta of Y at (V): 0.35 -> 0.45", "Y"),
                ("0.75", "0.7", "0.25", "0.3", "table of Z: other probabilities", "Z"),
            ]
        )
        self.assertAlmostEqual(self.changes[0]["largest"], 0.05)

    def test_a_written_value_under_the_same_calibrated_one(self):
        self.check([("0.5", "0.6", "item X", ("beta of step Correct: 0.5 -> 0.6", "X"))])
        self.assertEqual(self.changes[0]["largest"], 0)

    def test_a_row_of_a_table_that_is_not_calibrated(self):
        self.check([("0.2, 0.8", "0.1, 0.9", "item Z", ("table: other probabilities", "Z"))])

    def test_a_calibration_that_goes(self):
        (told,) = self.told('calibration = "fit.csv"', "").values()
        self.assertEqual((len(told), told[-1]), (5, "X Y Z"))

    def test_a_written_value_that_ends_its_calibration(self):
        self.assertEqual(
            self.told("beta = 0.5", "beta = 0.6"),
            {
                "changed item X": ("beta of step Correct: 0.5 -> 0.6", "X"),
                "changed calibration fit.csv": ("beta of X: 0.9 -> 0.6", "X"),
            },
        )
