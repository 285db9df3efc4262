"""What the language server's tests share. In their texts, ‸ marks the cursor."""

from pathlib import Path
from urllib.parse import unquote

from bench.lsp_client import Client, position
from support import PNET, ProgramTest

WHOLE = {"start": {"line": 0, "character": 0}, "end": {"line": 10**6, "character": 0}}


def index_of(text, place):
    lines = text.split("\n")
    line = lines[place["line"]].encode("utf-16-le")[: 2 * place["character"]].decode("utf-16-le")
    return sum(len(above) + 1 for above in lines[: place["line"]]) + len(line)


def text_in(text, span):
    return text[index_of(text, span["start"]) : index_of(text, span["end"])]


def edited(text, edits):
    for edit in sorted(edits, key=lambda e: -index_of(text, e["range"]["start"])):
        start, end = (index_of(text, edit["range"][side]) for side in ("start", "end"))
        text = text[:start] + edit["newText"] + text[end:]
    return text


class ServerTest(ProgramTest):
    """Each test has a server, whose workspace is the test's folder and which must end well."""

    capabilities = {}

    def setUp(self):
        super().setUp()
        self.client = Client(PNET)
        self.addCleanup(lambda: self.assertEqual(self.client.close(), 0))
        self.client.initialize(self.folder, self.capabilities)
        self.texts = {}

    def uri(self, name="model.pnet"):
        return (self.folder / name).as_uri()

    def text_of(self, uri):
        return self.texts.get(uri) or Path(unquote(uri[len("file://") :])).read_bytes().decode()

    def open(self, text, name="model.pnet"):
        """Gives the server an unsaved text, and returns its diagnostics."""
        self.at = {"textDocument": {"uri": self.uri(name)}}
        self.at["position"] = position(text, max(text.find("‸"), 0))
        self.text = self.texts[self.uri(name)] = text.replace("‸", "")
        return self.client.open(self.uri(name), self.text)

    def call(self, method, **params):
        return self.client.call(f"textDocument/{method}", {**self.at, **params})

    def ask(self, method, **params):
        response = self.call(method, **params)
        self.assertNotIn("error", response)
        return response["result"]

    def codes(self, name="model.pnet"):
        """The codes of a file's diagnostics, once the server has caught up."""
        self.client.call("workspace/symbol", {"query": "?"})
        return [d["code"] for d in self.client.diagnostics.get(self.uri(name), [])]
