"""The page's timeline and plots."""

from itertools import pairwise

import pytest
from results_files import figure, ran, result


def bars(page, selector="rect"):
    page.find(".board rect")
    return page.boxes(f".board {selector}")


def test_the_timeline_has_a_lane_for_each_device(page):
    tests = [ran("a", 0, 2, devices=[0]), ran("b", 1, 2, devices=[0])]
    page.show(*tests, ran("both", 6, 2, devices=[0, 1]), result("x", "excluded"))
    a, b, both, both_again = bars(page)
    assert page.values(".lane") == ["device 0", "device 1"]
    assert both["x"] - a["x"] == pytest.approx(6 * (b["x"] - a["x"]), abs=1)
    assert a["y"] == both["y"] < b["y"] < both_again["y"] and both["x"] == both_again["x"]
    assert page.hover(".board rect") == "a\npassed, 2.00 s"
    page.find(".board rect").click()
    assert page.open_tests == ["a"]


@pytest.mark.parametrize("are_named", [True, False])
def test_shards_that_start_an_hour_apart_stay_readable(page, are_named):
    tests = [
        ran(f"t{shard}{n}", 3600 * shard + n, 1, runner=f"shard {shard}" * are_named)
        for shard in range(3)
        for n in range(10)
    ]
    page.show(*tests)
    assert len(bars(page)) == 30 and all(bar["width"] > 50 for bar in bars(page))
    assert page.values(".lane .faint") == [" +1 h", " +2 h"]
    page.find(".timeline input").click()
    first, second, third = (bar["x"] for bar in bars(page))
    assert third - second == pytest.approx(second - first, abs=1) and second - first > 300


def test_neighbouring_failures_stay_distinct_and_the_timeline_zooms(page):
    pair = [ran(f"pair{n}", 100 + n / 100, 0.01, "failed") for n in range(2)]
    crowd = [ran(f"crowd{n}", 300 + n / 10, 0.1, "failed") for n in range(5)]
    page.show(ran("first", 0, 100), *pair, *crowd, ran("last", 400, 100))
    left, right = bars(page, ".pin")
    assert left["right"] < right["left"] and page.values(".crowd") == ["5"]
    assert [page.hover(".pin", index).split()[0] for index in (0, 1)] == ["pair0", "pair1"]
    page.find(".crowd").click()
    page.find(".crowd").click()
    assert len(bars(page, ".pin")) == len(bars(page, "rect.bad")) == 5

    page.press("All")
    whole = bars(page)[0]
    x, y = whole["x"] + 1, whole["y"] + 5
    page.mouse("mousePressed", x, y, button="left", clickCount=1)
    page.mouse("mouseMoved", x + 2 * whole["width"], y, button="left")
    page.mouse("mouseReleased", x + 2 * whole["width"], y, button="left", clickCount=1)
    assert bars(page)[0]["width"] == pytest.approx(2.5 * whole["width"], rel=0.05)
    assert page.open_tests == []
    page.press("All")
    page.mouse("mouseWheel", x, y, deltaX=0, deltaY=-120, modifiers=2)  # With Ctrl.
    page.wait_for(lambda: bars(page)[0]["width"] == pytest.approx(2 * whole["width"], rel=0.05))


def test_the_keyboard_reaches_the_timeline_and_the_plots(page):
    sizes = [(name, size) for name in "xy" for size in (1, 2)]
    figures = [figure(n + 1, name=name, size=size) for n, (name, size) in enumerate(sizes)]
    page.show(
        ran("a", 0, 1, devices=[0], measurements=figures),
        ran("b", 1, 1, devices=[0]),
        ran("c", 0, 1, "failed", devices=[1]),
        ran("d", 1, 1, devices=[1]),
    )
    page.tab_to(".board")
    for key, name in (("RIGHT", "b"), ("DOWN", "d"), ("UP", "b"), ("f", "c")):
        page.type(key)
        assert page.tip.split()[0] == name
    width = bars(page, "rect.bad")[0]["width"]
    page.type("+")
    assert bars(page, "rect.bad")[0]["width"] == pytest.approx(2 * width, rel=0.02)
    page.type("ENTER")
    assert page.open_tests == ["c"] and page.values(":focus .name") == ["c"]
    page.tab_to("figure > svg")
    assert page.tip == "x at 1 B\n1 us"
    page.type("RIGHT", "DOWN")
    assert page.tip == "y at 2 B\n4 us"


def curves(page, file, **rates):
    figures = [
        figure(rate, rate, rate, name=name, unit="GB/s", size=size)
        for name, each in rates.items()
        for size, rate in zip((64, 1024, 16384), each, strict=True)
    ]
    return page.results(file, result("bench", measurements=figures))


def test_figures_are_plotted_against_size_with_their_baseline(page):
    baseline = curves(page, "before.json", copy=(1, 2, 8))
    page.open(curves(page, "now.json", copy=(1, 2, 4)), "--baseline", baseline)
    x, y = ([box[name] for box in page.boxes(".series .marker")] for name in "xy")
    assert x[2] - x[1] == pytest.approx(x[1] - x[0], abs=0.1) and x[1] > x[0]
    assert y[1] - y[2] == pytest.approx(2 * (y[0] - y[1]), abs=0.1) and y[1] < y[0]
    assert len(page.values(".curve.before")) == len(page.values(".ring.bad")) == 1
    assert page.headline == [["bad", "1 figure worse"]]


def test_a_regressions_ring_gives_its_own_value(page):
    others = {"on it": (1, 2, 4), "beside it": (1, 2, 4.2)}
    baseline = curves(page, "before.json", copy=(1, 2, 8), **others)
    page.open(curves(page, "now.json", copy=(1, 2, 4), **others), "--baseline", baseline)
    for right in (0, -6, 6):
        assert page.hover(".ring", right=right) == "copy at 16 KiB\n4 ± 0 GB/s\n-50% from 8: worse"


def test_many_series_stay_distinct(page):
    page.open(curves(page, "a.json", **{f"s{n}": (n, n + 1, n + 2) for n in range(20)}))
    look = "[getComputedStyle(node).color, node.querySelector('.marker').getAttribute('d')]"
    looks = page.values(".series", look)
    assert looks == page.values(".legend svg", look)
    assert len({colour for colour, _ in looks}) == 20
    assert all(one[1] != other[1] for one, other in pairwise(looks))
    page.hover(".legend > span", 12)
    assert page.values(".series", "!node.matches('.dim')") == [n == 12 for n in range(20)]
