"""What the page says of runs: its heading, cards, findings, coverage and history."""

import pytest
from results_files import SCHEMA_1, figure, measured, ran, result

from hit.report import page_data
from hit.report.page import page_text
from hit.report.results import Result, Run, Status


def test_totals_and_each_failures_output_and_rerun_command(page):
    text = "</script><!-- <img src=x> $style &amp;"
    failure = result(f"z{text}", "failed", reason=text, output=f"{text}\0", rerun=f"hit -R {text}")
    page.show(result("a"), failure, device=text)
    assert page.find("h1").text == "hit report: 1 test failed"
    assert page.values(".counts > :not(.faint)") == ["1 passed", "1 failed"]
    assert page.names == [f"z{text}", "a"]
    page.find("summary.row").click()
    assert page.find(".detail pre").text == f"{text}\\x00"
    assert page.find(".rerun code").text == f"hit -R {text}"
    assert page.values("img") == [] and text in page.browser.title


@pytest.mark.parametrize(
    ("tests", "headline"),
    [
        ([result("a"), result("b", "skipped")], [["good", "passed"]]),
        ([result("a"), result("b", "flaky")], [["odd", "passed"], ["odd", "1 test flaky"]]),
        ([result("a", "skipped")], [["odd", "no test passed"]]),
    ],
)
def test_the_heading_is_green_only_without_doubt(page, tests, headline):
    assert (page.show(*tests), page.headline) == (0, headline)


def test_the_heading_says_what_is_wrong_if_only_one_platform_has_a_baseline(page):
    baseline = page.results("before.json", result("old", "failed"), measured(1, 1, 1))
    slower = page.results("slower.json", result("old"), measured(2, 2, 2))
    passing = page.results("amd.json", result("old"), platform="amd")
    failing = page.results("nvidia.json", result("old", "crashed"), platform="nvidia")
    assert page.open(slower, passing, "--baseline", baseline) == 1
    assert page.headline == [["bad", "1 figure worse on cpu"], ["odd", "no baseline on amd"]]
    assert page.open(baseline, failing, "--baseline", baseline) == 1
    assert page.headline[:2] == [
        ["bad", "1 test failed on nvidia"],
        ["odd", "1 test still failing on cpu"],
    ]
    assert page.open(baseline, passing, "--baseline", baseline) == 0
    assert page.headline[0] == ["odd", "1 test still failing on cpu"]


def test_figures_that_are_not_judged_or_gone_are_listed(page):
    lost = [figure(1, 1, 1, name="lost", size=size) for size in (1, 2)]
    baseline = page.results("before.json", result("bench", measurements=[figure(1), *lost]))
    page.open(page.results("now.json", measured(10)), "--baseline", baseline)
    assert page.headline[:2] == [["odd", "1 figure not judged"], ["odd", "2 figures gone"]]
    assert page.values(".changes summary") == ["Figures not judged: 1", "Figures gone: 2"]
    assert page.values(".changes li")[0] == "bench figure 1.00 -> 10.0 us +900% (too few samples)"
    assert page.values("td") == ["figure", "10 us", "+900% not judged"]
    assert page.values(".legend > span") == ["lost (gone)"]
    assert "No change" not in page.find(".changes").text


def test_no_change_means_that_no_verdict_has_changed(page):
    baseline = page.results("before.json", result("a"), result("b"), measured(1, 1, 1))
    page.open(baseline, "--baseline", baseline)
    assert page.find(".changes h3").text == "No change since the baseline cpu"
    assert page.headline == [["good", "no worse than the baseline"]]
    now = [result("a"), result("b", "xfail"), result("c"), measured(1, 1, 1)]
    page.open(page.results("now.json", *now), "--baseline", baseline)
    assert page.values(".changes summary") == ["Otherwise changed: 1", "New: 1"]


def test_the_tests_of_an_interrupted_run_are_unfinished(page):
    baseline = page.results("before.json", result("a"), result("case"), measured(1, 1, 1))
    now = page.results("now.json", result("a"), not_run=["bench"], stopped_because="interrupted")
    assert page.open(now, "--baseline", baseline) == 1
    assert page.headline == [["bad", "unfinished"]]
    assert page.values(".changes :is(summary, li)") == ["Unfinished: 2", "bench", "case"]


def test_the_search_says_when_output_was_cut(page, monkeypatch):
    monkeypatch.setattr(page_data, "_ALL_OUTPUT", 2000)
    outputs = {
        "by the page": f"{'x' * 1000} needle {'x' * 1000}",
        "by the launcher": "a\n[hit: 7 bytes of output left out]\nb",
        "whole": "short",
    }
    run = Run("cpu", tests=[Result(name, Status.PASSED, output=o) for name, o in outputs.items()])
    (page.hit.folder / "cut.html").write_text(page_text([run], {}), encoding="utf-8")
    page.visit((page.hit.folder / "cut.html").as_uri())
    page.press("cut")
    assert page.names == ["by the launcher", "by the page"] and page.values("#warning") == [""]
    page.search("needle")
    assert page.names == [] and "output of 2 tests was cut" in page.find("#warning").text


