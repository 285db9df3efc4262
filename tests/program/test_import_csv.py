"""pnet import of sheets, frames, Q-matrices and correlations, and the command's own options."""

import math
import re

from import_support import ImportTest
from support import CASES, DATA, needs_data, read_tables

NODES = """Model,NodeName,NodeTitle,NodeLabels,Continuous,\
Nstates,StateName,StateValue,LowerBound,UpperBound
Hub,Add,Adding,"pnodes,Core",FALSE,2,Yes,1,NA,NA
Hub,Add,,,NA,NA,No,-1,NA,NA
Hub,Carry,,,FALSE,3,High,0.967421566101701,,
Hub,Carry,,,,,Medium,0,,
Hub,Carry,,,,,Low,-0.967421566101701,,
Two-step,Score,,onodes,FALSE,3,Full,,,
Two-step,Score,,,,,Partial,,,
Two-step,Score,,,,,None,,,
Two-step,Time,,,TRUE,3,Quick,,0,10
Two-step,Time,,,,,Fair,,10,30
Two-step,Time,,,,,Slow,,30,Inf
"""
OMEGA = """,Node,Carry,Add,Link,Rules,A.Carry,A.Add,Intercept,PriorWeight
1,Add,0,1,normalLink,Compensatory,0,1,0,
2,Carry,1,1,normalLink,Compensatory,0.6,0.8,0.25,20
"""
Q = '''Model,Node,NStates,State,Link,LinkScale,Add,Carry,Rules,\
A.Add,A.Carry,A,B.Add,B.Carry,B,PriorWeight
Two-step,Score,3,Full,partialCredit,,0,1,"""Compensatory""",,1.2,,,,0.5,
Two-step,Score,,Partial,,,1,1,“OffsetConjunctive”,,,0.9,-0.5,0,,
Two-step,Time,3,Quick,gradedResponse,,1,1,Conjunctive,0.7,1.1,,,,1,5L
Two-step,Time,,Fair,,,1,1,,NA,NA,,,,-1,
'''
NETS = "Name,Title,Hub,Pathname,Description\nHub,Sums,,h.dne,\nTwo-step,,Hub,t.dne,In two steps\n"
SOURCE = """model Hub "Sums"

skill Add "Adding" { labels = Core; states = [Yes, No]; values = [1, -1] }

skill Carry(Add) {
  alpha = 0.8
  beta = 0.25
  scale = 0.6
  prior_weight = 20
}

task Two_step "Two-step" {
  description = "In two steps"
  item Score(Add, Carry) {
    level Full(Carry) { alpha = 1.2; beta = 0.5 }
    level Partial { rule = OffsetConjunctive; alpha = 0.9; beta = (-0.5, 0) }
    level None
  }
  item Time(Add, Carry) {
    states = [Quick, Fair, Slow]
    bounds = [0, 10, 30, inf]
    link = gradedResponse
    rule = Conjunctive
    alpha = (0.7, 1.1)
    beta = [1, -1]
    prior_weight = 5
  }
}
"""


