"""The package from a git URL. All other tests use it as it is installed from its wheel."""

import os
import shutil
import subprocess
import sys
import unittest

from support import EXAMPLES, ROOT, ProgramTest


class Install(ProgramTest):
    @unittest.skipUnless((ROOT / ".git").exists(), "this is not a git checkout")
    def test_git_url(self):
        env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
        env.update(CFLAGS="-O0", PYTHONPATH="site")

        def run(*command):
            done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            return done.stdout

        run("git", "clone", "--quiet", ROOT.as_uri(), "clone")
        url = f"git+{(self.folder / 'clone').as_uri()}#subdirectory=api/python"
        offline = "--no-index", "--no-deps", "--no-build-isolation"
        run(sys.executable, "-m", "pip", "install", *offline, "--target", "site", url)
        shutil.rmtree(self.folder / "clone")
        shutil.copy(EXAMPLES / "first.pnet", self.folder)
        script = "m = pnet.load('first.pnet'); print(pnet.__file__, m.score(m.simulate(5)).shape)"
        printed = run(sys.executable, "-c", f"import pnet; {script}")
        self.assertEqual(printed, f"{self.folder}/site/pnet/__init__.py (5, 17)\n")
