"""The page's list of tests: its search, filters, address, output and keys."""

import subprocess
import sys

from conftest import ROOT
from results_files import ran, result


def test_a_word_in_the_middle_of_5000_outputs_is_found(page):
    padding = "0123456789 " * 30
    tests = [
        ran(
            f"t{n:04}",
            n,
            1,
            "passed" if n % 1000 else "timeout",
            output=f"{padding}Word{n}.{padding}",
        )
        for n in range(5000)
    ]
    page.show(*tests)
    assert page.find("#count").text == "5,000 of 5,000" and len(page.names) < 500
    shown = len(page.names)
    page.values(".list", "node.scrollTop = node.scrollHeight")
    page.find(f".rows > :nth-child({shown + 1})")
    page.search("word4321.")
    assert page.names == ["t4321"] and page.values(".found mark") == ["Word4321."]
    assert page.values("#warning") == [""]


def test_a_row_gives_the_reason_of_the_failure(page):
    left_out = [result(name, "excluded", reason="not here") for name in "abc"]
    elsewhere = [result("a", "failed", reason="wrong sum"), result("b", "crashed"), result("c")]
    page.open(page.results("a.json", *left_out), page.results("b.json", *elsewhere, platform="amd"))
    assert page.values(".reason") == ["amd: wrong sum", "", "cpu: not here"]


def test_filters_of_one_kind_add_up_and_kinds_narrow_each_other(page):
    race = [{"check": "race", "text": "x"}]
    cpu = [result("both", "failed"), result("racy", "failed", findings=race), result("hangs")]
    amd = [result("both", "failed"), result("racy"), result("hangs", "timeout")]
    page.open(page.results("a.json", *cpu), page.results("b.json", *amd, platform="amd"))
    for title, names in [
        ("failed", ["both", "racy"]),
        ("timeout", ["both", "hangs", "racy"]),
        ("differs", ["hangs", "racy"]),
        ("amd", ["hangs"]),
        ("amd", ["hangs", "racy"]),
        ("race", ["racy"]),
    ]:
        page.press(title)
        assert page.names == names
    counts = page.values("[aria-label=Verdict] button", "[node.textContent, node.dataset.count]")
    assert counts == [["failed", "1"], ["timeout", "0"], ["passed", "1"]]


def test_a_link_a_reload_and_back_restore_the_search_the_filters_and_the_open_test(page):
    odd = "z &#%+=é,1"
    tests = [result(f"t{n:03}", "failed", output="some text") for n in range(300)]
    page.show(*tests, result(odd, "failed", output="some text"), result("fine", output="some text"))

    def state():
        pressed = page.values("[aria-pressed=true]")
        return page.values("input", "node.value")[0], pressed, page.open_tests

    page.search("é,1")
    page.press("failed")
    page.find("summary.row").click()
    page.search("text")
    states = [("é,1", ["failed"], [odd]), ("é,1", ["failed"], []), ("é,1", [], []), ("", [], [])]
    link = page.browser.current_url
    page.browser.refresh()
    page.find("h1")
    assert state() == ("text", ["failed"], [odd]) and page.is_in_sight("[open] .name")
    for earlier in states:
        page.browser.back()
        page.wait_for(lambda earlier=earlier: state() == earlier)
    page.browser.get("about:blank")
    page.visit(link)
    assert state() == ("text", ["failed"], [odd]) and page.find("#count").text == "301 of 302"
    page.type("UP")
    assert page.values(":focus .name") == ["t299"]


def test_long_output_opens_at_the_failure_or_the_match(page):
    def lines(first):
        return "".join(f"step {n}: 0 errors\n" for n in range(first, first + 1000))

    complaint = "a.cpp:7: error: wrong sum"
    page.show(
        result("checks", "failed", output=f"{lines(0)}{complaint}\n{lines(1000)}"),
        result("hangs", "timeout", output=f"{lines(0)}waiting\n"),
    )
    for name, line in (("hangs", "waiting"), ("checks", complaint)):
        page.find(f"[data-test={name}] summary").click()
        assert page.find(f"[data-test={name}] pre .current").text == line
        assert page.is_in_sight("pre .current")
    page.search("1700 step")
    assert page.find("pre .current").text == "1700" and page.is_in_sight("pre .current")
    page.search('"step 150"')
    assert page.find("[data-test=checks] .current").text == "step 150"
    page.press("Next")
    assert page.find("pre .current").text == complaint
    page.press("Next")
    assert page.values("pre .current", "node.nextSibling.data[0]")[0] == "0"  # Of step 1500.
    assert page.is_in_sight("pre .current")


def test_focus_never_hides_behind_the_header_and_tab_gets_past_the_list(page):
    page.show(*(ran(f"t{n:03}", n, 1) for n in range(500)))
    page.tab_to("summary.row")
    page.type(*["DOWN"] * 40)
    for expected in range(39, 9, -1):
        page.type("UP")
        assert page.values(":focus .name") == [f"t{expected:03}"]
        assert page.is_in_sight(":focus .name")
    page.type("ENTER")
    assert page.open_tests == ["t010"]
    page.tab_to(".board")
    page.type("/", "t499")
    assert page.names == ["t499"]


def test_the_rerun_command_works_from_any_folder_and_copied_resets(page, hit, tree, tmp_path):
    tree.script("bad", "echo the evidence; exit 1")
    (tmp_path / "tools").symlink_to(ROOT / "bin")
    hit.program = (sys.executable, "tools/hit")
    hit("run", "suite", "--platform", "cpu", "-B", "build", "--html", "run.html")
    page.visit((tmp_path / "run.html").as_uri())
    page.find("summary.row").click()
    button = page.find(".rerun button")
    page.values(".rerun button", "node.onclick = () => (node.dataset.said = node.textContent)")
    button.click()
    assert button.get_attribute("data-said") == "Copied"
    page.wait_for(lambda: button.text == "Copy")

    page.find("input").send_keys("\ue009v")  # Ctrl+V
    command = page.find("input").get_attribute("value")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    again = subprocess.run(command, shell=True, cwd=elsewhere, capture_output=True, text=True)
    assert "the evidence" in again.stdout and list(elsewhere.iterdir()) == []


def test_a_narrow_window_loses_no_column(page):
    gpus = ["gfx906", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"]
    test = ran("long/" * 20, 0, 123.4, "build-failed", reason="why " * 50)
    page.open(*(page.results(f"{gpu}.json", test, arch=gpu) for gpu in gpus))
    for width in (340, 950):
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        cells, (row,) = page.boxes(".rows .verdict > *"), page.boxes("summary.row")
        assert len(cells) == 2 * len(gpus) and row["right"] < width
        assert all(cell["width"] > 30 and cell["right"] <= row["right"] for cell in cells)
        assert page.values("html", "node.scrollWidth <= node.clientWidth") == [True]
        labels = page.values(".rows .verdict", "getComputedStyle(node, '::before').content")
        lefts = [[box["x"] for box in page.boxes(f"{p} .verdict")] for p in (".head", ".rows")]
        assert labels == [f'"cpu-{gpu}"' for gpu in gpus] or lefts[0] == lefts[1]
