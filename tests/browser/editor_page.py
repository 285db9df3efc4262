"""What the tests of the editor's page share."""

import difflib

from chromium import BrowserTest
from editor import Editor
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from support import read_csv


class EditorTest(BrowserTest):
    def open(self, model, node):
        self.original = model.read_text(encoding="utf-8")
        self.write("m.pnet", self.original)
        self.emulate()
        self.start(node)

    def start(self, node):
        self.editor = Editor(self, "m.pnet", node, "--no-open")
        self.browser.get(self.editor.address)
        self.wait_until(lambda: self.select("#chart svg"))
        self.click("title")  # only a page that has been used may ask before it is closed

    def settle(self):
        self.wait_until(lambda: not self.select("body[data-busy]"))

    def click(self, name):
        self.element(name).click()
        self.settle()

    def press(self, *keys, control=False):
        chain = ActionChains(self.browser)
        if control:
            chain.key_down(Keys.CONTROL)
        chain.send_keys(*keys).key_up(Keys.CONTROL).perform()
        self.settle()

    def begin_typing(self, name, text):
        self.element(name).send_keys(Keys.CONTROL, "a")  # Firefox holds Control to the call's end
        self.element(name).send_keys(text)

    def type(self, name, text):
        self.begin_typing(name, text + Keys.TAB)
        self.settle()

    def choose(self, name, text):
        Select(self.element(name)).select_by_visible_text(text)
        self.settle()

    def value(self, name):
        return self.element(name).get_property("value")

    def changed_lines(self):
        lines = difflib.ndiff(self.original.splitlines(), self.read("m.pnet").splitlines())
        return [line for line in lines if line[0] in "+-"]

    def table(self, cells="td:not(.z)"):
        return self.browser.execute_script(
            "return [...document.querySelectorAll('#table tbody tr')].map((row) =>"
            "  [...row.querySelectorAll(arguments[0])].map((cell) => cell.textContent))",
            cells,
        )

    def assertTable(self, shown, node, view="frame", delta=0.001):
        """That the page showed what `pnet show` says of the file."""
        rows = read_csv(self.pnet("show", "m.pnet", node, "--view", view, "--csv").stdout)[1:]
        for cells, row in zip(shown, rows, strict=True):
            for cell, wanted in zip(cells, row[-len(cells) :], strict=True):
                number = float(cell.replace("−", "-").strip("<>"))
                self.assertAlmostEqual(number, float(wanted), delta=delta)
