"""How soon the page of a very large run can be used, in Chromium."""

import importlib
import json
import os
import random
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.measure import Row, cost_of, memory_row
from bench.rig import Rig
from hit import resources
from hit.errors import HitError

_SECONDS_ALLOWED = 3
_CHARACTERS_OF_OUTPUT = 650
_FLAGS = "--headless --disable-gpu --window-size=1300,900 --disable-background-networking"

# Answers with the seconds since navigation began, at two moments: when the list and the timeline
# have been painted, and when the one row that a search of all output finds has been.
_TIMES = """
const [word, answer] = arguments;
const painted = async (selector) => {
  while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() / 1000;
};
(async () => {
  const shown = await painted("#timeline rect");
  const input = document.querySelector("input");
  input.value = word;
  input.dispatchEvent(new Event("input"));
  answer([shown, await painted(".rows > :only-child mark")]);
})();
"""


def large_report(rig: Rig) -> Iterator[Row]:
    count = 10 * rig.tests
    results, page = rig.folder / "large.json", rig.folder / "large.html"
    results.write_text(json.dumps({"schema": 1, "platform": "amd", "tests": _tests(count)}))
    # With itself as the baseline, the run's failures don't fail the command.
    report = ["report", str(results), "--baseline", str(results), "--html", str(page)]
    cost = cost_of([sys.executable, resources.ROOT / "bin/hit", *report], {})
    times = [_times(page, f"word{count - 1}.") for _ in range(rig.repeats)]
    works = ("shown, wall", "searched, wall", "searched, CPU")
    for work, each in zip(works, zip(*times, strict=True), strict=True):
        yield Row(f"Page of {count} tests {work}", min(each), "the limit", _SECONDS_ALLOWED, "s", 1)
    sizes = page.stat().st_size / 1e6, results.stat().st_size / 1e6
    yield Row("Its size", sizes[0], "the results file", sizes[1], "MB")
    yield memory_row("Writing it", cost)


def _tests(count: int) -> list[dict[str, object]]:
    """On eight devices, with one failure in a hundred. Random digits compress badly."""
    chance, clocks = random.Random(1), [1e9] * 8
    tests: list[dict[str, object]] = []
    for number in range(count):
        name, seconds = f"tests/area{number % 50}/case{number}.tst", chance.expovariate(2)
        text = " ".join(f"{chance.random():.7f}" for _ in range(_CHARACTERS_OF_OUTPUT // 10))
        middle = len(text) // 2
        tests.append(
            {
                "name": name,
                "status": "passed" if number % 101 else "failed",
                "seconds": seconds,
                "started": clocks[number % 8],
                "devices": [number % 8],
                "output": f"{text[:middle]} word{number}. {text[middle:]}\n",
                "place": f"/src/{name}.cpp:3:4",
                "rerun": f"/usr/bin/hit run /src/tests --platform amd -R '^{name}$' -v",
            }
        )
        clocks[number % 8] += seconds
    return tests


def _times(page: Path, word: str) -> list[float]:
    """Adds the CPU time of the page's process. Each load has a new browser, with nothing cached."""
    if not (driver := shutil.which("chromedriver")):
        raise HitError("the page's benchmark needs chromium-driver and python3-selenium")
    webdriver: Any = importlib.import_module("selenium.webdriver")
    options = webdriver.ChromeOptions()
    for flag in _FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    service = webdriver.chrome.service.Service(driver)
    with webdriver.Chrome(options=options, service=service) as browser:
        browser.execute_cdp_cmd("Performance.enable", {})
        browser.get(page.as_uri())
        times = browser.execute_async_script(_TIMES, word)
        metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return [*times, *(each["value"] for each in metrics if each["name"] == "ProcessTime")]