class Sheets(ImportTest):
    def sheets(self, **changed):
        texts = {"q": Q, "nets": NETS, "omega": OMEGA, "nodes": NODES, **changed}
        return [self.write(f"{name}.csv", text) for name, text in texts.items() if text]

    def test_the_source(self):
        result = self.imported(*self.sheets())
        self.assertEqual(result.source, SOURCE)
        self.assertRegex(result.stderr, r"^\S*nodes.csv:7: note: task 'Two-step' is now .*\n$")

    def test_as_a_spreadsheet_saves_them(self):
        header, body = OMEGA.split("\n", 1)
        body = re.sub(r"(\d)\.(\d)", r"\1,\2", body.replace(",", ";"))
        omega = "\ufeffOur skills\r\n\r\n" + header.replace(",", ";").upper() + ";;\r\n" + body
        self.assertEqual(self.imported(*self.sheets(omega=omega)).source, SOURCE)

    def test_nets_is_optional_and_so_is_q_for_skills_alone(self):
        self.assertIn("model Hub\n", self.imported(*self.sheets(nets=None)).source)
        skills = NODES[: NODES.index("Two-step")]
        self.assertNotIn(
            "task", self.imported(*self.sheets(nodes=skills, q=None, nets=None)).source
        )
        self.refused("Q sheet is not among the files", *self.sheets(q=None))

    def test_falling_bounds(self):
        nodes = NODES.replace("Quick,,0,10", "Quick,,30,Inf").replace("Slow,,30,Inf", "Slow,,0,10")
        self.assertIn("bounds = [inf, 30, 10, 0]", self.imported(*self.sheets(nodes=nodes)).source)

    def test_bounds_that_nearly_agree(self):
        nodes = NODES.replace("Fair,,10,30", "Fair,,10.001,29.999")
        source = self.imported(*self.sheets(nodes=nodes)).source
        self.assertIn("bounds = [0, 10.001, 30, inf]", source)
        nodes = nodes.replace("Quick,,0,10", "Quick,,30,Inf").replace("Slow,,30,Inf", "Slow,,0,10")
        source = self.imported(*self.sheets(nodes=nodes)).source
        self.assertIn("bounds = [inf, 30, 10.001, 0]", source)

    def test_blank_slopes_are_1_where_every_row_has_the_rule(self):
        result = self.imported(
            *self.sheets(
                q=Q.replace("1,1,,NA", "1,1,Conjunctive,NA").replace(
                    "gradedResponse", "partialCredit"
                )
            )
        )
        self.assertIn("alpha = [(0.7, 1.1), (1, 1)]", result.source)
        self.assertIn("q.csv:4: note: 'Two-step.Time' has a rule on every row", result.stderr)

    def test_a_continuous_parent_stands_for_its_middles(self):
        nodes = NODES.replace("FALSE,2,Yes,1,NA,NA", "TRUE,2,Yes,1,2,4").replace("1,NA,NA", "1,0,2")
        result = self.imported(*self.sheets(nodes=nodes))
        self.assertIn("values = [3, 1]", result.source)
        self.assertIn("'Add' is continuous", result.stderr)
        nodes = nodes.replace("2,4", "2,Inf")
        self.assertIn("takes the values of 'Add'", self.imported(*self.sheets(nodes=nodes)).stderr)
        nodes = nodes.replace("Yes,1", "Yes,").replace("No,-1", "No,")
        self.refused("'Add' has an interval without a middle", *self.sheets(nodes=nodes))

    def test_headers_with_other_punctuation(self):
        nodes = NODES.replace("StateValue", "State Value").replace("NodeName", "node_name")
        q = Q.replace("A.", "A_").replace("B.", "B ").replace("PriorWeight", "Prior.Weight")
        result = self.imported(*self.sheets(nodes=nodes, q=q, omega=OMEGA.replace("A.", "a-")))
        self.assertEqual(result.source, SOURCE)
        self.assertNotIn("[dropped]", result.stderr)

    def test_the_slope_of_one_parent_in_the_other_column(self):
        result = self.imported(*self.sheets(q=Q.replace(",,1.2,,", ",,,1.2,")))
        self.assertEqual(result.source, SOURCE)
        self.assertRegex(result.stderr, "q.csv:2: warning: .* its slope from the column 'A',")
        q = Q.replace("1,1,“OffsetConjunctive”,,,0.9,-0.5,0", "1,0,OffsetConjunctive,0.9,,,-0.5,")
        self.assertIn(
            "level Partial(Add) { rule = OffsetConjunctive; alpha = 0.9; beta = -0.5 }",
            self.imported(*self.sheets(q=q)).source,
        )
        q = Q.replace("1,1,Conjunctive,0.7,1.1,", "0,1,Conjunctive,,,1.1")
        q = q.replace("1,1,,NA", "0,1,,NA")
        self.assertIn("alpha = 1.1\n", self.imported(*self.sheets(q=q)).source)

    def test_a_filled_cell_that_is_not_used_is_named(self):
        texts = {"q": Q, "omega": OMEGA, "nodes": NODES, "nets": NETS}
        for sheet, old, new, message in [
            ("q", "”,,,0.9", "”,1.5,,0.9", "q.csv:3: warning: column 'A.Add' holds '1.5'"),
            ("q", "0.7,1.1,", "0.7,1.1,2", "q.csv:4: warning: column 'A' holds '2'"),
            ("q", ",,1.2,", ",0.4,1.2,", "q.csv:2: warning: column 'A.Add' holds '0.4'"),
            ("q", "-0.5,0,", "-0.5,0,3", "q.csv:3: warning: column 'B' holds '3'"),
            ("q", "Credit,,", "Credit,0.3,", "q.csv:2: warning: column 'LinkScale' holds '0.3'"),
            ("q", "PriorWeight", "Weight", "note: left behind.* the column 'Weight'"),
            ("omega", "ory,0,1", "ory,0.2,1", "omega.csv:2: warning: column 'A.Carry'"),
            ("omega", "PriorWeight", "Prior", "omega.csv:3: warning: column 'Prior' holds '20'"),
            ("nodes", "StateValue", "Theta", r"nodes.csv:2: warning: column 'Theta' .*3 more"),
            ("nodes", "-1,NA,NA", "-1,NA,7", "nodes.csv:3: warning: column 'UpperBound'"),
            ("nets", "Description", "Notes", "note: left behind.* the column 'Notes'"),
        ]:
            with self.subTest(new):
                result = self.imported(*self.sheets(**{sheet: texts[sheet].replace(old, new)}))
                self.assertRegex(result.stderr, message)

    def test_a_normal_link_takes_one_row_and_its_repeats(self):
        q = Q.replace("gradedResponse,", "normalLink,0.5")
        self.assertIn("column 'B' holds '-1'", self.imported(*self.sheets(q=q)).stderr)
        q = q.replace("NA,NA,,,,-1", "0.7,1.1,,,,1")
        self.assertNotIn("[dropped]", self.imported(*self.sheets(q=q)).stderr)

    def test_accents_match_however_they_are_encoded(self):
        nodes = NODES.replace("Full", "\u00c9lev\u00e9")
        for spelling in "E\u0301leve\u0301", "\u00e9lev\u00e9":
            result = self.imported(*self.sheets(nodes=nodes, q=Q.replace("Full", spelling)))
            self.assertEqual(result.source, SOURCE.replace("Full", "\u00c9lev\u00e9"))

    def test_a_renamed_item_in_a_task_keeps_its_column(self):
        sheets = self.sheets(nodes=NODES.replace("Time", "Time 1"), q=Q.replace("Time", "Time 1"))
        self.assertIn('column = "Two_step.Time 1"', self.imported(*sheets).source)

    def test_errors_name_sheet_and_row(self):
        texts = {"q": Q, "omega": OMEGA, "nodes": NODES}
        for sheet, old, new, message in [
            ("q", "Score,3", "Score,4", "q.csv:2: .*'Score' has 2 rows, for 3 states"),
            ("q", ",Partial,", ",Some,", "q.csv:3: .*this row is for 'Partial'"),
            ("q", "Time", "Speed", "q.csv:4: .*'Speed' .* is not in the Nodes sheet"),
            ("q", "0.7,1.1", "0.7,x", "q.csv:4: .*'A.Carry' holds 'x'"),
            ("q", "0.7,1.1", "0.7,-1.1", r"q.csv:4: .*alpha.*\[range]"),
            ("q", ",-1,", ",2,", r"q.csv:4: .*\[crossing]"),
            ("q", ",-1,", ",,", "q.csv:5: .*needs a number in the column 'B'"),
            ("q", "-0.5,0", "-0.5,", "q.csv:3: .*'B.Carry'"),
            ("q", ",Conjunctive", ",Mine", "q.csv:4: .*'Mine', but the rules are"),
            ("q", "Fair,,", "Fair,normalLink,", "q.csv:5: .*line 4 has 'gradedResponse'"),
            ("q", ",,0,1,", ",,2,1,", "q.csv:2: .*'Add' holds '2'"),
            ("q", ",Link,", ",Lnk,", "q.csv:1: .*Q sheet, but has no column 'Link'"),
            ("omega", "1,Add,0", "1,Add,1", r"omega.csv:\d: .*\[cycle]"),
            ("omega", "2,Carry", "2,Add", "omega.csv:3: .*second row"),
            ("nodes", "FALSE,2", "FALSE,3", "nodes.csv:2: .*'Add' has 2 rows"),
            ("nodes", "No,-1", "No,", "nodes.csv:3: .*'StateValue' is empty"),
            ("nodes", "10,30", "10.003,30", "nodes.csv:11: .*ends elsewhere"),
        ]:
            with self.subTest(new):
                self.refused(message, *self.sheets(**{sheet: texts[sheet].replace(old, new)}))

    @needs_data
    def test_physics_playground(self):
        files = sorted((DATA / "physics-playground").glob("*.csv"))
        result = self.imported(*files)
        source = result.source
        self.assertNotIn("[dropped]", result.stderr)
        wanted = read_tables(CASES / "tables/physics.tables")
        self.assertEqual(len(wanted), 568)
        self.assertFrames(self.build("imported.pnet"), wanted, 1e-9)
        self.pnet("build", "imported.pnet", "--format", "dne", "-o", "dne")
        [network] = (self.folder / "dne").glob("*.dne")
        self.assertEqual(network.read_text().count('title = "Level solving status"'), 136)
        self.assertLess(source.count("\n"), 0.4 * sum(p.read_bytes().count(b"\n") for p in files))

    @needs_data
    def test_mini_physics_agrees_with_its_networks(self):
        folder = DATA / "mini-physics"
        self.imported(*folder.glob("*.csv"))
        frames = self.build("imported.pnet")
        self.imported(folder / "miniPP_CM.dne", folder / "PPtwostepEM.dne", folder / "PPcompEM.dne")
        wanted = self.build("imported.pnet")
        self.assertFrames({name: frames[name] for name in wanted}, wanted, 1e-9)


