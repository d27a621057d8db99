"""Figures that tests print, and the benchmarks in tests/performance."""

from itertools import pairwise

from conftest import ROOT

BRIEFLY = ["--benchmark_min_time=0.0001", "--benchmark_repetitions=3"]


def figures(test):
    return {(m["name"], m["size"], m["unit"]): m["samples"] for m in test["measurements"]}


def test_printed_figures_reach_the_results_file_if_the_test_passes(hit, tree):
    lines = """
        echo 'HIT_MEASURE: a = b @ 1024 = 1 2.5e0 GB/s'
        echo 'HIT_MEASURE: plain = 7 us'
        printf 'a warning with no line end' >&2
        echo 'HIT_MEASURE: plain = 9 us'
        echo 'HIT_MEASURE: broken = nan us'
        echo PASSED
    """
    tree.script("good", lines)
    tree.script("bad", lines + "exit 1")
    outcome = hit.run(tree)
    expected = {("a = b", 1024, "GB/s"): [1, 2.5], ("plain", None, "us"): [7, 9]}
    assert (figures(outcome.tests["good"]), figures(outcome.tests["bad"])) == (expected, {})
    assert "1 KiB" in outcome.stdout and "8.00 us" in outcome.stdout
    assert "'HIT_MEASURE: broken = nan us' is not" in outcome.stdout


def test_the_benchmarks_measure_every_route_and_run_alone(hit):
    two_sizes = "--benchmark_filter=^[^@]*$|@ (64|67108864) "
    outcome = hit.run(ROOT / "tests/performance", "-j2", "--", *BRIEFLY, two_sizes)
    assert outcome.status == 0
    for direction, routes in {
        "host_to_device": ["pageable", "pinned"],
        "device_to_host": ["pageable", "pinned"],
        "device_to_device": ["device"],
    }.items():
        assert set(figures(outcome.tests[f"copy_{direction}"])) == {
            (route, size, unit)
            for route in routes
            for size in (64, 64 << 20)
            for unit in ("us", "GB/s")
        }
    assert [len(figures(outcome.tests[name])) for name in ("launch", "module")] == [4, 3]

    tests = sorted(outcome.tests.values(), key=lambda test: test["started"])
    assert all(len(s) == 3 and min(s) > 0 for test in tests for s in figures(test).values())
    assert all(a["started"] + a["seconds"] <= b["started"] for a, b in pairwise(tests))


def test_a_copy_that_loses_data_fails_its_benchmark(hit, tree):
    tree.write("timing.h", (ROOT / "tests/performance/timing.h").read_bytes())
    source = (ROOT / "tests/performance/copy.cpp").read_text()
    lossy = "#define hipMemcpyAsync(to, from, n, ...) hipMemcpyAsync(to, from, n - 1, __VA_ARGS__)"
    tree.write("copy.cpp", source.replace("#include <cstring>", f"#include <cstring>\n{lossy}"))
    outcome = hit.run(tree, "-R", "host_to", "--", *BRIEFLY, "--benchmark_filter=@ 256 ")
    (test,) = outcome.tests.values()
    assert test["status"] == "failed" and "a copy of 256 bytes changed its data" in test["output"]
