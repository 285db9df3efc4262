"""The network formats of `pnet build`. tests/peers has other people's programs load them too."""

import csv
import itertools
import json
import math
import re

from readers import READERS, read_dne
from support import CASES, DATA, ProgramTest, needs_data

AWKWARD = CASES / "formats" / "awkward.pnet"
KEYWORDS = CASES / "formats" / "keywords.pnet"
LAB = CASES / "views" / "lab.pnet"
ALL = ",".join(["csv", "json", "params", "spokes", *READERS])

# Tables of many pieces, between small ones, over parents of unequal size.
LARGE = """
skill A; skill B { states = [Yes, No] }; skill C { states = [V, W, X, Y, Longest] }
skill D; skill E; skill F; skill G; skill H
item Big(A, B, C, D, E, F, G, H) { states = [P, Q, R]; alpha = (1, 2, 0.5, 0.3, 0.7, 0.2, 3, 0.4) }
item Small(B, C)
item Bigger(H, G, F, E, D, C, B, A, Small) { alpha = (1, 2, 0.5, 0.3, 0.7, 0.2, 1.1, 0.4, 0.9) }
"""


def last_parent_fastest(array):
    """The numbers of a node in the json format, in the order of the network formats."""
    strides = [math.prod(array["dim"][:k]) for k in range(len(array["dim"]))]
    offsets = [range(0, size * stride, stride) for size, stride in zip(array["dim"], strides)]
    return [array["probs"][sum(at)] for at in itertools.product(*offsets)]


def largest_change(got, wanted):
    """Relative. The last digit may differ, as the parents' terms are added in the other order."""
    return max(abs(a - b) / (b or 1e-300) for a, b in zip(got, wanted, strict=True))


class FormatTest(ProgramTest):
    def export(self, model, form, *options):
        """The network as it is read back; the build's messages are in `self.notes`."""
        out = self.folder / f"out-{model.stem}"
        self.notes = self.pnet("build", model, "-o", out, "--format", form, *options).stderr
        return READERS[form](next(out.glob(f"*.{form}")).read_text(encoding="utf-8"))

    def arrays(self, model):
        out = self.folder / f"arrays-{model.stem}"
        self.pnet("build", model, "-o", out, "--format", "json")
        return {n["name"]: n for n in json.loads(next(out.glob("*.json")).read_bytes())["nodes"]}


