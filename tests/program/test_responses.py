"""How response files are read: codes, likelihoods, headers, columns, .cas files and long files."""

import json
import random

from support import read_csv
from test_score import ScoreTest, rows_of

TABLE = "table { (Yes) -> [0.9, 0.1]; (No) -> [0.2, 0.8] }"


def yes_no(fields=""):
    """Three items. One right and one wrong response give Yes the posterior 0.36."""
    items = "".join(f"item Q{i}(T) {{ {fields}{TABLE} }}\n" for i in (1, 2, 3))
    return "skill T { states = [Yes, No] }\n" + items


class ResponsesTest(ScoreTest):
    model = yes_no()

    def score(self, responses, *options, model=None, **more):
        return super().score(responses, *options, model=model or self.model, **more)

    def column(self, heading, responses, *options, **more):
        return [row[heading] for row in rows_of(self.score(responses, *options, **more).stdout)]

    def states(self, cells, fields, *options, **more):
        """What a node with those fields reads each cell as; None for not observed."""
        model = f"skill S\nitem I(S) {{ {fields} }}\n"
        responses = "id,I\n" + "".join(f"x,{cell}\n" for cell in cells)
        rows = rows_of(self.score(responses, "--nodes", "I", *options, model=model, **more).stdout)
        return [row["I.mode"] if row["answered"] == "1" else None for row in rows]

    def assertCellRefused(self, cell, fields, *words, options=()):
        model = f"skill S\nitem I(S) {{ {fields} }}\n"
        self.assertRefused(f"I\n{cell}\n", "r.csv:2:", *words, model=model, options=options)

    def fit(self, responses, *options, model=None):
        self.write("m.pnet", model or self.model)
        self.write("r.csv", responses)
        return json.loads(self.pnet("fit", "m.pnet", "r.csv", "--json", *options).stdout)

    def assertSameFit(self, got, wanted):
        self.assertAlmostEqual(got["loglik"], wanted["loglik"], 5)
        self.assertEqual(len(got["parameters"]), len(wanted["parameters"]))
        for ours, theirs in zip(got["parameters"], wanted["parameters"]):
            self.assertAlmostEqual(ours["after"], theirs["after"], 3)


