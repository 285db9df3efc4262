"""The editor does just what was asked, and loses none of it."""

from editor_page import EditorTest
from selenium.webdriver import Keys
from support import EXAMPLES

PROBLEMS = EXAMPLES / "word-problems.pnet"
LINKS = EXAMPLES / "links.pnet"


class WorkTest(EditorTest):
    def status(self):
        return self.element("status").text

    def asks_before_closing(self):
        return not self.browser.execute_script(
            "return dispatchEvent(new Event('beforeunload', { cancelable: true }))"
        )


class Rubrics(WorkTest):
    def test_the_nodes_shift_is_taken_off_and_a_reload_keeps_the_choice(self):
        self.open(PROBLEMS, "Discounts")
        self.click("scope-rubric")
        self.browser.refresh()
        self.wait_until(lambda: self.select("#scope-rubric:checked"))
        self.type("beta:2:-1-box", "-0.8")
        self.click("save")
        self.assertEqual(self.read("m.pnet"), self.original.replace("beta = -1 ", "beta = -1.2 "))


class Merging(WorkTest):
    def change_file(self, text):
        self.write("m.pnet", text)
        self.wait_until(self.element("conflict").is_displayed)

    def test_a_clash_shows_both_values_and_the_rest_is_kept(self):
        self.open(LINKS, "Choice")
        self.type("alpha:0:0-box", "2")
        self.type("guess:-1:-1-box", "0.3")
        self.choose("nodes", "Spelling")
        self.type("slip:-1:-1-box", "0.15")
        theirs = self.original.replace("1.2; guess", "1.7; guess").replace("= 0.1\n", "= 0.05\n")
        self.change_file(theirs)
        self.click("merge")
        self.assertEqual(
            [row.text.split() for row in self.select(".clashes > tr")],
            [
                ["Choice", "alpha[Correct](Reading)", "2", "1.7"],
                ["Spelling", "slip", "0.15", "0.05"],
            ],
        )
        self.assertFalse(self.element("merge").is_enabled())
        self.select(".clashes [value=mine]")[0].click()
        self.select(".clashes [value=theirs]")[1].click()
        self.click("merge")
        self.click("save")
        self.assertEqual(self.read("m.pnet"), theirs.replace("1.7; guess = 0.25", "2; guess = 0.3"))

    def test_errors_on_disk_are_named_only_while_they_last(self):
        self.open(LINKS, "Choice")
        self.type("guess:-1:-1-box", "0.3")
        self.change_file(self.original + "item (")
        self.click("merge")
        self.assertIn("has errors", self.element("failure").text)
        self.write("m.pnet", self.original + "skill More\n")
        self.wait_until(lambda: not self.element("failure").is_displayed())
        self.click("merge")
        self.assertIn("guess = 0.3", self.element("patch").text)


class Closing(WorkTest):
    def test_the_browser_asks_and_the_changes_outlast_the_server(self):
        self.open(LINKS, "Choice")
        self.assertFalse(self.asks_before_closing())
        self.type("guess:-1:-1-box", "0.3")
        self.assertTrue(self.asks_before_closing())
        self.browser.get("about:blank")
        self.editor.kill()
        self.start("Choice")
        self.assertTrue(self.element("recovered").is_displayed())
        self.click("save")
        self.assertEqual(self.read("m.pnet"), self.original.replace("guess = 0.25", "guess = 0.3"))
        self.assertFalse(self.element("recovered").is_displayed() or self.asks_before_closing())

    def test_a_number_that_is_only_typed_is_not_saved(self):
        self.open(LINKS, "Choice")
        self.type("guess:-1:-1-box", "0.3")
        self.click("save")
        self.assertEqual(self.status(), "Saved")
        self.begin_typing("guess:-1:-1-box", "0.4")
        self.assertEqual(self.status(), "Not saved")
        self.assertTrue(self.asks_before_closing())
        self.click("save")
        self.assertEqual(self.status(), "Saved")
        self.assertIn("guess = 0.4", self.read("m.pnet"))


