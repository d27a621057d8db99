"""What the page's scripts are given. All judging is done here, so that they only show."""

from hit.report.baseline import Change, Comparison, Trend
from hit.report.changes import Listing, all_changes, baseline_title
from hit.report.covered_lines import shares_of
from hit.report.differences import column_titles
from hit.report.history import MOST_RUNS_SIDE_BY_SIDE, History, histories
from hit.report.outputs import OutputBudget, is_cut
from hit.report.results import NOT_RUN, CoveredFile, Measurement, Result, Run, Status, Suppressed
from hit.report.text import visible

# A browser holds all of the data in one string, which ends at 512 Mi characters.
_ALL_OUTPUT = 128 << 20

_Data = dict[str, object]


def page_data(runs: list[Run], comparisons: dict[int, Comparison]) -> _Data:
    """Columns name runs by their index, in which the baselines follow the runs."""
    budget = OutputBudget(runs, _ALL_OUTPUT, _ALL_OUTPUT)
    lines = histories(runs, comparisons)
    baselines = [run for history in lines if history.whole for run in history.baselines]
    indices = {id(run): index for index, run in enumerate(runs + baselines)}
    columns = [column for history in lines for column in _columns(history, indices)]
    return {
        "failing": [status for status in Status if status.fails_the_run],
        "statuses": [*Status, NOT_RUN],
        "runs": [
            _run_data(run, title, comparisons.get(index), budget)
            for index, (run, title) in enumerate(zip(runs, column_titles(runs), strict=True))
        ],
        "baselines": [*map(_baseline_data, baselines)],
        "columns": [data for _, data in sorted(columns, key=lambda column: column[0])],
    }


def _columns(history: History, indices: dict[int, int]) -> list[tuple[int, _Data]]:
    """Each with its place. Many runs share a column; of a few, the latest has the history."""
    own = [indices[id(run)] for run in history.runs]
    *earlier, latest = [own] if len(own) > MOST_RUNS_SIDE_BY_SIDE else [[each] for each in own]
    columns: list[tuple[int, _Data]] = [
        (min(runs), {"runs": runs, "history": [], "trends": []}) for runs in earlier
    ]
    whole, trends = [indices[id(run)] for run in history.whole], _listings_data(history.listings())
    return [*columns, (min(latest), {"runs": latest, "history": whole, "trends": trends})]


def _run_data(run: Run, title: str, comparison: Comparison | None, budget: OutputBudget) -> _Data:
    return {
        **vars(run),
        "title": title,
        "started": run.started,
        "totals": run.totals,
        "has_failed": run.has_failed,
        "built": len(run.built),
        "counts": run.counts,
        "use_of_suppressions": visible(run.use_of_suppressions),
        "suppressed": _rules_data(run.suppressed),
        "tests": [_result_data(result, budget) for result in run.tests],
        "figures": _figures_data(run, comparison),
        "coverage": _coverage_data(run.coverage) if run.coverage else None,
        "baseline": comparison
        and {
            "title": baseline_title(comparison),
            "changes": _listings_data(all_changes(run, comparison)),
            "steady_figures": len(comparison.figures_that_are(Trend.STEADY)),
        },
    }


def _baseline_data(run: Run) -> _Data:
    """Only what a history shows."""
    return {
        "title": "baseline",
        "started": run.started,
        "totals": run.totals,
        "has_failed": run.has_failed,
        "not_run": run.not_run,
        "tests": [{"name": r.name, "status": r.status, "seconds": r.seconds} for r in run.tests],
    }


def _listings_data(listings: list[Listing]) -> list[_Data]:
    return [
        {
            "title": title,
            "tone": tone,
            "entries": [(e.test, visible(f"{e.about} {e.detail}".strip())) for e in entries],
        }
        for title, tone, entries in listings
    ]


def _result_data(result: Result, budget: OutputBudget) -> _Data:
    """Empty members are left out, since most are."""
    output, texts = budget.output_of(result), [*map(budget.text_of, result.findings)]
    data = {
        **vars(result),
        "reason": visible(result.reason),
        "output": output,
        "is_cut": any(map(is_cut, [output, *texts])),
        "findings": [
            {**vars(each), "summary": visible(each.summary), "text": text}
            for each, text in zip(result.findings, texts, strict=True)
        ],
        "suppressed": _rules_data(result.suppressed),
        "measurements": None,
    }
    return {name: value for name, value in data.items() if value or name == "name"}


def _rules_data(rules: list[Suppressed]) -> list[str]:
    return [visible(f"{each.count} by {each.rule}") for each in rules]


def _figures_data(run: Run, comparison: Comparison | None) -> list[_Data]:
    def named(test: str, figure: Measurement) -> _Data:
        return {"test": test, "name": figure.name, "unit": figure.unit, "size": figure.size}

    def valued(figure: Measurement) -> _Data:
        deviation = figure.deviation if figure.samples[1:] else None
        return {"median": figure.median, "deviation": deviation}

    changes = {id(c.now): _change_data(c) for c in comparison.figures} if comparison else {}
    new = {"trend": "not judged", "doubt": "not in the baseline"} if comparison else {}
    present = [
        {**named(result.name, each), **valued(each), **changes.get(id(each), new)}
        for result in run.tests
        for each in result.measurements
    ]
    gone = comparison.gone_figures if comparison else []
    return present + [{**named(t, m), "before": m.median, "trend": "gone"} for t, m in gone]


def _change_data(change: Change) -> _Data:
    data: _Data = {"before": change.before.median, "percent": change.percent, "trend": change.trend}
    if change.trend is Trend.UNKNOWN:
        return {**data, "trend": "not judged", "doubt": change.trend}
    return data


def _coverage_data(files: list[CoveredFile]) -> _Data:
    def shares(some: list[CoveredFile]) -> list[_Data]:
        return [{**share._asdict(), "percent": share.percent} for share in shares_of(some)]

    return {"shares": shares(files), "files": [{**vars(f), "shares": shares([f])} for f in files]}
