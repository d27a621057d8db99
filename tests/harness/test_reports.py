"""The results file, JUnit XML and `hit report`."""

import json
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from results_files import SCHEMA_1, figure, measured, ran, result, write_results

from hit.report.junit import junit_text
from hit.report.results import Result, Run, Status


@pytest.fixture
def results(tmp_path):
    return lambda name, *tests, **members: write_results(tmp_path / name, *tests, **members)


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_schema_1_opens_whole(hit, encoding):
    text = SCHEMA_1.read_text(encoding="utf-8")
    (hit.folder / "old.json").write_text(text, encoding=encoding, newline="\r\n")
    outcome = hit("report", "old.json", "--json", hit.json)
    stored = json.loads(text)
    for old, new in zip(stored.pop("tests"), outcome.report["tests"], strict=True):
        assert {name: new[name] for name in old} == old
    assert {name: outcome.report[name] for name in stored} == stored
    assert outcome.status == 1


def test_members_of_a_later_release_are_ignored(hit, results):
    assert hit("report", results("a.json", result("t", colour="red"), mood=[])).status == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"schema": 1,\n "tests": [', "bad.json:2:12: not JSON"),
        ("[]", "is not a results file"),
        ('{"schema": 2, "tests": []}', "has schema 2, and this hit reads 1"),
        ('{"schema": 1, "tests": []}', "platform is missing"),
        ({"tests": [result("a"), result("b", "fine")]}, "tests[1].status must be one of passed"),
        ({"tests": [result("a", seconds=float("nan"))]}, "seconds must be a finite number"),
        ({"tests": [result("a"), result("a", "failed")]}, "tests names a twice"),
        ({"tests": [measured()]}, "measurements[0].samples is empty"),
        ({"tests": [], "shard": "5/4"}, "shard must be I/N"),
    ],
)
def test_a_bad_results_file_is_explained(hit, text, message):
    if isinstance(text, dict):
        text = json.dumps({"schema": 1, "platform": "cpu", **text})
    (hit.folder / "bad.json").write_text(text)
    outcome = hit("report", "bad.json")
    assert outcome.status == 2 and message in outcome.stderr


def test_a_run_writes_junit_and_a_page_whatever_its_tests_print(hit, tree):
    tree.script("dirty", r"printf 'a\0b\377\033[31m]]></failure>&\357\277\277'; exit 1")
    tree.script("good", "echo PASSED")
    tree.script("skips", "exit 127")
    tree.source("unbuilt.cpp", "BUILD_CMD: %t false")
    hit.run(tree, "--junit", "out/junit.xml", "--html", "out/page.html")
    suite = ElementTree.parse(hit.folder / "out/junit.xml").find("testsuite")
    totals = [suite.get(name) for name in ("name", "tests", "failures", "errors", "skipped")]
    assert totals == ["cpu (hit CPU device)", "4", "1", "1", "1"]
    case = suite.find("testcase[failure]")
    assert case.get("classname") == "cpu.directed_tests"
    assert "a\\x00b\ufffd]]></failure>&\\uffff\n" in case.find("failure").text
    assert "rerun: " in case.find("failure").text
    assert "1 passed, 1 failed" in (hit.folder / "out/page.html").read_text(encoding="utf-8")


@given(st.binary(), st.text(), st.sampled_from(Status))
def test_junit_is_always_well_formed(name, text, status):
    name = name.decode(errors="surrogateescape")
    run = Run(name, name, stopped_because=text, tests=[Result(name, status, text, output=text)])
    root = ElementTree.fromstring(junit_text([run]).encode())
    failing = root.findall(".//failure") + root.findall(".//error")
    assert len(failing) == status.fails_the_run + bool(text)


def test_junit_stays_small_and_keeps_both_ends_of_each_output(hit, results):
    noisy = [result(f"t{n}", "failed", output=f"first{'&' * 100_000}last") for n in range(100)]
    short = [result(f"s{n}", "failed", output="x" * 5000) for n in range(10)]
    hit("report", results("a.json", *noisy, *short), "--junit", "junit.xml")
    assert (hit.folder / "junit.xml").stat().st_size < 30e6
    texts = [each.text for each in ElementTree.parse(hit.folder / "junit.xml").iter("failure")]
    assert all("first&" in text and text.endswith("&last") for text in texts[:100])
    assert all(text.endswith("x" * 5000) for text in texts[100:])


def test_merged_shards_give_the_verdicts_of_the_whole_run(hit, tree):
    for name in "abc":
        tree.script(name, "exit 1" if name == "b" else "echo PASSED")
    whole = hit.run(tree).verdicts
    for number in range(1, 5):
        hit.run(tree, "--shard", f"{number}/4", "--json", f"shards/{number}.json")
    merged = hit("report", "shards", "--json", hit.json)
    assert (merged.status, merged.verdicts, merged.report["stopped_because"]) == (1, whole, "")
    assert merged.tests["b"]["runner"] == "shard 3/4"


