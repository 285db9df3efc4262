"""The report, as a reviewer uses it."""

import base64
import re
import subprocess

from chromium import BrowserTest, find_program
from support import CASES, EXAMPLES, read_csv

ACED = EXAMPLES / "aced.pnet"
CROWDED = "views/crowded.pnet"

# The labels that reach out of their chart or into a bar, or lie on another label.
MISPLACED = """
const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
                       Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
return [...document.querySelectorAll("svg.chart")].flatMap((svg) => {
  const box = (element) => element.getBoundingClientRect();
  const labels = [...svg.querySelectorAll(":scope > text, .legend text")];
  const taken = [svg.querySelector(".bars"), ...labels].map(box), right = box(svg).right;
  return labels.filter((label, i) => taken[i + 1].right > right + 1 ||
                                     taken.slice(0, i + 1).some((b) => meet(b, taken[i + 1])))
               .map((label) => label.textContent);
});
"""


class ReportTest(BrowserTest):
    def open(self, model, *options, scheme="light"):
        self.pnet("report", CASES / model, "-o", "report.html", *options)
        self.emulate(media="", scheme=scheme)
        self.browser.get((self.folder / "report.html").as_uri())

    def each(self, selector, expression="e.textContent"):
        """What a JavaScript expression gives for each element `e`."""
        script = f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})"
        return self.browser.execute_script(script, selector)

    def shown(self):
        return self.each("article:not([hidden])", "e.id")

    def top(self, selector):
        return self.each(selector, "e.getBoundingClientRect().top")[0]

    def settle_layout(self):
        """Cards take their true heights in the frames after they come into sight."""
        self.browser.execute_async_script(
            "const after = (n) => n ? requestAnimationFrame(() => after(n - 1)) : arguments[0]();"
            "after(8)"
        )


