"""The built library as a linker and a reader of the docs meet it."""

import os
import re
import subprocess
from pathlib import Path

from support import EXAMPLES, PNET, ROOT, ProgramTest

BUILD = Path(PNET).parent
HEADER = ROOT / "api" / "pnet.h"


def output(*command, **options):
    options["env"] = {name: value for name, value in os.environ.items() if name[:4] != "MAKE"}
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


class Library(ProgramTest):
    def test_it_exports_just_what_the_header_declares(self):
        code = re.sub("//.*", "", HEADER.read_text())
        declared = sorted(set(re.findall(r"\b(pnet_\w+)\(", code)))
        for options in ("-g", "libpnet.a"), ("-D", "libpnet.so"):
            names = output("nm", "--defined-only", *options, cwd=BUILD / "lib")
            self.assertEqual(sorted(re.findall(r"^\w+ \w (\S+)$", names, re.M)), declared)

    def test_the_header_is_c99_and_cpp(self):
        strict = "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"
        self.assertEqual(output("gcc", "-std=c99", *strict, "-x", "c", HEADER), "")
        self.assertEqual(output("g++", "-std=c++11", *strict, "-x", "c++", HEADER), "")

    def test_the_example_of_the_docs_runs_on_an_installed_library(self):
        prefix = self.folder / "prefix"
        output("make", "install", f"BUILD={BUILD}", f"PREFIX={prefix}", cwd=ROOT)
        page = (ROOT / "docs" / "library.md").read_text()
        source, printed = re.search(r"```c\n(.*?)```.*?```text\n(.*?)```", page, re.S).groups()
        self.write("score.c", source)
        self.write("first.pnet", (EXAMPLES / "first.pnet").read_bytes())
        paths = f"export PKG_CONFIG_PATH={prefix}/lib/pkgconfig LD_LIBRARY_PATH={prefix}/lib"
        for options in "", "--static":
            build = f"cc -Wall -Werror score.c $(pkg-config --cflags --libs {options} pnet)"
            ran = output("sh", "-ec", f"{paths}; {build}; ./a.out", cwd=self.folder)
            self.assertEqual(ran, printed)
            for shared in prefix.glob("lib/libpnet.so*"):
                shared.unlink()
        output("make", "uninstall", f"PREFIX={prefix}", cwd=ROOT)
        self.assertEqual([path for path in prefix.rglob("*") if not path.is_dir()], [])
