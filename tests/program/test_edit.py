"""The editor's server: its guards, and what it writes. The page is tested in tests/browser."""

import os
import select
import time
from pathlib import Path
from urllib.parse import urlsplit

from editor import BANK, LAB, Editor
from support import CASES, ProgramTest

MODEL = """\
import "skills.pnet"

item Essay(A, B) {
  states = [Full, Partial, None]
  link = gradedResponse
  beta = [Full: 0.25, Partial: -0.25] # agreed in May
}
item Quiz(A) { beta = 1 }
"""
SKILLS = "skill A\nskill B(A) { scale = 0.5 }\n"


class EditorTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("m.pnet", MODEL)
        self.write("skills.pnet", SKILLS)

    def start(self, model="m.pnet", *more):
        editor = Editor(self, model, *more, "--no-open")
        editor.ask("view")
        return editor


class Starting(EditorTest):
    def test_bad_arguments_start_nothing(self):
        self.write("bad.pnet", "item X(Nobody)\n")
        self.assertIn("Nobody", self.pnet("edit", "bad.pnet", status=1).stderr)
        self.assertIn("'Essay'", self.pnet("edit", "m.pnet", "Esay", status=2).stderr)
        self.assertIn("absent.pnet", self.pnet("edit", "absent.pnet", status=2).stderr)
        self.assertIn("plain file", self.pnet("edit", ".", status=2).stderr)
        self.assertIn("65535", self.pnet("edit", "m.pnet", "--port", 70000, status=2).stderr)

    def test_port_and_first_node(self):
        first = self.start()
        port = first.url.port
        self.assertIn("in use", self.pnet("edit", "m.pnet", "--port", port, status=2).stderr)
        first.stop()
        second = self.start("m.pnet", "Quiz", "--port", port)
        self.assertEqual(second.url.port, port)
        self.assertNotEqual(second.url.path, first.url.path)
        self.assertEqual(second.ask("view")["node"]["name"], "Quiz")

    def test_the_browser_gets_an_address_that_works_once(self):
        self.write("bin/xdg-open", '#!/bin/sh\necho "$1" > opened\n').chmod(0o755)
        opened = self.write("opened", "")
        editor = Editor(self, "m.pnet", PATH=str(self.folder / "bin"))
        for _ in range(1000):
            if not opened.read_text():
                time.sleep(0.01)
        ticket = urlsplit(opened.read_text().strip()).path
        self.assertNotEqual(ticket, editor.url.path)
        self.assertEqual(editor.request("GET", ticket).getheader("Location"), editor.address)
        self.assertEqual(editor.request("GET", ticket).status, 403)

    def test_an_opener_that_fails_is_reported(self):
        self.write("bin/xdg-open", "#!/bin/sh\nexit 3\n").chmod(0o755)
        editor = Editor(self, "m.pnet", PATH=str(self.folder / "bin"))
        self.assertTrue(select.select([editor.process.stderr], [], [], 30)[0])
        self.assertIn("could not start a browser", editor.stop())


