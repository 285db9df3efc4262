"""Hover, inlay hints, definitions, references, symbols and formatting."""

from lsp_support import WHOLE, ServerTest, edited, text_in
from support import EXAMPLES

SKILLS = "skill A\nskill B\n"


class Hover(ServerTest):
    def hover(self, text):
        self.open(text)
        return (self.ask("hover") or {"contents": {"value": None}})["contents"]["value"]

    def test_a_node_shows_its_resolved_steps_and_the_head_of_its_table(self):
        rubric = "rubric R(P, S, U) { states = [F, H, N]; beta = [1, 0]; level H(S) { alpha = 2 } }"
        shown = self.hover(f"{SKILLS}skill C\n{rubric}\nitem ‸Q = R(A, B, C) {{ shift = -0.5 }}")
        self.assertIn("level H(B)\n    rule = Compensatory; alpha = (B: 2); beta = -0.5", shown)
        frame = self.build(self.write("model.pnet", self.text))["Q"]
        rows = [frame[0]] + [row[:3] + [f"{float(p):.3f}" for p in row[3:]] for row in frame[1:10]]
        lines = shown.split("```text\n")[1].splitlines()
        self.assertEqual([line.split() for line in lines[:10]], rows)
        self.assertEqual(lines[10], "... 27 rows in all")

    def test_other_words(self):
        for text, wanted in [
            ("item Q(A) { be‸ta = 1 }", "Difficulties"),
            ("item Q(A) { rule = ‸Conjunctive }", "weakest"),
            ("let Easy = -1\nitem Q(A) { beta = Easy‸ }", "let Easy = -1"),
            ("item Q(‸A)", "link = normalLink; scale = 1"),
            ("item ‸Q(A, Nope)", "errors"),
        ]:
            self.assertIn(wanted, self.hover(SKILLS + text))
        self.assertIsNone(self.hover("skill A # al‸pha"))

    def test_the_models_text_stays_text(self):
        shown = self.hover('skill ‸A "\\n```\\n![](x)" { states = ["````", b] }')
        self.assertEqual(
            [line for line in shown.splitlines() if line.startswith("`````")],
            ["`````pnet", "`````", "`````text", "`````"],
        )


class InlayHints(ServerTest):
    def test_each_unnamed_entry_is_named(self):
        """Each text is given without what stands in « », and the hints must put that back."""
        three = "states = [F, P, N]"
        for text in [
            f'item Q(A, B) "😀" {{ {three}; alpha = («A:»1, «B:»2); beta = [«F:»1, «P:»-1] }}',
            f"item Q(A, B) {{ {three}; alpha = (A: 1, B: 2); values = [«F:»2, «P:»1, «N:»0] }}",
            f"item Q(A, B) {{ {three}; q = [F: («A:»1, «B:»1), P: («A:»0, «B:»1)]\n"
            "  alpha = [«F:»(«A:»1, «B:»2), «P:»(«B:»3)] }",
            "rubric R(X, Y) { level F(Y, X) { alpha = («Y:»1, «X:»2) }; level N }",
            "rubric R(X, Y) { alpha = («X:»1, «Y:»2) }\n"
            "task T { item Q = R(«X:»B, «Y:»A) { alpha = («B:»1, «A:»2) } }",
            "item Q(A, B) { table { («A:»High | Low, «B:»_) -> [«Correct:»1, «Incorrect:»0] } }",
            "item Q(A, B) { alpha = («A:»1, «B:»2); beta = }",
            "item Q(A, B) { alpha = (1, 2, 3) }",
            "skill S(A) { states = [H, L]; beta = [1]; scale = 1 }",
        ]:
            with self.subTest(text):
                self.open(SKILLS + "".join(part.split("»")[-1] for part in text.split("«")))
                edits = [
                    {
                        "range": {"start": h["position"], "end": h["position"]},
                        "newText": f"«{h['label']}»",
                    }
                    for h in self.ask("inlayHint", range=WHOLE)
                ]
                self.assertEqual(edited(self.text, edits), SKILLS + text)

    def test_only_the_range_is_answered(self):
        self.open(SKILLS + "item Q(A, B) { alpha = (1, 2) }\nitem R(A, B) { alpha = (1, 2) }")
        hints = self.ask("inlayHint", range={**WHOLE, "start": {"line": 3, "character": 0}})
        self.assertEqual([hint["position"]["line"] for hint in hints], [3, 3])