def test_a_missing_shard_fails_the_report(hit, results):
    outcome = hit("report", results("1.json", result("a"), shard="1/3"), "--junit", "junit.xml")
    assert outcome.status == 1 and "no results for shard 2/3, 3/3" in outcome.stdout
    assert ElementTree.parse(hit.folder / "junit.xml").getroot().get("errors") == "1"


@pytest.mark.parametrize(
    ("name", "shard", "message"),
    [("b", "1/2", "given twice"), ("b", "2/3", "not of one run"), ("a", "2/2", "more than one")],
)
def test_shards_that_do_not_fit_are_refused(hit, results, name, shard, message):
    first = results("1.json", result("a"), shard="1/2")
    outcome = hit("report", first, results("2.json", result(name), shard=shard))
    assert outcome.status == 2 and message in outcome.stderr


def test_platforms_stand_side_by_side(hit, results):
    cpu = results("cpu.json", result("same"), result("warp"), result("only"))
    amd = results("amd.json", result("same"), result("warp", "crashed"), platform="amd")
    outcome = hit("report", cpu, amd)
    expected = ["2 of 3 tests differ", "cpu amd", "only passed -", "warp passed crashed", ""]
    expected.append("hit report: 1 test failed on amd")
    assert (outcome.status, squeezed(outcome.stdout)[-6:]) == (1, expected)
    assert hit("report", cpu, amd, "--json", "both.json").status == 2
    assert hit("report", cpu, "--baseline", amd).status == 2


def test_a_baseline_tells_new_failures_from_old(hit, results):
    old_failure = result("old", "failed")
    before = [old_failure, result("breaks"), result("mends", "timeout"), result("vanishes")]
    baseline = results("before.json", *before)
    after = [old_failure, result("breaks", "crashed"), result("mends"), result("new", "failed")]
    outcome = hit("report", results("after.json", *after), "--baseline", baseline)
    assert outcome.status == 1
    assert squeezed(outcome.stdout)[-11:] == [
        "newly failing: 2",
        "breaks: crashed, was passed",
        "new: failed, was absent",
        "still failing: 1",
        "old: failed, was failed",
        "no longer run: 1",
        "vanishes",
        "mended: 1",
        "mends",
        "",
        "hit report: 2 tests newly failing; 1 test still failing; 1 test no longer run",
    ]
    assert hit("report", baseline, "--baseline", baseline).status == 0
    stopped = results("stopped.json", old_failure, stopped_because="interrupted")
    assert hit("report", stopped, "--baseline", baseline).status == 1


@pytest.mark.parametrize(
    ("before", "after", "unit", "options", "verdict"),
    [
        ([10, 10.1, 9.9], [13, 13.1, 12.9], "us", [], "worse"),
        ([10, 10.1, 9.9], [13, 13.1, 12.9], "GB/s", [], "better"),
        ([10, 10.1, 9.9], [7, 7.1, 6.9], "GB/s", [], "worse"),
        ([10, 10.1, 9.9], [13, 13.1, 12.9], "us", ["--tolerance", "40"], "within noise"),
        ([10, 10, 10], [10.5, 10.5, 10.5], "us", [], "within noise"),
        ([10, 8, 12], [13, 11, 15], "us", [], "within noise"),
        ([10, 10.1, 9.9], [10, 10.1, 500], "us", [], "within noise"),
        ([10, 10.1, 9.9, 10, 500], [13, 13.1, 12.9], "us", [], "worse"),
        ([0, 0, 0], [1, 1, 1], "us", [], "worse"),
        ([10], [20], "us", [], "not judged"),
    ],
)
def test_a_figure_changes_only_beyond_its_noise(
    hit, results, before, after, unit, options, verdict
):
    baseline = results("before.json", measured(*before, unit=unit))
    now = results("after.json", measured(*after, unit=unit))
    outcome = hit("report", now, "--baseline", baseline, *options)
    assert f"figures {verdict}: 1" in outcome.stdout
    assert outcome.status == (verdict == "worse")


def test_several_baselines_add_the_noise_between_runs(hit, results):
    for number, level in enumerate((13, 7, 10)):
        last = results(f"history/{number}.json", measured(level, level + 0.1, level - 0.1))
    now = results("now.json", measured(13, 13.1, 12.9))
    assert hit("report", now, "--baseline", last).status == 1
    assert hit("report", now, "--baseline", "history").status == 0


def junit_cases(path):
    """Those that aren't plain passes, as their names with their elements' tags and messages."""
    cases = ElementTree.parse(path).iter("testcase")
    return {case.get("name"): (each.tag, each.get("message")) for case in cases for each in case}


