"""Writes the report files that the user asked for."""

import os
from pathlib import Path

from hit.files import write_if_changed
from hit.report.results import Run
from hit.report.results_file import results_text


def write_reports(
    run: Run, *, json: Path | None = None, junit: Path | None = None, html: Path | None = None
) -> None:
    if json:
        write_report(json, results_text(run))
    # Most runs want neither of these, so they are imported late.
    if junit:
        from hit.report.junit import junit_text

        write_report(junit, junit_text([run]))
    if html:
        from hit.report.page import page_text

        write_report(html, page_text([run]))


def write_report(path: Path, text: str) -> None:
    if path.is_symlink() or (path.exists() and not path.is_file()):  # Such as /dev/stdout.
        path.write_text(text, encoding="utf-8")
    else:
        write_if_changed(path, os.fsdecode(text.encode()))
