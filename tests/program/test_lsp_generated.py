"""The language server on templates, loops, sheets, groups and calibrations."""

import re

from bench.lsp_client import position
from lsp_support import WHOLE, ServerTest, edited, index_of, text_in

BANK = '\ufeffID;Skills;"Item text";b\r\nQ1;A;One;0,5\r\nQ2;"A, B";Two;Easy\r\n'
HEAD = "skill A\nskill B\nlet Easy = -1\ngroup Rater { states = [Ann, Bob] }\n"
LOOP = 'for row in "bank.csv" { item row.ID(row.Skills) { beta = row.b } }\n'
TEMPLATE = "template T(Skill, Level: 0) { skill Own; item X(Skill, Own) { shift = Level } }\n"
CALIBRATED = """model M { calibration = "fit.csv" }
skill A
let S = shared(1)
item X(A) { alpha = S; beta = 0.5 }
"""
FIT = """node,shared,parameter,written,value,se,parents,states,link,rules
,S,alpha,1,1.3,,,,,
X,,beta,0.5,0.9,0.11,(A),"[Correct, Incorrect]",partialCredit,Compensatory
"""


class Sheets(ServerTest):
    capabilities = {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}}

    def setUp(self):
        super().setUp()
        self.write("bank.csv", BANK.encode())
        self.write("fit.csv", FIT)

    def place(self, location):
        """The file, the line from 1, and the text there."""
        text = self.text_of(location["uri"]).lstrip("\ufeff")
        line = location["range"]["start"]["line"] + 1
        return location["uri"].rsplit("/")[-1], line, text_in(text, location["range"])


class Completion(Sheets):
    def labels(self, text):
        self.open(HEAD + text)
        return [item["label"] for item in self.ask("completion")["items"]]

    def test_columns(self):
        columns = ["row.ID", "row.Skills", 'row."Item text"', "row.b"]
        for body in ["item row.‸", "item Q(row.S‸)", "item Q { beta = 2 * row.‸ }", "task row.‸"]:
            for text in [
                'for row in "bank.csv" { %s }',
                'for row in "bank.csv" {\n  %s',
                'template Unused {\n  for row in "bank.csv" {\n    %s\n  }\n}',
            ]:
                with self.subTest(text % body):
                    self.assertEqual(self.labels(text % body), columns)
        self.assertIn('"Item text"', self.labels('for row in "bank.csv" {\n item Q row."It‸\n}'))

    def test_exactly(self):
        for text, wanted in [
            ("for N in [P, Q] {\n‸\n}", "item skill group for task"),
            ("template U {\nfor N in [P] {\n‸\n}\n}", "item skill group for"),
            (TEMPLATE + "task K = T(A) {\n‸\n}", "labels description"),
            ("for N ‸", "in"),
            ("let Names = [P, Q]\nfor N in ‸", "Names"),
            (TEMPLATE + "task K = ‸", "T"),
            ("item X(A) { shift = [Ann: 0, Bob: 1][‸] }", "Rater"),
            ("let S = shared([Ann: 0, Bob: 1])\nitem X(A) { shift = S[‸] }", "Rater"),
            ("item X(A) { beta = [‸][Rater] }", "Ann Bob Easy"),
            ("item X(A) { beta = shared([Bob: 0, ‸])[Rater] }", "Ann Easy"),
            ("let S = shared([Ann: 0, ‸", "Bob Easy"),
            ("item X(Rater) { table { (‸", "Ann Bob _ Rater"),
            ("item X(A) { table { () -> ‸", "? Easy"),
            ("template U(Skill, D: 0) {\nitem X(Skill) { beta = ‸ }\n}", "Skill D Easy"),
            ("template U(Skill) {\nskill Own\nitem X(‸)\n}", "Skill Own A B Rater"),
            ("for N in [P] {\nitem N(A) { beta = ‸ }\n}", "N Easy"),
            (
                "rubric R {}\ntemplate U(S) {\nitem X = R(S) { alpha = (‸) }\n}\ntask K = U(A)",
                "S S Easy",
            ),
        ]:
            with self.subTest(text):
                self.assertEqual(self.labels(text), wanted.split())

    def test_arguments(self):
        self.assertEqual(self.labels(TEMPLATE + "task K = T(‸")[:4], ["Skill", "Level", "A", "B"])
        self.assertEqual(self.labels(TEMPLATE + "task K = T(A, ‸)")[:2], ["Level", "A"])
        self.assertIn("marked(row)", self.labels('for row in "bank.csv" { item row.ID(‸) }'))

    def test_paths_of_sheets(self):
        self.write("other.pnet", "")
        for text in 'for row in "‸', 'model M { calibration = "‸" }':
            self.assertCountEqual(self.labels(text), ["bank.csv", "fit.csv"])


