"""Reads the figures that tests print, in the form that docs/gpu-benchmarks.md describes."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from hit.report.results import LARGEST_NUMBER, Measurement, Result, Run, Status
from hit.report.text import figure_text, size_text, table, visible

_MARK = "HIT_MEASURE:"
_FORM = f"{_MARK} NAME [@ BYTES] = VALUE... UNIT"
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_BYTES = re.compile(r"[0-9]{1,19}")


def has_figures(result: Result) -> bool:
    """Only a test that passed has checked its data, so only its figures count."""
    return result.status is Status.PASSED and _MARK in result.output


def with_measurements(run: Run, warn: Callable[[str], None]) -> Run:
    tests, notes = [], []
    for result in run.tests:
        if has_figures(result):
            measurements, misfits = _scan(result.output)
            result = replace(result, measurements=measurements)
            notes += [f"{result.name}: '{line[:100]}' is not '{_FORM}'" for line in misfits[:1]]
        tests.append(result)
    for note in notes:
        warn(note)
    return replace(run, tests=tests, notes=run.notes + notes)


def figure_tables(run: Run) -> list[str]:
    """Each test's medians, as lines for a terminal."""
    lines = []
    for result in run.tests:
        if result.measurements:
            lines += ["", visible(result.name), *_single_figures(result), *_curves(result)]
    return lines


def _scan(output: str) -> tuple[list[Measurement], list[str]]:
    found: dict[tuple[str, str, int | None], Measurement] = {}
    misfits = []
    for line in map(str.strip, visible(output).split("\n")):
        # A library's message with no line end may stand before the mark.
        _, mark, text = line.partition(_MARK)
        if not mark:
            continue
        new = _parse(text)
        if new is None:
            misfits.append(mark + text)
        elif (first := found.setdefault((new.name, new.unit, new.size), new)) is not new:
            first.samples += new.samples
    return list(found.values()), misfits


def _parse(text: str) -> Measurement | None:
    subject, _, figures = text.rpartition("=")
    name, at, size = (part.strip() for part in subject.partition("@"))
    *values, unit = figures.split() or [""]
    if not (name and values and all(map(_NUMBER.fullmatch, values))) or _NUMBER.fullmatch(unit):
        return None
    samples = [float(value) for value in values]
    if max(map(abs, samples)) > LARGEST_NUMBER or (at and not _BYTES.fullmatch(size)):
        return None
    return Measurement(name, unit, samples, int(size) if at else None)


def _single_figures(result: Result) -> list[str]:
    return table(
        [
            [visible(m.name), f"{figure_text(m.median)} {m.unit}", f"± {figure_text(m.deviation)}"]
            for m in result.measurements
            if m.size is None
        ]
    )


def _curves(result: Result) -> list[str]:
    columns: dict[str, dict[int, str]] = defaultdict(dict)
    for each in result.measurements:
        if each.size is not None:
            columns[visible(f"{each.name}, {each.unit}")][each.size] = figure_text(each.median)
    sizes = sorted({size for column in columns.values() for size in column})
    rows = [[size_text(size), *(c.get(size, "") for c in columns.values())] for size in sizes]
    return table([["size", *columns], *rows]) if rows else []
