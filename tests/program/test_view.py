"""pnet plot and pnet report."""

import os
import re
import shutil
import unittest
import xml.etree.ElementTree as ElementTree
from html.parser import HTMLParser

from support import CASES, EXAMPLES, ProgramTest, read_csv, read_tables

AWKWARD = CASES / "views" / "awkward.pnet"
LAB = CASES / "views" / "lab.pnet"
TABLES = CASES / "tables"
WITHOUT_DOT = {**os.environ, "PATH": "/nonexistent"}
needs_dot = unittest.skipUnless(shutil.which("dot"), "Graphviz is absent")


def texts(svg):
    return ["".join(text.itertext()) for text in svg.iterfind(".//{*}text")]


def bars(svg):
    """The segments of each bar, panel by panel."""
    return [bar.findall("{*}rect") for bar in svg.find("{*}g[@class='bars']")]


def shares(bar):
    widths = [float(rect.get("width")) for rect in bar]
    return [width / sum(widths) for width in widths]


class PlotTest(ProgramTest):
    def plot(self, *arguments):
        self.pnet("plot", *arguments, "-o", "out.svg")
        return ElementTree.fromstring(self.read("out.svg"))


class Charts(PlotTest):
    def assertBars(self, svg, rows, n_states):
        self.assertEqual(len(bars(svg)), len(rows))
        for bar, row in zip(bars(svg), rows):
            wanted = [float(p) for p in row[-n_states:]]
            drawn = dict(zip((rect.get("fill") for rect in bar), shares(bar)))
            legend = svg.findall("{*}g[@class='legend']/{*}rect")
            for swatch, p in zip(legend, wanted, strict=True):
                self.assertAlmostEqual(drawn.get(swatch.get("fill"), 0), p, delta=0.001)

    def test_bars_are_the_rows_of_the_table(self):
        frame = read_tables(TABLES / "rubric.tables")["Essay"]
        svg = self.plot(TABLES / "rubric.pnet", "Essay")
        self.assertBars(svg, frame[1:], 3)
        self.assertLessEqual({"Language", "Convert", "Full", "None", "87%"}, set(texts(svg)))

    def test_no_parents_to_five_and_slices(self):
        for node, n_states, where in [
            ("A", 3, []),
            ("Five", 3, []),
            ("Seven", 2, ["--where", "B=High,Low", "--where", "G=Low"]),
        ]:
            frame = read_csv(self.pnet("show", AWKWARD, node, "--csv", *where).stdout)
            self.assertBars(self.plot(AWKWARD, node, *where), frame[1:], n_states)

    def test_a_large_table_is_refused_with_a_slice_that_fits(self):
        advice = self.pnet("plot", AWKWARD, "Seven", "-o", "out.svg", status=2).stderr
        self.assertFalse((self.folder / "out.svg").exists())
        svg = self.plot(AWKWARD, "Seven", *advice.split("as with ")[1].split())
        self.assertIn("Where G is High", texts(svg))

    def test_shades_run_from_dark_to_light(self):
        for colour, darkest in [("Teal", "#008080"), ("#803", "#880033"), ("white", None)]:
            fills = [r.get("fill") for r in bars(self.plot(AWKWARD, "A", "--color", colour))[0]]
            sums = [sum(bytes.fromhex(fill[1:])) for fill in fills]
            self.assertTrue(sums[0] + 60 < sums[1] < sums[2] - 60, fills)
            self.assertEqual(fills[0], darkest or fills[0])

    def test_names_stay_text(self):
        svg = self.plot(AWKWARD, "Long")
        tags = {e.tag.split("}")[1] for e in svg.iter()}
        self.assertEqual(tags, set("svg style g rect text path title".split()))
        (style,) = svg.iterfind(".//{*}style")
        self.assertEqual(style.text, "@media print { svg:root { max-width: 100%; height: auto } }")
        self.assertIn("<b>très bien</b>", texts(svg))
        self.assertIn("</text><script>alert(1)</script>", "".join(texts(svg)))
        self.write("m.pnet", 'skill A "two\\nlines \uffff"\n')
        self.assertIn("two\nlines \ufffd", texts(self.plot("m.pnet", "A")))

    def test_mistakes_are_named(self):
        model = self.write("m.pnet", "skill A\n")
        for arguments, said in [
            (["A", "--color", "purpel"], "'purple'"),
            (["A", "--color", '#123456"/>'], "#rrggbb"),
            (["B"], "no node 'B'"),
            (["--where", "A=High"], "needs a NODE"),
            (["A", "-o", "a.png"], ".svg"),
            (["A", "-o", model, "--force"], "input"),
        ]:
            self.assertIn(said, self.pnet("plot", model, *arguments, status=2).stderr)
        self.assertEqual(os.listdir(self.folder), ["m.pnet"])


