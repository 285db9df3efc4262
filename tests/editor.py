"""Runs `pnet edit`, and talks to it as its page does."""

import http.client
import json
import os
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from support import PNET

# A model with numbers in every kind of place, and its sheet.
LAB = """\
group Rater { states = [Ann, Bob] }
let Severity = shared([Ann: 0, Bob: 0.2])

skill Design { grid = 11 }
skill Care(Design) { r2 = 0.5 }
skill Lucky { states = [Yes, No]; table { () -> ? }; allow = uncalibrated }

rubric Choice { guess = 0.2 }
for row in "bank.csv" { item row.ID = Choice(Design) row.Stem { alpha = row.a; beta = row.b } }

template Lab(Skill, Difficulty: 0) {
  item Solved(Skill) { ln_alpha = shared(0.2); beta = Difficulty }
  item Timed(Skill) { intercept = 2 * Difficulty + 1 }
  item Tidy(Lucky) { table { (Yes) -> [0.8, 0.2]; (No) -> ? }; allow = uncalibrated }
}
task Ramp = Lab(Design, -0.5)
task Lever = Lab(Care)

rubric Rated(P, Q) { states = [Good, Fair, Poor]; alpha = (shared(0.9), 1) }
item Essay = Rated(Design, Care) { shift = Severity[Rater] }
item Talk(Care) { beta = [Bob: 0.1, Ann: 0][Rater] }
"""
BANK = 'ID;Stem;a;b\r\nQ1;"One; two";1,2;"-0,5"\r\nQ2;Second;;0,25\r\nQ3;Third\r\n'


def state_home(test):
    """Where the test's editors keep unsaved changes, in place of the user's own folder."""
    if not hasattr(test, "state_home"):
        scratch = tempfile.TemporaryDirectory(prefix="pnet-state-")
        test.addCleanup(scratch.cleanup)
        test.state_home = Path(scratch.name)
    return test.state_home


class Editor:
    def __init__(self, test, *arguments, **environment):
        """Starts the editor in the test's folder; it is stopped when the test ends."""
        self.process = subprocess.Popen(
            [PNET, "edit", *map(str, arguments)],
            cwd=test.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env={**os.environ, "XDG_STATE_HOME": str(state_home(test)), **environment},
        )
        self.test, self.errors, self.seen = test, None, {}
        test.addCleanup(self.stop)
        self.address = self.process.stdout.readline().strip()
        self.url = urlsplit(self.address)

    def stop(self):
        """Returns what it wrote to standard error."""
        if self.errors is None:
            self.process.terminate()
            self.errors = self.process.communicate(timeout=30)[1]
            self.test.assertEqual(self.process.returncode, 0, self.errors)
        return self.errors

    def kill(self):
        """Ends it with no chance to tidy up."""
        self.process.kill()
        self.errors = self.process.communicate(timeout=30)[1]

    def request(self, method, path, body=None, headers=None):
        """The response, with its body in `text`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.url.port, timeout=30)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            response.text = response.read().decode()
            return response
        finally:
            connection.close()

    def post(self, request, **headers):
        body = json.dumps({**self.seen, **request})
        return self.request("POST", self.url.path + "api", body, headers)

    def ask(self, action, node="", **more):
        response = self.post({"action": action, "node": node, **more})
        self.test.assertEqual(response.status, 200, response.text)
        reply = json.loads(response.text)
        self.seen.update({key: reply[key] for key in ("revision", "reading") if key in reply})
        return reply

    def change(self, node, setting, value, **more):
        return self.ask("change", node, change={"setting": setting, "value": value, **more})
