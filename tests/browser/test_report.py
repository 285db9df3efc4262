"""The report, as a reviewer uses it."""

from chromium import BrowserTest
from support import CASES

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


class Report(BrowserTest):
    def open(self, model):
        self.pnet("report", CASES / model, "-o", "report.html")
        self.emulate()
        self.browser.get((self.folder / "report.html").as_uri())

    def shown(self):
        return [article.get_attribute("id") for article in self.select("article:not([hidden])")]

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

    def test_dark_on_screen_and_light_in_print(self):
        self.open("tables/rubric.pnet")
        self.emulate(scheme="dark")
        self.assertGreater(self.brightness("color"), 200)
        self.emulate(media="print", scheme="dark")
        self.assertLess(self.brightness("color"), 60)
        self.assertFalse(self.select("nav")[0].is_displayed())