class Sharing(ImportTest):
    def through_dne(self, source):
        self.pnet("build", self.write("m.pnet", source), "-o", "out", "--format", "dne")
        result = self.imported("out/m.dne").source
        self.assertFrames(self.build("imported.pnet"), self.build("m.pnet"))
        return result

    def test_a_rubric_takes_what_most_agree_on_and_defaults_can_override(self):
        block = "states = [Yes, No]; rule = Conjunctive"
        source = self.through_dne(
            "skill A; skill B\n"
            + "".join(f"item Sum{i}(A, B) {{ {block}; beta = 1 }}\n" for i in (1, 2))
            + f"item Sum3(B) {{ {block}; alpha = 2 }}"
        )
        self.assertIn(f"rubric Sum {{ {block}; beta = 1 }}\n", source)
        self.assertIn("item Sum2 = Sum(A, B)\nitem Sum3 = Sum(B) { alpha = 2; beta = 0 }\n", source)

    def test_equal_blocks_and_repeated_lists(self):
        items = [f"item {n}(A) {{ alpha = {a}; beta = {a} }}" for n, a in zip("WXYZ", "2233")]
        skills = [
            "skill A { values = [1.25, 0, -1.25] }",
            "skill B(A) { values = [1.25, 0, -1.25]; scale = 2 }",
        ]
        source = self.through_dne("\n".join(skills + items))
        self.assertIn("let Thetas = [1.25, 0, -1.25]\n", source)
        self.assertEqual(source.count("values = Thetas"), 2)
        self.assertEqual(len(re.findall(r"rubric \w+ \{ alpha = (.); beta = \1 \}", source)), 2)

    def test_levels_with_parents_get_placeholders(self):
        block = "{ level F(%s) { beta = 1 }; level P { beta = 0 }; level N }"
        source = self.through_dne(
            f"skill A; skill B\nitem Ask1(A, B) {block % 'B'}\nitem Ask2(B, A) {block % 'A'}"
        )
        self.assertIn("rubric Ask(Skill1, Skill2) {\n  level F(Skill2) { beta = 1 }\n", source)