def test_the_terminal_and_junit_show_figures_that_are_worse_not_judged_or_gone(hit, results):
    then = [figure(1, 1, 1, name="slower"), figure(1, name="once"), figure(1, 1, 1, name="lost")]
    now = [figure(2, 2, 2, name="slower"), figure(10, name="once"), figure(5, name="added")]
    baseline = results("before.json", result("b", measurements=then), result("dropped"))
    run = results("now.json", result("b", measurements=now))
    outcome = hit("report", run, "--baseline", baseline, "--junit", "junit.xml")
    assert squeezed(outcome.stdout)[-7:-2] == [
        "figures not judged: 2",
        "b: once 1.00 -> 10.0 us +900% (too few samples)",
        "b: added 5.00 us (not in the baseline)",
        "figures gone: 1",
        "b: lost was 1.00 ± 0.00 us",
    ]
    assert junit_cases(hit.folder / "junit.xml") == {
        "dropped": ("skipped", "no longer run"),
        "b: slower (us)": ("failure", "figures worse: 1.00 ± 0.00 -> 2.00 ± 0.00 us +100%"),
        "b: once (us)": ("skipped", "figures not judged: 1.00 -> 10.0 us +900% (too few samples)"),
        "b: added (us)": ("skipped", "figures not judged: 5.00 us (not in the baseline)"),
        "b: lost (us)": ("skipped", "figures gone: was 1.00 ± 0.00 us"),
    }
    assert ElementTree.parse(hit.folder / "junit.xml").getroot().get("failures") == "1"


def test_the_tests_and_figures_of_a_missing_shard_are_unfinished(hit, results):
    baseline = results("before.json", result("a"), result("skips"), measured(1, 1, 1))
    shard = results("1.json", result("a"), result("skips", "skipped"), shard="1/2")
    outcome = hit("report", shard, "--baseline", baseline)
    assert squeezed(outcome.stdout)[-6:] == [
        "unfinished: 1",
        "bench",
        "no longer run: 1",
        "skips: skipped",
        "",
        "hit report: unfinished; 1 test no longer run",
    ]


def test_an_unfinished_baseline_leaves_its_tests_to_the_one_before(hit, results):
    now = results("all/1.json", result("a"), result("old", "failed"))
    stopped = results("all/2.json", result("a"), not_run=["old"], stopped_because="interrupted")
    assert hit("report", now, "--baseline", "all").status == 0
    alone = hit("report", now, "--baseline", stopped)
    assert alone.status == 1 and "old: failed, was not run" in alone.stdout
    assert "on cpu, which is unfinished" in alone.stdout


def test_only_tests_that_flip_are_flaky_and_only_lasting_rises_are_slowing(hit, results):
    verdicts = {"flips": "..x..x..", "once": "...x....", "broke": ".....xxx", "mended": "..xxx..."}
    times = {
        "creeps": [1, 1.1, 1.2, 1.3, 1.5, 1.7, 1.9, 2.1],
        "jumps": [1, 1, 1, 1, 1, 1, 2, 2],
        "spike": [1, 1, 1, 1, 1, 1, 1, 9],
        "recovered": [1, 1, 1, 1, 3, 3, 3, 1],
        "noisy": [1, 3, 1, 3, 1, 3, 3, 3],
        "tiny": [0.01] * 4 + [0.05] * 4,
    }
    for day in range(8):
        tests = [result(n, "failed" if v[day] == "x" else "passed") for n, v in verdicts.items()]
        tests += [ran(name, day * 1000, seconds[day]) for name, seconds in times.items()]
        results(f"days/{9 - day}.json", *tests)  # The names are in the wrong order.
    assert squeezed(hit("report", "days").stdout)[-9:-2] == [
        "cpu, over 8 runs",
        "flaky: 2",
        "flips: failed in 2 of 8 runs",
        "once: failed in 1 of 8 runs",
        "slowing: 2",
        "creeps: from 1.15 s to 1.90 s",
        "jumps: from 1.00 s to 2.00 s",
    ]


def test_a_test_that_fails_under_one_toolchain_is_not_flaky(hit, results):
    for version, status in (("5.7", "passed"), ("6.4", "failed"), ("7.2", "passed")):
        results(f"all/{version}.json", result("t", status), toolchain=f"HIP {version}")
    outcome = hit("report", "all")
    assert "t passed failed passed" in squeezed(outcome.stdout) and "flaky" not in outcome.stdout


def test_a_line_is_covered_if_any_shard_ran_it(hit, results):
    one = {"file": "a.hip", "host_ran": [1], "host_missed": [2, 3], "kernel_missed": [3, 9]}
    two = {"file": "a.hip", "host_ran": [2], "host_missed": [1, 3], "kernel_ran": [3]}
    results("all/1.json", result("a"), shard="1/3", coverage=[one])
    results("all/2.json", result("b"), shard="2/3", coverage=[two])
    results("all/3.json", result("c"), shard="3/3")
    outcome = hit("report", "all", "--json", hit.json)
    totals = "3 of 4 lines (75.0%) ran; host 2 of 3 lines (66.6%), kernels 1 of 2 lines (50.0%)"
    assert f"coverage: {totals}" in outcome.stdout
    assert outcome.report["coverage"][0]["host_missed"] == [3]
    assert outcome.report["notes"] == ["the coverage lacks shard 3/3"]