class Networks(FormatTest):
    def test_every_format_holds_the_tables_with_parents_first(self):
        tables = CASES / "tables"
        for model in AWKWARD, LAB, tables / "features.pnet", self.write("large.pnet", LARGE):
            arrays, order = self.arrays(model), list(self.export(model, "xmlbif")["nodes"])
            self.assertEqual(sorted(order), sorted(arrays))
            wanted = {name: last_parent_fastest(array) for name, array in arrays.items()}
            for form in READERS:
                with self.subTest(model=model.name, form=form):
                    nodes = self.export(model, form)["nodes"]
                    self.assertEqual(len(nodes), len(order))
                    written = {}
                    for name, (new_name, node) in zip(order, nodes.items()):
                        parents = [written[parent] for parent in arrays[name]["parents"]]
                        self.assertEqual(node["parents"], parents)
                        self.assertEqual(len(set(node["states"])), arrays[name]["dim"][-1])
                        self.assertLess(largest_change(node["probs"], wanted[name]), 1e-13, name)
                        written[name] = new_name

    def test_threads_change_no_byte(self):
        model = self.write("large.pnet", LARGE)
        for threads in "1", "3":
            self.pnet("build", model, "-o", threads, "-j", threads, "--format", ALL)
        for path in (self.folder / "1").rglob("*.*"):
            twin = self.folder / "3" / path.relative_to(self.folder / "1")
            self.assertTrue(path.read_bytes() == twin.read_bytes(), path.name)

    def test_digits_never_turn_a_probability_into_zero(self):
        for form in READERS:
            rare = self.export(AWKWARD, form, "--digits", "3")["nodes"]["Rare"]
            self.assertEqual(rare["probs"], [1, 0, 1e-12, 0.999999999999])

    def test_rounded_rows_sum_to_one_and_stay_near(self):
        even = "".join(
            f"skill Even{n} {{ states = [{', '.join(f'S{i}' for i in range(n))}] }}\n"
            for n in (3, 6, 7, 11, 67, 1000)
        )
        steep = "item Steep(Even7) { states = [A, B, C, D]; alpha = 9 }"
        model = self.write("m.pnet", even + steep)
        exact = self.export(model, "xmlbif")["nodes"]
        for form, digits in itertools.product(READERS, (1, 2, 3, 8, 14)):
            for name, node in self.export(model, form, "--digits", digits)["nodes"].items():
                size, probs = len(node["states"]), node["probs"]
                for start in range(0, len(probs), size):
                    self.assertAlmostEqual(math.fsum(probs[start : start + size]), 1, delta=2e-14)
                for got, wanted in zip(probs, exact[name]["probs"], strict=True):
                    place = 10 ** (math.floor(math.log10(wanted)) + 1 - digits)
                    self.assertGreater(got, 0)
                    self.assertLessEqual(abs(got - wanted), place + 2e-14, (name, digits))

    def test_rounding_adds_no_digit_that_is_not_needed(self):
        model = self.write("m.pnet", "skill S\nitem Q { table { () -> [0.9876, 0.0124] } }")
        nodes = self.export(model, "bif", "--digits", 2)["nodes"]
        self.assertEqual(sorted(nodes["S"]["probs"]), [0.33, 0.33, 0.34])
        self.assertEqual(nodes["Q"]["probs"], [0.988, 0.012])

    def test_a_thousand_states(self):
        states = ", ".join(f"S{i}" for i in range(1000))
        model = self.write("m.pnet", f"skill A\nskill B(A) {{ states = [{states}]; scale = 1 }}")
        wanted = last_parent_fastest(self.arrays(model)["B"])
        for form in READERS:
            self.assertEqual(self.export(model, form)["nodes"]["B"]["probs"], wanted)

    def test_a_model_without_nodes_named_after_an_odd_file(self):
        model = self.write("2 <odd> ü.pnet", "")
        for form in READERS:
            self.assertEqual(self.export(model, form)["nodes"], {})
        self.assertEqual(self.export(model, "dne")["name"], "n2_odd_u")
        self.assertEqual(self.export(model, "xmlbif")["name"], "2 <odd> ü")


