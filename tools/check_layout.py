"""check_layout.py PNET FILE...: shows where models differ from the layout of `pnet fmt`.

A FILE is a .pnet file, or a Markdown file whose ```pnet blocks are models.
"""

import difflib
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Iterator

BLOCK = re.compile(r"^([ \t]*)```pnet\b[^\n]*\n(.*?)^\1```", re.M | re.S)


def models(path: Path) -> Iterator[tuple[str, str]]:
    """Each model's place and text."""
    text = path.read_bytes().decode()
    if path.suffix == ".pnet":
        yield str(path), text
        return
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(2)) + 1
        yield f"{path}:{line}", textwrap.dedent(block[2]) if block[1] else block[2]


def is_formatted(pnet: str, place: str, text: str) -> bool:
    run = subprocess.run([pnet, "fmt", "-"], input=text.encode(), capture_output=True)
    formatted = run.stdout.decode()
    if run.returncode != 0:
        print(f"{place} cannot be formatted:\n{run.stderr.decode()}", end="")
    else:
        lines = text.splitlines(keepends=True), formatted.splitlines(keepends=True)
        sys.stdout.writelines(difflib.unified_diff(*lines, place, "pnet fmt"))
    return run.returncode == 0 and formatted == text


def main(pnet: str, *paths: str) -> int:
    results = [is_formatted(pnet, *model) for path in paths for model in models(Path(path))]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
