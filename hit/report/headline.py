"""One line on what is wrong with some runs. It is green only if there is nothing to doubt."""

from collections import defaultdict
from typing import NamedTuple

from hit.report.baseline import Comparison
from hit.report.changes import Entry, Listing, Tone, all_changes
from hit.report.differences import column_titles
from hit.report.results import Run, Status

_MOST_RUNS_NAMED = 3


class Clause(NamedTuple):
    """A part of the headline."""

    tone: Tone
    text: str


def headline(runs: list[Run], comparisons: dict[int, Comparison]) -> list[Clause]:
    """The gravest clause comes first. It is bad exactly if the report fails."""
    subjects: dict[Clause, set[object]] = defaultdict(set)
    places: dict[Clause, list[str]] = defaultdict(list)
    for index, (run, column) in enumerate(zip(runs, column_titles(runs), strict=True)):
        comparison = comparisons.get(index)
        for title, tone, entries in _counted(run, comparison):
            if entries and tone in ("bad", "odd"):
                subjects[Clause(tone, title)].update(map(_identity, entries))
                places[Clause(tone, title)].append(column)
        for clause in _states(run, lacks_baseline=bool(comparisons) and not comparison):
            places[clause].append(column)
    clauses = [
        Clause(each.tone, _with_count(each.text, len(subjects[each])) + _where(columns, len(runs)))
        for each, columns in sorted(places.items(), key=lambda item: item[0].tone != "bad")
    ]
    if clauses and clauses[0].tone == "bad":
        return clauses
    if not clauses:
        return [Clause("good", "no worse than the baseline" if comparisons else "passed")]
    if comparisons:
        return [*clauses, Clause("idle", "nothing else is worse")]
    return [Clause("odd", "passed"), *clauses] if any(map(_has_a_pass, runs)) else clauses


def headline_text(clauses: list[Clause]) -> str:
    return "; ".join(clause.text for clause in clauses)


def _counted(run: Run, comparison: Comparison | None) -> list[Listing]:
    if comparison:
        # `_states` says that the run is unfinished.
        listings = [each for each in all_changes(run, comparison) if each.title != "unfinished"]
    else:
        listings = [Listing("failed", "bad", [Entry(result.name) for result in run.failures])]
    flaky = [Entry(result.name) for result in run.tests if result.status is Status.FLAKY]
    return [*listings, Listing("flaky", "odd", flaky)]


def _states(run: Run, *, lacks_baseline: bool) -> list[Clause]:
    has_verdicts = run.has_failed or _has_a_pass(run)
    states = {
        Clause("bad", "unfinished"): run.is_unfinished,
        Clause("odd", "only built" if run.build_only else "no test passed"): not has_verdicts,
        Clause("odd", "no baseline"): lacks_baseline,
    }
    return [clause for clause, holds in states.items() if holds]


def _has_a_pass(run: Run) -> bool:
    return any(result.status in (Status.PASSED, Status.FLAKY) for result in run.tests)


def _identity(entry: Entry) -> object:
    """A test or a figure counts once, however many runs list it."""
    return (entry.subject, entry.unit) if entry.is_a_figure else entry.test


def _with_count(title: str, count: int) -> str:
    if not count:
        return title
    noun = "figure" if title.startswith("figures ") else "test"
    return f"{count} {noun}{'s' * (count != 1)} {title.removeprefix('figures ')}"


def _where(columns: list[str], all_runs: int) -> str:
    if len(columns) > _MOST_RUNS_NAMED:
        return f" in {len(columns)} of {all_runs} runs"
    return f" on {', '.join(columns)}" if all_runs > 1 else ""
