"""pnet fmt on files. The layout itself is tested in tests/unit/format.c."""

import os
import shutil
import unittest

from support import CASES, ProgramTest

MESSY = "skill  A\nitem X( A ){beta=1. ;alpha = 2}   # why\n"
TIDY = "skill A\nitem X(A) { beta = 1.; alpha = 2 } # why\n"


class Fmt(ProgramTest):
    def test_rewrites_through_a_link_and_keeps_permissions(self):
        real = self.write("real/a.pnet", MESSY)
        real.chmod(0o640)
        (self.folder / "a.pnet").symlink_to(real)
        self.assertEqual(self.pnet("fmt", "a.pnet").stdout, "")
        self.assertEqual(self.read("real/a.pnet"), TIDY)
        self.assertTrue((self.folder / "a.pnet").is_symlink())
        self.assertEqual(real.stat().st_mode & 0o777, 0o640)
        self.assertEqual(os.listdir(real.parent), ["a.pnet"])

    def test_a_formatted_file_is_not_written(self):
        path = self.write("a.pnet", TIDY)
        os.utime(path, (0, 0))
        self.pnet("fmt", path)
        self.assertEqual(path.stat().st_mtime, 0)

    def test_check_lists_and_changes_nothing(self):
        self.write("a.pnet", MESSY)
        self.write("b.pnet", TIDY)
        self.assertEqual(
            self.pnet("fmt", "--check", "a.pnet", "b.pnet", status=1).stdout, "a.pnet\n"
        )
        self.assertEqual(self.read("a.pnet"), MESSY)
        self.pnet("fmt", "--check", "b.pnet")

    def test_filters_standard_input(self):
        self.assertEqual(self.pnet("fmt", "-", input=MESSY).stdout, TIDY)
        self.assertEqual(self.pnet("fmt", "-", input=TIDY).stdout, TIDY)
        self.assertEqual(self.pnet("fmt", "-", input="skill (", status=1).stdout, "")

    def test_syntax_errors_leave_that_file_alone(self):
        for broken in (b"skill  A {\n", b"item  X { beta = c(1) }\n", b"skill  \xe9\n", b"a\0"):
            path = self.write("bad.pnet", broken)
            self.write("a.pnet", MESSY)
            self.assertIn("bad.pnet:1:", self.pnet("fmt", "bad.pnet", "a.pnet", status=1).stderr)
            self.assertEqual(path.read_bytes(), broken)
            self.assertEqual(self.read("a.pnet"), TIDY)

    def test_other_errors_do_not_matter(self):
        run = self.pnet("fmt", "-", input='import  "lost"\nitem  X(Nobody)')
        self.assertEqual(run.stdout, 'import "lost"\nitem X(Nobody)\n')

    def test_a_sheet_is_never_touched(self):
        sheet = self.write("bank.csv", "ID , b\r\nQ1 , 1\r\n")
        self.write("a.pnet", 'for  row in "bank.csv"{item row.ID{beta=row.b}}')
        self.pnet("fmt", "a.pnet", "bank.csv", status=1)
        self.assertEqual(sheet.read_bytes(), b"ID , b\r\nQ1 , 1\r\n")
        tidy = 'for row in "bank.csv" { item row.ID { beta = row.b } }\n'
        self.assertEqual(self.read("a.pnet"), tidy)

    def test_a_missing_file_is_trouble_and_the_rest_are_done(self):
        self.write("a.pnet", MESSY)
        self.assertIn("lost.pnet", self.pnet("fmt", "lost.pnet", "a.pnet", status=2).stderr)
        self.assertEqual(self.read("a.pnet"), TIDY)

    @unittest.skipIf(os.geteuid() == 0, "root may write anything")
    def test_a_read_only_file_is_left_alone(self):
        self.write("a.pnet", MESSY).chmod(0o444)
        self.pnet("fmt", "a.pnet", status=2)
        self.assertEqual(self.read("a.pnet"), MESSY)

    def test_the_cases_keep_their_meaning_and_are_stable(self):
        shutil.copytree(CASES / "tables", self.folder / "tables")
        files = sorted((self.folder / "tables").rglob("*.pnet"))
        self.pnet("fmt", *files)
        self.pnet("fmt", "--check", *files)
        for model in (CASES / "tables").glob("*.pnet"):
            self.pnet("diff", model, self.folder / "tables" / model.name)
