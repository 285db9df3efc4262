"""Huge and hostile sources are accepted or refused clearly, in 2 GB of memory."""

import json
import resource
import unittest

from support import SANITIZED, ProgramTest


def cap_memory():
    if not SANITIZED:  # the sanitizer reserves terabytes of addresses
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


def repeat(count, line):
    return "".join(line.format(i=i, last=i - 1, next=i + 1) + "\n" for i in range(1, count + 1))


def names(count, prefix="S"):
    return ", ".join(f"{prefix}{i}" for i in range(1, count + 1))


class Limits(ProgramTest):
    def check(self, text, status):
        model = self.write("m.pnet", text)
        run = self.pnet("check", model, "--json", "-j2", status=status, preexec_fn=cap_memory)
        return json.loads(run.stdout)

    def accepts(self, text):
        self.assertEqual(self.check(text, 0), [])

    def refuses(self, text, code, words=""):
        found = self.check(text, 1)
        self.assertEqual([d["code"] for d in found], [code])
        self.assertIn(words, found[0]["message"])

    def test_long_chain_of_skills(self):
        self.accepts(repeat(200_000, "skill S{last}(S{i}) {{ r2 = 0.5 }}") + "skill S200000")

    def test_long_cycle(self):
        chain = repeat(50_000, "skill S{last}(S{i}) {{ r2 = 0.5 }}")
        self.refuses(chain + "skill S50000(S0) { r2 = 0.5 }", "cycle")

    def test_long_comment_and_string(self):
        self.accepts("# " + "x" * 20_000_000 + '\nskill A "' + "y" * 2_000_000 + '"')

    def test_nesting(self):
        self.accepts("let X = " + "(" * 200 + "1" + ")" * 200)
        for value in "(" * 200_000 + "1" + ")" * 200_000, "[" * 200_000, "-" * 200_000 + "1":
            self.refuses("let X = " + value, "limit", "200")
        self.refuses("let X = 1" + " + 1" * 201, "limit", "200")
        self.refuses("let X = 1" + " ^ 1" * 200_000, "limit", "200")
        self.assertLess(len(self.check("skill A " + "{" * 200_000, 1)), 3)

    def test_lets(self):
        deep = "(" * 150 + "L{last}" + ")" * 150
        self.accepts("let L0 = 1\n" + repeat(199, "let L{i} = " + deep) + "skill A { beta = L199 }")
        self.accepts("let L0 = 0\n" + repeat(100, "let L{i} = L{last} + L{last}"))
        self.refuses("let L0 = 1\n" + repeat(1000, "let L{i} = L{last}"), "limit", "200")
        self.refuses(repeat(100_000, "let L{last} = L{i}") + "let L100000 = 1", "limit", "200")
        doubling = "let L0 = 0\n" + repeat(100, "let L{i} = [L{last}, L{last}]")
        self.refuses(doubling + "skill A { beta = L100 }", "shape")

    def test_imports(self):
        for i in range(1, 202):
            self.write(f"{i}.pnet", f'import "{i + 1}.pnet"\nimport "m.pnet"\n' * (i < 201))
        self.accepts('import "2.pnet"')
        self.refuses('import "1.pnet"', "limit", "200")
        self.refuses('import "/dev/zero"', "import", "not a plain file")

    def test_sizes(self):
        skills = repeat(64, "skill S{i}")
        self.refuses(skills + f"item X({names(64)})", "limit", "100 million")
        self.refuses(skills + repeat(30, f"item X{{i}}({names(16)})"), "limit", "2 billion")
        self.accepts(f"skill A {{ states = [{names(1000)}] }}")
        self.refuses(f"skill A {{ states = [{names(1001)}] }}", "limit", "1000")
        self.refuses("skill A {\n" + repeat(1001, "level S{i}") + "}", "limit", "1000")

    def test_nested_loops_are_refused_before_they_take_memory(self):
        self.write("s.csv", "ID\n" + repeat(4000, "Q{i}"))
        items = 'for b in "s.csv" { item b.ID(A) }'
        lists = "".join(f"for x{k} in Names {{ " for k in range(8))
        for text in [
            f'for a in "s.csv" {{ task a.ID {{ {items} }} }}',
            f'template T {{ {items} }}\nfor a in "s.csv" {{ task a.ID = T }}',
            f"let Names = [{names(100)}]\n{lists} item x7(A) {'}' * 8}",
            f"let Names = [{names(100)}]\n{lists} {'}' * 8}",
        ]:
            self.refuses("skill A\n" + text, "limit")

    def test_a_wide_sheet_of_short_rows(self):
        self.write("s.csv", "ID, " + names(20_000) + "\n" + repeat(20_000, "Q{i},"))
        self.refuses('skill A\nfor row in "s.csv" { item row.ID(A) }', "limit", "cells")

    @unittest.skipIf(SANITIZED, "without the cap it would fill all the memory")
    def test_arguments_that_are_copied_many_times(self):
        self.write("s.csv", "ID\n" + repeat(50_000, "Q{i}"))
        template = 'template T(Big) { for row in "s.csv" { item row.ID(A) { beta = Big } } }'
        self.refuses(f"skill A\n{template}\ntask U = T([{'1, ' * 50_000}])", "limit", "memory")

    def test_source_size(self):
        with open(self.folder / "large.pnet", "wb") as file:
            file.truncate(257 << 20)
        self.refuses('import "large.pnet"', "limit", "256 MB")
        self.assertIn("256 MB", self.pnet("check", "large.pnet", status=1).stderr)

    def test_bytes_that_are_not_text(self):
        self.refuses("skill A\n# " + "\0" * 1_000_000, "encoding", "NUL")
        self.refuses("skill A".encode("utf-16"), "encoding", "NUL")
        self.refuses("skill Größe".encode("latin-1"), "encoding", "UTF-8")
        self.refuses("# all one comment\rskill A\r", "encoding", "carriage return")

    def test_many_misspelt_names(self):
        text = repeat(50_000, "skill Skill{i}; item I{i}(Skll{i})").replace("\n", ";")
        found = self.check(text, 1)
        self.assertEqual(len(found), 50_000)
        self.assertEqual(found[0]["hint"], "did you mean 'Skill1'?")