class Frames(ImportTest):
    SKILL = "High,Low\n0.6,0.4\n"
    ITEM = "Skill,Yes,No\nHigh,0.9,0.1\nLow,0.2,0.8\n"

    def frames(self, **texts):
        return ["--from", "frame"] + [self.write(f"{n}.csv", text) for n, text in texts.items()]

    def test_built_frames_come_back(self):
        for name in "features", "published", "aced":
            with self.subTest(name):
                model = CASES / f"tables/{name}.pnet"
                self.pnet("build", model, "-o", name)
                self.imported("--from", "frame", *sorted((self.folder / name).glob("*.csv")))
                self.assertFrames(self.build("imported.pnet"), self.build(model))

    def test_more_tables_than_one_batch_holds(self):
        items = "".join(
            f"task T{i} {{ item Q(A, B, C, D) {{ beta = {i % 290 / 100} }} }}\n" for i in range(600)
        )
        model = self.write("m.pnet", "skill A; skill B; skill C; skill D\n" + items)
        self.pnet("build", model, "-o", "many")
        files = sorted((self.folder / "many").glob("*.csv"), reverse=True)
        self.assertGreater(len(self.imported("--from", "frame", *files).source), 1 << 20)
        self.assertFrames(self.build("imported.pnet"), self.build(model))
        self.write("many/T0.Q.csv", "A,=Yes,No\nHigh,1,0\nMedium,1,0\nLow,0,1\n")
        self.refused(r"T0.Q.csv:1: .*\[state]", "--from", "frame", *files)

    def test_numeric_states_any_row_order_and_the_habits_of_r(self):
        item = '"","Level","Ask.1","Ask.0"\n"1",0,0.2,0.8\n"2",1,1,0\n'
        self.imported(*self.frames(Ask=item, Level="1,0\n0.5,0.5\n"))
        wanted = [["Level", "1", "0"], ["1", "1", "0"], ["0", "0.2", "0.8"]]
        self.assertEqual(self.build("imported.pnet")["Ask"], wanted)

    def test_rows_of_two_digits_are_divided_by_their_sum(self):
        result = self.imported(*self.frames(Skill="High,Medium,Low\n0.33,0.33,0.33\n"))
        self.assertIn("'Skill' has rows that do not quite sum to 1", result.stderr)
        self.assertEqual(self.build("imported.pnet")["Skill"][1], ["0.333333333333333"] * 3)
        for row in "0.33,0.33,0.32", "0.331,0.33,0.33", "0.5,0.49,0":
            self.refused("sum to 0.9", *self.frames(Skill=f"High,Medium,Low\n{row}\n"))

    def test_a_parent_or_remarks_after_the_probabilities(self):
        clean = self.imported(*self.frames(Skill=self.SKILL, Ask=self.ITEM)).source
        item = "Yes,No,Skill,Remarks\n0.9,0.1,High,checked\n0.2,0.8,Low,\n"
        result = self.imported(*self.frames(Skill=self.SKILL, Ask=item))
        self.assertEqual(result.source, clean)
        self.assertIn("the column 'Remarks' [dropped]", result.stderr)

    def test_one_note_tells_of_all_files_with_row_names(self):
        skill, item = "High,Low\n1,0.6,0.4\n", "Skill,Yes,No\n1,High,0.9,0.1\n2,Low,0.2,0.8\n"
        result = self.imported(*self.frames(Ask=item, Tell=item, Skill=skill))
        self.assertEqual(result.stderr.count("row names"), 1)
        self.assertRegex(result.stderr, r"likewise \S*Skill.csv and \S*Tell.csv \[csv]")

    def test_row_names_that_were_read_and_saved_again(self):
        clean = self.imported(*self.frames(Skill=self.SKILL, Ask=self.ITEM)).source
        for header, first, second in [
            ('""', '"1"', '"2"'),
            ('"X"', "1", "2"),
            ('"","X"', '"1",1', '"2",2'),
            ("...1", "1", "2"),
            (",Unnamed: 0", "0,0", "1,1"),
        ]:
            skill = f"{header},High,Low\n{first},0.6,0.4\n"
            item = f"{header},Skill,Yes,No\n{first},High,0.9,0.1\n{second},Low,0.2,0.8\n"
            self.assertEqual(self.imported(*self.frames(Skill=skill, Ask=item)).source, clean)

    def test_a_lone_column_of_numbers_is_a_parent(self):
        source = self.imported(*self.frames(Ask="X,Yes,No\n1,0.9,0.1\n2,0.2,0.8\n")).source
        self.assertIn("item Ask(X)", source)

    def test_accents_match_however_they_are_encoded(self):
        skill = self.SKILL.replace("High", "\u00c9lev\u00e9")
        for spelling in "E\u0301leve\u0301", "\u00e9lev\u00e9":
            self.imported(*self.frames(Skill=skill, Ask=self.ITEM.replace("High", spelling)))
            rows = self.build("imported.pnet")["Ask"]
            self.assertEqual(rows[1], ["\u00c9lev\u00e9", "0.9", "0.1"])

    def test_a_parent_without_a_frame(self):
        result = self.imported(*self.frames(Ask=self.ITEM))
        self.assertIn("warning: the parent 'Skill' has no frame", result.stderr)
        self.assertTrue(
            result.source.startswith("skill Skill { states = [High, Low] }\n\nitem Ask(")
        )

    def test_errors(self):
        for old, new, message in [
            ("0.2,0.8", "0.2,0.9", "Ask.csv:3: .*sum to 1.1"),
            ("0.2,0.8", "-0.2,1.2", "Ask.csv:3: .*'-0.2', but a probability"),
            ("0.2,0.8", "0.2,", "Ask.csv:3: .*'No' is empty"),
            ("Low,", "High,", "Ask.csv:3: .*line 2 is for the same states"),
            ("Low,", "Lo,", "Ask.csv:3: .*'Lo', but that is no state of 'Skill'"),
            ("Low,0.2,0.8\n", "", r"Ask.csv:1: .*no row for \(Skill: Low\)"),
            ("Skill,", '"",', "Ask.csv:1: .*no parent.*\n.*if the row names are a parent's states"),
            ("Yes", "=Yes", r"Ask.csv:1: .*\[state]"),
        ]:
            with self.subTest(new):
                self.refused(
                    message, *self.frames(Skill=self.SKILL, Ask=self.ITEM.replace(old, new))
                )