class Reading(Sheets):
    def test_definitions(self):
        for text, wanted in [
            (LOOP + "item Z(‸Q2)", ("bank.csv", 3, "Q2")),
            (LOOP.replace("row.b", "row.‸b"), ("bank.csv", 1, "b")),
            (LOOP.replace("row.ID", "row.I‸D"), ("bank.csv", 1, "ID")),
            (LOOP.replace("row.b", "r‸ow.b"), ("model.pnet", 5, "row")),
            (LOOP.replace("bank", "ba‸nk"), ("bank.csv", 1, "")),
            ("for N in [P,\nQ] { skill N }\nitem Z(‸Q)", ("model.pnet", 6, "Q")),
            (TEMPLATE + "task K = ‸T(A)", ("model.pnet", 5, "T")),
            (TEMPLATE + "task K = T(A, ‸Level: 1)", ("model.pnet", 5, "Level")),
            (TEMPLATE + "task K = T(A)\nitem Z(K.‸Own)", ("model.pnet", 5, "Own")),
            (TEMPLATE.replace("= Level", "= ‸Level"), ("model.pnet", 5, "Level")),
            ("item Z { shift = [‸Bob: 0, Ann: 1][Rater] }", ("model.pnet", 4, "Bob")),
        ]:
            with self.subTest(text):
                self.open(HEAD + text)
                self.assertEqual([self.place(d) for d in self.ask("definition")], [wanted])
        self.open(CALIBRATED.replace("fit", "f‸it"))
        self.assertEqual(self.place(self.ask("definition")[0]), ("fit.csv", 1, ""))

    def test_references_reach_into_cells(self):
        self.open(HEAD.replace("skill A", "skill ‸A") + LOOP)
        found = self.ask("references", context={"includeDeclaration": False})
        self.assertEqual([self.place(r) for r in found], [("bank.csv", n, "A") for n in (2, 3)])

    def test_the_rows_of_one_loop_are_different_nodes(self):
        self.open(HEAD + LOOP + "item Y(Q1)\nitem Z(‸Q2)")
        found = self.ask("references", context={"includeDeclaration": True})
        wanted = [("bank.csv", 3, "Q2"), ("model.pnet", 7, "Q2")]
        self.assertEqual([self.place(r) for r in found], wanted)

    def test_hover(self):
        tasks = TEMPLATE + "task K = T(A)\ntask L = T(B, 2)\n"
        for text, *wanted in [
            (HEAD + LOOP + "item Z(‸Q2)", "item Q2(A, B)", "beta = -1"),
            (HEAD + LOOP.replace("row.ID", "row.‸ID"), "first of 2 nodes", "item Q1(A)"),
            (HEAD + LOOP.replace("row.b", "row.‸b"), "bank.csv: 2 rows", "0,5\nEasy"),
            (HEAD + tasks + "item Z(L.‸X)", "item L.X(B, Own)", "beta = 2"),
            (HEAD + tasks.replace("= Level", "= ‸Level"), "each task"),
            (HEAD + "item ‸Z { beta = [Ann: 1, Bob: 2][Rater] }", "# Rater: Bob", "beta = 2"),
            ("skill ‸G { grid = 41 }", "grid = 41; span = 6"),
            (CALIBRATED.replace("X", "‸X"), "beta = 0.9, written 0.5, se 0.11", "S = 1.3"),
            (CALIBRATED.replace("let S", "let ‸S"), "S = 1.3, written 1"),
        ]:
            self.open(text)
            for part in wanted:
                self.assertIn(part, self.ask("hover")["contents"]["value"])

    def test_inlay_hints(self):
        for text in [
            HEAD + 'for row in "bank.csv" { item row.ID«×2»(A, B) { alpha = («A:»1, «B:»2) } }',
            HEAD + TEMPLATE.replace("Own; item X", "Own«×1»; item X«×1»") + "task K = T(«Skill:»A)",
            HEAD
            + "rubric R {}\ntemplate U(S) { item X«×1» = R(S, B) { alpha = («S:»1, «B:»2) } }\n"
            "task K = U(S: A)",
            HEAD + "rubric R {}\nitem X = R(A, B) { alpha = («A:»1, «B:»2)\n"
            "slip = [Ann: 0, Bob: 0][Rater] }",
            CALIBRATED.replace("(1)", "(1«→ 1.3»)").replace("0.5", "0.5«→ 0.9»"),
        ]:
            shown = re.sub("«.*?»", "", text)
            self.open(shown)
            hints = self.ask("inlayHint", range=WHOLE)
            for hint in sorted(hints, key=lambda h: -index_of(self.text, h["position"])):
                at = index_of(self.text, hint["position"])
                shown = f"{shown[:at]}«{hint['label']}»{shown[at:]}"
            self.assertEqual(shown, text)

    def test_symbols(self):
        def names(symbols):
            return [(s["name"], s["detail"], *names(s["children"])) for s in symbols]

        self.open(HEAD + LOOP + TEMPLATE)
        self.assertEqual(
            names(self.ask("documentSymbol"))[3:],
            [
                ("Rater", "group"),
                ("row", "for: bank.csv", ("row.ID", "item")),
                ("T", "template", ("Own", "skill"), ("X", "item")),
            ],
        )
        (found,) = self.client.call("workspace/symbol", {"query": "q2"})["result"]
        self.assertEqual(self.place(found["location"]), ("bank.csv", 3, "Q2"))

    def test_every_request_at_every_place(self):
        self.open(HEAD + LOOP + TEMPLATE + "for N in [K] { task N = T(A) N }\nfor x in\ntask = T(")
        for at in range(len(HEAD), len(self.text) + 1):
            for method in "completion", "hover", "definition", "documentHighlight":
                self.ask(method, position=position(self.text, at))
        self.assertTrue(self.ask("documentSymbol") and self.ask("inlayHint", range=WHOLE))


