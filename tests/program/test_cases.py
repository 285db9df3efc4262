"""The cases under tests/cases, which carry their expectations.

A model in tables/ must build the frames of the .tables file beside it. In diagnostics/, a comment
`#! SEVERITY WORD...` marks the one message due on its line, and words that it must hold.
"""

import json

from support import CASES, ProgramTest, read_tables


class Cases(ProgramTest):
    def test_tables(self):
        for case in sorted((CASES / "tables").glob("*.pnet")):
            with self.subTest(case.name):
                relative = 1e-9 if b"relative" in case.read_bytes().split(b"\n")[0] else None
                wanted = read_tables(case.with_suffix(".tables"))
                self.assertFrames(self.build(case), wanted, relative=relative)

    def test_diagnostics(self):
        for case in sorted((CASES / "diagnostics").glob("*.pnet")):
            with self.subTest(case.name):
                self.check_marks(case)

    def test_corners(self):
        head = "skill A; skill B; skill C; let S = [F, P, N]\n"
        for line in (CASES / "corners.txt").read_text(encoding="utf-8").splitlines()[2:]:
            verdict, text = line.split(maxsplit=1)
            wanted = [] if verdict == "ok" else [verdict]
            with self.subTest(text):
                model = self.write("corner.pnet", head + text)
                status = int(verdict == "error")
                found = json.loads(self.pnet("check", "--json", model, status=status).stdout)
                self.assertEqual([d["severity"] for d in found], wanted, found)

    def check_marks(self, case):
        lines = [line.partition("#!") for line in case.read_text(encoding="utf-8").split("\n")]
        marks = {number: mark.split() for number, (_, _, mark) in enumerate(lines, 1) if mark}
        model = self.write(case.name, "\n".join(code for code, _, _ in lines))
        status = int(any(mark[0] == "error" for mark in marks.values()))
        found = json.loads(self.pnet("check", "--json", model, status=status).stdout)
        self.assertEqual(
            [(d["line"], d["severity"]) for d in found],
            [(number, mark[0]) for number, mark in marks.items()],
            "\n".join(f"{d['line']}: {d['message']}" for d in found),
        )
        for d in found:
            for word in marks[d["line"]][1:]:
                self.assertIn(word, f"{d['code']} {d['message']} {d['hint']}", f"line {d['line']}")
