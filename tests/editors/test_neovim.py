"""The server under a client that is not ours: headless Neovim plays session.lua."""

import json
import os
import subprocess
from pathlib import Path

from support import PNET, ROOT, ProgramTest

MAIN = 'skill Reading\nskill Method\nimport "parts ü/items.pnet"\n'
BEFORE = """item Essay(Reading, Method) "😀" { alpha = [1.2, 0.8]
  states = [Full, Partial, None]
}
"""
AFTER = """item Essay(Lësen, Method) "😀" {
  alpha = (1.2, 0.8)
  states = [Full, Partial, None]
  beta = [Full: 1, Partial: 0]
}
"""


class Neovim(ProgramTest):
    def test_a_session(self):
        self.write("main.pnet", MAIN)
        self.write("parts ü/items.pnet", BEFORE)
        self.write("bank.pnet", 'for row in "bank.csv" { skill row.ID { beta = row.b } }\n')
        self.write("bank.csv", "ID,b\nQ1,Unknown\n")
        homes = {
            f"XDG_{kind}_HOME": str(self.folder / ".home")
            for kind in ("CACHE", "CONFIG", "DATA", "STATE")
        }
        environment = {**os.environ, **homes, "PATH": f"{Path(PNET).parent}:{os.environ['PATH']}"}
        command = [os.environ.get("NVIM", "nvim"), "--headless", "-n", "-i", "NONE"]
        command += ["--cmd", f"set runtimepath^={ROOT}/editors/vim"]
        command += ["-S", Path(__file__).with_name("session.lua")]
        subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=120,
        )

        seen = json.loads(self.read("seen.json"))
        self.assertIsNone(seen.get("failure"))
        self.assertIn("beta = 1", seen.pop("hover"))
        self.assertEqual(
            seen,
            {
                "underlined": "[1.2, 0.8]",
                "completions": ["Full", "Partial"],
                "hints": ["Reading:", "Method:"],
                "symbols": ["Essay"],
                "references": 2,
                "definition": "Lësen",
                "echo": "bank.csv:2:",
                "status": 0,
            },
        )
        self.assertEqual(self.read("parts ü/items.pnet"), AFTER)
        self.assertEqual(self.read("main.pnet"), MAIN.replace("Reading", "Lësen"))
