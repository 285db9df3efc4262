"""The editor's answer to a slider, and the report, on Physics Playground."""

import json
import os
import shutil
import socket
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness import PNET, TABLES, Job, build_job, ratio, remove, run_once, seconds

ROUNDS, MOVES = 15, 10


class Page:
    """Asks as the page does, over one connection, with little of Python on the clock."""

    def __init__(self, address: str) -> None:
        self.url = urlsplit(address)
        self.socket = socket.create_connection(("127.0.0.1", self.url.port or 80))
        self.seen: dict[str, int] = {}
        self.ask({"action": "view"})

    def ask(self, request: dict[str, Any]) -> float:
        """The time from the request's first byte to the reply's last."""
        body = json.dumps({**request, **self.seen})
        head = f"POST {self.url.path}api HTTP/1.1\r\nHost: {self.url.netloc}\r\n"
        start = time.perf_counter()
        self.socket.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        with self.socket.makefile("rb") as stream:
            headers = list(iter(stream.readline, b"\r\n"))
            text = stream.read(
                next(int(h[15:]) for h in headers if h.startswith(b"Content-Length:"))
            )
        elapsed = time.perf_counter() - start
        reply = json.loads(text)
        if reply["revision"] == self.seen.get("revision"):
            raise RuntimeError(f"the editor did not do {request}")
        self.seen = {key: reply[key] for key in ("revision", "reading")}
        return elapsed

    def move(self, value: float) -> float:
        change = {"setting": "beta", "step": 0, "value": value}
        return self.ask(
            {"action": "change", "node": "Tricks.Duration", "change": change, "merge": True}
        )


def time_slider(folder: Path, model: Path) -> None:
    with subprocess.Popen(
        [PNET, "edit", model, "--no-open"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env={**os.environ, "XDG_STATE_HOME": str(folder)},
    ) as editor:
        try:
            assert editor.stdout
            page = Page(editor.stdout.readline().strip())
            moves, checks = [], []
            for _ in range(ROUNDS):
                moves += [page.move(i / 20) for i in range(MOVES)]
                checks.append(run_once(Job([PNET, "check", model])))
        finally:
            editor.terminate()
    ratio(
        "physics: a slider move / check",
        statistics.median(moves),
        statistics.median(checks),
        "<= 1",
    )


def time_report(folder: Path, model: Path) -> None:
    """With no PATH there is no Graphviz. Starting `env` counts against the report."""
    page = folder / "report.html"
    command = [str(PNET), "report", str(model), "-o", str(page)]
    alone, whole, build = seconds(
        Job(["env", "PATH=/nonexistent", *command], lambda: remove(page)),
        Job(command, lambda: remove(page)),
        build_job(model, folder / "view-tables"),
        runs=ROUNDS,
    )
    ratio("physics: report without Graphviz / build", alone, build, "<= 10")
    if shutil.which("dot"):
        ratio("physics: report with Graphviz / build", whole, build)


def run(folder: Path) -> None:
    model = Path(shutil.copy(TABLES / "physics.pnet", folder / "view.pnet"))
    time_slider(folder, model)
    time_report(folder, model)