class Guards(EditorTest):
    def test_it_listens_on_loopback_alone(self):
        editor = self.start()
        self.assertRegex(editor.address, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        port = f":{editor.url.port:04X}"
        listening = [row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"]
        self.assertEqual(listening, ["0100007F" + port])

    def test_the_token_is_needed(self):
        editor = self.start()
        home = editor.url.path
        for path in ["/", "/api", "/main.js", home[:-2] + "/", "/" + "0" * 32 + "/", home[:-1]]:
            response = editor.request("GET", path)
            self.assertEqual(response.status, 403, path)
            self.assertNotIn(home[1:-1], response.text)
        page = editor.request("GET", home)
        self.assertEqual(page.status, 200)
        self.assertIn("frame-ancestors 'none'", page.getheader("Content-Security-Policy"))

    def test_only_the_page_is_served(self):
        editor = self.start()
        for name in ["m.pnet", "../m.pnet", "%2e%2e/m.pnet"]:
            self.assertEqual(editor.request("GET", editor.url.path + name).status, 404, name)
        self.assertEqual(editor.request("GET", editor.url.path + "api").status, 405)
        self.assertEqual(editor.request("PUT", editor.url.path, "x").status, 405)

    def test_host_and_origin_must_be_its_own(self):
        editor = self.start()
        editor.change("Quiz", "beta", 2, step=0)
        port = editor.url.port
        for host in [f"other.test:{port}", f"localhost.test:{port}", "127.0.0.1", ""]:
            self.assertEqual(editor.post({"action": "save"}, Host=host).status, 403, host)
        for origin in ["null", "http://other.test", f"http://127.0.0.1:{port}0"]:
            self.assertEqual(editor.post({"action": "save"}, Origin=origin).status, 403, origin)
        self.assertEqual(self.read("m.pnet"), MODEL)
        own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
        self.assertEqual(editor.post({"action": "save"}, **own).status, 200)
        self.assertIn("beta = 2", self.read("m.pnet"))

    def test_the_size_of_a_request_is_limited(self):
        editor = self.start()
        api, largest = editor.url.path + "api", '{"action": "view"}'.ljust(65536)
        self.assertEqual(editor.request("POST", api, largest).status, 200)
        self.assertEqual(editor.request("POST", api, None, {"Content-Length": "65537"}).status, 413)
        chunked = {"Transfer-Encoding": "chunked"}
        self.assertEqual(editor.request("POST", api, None, chunked).status, 411)

    def test_malformed_requests_change_nothing(self):
        editor = self.start()
        for body in [b"", b"[]", b"\xff", b"[" * 5000, b'{"action": "write"}']:
            self.assertEqual(editor.request("POST", editor.url.path + "api", body).status, 400)
        for change in [
            None,
            {"setting": "description", "value": 1},
            {"setting": "beta", "value": "1\nitem Z"},
            {"setting": "beta", "value": 1, "step": 1},
            {"setting": "alpha", "value": 1, "parent": 2**40},
            {"setting": "q", "value": [1]},
            {"setting": "threshold", "value": 0},
            {"setting": "row", "row": 0, "value": [0.5, 0.5]},
        ]:
            request = {"action": "change", "node": "Quiz", "change": change}
            self.assertEqual(editor.post(request).status, 400, change)
        for setting in ["rule", "link"]:
            self.assertTrue(editor.change("Quiz", setting, "Conjunctive }\nitem Z {")["refusal"])
        self.assertEqual(editor.ask("view")["patch"], "")


class Saving(EditorTest):
    def test_only_the_changed_file_is_written(self):
        editor = self.start()
        self.assertIn("+skill B(A) { scale = 0.7 }", editor.change("B", "scale", 0.7)["patch"])
        self.assertEqual(self.read("skills.pnet"), SKILLS)
        self.assertEqual(editor.ask("save")["patch"], "")
        self.assertEqual(self.read("skills.pnet"), SKILLS.replace("0.5", "0.7"))
        self.assertEqual(self.read("m.pnet"), MODEL)
        self.assertEqual(sorted(os.listdir(self.folder)), ["m.pnet", "skills.pnet"])

    def test_an_invalid_model_is_never_saved(self):
        editor = self.start()
        self.assertIn("cross", editor.change("Essay", "beta", -1, step=0)["refusal"][0]["message"])
        self.assertTrue(editor.change("Quiz", "alpha", -1, parent=0)["refusal"])
        editor.ask("save")
        self.assertEqual(self.read("m.pnet"), MODEL)

    def test_a_page_that_is_behind_cannot_save(self):
        editor = self.start()
        behind = dict(editor.seen)
        editor.change("Quiz", "beta", 2, step=0)
        self.assertIn("another window", editor.ask("save", **behind)["failure"])
        self.assertEqual(self.read("m.pnet"), MODEL)

    def test_unsaved_changes_are_printed_at_the_end(self):
        editor = self.start()
        editor.change("Quiz", "beta", 2, step=0)
        self.assertIn("+item Quiz(A) { beta = 2 }", editor.stop())
        self.assertEqual(self.read("m.pnet"), MODEL)


class Following(EditorTest):
    def test_it_follows_errors_and_their_fixing(self):
        editor = self.start()
        self.assertEqual(editor.ask("poll"), {})
        (self.folder / "skills.pnet").unlink()
        self.assertIn("skills.pnet", editor.ask("poll")["errors"])
        self.assertEqual(editor.ask("poll"), {})
        self.write("skills.pnet", SKILLS + "skill C\n")
        self.assertIn("C", [node["name"] for node in editor.ask("poll")["nodes"]])
        (self.folder / "m.pnet").unlink()
        self.assertIn("m.pnet", editor.ask("poll")["unreadable"])
        self.write("m.pnet", MODEL)
        self.assertIsNone(editor.ask("poll")["unreadable"])

    def test_nothing_is_saved_over_a_file_that_has_changed(self):
        editor = self.start()
        editor.change("Essay", "alpha", 2, parent=0)
        swapped = MODEL.replace("(A, B)", "(B, A)")
        self.write("m.pnet", swapped)
        self.assertTrue(editor.ask("poll")["conflict"])
        self.assertIn("Nothing was saved", editor.ask("save")["failure"])
        self.assertEqual(editor.ask("discard")["patch"], "")
        self.assertEqual(self.read("m.pnet"), swapped)


class Controls(EditorTest):
    def settings(self, editor, node):
        groups = editor.ask("view", node)["node"]["groups"]
        return {control["change"]["setting"] for group in groups for control in group["controls"]}

    def test_a_node_has_only_those_that_apply(self):
        editor = self.start(CASES / "tables" / "features.pnet")
        usual = {"link", "rule", "alpha", "beta"}
        self.assertEqual(self.settings(editor, "Größe"), {"link", "beta", "scale"})
        self.assertEqual(self.settings(editor, "Number"), usual | {"scale", "r2"})
        self.assertEqual(self.settings(editor, "Four"), usual | {"shift"})
        self.assertEqual(self.settings(editor, "Story"), usual | {"threshold", "guess", "slip"})
        self.assertEqual(self.settings(editor, "Post.Context"), {"link"})

    def test_a_threshold_can_move_to_the_other_parent(self):
        editor = self.start(CASES / "tables" / "features.pnet")
        patch = editor.change("Story", "threshold", 0, step=0, parent=1)["patch"]
        self.assertIn("threshold = (Number: High)", patch)

    def test_a_rubric_for_any_parents_leaves_their_slopes_to_the_node(self):
        editor = self.start(CASES / "tables" / "features.pnet")
        node = editor.ask("view", "Pre.Duration", in_rubric=True)["node"]
        changes = [control["change"] for group in node["groups"] for control in group["controls"]]
        places = {(change["setting"], change["in_rubric"]) for change in changes}
        self.assertLessEqual({("alpha", False), ("rule", True)}, places)
        self.assertFalse(node["grid"]["in_rubric"])

    def test_a_slider_on_a_rubric_allows_for_the_nodes_own_values(self):
        model = (
            "skill A\nrubric Step(P) { r2 = 0.5; beta = 0.1 }\n"
            "skill B = Step(A) { alpha = 2; shift = 0.4 }\n"
        )
        editor = self.start(self.write("m.pnet", model))
        editor.change("B", "beta", 0.7, in_rubric=True)
        editor.change("B", "scale", 1, in_rubric=True)
        editor.ask("save")
        self.assertEqual(
            self.read("m.pnet"), model.replace("r2 = 0.5; beta = 0.1", "scale = 1; beta = 0.3")
        )

    def test_each_slider_gives_its_own_number_the_value(self):
        self.write("parts/skills.pnet", (CASES / "tables/parts/skills.pnet").read_bytes())
        self.write("parts/levels.pnet", (CASES / "tables/parts/levels.pnet").read_bytes())
        editor = self.start(self.write("f.pnet", (CASES / "tables/features.pnet").read_bytes()))
        for name in ["Number", "Sums", "Story", "ByQ", "Rebound", "Pre.Duration", "Constant"]:
            for g, group in enumerate(editor.ask("view", name)["node"]["groups"]):
                for c, control in enumerate(group["controls"]):
                    if "range" in control:
                        reply = editor.change(name, value=0.35, **control["change"])
                        now = reply["node"]["groups"][g]["controls"][c]["value"]
                        self.assertAlmostEqual(now, 0.35, msg=(name, control, reply.get("refusal")))


class Sites(EditorTest):
    def setUp(self):
        super().setUp()
        self.write("m.pnet", LAB)
        self.write("bank.csv", BANK)
        self.editor = self.start()

    def sliders(self, node):
        groups = self.editor.ask("view", node)["node"]["groups"]
        return [control for group in groups for control in group["controls"] if "range" in control]

    def control(self, node, label, **more):
        wanted = {"label": label, **more}
        return next(control for control in self.sliders(node) if wanted.items() <= control.items())

    def move(self, node, label, value, **more):
        reply = self.editor.change(node, value=value, **self.control(node, label, **more)["change"])
        self.assertNotIn("refusal", reply)
        return reply

    def assertSaved(self, old, new):
        self.editor.ask("save")
        self.assertIn(old, LAB + BANK)
        self.assertEqual(self.read("m.pnet"), LAB.replace(old, new))
        self.assertEqual(self.read("bank.csv"), BANK.replace(old, new))
        self.editor.ask("undo")
        self.editor.ask("save")

    def test_a_cell_keeps_the_sheets_ways(self):
        source = self.control("Q1", "Slope")["source"]
        self.assertEqual(source["place"], "bank.csv, line 2, column a")
        self.assertIn("+Q1;", self.move("Q1", "Slope", 1.234)["patch"])
        self.assertSaved(";1,2;", ";1,2340;")
        self.move("Q1", "Difficulty", 0.75)
        self.assertSaved('"-0,5"', '"0,75"')
        self.move("Q2", "Slope", 0.5)
        self.assertSaved("Second;;", "Second;0,5;")
        self.move("Q3", "Difficulty", -1)
        self.assertSaved("Third", "Third;;-1")

    def test_a_decimal_comma_between_commas_gets_quotes(self):
        self.write("bank.csv", 'ID,Stem,a,b\nQ1,One,"1,5",2')
        self.move("Q1", "Difficulty", 0.5)
        self.editor.ask("save")
        self.assertEqual(self.read("bank.csv"), 'ID,Stem,a,b\nQ1,One,"1,5","0,5"')

    def test_each_number_is_saved_where_it_is_written_and_names_its_reach(self):
        solved, bank = ["Ramp.Solved", "Lever.Solved"], ["Q1", "Q2", "Q3"]
        ramp, lever = ["Ramp.Solved", "Ramp.Timed"], ["Lever.Solved", "Lever.Timed"]
        for node, label, name, old, new, reach in [
            ("Ramp.Solved", "Difficulty", None, "Design, -0.5", "Design, 0.3", ramp),
            ("Ramp.Timed", "Intercept", "Difficulty", "Design, -0.5", "Design, 0.3", ramp),
            ("Lever.Solved", "Difficulty", None, "Difficulty: 0", "Difficulty: 0.3", lever),
            ("Lever.Solved", "Log of slope", "Lab.Solved.ln_alpha", "d(0.2)", "d(0.3)", solved),
            ("Ramp.Solved", "Slip", None, "= Difficulty }", "= Difficulty; slip = 0.3 }", solved),
            ("Q2", "Guess", None, "guess = 0.2", "guess = 0.3", bank),
            ("Essay", "Shift all difficulties", "Severity[Bob]", "Bob: 0.2", "Bob: 0.3", ["Essay"]),
            ("Talk", "Difficulty", "Ann", "Ann: 0]", "Ann: 0.3]", ["Talk"]),
        ]:
            with self.subTest(node=node, label=label):
                control = self.control(node, label, name=name)
                self.assertEqual(control["source"]["reach"]["names"], reach)
                self.assertEqual(self.move(node, label, 0.3, name=name)["changed"]["names"], reach)
                self.assertSaved(old, new)

    def test_an_override_keeps_the_tie_of_its_neighbour(self):
        self.move("Essay", "Slope", 2, parent="Care")
        self.editor.ask("save")
        self.assertIn("let Rated_alpha = shared(0.9)\n", self.read("m.pnet"))
        self.assertIn("alpha = (Rated_alpha, 2) }", self.read("m.pnet"))

    def test_each_slider_gives_its_own_number_the_value(self):
        for name in ["Design", "Care", "Q2", "Q3", "Ramp.Solved", "Lever.Timed", "Essay", "Talk"]:
            for c, control in enumerate(self.sliders(name)):
                reply = self.editor.change(name, value=0.35, **control["change"])
                now = self.sliders(name)[c]["value"]
                self.assertAlmostEqual(now, 0.35, msg=(name, control, reply.get("refusal")))

    def test_what_has_no_place_is_refused(self):
        for node, setting, value, more in [
            ("Q1", "rule", "Conjunctive", {}),
            ("Q1", "beta", 1, {"step": 0}),
            ("Talk", "beta", 1, {"step": 0}),
            ("Essay", "shift", 1, {}),
            ("Essay", "link", "gradedResponse", {}),
            ("Care", "site", 1, {"at": 0, "site": 0}),
            ("Q1", "site", 1, {"at": 0, "site": 1}),
            ("Ramp.Tidy", "row", [0.5, 0.5], {"row": 1}),
        ]:
            reply = self.editor.change(node, setting, value, **more)
            self.assertTrue(reply["refusal"], (node, setting))
            self.assertEqual(reply["patch"], "")

    def test_rows_of_tables(self):
        rows = self.editor.ask("view", "Ramp.Tidy")["node"]["cells"]["rows"]
        self.assertEqual(rows[0]["source"]["reach"]["names"], ["Ramp.Tidy", "Lever.Tidy"])
        self.assertTrue(rows[1]["unlearnt"] and rows[1]["read_only"])
        self.editor.change("Ramp.Tidy", "row", [0.9, 0.1], row=0)
        self.assertSaved("[0.8, 0.2]", "[0.9, 0.1]")
        self.editor.change("Lucky", "row", [0.5, 0.5], row=0)
        self.assertSaved("() -> ?", "() -> [0.5, 0.5]")
        self.editor.change("Rater", "row", [0.4, 0.6], row=0)
        self.assertSaved("[Ann, Bob] }", "[Ann, Bob]; table { () -> [Ann: 0.4, Bob: 0.6] } }")

    def test_a_sheet_that_changes_on_disk_is_a_conflict(self):
        self.move("Q2", "Difficulty", 1)
        theirs = BANK.replace("Q1;", "Q0;New;1;0\r\nQ1;")
        self.write("bank.csv", theirs)
        self.assertTrue(self.editor.ask("poll")["conflict"])
        self.assertIn("Nothing was saved", self.editor.ask("save")["failure"])
        self.editor.ask("merge")
        self.editor.ask("save")
        self.assertEqual(self.read("bank.csv"), theirs.replace("0,25", "1"))

    def test_the_authors_change_wins_over_a_calibration(self):
        self.write(
            "c.csv",
            "node,parameter,row,state,written,value,parents,states,link,rules\n"
            'Q2,beta,,,0.25,0.7,(Design),"[Correct, Incorrect]",partialCredit,Compensatory\n'
            'Care,r2,,,0.5,0.8,(Design),"[High, Medium, Low]",normalLink,Compensatory\n'
            'Lucky,table,(),Yes,?,0.6,(),"[Yes, No]",,\nLucky,table,(),No,?,0.4,(),"[Yes, No]",,\n',
        )
        self.write("m.pnet", 'model M { calibration = "c.csv" }\n' + LAB)
        for node, label, shown in ("Q2", "Difficulty", (0.7, 0.25)), (
            "Care",
            "Explained",
            (0.8, 0.5),
        ):
            control = self.control(node, label)
            self.assertEqual((control["value"], control["written"]), shown)
            warnings = self.move(node, label, 0.3)["warnings"]
            self.assertIn(
                "calibrated from", "".join(w["message"] for w in warnings if w["node"] == node)
            )
            self.assertEqual(self.control(node, label)["value"], 0.3)
            self.assertNotIn("written", self.control(node, label))
        (row,) = self.editor.ask("view", "Lucky")["node"]["cells"]["rows"]
        self.assertEqual((row["p"], row["calibrated"]), ([0.6, 0.4], True))
        reply = self.editor.change("Lucky", "row", [0.1, 0.9], row=0)
        (row,) = reply["node"]["cells"]["rows"]
        self.assertEqual((row["p"], row["calibrated"]), ([0.1, 0.9], False))
        self.assertNotIn("c.csv", reply["patch"])
