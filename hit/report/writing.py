"""Writes the report files that the user asked for, and removes those of an earlier run."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hit.errors import HitError
from hit.files import write_if_changed
from hit.report.results import Run

if TYPE_CHECKING:
    from hit.report.baseline import Comparison

_OPEN_FILE = re.compile(r"/dev/std(?:out|err)|/dev/fd/\d+|/proc/[^/]+/fd/\d+")
_START_OF_A_REPORT = re.compile(rb'\{\s*"schema"|<\?xml.*\s*<testsuites|<!doctype html>', re.I)


def holds_a_report(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return bool(_START_OF_A_REPORT.match(file.read(200)))
    return False


def clear_reports(paths: Iterable[Path]) -> None:
    """Called first, so that no way of ending leaves an earlier run's verdicts in place."""
    for path in paths:
        if path.is_file() and not _is_a_stream(path):
            try:
                if _is_replaceable(path):
                    path.unlink()
                else:
                    os.truncate(path, 0)
            except OSError as error:
                raise HitError(f"cannot remove the old report {path}: {error.strerror}") from None


def write_reports(
    runs: list[Run], comparisons: dict[int, "Comparison"], paths: Mapping[str, Path]
) -> bool:
    """Returns whether all were written. `comparisons` go by the run's index."""
    written = [
        write_report(form, path, _text(form, runs, comparisons).encode())
        for form, path in paths.items()
    ]
    return all(written)


def write_report(form: str, path: Path, data: bytes) -> bool:
    try:
        _write(path, data)
    except OSError as error:
        print(f"hit: error: cannot write --{form} {path}: {error.strerror}", file=sys.stderr)
        return False
    return True


def _text(form: str, runs: list[Run], comparisons: dict[int, "Comparison"]) -> str:
    """Most runs want no report, so these are imported late."""
    if form == "junit":
        from hit.report.junit import junit_text

        return junit_text(runs, comparisons)
    if form == "html":
        from hit.report.page import page_text

        return page_text(runs, comparisons)
    from hit.report.results_file import results_text

    return results_text(runs)


def _write(path: Path, data: bytes) -> None:
    if (descriptor := _our_descriptor_for(path)) is not None:
        sys.stdout.flush()
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(data)
    elif _is_replaceable(path):
        write_if_changed(path, os.fsdecode(data))
    else:
        with path.open("ab" if _is_a_stream(path) else "wb") as file:
            file.write(data)


def _is_replaceable(path: Path) -> bool:
    if not os.path.lexists(path):
        return True
    is_plain = path.is_file() and not path.is_symlink() and not os.path.ismount(path)
    return is_plain and os.access(path.parent, os.W_OK)


def _is_a_stream(path: Path) -> bool:
    """A shell may have pointed it at a file, which then holds more than our report."""
    return bool(_OPEN_FILE.fullmatch(str(path))) or _our_descriptor_for(path) is not None


def _our_descriptor_for(path: Path) -> int | None:
    """Opened a second time, a file that takes our output would be written over."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None
