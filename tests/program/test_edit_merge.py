"""The editor's unsaved changes: merged into files that have changed, and kept past its end."""

import os
import stat

from editor import BANK, LAB, Editor, state_home
from support import EXAMPLES, ProgramTest

PROBLEMS = (EXAMPLES / "word-problems.pnet").read_text(encoding="utf-8")
MODEL = """\
skill A
skill B
skill C
item Essay(A, B) {
  states = [Full, Partial, None]
  link = gradedResponse
  beta = [Full: 0.25, Partial: -0.25]
}
item Quiz(A, B, C) { q = [Correct: (1, 0, 0)]; beta = 1 }
item Pair(A, B) { alpha = (1, 2); beta = 0.5 }
item Hint(A) { table { (High) -> [0.9, 0.1]; (Medium) -> [0.6, 0.4]; (Low) -> [0.3, 0.7] } }
"""
NOTE = "# A colleague's note.\n"


class DraftTest(ProgramTest):
    def start(self, text=None, **environment):
        if text:
            self.write("m.pnet", text)
            self.write("bank.csv", BANK)
        self.editor = Editor(self, "m.pnet", "--no-open", **environment)
        return self.editor.ask("view")

    def change(self, *arguments, **more):
        reply = self.editor.change(*arguments, **more)
        self.assertNotIn("refusal", reply)
        return reply

    def move(self, node, label, value, name=None):
        groups = self.editor.ask("view", node)["node"]["groups"]
        controls = [control for group in groups for control in group["controls"]]
        control = next(c for c in controls if (c["label"], c.get("name")) == (label, name))
        self.change(node, value=value, **control["change"])

    def clashes(self):
        self.assertTrue(self.editor.ask("view")["conflict"])
        return self.editor.ask("merge").get("clashes", [])

    def assertMerged(self, theirs, merged, *clashes, side="theirs"):
        """Each clash is (subject, name, mine, theirs)."""
        self.write("m.pnet", theirs)
        found = self.clashes()
        shown = [(c["subject"], c["name"], c["mine"], c["theirs"]) for c in found]
        self.assertEqual(shown, list(clashes))
        self.editor.ask("merge", sides={clash["id"]: side for clash in found})
        self.assertNotIn("failure", self.editor.ask("save"))
        self.assertEqual(self.read("m.pnet"), merged)


