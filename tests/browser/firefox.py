"""Some of the tests again, in a Firefox that speaks German and so writes a decimal comma."""

import os

import test_editor
import test_editor_work
import test_report
from chromium import find_program
from selenium import webdriver
from selenium.webdriver.firefox.service import Service

# The tests that need no command that only Chromium has.
CHOSEN = {
    test_report.Report: [
        "test_search_and_links",
        "test_a_skill_finds_its_items_and_lists_them",
        "test_long_states_stay_apart",
        "test_back_returns_to_the_search_and_the_place",
    ],
    test_report.Large: [
        "test_only_a_page_of_cards_is_unpacked",
        "test_searches_links_and_addresses_reach_every_card",
    ],
    test_editor.EditorPage: ["test_a_slider_moves_chart_table_and_thetas_and_saves_one_line"],
    test_editor_work.Typing: [
        "test_either_decimal_mark_and_nothing_else",
        "test_a_number_outlasts_a_change_on_disk",
    ],
}


class InFirefox:
    @classmethod
    def setUpClass(cls):
        options = webdriver.FirefoxOptions()
        options.binary_location = find_program("firefox-esr")
        for flag in "--headless", "--width=1440", "--height=1100":
            options.add_argument(flag)
        options.set_preference("intl.locale.requested", "de")
        options.set_preference("intl.accept_languages", "de")
        service = Service(find_program("geckodriver"), log_path=os.devnull)
        cls.browser = webdriver.Firefox(service=service, options=options)
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        self.assertEqual(self.browser.execute_script("return (0.5).toLocaleString()"), "0,5")
        super().setUp()

    def tearDown(self):
        self.browser.get("about:blank")

    def emulate(self, media="", scheme="light"):
        """It is light and on a screen already."""


def load_tests(loader, suite, pattern):
    for case, names in CHOSEN.items():
        suite.addTests(map(type(case.__name__ + "InFirefox", (InFirefox, case), {}), names))
    return suite