class Diagnostics(Sheets):
    def test_a_mistake_in_a_cell_shows_in_both_files(self):
        self.write("bank.csv", BANK.replace("Easy", "Eazy").encode())
        (echo,) = self.open(HEAD + LOOP)
        self.assertEqual(text_in(self.text, echo["range"]), "row.b")
        self.assertRegex(echo["message"], "^bank.csv:3: .*Eazy")
        self.assertEqual(
            self.place(echo["relatedInformation"][0]["location"]), ("bank.csv", 3, "Eazy")
        )
        self.codes()
        (own,) = self.client.diagnostics[self.uri("bank.csv")]
        self.assertEqual(self.place(own["relatedInformation"][0]["location"])[2], "row.b")

    def test_other_mistakes_in_a_sheet_show_at_its_path(self):
        self.write("bank.csv", 'ID,Skills,b\nQ1,A,1\nQ2,"A,1\n')
        self.write("fit.csv", FIT.replace("X,", "Lost,"))
        for text, path in (HEAD + LOOP, "bank.csv"), (CALIBRATED, "fit.csv"):
            (echo,) = self.open(text)
            self.assertEqual(text_in(text, echo["range"]), f'"{path}"')
            self.assertEqual(self.place(echo["relatedInformation"][0]["location"])[:2], (path, 3))

    def test_a_sheet_that_comes_and_changes(self):
        (self.folder / "bank.csv").unlink()
        self.assertEqual(len(self.open(HEAD + LOOP)), 1)
        for method, text, count in [
            ("workspace/didChangeWatchedFiles", BANK, 0),
            ("textDocument/didSave", BANK.replace("Easy", "Unknown"), 1),
            ("workspace/didChangeWatchedFiles", BANK, 0),
        ]:
            self.write("bank.csv", text.encode())
            self.client.notify(method, {"changes": []})
            while self.client.receive()["params"]["uri"] != self.uri():
                pass
            self.assertEqual(len(self.client.diagnostics[self.uri()]), count)
        self.assertEqual(self.codes("bank.csv"), [])

    def test_a_sheet_that_the_editor_sends_is_no_model(self):
        self.assertEqual(self.open("ID,b\nQ1,1\n", "alone.csv"), [])
        self.open(HEAD + LOOP)
        self.assertEqual(len(self.open("ID,Skills,b\nQ1,‸A,Unknown\n", "bank.csv")), 1)
        self.assertEqual(self.place(self.ask("definition")[0]), ("model.pnet", 1, "A"))
        self.assertIsNone(self.ask("formatting"))
        self.assertEqual(self.ask("completion")["items"], [])


