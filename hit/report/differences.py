"""How runs differ from each other and from their baselines, as lines for a terminal."""

from collections import Counter

from hit.report.baseline import Comparison, Trend
from hit.report.changes import Listing, all_changes, baseline_title
from hit.report.history import History
from hit.report.results import NOT_RUN, Run, Status
from hit.report.text import table, visible

_ABSENT = "-"


def column_titles(runs: list[Run]) -> list[str]:
    """The platform with the GPU that it acts as, numbered where several runs share those."""
    names = [f"{run.platform}-{run.arch}" if run.arch else run.platform for run in runs]
    totals, seen = Counter(names), Counter[str]()
    titles = []
    for name in names:
        seen[name] += 1
        titles.append(visible(name) + (f"-{seen[name]}" if totals[name] > 1 else ""))
    return titles


def side_by_side(runs: list[Run]) -> list[str]:
    """The totals, then every test on which the runs disagree."""
    titles = column_titles(runs)
    counts = [run.counts for run in runs]
    totals = [
        [status.value, *(str(each.get(status, 0)) for each in counts)]
        for status in Status
        if any(status in each for each in counts)
    ]
    if any(run.is_unfinished for run in runs):
        totals.append(["finished", *("no" if run.is_unfinished else "yes" for run in runs)])
    verdicts = [
        dict.fromkeys(run.not_run, NOT_RUN) | {r.name: r.status.value for r in run.tests}
        for run in runs
    ]
    names = sorted({name for each in verdicts for name in each})
    rows = [[visible(name), *(each.get(name, _ABSENT) for each in verdicts)] for name in names]
    differing = [row for row in rows if len(set(row[1:])) > 1]
    return [
        "",
        *table([["", *titles], *totals]),
        "",
        f"{len(differing)} of {len(names)} tests differ",
        *(table([["", *titles], *differing]) if differing else []),
    ]


def since_baseline(run: Run, comparison: Comparison) -> list[str]:
    lines = ["", visible(f"{run.title}, against the baseline on {baseline_title(comparison)}")]
    lines += _listed(all_changes(run, comparison)) or ["no change"]
    if count := len(comparison.figures_that_are(Trend.STEADY)):
        lines.append(f"figures {Trend.STEADY.value}: {count}")
    return lines


def over_time(history: History) -> list[str]:
    lines = _listed(history.listings())
    title = visible(f"{history.runs[-1].title}, over {len(history.whole)} runs")
    return ["", title, *lines] if lines else []


def _listed(listings: list[Listing]) -> list[str]:
    lines = []
    for title, _, entries in listings:
        rows = [[visible(cell) for cell in (each.subject, *each.cells)] for each in entries]
        lines += [f"{title}: {len(entries)}", *table(rows)]
    return lines
