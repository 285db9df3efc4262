"""Templates, loops and the sheets that they read."""

import json
import re

from support import CASES, ProgramTest

BANK = """skill Add; skill Größe
rubric Choice { options = A, B, C, D }
rubric Open { codes = [1, 0] }
for row in "bank.csv" {
  item row."Item ID" = row.Type(row.Skills) row.Stem { key = row.Key; alpha = row.a; beta = row.b }
}
"""
ROWS = [
    ["Item ID", "Type", "Skills", "Key", "a", "b", "Stem"],
    ["Q1", "Choice", "Add", "B", "1.25", "-0.5", "One | two"],
    ["Q 2", "Open", "Add, Größe", "", "0.5", "", 'Say "why"'],
    ["3", "Open", "Größe", "NA", "", "1.5", ""],
]
WRITTEN_OUT = """skill Add; skill Größe
item Q1(Add) "One | two" { options = A, B, C, D; key = B; alpha = 1.25; beta = -0.5 }
item Q_2(Add, Größe) "Say \\"why\\"" { codes = [1, 0]; alpha = 0.5; column = "Q 2" }
item Item3(Größe) { codes = [1, 0]; beta = 1.5; column = "3" }
"""


def as_csv(rows, separator=",", end="\n"):
    quoted = [['"' + cell.replace('"', '""') + '"' for cell in row] for row in rows]
    return "".join(separator.join(row) + end for row in quoted)


def mistakes():
    """Each case as its source, its sheets, and the messages that are due."""
    for case in (CASES / "mistakes.txt").read_text(encoding="utf-8").split("\n\n")[1:]:
        text, *due = case.rstrip("\n").split("\n=> ")
        source, *sheets = (text + "\n").split("--\n")
        yield "skill A; skill B\n" + source, sheets, [(d + " ").split(" ", 2) for d in due]


