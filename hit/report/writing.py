"""Writes the report files that the user asked for."""

import os
from pathlib import Path

from hit.files import write_if_changed
from hit.report.baseline import Comparison
from hit.report.results import Run
from hit.report.results_file import results_text


def write_reports(
    runs: list[Run],
    comparisons: dict[int, Comparison],
    *,
    json: Path | None,
    junit: Path | None,
    html: Path | None,
) -> None:
    """`comparisons` go by the run's index. A results file holds one run."""
    if json:
        (run,) = runs
        _write(json, results_text(run))
    # Most runs want neither of these, so they are imported late.
    if junit:
        from hit.report.junit import junit_text

        _write(junit, junit_text(runs))
    if html:
        from hit.report.page import page_text

        _write(html, page_text(runs, comparisons))


def _write(path: Path, text: str) -> None:
    if path.is_symlink() or (path.exists() and not path.is_file()):  # Such as /dev/stdout.
        path.write_text(text, encoding="utf-8")
    else:
        write_if_changed(path, os.fsdecode(text.encode()))