class Merging(DraftTest):
    def test_an_undo_after_saving_is_a_change(self):
        self.start(MODEL)
        self.change("Quiz", "beta", 2)
        self.editor.ask("save")
        self.editor.ask("undo")
        self.assertMerged(NOTE + self.read("m.pnet"), NOTE + MODEL)

    def test_an_undone_change_is_none(self):
        self.start(MODEL)
        self.change("Pair", "beta", 3)
        self.change("Quiz", "beta", 2)
        self.editor.ask("undo")
        theirs = MODEL.replace("beta = 1 ", "beta = 2 ")
        self.assertMerged(theirs, theirs.replace("beta = 0.5", "beta = 3"))

    def test_ticks_in_one_row_are_both_kept(self):
        self.start(MODEL)
        self.change("Quiz", "q", [0, 1], step=0)
        self.assertMerged(MODEL.replace("1, 0, 0", "1, 0, 1"), MODEL.replace("1, 0, 0", "1, 1, 1"))

    def test_a_slope_follows_its_parent(self):
        self.start(MODEL)
        self.change("Pair", "alpha", 3, parent=0)
        theirs = MODEL.replace("Pair(A, B) { alpha = (1, 2)", "Pair(B, A) { alpha = (4, 1)")
        self.assertMerged(theirs, theirs.replace("(4, 1)", "(4, 3)"))

    def test_either_side_of_a_clash_can_win(self):
        for side, value in ("mine", "2"), ("theirs", "3"):
            self.start(MODEL)
            self.change("Quiz", "beta", 2)
            self.change("Pair", "beta", 0)
            merged = MODEL.replace("beta = 1 ", f"beta = {value} ").replace("= 0.5", "= 0")
            clash = ("Quiz", "beta[Correct]", "2", "3")
            self.assertMerged(MODEL.replace("beta = 1 ", "beta = 3 "), merged, clash, side=side)

    def test_a_choice_is_not_taken_for_a_value_that_was_not_seen(self):
        self.start(MODEL)
        self.change("Quiz", "beta", 2)
        self.write("m.pnet", MODEL.replace("beta = 1 ", "beta = 3 "))
        (clash,) = self.clashes()
        self.write("m.pnet", MODEL.replace("beta = 1 ", "beta = 4 "))
        (clash,) = self.editor.ask("merge", sides={clash["id"]: "mine"})["clashes"]
        self.assertEqual(clash["theirs"], "4")

    def test_what_does_not_fit_blocks_nothing(self):
        self.start(MODEL)
        self.change("Essay", "beta", 0.2, step=1)
        self.change("Quiz", "beta", 2)
        self.change("Pair", "beta", 0)
        theirs = MODEL.replace("Quiz", "Test").replace("Full: 0.25", "Full: 0.1")
        clashes = ("Essay", "beta[Partial]", "0.2", None), ("Quiz", "beta[Correct]", "2", None)
        self.assertMerged(theirs, theirs.replace("= 0.5", "= 0"), *clashes)

    def test_curves_that_would_cross_on_the_way(self):
        self.start(MODEL)
        self.change("Essay", "beta", -2, step=1)
        self.change("Essay", "beta", -1, step=0)
        merged = MODEL.replace("0.25, Partial: -0.25", "-1, Partial: -2")
        self.assertMerged(NOTE + MODEL, NOTE + merged)

    def test_a_rule_does_not_swallow_their_number_unasked(self):
        self.start(MODEL)
        self.change("Pair", "rule", "OffsetConjunctive")
        theirs = MODEL.replace("(1, 2)", "(1, 5)")
        shown = "Compensatory, with alpha[Correct](B) = 5"
        self.assertMerged(theirs, theirs, ("Pair", "rule[Correct]", "OffsetConjunctive", shown))

    def test_rows_of_a_table(self):
        self.start(MODEL)
        self.change("Hint", "row", [0.8, 0.2], row=0)
        self.change("Hint", "row", [0.5, 0.5], row=1)
        theirs = MODEL.replace("0.6, 0.4", "0.7, 0.3").replace("0.3, 0.7]", "0.2, 0.8]")
        clash = ("Hint", "table(A: Medium)", "[0.5, 0.5]", "[0.7, 0.3]")
        self.assertMerged(theirs, theirs.replace("0.9, 0.1", "0.8, 0.2"), clash)

    def test_a_switch_to_a_table_or_a_link(self):
        self.start(MODEL)
        self.change("Hint", "link", "gradedResponse")
        self.change("Pair", "link", "table")
        theirs = MODEL.replace("beta = 0.5", "beta = 2")
        hint = MODEL[MODEL.index("table {") : -len(" }\n")]
        clash = ("Pair", "link", "table", "partialCredit, with beta[Correct] = 2")
        self.assertMerged(theirs, theirs.replace(hint, "link = gradedResponse"), clash)

    def test_a_rubrics_change_stays_in_the_rubric(self):
        self.start(PROBLEMS)
        self.change("TestScores", "beta", -2, step=2, in_rubric=True)
        self.change("Discounts", "beta", 0.7, step=1)
        self.editor.ask("save")
        mine = self.read("m.pnet")
        self.start(PROBLEMS)
        self.change("TestScores", "beta", -2, step=2, in_rubric=True)
        self.change("Discounts", "beta", 0.7, step=1)

        def edited(text):
            return text.replace("TestScores", "Marks").replace("shift = 0.4", "shift = 0.9")

        self.assertMerged(edited(PROBLEMS), edited(mine))

    def test_cells_arguments_and_shared_numbers(self):
        self.start(LAB)
        self.move("Q1", "Slope", 2)
        self.move("Q2", "Difficulty", 1)
        self.move("Q1", "Guess", 0.3)
        self.move("Ramp.Solved", "Difficulty", 0.5)
        self.move("Lever.Solved", "Log of slope", 0.4, "Lab.Solved.ln_alpha")
        self.move("Essay", "Shift all difficulties", 0.6, "Severity[Bob]")
        sheet = BANK.replace("Q1;", "Q0;").replace("Second;;", "Second;3;")
        self.write("bank.csv", sheet)
        theirs = LAB.replace("shared(0.2)", "shared(0.1)").replace("[Ann: 0, Bob", "[Ann: 1, Bob")
        merged = theirs.replace("guess = 0.2", "guess = 0.3").replace("-0.5", "0.5")
        self.assertMerged(
            theirs,
            merged.replace("Bob: 0.2", "Bob: 0.6"),
            ("Ramp.Solved", "ln_alpha[Correct](Design), Lab.Solved.ln_alpha", "0.4", "0.1"),
            ("Q1", "alpha[Correct](Design)", "2", None),
        )
        self.assertEqual(self.read("bank.csv"), sheet.replace("0,25", "1"))

    def test_a_fit_meanwhile_is_no_clash(self):
        text = 'model M { calibration = "c.csv" }\nskill A\nitem X(A) { fixed = alpha; beta = 0 }\n'
        self.write("m.pnet", text)
        self.pnet("fit", "m.pnet", self.write("r.csv", "X\n1\n1\n0\n"), "--write")
        self.start()
        self.change("X", "beta", 2)
        self.pnet("fit", "m.pnet", self.write("r.csv", "X\n1\n0\n0\n"), "--write")
        sheet = self.read("c.csv")
        self.assertMerged(text, text.replace("beta = 0", "beta = 2"))
        self.assertEqual(self.read("c.csv"), sheet)