def test_platforms_stand_side_by_side(page):
    page.open(
        page.results("a.json", result("suite/copy.tst"), result("suite/failed.tst")), SCHEMA_1
    )
    assert page.values(".head .verdict") == ["cpu", "nvidia"]
    assert "Stopped: interrupted" in page.values(".totals")[1]
    page.press("differs")
    assert len(page.names) == 10 and "suite/copy.tst" not in page.names
    page.search("failed.tst")
    assert page.values(".rows .verdict") == ["passed", "failed"]


def test_findings_have_a_place_of_their_own_and_suppressions_are_counted(page):
    text = "hit-sanitizer: <b>.cpp:3: race: </pre><img src=x>\n  by thread (7,0,0)"
    race = {"check": "race", "file": "<b>.cpp", "line": 3, "summary": "x", "text": text}
    hidden = [{"rule": "race:<u>", "count": 2}]
    racy = result("racy", "failed", findings=[race, {"text": "no"}], suppressed=hidden)
    too = result("too", "failed", findings=[race])
    page.show(racy, too, result("b", suppressed=hidden), arch="gfx90a")
    assert page.values(".head .verdict") == ["cpu-gfx90a"]
    assert page.values(".totals :is(summary, li)") == [
        "4 findings suppressed in 2 tests",
        "4 by race:<u>",
    ]
    assert page.values("#findings summary") == ["race <b>.cpp:3 x in 2 tests", "set-up  in 1 test"]
    page.press("race")
    assert page.names == ["racy", "too"]
    page.press("race")
    page.search("(7,0,0)")
    assert page.names == ["racy", "too"]
    page.find("#findings summary").click()
    page.find("#findings li button").click()
    assert page.open_tests == ["racy"] and page.find(".detail pre").text == text
    assert page.values(".finding h4") == ["race <b>.cpp:3", "set-up"]
    assert page.values(".detail li") == ["2 by race:<u>"] and page.values("img, b, u") == []


def test_coverage_gives_each_files_shares_and_the_lines_that_never_ran(page):
    whole = {"file": "/src/a.cpp", "host_ran": [1]}
    part = {"file": "/src/<b>.hip", "kernel_ran": [2, 9], "kernel_missed": [4, 7, 12]}
    page.show(result("a"), coverage=[whole, part])
    assert page.values(".covered .file") == ["All files in /src/", "<b>.hip", "a.cpp"]
    shares = page.values(".total .share > :first-child")
    assert shares == ["all 50.0%", "host 100.0%", "kernels 40.0%"]
    page.find("summary.covered").click()
    assert page.find("#coverage .detail").text == "Kernel lines that never ran: 4\u20137, 12"


def write_days(page, count):
    for day in range(count):
        fails = {"status": "failed", "reason": f"on day {day}", "output": f"trace{day}"}
        page.results(
            f"days/{day}.json",
            ran("a steady one", day * 1000, 1),
            ran("flips", day * 1000, 1, **(fails if day in (2, 5) else {})),
            ran("creeps", day * 1000, 1 + day / 4),
        )


def test_many_runs_share_a_column_in_which_flaky_and_slowing_tests_stand_out(page):
    write_days(page, 12)
    page.open("days")
    assert page.headline == [["bad", "1 test failed on cpu-3, cpu-6"]]
    assert page.values(".head .verdict") == ["cpu-12"]
    assert page.names == ["creeps", "flips", "a steady one"]
    assert page.values(".badge") == ["slowing", "flaky"]
    tones = page.values("[data-test=flips] .strip i", "node.className")
    assert tones == ["bad" if day in (2, 5) else "good" for day in range(12)]
    heights = page.values("[data-test=creeps] i", "+node.style.getPropertyValue('--height')")
    assert heights == pytest.approx([(4 + day) / 15 for day in range(12)])

    page.search("trace2")
    page.find("summary.row").click()
    assert page.values(".detail pre") == ["trace2"]
    page.find(".detail .history .bad").click()
    assert page.values(".head .verdict") == ["cpu-3"] and page.open_tests == ["flips"]
    assert page.values(".counts > :not(.faint)") == ["2 passed", "1 failed"]


def test_baselines_are_history_too(page):
    write_days(page, 7)
    page.open(page.results("now.json", ran("flips", 9000, 1)), "--baseline", "days")
    assert page.values(".trends li") == ["flips failed in 2 of 8 runs"]
    assert len(page.values(".rows .strip i")) == 8


def test_a_run_in_the_folder_of_baselines_does_not_excuse_its_own_failures(page):
    write_days(page, 3)
    assert page.open("days/2.json", "--baseline", "days") == 1
    assert page.headline == [["bad", "1 test newly failing"]]


def test_a_steady_rise_over_a_week_is_slowing(page):
    write_days(page, 7)
    page.open("days")
    assert "creeps from 1.25 s to 2.25 s" in page.values(".trends li")


def test_a_filter_holds_where_no_test_matches_it(page):
    write_days(page, 6)
    page.open("days")
    page.press("failed")
    assert page.names == ["flips"]
    page.find(".trends .history .good").click()
    assert page.values(".head .verdict") == ["cpu-1"]
    assert page.names == [] and page.values("[aria-pressed=true]") == ["failed"]
    page.visit(f"{page.browser.current_url.partition('#')[0]}#since=mended")
    page.wait_for(lambda: page.values("[aria-pressed=true]") == ["mended"])
    assert page.names == []
    page.press("mended")
    assert len(page.names) == 3
