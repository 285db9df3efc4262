"""What the tests of pnet import share."""

import json

from support import ProgramTest


class ImportTest(ProgramTest):
    def imported(self, *arguments):
        """Imports into imported.pnet, which must be formatted, with no warning but uncalibrated.

        Returns the finished process, with the text as `source`."""
        run = self.pnet("import", *arguments, "-o", "imported.pnet", "--force")
        found = json.loads(self.pnet("check", "--json", "imported.pnet").stdout)
        self.assertEqual([d for d in found if d["code"] != "uncalibrated"], [])
        self.pnet("fmt", "--check", "imported.pnet")
        run.source = self.read("imported.pnet")
        return run

    def refused(self, pattern, *arguments, status=1):
        run = self.pnet("import", *arguments, "-o", "refused.pnet", status=status)
        self.assertRegex(run.stderr, pattern)
        self.assertFalse((self.folder / "refused.pnet").exists())
