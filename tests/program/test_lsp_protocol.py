"""The language server's side of the protocol: framing, life cycle, positions, URIs, memory."""

import random
import unittest

from bench.lsp_client import Client, frame, message, position
from lsp_support import WHOLE, ServerTest, edited, text_in
from support import CASES, EXAMPLES, PNET, SANITIZED


class LifeCycle(unittest.TestCase):
    def test_requests_need_initialize_and_end_at_shutdown(self):
        client = Client(PNET, "--stdio")
        client.notify("textDocument/didOpen", {"textDocument": {"uri": "untitled:1", "text": "?"}})
        self.assertEqual(client.call("workspace/symbol")["error"]["code"], -32002)
        self.assertEqual(client.initialize()["capabilities"]["positionEncoding"], "utf-16")
        self.assertEqual(client.call("initialize")["error"]["code"], -32600)
        self.assertIsNone(client.call("shutdown")["result"])
        self.assertEqual(client.call("workspace/symbol")["error"]["code"], -32600)
        self.assertEqual(client.diagnostics, {})
        client.notify("exit")
        self.assertEqual(client.process.wait(60), 0)
        client.wait()

    def test_leaving_without_shutdown_is_status_1(self):
        for last in (frame(message("exit")), b"", b"Content-Length: 90\r\n\r\n{"):
            client = Client(PNET)
            client.initialize()
            client.send(last)
            self.assertEqual(client.wait(), 1)

    def test_files_are_watched_where_the_client_can(self):
        client = Client(PNET)
        client.initialize(
            None, {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
        )
        request = client.receive()
        options = request["params"]["registrations"][0]["registerOptions"]
        patterns = [watcher["globPattern"] for watcher in options["watchers"]]
        self.assertEqual(patterns, ["**/*.pnet", "**/*.{csv,tsv,txt,CSV,TSV,TXT}"])
        client.send(frame({"jsonrpc": "2.0", "id": request["id"], "result": None}))
        self.assertEqual((client.close(), client.others), (0, []))


class Messages(ServerTest):
    def errors_after(self, data):
        self.client.others.clear()
        self.client.send(data)
        self.assertEqual(self.client.call("workspace/symbol", {"query": "?"})["result"], [])
        return [(m["id"], m["error"]["code"]) for m in self.client.others]

    def test_a_malformed_message_gets_one_error(self):
        for data, error in [
            (frame(b"{not json"), (None, -32700)),
            (frame(b""), (None, -32700)),
            (frame(b'"\xff"'), (None, -32700)),
            (frame(b'"\\'), (None, -32700)),
            (frame(b"[" * 50000), (None, -32700)),
            (frame([]), (None, -32600)),
            (frame(7), (None, -32600)),
            (frame({"jsonrpc": "2.0", "id": "a"}), ("a", -32600)),
            (frame({"id": "b", "method": "shutdown"}), ("b", -32600)),
            (frame(message(3, id="c")), ("c", -32600)),
            (frame(message("shutdown", id=[])), (None, -32600)),
            (frame(message("no/such", id="d")), ("d", -32601)),
            (frame(message("$/no", id="e")), ("e", -32601)),
            (frame(message("textDocument/hover", [1], id="f")), ("f", -32602)),
            (b"Content-Type: text\r\n\r\n{}", (None, -32700)),
            (b"Content-Length: many\r\n\r\n{}", (None, -32700)),
            (b"Content-Length: -2\r\n\r\n{}", (None, -32700)),
            (b"Content-Length: " + b"9" * 30 + b"\r\n\r\n{}", (None, -32700)),
            (b'Content-Length: 3\r\n\r\n{"a": 1}', (None, -32700)),
            (b"\0x" * 100000, (None, -32700)),
        ]:
            with self.subTest(data[:40]):
                self.assertEqual(self.errors_after(data), [error])

    def test_headers_in_any_order_case_and_pieces(self):
        body = frame(message("no/such", id="é")).split(b"\r\n\r\n")[1]
        kind = b"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\n"
        for header in (
            kind + b"content-length:%d\r\n\r\n",
            b"Content-Length: %d\r\n" + kind + b"\r\n",
        ):
            for byte in header % len(body) + body:
                self.client.send(bytes([byte]))
            self.assertEqual(self.client.receive()["id"], "é")

    def test_bad_parameters_change_nothing(self):
        self.open("skill ‸A\n")
        for place in (None, {"line": -1, "character": 0}, {"line": "0", "character": 0}):
            self.assertEqual(self.call("hover", position=place)["error"]["code"], -32602)
        gone = {"uri": self.uri("gone.pnet")}
        self.assertIn("cannot be read", self.call("hover", textDocument=gone)["error"]["message"])
        changes = [{"text": "?"}, {"range": 1, "text": ""}]
        self.client.notify("textDocument/didChange", {**self.at, "contentChanges": changes})
        self.client.notify("no/such")
        self.assertIn("skill A", self.ask("hover")["contents"]["value"])
        self.assertEqual([m["method"] for m in self.client.others], ["window/logMessage"])
        self.assertIsNone(self.ask("hover", position={"line": 2**40, "character": 2**40}))

    def test_a_cancelled_request_is_answered_so(self):
        asks = [frame(message("workspace/symbol", {"query": ""}, id=id)) for id in ("x", "y")]
        cancels = [frame(message("$/cancelRequest", {"id": id})) for id in ("y", "unknown")]
        self.client.send(b"".join(asks + cancels))
        self.assertEqual(self.client.receive()["result"], [])
        self.assertEqual(self.client.receive()["error"]["code"], -32800)


class Texts(ServerTest):
    def test_positions_count_utf16_units(self):
        for start, line_end in (("", "\n"), ("\ufeff", "\r\n")):
            text = f'{start}skill 𝜃é "😀"; item B(𝜃e){line_end}skill C "😀"; item D(Nope){line_end}'
            found = self.open(text)
            self.assertEqual([text_in(text, d["range"]) for d in found], ["𝜃e", "Nope"])
            for d, name in zip(found, ("𝜃é", "C")):
                left = self.client.change(self.uri(), d["range"]["start"], d["range"]["end"], name)
            self.assertEqual(left, [])

    def test_a_byte_order_mark_on_disk_takes_no_room(self):
        self.write("part.pnet", "\ufeffskill A\r\n")
        self.open('import "part.pnet"\nitem B(‸A)\n')
        self.assertEqual(self.ask("definition")[0]["range"]["start"], {"line": 0, "character": 6})

    def test_half_a_surrogate_pair_and_nul_keep_the_texts_in_step(self):
        text = 'skill A "\ud83d \\\\ud83d"; item B(C)'
        self.assertEqual(self.open(text)[0]["range"]["start"], position(text, len(text) - 2))
        self.assertEqual(self.open("# \0\nskill A")[0]["code"], "encoding")
        self.assertEqual(self.client.change(self.uri(), position("", 0), position("\n", 1), ""), [])

    def test_uris_are_decoded_and_echoed_as_they_came(self):
        self.write("a b#é%/part ü.pnet", "skill A; item C(Nope)")
        uri = self.uri("a b#é%/model.pnet").replace("%C3%A9", "%c3%a9").replace("model", "%6Dodel")
        self.assertEqual(self.client.open(uri, 'import "part ü.pnet"\nitem B(A)'), [])
        self.assertEqual(self.codes("a b#é%/part ü.pnet"), ["unknown_name"])

    def test_a_text_without_a_file(self):
        found = self.client.open("untitled:Untitled-1", "skill A\nitem B(a)")
        self.assertEqual([d["code"] for d in found], ["unknown_name"])

    def test_after_random_edits_it_says_what_it_says_of_the_whole_text(self):
        chance = random.Random(7)
        self.open(text := (EXAMPLES / "word-problems.pnet").read_text(encoding="utf-8"))
        for _ in range(150):
            start = chance.randrange(len(text))
            end, new = min(start + chance.randrange(4), len(text)), chance.choice('😀é\n([{}"x. ')
            span = {"start": position(text, start), "end": position(text, end)}
            found = self.client.change(self.uri(), span["start"], span["end"], new)
            text = edited(text, [{"range": span, "newText": new}])
            for method in ("completion", "hover", "references", "documentSymbol", "inlayHint"):
                self.ask(method, position=span["end"], range=WHOLE)
        self.assertEqual(found, self.open(text))

    @unittest.skipIf(SANITIZED, "the sanitizer holds freed memory back")
    def test_memory_is_flat_over_10000_edits(self):
        self.write("parts/levels.pnet", (CASES / "tables/parts/levels.pnet").read_bytes())
        text = 'import "parts/levels.pnet"\nskill A\nitem B(A) { beta = 1 }\n'
        self.open(text)
        for count in range(10500):
            if count == 500:
                settled = self.client.resident_kilobytes()
            line = [f'import "f{count}.pnet"', f"item N{count}(A{count})", "item C(A) { alpha = ("]
            self.client.change(self.uri(), position(text, len(text)), WHOLE["end"], line[count % 3])
            if count % 10 == 0:
                self.ask("completion", position=WHOLE["end"])
                self.call("rename", position={"line": 1, "character": 6}, newName=f"R{count}")
        # The heap takes up to 250 KB to settle; a leak of 64 bytes an edit would exceed this.
        self.assertLess(self.client.resident_kilobytes() - settled, 600)