class Codes(ResponsesTest):
    def test_codes_replace_scores_and_numeric_names(self):
        fields = 'states = [A, B, "3"]; codes = [3, "x", -1]'
        cells = ["3.0", "X", "-1", "b", "NA"]
        self.assertEqual(self.states(cells, fields, "--lowest", 7), ["A", "B", "3", "B", None])
        self.assertCellRefused("0", fields, "the codes 3, x or -1")

    def test_a_code_wins_over_a_name(self):
        self.assertEqual(self.states("AB", "states = [A, B]; codes = [B, A]"), ["B", "A"])

    def test_options_and_keys(self):
        got = self.states(["b", "A", "C", "", "NA"], "options = A, B, C; key = B, C")
        self.assertEqual(got, ["Correct", "Incorrect", "Correct", None, None])
        for cell in ("1", "D", "TRUE"):
            self.assertCellRefused(cell, "options = A, B, C; key = B", "the options A, B or C")

    def test_a_blank_can_be_wrong(self):
        model = yes_no('options = A, B, ""; key = B; ')
        self.assertEqual(self.column("T.Yes", "id,Q1,Q2\na,B,\n", model=model), ["0.36"])
        blanks = self.column("T.Yes", "Q1,Q2\n" + ",\n" * 1500 + "B,A\n", model=model)
        self.assertEqual((len(blanks), set(blanks)), (1501, {"0.0153846", "0.36"}))

    def test_a_number_is_no_score_where_the_order_is_unknown(self):
        fields = "states = [No, Yes]; allow = state_order"
        self.assertCellRefused("1", fields, "item 'I'", "codes = [0, 1]")
        self.assertCellRefused("TRUE", fields, "codes")
        got = self.states(["1", "0", "true", "False"], fields + "; codes = [0, 1]")
        self.assertEqual(got, ["Yes", "No", "Yes", "No"])

    def test_true_and_false(self):
        got = self.states(["True", "FALSE", "nan", "NaN"], "", "--lowest", 1)
        self.assertEqual(got, ["Correct", "Incorrect", None, None])
        self.assertEqual(self.states(["TRUE"], "states = [1, 0]"), ["1"])
        for fields in ("states = [A, B, C]", "bounds = [9, 1, 0]", "codes = [2, 1]"):
            self.assertCellRefused("TRUE", fields, "TRUE and FALSE")

    def test_a_repeated_bound_is_a_state_for_one_value(self):
        fields = "states = [A, B, C]; bounds = [0, 0, 3, 10]"
        self.assertEqual(self.states([0, 0.01, 3, 10], fields), list("ABCC"))

    def test_missing_codes_of_the_node_and_the_model(self):
        got = self.states(["9.0", "OMIT", "1"], 'missing = 9, "omit"')
        self.assertEqual(got, [None, None, "Correct"])
        model = "model M { missing = 9 }\n" + yes_no().replace("Q2(T) {", "Q2(T) { missing = 8;")
        self.assertEqual(self.column("answered", "Q1,Q2,Q3\n9,8,1\n", model=model), ["1"])
        self.assertRefused("Q1,Q2\n9,9\n", "'Q2'", model=model)

    def test_a_missing_code_never_drops_a_response(self):
        for fields, meaning in (
            ("states = [A, B, C]", "a score"),
            ("states = [4, 2]", "a state"),
            ("codes = [2, 1]", "a code"),
            ("options = 1, 2; key = 1", "an option"),
            ("bounds = [9, 1, 0]", "a measurement"),
        ):
            words = meaning + " of item 'I'", "field 'missing'"
            self.assertCellRefused("2", fields, *words, options=["--missing", 2])
        self.assertCellRefused("2", "missing = 2", "a score", options=["--lowest", 1])

    def test_each_set_of_states_needs_a_zero(self):
        model = "skill S\nitem Q(S)\nitem Essay(S) { states = [A, B, C, D] }\n"
        responses = "Q,Essay\n" + "".join(f"{i % 2},{3 - i % 3}\n" for i in range(2000))
        self.assertRefused(responses, "'Essay'", "codes = [4, 3, 2, 1]", model=model)
        self.assertEqual(len(self.column("answered", responses + "0,0\n", model=model)), 2001)

    def test_what_is_simulated_is_read_back(self):
        fields = [
            "states = [3, 2, 1]; codes = [1, 2, 3]",
            "states = [A, B]; options = A, B, C; key = B",
            'options = "", "=x"; key = "=x"',
            'states = [NA, "1,5", "1.234"]',
            "states = [No, Yes]; allow = state_order",
        ]
        items = "".join(f"item I{i}(S) {{ {text} }}\n" for i, text in enumerate(fields))
        plain = [text.split("; ")[0] if "states" in text else "" for text in fields]
        named = "".join(
            f"item I{i}(S) {{ {text}\nallow = state_order }}\n" for i, text in enumerate(plain)
        )
        self.write("named.pnet", "skill S\n" + named)
        self.write("m.pnet", "skill S\n" + items)
        wanted = read_csv(self.pnet("simulate", "named.pnet", "-n", 200).stdout)
        written = self.pnet("simulate", "m.pnet", "-n", 200).stdout
        nodes = wanted[0][1:]
        rows = rows_of(
            self.score(written, "--nodes", ",".join(nodes), model=self.read("m.pnet")).stdout
        )
        got = [[row["id"], *(row[f"{node}.mode"] for node in nodes)] for row in rows]
        self.assertEqual(got, wanted[1:])
        self.assertNotIn(",=", written)


