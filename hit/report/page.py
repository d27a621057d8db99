"""One HTML page that needs nothing else: the files in assets/, and the results as gzipped JSON."""

import base64
import gzip
import html
import json
from pathlib import Path
from string import Template

from hit.report.baseline import Comparison
from hit.report.headline import headline, headline_text
from hit.report.page_data import page_data
from hit.report.results import Run
from hit.report.text import printable, visible

_ASSETS = Path(__file__).with_name("assets")
_STYLES = ("page.css", "tests.css", "charts.css")
_SCRIPTS = (
    *("elements.js", "numbers.js", "data.js", "address.js", "search.js", "filters.js"),
    *("history.js", "totals.js", "output.js", "details.js", "rows.js", "tests.js", "findings.js"),
    *("lanes.js", "timeline.js", "axes.js", "plots.js", "benchmarks.js", "coverage.js", "page.js"),
)


def page_text(runs: list[Run], comparisons: dict[int, Comparison]) -> str:
    clauses = headline(runs, comparisons)
    data = {"headline": clauses, **page_data(runs, comparisons)}
    text = printable(json.dumps(data, ensure_ascii=False, separators=(",", ":")))
    titles = ", ".join(dict.fromkeys(run.title for run in runs))
    totals = [f"hit report: {headline_text(clauses)}", *(run.summary for run in runs)]
    return Template(_assets("page.html")).substitute(
        title=html.escape(visible(f"{headline_text(clauses)} · {titles}")),
        totals=html.escape(visible("\n".join(totals))),
        style=_assets(*_STYLES),
        script=_assets(*_SCRIPTS),
        data=base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode(),
    )


def _assets(*names: str) -> str:
    return "\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in names)
