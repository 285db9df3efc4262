"""pnet import of Netica files."""

import itertools
import json
import re
import tempfile
from pathlib import Path

from import_support import ImportTest
from support import CASES, DATA, needs_data

SKILL = """
node Skill {
  kind = NATURE; discrete = TRUE; states = (High, Low); parents = ();
  probs = (0.6, 0.4);
  };
"""
SKILL_FRAME = [["High", "Low"], ["0.6", "0.4"]]
STUB = 'param X_1 { discrete = TRUE; states = (High, Low); title = "Skill"; };\n'


def net(body, name="Net"):
    return f"// ~->[DNET-1]->~\nbnet {name} {{\n{body}\n}};\n"


def node(fields, name="Task", parents="Skill", states="Yes, No"):
    return f"node {name} {{ states = ({states}); parents = ({parents}); {fields} }};\n"


def user(**fields):
    pairs = " ".join(f"{name} = {json.dumps(text)};" for name, text in fields.items())
    return f"user U1 {{ {pairs} }};"


ITEM = node("probs = (0.9, 0.1, 0.2, 0.8);")


def stored_tables(path):
    """Each node's probs, read without pnet: the node's state fastest, then the last parent."""
    text = re.sub(r"//.*", "", Path(path).read_text(encoding="latin-1"))
    tables = {}
    for name, body in re.findall(r"^node (\w+) \{(.*?)^\t\};", text, flags=re.M | re.S):
        probs = re.search(r"\bprobs =([^;]*);", body).group(1)
        tables[name] = [float(word) for word in re.findall(r"[-+.\de]+", probs)]
    return tables


class DneTest(ImportTest):
    def one(self, body):
        return self.imported(self.write("net.dne", net(body)))

    def arrays(self, model):
        out = Path(tempfile.mkdtemp(dir=self.folder))
        self.pnet("build", model, "-o", out, "--format", "json")
        return json.loads(next(out.glob("*.json")).read_text(encoding="utf-8"))

    def assertStored(self, files, hub=None):
        """The imported model has the tables that are stored in the files."""
        wanted = {}
        for path in files:
            prefix = "" if hub in (None, path) else path.stem + "."
            wanted.update({prefix + name: table for name, table in stored_tables(path).items()})
        nodes = self.arrays("imported.pnet")["nodes"]
        self.assertEqual(sorted(n["name"] for n in nodes), sorted(wanted))
        for n in nodes:
            strides = list(itertools.accumulate([1] + n["dim"][:-1], lambda a, b: a * b))
            places = itertools.product(*map(range, n["dim"]))
            got = [n["probs"][sum(i * s for i, s in zip(place, strides))] for place in places]
            self.assertEqual(len(got), len(wanted[n["name"]]))
            for a, b in zip(got, wanted[n["name"]]):
                self.assertAlmostEqual(a, b, delta=1e-6, msg=n["name"])