class Sheets(ProgramTest):
    def check(self, status=0):
        return json.loads(self.pnet("check", "--json", "m.pnet", status=status).stdout)

    def test_each_mistake_gets_one_message_at_its_place(self):
        for source, sheets, due in mistakes():
            with self.subTest(source):
                self.write("m.pnet", source)
                for name, sheet in zip(["s.csv", "t.csv"], sheets):
                    self.write(name, sheet)
                run = self.pnet("check", "--json", "--strict", "m.pnet", status=int(bool(due)))
                found = json.loads(run.stdout)
                places = [[f"{d['file']}:{d['line']}", d["code"]] for d in found]
                self.assertEqual(places, [mark[:2] for mark in due], found)
                for d, (_, _, words) in zip(found, due):
                    self.assertIn(words.strip(), f"{d['message']} {d['hint']}")

    def meaning(self, text):
        """The nodes' tables and titles, and the scores of one person."""
        self.write("m.pnet", text)
        self.write("r.csv", "Q1,Q 2,3\nb,0,1\n")
        self.pnet("build", "m.pnet", "--format", "dne", "-o", "dne", "--force")
        titles = re.findall(r"^\s*title = .*", self.read("dne/m.dne"), flags=re.M)
        return self.build("m.pnet"), titles, self.pnet("score", "m.pnet", "r.csv").stdout

    def test_a_sheet_means_the_model_written_out_however_it_was_saved(self):
        wanted = self.meaning(WRITTEN_OUT)
        commas = [[cell.replace(".", ",") for cell in row] for row in ROWS]
        for name, text in {
            "plain": as_csv(ROWS),
            "Excel in Europe": "\ufeffsep=;\r\n" + as_csv(commas, ";", "\r\n"),
            "tabs": as_csv(ROWS, "\t"),
            "a title and blank rows": "Item bank,,,,,,\n,,,,,,\n" + as_csv(ROWS, end="\n\n"),
            "other columns, in another order": as_csv([["Notes", *row[::-1]] for row in ROWS]),
            "letter case": as_csv([[c.upper() for c in ROWS[0]], *ROWS[1:]]).replace("Add", "add"),
            "R's row names": as_csv([[str(i or ""), *row] for i, row in enumerate(ROWS)]),
            "a minus sign": as_csv(ROWS).replace("-", "\u2212"),
            "accents apart": as_csv(ROWS).replace("ö", "o\u0308"),
        }.items():
            with self.subTest(name):
                self.write("bank.csv", text)
                self.assertEqual(self.meaning(BANK), wanted)

    def test_a_sheet_is_found_from_the_file_that_names_it(self):
        self.write("parts/bank.pnet", BANK)
        self.write("parts/bank.csv", as_csv(ROWS))
        self.assertEqual(self.meaning('import "parts/bank.pnet"'), self.meaning(WRITTEN_OUT))

    def test_another_encoding_is_refused_without_naming_an_option(self):
        self.write("m.pnet", BANK)
        self.write("bank.csv", as_csv(ROWS).encode("windows-1252"))
        [found] = self.check(1)
        self.assertEqual((found["file"], found["line"], found["code"]), ("bank.csv", 3, "encoding"))
        self.assertNotIn("--encoding", found["hint"])

    def test_a_message_points_into_a_cell_after_one_of_several_lines(self):
        self.write("m.pnet", 'skill Add\nfor row in "s.csv" { item row.ID(row.Skills) row.Stem }')
        self.write("s.csv", 'ID,Stem,Skills\r\nQ1,"a\r\nb",Add\r\nQ2,"c,\r\nd","Add; Ad"\r\n')
        [found] = self.check(1)
        self.assertEqual((found["file"], found["line"], found["column"]), ("s.csv", 5, 10))

    def test_a_long_sheet_gives_the_same_on_any_number_of_threads(self):
        rows = [f"Q {i},{i % 2},{1 - i % 2},{'ab'[i % 2]},{i % 7},Stem {i}" for i in range(4000)]
        block = "row.Stem { beta = shared(row.d) }"
        loop = 'for row in "s.csv" {{ item row.ID({}) ' + block.replace("{", "{{") + "} }}"
        for source in [
            loop.format("marked(row)"),
            "task T { " + loop.format("row.Skill") + " }",
            "template F(S) { " + loop.format("S") + " }; task Pre = F(A); task Post = F(B)",
        ]:
            self.write("m.pnet", "skill A; skill B\n" + source)
            for status, last in (0, "Last,1,1,a,0,"), (1, "Last,1,1,a,1/2,"):
                self.write("s.csv", "\n".join(["ID,A,B,Skill,d,Stem", *rows, last]) + "\n")
                results = []
                for jobs in 1, 3:
                    options = "--format", "params,json", "-o", "out", "-j", jobs
                    run = self.pnet("build", "m.pnet", *options, status=status)
                    files = sorted((self.folder / "out").glob("m.*"))
                    results.append([run.stderr, *(path.read_bytes() for path in files)])
                self.assertTrue(results[0] == results[1], source)
                self.assertEqual(results[0][0].count("s.csv:4002:12: error"), status)

    def test_an_idle_template_of_a_library_may_name_other_skills(self):
        self.write("library.pnet", "template T { item X(Reading) }\n")
        self.write("m.pnet", 'import "library.pnet"\nskill Writing\n')
        self.assertEqual(self.check(), [])
        self.pnet("check", "--strict", "library.pnet")

    def test_a_cells_name_in_a_task_and_outside_is_no_repeat_of_the_cell(self):
        self.write("b.csv", "ID\nQ1\n")
        loop = 'for row in "b.csv" { item row.ID(T) }'
        self.write("m.pnet", f"skill T\n{loop}\ntask Post {{ {loop} }}")
        said = self.pnet("check", "m.pnet", status=1).stderr
        self.assertIn("item 'Post.Q1' has the name of item 'Q1'", said)