def panels(svg):
    """For each panel, from a curve's name to its points."""
    return [
        {
            line.findtext("{*}title"): [
                tuple(map(float, xy.split(","))) for xy in line.get("points").split()
            ]
            for line in panel
        }
        for panel in svg.iterfind(".//*[@class='curves']")
    ]


def raters(count=200):
    """The higher a rater's number, the more lenient, but R7 is the harshest."""
    names = [f"R{i}" for i in range(count)]
    shifts = ", ".join(f"{name}: {3 if i == 7 else 1 - i / 100}" for i, name in enumerate(names))
    return f"group Rater {{ states = [{', '.join(names)}] }}\nlet Severity = [{shifts}]\n"


class Curves(PlotTest):
    def assertInProportion(self, points, wanted):
        """The points are evenly spread, and their heights are those of `wanted` on some scale."""
        heights, low, high = [-y for _, y in points], min(wanted), max(wanted)
        scale = (max(heights) - min(heights)) / (high - low)
        self.assertGreater(scale * (high - low), 30)
        for i, (height, p) in enumerate(zip(heights, wanted, strict=True)):
            self.assertAlmostEqual(height - min(heights), scale * (p - low), delta=0.2)
            step = (points[-1][0] - points[0][0]) / (len(points) - 1)
            self.assertAlmostEqual(points[i][0], points[0][0] + i * step, delta=0.2)
        self.assertGreater(points[0][0], points[-1][0])

    def test_each_panel_has_its_rows_of_the_table(self):
        header, *rows = self.build(LAB)["Essay"]
        svg = self.plot(LAB, "Essay")
        self.assertEqual(len(panels(svg)), 12)
        headings = [text for text in texts(svg) if ": " in text]
        for n, panel in enumerate(panels(svg)):
            own = rows[21 * n : 21 * (n + 1)]
            wanted = [f"{header[k]}: {own[0][k]}" for k in (1, 2, 3)]
            self.assertEqual(headings[3 * n : 3 * n + 3], wanted)
            for column in 4, 5, 6:
                self.assertInProportion(panel[header[column]], [float(row[column]) for row in own])

    def test_a_grid_is_a_density(self):
        svg, rows = self.plot(LAB, "Math"), self.build(LAB)["Math"][1:]
        for panel, row in zip(panels(svg), rows, strict=True):
            self.assertInProportion(panel["Math"], list(map(float, row[1:])))
        self.assertIn("Mean 0.70, SD 1.20", texts(svg))
        (panel,) = panels(self.plot(LAB, "Later"))
        self.assertInProportion(
            panel["Math: 0"], list(map(float, self.build(LAB)["Later"][11][1:]))
        )

    def test_a_second_grid_is_sampled_and_a_held_one_gives_bars(self):
        self.assertLessEqual({"Later: 1.333", "Later: 0"}, set(texts(self.plot(LAB, "Both"))))
        svg = self.plot(LAB, "Both", "--where", "Math=t-0.6")
        self.assertEqual((len(panels(svg)), "Where Math is −0.6" in texts(svg)), (1, True))
        self.assertEqual(len(bars(self.plot(LAB, "Q1", "--where", "Math=t0,t3"))), 4)

    def test_a_group_runs_across_bars(self):
        starts = {bar[0].get("x") for bar in bars(self.plot(LAB, "Summary"))}
        self.assertEqual(len(starts), 3)

    def test_a_group_has_a_bar_for_each_large_share(self):
        self.assertEqual(texts(self.plot(LAB, "Rater"))[2:6], ["Ann", "50%", "Bob", "30%"])
        shown = texts(self.plot(self.write("m.pnet", raters()), "Rater"))
        self.assertEqual(shown[-1], "and 176 more, with 88% together")

    def test_rows_to_be_learnt_are_mentioned(self):
        self.assertIn("2 rows still to be learnt", " ".join(texts(self.plot(LAB, "Learnt"))))

    def test_a_large_group_is_sampled_from_end_to_end(self):
        text = raters() + "skill T { grid = 1000 }; skill U { grid = 41 }; skill K\n"
        for name, parents in ("Curves", "T"), ("Bars", "K"), ("Grids", "T, U"):
            text += f"item {name}({parents}) {{ shift = Severity[Rater] }}\n"
        model = self.write("m.pnet", text)
        for node in "Curves", "Bars", "Grids":
            svg = self.plot(model, node)
            shown = list(dict.fromkeys(re.findall(r"\bR\d+", " ".join(texts(svg)))))
            self.assertEqual((len(shown), shown[0], shown[-1]), (12, "R199", "R7"))
            self.assertIn("Rater: 12 of 200", " ".join(texts(svg)))
            self.assertLess(len(self.read("out.svg")), 200_000)
        chosen = ",".join(f"R{i}" for i in range(20))
        self.assertEqual(len(panels(self.plot(model, "Curves", "--where", f"Rater={chosen}"))), 20)

    def test_too_many_panels_are_refused_with_a_slice_that_fits(self):
        text = "skill A; skill B; skill C; skill D; skill T { grid = 21 }; item I(A, B, C, D, T)"
        advice = self.pnet("plot", self.write("m.pnet", text), "I", status=2).stderr
        svg = self.plot("m.pnet", "I", *advice.split("as with ")[1].split())
        self.assertEqual(len(panels(svg)), 27)