class Report(ReportTest):
    def test_search_and_links(self):
        self.open("tables/features.pnet")
        self.element("find-text").send_keys("DURATION")
        self.assertEqual(self.shown(), ["Pre.Duration", "Post.Duration"])
        self.assertEqual(self.element("find-count").text, "2 found")
        self.assertFalse(self.element("part-skills").is_displayed())
        self.select('[id="Pre.Duration"] a[href="#Reading"]')[0].click()
        self.assertTrue(self.element("Reading").is_displayed())

    def test_labels_keep_clear_of_each_other(self):
        self.open("views/awkward.pnet")
        self.emulate(media="print")
        self.assertEqual(self.browser.execute_script(MISPLACED), [])
        self.assertEqual(self.select("img"), [])

    def test_pictures_hold_their_text_in_a_wide_font(self):
        overflowing = """
        const svg = document.documentElement, right = (e) => e.getBoundingClientRect().right;
        svg.style.fontFamily = "DejaVu Sans";
        const frame = (text) => text.closest(".box")?.querySelector("rect") ?? svg;
        return [...svg.querySelectorAll("text")].filter((text) => right(text) > right(frame(text)))
                                                .map((text) => text.textContent);
        """
        for words in ("hundepengebund", "rrrtttfff", "a+b—c ", "ЖЮЩШ"):
            name = "_".join(re.findall(r"\w+", words) * 5)
            self.write("m.pnet", f'skill {name}\nitem I({name}) "{words * 12}"\n')
            for node in (["I"], [name], []):
                self.pnet("plot", "m.pnet", *node, "-o", "plot.svg")
                self.browser.get((self.folder / "plot.svg").as_uri())
                self.assertEqual(self.browser.execute_script(overflowing), [])

    def test_dark_on_screen_and_light_in_print(self):
        self.open("tables/rubric.pnet")
        self.emulate(scheme="dark")
        self.assertGreater(self.brightness("color"), 200)
        self.emulate(media="print", scheme="dark")
        self.assertLess(self.brightness("color"), 60)
        self.assertFalse(self.select("nav")[0].is_displayed())

    def test_a_skill_finds_its_items_and_lists_them(self):
        self.open(ACED)
        header, *rows = read_csv(self.pnet("show", ACED, "--csv").stdout)
        items = [row[0] for row in rows if row[header.index("ExtendGeometric")] == "1"]
        self.assertEqual(len(items), 28)
        self.assertEqual(self.each("#ExtendGeometric .users a"), items)
        self.element("find-text").send_keys("ExtendGeometric")
        self.assertEqual(self.each(".qmatrix tr:not([hidden]) > [scope=row] a"), items)
        self.assertLessEqual(set(items), set(self.shown()))
        self.assertFalse(self.select(".totals")[0].is_displayed())

    def test_a_rubric_shows_only_what_is_its_own(self):
        self.open(CROWDED)
        stateless, unused = self.each("#part-rubrics article")
        self.assertNotIn("Gold", stateless)
        self.assertRegex(stateless, "Scored by a teacher.*Method.*Essay")
        self.assertRegex(unused, "(?s)Kept for next year.*DoneAll of itBegun.*Nothing uses it")

    def test_long_states_stay_apart(self):
        self.open(CROWDED)
        for node in "Help", "Essay", "Curved":
            labels = " ".join(self.each(f"#{node} svg text", "e.firstChild.data"))
            self.assertRegex(labels, "always.*often.*never")

    def test_the_qmatrix_has_titles_and_upright_names(self):
        self.open(CROWDED)
        self.assertLessEqual(
            {"Works without help", "Describe your town"}, set(self.each(".qmatrix small"))
        )
        self.assertEqual(set(self.each(".skill a", "getComputedStyle(e).rotate")), {"none"})

    def test_right_to_left_names_keep_their_places(self):
        where = ["--where", "قراءة=عالي", "--where", "كتابة=جيد"]
        self.pnet("plot", CASES / CROWDED, "Arabic", *where, "-o", "chart.svg")
        self.browser.get((self.folder / "chart.svg").as_uri())
        places = self.each(
            "text",
            "e.textContent.startsWith('Where') && ['قراءة', 'عالي', 'كتابة', 'جيد']"
            ".map((name) => e.getStartPositionOfChar(e.textContent.indexOf(name)).x)",
        )
        (line,) = filter(None, places)
        self.assertEqual(line, sorted(line))

    def test_ten_states_differ_from_their_neighbours(self):
        self.open(CROWDED)
        fills = self.each("#Ten .legend rect", "e.getAttribute('fill').slice(1)")
        colours = [bytes.fromhex(fill) for fill in fills]
        self.assertEqual(len(colours), 10)
        for i, colour in enumerate(colours):
            for other in colours[:i]:
                self.assertGreater(max(abs(a - b) for a, b in zip(colour, other)), 30)

    def test_a_dark_colour_gets_paper_in_the_dark(self):
        for colour, paper in ("navy", "rgb(255, 255, 255)"), ("teal", "rgba(0, 0, 0, 0)"):
            self.open(CROWDED, "--color", colour, scheme="dark")
            grounds = self.each(".picture svg", "getComputedStyle(e).backgroundColor")
            self.assertEqual(set(grounds), {paper})

    def test_a_narrow_screen_keeps_text_large_and_rows_named(self):
        self.resize(390)
        self.open(ACED)
        scales = self.each(".picture svg", "e.clientWidth / e.getAttribute('width')")
        self.assertGreater(min(scales), 0.79)
        self.assertLessEqual(self.each("html", "e.scrollWidth")[0], 390)
        self.assertGreater(
            self.each("#part-qmatrix .scroll", "(e.scrollBy(150, 0), e.scrollLeft)")[0], 99
        )
        self.assertGreater(self.each(".qmatrix [scope=row]", "e.getBoundingClientRect().x")[0], 0)

    def test_the_bar_does_not_cover_a_target(self):
        for width in 390, 620:
            self.resize(width)
            self.open(ACED)
            self.select('nav a[href="#part-skills"]')[0].click()
            bar = self.each("nav", "e.getBoundingClientRect().bottom")[0]
            self.assertTrue(max(bar, 0) <= self.top("#part-skills h2") < 200)

    def test_back_returns_to_the_search_and_the_place(self):
        self.open(ACED)
        self.element("find-text").send_keys("ExtendGeometric")
        found = self.shown()
        link = f"#{found[12]} .facts a"
        for selector in f"#{found[12]}", link:
            self.each(selector, "e.scrollIntoView({block: 'center'})")
            self.settle_layout()
        top = self.top(link)
        self.select(link)[0].click()
        self.assertEqual(self.element("find-text").get_property("value"), "")
        self.settle_layout()
        self.browser.back()
        self.wait_until(lambda: self.shown() == found)
        self.settle_layout()
        self.assertAlmostEqual(self.top(link), top, delta=3)
        self.assertEqual(self.element("find-text").get_property("value"), "ExtendGeometric")