class Likelihoods(ResponsesTest):
    def test_a_likelihood_is_exact(self):
        (row,) = rows_of(self.score('Q1\n"{Correct 0.8, incorrect .2}"\n').stdout)
        self.assertEqual((row["T.Yes"], row["answered"]), ("0.698113", "1"))
        self.assertEqual(row["loglik"], "-0.634878")  # the logarithm of (0.74 + 0.32) / 2
        self.assertEqual(self.column("T.Yes", "Q1,Q2\n{Correct 0.5},0\n"), ["0.36"])
        self.assertEqual(self.column("T.Yes", 'Q1\n"{Correct, Incorrect}"\n'), ["0.5"])

    def test_decimal_commas(self):
        for cell in (
            "{Correct 0,8, Incorrect 0,2}",
            "{Correct 0,8,Incorrect 2,0e-1 }",
            '"{Correct 0,8; Incorrect 0,2}"',
        ):
            self.assertEqual(self.column("T.Yes", f"id;Q1\na;{cell}\n"), ["0.698113"])
        self.assertRefused("id;Q1\na;{Correct 1,5}\n", "r.csv:2:", "from 0 to 1")
        self.assertRefused("id;Q1\na;{Correct 0,8, Wrong 0,2}\n", "'Wrong' is no state")

    def test_decimal_commas_among_states_that_are_numbers(self):
        model = 'skill S\nitem I(S) { states = ["Top 2", 1, 0] }\n'
        for commas, points in (
            ("{1 0,8,0 0,2}", "{1 0.8, 0 0.2}"),
            ("{1 1,0 0,5}", "{1 1, 0 0.5}"),
            ("{Top 2,1}", "{Top 2 1, 1 1}"),
        ):
            got, wanted = self.column("loglik", f"id;I\na;{commas}\nb;{points}\n", model=model)
            self.assertEqual(got, wanted)

    def test_bad_likelihoods(self):
        for cell, words in (
            ("{Right 0.5}", "'Right' is no state"),
            ("{}", "is no state"),
            ("{Correct 0.5", "never closed"),
            ("{Correct 80}", "from 0 to 1"),
            ("{Correct -0.1}", "from 0 to 1"),
            ("{Correct 0}", "above 0"),
            ('"{Correct 0.5, correct 0.2}"', "twice"),
            ('"{Correct 0.5, Incorrect}"', "each state has a number"),
        ):
            self.assertCellRefused(cell, "", words)

    def test_a_fit_treats_it_as_a_response_to_a_fixed_child(self):
        rng = random.Random(1)
        people = [[int(rng.random() < (0.8 if i % 2 else 0.3)) for _ in "123"] for i in range(90)]
        judge = "table { (Correct) -> [0.8, 0.2]; (Incorrect) -> [0.3, 0.7] }; fixed = all"
        cells = ['"{Correct 0.2, Incorrect 0.7}"', '"{Correct 0.8, Incorrect 0.3}"']
        judged = "Judge,Q2,Q3\n" + "".join(f"{a},{b},{c}\n" for a, b, c in people)
        uncertain = "Q1,Q2,Q3\n" + "".join(f"{cells[a]},{b},{c}\n" for a, b, c in people)
        wanted = self.fit(judged, model=self.model + f"item Judge(Q1) {{ {judge} }}\n")
        self.assertSameFit(self.fit(uncertain), wanted)


class Headers(ResponsesTest):
    def test_the_first_row_that_names_items_is_the_header(self):
        self.assertRefused("id,Q1,Q2\na,1,0\nid,Q1,Q2,Q3\nc,1,1,1\n", "r.csv:3:")
        self.assertRefused(
            "id,Q1,x\na,1,0\nid,Q1,Q2\nc,1,1\n", "r.csv:3:", options=["--carry", "x"]
        )
        self.assertRefused("Q1,Q2\n1,0\nQ2,Q1\n1,0\n", "r.csv:3:", "one header")

    def test_numbered_items(self):
        model = "skill S\n" + "".join(
            f'item I{i}(S) {{ column = "{i}"; states = [A, B, C] }}\n' for i in (1, 2)
        )
        self.assertEqual(self.column("id", "id,1,2\n1,1,2\n2,2,0\n", model=model), ["1", "2"])
        self.assertEqual(self.column("answered", "1,2\n1,2\n", model=model), ["2"])
        self.assertRefused("id,1,2\n1,1,2\nid,2,1\n", "r.csv:3:", "one header", model=model)
        self.assertRefused("id,1,2\na,1,2\n", "has '1'", model=model, options=["--lowest", 2])

    def test_rows_above_the_header(self):
        self.assertRefused("a,1,0\nid,Q1,Q2\nz,1,1\n", "r.csv:1:", "above the header in line 2")
        run = self.score("Spring,T,T\n\nid,Q1,Q2\na,1,0\n")
        self.assertIn("r.csv:1: note: 1 row above the header in line 3 is skipped", run.stderr)

    def test_a_title_that_names_an_item(self):
        clean = "id,Q1,Q2,Q3\na,1,0,1\n"
        wanted = self.score(clean).stdout
        for title in ("Q1", "Q1,,,", "Results,Q1", "School,North,Year,9\nResults,Q1,,"):
            self.assertEqual(self.score(f"{title}\n{clean}").stdout, wanted)
        self.assertEqual(self.score("Results, Q1\n" + clean.replace(",", ";")).stdout, wanted)
        for title in ("Results,Q1,2024,9", "Q1,a,b,c", "Q1,,,\nSpring,,,", "Items Q1, Q2, Q3"):
            self.assertRefused(f"{title}\n{clean}", "names items", "if line 1 is a title")

    def test_cells_that_name_items_make_no_header(self):
        responses = "id,first,last,Q1\na,Q2,Q3,1\n"
        self.assertEqual(self.column("first", responses), ["Q2"])

    def test_a_header_that_numpy_wrote(self):
        self.assertEqual(self.column("T.Yes", "# Q1,Q2\n1.000e+00,0.000e+00\n"), ["0.36"])

    def test_people_who_have_answered_nothing(self):
        self.assertEqual(self.column("T.Yes", "id,name\nnew,Jo\n", "--carry", "id"), ["0.5"])
        self.assertRefused("id\nnew\n", "--carry")
        self.assertRefused("id,Item1\nnew,1\n", "Item1", options=["--carry", "id"])


