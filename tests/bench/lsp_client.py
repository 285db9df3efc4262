"""A bare client of the Language Server Protocol, for the benchmark and the protocol tests."""

import json
import os
import select
import subprocess
from pathlib import Path
from typing import Any, Optional, Union

Json = Any
PATIENCE = 60  # seconds


def frame(message: Json) -> bytes:
    body = message if isinstance(message, bytes) else json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def message(method: str, params: Json = None, **more: Json) -> Json:
    return {"jsonrpc": "2.0", "method": method, **({"params": params} if params else {}), **more}


def position(text: str, index: int) -> Json:
    before = text[:index].split("\n")
    units = len(before[-1].encode("utf-16-le", "surrogatepass")) // 2
    return {"line": len(before) - 1, "character": units}


class Client:
    def __init__(self, program: Union[str, Path], *options: str) -> None:
        self.process = subprocess.Popen(
            [program, "lsp", *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.unread = b""
        self.count = 0  # gives ids and versions
        self.diagnostics: dict[str, Json] = {}  # the latest, by URI
        self.others: list[Json] = []  # messages that are neither awaited nor diagnostics

    def send(self, data: bytes) -> None:
        self.input.write(data)
        self.input.flush()

    def read_more(self) -> None:
        ready = select.select([self.output], [], [], PATIENCE)[0]
        more = os.read(self.output.fileno(), 1 << 16) if ready else b""
        if not more:
            raise EOFError("the server has gone" if ready else "the server is silent")
        self.unread += more

    def receive(self) -> Json:
        while b"\r\n\r\n" not in self.unread:
            self.read_more()
        header, self.unread = self.unread.split(b"\r\n\r\n", 1)
        length = int(header.removeprefix(b"Content-Length: "))
        while len(self.unread) < length:
            self.read_more()
        received, self.unread = json.loads(self.unread[:length].decode()), self.unread[length:]
        if received.get("method") == "textDocument/publishDiagnostics":
            self.diagnostics[received["params"]["uri"]] = received["params"]["diagnostics"]
        return received

    def notify(self, method: str, params: Json = None) -> None:
        self.send(frame(message(method, params)))

    def call(self, method: str, params: Json = None) -> Json:
        """The whole response."""
        self.count += 1
        self.send(frame(message(method, params, id=self.count)))
        while (received := self.receive()).get("id") != self.count:
            if received.get("method") != "textDocument/publishDiagnostics":
                self.others.append(received)
        return received

    def initialize(self, root: Optional[Path] = None, capabilities: Json = None) -> Json:
        params = {"rootUri": root and root.as_uri(), "capabilities": capabilities or {}}
        result = self.call("initialize", params)["result"]
        self.notify("initialized")
        return result

    def sync(self, method: str, uri: str, document: Json, **params: Json) -> Json:
        """Sends a new version of a document, and returns that version's diagnostics."""
        self.count += 1
        document = {"uri": uri, "version": self.count, **document}
        self.notify(f"textDocument/{method}", {"textDocument": document, **params})
        while self.receive().get("params", {}).get("version") != self.count:
            pass
        return self.diagnostics[uri]

    def open(self, uri: str, text: str) -> Json:
        return self.sync("didOpen", uri, {"languageId": "pnet", "text": text})

    def change(self, uri: str, start: Json, end: Json, text: str) -> Json:
        change = {"range": {"start": start, "end": end}, "text": text}
        return self.sync("didChange", uri, {}, contentChanges=[change])

    def resident_kilobytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0])

    def wait(self) -> int:
        """Ends the input, and returns the exit status."""
        try:
            self.process.communicate(timeout=PATIENCE)
        finally:
            self.process.kill()
        return self.process.returncode

    def close(self) -> int:
        self.call("shutdown")
        self.notify("exit")
        return self.wait()
