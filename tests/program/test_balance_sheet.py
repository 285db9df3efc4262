"""plot --responses: one person's evidence balance sheet."""

import xml.etree.ElementTree as ElementTree

from support import ProgramTest

MODEL = """
group Class { states = [A, B] }
skill S { states = [Yes, No]; table { () -> [0.5, 0.5] } }
item Q1(S) { table { (Yes) -> [0.8, 0.2]; (No) -> [0.2, 0.8] } }
item Q2(S) { table { (Yes) -> [0.9, 0.1]; (No) -> [0.6, 0.4] } }
item Q3(S) { table { (Yes) -> [0.5, 0.5]; (No) -> [0, 1] } }
item Q4(S) { table { (Yes) -> [0, 1]; (No) -> [0.5, 0.5] } }
"""
WIDE = """Class,id,name,Q2,Q1,Q3,Q4
A,1,"Lee, <b>",0,1,,
B,A,same,1,,1,0
A,11,same,,"{Correct 1, Incorrect 0.25}",,
A,12,odd,,,1,1
"""

# The odds go from 1 to 1/4 and back: 100 log10 4 is 60.2.
FIRST = ["Q2", "Incorrect", "0.200", "−60.2", "Q1", "Correct", "0.500", "+60.2"]


class BalanceSheet(ProgramTest):
    def plot(self, text, *options, status=0):
        files = [self.write("m.pnet", MODEL), "--responses", self.write("r.csv", text)]
        return self.pnet("plot", *files, "--woe", "S=Yes", *options, status=status)

    def texts(self, text, *options):
        """The title, and the rows after the one before any response."""
        svg = ElementTree.fromstring(self.plot(text, *options).stdout)
        texts = [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]
        return texts[0], texts[texts.index("before any response") + 2 :]

    def test_responses_come_in_the_order_of_the_file(self):
        self.assertEqual(self.texts(WIDE, "--person", 1), ("Is S Yes for person 1?", FIRST))
        long = "who,q,x\nann,Q2,0\nbob,Q1,0\nann,Q1,1\n"
        self.assertEqual(self.texts(long, "--long", "who,q,x", "--person", "ann")[1], FIRST)

    def test_ways_to_name_the_person(self):
        title, rows = self.texts(WIDE, "--person", "name=Lee, <b>")
        self.assertEqual((title, rows), ("Is S Yes for person name=Lee, <b>?", FIRST))
        self.assertEqual(self.texts("Q2,Q1\n1,1\n0,1\n", "--person", 2)[1], FIRST)
        self.assertEqual(self.texts("Q2,Q1\n0,1\n"), ("Is S Yes?", FIRST))

    def test_certainty_and_likelihoods(self):
        self.assertEqual(
            self.texts(WIDE, "--person", "A")[1][4:],
            ["Q3", "Correct", "1.000", "+∞", "Q4", "Incorrect", "1.000"],
        )
        self.assertEqual(self.texts(WIDE, "--person", 11)[1][2:], ["0.680", "+32.7"])

    def test_long_names_stay_apart(self):
        one, two = (f"{'Long' * 15}_{word}_{'name' * 15}" for word in ("one", "two"))
        items = "".join(f"item {n}(S) {{ states = [{one}, {two}] }}\n" for n in (one, two))
        files = self.write("m.pnet", "skill S\n" + items), self.write(
            "r.csv", f"{one},{two}\n0,1\n"
        )
        run = self.pnet("plot", files[0], "--responses", files[1], "--woe", "S=High")
        shown = " ".join(e.text for e in ElementTree.fromstring(run.stdout).iterfind(".//{*}text"))
        self.assertRegex(shown, "_one_.*_two_.*_two_.*_one_")

    def test_refusals(self):
        for options, status, message in [
            ([], 1, "there are 4 people here"),
            (["--person", 2], 1, "no person '2' in column 'id'"),
            (["--person", "name=same"], 1, "r.csv:4: error: 'name=same' is 2 people"),
            (["--person", 12], 1, "impossible under the model, from 'Q4' on"),
            (["--person", 1, "Q1"], 2, "takes no NODE"),
        ]:
            with self.subTest(options):
                self.assertIn(message, self.plot(WIDE, *options, status=status).stderr)
        self.assertIn(
            "needs --responses", self.pnet("plot", "m.pnet", "--person", 1, status=2).stderr
        )