class Rename(Sheets):
    def test_from_any_use(self):
        """§ stands where the name X is to become New."""
        for text in [
            "template §(S) { item Q(S) }\ntask K = §(A)\nfor N in [L, M] { task N = §(B) }",
            "template T(§) { item Q(§) { alpha = (§: 1) } }\ntask K = T(§: A)\nlet X = 1",
            "template T(§: 1) { item Q { beta = -§ } }",
            "rubric R(X) {}\ntemplate T(§) { item Q = R(X: §) }",
            "template T(S) { skill §; item Q(§) }\ntask K = T(A)\ntask L = T(B)\nitem Z(L.§)",
            "skill §\ntemplate T(S) { item Q(S) { alpha = (S: 1) } }\ntask K = T(§)",
            "let § = shared(1)\ntemplate T(D: §) { item Q { beta = D + § } }\ntask K = T",
            'for § in "bank.csv" { item §.ID(§.Skills) §."Item text" { beta = §.b } }',
            "for § in [P, Q] { skill § §; task § { item Z(A) § } }",
            "for N in [§, Q] { skill N }\nitem Z(§)",
            "let L = [§, Q]\nfor N in L { skill N }\nitem Y(§)",
            "group § { states = [P, Q] }\nitem Z(A) { shift = [P: 0, Q: 1][§] }",
            "group G { states = [§, Q] }\nlet S = shared([Q: 0, §: 1])\nitem Z(A) { shift = S[G] }",
        ]:
            text = HEAD + text
            for mark in re.finditer("§", text):
                with self.subTest(text, at=mark.start()):
                    self.open((text[: mark.start()] + "‸" + text[mark.start() :]).replace("§", "X"))
                    self.assertEqual(text_in(self.text, self.ask("prepareRename")["range"]), "X")
                    changes = self.ask("rename", newName="New")["changes"]
                    self.assertEqual(list(changes), [self.uri()])
                    self.assertEqual(
                        edited(self.text, changes[self.uri()]), text.replace("§", "New")
                    )

    def test_refusals(self):
        self.write("q.csv", "ID,A,B\nD1,1,0\n")
        marked = 'for row in "q.csv" { item row.ID(marked(row)) }'
        tied = "let P = shared(0)\ntemplate T(‸D) { item Q { beta = P; shift = D } }\ntask K = T(0)"
        for text, new, reason in [
            (HEAD.replace("skill B", "skill ‸B") + LOOP, "N", "sheet at bank.csv:3"),
            (HEAD.replace("Easy", "‸Easy") + LOOP, "N", "sheet at bank.csv:3"),
            (HEAD + LOOP + "item Z(‸Q1)", "N", "sheet at bank.csv:2"),
            (HEAD.replace("skill A", "skill ‸A") + marked, "N", "sheet at q.csv:2"),
            (HEAD.replace("skill B", "skill ‸B") + marked, "N", "q.csv:1"),
            (HEAD + LOOP.replace("row.ID", "row.I‸D"), "N", "column"),
            (CALIBRATED.replace("X", "‸X"), "N", "calibration sheet at fit.csv:3"),
            (CALIBRATED.replace("let S", "let ‸S"), "N", "calibration sheet at fit.csv:2"),
            (CALIBRATED.replace("skill A", "skill ‸A"), "N", "calibration sheet at fit.csv:3"),
            ("skill ‸A\ntemplate Unused { item Q(A) }", "N", "model.pnet:2"),
            ("let ‸V = 1\ntemplate T(D: V) { item Q { beta = D } }\ntask K = T(2)", "N", "pnet:2"),
            (tied, "P", "would hide"),
        ]:
            with self.subTest(text):
                self.open(text)
                self.assertIn(reason, self.call("rename", newName=new)["error"]["message"])