class QMatrix(ImportTest):
    def matrix(self, text):
        return "--from", "qmatrix", self.write("q.csv", text)

    def test_spellings_of_one_matrix(self):
        wanted = (
            "model imported { prior_weight = 1 }\n\n"
            "skill Add\nskill Carry\n\nitem Item1(Add)\nitem Item2(Add, Carry)\n"
        )
        for text in [
            "Item,Add,Carry\nItem1,1,0\nItem2,1,1\n",
            "Add;Carry;Item\n1;;Item1\n1;1;Item2\n",
            '"","Add","Carry"\n"Item1",TRUE,FALSE\n"Item2",true,TRUE\n',
            ",Question,Add,Carry\n1,Item1,1.0,0\n2,Item2,1,1\n",
            "Add,Carry,Question,Remarks\n1,0,Item1,checked\n1,1,Item2,\n",
            "Add\tCarry\n1\t0\n1\t1\n",
            '"","Add","Carry"\n"Item1",1,NA\n"Item2",1,1\n',
            '"","Item","Add","Carry"\n"1","Item1",1,NA\n"2",NA,NA,NA\n"3","Item2",1,1\n',
            "Add,Carry\n1,NA\n1,1\n",
            "ID,Name,Add,Carry\n1,Item1,1,0\n2,Item2,1,1\n",
            "ID,Name,Add,Carry\na1,Item1,1,0\na2,Item2,1,1\n",
            "ID,Name,Add,Carry\nItem1,Sum,1,0\nItem2,Sum,1,1\n",
            "No.,Question,Add,Carry\n1,Item1,1,0\n2,Item2,1,1\n",
            "Item,Type,Add,Carry,Key\nItem1,MC,1,0,B\nItem2,CR,1,1,NA\n",
            "Type,Question,Add,Carry\nMC,Item1,1,0\nMC,Item2,1,1\n",
            "Item;Add;Carry\nItem1;WAHR;FALSCH\nItem2;WAHR;WAHR\n",
        ]:
            source = self.imported(*self.matrix(text), "--structure", "independent").source
            self.assertEqual(source, wanted, text)

    def test_a_renamed_item_keeps_its_column(self):
        source = self.imported(*self.matrix("id,Place value\n1,1\nQ 2,1\nQ_2,1\n")).source
        self.assertIn('skill Place_value "Place value"\n', source)
        self.assertIn('item Item1(Place_value) "1" { column = "1" }\n', source)
        self.assertIn('item Q_2_2(Place_value) "Q 2" { column = "Q 2" }\nitem Q_2(', source)

    def test_an_item_named_like_another_node_keeps_its_column(self):
        self.imported(*self.matrix("Item,Add\nAdd,1\nq,1\nQ,1\n"))
        source = self.read("imported.pnet")
        self.assertIn('skill Add { column = "Add (skill)" }', source)
        self.assertIn('item Add_2(Add) "Add" { column = "Add" }', source)
        self.assertIn('item Q_2(Add) "Q" { column = "Q" }', source)
        self.write("plain.pnet", "skill Add; item X(Add); item Y(Add); item Z(Add)")
        got = self.pnet("score", "imported.pnet", "-", input="Add,q,Q\n1,1,0\n")
        wanted = self.pnet("score", "plain.pnet", "-", input="X,Y,Z\n1,1,0\n")
        self.assertEqual(got.stdout, wanted.stdout)

    def test_what_was_chosen_and_left_is_told(self):
        text = "Name,ID,Type,Add,Carry\nA,1,MC,NA,1\nB,2,CR,NA,1\nC,3,MC,1,\n"
        result = self.imported(*self.matrix(text))
        self.assertIn("item A(Carry)\nitem B(Carry)\nitem C(Add)\n", result.source)
        self.assertIn("the items are named by column 1, 'Name'", result.stderr)
        self.assertIn("the column 'ID' and the column 'Type' [dropped]", result.stderr)
        self.assertIn("3 empty or NA cells are taken as 0", result.stderr)

    def test_dina(self):
        matrix = self.matrix("Item,Add,Carry\nA,1,0\nB,1,1\n")
        self.imported(*matrix, "--rule", "Conjunctive", "--link", "masteryLink")
        chances = [row[2] for row in self.build("imported.pnet")["B"][1:]]
        self.assertEqual(chances, ["0.8", "0.2", "0.2", "0.2"])

    def parents(self, n_skills, *options):
        names = [f"S{k}" for k in range(n_skills)]
        matrix = self.matrix(",".join(["Item", *names]) + "\nGeneral" + ",1" * n_skills + "\n")
        self.imported(*matrix, *options)
        frames = self.build("imported.pnet")
        return [[cell for cell in frames[name][0] if cell in frames] for name in names]

    def test_structures(self):
        dina = "--link", "masteryLink", "--rule", "Conjunctive"
        saturated, general = [[], ["S0"], ["S0", "S1"]], ["General_2"]
        self.assertEqual(self.parents(3, *dina), saturated)
        self.assertEqual(self.parents(3, "--structure", "saturated"), saturated)
        self.assertEqual(len(self.parents(10, "--link", "table")[-1]), 9)
        self.assertEqual(self.parents(11, *dina), [general] * 11)
        self.assertIn("grid = 21", self.read("imported.pnet"))
        self.assertEqual(self.parents(3), [general] * 3)
        self.assertEqual(self.parents(3, *dina, "--structure", "independent"), [[]] * 3)

    def test_g_dina_has_only_rows_to_learn(self):
        matrix = self.matrix("Item,Add,Carry\nA,1,0\nB,1,1\n")
        self.assertEqual(self.imported(*matrix, "--link", "table").source.count("() -> ?"), 2)
        self.assertEqual([row[2] for row in self.build("imported.pnet")["B"][1:]], ["0.5"] * 4)
        self.refused("no --rule", *matrix, "--link", "table", "--rule", "Conjunctive", status=2)

    def test_too_many_skills_to_saturate(self):
        text = ",".join(f"S{k}" for k in range(40)) + "\n1" + ",0" * 39 + "\n"
        self.refused("limit", *self.matrix(text), "--link", "table", "--structure", "saturated")

    def test_every_rule_and_link_and_an_item_without_skills(self):
        matrix = self.matrix("Item,Add,Carry\nA,1,0\nB,1,1\nC,0,0\n")
        for link in "partialCredit", "gradedResponse", "normalLink", "masteryLink":
            for rule in "Disjunctive", "OffsetConjunctive":
                result = self.imported(*matrix, "--rule", rule, "--link", link)
                self.assertIn(f"rule = {rule}", result.source)
                self.assertRegex(result.stderr, r"q.csv:4: warning: item 'C' .*\[no_parents]")

    def test_errors(self):
        for text, message in [
            ("Item,A\nX,1\nY,2\n", "q.csv:3: .*holds '2'"),
            ("Item,A,B\nX,1,yes\nY,1,\n", "q.csv:2: .*holds 'yes'"),
            ("Item,A,B\nX,1,x\nY,1,-\n", "q.csv:2: .*'B' holds 'x'"),
            ("Item,A,B\nX,PRAWDA,PRAWDA\nY,PRAWDA,\n", "q.csv:2: .*'A' holds 'PRAWDA'"),
            ("Item,A\nX,1\nNA,1\n", "q.csv:3: .*a name of its own"),
            ("Item,A\nX,1\nX,1\n", "q.csv:3: .*a name of its own"),
            ("ID,Item,A\n1,X,1\n2,X,1\n", "q.csv:3: .*a name of its own"),
            ("Item,A,a\nX,1,0\n", "q.csv:1: .*two columns"),
            ("1,0\n0,1\n", "q.csv:1: .*a header that names the skills"),
        ]:
            self.refused(message, *self.matrix(text))


