"""One headless Chromium for all the tests of a class."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from support import ProgramTest

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1440,1100",
]


def find_program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    raise RuntimeError(f"{names[0]} is not on PATH: run 'make setup browser'")


class BrowserTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = find_program("chromium", "chromium-browser")
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in FLAGS + ["--no-sandbox"] * as_root:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        cls.browser = webdriver.Chrome(
            service=Service(find_program("chromedriver")), options=options
        )
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.browser.get("about:blank")
        self.assertEqual(self.browser.get_log("browser"), [])

    def element(self, name):
        return self.browser.find_element(By.ID, name)

    def select(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def wait_until(self, condition):
        WebDriverWait(self.browser, 30, poll_frequency=0.02).until(lambda _: condition())

    def emulate(self, media="screen", scheme="light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"media": media, "features": features}
        )

    def resize(self, width):
        metrics = {"width": width, "height": 700, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})

    def brightness(self, style):
        """Of the body's `color` or `backgroundColor`, from 0 to 255."""
        text = self.browser.execute_script(f"return getComputedStyle(document.body).{style}")
        return sum(map(int, text[text.index("(") + 1 : -1].split(",")[:3])) / 3
