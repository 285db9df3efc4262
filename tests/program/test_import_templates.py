"""What import says once: templates for tasks that are alike, and the names that it makes up."""

import re

from import_support import ImportTest
from support import DATA, needs_data

SKILLS = "skill A\nskill B\nskill C\n"


class Templates(ImportTest):
    def round_trip(self, text):
        """The source that comes back from the model's .dne, with the same tables."""
        model = self.write("m.pnet", text)
        self.pnet("build", model, "--format", "dne", "-o", "dne", "--force")
        source = self.imported("dne/m.dne").source
        self.assertFrames(self.build("imported.pnet"), self.build(model))
        return source

    def tasks(self, body, *rows):
        return "".join(f"task Level{i} {{ {body % row} }}\n" for i, row in enumerate(rows, 1))

    def test_what_differs_becomes_a_placeholder_and_what_is_equal_shares_one(self):
        body = (
            'item Won(%s) "Won?" { alpha = 1.5; beta = %s }; '
            "item Time(%s) { states = [Fast, Slow]; bounds = [0, %s, inf]; beta = %s }"
        )
        rows = [(s, b, s, t, b) for s, b, t in [("A", 1, 30), ("B", 0, 60), ("A", -1, 90)]]
        source = self.round_trip(SKILLS + self.tasks(body, *rows))
        self.assertIn("template Level(Skill, Difficulty, Bounds) {\n", source)
        self.assertRegex(source, r'item Won.*\(Skill\) "Won\?" .*beta = Difficulty }')
        self.assertIn("task Level2 = Level(B, 0, [0, 60, inf])\n", source)

    def test_an_odd_task_is_written_out(self):
        rows = [(b, b) for b in range(1, 12)] + [(1, 2)]
        body = "item X(A) { beta = %s }; item Y(A) { beta = %s }"
        source = self.round_trip(SKILLS + self.tasks(body, *rows))
        self.assertIn("template Level(Skill, Difficulty) {\n", source)
        self.assertEqual(re.findall(r"task (\w+) \{", source), ["Level12"])

    def test_two_tasks_or_too_many_differences_make_no_template(self):
        few = self.tasks("item X(A) { beta = %s }", 1, 2)
        body = "; ".join(f"item X{k}(A) {{ beta = %s }}" for k in range(9))
        wide = self.tasks(body, *[tuple(i + k / 10 for k in range(9)) for i in range(3)])
        for tasks in few, wide:
            self.assertNotIn("template", self.round_trip(SKILLS + tasks))

    def test_placeholders_hide_no_name(self):
        body = (
            "skill Difficulty { states = [Slope, Title] }; "
            'item Skill(%s, Difficulty) "%s" { alpha = %s; beta = %s; labels = TaskSkill }'
        )
        rows = ("A", "a", 2, 1), ("B", "b", 3, 2), ("C", "c", 4, 3)
        source = self.round_trip(SKILLS + self.tasks(body, *rows))
        self.assertIn('task Level3 = Level(C, 4, 3, "c")\n', source)
        self.assertIn("TaskSkill\n", source.replace(";", "\n").replace(" }", "\n"))

    def test_a_default_can_be_an_argument_or_an_override(self):
        body = "item X(A) { states = [Full, Most, Some, None]; %s }"
        for tops in (3, 4, 5), (3, 3, 3):
            rows = "", *(f"beta = [{top}, 2, 1]" for top in tops)
            self.assertIn("template", self.round_trip(SKILLS + self.tasks(body, *rows)))

    def test_a_rubric_that_the_arguments_replace_is_dropped(self):
        rows = (2, 1), (2, 1), (2, 1), (3, 2)
        source = self.round_trip(SKILLS + self.tasks("item X(A) { alpha = %s; beta = %s }", *rows))
        self.assertIn("  item X(Skill) { alpha = Slope; beta = Difficulty }\n", source)
        self.assertNotIn("rubric", source)

    def test_parents_in_levels_and_in_other_tasks(self):
        body = "item X(%s, B) { level F; level P(B) { beta = -1 }; level N }; item Y(%s)"
        rows = ("A", "First.S"), ("C", "A"), ("A", "B")
        source = self.round_trip(SKILLS + "task First { skill S }\n" + self.tasks(body, *rows))
        self.assertIn("task Level1 = Level(A, B, First.S)\n", source)

    def test_rubrics_of_one_form_are_told_apart_without_numbers(self):
        text = "".join(
            f"skill {name}{k}({parent}) {{ table {{ () -> [0.6, 0.3, 0.1]; (Low) -> {row} }} }}\n"
            for name, parent, row in [
                ("P", "A", "[0.1, 0.2, 0.7]"),
                ("Q", "B", "[0.1, 0.3, 0.6]"),
                ("R", "B", "[0.1, 0.4, 0.5]"),
            ]
            for k in (1, 2)
        )
        names = re.findall(r"^rubric (\w+)", self.round_trip(SKILLS + text), flags=re.M)
        self.assertEqual(names, ["Subskill", "BSubskill", "SubskillLikeR1"])

    @needs_data
    def test_physics_playground(self):
        source = self.imported(*(DATA / "physics-playground").glob("*.csv")).source
        self.assertLess(source.count("\n"), 450)
        self.assertNotRegex(source, r"(?m)^(let|rubric|template) \w+_\d+\b")