class Printed(ReportTest):
    def pages(self, *options):
        """As text, from A4."""
        a4 = {"paperWidth": 8.27, "paperHeight": 11.69}
        pdf = base64.b64decode(self.browser.execute_cdp_cmd("Page.printToPDF", a4)["data"])
        command = [find_program("pdftotext"), *options, "-", "-"]
        text = subprocess.run(command, input=pdf, capture_output=True, check=True).stdout
        return text.decode().split("\f")

    def heading_height(self):
        box = re.search(r'yMin="([\d.]+)".*yMax="([\d.]+)">Network<', self.pages("-bbox")[0])
        return float(box[2]) - float(box[1])

    def test_a_search_says_that_it_is_a_part(self):
        self.open("tables/features.pnet")
        self.assertNotIn("only a part", self.pages()[0])
        self.element("find-text").send_keys("duration")
        self.assertRegex(self.pages()[0], "only a part.* 2 of .*duration")

    def test_wide_tables_are_whole_and_shrink_nothing(self):
        self.open(self.write("m.pnet", "skill A"))
        usual = self.heading_height()
        skills, states = [f"Skill{i}x" for i in range(40)], [f"State{i}x" for i in range(31)]
        text = "".join(f'skill {s}\nitem On{s}({s}) "A title of some length"\n' for s in skills)
        text += f"item Wide(Skill0x, Skill1x) {{ states = [{', '.join(states)}] }}"
        self.open(self.write("m.pnet", text))
        self.assertAlmostEqual(self.heading_height(), usual, delta=0.1)
        self.element("find-text").send_keys("Wide")
        words = " ".join(self.pages("-raw")).split()
        self.assertLessEqual(set(skills), set(words))
        self.assertEqual(
            sum(bool(re.fullmatch(r"[<>]?\d\.\d{3}", w)) for w in words[words.index("Given") :]),
            9 * 31,
        )

    def test_wide_tables_of_groups_are_whole_and_shrink_nothing(self):
        self.open(self.write("m.pnet", "skill A"))
        usual = self.heading_height()
        states = ", ".join(f'"Shows command of level {i}"' for i in range(21))
        betas = [f"{3 - step / 10 + 0.011:.3f}" for step in range(20)]
        picks = ", ".join(f"[Ann: {beta}, Bob: 0][Rater]" for beta in betas)
        text = "group Rater { states = [Ann, Bob] }\nskill A\n"
        self.open(
            self.write("m.pnet", f"{text}item E(A) {{ states = [{states}]; beta = [{picks}] }}")
        )
        self.assertAlmostEqual(self.heading_height(), usual, delta=0.1)
        self.assertLessEqual(set(betas), set(" ".join(self.pages("-raw")).split()))

    def test_an_assessment_of_many_groups_and_skills_is_whole(self):
        countries = [f"Country{i}x" for i in range(12)]
        skills = [f"SolveGeometricProblem{i}x" for i in range(12)]
        text = f"group Country {{ states = [{', '.join(countries)}] }}\n"
        text += "".join(
            f"skill {s}\nitem A{i}({s})\nitem B{i}({s})\n" for i, s in enumerate(skills)
        )
        self.pnet("simulate", self.write("m.pnet", text), "-n", 2000, "-o", "r.csv")
        self.pnet("assess", "m.pnet", "r.csv", "-o", "page.html")
        self.browser.get((self.folder / "page.html").as_uri())
        printed = "".join("".join(self.pages("-raw")).split())
        part = printed[printed.index("Groupscompared") : printed.index("Howtoreadthis")]
        self.assertEqual([part.count(name) for name in countries + skills], [2] * 12 + [1] * 12)

    def test_a_long_balance_sheet_has_whole_rows_and_headings_on_each_page(self):
        items = [f"Q{i}" for i in range(150)]
        model = self.write("m.pnet", "skill A\n" + "".join(f"item {i}(A)\n" for i in items))
        self.pnet("simulate", model, "-n", 1, "-o", "r.csv")
        self.pnet("plot", model, "--responses", "r.csv", "--woe", "A=High", "-o", "why.svg")
        self.browser.get((self.folder / "why.svg").as_uri())
        pages = self.pages("-raw")[:-1]
        self.assertEqual([page.count("Weight of evidence") for page in pages], [1, 1, 1])
        self.assertEqual(re.findall(r"Q\d+", "".join(pages)), items)

    def test_a_wide_picture_is_whole(self):
        self.pnet("plot", ACED, "-o", "network.svg")
        self.browser.get((self.folder / "network.svg").as_uri())
        self.assertIn("tCommonRatio3b", "".join(self.pages("-raw")))

    def test_a_chart_has_its_name_on_its_page(self):
        self.open("views/awkward.pnet")
        self.element("find-text").send_keys("Seven")
        (page,) = [page for page in self.pages() if "Where G is High" in page]
        self.assertIn("Seven", page)


