"""pnet diff, and the hook and CI step of docs/git.md."""

import itertools
import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from support import PNET, ROOT, ProgramTest

SKILLS = "skill A\nskill B\n"
THREE = "states = [F, P, N]"
GRADED = f"{THREE}; link = gradedResponse"
MANUAL = (ROOT / "docs" / "git.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.M | re.S)


def fields(change):
    return [tuple(f.values()) for f in change["fields"]]


def reached(change):
    return sorted(node["name"] for node in change["nodes"])


class Diff(ProgramTest):
    def changes(self, old, new, start=SKILLS):
        self.write("old.pnet", start + old)
        self.write("new.pnet", start + new)
        run = self.pnet("diff", "old.pnet", "new.pnet", "--json", status=1)
        return json.loads(run.stdout)["changes"]

    def only(self, old, new, **options):
        (change,) = self.changes(old, new, **options)
        return change

    def test_a_move_names_a_parent_that_was_lost(self):
        (node,) = self.only("item X(B, A)", "item X(A)")["nodes"]
        self.assertEqual(list(node["row"]), ["A", "B"])

    def largest(self, node):
        """From the built tables: over all pairs of rows that agree in the parents of both."""
        tables = []
        for model in ("old.pnet", "new.pnet"):
            header, *rows = self.build(model)[node]
            cells = [dict(zip(header, row)) for row in rows]
            tables.append(
                [
                    (
                        {k: v for k, v in row.items() if v[0].isalpha()},
                        {k: float(v) for k, v in row.items() if not v[0].isalpha()},
                    )
                    for row in cells
                ]
            )
        return max(
            abs(p.get(state, 0) - q.get(state, 0))
            for (a, p), (b, q) in itertools.product(*tables)
            if all(b.get(parent, a[parent]) == a[parent] for parent in a)
            for state in {**p, **q}
        )

    def test_what_is_no_change(self):
        own = "rule %s(alpha: vector, beta: scalar) = %s - beta\nitem X(A) { rule = %s }"
        pairs = [
            ("item X(A)\nitem Y(B)", "# note\nitem Y(B) { alpha = 1 }; item X( A )"),
            ("item X(A, B) { alpha = (1, 2) }", "item X(B, A) { ln_alpha = (log(2), 0) }"),
            ("item X(A) { beta = 0.3 }", "item X(A) { intercept = -0.1; shift = 0.2 }"),
            ("item X(A) { beta = 0.3 }", "item X(A) { beta = 0.3000000000001 }"),
            ("skill X(A) { r2 = 0.5 }", "skill X(A) { scale = 1 }"),
            ("item X(A) { beta = 1 }", "let H = 1\nrubric R(S) { beta = H }\nitem X = R(A)"),
            ("item X(A) { alpha = 1 }", "item X(A) { alpha = [1] }"),
            (f"item X(A) {{ {GRADED}; alpha = 1 }}", f"item X(A) {{ {GRADED}; alpha = [1, 1] }}"),
            ("item X(A) { fixed = all }", "item X(A) { fixed = all; guess = 0 }"),
            ("item X(A) { missing = 8, 9 }", "item X(A) { missing = 9.0, 8 }"),
            ("let Unused = 1", "let Unused = 2"),
            ("item X(A) { labels = a, b }", 'item X(A) { labels = b, a; column = "X" }'),
            (
                f"item X(A, B) {{ {THREE}; q = [F: 1, P: (1, 0)] }}",
                "item X(A, B) { level F(B, A); level P(A); level N }",
            ),
            (
                "item X(A, B) { table { () -> [0.2, 0.8]; (High, _) -> [0.9, 0.1] } }",
                "item X(B, A) { table { () -> [0.9, 0.1]; (A: Low | Medium) -> [0.2, 0.8] } }",
            ),
            (own % ("M", "mean(alpha * theta)", "M"), own % ("W", "mean(alpha * theta)", "W")),
            (own % ("M", "mean(alpha * theta)", "M"), own % ("M", "sum(theta * alpha) / K", "M")),
        ]
        for old, new in pairs:
            with self.subTest(new):
                files = self.write("old.pnet", SKILLS + old), self.write("new.pnet", SKILLS + new)
                self.assertEqual(self.pnet("diff", *files).stdout, "")

    def test_a_parameter_by_step_and_parent(self):
        item = f"item X(A, B) {{{{ {THREE}; alpha = [(1, 1), (1, {{}})] }}}}"
        change = self.only(item.format(1), item.format(1.5))
        self.assertEqual(fields(change), [("alpha", "P", "B", 1, 1.5)])
        self.assertAlmostEqual(change["largest"], self.largest("X"), places=12)
        move = change["nodes"][0]
        header, *rows = self.build("new.pnet")["X"]
        (row,) = [r for r in rows if r[:2] == [move["row"]["A"], move["row"]["B"]]]
        self.assertAlmostEqual(float(row[header.index(move["state"])]), move["new"], places=12)

    def test_tables_of_other_shapes(self):
        for old, new in [
            ("item X(A)", "item X(A, B) { alpha = (1, 0) }"),  # only through the root of K
            ("item X(A, B) { alpha = (1, 2) }", "item X(B)"),
            ("item X(A)", "item X(B) { beta = 1 }"),
            ("item X(A) { states = [F, N] }", f"item X(A) {{ {THREE} }}"),
            (f"item X(B, A) {{ {THREE} }}", "item X(A, B) { states = [F, N] }"),
            ("item X(A)", "item X(A) { table { () -> [0.1, 0.9]; (High) -> [0.5, 0.5] } }"),
            ("skill X(A) { scale = 1 }", "skill X(A) { link = gradedResponse }"),
        ]:
            with self.subTest(new):
                largest = self.only(old, new)["largest"]
                self.assertGreater(largest, 0.01)
                self.assertAlmostEqual(largest, self.largest("X"), places=12)

    def test_every_other_field(self):
        for text, wanted in [
            ('"Title"', ("title", None, None, None, "Title")),
            ("{ bounds = [0, 5, inf] }", ("bounds", None, None, None, [0, 5, "inf"])),
            ('{ column = "q1" }', ("column", None, None, "X", "q1")),
            ("{ fixed = all }", ("fixed", None, None, [], ["all"])),
            ("{ allow = monotonic }", ("allow", None, None, [], ["monotonic"])),
            ("{ labels = hard }", ("labels", None, None, [], ["hard"])),
            ("{ prior_weight = 3 }", ("prior_weight", None, None, 10, 3)),
            ('{ description = "d" }', ("description", None, None, None, "d")),
            ('{ level Correct "d"; level Incorrect }', ("description", "Correct", None, None, "d")),
            ("{ guess = 0.2 }", ("guess", None, None, 0, 0.2)),
            ("{ guess = 0 }", ("guess", None, None, None, 0)),
            ("{ slip = 0 }", ("slip", None, None, None, 0)),
            ("{ codes = [2, 1] }", ("codes", None, None, [], ["2", "1"])),
            ("{ missing = 9 }", ("missing", None, None, [], ["9"])),
            ("{ allow = state_order }", ("allow", None, None, [], ["state_order"])),
            ("{ rule = Conjunctive }", ("rule", "Correct", None, "Compensatory", "Conjunctive")),
            ("{ link = masteryLink }", ("link", None, None, "partialCredit", "masteryLink")),
        ]:
            self.assertEqual(fields(self.only("item X(A)", f"item X(A) {text}")), [wanted])

    def test_options_and_key(self):
        item = "item X(A) { options = %s; key = %s }"
        self.assertEqual(
            fields(self.only(item % ("P, Q", "P"), item % ("P, Q, R", "Q"))),
            [
                ("options", None, None, ["P", "Q"], ["P", "Q", "R"]),
                ("key", None, None, ["P"], ["Q"]),
            ],
        )

    def test_the_models_missing_is_told_once(self):
        items = SKILLS + "item X(A)\nitem Y(A) { missing = 7 }\n"
        change = self.only("model M", "model M { missing = 9 }", start=items)
        self.assertEqual(fields(change), [("missing", None, None, [], ["9"])])
        self.assertIn("X", reached(change))
        self.assertNotIn("Y", reached(change))

    def test_parameters_that_are_untied(self):
        item = f"item X(A, B) {{ {THREE}; %s }}"
        for old, new, field in [
            ("alpha = 1", "alpha = [F: 1, P: 1]", "tied_alpha"),
            ("", "alpha = [(1, 1), (1, 1)]", "tied_alpha"),
            ("beta = 0", "beta = [0, 0]", "tied_beta"),
            ("rule = OffsetConjunctive", "rule = OffsetConjunctive; alpha = [1, 1]", "tied_alpha"),
        ]:
            with self.subTest(new):
                change = self.only(item % old, item % new)
                self.assertEqual(fields(change), [(field, None, None, ["F", "P"], [])])
                change = self.only(item % new, item % old)
                self.assertEqual(fields(change), [(field, None, None, [], ["F", "P"])])

    def test_untying_is_told_where_it_was_done(self):
        rubric = f"rubric R(S) {{ {THREE}; alpha = %s }}\nitem X = R(A)\nitem Y = R(B)\n"
        change = self.only(rubric % "1", rubric % "[1, 1]")
        self.assertEqual((change["name"], reached(change)), ("R", ["X", "Y"]))
        change = self.only("let V = 1", "let V = [1, 1]", start=SKILLS + rubric % "V")
        self.assertEqual((change["name"], reached(change)), ("V", ["X", "Y"]))

    def test_a_rule_that_differs_only_at_other_values(self):
        rule = "rule M(alpha: vector, beta: scalar) = %s\nitem X(A) { rule = M }"
        for body in "sum(theta) - beta", "sum(alpha * theta) + beta":
            change = self.only(rule % "sum(alpha * theta) - beta", rule % body)
            self.assertEqual((change["name"], change["largest"]), ("M", 0))

    def test_a_rare_response_that_becomes_impossible(self):
        item = "item X(A) { table { () -> [%s, 1] } }"
        self.assertAlmostEqual(self.only(item % "1e-13", item % "0")["largest"], 1e-13, places=20)

    def test_a_group_is_one_parent_whether_it_picks_or_is_listed(self):
        start = SKILLS + "group G { states = [U, V] }\n"
        picked = "item X(A) { beta = [U: 0, V: 1][G] }"
        listed, without = (f"item X({p}) {{ table {{ () -> ? }} }}" for p in ("A, G", "A"))
        for old, new, is_told in (picked, listed, 0), (listed, picked, 0), (listed, without, 1):
            told = [field[0] for field in fields(self.only(old, new, start=start))]
            self.assertEqual(told.count("parents"), is_told, told)

    def test_a_group_elsewhere_changes_no_finding(self):
        """Only a side with a group is compiled with its table of parameters."""
        group = "group G { states = [U, V] }\n"
        old = 'item X(A) { level F "Full"; level P; level N; alpha = 1 }\nitem Y(A) { guess = 0 }\n'
        new = 'item X(A) { level F "All"; level P; level N; alpha = [1, 1] }\nitem Y(A)\n'
        wanted = self.changes(old, new)
        told = [[field[0] for field in fields(change)] for change in wanted]
        self.assertEqual(told, [["tied_alpha", "description"], ["guess"]])
        for pair in (group + old, group + new), (group + old, new), (old, group + new):
            self.assertEqual([c for c in self.changes(*pair) if c["name"] != "G"], wanted)

    def test_a_rules_new_body_is_told_though_the_node_names_it_otherwise(self):
        rule = "rule My(alpha: scalar, beta: scalar) = %s * sum(theta) - beta\n"
        old = rule % 1 + "let Usual = My\nitem X(A) { rule = Usual }"
        change = self.only(old, rule % 2 + "item X(A) { rule = My }")
        self.assertEqual((change["kind"], change["name"], reached(change)), ("rule", "My", ["X"]))

    def test_added_and_removed(self):
        changes = self.changes("item X(A)", "task T { item X(A) }")
        self.assertEqual(
            [(c["status"], c["kind"], c["name"]) for c in changes],
            [("added", "task", "T"), ("added", "item", "T.X"), ("removed", "item", "X")],
        )

    def test_largest_first(self):
        items = "".join(f"item {name}(A) {{{{ beta = {{}} }}}}\n" for name in "XYZ")
        changes = self.changes(items.format(0, 0, 0), items.format(0.1, 2, 0.5))
        self.assertEqual([c["name"] for c in changes], ["Y", "Z", "X"])

    def test_a_rubric_is_told_once(self):
        rubric = f"rubric R(S) {{{{ {THREE}; beta = [{{}}, 0] }}}}\n"
        items = "".join(
            f"item I{i} = R({'AB'[i % 2]}) {{ shift = {i / 700} }}\n" for i in range(500)
        )
        items += "item Own = R(A) { beta = [2, 1] }\n"
        change = self.only(rubric.format(1), rubric.format(1.5), start=SKILLS + items)
        self.assertEqual(
            (change["kind"], fields(change)), ("rubric", [("beta", "F", None, 1, 1.5)])
        )
        self.assertEqual(reached(change), sorted(f"I{i}" for i in range(500)))
        text = self.pnet("diff", "old.pnet", "new.pnet", status=1).stdout
        self.assertLess(text.count("\n"), 10)
        self.assertIn("500 nodes", text)
        text = self.pnet("diff", "old.pnet", "new.pnet", "--all", status=1).stdout
        self.assertEqual(text.count("moves by"), 500)

    def test_a_let_is_told_once_however_it_is_used(self):
        users = (
            "let Twice = 2 * V\nrubric R(S) { alpha = Twice }\nitem X = R(A)\n"
            "item Y(A) { shift = V }\nitem Z(A) { table { () -> [V, 1 - V] } }\n"
            "rule M(alpha: vector, beta: scalar) = V * sum(theta)\nitem W(A) { rule = M }\n"
            "item Spared(A) { beta = 0.25 }\n"
        )
        change = self.only("let V = 0.25", "let V = 0.5", start=SKILLS + users)
        self.assertEqual((change["kind"], change["name"]), ("let", "V"))
        self.assertEqual(fields(change), [("value", None, None, 0.25, 0.5)])
        self.assertEqual(reached(change), ["W", "X", "Y", "Z"])

    def test_a_let_at_the_end_of_a_long_chain(self):
        chain = "".join(f"let L{i + 1} = (L{i} + L{i}) / 2\n" for i in range(190))
        start = SKILLS + chain + "item X(A) { beta = L190 }\n"
        self.assertEqual(self.only("let L0 = 1", "let L0 = 2", start=start)["name"], "L0")

    def test_a_rule_that_picks_parents_by_number_sees_their_order(self):
        rule = SKILLS + "rule G(alpha: scalar, beta: scalar) = theta[1] + theta[2] / 2\n"
        change = self.only("item X(A, B) { rule = G }", "item X(B, A) { rule = G }", start=rule)
        self.assertEqual(fields(change), [("parents", "Correct", None, ["A", "B"], ["B", "A"])])

    def test_values_reach_the_children(self):
        items = "item X(S)\nitem Written(S) { table { () -> [0.5, 0.5] } }\n"
        change = self.only("skill S", "skill S { values = [2, 0, -1] }", start=items)
        self.assertEqual(reached(change), ["S", "X"])
        self.assertAlmostEqual(change["largest"], self.largest("X"), places=12)

    def test_renamed_states_move_nothing(self):
        change = self.only("skill S", "skill S { states = [H, M, L] }", start="item X(S)\n")
        self.assertEqual((change["name"], change["largest"]), ("S", 0))

    def test_trouble(self):
        self.write("good.pnet", SKILLS)
        self.write("bad.pnet", "item X(Nobody)")
        self.assertIn("bad.pnet:1:", self.pnet("diff", "good.pnet", "bad.pnet", status=2).stderr)
        self.pnet("diff", "lost.pnet", "good.pnet", status=2)
        self.assertIn("usage", self.pnet("diff", "good.pnet", status=2).stderr)

    def test_the_manuals_sheet(self):
        self.write("old/bank.csv", "ID,b\nQ1,0.5\nQ2,-1\n")
        self.write("bank.csv", blocks("csv")[0])
        for name in "old/m.pnet", "m.pnet":
            self.write(name, blocks("pnet")[2])
        for options, text in zip([[], ["--summary"]], blocks("text")[1:]):
            run = self.pnet("diff", "old/m.pnet", "m.pnet", *options, status=1)
            self.assertEqual(run.stdout, text)

    def test_the_manuals_example(self):
        files = [self.write(f"{i}.pnet", text) for i, text in enumerate(blocks("pnet")[:2])]
        self.assertEqual(self.pnet("diff", *files, status=1).stdout, blocks("text")[0])


@unittest.skipUnless(shutil.which("git"), "git is absent")
class Git(ProgramTest):
    def setUp(self):
        super().setUp()
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
        self.env.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
        self.env["PATH"] = f"{Path(PNET).parent}{os.pathsep}{self.env['PATH']}"
        self.git("init", "-q")
        self.write("model.pnet", 'import "parts/the skills.pnet"\nitem X(A) { beta = Hard }\n')
        self.write("parts/the skills.pnet", "skill A\nlet Hard = 1\n")
        self.commit()

    def git(self, *arguments, check=True):
        words = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
        return subprocess.run(
            words, cwd=self.folder, env=self.env, check=check, capture_output=True
        )

    def commit(self, check=True):
        self.git("add", "-A")
        return self.git("commit", "-qm", "change", check=check)

    def diff(self, revision, model="model.pnet", **options):
        return self.pnet("diff", f"--git={revision}", model, env=self.env, **options)

    def test_imports_come_from_the_revision(self):
        self.diff("HEAD")
        self.write("parts/the skills.pnet", "skill A\nlet Hard = 2\n")
        for folder, model in [
            (".", "model.pnet"),
            ("parts", "../model.pnet"),
            ("/", self.folder / "model.pnet"),
        ]:
            run = self.diff("HEAD", model, status=1, cwd=self.folder / folder)
            self.assertIn("value: 1 -> 2", run.stdout)

    def add_sheets(self):
        self.write(
            "model.pnet",
            'model M { calibration = "fit.csv" }\nskill A\nlet Easy = shared(0)\n'
            'for row in "parts/bank.tsv" { item row.ID(A) { alpha = row.a; beta = Easy } }\n',
        )
        self.write("parts/bank.tsv", "ID\ta\nX\t1\n")
        self.write("fit.csv", "shared,parameter,written,value\nEasy,beta,0,0.5\n")

    def test_sheets_come_from_the_revision(self):
        self.add_sheets()
        self.commit()
        self.diff("HEAD")
        self.write("parts/bank.tsv", "ID\ta\nX\t2\n")
        self.write("fit.csv", "shared,parameter,written,value\nEasy,beta,0,0.7\n")
        text = self.diff("HEAD", "../model.pnet", cwd=self.folder / "parts", status=1).stdout
        self.assertIn("cell a: 1 -> 2", text)
        self.assertIn("shared Easy: 0.5 -> 0.7", text)

    def test_the_manuals_hook_and_step_notice_a_sheet(self):
        (hook,) = [b for b in blocks("sh") if b.startswith("#!")]
        (step,) = [b for b in blocks("sh") if "merge-base" in b]
        self.write(".git/hooks/pre-commit", hook).chmod(0o755)
        self.add_sheets()
        self.commit()
        self.git("update-ref", "refs/remotes/origin/main", "HEAD")
        self.write("parts/bank.tsv", "ID\ta\nX\tNone\n")
        self.assertIn(b"bank.tsv:2:3: error", self.commit(check=False).stderr)
        self.write("parts/bank.tsv", "ID\ta\nX\t2\n")
        self.commit()
        run = subprocess.run(["sh", "-c", step], cwd=self.folder, env=self.env, capture_output=True)
        self.assertEqual((run.returncode, b"cell a: 1 -> 2" in run.stdout), (0, True))

    def test_an_import_that_is_gone_and_a_link(self):
        (self.folder / "link.pnet").symlink_to("model.pnet")
        self.commit()
        shutil.rmtree(self.folder / "parts")
        self.write("model.pnet", "skill A\nitem X(A) { beta = 1 }\n")
        self.diff("HEAD~1")
        self.diff("HEAD", "link.pnet")

    def test_a_model_that_the_revision_lacks_is_all_new(self):
        self.write("new/fresh.pnet", "skill A\n")
        run = self.diff("HEAD", "new/fresh.pnet", status=1)
        self.assertIn("no file 'new/fresh.pnet'", run.stderr)
        self.assertIn("added skill A", run.stdout)
        self.diff("HEAD", "../model.pnet", cwd=self.folder / "new")

    def test_links_are_followed_as_the_revision_has_them(self):
        for version in 1, 2:
            self.write(f"v{version}/deep/base.pnet", 'skill A\nimport "../hard.pnet"\n')
            self.write(f"v{version}/hard.pnet", f"let Hard = {version}\n")
        self.write("hard.pnet", "item X(A) { beta = Hard }\n")
        self.write("model.pnet", 'import "hard.pnet"\nimport "link/base.pnet"\n')
        (self.folder / "link").symlink_to("v1/deep")
        self.commit()
        self.diff("HEAD")
        (self.folder / "link").unlink()
        (self.folder / "link").symlink_to(self.folder / "v2" / "deep")
        for model in "model.pnet", self.folder / "model.pnet":
            self.assertIn("value: 1 -> 2", self.diff("HEAD", model, status=1).stdout)
        self.commit()
        self.diff("HEAD")

    def test_an_old_import_may_be_a_folder_by_now(self):
        (self.folder / "parts" / "the skills.pnet").unlink()
        (self.folder / "parts" / "the skills.pnet").mkdir()
        self.write("model.pnet", "skill A\nitem X(A) { beta = 1 }\n")
        self.diff("HEAD")

    def test_the_repository_that_the_environment_names(self):
        self.write("parts/model.pnet", "skill Inner\n")
        self.commit()
        for variables, folder, model in [
            ({"GIT_WORK_TREE": "."}, ".", "parts/model.pnet"),
            ({"GIT_DIR": ".git"}, ".", "parts/model.pnet"),
            ({"GIT_DIR": str(self.folder / ".git")}, "parts", "model.pnet"),
            ({"GIT_DIR": "../.git", "GIT_WORK_TREE": ".."}, "parts", "model.pnet"),
        ]:
            env = {**self.env, **variables}
            self.pnet("diff", "--git", "HEAD", model, env=env, cwd=self.folder / folder)
        (self.folder / ".git").rename(self.folder / "apart.git")
        for variables in {"GIT_DIR": "apart.git"}, {"GIT_WORK_TREE": "."}:
            self.env.update(variables)
            self.diff("HEAD", "parts/model.pnet")

    def test_imports_from_a_submodule(self):
        self.write("library/hard.pnet", "let Hard = 1\n")
        for words in ["init", "-q"], ["add", "-A"], ["commit", "-qm", "first"]:
            self.git("-C", "library", *words)
        self.git("submodule", "add", "./library", "library")
        self.write("model.pnet", 'import "library/hard.pnet"\nskill A { beta = Hard }\n')
        self.commit()
        self.diff("HEAD")
        self.write("library/hard.pnet", "let Hard = 2\n")
        self.git("-C", "library", "commit", "-qam", "second")
        self.assertIn("value: 1 -> 2", self.diff("HEAD", status=1).stdout)
        self.git("submodule", "absorbgitdirs")
        self.git("rm", "-qf", "library")
        self.write("model.pnet", "skill A { beta = 1 }\n")
        self.diff("HEAD")
        shutil.rmtree(self.folder / ".git" / "modules")
        self.assertIn("submodule 'library' lacks", self.diff("HEAD", status=2).stderr)

    def test_a_revision_is_only_a_name(self):
        for revision in ("nonesuch", "HEAD; touch made", "$(touch made)", "--output=made", ""):
            self.assertIn("no revision", self.diff(revision, status=2).stderr)
        self.assertFalse((self.folder / "made").exists())

    def test_trouble(self):
        self.assertIn("cannot read 'lost.pnet'", self.diff("HEAD", "lost.pnet", status=2).stderr)
        self.env["PATH"] = str(self.folder)
        self.assertIn("needs the program git", self.diff("HEAD", status=2).stderr)

    def test_the_manuals_hook_checks_what_is_staged(self):
        (hook,) = [b for b in blocks("sh") if b.startswith("#!")]
        self.write(".git/hooks/pre-commit", hook).chmod(0o755)
        for text, reason in [
            ("skill  A\n", b"model.pnet\npre-commit: the files above are not formatted"),
            ("item X(B)\n", b"model.pnet:1:8: error"),
            ("skill B\n", b""),
        ]:
            self.write("model.pnet", text)
            self.git("add", "-A")
            self.write("model.pnet", "skill A\n" if reason else "skill (")
            run = self.git("commit", "-qm", "m", check=False)
            self.assertEqual(run.returncode != 0, bool(reason))
            self.assertIn(reason, run.stderr)

    def test_the_manuals_ci_step_on_the_branch_that_adds_the_model(self):
        (step,) = [b for b in blocks("sh") if "merge-base" in b]
        self.git("rm", "-q", "--cached", "model.pnet")
        self.git("commit", "-qm", "no model yet")
        self.git("update-ref", "refs/remotes/origin/main", "HEAD")
        self.commit()
        run = subprocess.run(["sh", "-c", step], cwd=self.folder, env=self.env, capture_output=True)
        self.assertEqual((run.returncode, b"added item X" in run.stdout), (0, True))

    def test_the_manuals_ci_step(self):
        (step,) = [b for b in blocks("sh") if "merge-base" in b]
        self.git("update-ref", "refs/remotes/origin/main", "HEAD")
        for text, passes in [("let Hard = 2\n", True), ("let Hard=2\n", False)]:
            self.write("parts/the skills.pnet", "skill A\n" + text)
            run = subprocess.run(
                ["sh", "-c", step], cwd=self.folder, env=self.env, capture_output=True
            )
            self.assertEqual((run.returncode == 0, b"1 -> 2" in run.stdout), (passes, passes))