class Strangers(ResponsesTest):
    def test_responses_under_unknown_names(self):
        for cell in ("1", "TRUE", "incorrect", "{Correct 0.5}"):
            self.assertRefused(f"Q1,Second\n1,{cell}\n0,NA\n", "Second", "Q2 and Q3", "--carry")
        self.assertEqual(self.column("sex", "sex,Q1,Q2,Q3\n1,1,1,1\n"), ["1"])
        self.assertEqual(self.column("sex", "sex,Q1\n1,1\n", "--carry", "sex"), ["1"])
        self.assertEqual(self.column("age", "student,age,Q1\n1,12,1\n"), ["12"])

    def test_a_later_booklet_under_unknown_names(self):
        first = "Q1,Second\n" + "0,NA\n" * 3000
        self.assertIn("no item: Second", self.score(first + ",1\n" * 9, status=1).stderr)
        self.assertEqual(self.column("Second", first + "1,late\n")[-1], "late")

    def test_times_are_no_near_misses(self):
        model = "skill S\n" + "".join(f"item CM{i:04}Q01S(S)\n" for i in range(5000))
        header = ",".join(f"CM{i:04}Q01S,CM{i:04}Q01T,CM{i:04}Q01A" for i in range(2500))
        cells = ",".join(["1,35.2,7", "0,1,", ",,", "1,NA,12"] * 625)
        self.assertEqual(self.column("answered", f"{header}\n{cells}\n", model=model), ["1875"])
        self.assertRefused("CM0001Q01S,CM4002Q1S\n1,\n", "'CM4002Q01S'", model=model)

    def test_a_misspelt_measurement(self):
        model = "skill S\nitem Q(S)\nitem Solve_Time(S) { bounds = [inf, 9, 0] }\n"
        self.assertRefused("Q,Slove_Time\n1,12.5\n", "'Solve_Time'", model=model)
        self.assertEqual(self.column("age", "Q,age\n1,12.5\n", model=model), ["12.5"])

    def test_no_heading_is_written_twice(self):
        model = "skill S { states = [mode, other] }\nitem Q(S)\n"
        run = self.score("loglik,loglik_2,x,x,Q\na,b,c,d,1\n", model=model)
        header = (
            "loglik_3 loglik_2 x x_2 S.mode S.other S.eap S.sd S.mode_2 S.median answered loglik"
        )
        self.assertEqual(read_csv(run.stdout)[0], header.split())
        self.assertIn("written as 'loglik_3'", run.stderr)

    def test_weights(self):
        counted = "Q1,Q2,Q3,freq\n1,1,1,3\n0,0,1,2\n"
        wanted = self.fit("Q1,Q2,Q3\n" + "1,1,1\n" * 3 + "0,0,1\n" * 2)
        self.assertSameFit(self.fit(counted, "--weight", "freq"), wanted)
        self.assertIn("--weight freq", self.pnet("fit", "m.pnet", "r.csv").stderr)
        self.assertRefused(counted, "no such column", options=["--weight", "w"])
        self.assertRefused(counted, "holds responses", options=["--weight", "Q1"])