class Reading(DneTest):
    def test_the_last_parent_varies_fastest_in_flat_and_nested_tables(self):
        other = node("probs = (0.2, 0.3, 0.5);", "Other", "", "A, B, C")
        rows = ["0.9, 0.1", "0.8, 0.2", "0.7, 0.3", "0.6, 0.4", "0.5, 0.5", "0.4, 0.6"]
        nested = "((({}), ({}), ({})), (({}), ({}), ({})))".format(*rows)
        for probs in f"({', '.join(rows)})", nested:
            self.one(SKILL + other + node(f"probs = {probs};", parents="Skill, Other"))
            frame = self.build("imported.pnet")["Task"]
            self.assertEqual([row[2] for row in frame[1:]], "0.9 0.6 0.8 0.5 0.7 0.4".split())

    def test_line_ends_do_not_matter_and_are_counted(self):
        clean = self.one(SKILL + ITEM).source
        for end in "\r\n", "\r":
            text = net(SKILL + ITEM).replace("\n", end)
            self.assertEqual(self.imported(self.write("a.txt", "\ufeff" + text)).source, clean)
            self.refused(
                r"a.txt:6: error: unexpected number",
                self.write("a.txt", text.replace("0.6,", "0.6")),
            )

    def test_strings(self):
        for stored, wanted in [
            (r"say \"a // b\"\nnext \\ 9", r"say \"a // b\"\nnext \\ 9"),
            ("one\\\n\t\t\\| two\\\r\n   three", "one twothree"),
            (r"0\E2\80\9330", "0–30"),
            (r"\FF\FEG\00r\00\F6\00\DF\00e\00", "Größe"),
        ]:
            result = self.one(SKILL + ITEM + f'title = "{stored}";')
            self.assertIn(f'model Net "{wanted}"\n', result.source)

    def test_encoding(self):
        path = self.write("net.dne", net(SKILL + r'title = "Gr\F6\DFe";'))
        self.refused("net.dne:8: error: 'title' is not UTF-8.*\n.*--encoding", path)
        self.refused("unknown encoding", path, "--encoding", "klingon", status=2)
        self.assertIn('"Größe"', self.imported(path, "--encoding", "windows-1252").source)

    def test_what_comes_along(self):
        fields = """discrete = FALSE; levels = (0, 30, INFINITY); probs = (0.9, 0.1, 0.2, 0.8);
            title = "Time"; comment = "In seconds"; numcases = 25; evidence = #0;
            statetitles = ("Quick", ""); StateComments = ("", "Too slow");"""
        sets = "NodeSet onodes {Nodes = (Task);}; NodeSet Timed {Nodes = (Task);};"
        result = self.one(SKILL + node(fields) + "node C { kind = CONSTANT; };" + sets)
        self.assertIn(
            """item Task(Skill) "Time" {
  description = "In seconds"
  labels = Timed
  bounds = [0, 30, inf]
  prior_weight = 25
  level Yes "Quick"
  level No { description = "Too slow" }
  table {
    (High) -> [0.9, 0.1]
    (Low)  -> [0.2, 0.8]
  }
}
""",
            result.source,
        )
        self.assertRegex(
            result.stderr, r"^pnet: note: .*constants and saved findings \[dropped]\n$"
        )

    def test_functable_and_equal_rows(self):
        other = node("probs = (0.2, 0.3, 0.5);", "Other", "", "A, B, C")
        gate = node("functable = ((Yes, #0, No), (No, No, No));", parents="Skill, Other")
        lines = re.sub(" +", " ", self.one(SKILL + other + gate).source)
        self.assertIn("(High, A | B) -> [1, 0]\n (High, C) -> [0, 1]\n (Low, _) -> [0, 1]\n", lines)

    def test_functables_of_numbers(self):
        for fields in [
            "discrete = FALSE; levels = (0, 1, 2); functable = (1, 0.5);",
            "discrete = FALSE; levels = (INFINITY, 1, 0); functable = (0.5, 7);",
            "discrete = FALSE; levels = (0, 0, 5); functable = (0.01, 0);",
            "levels = (0.5, 7); functable = (7, 0.5);",
            "functable = (1, 0);",
        ]:
            self.one(SKILL + node(fields))
            rows = self.build("imported.pnet")["Task"][1:]
            self.assertEqual(rows, [["High", "0", "1"], ["Low", "1", "0"]], fields)

    def test_what_is_unset_is_still_to_be_learnt(self):
        for fields, high, note in [
            ("", "0.5", "neither a table nor parameters"),
            ("probs = (*, *, *, *); delays = ((0));", "0.5", "neither a table nor parameters"),
            ("probs = ((0.9, 0.1), (@undef, @undef));", "0.9", "1 unset row"),
            ("functable = (Yes, @imposs);", "1", "1 unset row"),
        ]:
            result = self.one(SKILL + node(fields))
            self.assertRegex(result.stderr, f"net.dne:8: note: 'Task' has {note}")
            self.assertNotIn("warning", result.stderr)
            self.assertRegex(result.source, r"\((Low)?\) +-> \?")
            rows = self.build("imported.pnet")["Task"][1:]
            self.assertEqual([row[1] for row in rows], [high, "0.5"])

    def test_captions_are_left_behind(self):
        clean = self.one(SKILL + ITEM).source
        for kind in "ASSUME", "CONSTANT", "NATURE":
            caption = f'node T1 {{ kind = {kind}; discrete = FALSE; parents = (); title = "A"; }};'
            result = self.one(SKILL + caption + ITEM)
            self.assertEqual(result.source, clean)
            self.assertIn("captions [dropped]", result.stderr)

    def test_remarks_of_one_kind_are_told_together(self):
        unset = "".join(node("", f"U{i}") for i in range(40))
        swapped = "".join(node("probs = (0.1, 0.9, 0.8, 0.2);", f"W{i}") for i in range(5))
        lines = self.one(SKILL + unset + swapped).stderr.splitlines()
        self.assertEqual(len(lines), 5)
        self.assertRegex(lines[2], r"warning: item 'W2' .*; likewise W3 and W4 \[monotonic]")
        self.assertRegex(lines[3], r"note: 'U0' .*; likewise U1, U2, .* and \d+ more")

    def test_checks_that_the_data_fails_are_allowed_and_reported(self):
        result = self.one(SKILL + node("probs = (0.9, 0.1, 0.2, 0.8);", states="Wrong, Right"))
        self.assertEqual(re.findall("allow = .*", result.source), ["allow = state_order"])
        self.assertRegex(result.stderr, r"net.dne:8: warning: item 'Task' .*\[state_order]")

    def test_names_that_differ_in_case_alone(self):
        result = self.one(SKILL + node("probs = (0.9, 0.1, 0.2, 0.8);", "skill"))
        self.assertIn('item skill_2(Skill) "skill"', result.source)
        self.assertIn("'skill' is now 'skill_2'", result.stderr)

    def test_damaged_and_unsupported_files(self):
        for body, message in [
            (node("probs = (0.9, 0.1, 0.2);"), "has 3 entries in 'probs', but needs 4"),
            (node("probs = ((0.9, 0.1, 0.2), (0.8));"), "row in 'probs' that does not have 2"),
            (node("probs = (0.9, 0.1, 0.2, *);"), r"has '\*' as entry 4"),
            (node('equation = "Task (Skill) = Skill";'), "turn its equation into a table"),
            (node("discrete = FALSE; levels = (0, 1, 2); functable = (1, 3);"), "entry 2 of"),
            (node(user(pnetCodes="c(1")), "vector of strings in 'pnetCodes'"),
            (node("probs = (0.9, 0.3, 0.2, 0.8);"), "sum"),
            (node("probs = (1, 0, 1, 0); probs = (0, 1, 0, 1);"), "has 'probs' twice"),
            (node("levels = (1, 2, 3); probs = (1, 0, 0, 1);"), "3 entries in 'levels'"),
            (node("functable = (Yes, Maybe);"), "entry 2 of 'functable'"),
            (node("probs = (1, 0, 0, 1);", parents="Nobody"), "parent 'Nobody'"),
            (node("probs = (1, 0, 0, 1);", parents="Task"), r"\[cycle]"),
            (node("probs = (1, 1);", states="One"), "has one state"),
            (node("kind = DECISION;"), "'Task' is a DECISION node"),
            (node("kind = UTILITY;"), "'Task' is a UTILITY node"),
            (node("probs = (1, 0);", "Skill", ""), "declared twice"),
            (node("delays = ((1)); probs = (1, 0, 0, 1);"), "time delays"),
            (node(user(betas="c(1, ")), "'betas' that is not an R value"),
            (node(user(betas="0", rules='"Mine"')), "Mine, which is not a built-in rule"),
            (node('title = "open;'), "string is not closed"),
            ("node Task (Base) { };", "inheritance"),
            ("x = " + "(" * 201, "limit of 200"),
            ("/* open", "never closed"),
            ("\0", "NUL"),
        ]:
            with self.subTest(body):
                self.refused(
                    "net.dne:8: error: .*" + message, self.write("net.dne", net(SKILL + body))
                )

    def test_a_file_that_is_cut_short(self):
        path = self.write("net.dne", net(SKILL)[:-12])
        self.refused("net.dne:6: error: the file ends in the middle", path)


