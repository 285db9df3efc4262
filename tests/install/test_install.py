"""Each way to install gives a pnet that works from another folder, with its sources gone."""

import os
import shutil
import subprocess
import unittest

from support import EXAMPLES, ROOT, ProgramTest

FAST = "CFLAGS=-O0"


class Install(ProgramTest):
    def run_in(self, folder, *command):
        env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
        run = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stdout + run.stderr

    def check_installed(self, prefix):
        work = self.write("elsewhere/m.pnet", (EXAMPLES / "first.pnet").read_bytes()).parent
        self.run_in(work, prefix / "bin" / "pnet", "build", "m.pnet")
        self.assertIn("Medium,Medium,0.2304", self.read("elsewhere/cpt/Proof.csv"))
        manual = self.run_in(work, "man", "--warnings", "-M", prefix / "share" / "man", "pnet")
        self.assertIn("pnet build MODEL", manual)
        self.assertNotIn("warning:", manual)

    def complete(self, script, *words):
        call = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _pnet pnet "${@: -1}" "${@: -2:1}"'
        program = f'source "$0"; {call}; echo "${{COMPREPLY[@]}}"'
        return self.run_in(self.folder, "bash", "-c", program, script, "pnet", *words).split()

    @unittest.skipUnless((ROOT / ".git").exists(), "this is not a git checkout")
    def test_clone(self):
        clone, stage = self.folder / "clone", self.folder / "stage area"
        self.run_in(self.folder, "git", "clone", "--quiet", ROOT.as_uri(), clone)
        self.run_in(clone, "make", "install", FAST, "PREFIX=/opt/x", f"DESTDIR={stage}")
        shutil.rmtree(clone)
        self.check_installed(stage / "opt" / "x")

        bash = stage / "opt/x/share/bash-completion/completions/pnet"
        self.assertEqual(self.complete(bash, "bu"), ["build"])
        self.assertEqual(self.complete(bash, "build", "--fo"), ["--format", "--force"])
        self.assertEqual(self.complete(bash, "build", "--format", "csv,js"), ["csv,json"])
        self.assertEqual(self.complete(bash, "explain", "shap"), ["shape"])
        self.run_in(self.folder, "zsh", "-n", stage / "opt/x/share/zsh/site-functions/_pnet")

    def test_package_from_the_source_archive(self):
        self.run_in(ROOT, "make", "dist", f"BUILD={self.folder}")
        shutil.unpack_archive(next(self.folder.glob("*.tar.gz")), self.folder / "source")
        source = next((self.folder / "source").iterdir())
        self.run_in(source, "make", "deb", FAST)
        package = shutil.move(next(source.glob("build/*.deb")), self.folder)
        shutil.rmtree(source)
        depends = self.run_in(self.folder, "dpkg-deb", "--field", package, "Depends")
        for library in "libglib2.0", "libgsl", "libsleef", "libcsv", "libmicrohttpd":
            self.assertIn(library, depends)
        self.run_in(self.folder, "dpkg-deb", "--extract", package, "root")
        self.check_installed(self.folder / "root" / "usr")
