"""What all commands share, and check, explain and show."""

import json
import os
import pty
import re

from support import EXAMPLES, ProgramTest, read_csv

FIRST = EXAMPLES / "first.pnet"
SLIP = "skill Größe\nitem Essay(Größe) { states = [F, P, N]; beta = (0.25, -0.25) }\n"


class Usage(ProgramTest):
    def test_every_command_has_help_with_an_example(self):
        names = re.findall(r"^  (\w+)  ", self.pnet("--help").stdout, flags=re.M)
        self.assertLessEqual({"build", "check", "explain", "show"}, set(names))
        for name in names:
            self.assertRegex(self.pnet(name, "--help").stdout, rf"(?s)Example:.*pnet {name}")
        self.assertRegex(self.pnet("--version").stdout, r"^pnet \d+\.\d+\.\d+\n$")

    def test_slips_get_a_suggestion_or_the_usage(self):
        for arguments, said in [
            ([], "usage: pnet COMMAND"),
            (["biuld"], "did you mean 'build'"),
            (["build"], "usage: pnet build MODEL"),
            (["build", FIRST, "--froce"], "did you mean '--force'"),
            (["build", FIRST, "--format", "jsno"], "did you mean 'json'"),
            (["build", FIRST, "--digits", "0"], "from 1 to 17"),
            (["build", FIRST, "-j", "0"], "-j takes"),
            (["check", FIRST, FIRST], "too many"),
            (["check", "none.pnet"], "cannot read 'none.pnet'"),
            (["check", "."], "Is a directory"),
            (["explain", "shpae"], "did you mean 'shape'"),
            (["show", FIRST, "proof"], "did you mean 'Proof'"),
            (["show", FIRST, "Proof", "--where", "Algebra=Hihg"], "did you mean 'High'"),
        ]:
            with self.subTest(arguments):
                run = self.pnet(*arguments, status=2)
                self.assertIn(said, run.stderr)
                self.assertEqual(run.stdout, "")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_value_may_look_like_an_option(self):
        self.write("m.pnet", "skill S\nitem Q(S)\n")
        self.write("r.csv", "-old,-j2,Q\na,b,1\nc,d,0\n")
        for output in ["-o", "-out"], ["--output", "-out"], ["-o-out"]:
            self.pnet(
                "score", "m.pnet", "--carry", "-old", "--carry", "-j2", *output, "-j1", "r.csv"
            )
            self.assertRegex(self.read("-out"), r"^'?-old,'?-j2,.*\na,b,")
            (self.folder / "-out").unlink()
        self.pnet("simulate", "m.pnet", "-o", "--", "-n1")
        self.assertEqual(sorted(p.name for p in self.folder.iterdir()), ["--", "m.pnet", "r.csv"])

    def test_a_dash_is_standard_output(self):
        self.write("r.csv", self.pnet("simulate", FIRST, "-n", 40).stdout)
        self.write("q.csv", "Item,A\nQ1,1\nQ2,1\n")
        for command in (
            ["simulate", FIRST, "-n", 3],
            ["score", FIRST, "r.csv"],
            ["fit", FIRST, "r.csv"],
            ["assess", FIRST, "r.csv"],
            ["report", FIRST],
            ["plot", FIRST, "Algebra"],
            ["import", "--from", "qmatrix", "q.csv"],
        ):
            self.pnet(*command, "-o", "q")  # an import names its model after a file
            self.assertEqual(self.pnet(*command, "-o", "-").stdout, self.read("q"), command)
        for command, words in (
            (["build", FIRST], "writes a folder"),
            (["fit", FIRST, "r.csv", "--json"], "both write"),
            (["fit", FIRST, "r.csv", "--write"], "together"),
            (["assess", FIRST, "--json"], "both write"),
        ):
            self.assertIn(words, self.pnet(*command, "--output=-", status=2).stderr)
        self.assertEqual(sorted(os.listdir(self.folder)), ["q", "q.csv", "r.csv"])

    def test_a_full_standard_output_is_reported(self):
        with open("/dev/full", "w") as full:
            self.assertIn("No space left", self.pnet("show", FIRST, status=2, stdout=full).stderr)