class Parameters(DneTest):
    def test_the_forms_of_r(self):
        other = node("probs = (0.5, 0.5); levels = (1, -1);", "Other", "", "Up, Down")
        parameters = user(
            link='c(Task = "partialCredit")',
            rules='list("Compensatory", "OffsetConjunctive")',
            Q="structure(c(FALSE, TRUE, TRUE, TRUE), .Dim = c(2L, 2L), .Dimnames = list(3:2))",
            lnAlphas='list(structure(-0.22314355131421, .Names = "Misspelt"), c(`a b` = 0))',
            betas="list(-2L, 3:2)",
            priorWeight="c(Task = 5)",
        )
        result = self.one(SKILL + other + node(parameters, "Task", "Skill, Other", "F, P, N"))
        self.assertIn("values = [1, -1]", result.source)
        self.assertIn(
            """item Task(Skill, Other) {
  prior_weight = 5
  level F(Other) { alpha = 0.8; beta = -2 }
  level P { rule = OffsetConjunctive; beta = (3, 2) }
  level N
}""",
            result.source,
        )

    def test_slopes_are_written_as_they_were_typed(self):
        for stored, typed in [("-0.111571775657105", "sqrt(0.8)"), ("-0.25", "exp(-0.25)")]:
            source = self.one(SKILL + node(user(lnAlphas=stored, betas="0"))).source
            self.assertIn(f"item Task(Skill) {{ states = [Yes, No]; alpha = {typed} }}", source)

    def test_rising_difficulties_are_named(self):
        source = self.one(SKILL + node(user(betas="list(-1, 1)"), states="F, P, N")).source
        self.assertIn("beta = [F: -1, P: 1]", source)

    def test_the_table_decides_whether_parameters_are_kept(self):
        # The thetas are ±0.6744898, and 1 / (1 + exp(-1.7 * 0.6744898)) = 0.7588953.
        for high, kept in [(0.7588953, True), (0.7588973, False)]:
            probs = f"probs = ({high}, {1 - high}, 0.2411047, 0.7588953);"
            result = self.one(SKILL + node(probs + user(betas="0")))
            self.assertEqual("item Task(Skill) { states = [Yes, No] }" in result.source, kept)
            self.assertEqual("# beta = 0\n" in result.source, not kept)
            self.assertEqual(
                "net.dne:8: warning: 'Task' keeps its stored" in result.stderr, not kept
            )

    def test_a_rounded_table_keeps_the_parameters(self):
        # They give 0.7588953 and 0.2411047.
        for high, low, kept in [
            (0.8, 0.2, True),
            (0.76, 0.24, True),
            (0.7589, 0.2411, True),
            (0.7, 0.3, False),
            (0.75, 0.25, False),
            (0.758, 0.242, False),
            (0.76, 0.2411, False),
            (1, 0, False),
        ]:
            probs = f"probs = ({high}, {low}, {low}, {high});"
            result = self.one(SKILL + node(probs + user(betas="0")))
            self.assertEqual("[stale]" not in result.stderr, kept, high)
            self.assertEqual("rounded by up to" in result.stderr, kept, high)

    def test_our_own_tables_at_any_number_of_digits(self):
        model = self.write(
            "m.pnet",
            "skill S\nskill T(S) { states = [A, B, C, D, E, F, G]; scale = 0.7 }\n"
            "item Q(S, T) { states = [A, B, C, D]; alpha = (2.5, 1.25) }\n",
        )
        for digits in range(1, 9):
            self.pnet("build", model, "--format", "dne", "--digits", str(digits))
            self.assertNotIn("table", self.imported("cpt/m.dne").source, digits)

    def test_parameters_that_cannot_be_used_leave_the_table(self):
        probs = "probs = (0.6, 0.3, 0.1, 0.1, 0.3, 0.6);"
        for parameters, why, comment in [
            (user(betas="0", rules='"Mine"'), "not a built-in rule", '# rules = "Mine"'),
            (user(betas="0", rules="function(x)\nitem X"), "an R function", "# item X"),
            (user(betas="c(1, 2)"), "2 numbers where 1 is due", "# betas = c(1, 2)"),
            (user(betas="list(-1, 1)", link='"gradedResponse"'), "cross", "# link = graded"),
        ]:
            result = self.one(SKILL + node(probs + parameters, states="F, P, N"))
            self.assertIn(why, result.stderr)
            self.assertIn(comment, result.source)
            self.assertEqual(self.build("imported.pnet")["Task"][1], ["High", "0.6", "0.3", "0.1"])

    def test_an_interval_stands_for_its_middle(self):
        time = node("discrete = FALSE; levels = (4, 2, 0); probs = (0.5, 0.5);", "Time", "")
        self.assertIn(
            "values = [3, 1]", self.one(time + node(user(betas="0"), parents="Time")).source
        )