class CaseFiles(ResponsesTest):
    def test_runs_of_blanks(self):
        for cases in (
            "IDnum\tQ1\tQ2\tQ3\n1\t\tCorrect\tIncorrect\t*\n",
            "IDnum\tQ1\t\tQ2\t\tQ3\n1\tCorrect\tIncorrect\t*\n",
            "IDnum\tQ1\tQ2\tQ3\n1 Correct \t Incorrect  * // checked\n",
            "IDnum\tQ1\tQ2\tQ3\n1\t\tCorrect\tIncorrect\n",
            "IDnum Q1\tQ2\n1\tCorrect Incorrect\n",
            "\tQ1\tQ2\nCorrect\tIncorrect\n",
            "Q1 Q2\n{Correct 0.5, Incorrect 0} #1\n",
            "Q1,Q2\n{Correct 0.5, Incorrect 0},#1\n",
        ):
            self.assertEqual(self.column("T.Yes", cases, name="r.cas"), ["0.36"], cases)

    def test_a_value_left_out_between_blanks(self):
        for header in ("Q1      Q2      Q3", "Q1\tQ2\tQ3"):
            self.assertRefused(header + "\nCorrect     Correct\n", "r.cas:2:", "*", name="r.cas")

    def test_the_mark_of_a_case_file_counts_under_any_name(self):
        self.assertRefused("// ~->[CASE-1]->~\nQ1\tQ2\n0\t1\n", "state index")

    def test_names_as_they_were_exported(self):
        long = "ProportionalReasoningSkill"
        model = 'skill S\ntask T { item A(S) { states = ["Very good", 2]; column = "a1" } }\n'
        model += f"item {long}(S)\n"
        wanted = self.score(f"a1,{long}\nVery good,1\n2,0\n", model=model).stdout
        self.write("m.pnet", model)
        self.pnet("build", "m.pnet", "--format", "dne")
        lines = self.read("cpt/m.dne").splitlines()
        exported = [line.split()[1] for line in lines if line.startswith("node ")][1:]
        for header in (" ".join(exported), f"A {long}"):
            cases = header + "\nVery_good Correct\ns2 Incorrect\n"
            self.assertEqual(self.score(cases, model=model, name="r.cas").stdout, wanted)