@needs_dot
class Networks(PlotTest):
    def test_a_small_model_has_every_node_and_arrow(self):
        svg = self.plot(EXAMPLES / "word-problems.pnet")
        names = [texts(box)[0] for box in svg.iterfind(".//*[@class='box']")]
        arrows = svg.iterfind(".//*[@class='arrow']")
        pairs = {(names[int(a.get("data-from"))], names[int(a.get("data-to"))]) for a in arrows}
        self.assertEqual({a for a, b in pairs if b == "NumberLine"}, {"Convert", "Compare"})
        self.assertEqual(len(pairs), 14)
        self.assertIn("Post", texts(self.plot(TABLES / "features.pnet")))

    def test_long_names_stay_apart(self):
        names = [f"{'Long' * 15}_{word}_{'name' * 15}" for word in ("one", "two")]
        skills = "".join(f"skill {name}\n" for name in names)
        items = "skill S\n" + "".join(f"item {name}(S)\n" for name in names)
        tasks = "skill S\n" + "".join(f"task {name} {{ item I(S) }}\n" for name in names)
        many = "".join(f"item J{i}(S)\n" for i in range(50))
        for model in skills, items, tasks, items + many, tasks + many:
            svg = self.plot(self.write("m.pnet", model))
            shown = [e.text or "" for e in svg.iter() if not e.tag.endswith("title")]
            for word in "_one_", "_two_":
                self.assertIn(word, " ".join(shown))

    def test_groups_and_grids_are_marked(self):
        items = "".join(f"item I{i}(T) {{ shift = Severity[Rater] }}\n" for i in range(50))
        for model in LAB, self.write("m.pnet", raters(3) + "skill T { grid = 21 }\n" + items):
            svg = self.plot(model)
            hollow = svg.iterfind(".//*[@class='box']/*/*[@stroke-dasharray]/..")
            self.assertIn(["Rater"], [texts(box) for box in hollow])
            self.assertLessEqual({"Group", "continuous"}, set(texts(svg)))

    def test_tasks_are_grouped(self):
        svg = self.plot(TABLES / "physics.pnet")
        tasks = re.findall(r"^task (\w+)", (TABLES / "physics.pnet").read_text(), flags=re.M)
        self.assertCountEqual([name.text for name in svg.iterfind(".//{*}tspan")], tasks)
        self.assertLess(len(svg.findall(".//*[@class='box']")), 50)

    def test_large_and_empty_networks(self):
        skills = "".join(f"skill S{i}\n" for i in range(30))
        items = "".join(f"item I{i}x{j}(S{i}, S{j})\n" for i in range(30) for j in range(i))
        self.assertEqual(
            texts(self.plot(self.write("m.pnet", skills + items))).count("29 items"), 30
        )
        self.assertIn("Skill", texts(self.plot(self.write("m.pnet", ""))))
        self.write("m.pnet", "".join(f"skill S{i}\n" for i in range(201)))
        self.assertIn("limit is 200", self.pnet("plot", "m.pnet", status=2).stderr)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.ids, self.links, self.text = [], [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.ids += [value for name, value in attributes if name == "id"]
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text.append(data.strip())


class Reports(ProgramTest):
    def report(self, model, *more, **options):
        self.pnet("report", model, "-o", "out.html", *more, **options)
        return self.read("out.html")

    def test_every_link_leads_to_one_place_in_the_page(self):
        for model in [TABLES / "features.pnet", TABLES / "physics.pnet", AWKWARD, LAB]:
            html = self.report(model)
            page = Page(re.sub(r'<g class="bars".*?</svg>', "", html, flags=re.S))
            self.assertEqual(len(page.ids), len(set(page.ids)))
            self.assertLessEqual(set(page.links), {"#" + name for name in page.ids})
            self.assertNotRegex(html, r"url\(|@import|https?:")

    def test_rubrics_parameters_and_tables(self):
        html = self.report(TABLES / "rubric.pnet")

        def words(name):
            part = html.split(f'<article id="{name}"')[1].split("</article>")[0]
            return " ".join(filter(None, Page(part).text))

        self.assertIn(
            "Full Makes the right comparison Judgement Reading", words("rubric-WordProblem")
        )
        self.assertIn("Compare Language OffsetConjunctive 1 0.9 0.4", words("Discounts"))
        for row in read_tables(TABLES / "rubric.tables")["Essay"][1:]:
            self.assertIn(" ".join(row[:2] + [f"{float(p):.3f}" for p in row[2:]]), words("Essay"))

    def test_groups_grids_templates_and_calibration(self):
        words = " ".join(filter(None, Page(self.report(LAB)).text))
        for shown in [
            "Continuous at 21 points from −6 to 6",
            "Country Difficulty Scale Australia 0 1 Japan −0.7 1.2",
            "Compensatory 1.5 ± 0.2 by Country",
            "Australia −0.5 Japan 0.3 ± 0.05",
            "Calibrated 2 of 4 parameters",
            "Shared Severity[Ann], Severity[Bob] and Severity[Cy, Jr.]",
            "Template Simulation",
            "1 row written by hand; 1 row calibrated; 2 rows still to be learnt",
            "State Code Share Australia 1 0.500",
        ]:
            self.assertIn(shown, words)

    def test_a_rubric_that_all_users_override_says_so(self):
        text = "skill A\nrubric R(S) { level Y; level N }\nitem X = R(A) { rule = Conjunctive }\n"
        self.assertIn("the levels of X", self.report(self.write("m.pnet", text)))
        self.assertNotIn(
            "the levels of X", self.report(self.write("m.pnet", text + "item Z = R(A)"))
        )

    def test_what_response_files_hold(self):
        text = 'skill A\nitem M(A) { options = a, "<b>", ""; key = a }\n'
        text += "item C(A) { states = [Pass, Fail]; codes = [7, 3] }"
        words = " ".join(filter(None, Page(self.report(self.write("m.pnet", text))).text))
        for shown in "Correct a A", "Incorrect <b>, (empty)", "Pass 7 A", "Fail 3":
            self.assertIn(shown, words)

    def test_text_warnings_and_large_tables(self):
        page = Page(self.report(AWKWARD))
        self.assertEqual([page.tags.count(tag) for tag in ("script", "img", "i")], [1, 0, 0])
        self.assertIn("</p><script>alert(1)</script>", page.text)
        self.assertEqual(sum("'Sketch' does worse" in text for text in page.text), 2)
        self.assertIn("This table has 2187 rows. These are the first 729.", page.text)

    def test_threads_change_nothing(self):
        model = TABLES / "aced.pnet"
        self.assertEqual(self.report(model, "-j", 1), self.report(model, "-j", 4))

    def test_without_graphviz(self):
        model = TABLES / "rubric.pnet"
        self.assertIn(
            "install Graphviz", self.pnet("plot", model, status=2, env=WITHOUT_DOT).stderr
        )
        self.assertIn("<svg", self.pnet("plot", model, "Essay", env=WITHOUT_DOT).stdout)
        html = self.report(model, env=WITHOUT_DOT)
        self.assertIn("install Graphviz", html)
        self.assertEqual(html.count('<svg class="chart"'), 6)

    def test_a_model_with_errors_writes_nothing(self):
        self.write("m.pnet", "item X(Nobody)\n")
        self.pnet("report", "m.pnet", "-o", "out.html", status=1)
        self.assertEqual(os.listdir(self.folder), ["m.pnet"])
