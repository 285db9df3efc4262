"""What the tests of the program share."""

import csv
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PNET = os.environ.get("PNET", str(ROOT / "build" / "pnet"))
CASES = ROOT / "tests" / "cases"
EXAMPLES = ROOT / "examples"

# Other people's real files, which are not part of the project.
DATA = Path(os.environ.get("PNET_SHARED", ROOT.parent / "shared")) / "data"
needs_data = unittest.skipUnless(DATA.is_dir(), "../shared/data is absent")

# A sanitizer's finding must not pass for "the model has errors".
os.environ.setdefault("ASAN_OPTIONS", "exitcode=99")
os.environ.setdefault("UBSAN_OPTIONS", "exitcode=99")
SANITIZED = b"__asan_init" in Path(PNET).read_bytes()


def read_csv(text):
    return list(csv.reader(text.splitlines()))


def read_folder(folder):
    """The frames in an output folder, by node."""
    return {p.stem: read_csv(p.read_text(encoding="utf-8")) for p in Path(folder).glob("*.csv")}


def read_tables(path):
    """The frames in a .tables file, where each follows a line `== NODE`."""
    parts = re.split(r"^== (.*)\n", Path(path).read_text(encoding="utf-8"), flags=re.M)[1:]
    return {name: read_csv(text) for name, text in zip(parts[::2], parts[1::2])}


class ProgramTest(unittest.TestCase):
    """Each test has an empty folder, `self.folder`, in which pnet runs."""

    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="pnet-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def pnet(self, *arguments, status=0, **options):
        """Runs pnet, asserts its exit status, and returns the finished process."""
        options = {"cwd": self.folder, "timeout": 300, "encoding": "utf-8", **options}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        run = subprocess.run([PNET, *map(str, arguments)], **options)
        self.assertEqual(run.returncode, status, run.stderr)
        return run

    def build(self, model):
        """Builds a model into a new folder, and returns its frames."""
        out = tempfile.mkdtemp(dir=self.folder)
        self.pnet("build", model, "-o", out)
        return read_folder(out)

    def assertFrames(self, got, wanted, tolerance=1e-12, relative=None):
        """The same nodes, headers and labels, and numbers within the tolerance."""
        self.assertEqual(sorted(got), sorted(wanted))
        for name, frame in wanted.items():
            self.assertEqual(got[name][0], frame[0], name)
            self.assertEqual(list(map(len, got[name])), list(map(len, frame)), name)
            for got_row, row in zip(got[name][1:], frame[1:]):
                for a, b in zip(got_row, row):
                    if a != b:
                        small = relative and float(b) > 1e-300
                        delta = min(tolerance, relative * float(b)) if small else tolerance
                        self.assertAlmostEqual(float(a), float(b), delta=delta, msg=(name, row))
