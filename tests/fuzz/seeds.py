"""Fills a folder with small inputs for a fuzzer to start from: seeds.py TARGET FOLDER"""

import hashlib
import re
import sys
from pathlib import Path

from support import CASES, EXAMPLES


def pnet():
    """Each case and example, and each of their declarations after a few that they lean on."""
    head = "skill A\nskill B\nlet S = [Full, Partial, None]\n"
    for path in [*CASES.rglob("*.pnet"), *EXAMPLES.glob("*.pnet")]:
        text = re.sub(r" *#!.*", "", path.read_text(encoding="utf-8"))
        if len(text) < 3000:
            yield text
            yield from (head + part for part in re.split(r"\n(?=\w)", text))


if __name__ == "__main__":
    target, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for seed in globals()[target]():
        data = seed if isinstance(seed, bytes) else seed.encode()
        (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)