class Spokes(DneTest):
    def spoke(self, name, stub=STUB, inputs=""):
        fields = f"{inputs} probs = (0.9, 0.1, 0.2, 0.8);"
        return self.write(name + ".dne", net(stub + node(fields, "Score", "X_1"), name))

    def test_each_spoke_is_a_task_whatever_the_order(self):
        hub = self.write("hub.dne", net(SKILL))
        by_input = self.spoke("B", STUB.replace('"Skill"', '"Wrong"'), "inputs = (Skill);")
        source = self.imported(self.spoke("A", inputs="inputs = ( );"), hub, by_input).source
        self.assertIn("task A {\n  item Score = Score(Skill)\n}\n\ntask B {\n", source)
        frames = self.build("imported.pnet")
        self.assertEqual(sorted(frames), ["A.Score", "B.Score", "Skill"])
        self.assertEqual(frames["Skill"], SKILL_FRAME)
        self.assertEqual(frames["B.Score"][2], ["Low", "0.2", "0.8"])

    def test_a_repeated_name_gives_way_to_the_file_or_the_nets_sheet(self):
        hub, first = self.write("hub.dne", net(SKILL)), self.spoke("A")
        copy = self.write("Copy.dne", self.read("A.dne"))
        like_hub = self.write("C.dne", self.read("A.dne").replace("bnet A", "bnet Net"))
        nets = self.write("n.csv", "Name,Title,Hub,Pathname\nB,,Net,d\\Copy.dne\nA,,Net,A.dne\n")
        for more, tasks in ([], ["Copy", "A", "C"]), ([nets], ["B", "A", "C"]):
            source = self.imported(*more, copy, hub, first, like_hub).source
            self.assertEqual(re.findall(r"^task (\w+)", source, flags=re.M), tasks)

    def test_mistakes(self):
        hub = self.write("hub.dne", net(SKILL))
        self.refused("A.dne:2: error: 'A' is a spoke", self.spoke("A"))
        self.refused("either could be the hub", hub, self.write("other.dne", net(SKILL)))
        whole = self.write("whole.dne", net(user(Hub="Net") + SKILL + ITEM, "Whole"))
        self.refused("either could be the hub", hub, whole)
        self.refused("same name as the spoke", hub, self.spoke("A"), self.spoke("A"))
        self.refused("A.dne:3: .*'Gone'", hub, self.spoke("A", STUB.replace("Skill", "Gone")))
        swapped = STUB.replace("High, Low", "Low, High")
        self.refused("A.dne:3: .*other states", hub, self.spoke("A", swapped))
        self.refused("q.csv:1: .*not a Netica", hub, self.write("q.csv", "a,b\n"))


