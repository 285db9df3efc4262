"""Completion, in files that are half typed."""

from lsp_support import ServerTest, edited

HEAD = """skill A { states = [Hi, Lo] }
skill B { states = ["Very good", Fair, 0] }
rubric R(P, S) { level Top(S); level Mid; level None }
rule Own(alpha: scalar, beta: scalar) = sum(theta)
task T { skill C; item D(C) }
"""
ITEM = "item Q(A, B) {\n  states = [Full, Part, None]\n  "
RULES = "Compensatory Conjunctive Disjunctive OffsetConjunctive OffsetDisjunctive Inhibitor Own"


class Completion(ServerTest):
    def labels(self, text):
        self.open(text)
        return [item["label"].replace(" ", "~") for item in self.ask("completion")["items"]]

    def assertOffers(self, cases):
        """With nothing after the cursor, with closing brackets, and with more declarations."""
        for text, wanted in cases:
            openers = []
            for sign in text:
                openers = (
                    openers + [sign] if sign in "([{" else openers[: -1 if sign in ")]}" else None]
                )
            closers = "".join({"(": ")", "[": "]", "{": "\n}"}[sign] for sign in reversed(openers))
            for rest in ("", closers, '\n}\nlet Z = "z"\n', '\nlet Z = "z"\n'):
                with self.subTest(text + "‸" + rest):
                    self.assertEqual(self.labels(HEAD + text + "‸" + rest), wanted.split())

    def accept(self, text, label):
        self.open(text)
        (item,) = (i for i in self.ask("completion")["items"] if i["label"] == label)
        return edited(self.text, [item["textEdit"]])

    def test_first_words(self):
        self.assertOffers(
            [
                ("sk", "item skill group for rubric task template let rule import model"),
                ("model M { ", "missing prior_weight description calibration"),
                ("task U {\n", "item skill group for labels description"),
                (ITEM + "level Full { beta = 1; ", "rule alpha ln_alpha threshold description"),
            ]
        )
        offered = set(self.labels(HEAD + ITEM + "ln_alpha = 0\n  be‸\n}"))
        self.assertLessEqual({"beta", "link", "column", "level", "table"}, offered)
        self.assertFalse({"states", "alpha", "ln_alpha"} & offered)

    def test_values(self):
        self.assertOffers(
            [
                (ITEM + "rule = ", RULES),
                (ITEM + "rule = [Own, Con", RULES),
                (ITEM + "rule = [", "Full Part " + RULES),
                (
                    ITEM + "link = gr",
                    "partialCredit gradedResponse normalLink masteryLink directLink",
                ),
                (ITEM + "fixed = alpha, ", "alpha beta scale guess slip shift table all"),
                ("let E = -1\nlet L = [X, Y]\nitem Q { beta = ", "E"),
                ("let E = -1\nlet L = [X, Y]\nitem Q { states = ", "L"),
                (ITEM + "beta = 0.", ""),
                (ITEM + "# alpha = (", ""),
                (ITEM + 'description = "alpha = ', ""),
            ]
        )

    def test_parents_in_parentheses_and_steps_in_brackets(self):
        self.assertOffers(
            [
                (ITEM + "alpha = (", "A B"),
                (ITEM + "alpha = (A: 1,\n    ", "B"),
                (ITEM + "alpha = (A: ", ""),
                (ITEM + "beta = [", "Full Part"),
                (ITEM + "beta = [Part: 1, ", "Full"),
                (ITEM + "values = [", "Full Part None"),
                (ITEM + "q = [Full: (1, 1), Part: (0, 1)]\n  alpha = [Part: (", "B"),
                (ITEM + "level Full(B) { alpha = (", "B"),
                (ITEM + "level Full(", "A B"),
                (ITEM + "level ", "Full Part None"),
                (ITEM + "rule = Inhibitor; threshold = (B: ", '"Very~good" Fair'),
                ("item Q = R(B, T.C) { alpha = (", "B T.C"),
                ("item Q = R(B, T.C) { alpha = (T.C: 1, ", "B"),
                ("item Q = R(B, A) { beta = [", "Top Mid"),
                ("rubric Unused(X, Y) { states = [U, V, W]; beta = [V: (", "X Y"),
                ("skill N(A) { beta = [", ""),
            ]
        )

    def test_an_open_bracket_does_not_hide_the_lines_below(self):
        text = "item Q(A) {\n  beta = [‸\n  states = [Full, Part, None]\n}"
        self.assertEqual(self.labels(HEAD + text), ["Full", "Part"])

    def test_patterns(self):
        table = ITEM + "table {\n    (Hi, 0) -> [1, 0, 0]\n    "
        self.assertOffers(
            [
                (table + "(", "Hi Lo _ A B"),
                (table + "(Hi, ", '"Very~good" Fair 0 _'),
                (table + "(Hi, Fair | ", '"Very~good" Fair 0'),
                (table + "(B: Fair, A: ", "Hi Lo _"),
                (table + "(B: Fair, ", "A"),
                (table + "(_, _) -> [", "Full Part None"),
            ]
        )

    def test_declarations(self):
        self.assertOffers(
            [
                ("item Q(", "A B T.C T.D"),
                ("item Q(A, T.", "A B T.C T.D"),
                ("task U {\n  skill E\n  item F(", "E A B T.C T.D"),
                ("item Q = ", "R"),
                ("item Q = R(", "P S A B T.C T.D"),
                ("item Q = R(P: A, ", "S"),
                ("item ", ""),
                ("rule Two(alpha: ", "vector scalar"),
            ]
        )

    def test_what_is_inserted(self):
        for before, label, after in [
            ('item Q(A) "😀" { al‸ }', "alpha", 'item Q(A) "😀" { alpha =  }'),
            ("item Q(A) { al‸ = 1 }", "alpha", "item Q(A) { alpha = 1 }"),
            ("item Q(A) { alpha = (‸) }", "A", "item Q(A) { alpha = (A: ) }"),
            ("item Q(T.‸)", "T.C", "item Q(T.C)"),
            (
                'item Q(B) { table { ("Very g‸") } }',
                '"Very good"',
                'item Q(B) { table { ("Very good") } }',
            ),
        ]:
            self.assertEqual(self.accept(HEAD + before, label), HEAD + after)

    def test_imports(self):
        self.write("parts/skills.pnet", "")
        self.write("parts/notes.txt", "")
        self.assertEqual(self.accept('import "pa‸"', "parts"), 'import "parts/"')
        self.assertEqual(self.labels('import "parts/‸'), ["skills.pnet"])

    def test_a_long_list_is_cut_but_holds_what_was_begun(self):
        labels = self.labels("".join(f"skill S{i}\n" for i in range(3000)) + "item Q(s299‸")
        self.assertIn("S2999", labels)
        self.assertLessEqual(len(labels), 1000)
        self.assertTrue(self.ask("completion")["isIncomplete"])