class Rows(WorkTest):
    def test_a_table_can_be_filled_by_columns(self):
        self.open(LINKS, "AskedForHelp")
        column = ["0.9", "0.7", "0.6"]
        for row, text in enumerate(column):
            self.type(f"row:{row}:0", text)
        self.choose("nodes", "Choice")
        self.choose("nodes", "AskedForHelp")
        self.assertEqual([self.value(f"row:{row}:0") for row in range(3)], column)
        self.assertEqual(len(self.select("#controls .error")), 3)
        self.type("row:0:1", "0.1")
        self.type("row:1:1", "0.3")
        self.click("save")
        self.assertEqual(self.status(), "Not saved")
        self.assertIn("(Reading: Low, Writing: High)", self.element("unfinished").text)
        self.assertIn("[0.7, 0.3]", self.read("m.pnet"))
        self.click("row:2-drop")
        self.assertEqual((self.value("row:2:0"), self.status()), ("0.5", "Saved"))
        self.assertFalse(self.element("unfinished").is_displayed())


class Menus(WorkTest):
    def walk(self, name, key):
        """To the menu's end, and returns the options on the way."""
        passed = [self.value(name)]
        while True:
            self.element(name).send_keys(key)
            self.settle()
            if self.value(name) == passed[-1]:
                return passed
            passed.append(self.value(name))

    def assertNoTrace(self, name):
        first, count = self.value(name), len(self.select(f'[id="{name}"] option'))
        self.walk(name, Keys.DOWN)
        options = self.walk(name, Keys.UP)
        self.assertEqual(len(options), count)
        self.press(*[Keys.DOWN] * options[::-1].index(first))
        self.assertEqual(self.value(name), first)
        self.assertFalse(self.element("save").is_enabled(), self.element("patch").text)

    def test_options_that_are_passed_leave_no_trace(self):
        text = "skill A\nskill B\nitem X(A, B) { states = [F, P, N]; alpha = (2, 1); beta = -2 }\n"
        self.open(self.write("x.pnet", text), "X")
        self.assertNoTrace("link:-1:-1")
        self.assertNoTrace("rule:-1:-1")

    def test_the_keys_get_past_a_refused_option(self):
        self.open(PROBLEMS, "Discounts")
        self.assertNoTrace("link:-1:-1")
        self.choose("link:-1:-1", "gradedResponse")
        self.assertIn("gradedResponse is refused", self.select("#controls .error")[0].text)
        self.press(Keys.TAB)
        self.assertEqual(self.value("link:-1:-1"), "partialCredit")


class Typing(WorkTest):
    def test_a_number_outlasts_a_change_on_disk(self):
        self.open(LINKS, "Essay")
        self.begin_typing("beta:1:-1-box", "-1.")
        self.write("m.pnet", "item (")
        self.wait_until(self.element("errors").is_displayed)
        self.write(
            "m.pnet", self.original.replace("Essay(Reading, Writing)", "Essay(Writing, Reading)")
        )
        self.wait_until(lambda: self.select('[id="alpha:-1:0-box"][data-name*=Writing]'))
        self.press("25", Keys.ENTER)
        self.assertIn("Partial: -1.25]", self.element("patch").text)

    def test_either_decimal_mark_and_nothing_else(self):
        self.open(LINKS, "Choice")
        for text, taken in ("0,7", "0.7"), ("1.5", "1.5"), ("−,25", "-0.25"):
            self.type("beta:0:-1-box", text)
            self.assertIn(f"beta = {taken}", self.element("patch").text)
        for text in "1.000,5", "1 2", "0x10", "1e999":
            self.type("beta:0:-1-box", text)
            self.assertIn("not a number", self.select("#controls .error")[0].text)
            self.assertIn("beta = -0.25", self.element("patch").text)

    def test_undo_in_a_box_stays_in_its_node(self):
        self.open(LINKS, "Choice")
        self.type("guess:-1:-1-box", "0.3")
        self.choose("nodes", "Spelling")
        self.begin_typing("slip:-1:-1-box", "0.4")
        for _ in range(2):
            self.press("z", control=True)
            self.assertEqual(self.value("slip:-1:-1-box"), "0.1")
            self.assertIn("guess = 0.3", self.element("patch").text)
        self.click("undo")
        self.assertEqual((self.value("nodes"), self.value("guess:-1:-1-box")), ("Choice", "0.25"))


class TypingInGerman(Typing):
    def open(self, model, node):
        self.browser.execute_cdp_cmd("Emulation.setLocaleOverride", {"locale": "de-DE"})
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.setLocaleOverride", {})
        super().open(model, node)
        self.assertEqual(self.browser.execute_script("return (0.5).toLocaleString()"), "0,5")