class Names(FormatTest):
    def test_names_are_plain_where_a_format_needs_that(self):
        for form, longest in ("dne", 30), ("bif", 99), ("xdsl", 99):
            for name, node in self.export(AWKWARD, form)["nodes"].items():
                for word in name, *node["states"]:
                    self.assertRegex(word, rf"^[A-Za-z][A-Za-z0-9_]{{0,{longest - 1}}}$")

    def test_a_name_that_fits_is_kept_and_each_change_is_reported(self):
        nodes = self.export(AWKWARD, "bif")["nodes"]
        self.assertEqual(nodes["Grosse"]["states"], ["tres_bien_2", "tres_bien_3", "tres_bien"])
        self.assertEqual(nodes["network_"]["states"], ["table_", "default_", "discrete_"])
        self.assertEqual(nodes["Lesson_Time"]["parents"], ["Two"])
        for note in (
            "item 'Lesson.Time' is written as Lesson_Time_2",
            "item 'table' is written as table__2",
            "skill '数学' is written as u6570u5B66",
            "'1' to 's1', '0' to 's0'",
        ):
            self.assertIn(note, self.notes)

    def test_the_states_of_a_grid_get_one_note(self):
        for form in "dne", "bif", "xdsl":
            states = self.export(LAB, form)["nodes"]["Math"]["states"]
            self.assertEqual(states[8:13], ["t1_2", "t0_6", "t0", "t_0_6", "t_1_2"])
            self.assertEqual(self.notes.count("'t-"), 1)
        for form in "xmlbif", "net":
            self.assertEqual(self.export(LAB, form)["nodes"]["Math"]["states"][11], "t-0.6")

    def test_true_names_stay_in_sight(self):
        self.assertEqual(self.export(AWKWARD, "xmlbif")["nodes"]["数学"]["states"][1], "不会")
        self.assertEqual(self.notes, "")
        net = self.export(AWKWARD, "net")["nodes"]
        self.assertEqual(net["Lesson_Time_2"]["label"], "Lesson.Time: Seconds")
        self.assertEqual(net["Two"]["states"], ["1", "0"])
        xdsl = self.export(AWKWARD, "xdsl")
        self.assertEqual(xdsl["title"], 'Quotes " and <tags> & {braces}')
        self.assertEqual(xdsl["nodes"]["Grosse"]["name"], "Größe")
        places = [node["position"] for node in xdsl["nodes"].values()]
        self.assertEqual(len(set(places)), len(places))

    def test_names_are_those_that_peanut_will_look_for(self):
        """RNetica's as.IDname cuts nodes and networks above 25 characters, and leaves states."""
        fits, state = "N" * 25, "S" * 30
        source = f"skill {fits} {{ states = [{state}, B] }}\nskill ProportionalReasoningSkill\n"
        source += "skill ProportionalReasoningSkäll\ntask T_ { item Q }"
        net = self.export(self.write("2024 - A rather long file name.pnet", source), "dne")
        self.assertEqual(net["name"], "y2024___A_rather_long__23")
        cut = ["ProportionalReasoningS_11", "ProportionalReasoningS_34"]
        self.assertEqual(list(net["nodes"]), [fits, *cut, "T__Q"])
        self.assertEqual(net["nodes"][fits]["states"], [state, "B"])
        self.assertNotIn("Peanut will look", self.notes)

    def test_a_node_that_peanut_would_take_for_another_is_named(self):
        self.export(AWKWARD, "dne")
        self.assertRegex(self.notes, "warning: Peanut will look for '.*ReasoningBA' as Underst")

    def test_keywords_inside_names_and_texts_are_disguised(self):
        bif = self.export(KEYWORDS, "bif")["nodes"]
        self.assertLessEqual({"Latent_Variable", "TimeTable1", "imProbability"}, set(bif))
        self.assertEqual(bif["Anode"]["states"], ["low_Probability", "Variables"])
        net = self.export(KEYWORDS, "net")["nodes"]
        self.assertEqual(net["Latent_variable"]["states"], ["Very_high", "high__too", "n/_a"])
        self.assertEqual(net["Latent_variable"]["label"], "p = 0.5, data : 3 /_ and")
        self.assertIn("ANode", net)
        self.export(KEYWORDS, "xmlbif")
        self.assertIn(
            "description = p \uff1d 0.5", self.read("out-keywords/Latent_variables.xmlbif")
        )

    def test_many_long_names_with_one_beginning_stay_distinct(self):
        names = [f"{'Long' * 8}{i}" for i in range(500)]
        model = self.write("m.pnet", "".join(f"skill {name}\n" for name in names))
        nodes = self.export(model, "dne")["nodes"]
        self.assertEqual([node["user"]["Truename"] for node in nodes.values()], names)
        self.assertLessEqual(max(map(len, nodes)), 30)
        self.assertIn("490 more names are changed", self.notes)


