"""Drives the HTML page in real Chromium. All of its tests share one browser."""

import os
import shutil
import time

import pytest
from results_files import write_results

OFFLINE = "--disable-quic --disable-background-networking --disable-component-update --disable-sync"
SECONDS_OF_PATIENCE = 60


@pytest.fixture(scope="session")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver", reason="needs Debian's python3-selenium")
    if not shutil.which("chromedriver"):
        pytest.skip("needs Debian's chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--window-size=1300,900"]
    for flag in flags + OFFLINE.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(options=options, service=service) as driver:
        driver.implicitly_wait(SECONDS_OF_PATIENCE)
        yield driver


@pytest.fixture
def page(browser, hit):
    yield Page(browser, hit)
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    # Errors in scripts land here, and so does any attempt to load something.
    assert browser.get_log("browser") == []


class Page:
    def __init__(self, browser, hit):
        self.browser, self.hit, self._pages = browser, hit, 0

    def results(self, name, *tests, **members):
        return write_results(self.hit.folder / name, *tests, **members)

    def open(self, *arguments):
        """Returns the exit status of `hit report`."""
        self._pages += 1
        file = self.hit.folder / f"page{self._pages}.html"
        status = self.hit("report", *arguments, "--html", file).status
        self.visit(file.as_uri())
        return status

    def show(self, *tests, **members):
        return self.open(self.results("only.json", *tests, **members))

    def visit(self, address):
        self.browser.get(address)
        self.find("h1")

    def find(self, selector):
        """Waits for it to appear."""
        return self.browser.find_element("css selector", selector)

    def values(self, selector, expression="node.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})"
        return self.browser.execute_script(script, selector)

    def boxes(self, selector):
        return self.values(selector, "node.getBoundingClientRect().toJSON()")

    def is_in_sight(self, selector):
        """Whether it is what lies at its own start, neither scrolled away nor covered."""
        corner = "(({x, y, height}) => [x + 3, y + height / 2])(node.getClientRects()[0])"
        return self.values(selector, f"node.contains(document.elementFromPoint(...{corner}))")[0]

    def wait_for(self, condition):
        deadline = time.monotonic() + SECONDS_OF_PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def press(self, title):
        self.browser.find_element("xpath", f"//button[.='{title}']").click()

    def search(self, text):
        self.find("input").send_keys(
            "\ue009a\ue000\ue003", text
        )  # Ctrl+A and Backspace come first.

    def type(self, *keys):
        """Each is a character, or a name from Selenium's `Keys`."""
        from selenium.webdriver import ActionChains, Keys

        ActionChains(self.browser).send_keys(*(getattr(Keys, key, key) for key in keys)).perform()

    def mouse(self, kind, x, y, **more):
        self.browser.execute_cdp_cmd(
            "Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, **more}
        )

    def hover(self, selector, index=0, right=0):
        """Returns the tip. `right` is from its middle, in pixels."""
        self.values(selector, "node.scrollIntoView({block: 'nearest'})")
        box = self.boxes(selector)[index]
        self.mouse("mouseMoved", box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2)
        return self.tip

    def tab_to(self, selector):
        for _ in range(25):
            self.type("TAB")
            if self.values(f"{selector}:focus"):
                return
        pytest.fail(f"Tab does not reach {selector}")

    @property
    def tip(self):
        return self.values("#tip")[0]

    @property
    def names(self):
        return self.values(".row .name")

    @property
    def open_tests(self):
        return self.values("[open] > .row .name")

    @property
    def headline(self):
        return self.values("h1 > :not(.faint)", "[node.className, node.textContent]")
