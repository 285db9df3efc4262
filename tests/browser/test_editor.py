"""The editor, with mouse and keyboard."""

from editor import BANK, LAB
from editor_page import EditorTest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from support import CASES, EXAMPLES

RUBRIC = CASES / "tables" / "rubric.pnet"
AWKWARD = CASES / "views" / "awkward.pnet"
BETA = "  beta = [Full: 0.25, Partial: -0.25]"


class EditorPage(EditorTest):
    def test_a_slider_moves_chart_table_and_thetas_and_saves_one_line(self):
        self.open(RUBRIC, "Essay")
        before, chart = self.table(), self.element("chart").text
        drag = ActionChains(self.browser, duration=20).click_and_hold(self.element("beta:0:-1"))
        drag.move_by_offset(20, 0).move_by_offset(20, 0).perform()
        self.settle()
        self.assertNotEqual(self.table(), before)
        self.assertNotEqual(self.element("chart").text, chart)
        ActionChains(self.browser).release().perform()
        self.settle()
        line = BETA.replace("Full: 0.25", "Full: " + self.value("beta:0:-1-box"))
        self.assertIn(line.strip(), self.element("patch").text)
        self.assertEqual(self.changed_lines(), [])
        table, thetas = self.table(), self.table("td.z")
        self.click("save")
        self.assertEqual(self.changed_lines(), ["- " + BETA, "+ " + line])
        self.assertTable(table, "Essay")
        self.assertTable(thetas, "Essay", "theta", 0.0051)

    def test_the_keyboard_alone_is_enough(self):
        self.open(RUBRIC, "Language")
        self.press("/", "essa", Keys.ENTER)
        while self.browser.switch_to.active_element != self.element("beta:1:-1"):
            self.press(Keys.TAB)
        self.press(Keys.LEFT, Keys.LEFT, Keys.LEFT)
        self.assertEqual(self.value("beta:1:-1-box"), "-0.4")
        self.press("z", control=True)
        self.assertEqual(self.value("beta:1:-1-box"), "-0.25")
        self.assertFalse(self.element("save").is_enabled())
        self.press("y", "s", control=True)
        self.assertEqual(self.changed_lines(), ["- " + BETA, "+ " + BETA.replace("-0.25", "-0.4")])
        self.press(Keys.TAB, "-1")
        self.press("s", control=True)
        self.assertIn("Partial: -1]", self.read("m.pnet"))

    def test_crossing_curves_are_refused_beside_the_control(self):
        self.open(RUBRIC, "Essay")
        self.type("beta:1:-1-box", "0.9")  # the "0" alone would pass
        (message,) = self.select('.control:has([id="beta:1:-1"]) + .messages .error')
        self.assertIn("cross", message.text)
        self.assertEqual(self.value("beta:1:-1-box"), "-0.25")
        self.assertFalse(self.element("save").is_enabled())

    def test_the_q_matrix_of_a_rubric_reaches_its_users(self):
        self.open(RUBRIC, "Discounts")
        self.assertIn("TestScores, Discounts", self.element("reach").text)
        self.click("q:1:0")
        self.assertTrue(self.element("alpha:1:0").is_displayed())
        self.choose("nodes", "TestScores")
        self.assertTrue(self.element("q:1:0").is_selected())
        table = self.table()
        self.click("save")
        old, new = self.changed_lines()
        self.assertIn("level Converted(Method)", old)
        self.assertRegex(new, r"level Converted\((Method, Reading|Reading, Method)\)")
        self.assertTable(table, "TestScores")

    def test_a_value_goes_to_the_node_or_to_the_rubric(self):
        self.open(RUBRIC, "TestScores")
        self.type("beta:1:-1-box", "0.3")
        self.click("scope-rubric")
        self.type("beta:2:-1-box", "-2")
        self.choose("nodes", "Discounts")
        self.assertEqual([self.value(f"beta:{s}:-1-box") for s in (1, 2)], ["0.4", "-1.6"])

    def test_link_rule_and_regression(self):
        self.open(RUBRIC, "Essay")
        self.choose("link:-1:-1", "partialCredit")
        self.click("tie")
        self.choose("rule:0:-1", "OffsetDisjunctive")
        self.type("beta:0:1-box", "1.5")
        self.click("q:1:0")
        essay = self.table()
        self.choose("nodes", "Convert")
        self.type("r2:-1:-1-box", "0.5")
        self.assertEqual(self.value("scale:-1:-1-box"), "0.8")
        self.click("save")
        self.assertTable(essay, "Essay")
        self.assertTable(self.table(), "Convert")

    def test_a_slider_may_pass_the_value_of_another_step(self):
        self.write("two.pnet", "skill A\nitem X(A) { states = [F, P, N]; alpha = [0.95, 1] }\n")
        self.open(self.folder / "two.pnet", "X")
        slider = self.element("alpha:0:0")
        for _ in range(2):
            slider.send_keys(Keys.RIGHT)
            self.settle()
        self.assertEqual([self.value(f"alpha:{s}:0-box") for s in (0, 1)], ["1.05", "1"])

    def test_cells_of_a_written_table(self):
        self.open(AWKWARD, "Sketch")
        self.assertIn("does worse", self.select("#controls .warning")[0].text)
        self.type("row:0:0", "0.7")
        self.assertIn("sum", self.select("#controls .error")[0].text)
        self.type("row:0:2", "0.1")
        self.assertEqual(self.select("#controls .message"), [])
        self.click("save")
        self.assertEqual(self.changed_lines()[1:], ["+     (High, High) -> [0.7, 0.2, 0.1]"])
        self.type("row:0:2", "1.1")
        self.click("row:0-rescale")
        self.assertEqual([self.value(f"row:0:{s}") for s in range(3)], ["0.35", "0.1", "0.55"])

    def test_it_follows_the_file_and_overwrites_nothing(self):
        self.open(RUBRIC, "Essay")
        self.write("m.pnet", self.original.replace("Full: 0.25", "Full: 0.75"))
        self.wait_until(lambda: self.value("beta:0:-1-box") == "0.75")
        self.type("beta:0:-1-box", "2")
        theirs = "# A colleague's note.\n" + self.read("m.pnet")
        self.write("m.pnet", theirs)
        self.press("s", control=True)
        self.assertTrue(self.element("conflict").is_displayed())
        self.assertEqual(self.read("m.pnet"), theirs)
        self.click("merge")
        self.click("save")
        self.assertEqual(self.read("m.pnet"), theirs.replace("Full: 0.75", "Full: 2"))
        self.write("m.pnet", "item X(Nobody)\n")
        self.wait_until(lambda: "Nobody" in self.element("errors").text)

    def test_names_stay_text_and_large_tables_are_sliced(self):
        self.open(AWKWARD, "Long")
        self.assertEqual(self.select("body img, body script, #title i"), [])
        self.assertIn("<b>très bien</b>", self.element("controls").text)
        self.choose("nodes", "Seven")
        self.assertEqual(len(self.table()), 729)
        Select(self.select("#held select")[0]).select_by_visible_text("Low")
        self.settle()
        self.assertEqual(len(self.table()), 243)

    def test_a_cell_an_argument_and_what_they_reach(self):
        self.write("bank.csv", BANK)
        self.open(self.write("lab.pnet", LAB), "Q1")
        self.assertIn("In bank.csv, line 2, column b.", self.element("controls").text)
        self.assertFalse(self.element("rule:0:-1").is_enabled())
        self.type("site:1:0-box", "0.75")
        self.assertIn('"0,75"', self.element("patch").text)
        self.choose("nodes", "Solved")
        self.element("site:1:0").send_keys(Keys.RIGHT, Keys.RIGHT)
        self.settle()
        self.assertEqual(self.element("changed").text, "reaches Q1, Ramp.Solved, Ramp.Timed")
        self.click("save")
        self.assertEqual(self.changed_lines()[1], "+ task Ramp = Lab(Design, -0.4)")
        self.assertEqual(self.read("bank.csv"), BANK.replace("-0,5", "0,75"))
        self.choose("nodes", "Tidy")
        self.assertEqual([self.element(f"row:{r}:0").is_enabled() for r in (0, 1)], [True, False])

    def test_a_calibrated_value_is_marked_until_it_is_changed(self):
        self.write("r.csv", "X\n1\n1\n0\n")
        text = 'model M { calibration = "c.csv" }\nskill A\nitem X(A) { fixed = alpha }\n'
        model = self.write("lab.pnet", text)
        self.pnet("fit", model, "r.csv", "--write")
        self.open(model, "X")
        self.assertIn("c.csv", self.element("calibrated").text)
        self.assertIn("Written as 0.", self.element("controls").text)
        self.type("beta:0:-1-box", "1")
        self.assertFalse(self.element("calibrated").is_displayed())
        self.assertIn("was calibrated from 0", self.element("controls").text)

    def test_the_search_prefers_an_exact_name_and_says_if_there_is_none(self):
        self.open(self.write("two.pnet", "skill AddMore\nskill Add\n"), "AddMore")
        self.press("/", "add", Keys.ENTER)
        self.assertEqual(self.value("nodes"), "Add")
        self.press("/", "zzz")
        self.assertTrue(self.element("no-match").is_displayed())

    def test_a_parent_that_a_link_puts_back_is_named(self):
        self.open(EXAMPLES / "word-problems.pnet", "NumberLine")
        self.choose("link:-1:-1", "gradedResponse")
        self.assertIn("'Converted' now uses 'Compare'", self.select("#controls .note")[0].text)

    def test_a_slider_stands_by_its_box_and_a_refusal_names_its_control(self):
        self.open(EXAMPLES / "links.pnet", "Spelling")
        self.type("guess:-1:-1-box", "0.89")
        self.assertEqual(self.value("guess:-1:-1"), "0.89")
        self.element("slip:-1:-1").send_keys(Keys.END)
        self.settle()
        self.assertEqual(self.value("slip:-1:-1"), "0.1")
        self.type("guess:-1:-1-box", "0.95")
        self.assertIn("Guess 0.95 is refused", self.select("#controls .error")[0].text)

    def test_a_link_becomes_a_table_and_a_table_a_link(self):
        self.open(EXAMPLES / "links.pnet", "Summary")
        table = self.table()
        self.choose("link:-1:-1", "table")
        self.assertTrue(self.element("row:8:2").is_displayed())
        self.click("save")
        self.assertNotIn("alpha = [Full", self.read("m.pnet"))
        self.assertTable(table, "Summary")
        self.choose("link:-1:-1", "partialCredit")
        self.assertIn("default numbers", self.select("#controls .note")[0].text)
        self.choose("link:-1:-1", "table")
        self.assertFalse(self.element("save").is_enabled())

    def test_light_and_dark(self):
        self.open(RUBRIC, "Essay")
        self.assertGreater(self.brightness("backgroundColor") - self.brightness("color"), 150)
        self.emulate(scheme="dark")
        self.assertGreater(self.brightness("color") - self.brightness("backgroundColor"), 150)