class Navigation(ServerTest):
    def places(self, locations):
        return [
            (
                at["uri"].rsplit("/")[-1],
                at["range"]["start"]["line"],
                text_in(self.text_of(at["uri"]), at["range"]),
            )
            for at in locations
        ]

    def test_definitions(self):
        self.write(
            "part.pnet", "task T {\nskill C { states = [Up, Down] }\n}\nrubric R(P) {}\nlet E = 1"
        )
        for text, line, word in [
            ("item Q(‸T.C)", 0, "T"),
            ("item Q(T.C‸)", 1, "C"),
            ("item Q(T.C) { table { (‸Up) -> [1, 0] } }", 1, "Up"),
            ("item Q = ‸R(T.C)", 3, "R"),
            ("item Q = R(‸P: T.C)", 3, "P"),
            ("rule Own(alpha: scalar, beta: scalar) = ‸E", 4, "E"),
            ('import "pa‸rt.pnet"', 0, ""),
        ]:
            self.open(f'import "part.pnet"\n{text}')
            self.assertEqual(self.places(self.ask("definition")), [("part.pnet", line, word)])

    def test_references_run_through_every_model_and_bare_rubrics(self):
        self.write("skills.pnet", "skill A")
        self.write("other.pnet", 'import "skills.pnet"\nrubric R(A) {}\nitem Q = R')
        self.open('import "skills.pnet"\nitem Q(‸A) {\n alpha = (A: 1) }')
        uses = [("model.pnet", 1, "A"), ("model.pnet", 2, "A"), ("other.pnet", 2, "R")]
        for include, more in [(False, []), (True, [("skills.pnet", 0, "A")])]:
            found = self.ask("references", context={"includeDeclaration": include})
            self.assertEqual(self.places(found), uses + more)
        self.assertEqual(len(self.ask("documentHighlight")), 2)

    def test_symbols_as_a_list(self):
        self.open("skill Reading\ntask T { item Essay(Reading) }\nitem Half(")
        found = [(s["name"], s.get("containerName")) for s in self.ask("documentSymbol")]
        self.assertEqual(found, [("Reading", None), ("T", None), ("Essay", "T"), ("Half", None)])
        found = self.client.call("workspace/symbol", {"query": "t.ESy"})["result"]
        self.assertEqual([symbol["name"] for symbol in found], ["Essay"])


class OtherClients(ServerTest):
    capabilities = {
        "textDocument": {
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
            "hover": {"contentFormat": ["plaintext"]},
        }
    }

    def test_symbols_as_a_tree_and_hover_as_plain_text(self):
        self.open('task T { item ‸Q "Title" { level 1; level "Not so" } }')
        (item,) = self.ask("documentSymbol")[0]["children"]
        self.assertEqual((item["name"], item["detail"]), ("Q", "item: Title"))
        self.assertEqual([level["name"] for level in item["children"]], ["1", "Not so"])
        self.assertTrue(self.ask("hover")["contents"]["value"].startswith('item T.Q "Title"'))


class Formatting(ServerTest):
    def test_it_is_that_of_fmt(self):
        tidy = (EXAMPLES / "first.pnet").read_text(encoding="utf-8")
        for text in (tidy.replace(" = ", "=", 2), 'skill  A "😀"\r\n\r\n\r\nskill B\r\n', "skill A"):
            self.open(text)
            self.pnet("fmt", self.write("copy.pnet", text))
            self.assertEqual(edited(text, self.ask("formatting")), self.read("copy.pnet"))
        self.open(self.read("copy.pnet"))
        self.assertEqual(self.ask("formatting"), [])

    def test_a_file_with_syntax_errors_is_left_alone(self):
        self.open("skill   A(")
        self.assertIsNone(self.ask("formatting"))
