"""The page of assess, as a browser lays it out."""

from chromium import BrowserTest
from support import EXAMPLES


class AssessPage(BrowserTest):
    def setUp(self):
        super().setUp()
        model = EXAMPLES / "aced.pnet"
        self.pnet("simulate", model, "-n", 300, "-o", "r.csv")
        self.pnet("assess", model, "r.csv", "-o", "page.html")
        self.browser.get((self.folder / "page.html").as_uri())

    def test_every_link_leads_somewhere(self):
        lost = self.browser.execute_script(
            "return [...document.querySelectorAll('nav a, .assessment a')]"
            ".map(a => a.getAttribute('href').slice(1)).filter(id => !document.getElementById(id))"
        )
        self.assertEqual(lost, [])
        self.assertEqual(len(self.select("#part-fit svg")), 63)

    def test_a_narrow_screen_need_not_scroll_sideways(self):
        self.resize(360)
        width = self.browser.execute_script("return document.documentElement.scrollWidth")
        self.assertLessEqual(width, 360)


class LongNames(BrowserTest):
    def test_no_two_are_shortened_to_one(self):
        one, two = (f"{'Long' * 15}_{word}_{'name' * 15}" for word in ("one", "two"))
        states = f"states = [{one}, {two}, Last]"
        items = "".join(f"item {name}(S) {{ {states} }}\n" for name in (one, two))
        model = self.write("m.pnet", f"skill S {{ {states} }}\n{items}")
        self.pnet("simulate", model, "-n", 300, "-o", "r.csv")
        self.pnet("assess", model, "r.csv", "-o", "page.html")
        self.browser.get((self.folder / "page.html").as_uri())
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.firstChild.data)"
        for part in "#part-fit", "#part-pairs":
            labels = " ".join(self.browser.execute_script(script, f"{part} svg text"))
            self.assertRegex(labels, "_one_.*_two_")
            self.assertNotIn("…", labels)