class Large(ReportTest):
    def setUp(self):
        super().setUp()
        text = "skill A\nskill 读\n"
        text += "".join(f'item I{i}(A, 读) "<i>{i}" {{ beta = {i / 1000} }}\n' for i in range(1500))
        self.last = "task T { item Last(A) { beta = 0.3 } }\n"
        self.open(self.write("m.pnet", text + self.last))
        self.wait_until(lambda: self.select("#I99 svg"))

    def test_only_a_page_of_cards_is_unpacked(self):
        self.assertLess(len(self.select("svg.chart")), 150)
        self.assertLess(len(self.read("report.html")), 1500 * 1500)
        self.assertIn("Only 1 to 100 of 1,500", self.each("#part-items .pager")[0])
        self.select("#part-items button")[1].click()
        self.wait_until(lambda: self.select("#I199 svg"))
        self.assertEqual(self.shown()[2:-1], [f"I{i}" for i in range(100, 200)])

    def test_searches_links_and_addresses_reach_every_card(self):
        self.element("find-text").send_keys("I1234")
        self.wait_until(lambda: self.select("#I1234 svg"))
        self.assertEqual(self.shown(), ["I1234"])
        self.assertRegex(self.each("#I1234")[0], "<i>1234.*读.*1.234")
        self.select('#I1234 a[href="#读"]')[0].click()
        self.settle_layout()
        self.select('#读 a[href="#I777"]')[0].click()
        self.wait_until(lambda: self.select("#I777 svg") and 0 < self.top("#I777") < 100)
        self.browser.refresh()
        self.wait_until(lambda: self.select("#I777 svg") and 0 < self.top("#I777") < 100)

    def test_a_packed_card_is_the_plain_one(self):
        self.wait_until(lambda: self.select("#task-T svg"))
        packed = self.each("#task-T article", "e.innerHTML")
        self.open(self.write("m.pnet", "skill A\n" + self.last))
        self.assertEqual(self.each("#task-T article", "e.innerHTML"), packed)