class Correlations(ImportTest):
    CHAIN = ",A,B,C\nA,1,0.6,0.3\nB,0.6,1,0.5\nC,0.3,0.5,1\n"

    def matrix(self, text):
        return "--from", "correlations", self.write("r.csv", text)

    def skills(self, *arguments):
        return re.findall("^skill (.*)", self.imported(*arguments).source, flags=re.M)

    def test_spellings_of_a_chain(self):
        wanted = [
            "A",
            "B(A) { alpha = 0.6; scale = 0.8 }",
            "C(B) { alpha = 0.5; scale = 0.866025 }",
        ]
        for text in [
            self.CHAIN,
            "A,B,C\n4,3.6,0.6\n3.6,9,1.5\n0.6,1.5,1\n",
            "A,B,C,Skill,Remarks\n1,0.6,0.3,A,checked\n0.6,1,0.5,B,\n0.3,0.5,1,C,\n",
            "Variable,1,2,3\nA,1,0.6,0.3\nB,0.6,1,0.5\nC,0.3,0.5,1\n",
            "Variable,1,2,3\n1. A,—,,\n2. B,.60**,—,\n3. C,.30*,.50**,—\n",
            ",,(1),(2),(3)\n1,A,-,.6*,.3*\n2,B,,-,.5*\n3,C,,,-\n",
            '"","Variable","X1","X2","X3"\n"1","A",1,NA,NA\n"2","B",0.6,1,NA\n"3","C",0.3,0.5,1\n',
            "Skill;A;B;C\nA;1\nB;0,6;1\nC;0,3;0,5;1\n",
            ",A,B,C\nC,0.3,0.5,1\nA,1,0.6,0.3\nB,0.6,1,0.5\n",
        ]:
            self.assertEqual(self.skills(*self.matrix(text)), wanted, text)

    def test_root_and_threshold(self):
        heads = [s.split(" {")[0] for s in self.skills(*self.matrix(self.CHAIN), "--root", "C")]
        self.assertEqual(heads, ["C", "B(C)", "A(B)"])
        self.assertEqual(self.skills(*self.matrix(self.CHAIN), "--threshold", "0.5")[2], "C")

    def alike(self, count, correlation):
        names = [f"S{i}" for i in range(count)]
        rows = [[correlation(i, j) if i != j else 1 for j in range(count)] for i in range(count)]
        return self.matrix("".join(",".join(map(str, row)) + "\n" for row in [names] + rows))

    def test_parents_are_added_until_the_matrix_is_fitted(self):
        # With k parents the others' correlation is 0.49 k / (0.3 + 0.7 k): 0.6125 for three.
        matrix = self.alike(11, lambda i, j: 0.7)
        result = self.imported(*matrix)
        self.assertEqual(len(re.findall(r"skill S\d+\(S0, S1, S2\)", result.source)), 8)
        self.assertRegex(result.stderr, r"note: the largest residual is 0.08[78]: ")
        result = self.imported(*matrix, "--threshold", "0.1")
        self.assertIn("warning: the largest residual is 0.700: 'S0' and 'S1'", result.stderr)

    def test_of_many_skills_the_parents_are_found_in_their_own_cluster(self):
        # Only 133 of 300 are tried, and each cluster's first skills lie beyond the first so many.
        result = self.imported(*self.alike(300, lambda i, j: 0.6 * (i // 50 == j // 50)))
        self.assertRegex(result.stderr, r"note: the largest residual is 0.0[5-9]")
        families = re.findall(r"^skill S(\d+)\((.*?)\)", result.source, flags=re.M)
        self.assertEqual(len(families), 294)
        for skill, parents in families:
            self.assertEqual({int(p[1:]) // 50 for p in parents.split(", ")}, {int(skill) // 50})

    def test_six_parents_at_most(self):
        matrix = self.alike(8, lambda i, j: 0.8)
        for options, count in ([], 6), (["--threshold", "0.1"], 7):
            last = self.skills(*matrix, *options)[-1]
            self.assertEqual(len(last.split(")")[0].split(",")), count)

    def test_a_negative_parent_is_dropped(self):
        result = self.imported(*self.matrix(self.CHAIN.replace("0.3", "0")))
        self.assertIn("r.csv:4: warning: 'C' loses the parent 'A'", result.stderr)
        self.assertIn("skill C(B) { alpha = 0.5; scale = 0.866025 }", result.source)

    def test_errors(self):
        for old, new, message in [
            ("0.3", "-0.9", "not positive definite"),
            ("B,0.6", "B,0.7", "r.csv:3: .*not symmetric"),
            ("0.5", "1.5", "r.csv:4: .*beyond 1"),
            ("A,1", "A,0", "r.csv:2: .*variance"),
            ("C,0.3,0.5,1\n", "", "not square"),
            ("\nB,", "\nD,", "r.csv:3: .*'D' has no column"),
        ]:
            self.refused(message, *self.matrix(self.CHAIN.replace(old, new)))
        self.refused("the skills are A, B and C", *self.matrix(self.CHAIN), "--root", "D")

    @needs_data
    def test_math_grades(self):
        path = DATA / "math-grades/correlations.csv"
        last = self.skills("--from", "correlations", path, "--root", "Algebra")[-1]
        self.assertTrue(last.startswith("Statistics(Algebra, Analysis) {"), last)
        first, second, scale = map(float, re.findall(r"\d\.\d+", last))
        got = [first / math.sqrt(2), second / math.sqrt(2), scale]
        self.assertEqual([round(x, 3) for x in got], [0.458, 0.285, 0.724])


class Command(ImportTest):
    def test_standard_input_and_output(self):
        run = self.pnet("import", "--from", "qmatrix", "-", input="Item,A\nX,1\n")
        self.assertEqual(run.stdout, "model stdin { prior_weight = 1 }\n\nskill A\n\nitem X(A)\n")

    def test_nothing_is_overwritten_unasked(self):
        self.write("q.csv", "Item,A\nX,1\n")
        self.write("old.pnet", "skill Old\n")
        self.pnet("import", "--from", "qmatrix", "q.csv", "-o", "old.pnet", status=2)
        self.pnet("import", "--from", "qmatrix", "q.csv", "-o", "q.csv", "--force", status=2)
        self.pnet("import", "q.csv", "-o", "old.pnet", "--force", status=1)
        self.assertEqual(
            (self.read("old.pnet"), self.read("q.csv")), ("skill Old\n", "Item,A\nX,1\n")
        )

    def test_usage(self):
        self.write("q.csv", "Item,A\nX,1\n")
        self.refused("q.csv:1: error: .*\n.*--from qmatrix", "q.csv")
        for options, message in [
            (["--from", "qmatix"], "qmatrix"),
            (["--from", "qmatrix", "--rule", "Inhibitor"], "Compensatory"),
            (["--from", "qmatrix", "q.csv"], "takes one file"),
            (["--from", "frame", "--link", "normalLink"], "go with --from qmatrix"),
            (["--root", "A"], "go with --from correlations"),
            (["--from", "correlations", "--threshold", "0,2"], "from 0 to 1"),
            (["--encoding", "klingon"], "unknown encoding"),
            (["missing.csv"], "missing.csv"),
        ]:
            self.refused(message, "q.csv", *options, status=2)