class RoundTrip(DneTest):
    """Build, import, build: the same tables, and the same parameters wherever Peanut has them."""

    def check(self, model, form):
        out = Path(tempfile.mkdtemp(dir=self.folder))
        self.pnet("build", model, "-o", out, "--format", form)
        files = sorted(out.rglob("*.dne"))
        result = self.imported(*files)
        self.assertNotRegex(result.stderr, r"\[(stale|renamed|dropped)]")
        self.assertFrames(self.build("imported.pnet"), self.build(model), 1e-9)

        def described(path):
            keys = "kind", "title", "states", "parents"
            return {n["name"]: [n[key] for key in keys] for n in self.arrays(path)["nodes"]}

        self.assertEqual(described("imported.pnet"), described(model))
        # Peanut's parameters are the R text after these names; exporting again must give the same.
        again = Path(tempfile.mkdtemp(dir=self.folder))
        self.pnet("build", "imported.pnet", "-o", again, "--format", form)
        before, after = self.parameters(out), self.parameters(again)
        self.assertEqual(sorted(before), sorted(after))
        for name, fields in before.items():
            for (field, words), (_, others) in zip(fields, after[name]):
                self.assertEqual(len(words), len(others), (name, field))
                for a, b in zip(words, others):
                    if a != b:
                        self.assertAlmostEqual(float(a), float(b), delta=1e-12, msg=(name, field))

    def parameters(self, folder):
        found = {}
        for path in folder.rglob("*.dne"):
            text = re.sub(r"\\\n\s*(\\\|)?", "", path.read_text(encoding="utf-8"))
            for name, body in re.findall(r"^node (\w+) \{(.*?)^\t\};", text, flags=re.M | re.S):
                fields = re.findall(r'\b(link|linkScale|rules|Q|lnAlphas|betas) = "(.*)";', body)
                found[path.name, name] = [
                    (f, re.findall(r"[-+.\w]+", value)) for f, value in fields
                ]
        self.assertTrue(found)
        return found

    def test_cases(self):
        for model in sorted((CASES / "tables").glob("*.pnet")):
            for form in ("dne", "spokes") if model.stem != "groups" else ():
                with self.subTest(model.name, form=form):
                    self.check(model, form)

    def test_groups_and_grids_keep_their_tables(self):
        model = CASES / "tables/groups.pnet"
        self.pnet("build", model, "-o", "dne", "--format", "dne")
        result = self.imported("dne/groups.dne")
        self.assertEqual(re.findall(r"(?m)^group (\w+)", result.source), ["Country", "Rater"])
        self.assertNotIn("warning", result.stderr)
        self.assertFrames(self.build("imported.pnet"), self.build(model), 1e-9)

    def test_fields_that_netica_has_no_place_for(self):
        source = """model M "A model" { prior_weight = 4 }

skill Größe { labels = Größen; states = [2, "très bien"]; fixed = beta, scale }

task T "A task" {
  description = "Two\\nlines"
  labels = Timed
  item Time(Größe) {
    column = "time taken"
    states = [Quick, Slow]
    values = [2, 0]
    bounds = [0, 30, inf]
    prior_weight = 0
  }
}
"""
        for form in "dne", "spokes":
            self.pnet("build", self.write("m.pnet", source), "-o", form, "--format", form)
            self.assertEqual(self.imported(*(self.folder / form).rglob("*.dne")).source, source)

    def test_a_file_of_the_first_release(self):
        result = self.imported(CASES / "imports/first-release.dne")
        self.assertIn("names in 'fixed'", result.stderr)
        self.assertEqual(re.findall(r"fixed = \w+", result.source), ["fixed = beta"])
        self.assertNotIn("allow", result.source)
        self.assertIn('item Essay(Skill) { column = "essay 1"; states = [A, B, C] }', result.source)
        self.assertEqual(self.build("imported.pnet")["Sum"][1], ["Master", "0.9", "0.1"])


