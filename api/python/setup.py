"""Has the project's Makefile build the library, and puts it inside the package."""

import re
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parents[2]
VERSION = re.findall(r"^VERSION := (.*)", (ROOT / "Makefile").read_text(), re.M)[0]


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        target = Path(self.build_lib, "pnet", "libpnet.so").resolve()
        subprocess.run(["make", "-C", ROOT, "bundle-library", f"BUNDLED={target}"], check=True)


scratch = tempfile.mkdtemp()  # so that nothing is built among the sources
try:
    setup(
        version=VERSION,
        cmdclass={"build_py": BuildWithLibrary},
        options={
            "bdist_wheel": {"plat_name": sysconfig.get_platform()},  # but for any Python 3
            "build": {"build_base": scratch},
        },
    )
finally:
    shutil.rmtree(scratch)
