"""What has changed since a baseline, as the lists that every form of report shows."""

from typing import Literal, NamedTuple

from hit.report.baseline import Change, Comparison, Figure, Trend
from hit.report.results import NOT_RUN, Measurement, Run
from hit.report.text import figure_text, size_text

Tone = Literal["bad", "odd", "good", "idle"]


class Entry(NamedTuple):
    """A line about a test, or about one of its figures."""

    test: str
    about: str = ""
    cells: tuple[str, ...] = ()
    """A figure's values, as a row of a table."""
    unit: str = ""

    @property
    def is_a_figure(self) -> bool:
        return bool(self.cells)

    @property
    def detail(self) -> str:
        return " ".join(filter(None, self.cells))

    @property
    def subject(self) -> str:
        return f"{self.test}: {self.about}" if self.about else self.test


class Listing(NamedTuple):
    """Entries of one kind. A bad one fails the report, and an odd one is cause for doubt."""

    title: str
    tone: Tone
    entries: list[Entry]


def baseline_title(comparison: Comparison) -> str:
    baseline = comparison.baseline
    return baseline.title + ", which is unfinished" * baseline.is_unfinished


def changed_verdicts(run: Run, comparison: Comparison) -> list[Listing]:
    before = dict.fromkeys(comparison.baseline.not_run, NOT_RUN)
    before |= {name: result.status.value for name, result in comparison.before.items()}
    now = {result.name: result.status.value for result in run.tests}

    def then_and_now(name: str) -> Entry:
        return Entry(name, f"{now[name]}, was {before.get(name, 'absent')}")

    newly_failing = [result.name for result in comparison.newly_failing]
    mended = [result.name for result in comparison.mended]
    still_failing = sorted({result.name for result in run.failures}.difference(newly_failing))
    listed = {*newly_failing, *mended, *still_failing, *comparison.no_longer_run}
    others = [name for name in now if name not in listed and now[name] != before.get(name)]
    lost = [Entry(name, now.get(name, "")) for name in comparison.no_longer_run]
    return [
        Listing("newly failing", "bad", [*map(then_and_now, newly_failing)]),
        Listing("unfinished", "bad", [*map(Entry, comparison.unfinished)]),
        Listing("still failing", "odd", [*map(then_and_now, still_failing)]),
        Listing("no longer run", "odd", lost),
        Listing("mended", "good", [*map(Entry, mended)]),
        Listing("otherwise changed", "idle", [then_and_now(n) for n in others if n in before]),
        Listing("new", "idle", [Entry(name, now[name]) for name in others if name not in before]),
    ]


def changed_figures(comparison: Comparison) -> list[Listing]:
    def that_are(trend: Trend) -> list[Entry]:
        return [*map(_changed, comparison.figures_that_are(trend))]

    unjudged = [*that_are(Trend.UNKNOWN), *map(_new, comparison.new_figures)]
    return [
        Listing("figures worse", "bad", that_are(Trend.WORSE)),
        Listing("figures not judged", "odd", unjudged),
        Listing("figures gone", "odd", [*map(_gone, comparison.gone_figures)]),
        Listing("figures better", "good", that_are(Trend.BETTER)),
    ]


def all_changes(run: Run, comparison: Comparison) -> list[Listing]:
    """Without the empty lists."""
    listings = changed_verdicts(run, comparison) + changed_figures(comparison)
    return [listing for listing in listings if listing.entries]


def _changed(change: Change) -> Entry:
    doubt = f"({change.trend.value})" * (change.trend is Trend.UNKNOWN)
    cells = _span(change.before), "->", _span(change.now), change.now.unit, change.percent, doubt
    return Entry(change.test, _name(change.now), cells, change.now.unit)


def _new(figure: Figure) -> Entry:
    test, now = figure
    cells = "", "", _span(now), now.unit, "", "(not in the baseline)"
    return Entry(test, _name(now), cells, now.unit)


def _gone(figure: Figure) -> Entry:
    test, before = figure
    return Entry(test, _name(before), ("was", _span(before), before.unit), before.unit)


def _name(figure: Measurement) -> str:
    return figure.name + ("" if figure.size is None else f" @ {size_text(figure.size)}")


def _span(figure: Measurement) -> str:
    spread = f" ± {figure_text(figure.deviation)}" if figure.samples[1:] else ""
    return figure_text(figure.median) + spread