@needs_data
class RealFiles(DneTest):
    def test_aced_is_parameters(self):
        motif, spokes = DATA / "aced/ACEDmotif.dne", DATA / "aced/spokes"
        for files, hub in ([motif], None), (sorted(spokes.iterdir()), spokes / "geometric.dne"):
            result = self.imported(*files)
            self.assertNotIn("table {", result.source)
            self.assertNotIn("warning", result.stderr)
            self.assertIn("[0.9674, 0, -0.9674]", result.source)
            self.assertStored(files, hub)

    def test_stale_tables(self):
        for name, stale in ("miniPP-CM", ["IterativeD", "EnergyTransfer"]), ("miniPP_CM", []):
            hub = DATA / f"mini-physics/{name}.dne"
            files = [hub] + [
                hub.with_name(f"PP{kind}EM.dne") for kind in ("comp", "conj", "twostep")
            ]
            result = self.imported(*files)
            self.assertEqual(re.findall(r"'(\w+)' keeps its stored table", result.stderr), stale)
            self.assertEqual(result.source.count("table {"), len(stale))
            self.assertStored(files, hub)

    def test_awkward_files(self):
        reasons = {
            "CostOfTesting": "'Test' is a DECISION node",
            "Easy3EM": "is a spoke",
        }
        for path in sorted((DATA / "netica").glob("*.dne")):
            with self.subTest(path.name):
                if path.stem in reasons:
                    self.refused(rf"{path.name}:\d+: error: .*{reasons[path.stem]}", path)
                elif path.stem == "DiBelloSamejimaExample":
                    self.assertIn("'Skill' has neither", self.imported(path).stderr)
                else:
                    self.imported(path)
                    self.assertStored([path])