class LongFiles(ResponsesTest):
    LONG = ["--long", "who,item,score"]

    def test_it_means_the_same_as_a_wide_file(self):
        wide = "who,school,Q1,Q2,Q3\nb,x,1,0,\na,y,,{Correct 0.5},1\nc,x,,,\n"
        long = "Log\nwho,school,at,item,score\nb,x,1,q2,0\na,y,2,Q3,1\nc,x,3,Q1,NA\nb,x,4,Q1,1\n"
        long += "a,y,5,Q2,{Correct 0.5}\n"
        run = self.score(long, *self.LONG)
        self.assertEqual(run.stdout, self.score(wide).stdout)
        self.assertIn("left out: at", run.stderr)
        self.assertSameFit(self.fit(long, *self.LONG), self.fit(wide))
        self.assertRefused(long, "r.csv:6:", "'at'", options=[*self.LONG, "--carry", "at"])

    def test_many_people_in_any_order(self):
        self.write("m.pnet", self.model)
        wide = self.pnet("simulate", "m.pnet", "-n", 3000).stdout
        rows = [f"{row['id']},Q{i},{row[f'Q{i}']}\n" for i in (3, 1, 2) for row in rows_of(wide)]
        run = self.score("id,item,score\n" + "".join(rows), "--long", "id,item,score", "-j", 3)
        self.assertTrue(run.stdout == self.score(wide).stdout)

    def test_it_is_recognised(self):
        for rows in ("a,Q1,1\nb,Q1,0\na,Q2,0\n", "a,Q1,1\n"):
            self.assertRefused("who,item,score\n" + rows, "r.csv:1:", "--long who,item,score")
        model = "skill S\n" + "".join(f'item I{i}(S) {{ column = "{i}" }}\n' for i in (1, 2, 3))
        self.assertRefused("who,item,score\n1,1,1\n1,2,0\n1,3,1\n", "--long", model=model)

    def test_repeats(self):
        long = "who,item,score\na,Q1,NA\na,Q1,1\na,Q2,1\na,Q1,0\na,Q1,\n"
        self.assertRefused(long, "r.csv:5:", "line 3", "--repeats", options=self.LONG)
        self.assertEqual(self.column("T.Yes", long, *self.LONG, "--repeats", "first"), ["0.952941"])
        self.assertEqual(self.column("T.Yes", long, *self.LONG, "--repeats", "last"), ["0.36"])

    def test_bad_rows(self):
        for row, words in (
            ("a,Q9,1", "'Q9' is no item"),
            ("a,T,Yes", "--observe T"),
            (",Q2,1", "no person"),
            ("a,,1", "no item"),
            ("a,Q2,7", "item 'Q2' takes"),
            ("who,item,score", "second header"),
        ):
            long = f"who,item,score\na,Q1,1\n{row}\n"
            self.assertRefused(long, "r.csv:3:", words, options=self.LONG)
        ones = "who,item,score\n" + "".join(f"{i},Q1,1\n" for i in range(50))
        self.assertRefused(ones, "--lowest", options=self.LONG)
        other = "who,item,score\na,Q9,1\n"
        self.assertEqual(self.column("answered", other, *self.LONG, "--carry", "Q9"), ["0"])

    def test_a_missing_id_is_no_person(self):
        for mark in ("NA", "nan", "#N/A", ".", "NULL", "None", "<NA>"):
            long = f"who,item,score\na,Q1,1\n{mark},Q1,1\n{mark},Q2,0\n"
            self.assertRefused(long, "r.csv:3:", "no person", "--carry who", options=self.LONG)
            self.assertEqual(self.column("who", long, *self.LONG, "--carry", "who"), ["a", mark])
        long = "who,item,score\nNan,Q1,1\n9,Q1,9\n"
        self.assertEqual(self.column("who", long, *self.LONG, "--missing", 9), ["Nan", "9"])

    def test_a_missing_item(self):
        long = "who,item,score\na,Q1,1\nb,NA,NA\nc,,\n"
        self.assertEqual(self.column("answered", long, *self.LONG), ["1", "0", "0"])
        self.assertRefused(long + "c,NA,1\n", "r.csv:5:", "names no item", options=self.LONG)

    def test_a_persons_cells_are_compared_by_what_they_mean(self):
        model = "group G { states = [A, B]; codes = [1, 2] }\n" + self.model
        options = [*self.LONG, "--observe", "T"]
        head = "who,G,T,item,score\n"
        clean = head + "a,A,Yes,Q1,1\na,A,Yes,Q2,0\nb,2,,Q1,1\nb,2,,Q2,1\n"
        mixed = head + "a,A,Yes,Q1,1\na,a,1,Q2,0\nb,2,,Q1,1\nb,2.0,NA,Q2,1\n"
        got, wanted = (self.score(text, *options, model=model) for text in (mixed, clean))
        self.assertEqual((got.stdout, got.stderr), (wanted.stdout, wanted.stderr))
        for cell in ("2", "", "C"):
            long = mixed + f"a,{cell},Yes,Q3,1\n"
            self.assertRefused(long, "r.csv:6:", "'G', must be", options=options, model=model)

    def test_row_names_are_called_by_their_column(self):
        long = '"",who,item,score\n1,a,Q1,1\n2,a,Q2,0\n'
        self.assertIn("left out: column 1 [", self.score(long, *self.LONG).stderr)
        self.assertRefused(long, "has column 1, who, item and score")
        self.assertRefused(long, "has column 1, who,", options=["--long", "who,item,x"])

    def test_ids_that_are_nearly_the_same(self):
        for one, other in (("bo", "BO"), ("7", "007"), ("7", "7.0"), ("b", "\uff42")):
            long = f"who,item,score\n{one},Q1,1\n{other},Q2,0\n"
            self.assertRefused(long, "r.csv:3:", "line 2", options=self.LONG)
            self.assertEqual(self.column("who", long, *self.LONG, "--carry", "who"), [one, other])

    def test_an_accent_in_either_form(self):
        long = "who,item,score\n\xe9,Q1,1\ne\u0301,Q2,0\n"
        self.assertEqual(self.column("who", long, *self.LONG), ["\xe9"])

    def test_weights_and_skills_belong_to_the_person(self):
        long = "who,T,w,item,score\na,Yes,2,Q1,1\nb,No,3,Q1,0\na,Yes,2,Q2,0\n"
        options = ["--weight", "w", "--observe", "T"]
        wanted = self.fit("T,w,Q1,Q2\nYes,2,1,0\nNo,3,0,\n", *options)
        self.assertSameFit(self.fit(long, *self.LONG, *options), wanted)
        for row in ("b,Yes,3,Q2,0\n", "b,No,4,Q2,0\n"):
            self.assertRefused(long + row, "r.csv:5:", "line 3", options=self.LONG + options)

    def test_usage(self):
        for options in (["--long", "a,b"], ["--repeats", "last"], [*self.LONG, "--repeats", "x"]):
            self.score("who,item,score\n", *options, status=2)