class Recovering(DraftTest):
    def kept(self):
        return list((state_home(self) / "pnet" / "unsaved").rglob("*"))

    def test_changes_are_kept_privately_until_they_are_saved(self):
        self.start(LAB)
        self.move("Q2", "Difficulty", 1)
        self.move("Ramp.Solved", "Difficulty", 0.5)
        patch = self.editor.ask("view")["patch"]
        self.editor.kill()
        self.assertEqual(sorted(os.listdir(self.folder)), ["bank.csv", "m.pnet"])
        self.assertEqual([stat.S_IMODE(p.stat().st_mode) for p in self.kept()], [0o700, 0o600])
        for _ in range(2):
            reply = self.start()
            self.assertEqual((reply["patch"], reply["recovered"]), (patch, True))
            self.assertIn("brings them back", self.editor.stop())
        self.start()
        self.editor.ask("save")
        self.assertEqual(self.read("bank.csv"), BANK.replace("0,25", "1"))
        self.assertEqual(self.kept(), [])

    def test_they_are_merged_if_the_file_has_changed_since(self):
        self.start(MODEL)
        self.change("Quiz", "beta", 2)
        self.editor.kill()
        self.write("m.pnet", NOTE + MODEL)
        self.start()
        self.assertMerged(NOTE + MODEL, NOTE + MODEL.replace("beta = 1 ", "beta = 2 "))

    def test_two_editors_keep_their_own(self):
        editors = []
        for value in 2, 3:
            self.assertEqual(self.start(MODEL)["patch"], "")
            self.change("Quiz", "beta", value)
            editors.append(self.editor)
        for editor in editors:
            editor.kill()
        for value in 3, 2:
            self.assertIn(f"beta = {value}", self.start()["patch"])
            self.editor.ask("discard")
        self.assertEqual(self.kept(), [])

    def test_a_damaged_copy_is_named_and_left(self):
        self.start(MODEL)
        self.change("Quiz", "beta", 2)
        self.editor.kill()
        copy = self.kept()[1]
        copy.write_bytes(copy.read_bytes()[:100])
        self.assertIn(str(copy), self.start()["recovery_failure"])
        self.assertTrue(copy.exists())

    def test_the_page_is_told_if_nothing_can_be_kept(self):
        self.start(MODEL, XDG_STATE_HOME=str(self.write("file", "")))
        self.assertIn("not kept", self.change("Quiz", "beta", 2)["recovery_failure"])
        self.assertIn("not kept", self.editor.stop())