class Netica(FormatTest):
    def spokes(self, model):
        self.pnet("build", model, "--format", "spokes")
        return {p.stem: read_dne(p.read_text()) for p in self.folder.glob("cpt/spokes/*.dne")}

    def test_parameters_follow_the_nodes_order_of_parents(self):
        time = self.export(AWKWARD, "dne")["nodes"]["Lesson_Time_2"]
        self.assertEqual(time["discrete"], "FALSE")
        self.assertEqual(time["levels"], ["0", "30.5", "60", "INFINITY"])
        self.assertEqual(time["StateComments"], ["Under half a minute", "", ""])
        self.assertEqual((time["title"], time["numcases"]), ("Seconds", "4"))
        self.assertEqual(
            time["user"],
            {
                "Truename": "Lesson.Time",
                "link": '"partialCredit"',
                "rules": 'list("OffsetConjunctive", "Compensatory")',
                "Q": "structure(c(TRUE, FALSE, FALSE, TRUE, TRUE, FALSE), .Dim = c(2L, 3L))",
                "lnAlphas": "list(0, c(Lesson.Context = -0.22314355131421))",
                "betas": "list(c(Four = -0.1, `Größe` = 0.5), -1)",
                "priorWeight": "4",
                "pnetKind": "item",
                "pnetTask": "Lesson",
                "pnetValues": "1, 0.25, -2",
            },
        )

    def test_only_nodes_that_peanut_can_rebuild_have_parameters(self):
        net = self.export(CASES / "tables" / "features.pnet", "dne")
        with_betas = [name for name, node in net["nodes"].items() if "betas" in node["user"]]
        self.assertEqual(net["NodeSet"]["pnodes"]["Nodes"], with_betas)
        for name in "Dina", "Choice", "Story", "model", "Post_Retry":
            self.assertNotIn(name, with_betas)
        for name in "Plain", "ByAlpha", "ByBeta", "Constant", "Pre_Duration":
            self.assertIn(name, with_betas)

    def test_groups_grids_and_direct_links_have_their_tables_alone(self):
        text = LAB.read_text().replace("calibration =", "description =")
        text = text.replace('"lab-bank', f'"{LAB.parent}/lab-bank')
        text += "item Direct(Reading) { link = directLink; alpha = 0.2; beta = -0.5 }"
        nodes = self.export(self.write("m.pnet", text), "dne")["nodes"]
        self.assertEqual(
            {node["user"]["Truename"] for node in nodes.values() if "betas" in node["user"]},
            {"Reading", "Both", "Ramp.Solved", "Ramp.Time", "Lever.Solved", "Lever.Time"},
        )
        self.assertNotIn("levels", nodes["Country"])

    def test_a_model_with_groups_and_grids_is_imported_with_the_same_tables(self):
        self.pnet("build", LAB, "--format", "dne,spokes")
        for files in ["cpt/Lab.dne"], (self.folder / "cpt" / "spokes").glob("*.dne"):
            self.pnet("import", *files, "-o", "back.pnet", "--force")
            self.assertFrames(self.build("back.pnet"), self.build(LAB))

    def test_groups_and_rows_to_be_learnt_come_back(self):
        text = """skill A; skill B { states = [Yes, No] }
            template T { group R { states = [P, Q]; codes = [1, 2] }
                item I(A) { shift = [P: 0, Q: 1][R] } }
            for Name in [T1, T2, T3] { task Name = T }
            item L(A, B) { table { () -> ?
                (Medium, Yes) -> [0.5, 0.5]; (Low, No) -> [0.1, 0.9] } }"""
        self.pnet("build", self.write("m.pnet", text), "--format", "dne,spokes")
        for files in (self.folder / "cpt" / "spokes").glob("*.dne"), ["cpt/m.dne"]:
            self.pnet("import", *files, "-o", "back.pnet", "--force")
            self.assertFrames(self.build("back.pnet"), self.build("m.pnet"))
            self.assertEqual(self.arrays(self.folder / "back.pnet")["T2.R"]["kind"], "group")
            self.assertRegex(self.read("back.pnet"), r"\(Medium, Yes\) +-> \[0.5, 0.5\]")
            self.assertIn("with 4 rows still", self.pnet("show", "back.pnet").stdout)
        self.write("learnt.dne", self.read("cpt/m.dne").replace("(0.5, 0.5,", "(0.7, 0.3,"))
        self.pnet("import", "learnt.dne", "-o", "back.pnet", "--force")
        self.assertIn("with 3 rows still", self.pnet("show", "back.pnet").stdout)

    def test_texts_states_and_labels_are_kept(self):
        net = self.export(AWKWARD, "dne")
        self.assertEqual(net["comment"], "Two\nlines \\ // é")
        four = net["nodes"]["Four"]
        self.assertEqual(four["statetitles"], ["10", "3", "2", "1"])
        self.assertEqual(four["levels"], ["2", "0.5", "0", "-1"])
        self.assertEqual(four["user"]["pnetLabels"], "pnodes, Schön")
        self.assertEqual(net["NodeSet"]["Schon"]["Nodes"], ["Four"])
        self.assertEqual(net["nodes"]["INFINITY_"]["user"]["pnetFixed"], "alpha, beta")

    def test_parents_that_r_would_misread(self):
        nodes = self.export(KEYWORDS, "dne")["nodes"]
        self.assertRegex(
            nodes["Arguments"]["user"]["lnAlphas"],
            r'^structure\(c\([-\d., ]*\), .Names = c\("recursive", "use.names", "function"\)\)$',
        )
        self.assertRegex(nodes["Backticks"]["user"]["lnAlphas"], "Anode = .*`function` = ")
        self.pnet("import", "out-keywords/Latent_variables.dne", "-o", "back.pnet")
        self.assertIn("1.5, ", self.read("back.pnet"))
        self.assertFrames(self.build("back.pnet"), self.build(KEYWORDS))

    def test_what_a_response_file_holds_is_kept(self):
        source = r"""model M { missing = -99, "n/a" }
            skill S
            item Coded(S) { codes = [2, "a \"b\", \\"]; missing = 9 }
            item Keyed(S) { options = A, B, ""; key = B }
            item Unranked(S) { states = [No, Yes]; allow = state_order }
            item Exact(S) { states = [A, B, C]; bounds = [0, 0, 3, 10] }"""
        model = self.write("m.pnet", source)
        nodes = self.export(model, "dne")["nodes"]
        coded, keyed = nodes["Coded"]["user"], nodes["Keyed"]["user"]
        self.assertEqual(coded["pnetCodes"], r'c("2", "a \"b\", \\")')
        self.assertEqual(
            (coded["pnetMissing"], keyed["pnetMissing"]), ('c("9")', 'c("-99", "n/a")')
        )
        self.assertEqual((keyed["pnetOptions"], keyed["pnetKey"]), ('c("A", "B", "")', 'c("B")'))
        self.assertEqual([n for n in nodes if "pnetUnranked" in nodes[n]["user"]], ["Unranked"])
        self.assertEqual(nodes["Exact"]["levels"], ["0", "0", "3", "10"])
        for form in READERS:
            self.assertEqual(len(self.export(model, form)["nodes"]["Exact"]["states"]), 3)

    def test_spokes_come_with_a_nets_sheet(self):
        tasks = 'task T "=1+1" { description = "a, \\"b\\""; item I(A) }\ntask U { item I(A) }'
        self.spokes(self.write("m.pnet", f'model Hub "The hub"\nskill A\n{tasks}'))
        self.pnet("build", "m.pnet")  # frames are .csv files too, but it is not one of theirs
        self.assertEqual(
            list(csv.reader(self.read("cpt/spokes/Hub-Nets.csv").splitlines())),
            [
                ["Name", "Title", "Hub", "Pathname", "Description"],
                ["Hub", "The hub", "", "Hub.dne", ""],
                ["T", "'=1+1", "Hub", "T.dne", 'a, "b"'],
                ["U", "U", "Hub", "U.dne", ""],
            ],
        )

    def test_spokes_have_stubs_for_the_hubs_nodes(self):
        whole, files = self.export(AWKWARD, "dne")["nodes"], self.spokes(AWKWARD)
        self.assertEqual(sorted(files), ["Awkward", "Lesson"])
        hub, spoke = files["Awkward"], files["Lesson"]
        self.assertNotIn("param", hub)
        self.assertEqual((spoke["title"], spoke["user"]["Hub"]), ('The "lesson"', "Awkward"))
        self.assertEqual(list(spoke["nodes"]), ["Context", "Time", "Retry", "Hint"])
        time = spoke["nodes"]["Time"]
        self.assertEqual(time["inputs"], ["Four", "", "Grosse"])
        self.assertEqual(time["parents"], ["X_Four_1", "Context", "X_Grosse_2"])
        self.assertEqual(time["probs"], whole["Lesson_Time_2"]["probs"])
        for field in "states", "levels":
            self.assertEqual(spoke["param"]["X_Four_1"][field], hub["nodes"]["Four"][field])

    def test_the_spoke_of_a_task_that_is_gone_is_removed(self):
        self.spokes(self.write("m.pnet", "skill A\ntask T { item I(A) }\ntask U { item I(A) }"))
        files = self.spokes(self.write("m.pnet", "skill A\ntask U { item I(A) }"))
        self.assertEqual(sorted(files), ["U", "m"])

    def test_what_a_hub_and_spokes_cannot_hold_is_refused(self):
        for source, message in (
            ("model T\nskill A\ntask t { item I(A) }", "task 't' is named like the model"),
            ("task T { skill C }\nitem I(T.C)", "a hub cannot depend on a spoke"),
        ):
            run = self.pnet("build", self.write("m.pnet", source), "--format", ALL, status=1)
            self.assertIn(message, run.stderr)
            self.assertFalse((self.folder / "cpt").exists())

    @needs_data
    def test_no_field_but_our_own_is_missing_from_neticas_files(self):
        def fields(text):
            return set(re.findall(r"^\s*(\w+)(?: =| \w+ \{)", text, re.M))

        real = set().union(*(fields(p.read_text("latin-1")) for p in DATA.rglob("*.dne")))
        self.pnet("build", AWKWARD, "--format", "dne,spokes")
        ours = set().union(*(fields(p.read_text()) for p in self.folder.rglob("*.dne")))
        self.assertEqual({name for name in ours - real if not name.startswith("pnet")}, set())