class Check(ProgramTest):
    def test_message(self):
        self.write("essay.pnet", SLIP)
        self.assertEqual(
            self.pnet("check", "essay.pnet", status=1).stderr.split("\n")[:4],
            [
                "essay.pnet:2:48: error: 'beta' of item 'Essay' is a vector, but Compensatory "
                "takes one difficulty per step [shape]",
                "    2 | item Essay(Größe) { states = [F, P, N]; beta = (0.25, -0.25) }",
                "      |                                                ^~~~~~~~~~~~~",
                "  hint: parentheses run over parents; for the steps F and P write [0.25, -0.25]",
            ],
        )

    def test_json_names_the_imported_file(self):
        self.write("parts/essay.pnet", SLIP)
        self.write("m.pnet", 'import "parts/essay.pnet"\nimport "parts/../parts/essay.pnet"\n')
        (found,) = json.loads(self.pnet("check", "m.pnet", "--json", status=1).stdout)
        place = [found[key] for key in ("file", "line", "column", "end_line", "end_column")]
        self.assertEqual(place, ["parts/essay.pnet", 2, 48, 2, 61])

    def test_warnings_fail_only_when_strict(self):
        model = self.write("m.pnet", "item Alone")
        self.assertIn("[no_parents]", self.pnet("check", model).stderr)
        self.pnet("check", model, "--strict", status=1)
        self.pnet("check", model, "--strict", "--json", status=1)

    def test_a_flood_is_counted_and_errors_come_through(self):
        items = "".join(f"item I{i}\n" for i in range(150))
        said = self.pnet("check", self.write("m.pnet", items + "item X(Y)"), status=1).stderr
        self.assertEqual((said.count(": warning:"), said.count(": error:")), (99, 1))
        self.assertIn("and 51 more", said)

    def test_colour_needs_a_terminal_and_honours_no_color(self):
        model = self.write("m.pnet", 'item Alone "\x1b[2J"')
        for no_color, coloured in ("", True), ("1", False):
            screen, terminal = pty.openpty()
            env = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
            self.pnet("check", model, stderr=terminal, env=env)
            shown = os.read(screen, 4096)
            os.close(screen)
            os.close(terminal)
            self.assertEqual(b"\x1b[" in shown, coloured)
            self.assertNotIn(b"\x1b[2J", shown)

    def test_the_list_of_codes_is_aligned(self):
        lines = self.pnet("explain").stdout.splitlines()
        starts = {re.match(r"\w+  +(error|warning|note)  +", line).start(1) for line in lines}
        self.assertEqual(len(starts), 1)

    def test_explain(self):
        self.assertRegex(
            self.pnet("explain", "shape").stdout, r"(?s)Wrong:.*\(0.25.*Right:.*\[0.25"
        )


class Show(ProgramTest):
    def show(self, *arguments):
        return read_csv(self.pnet("show", *arguments, "--csv").stdout)

    def test_frame_is_what_build_writes(self):
        frame = self.build(FIRST)["Proof"]
        self.assertEqual(self.show(FIRST, "Proof"), frame)
        sliced = self.show(FIRST, "Proof", "--where", "Algebra=Low,High", "--where", "Geometry=Low")
        self.assertEqual(sliced, [frame[0], frame[7], frame[9]])

    def test_array_has_a_slice_a_state(self):
        frame, array = self.show(FIRST, "Proof"), self.show(FIRST, "Proof", "--view", "array")
        self.assertEqual(array[0][:3], ["Proof", "Algebra", "Geometry=High"])
        self.assertEqual(array[6], ["Partial", "Low", frame[3][3], frame[6][3], frame[9][3]])

    def test_theta(self):
        rows = self.show(FIRST, "Geometry", "--view", "theta", "--digits", 4)
        self.assertEqual(
            rows[:2], [["Algebra", "Algebra.theta", "z"], ["High", "0.9674", "0.9674"]]
        )
        rows = self.show(FIRST, "Proof", "--view", "theta")
        self.assertEqual((rows[0][4:], rows[5][4:]), (["Full.z", "Partial.z"], ["-0.5", "0.5"]))

    def test_steps_tell_where_each_value_came_from(self):
        model = self.write(
            "m.pnet", "skill A\nrubric R(X) {\n  beta = 1\n}\nitem I = R(A) { shift = 0.5 }\n"
        )
        rows = self.show(model, "I", "--view", "steps")
        self.assertIn(["Correct", "beta", "1.5", "line 3 (rubric R) + shift on line 5"], rows)
        self.assertIn(["Correct", "alpha", "(A: 1)", "default"], rows)

    def test_summary_and_q_matrix(self):
        self.assertEqual(
            self.pnet("show", FIRST).stdout,
            "model First: Algebra and geometry\n2 skills, 2 items; 45 probabilities\n\n"
            "item      Algebra  Geometry\nEquation  1        0\nProof     1        1\n",
        )
