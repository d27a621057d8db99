"""Prints changes as `git apply` takes them. Hunks come from the edits, so the time is linear."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from hit.port.changes import Change
from hit.port.findings import Edit, apply

_CONTEXT = 3
_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # To git, a carriage return is a letter.
_NEEDS_ESCAPE = re.compile(r'[\x00-\x1f"\\]')


class _Replacement(NamedTuple):
    start: int
    stop: int
    lines: list[str]


def unified_diff(change: Change, base: Path) -> str:
    """For `git apply` in the folder `base`."""
    source = change.source
    shift = len(source.byte_order_mark)
    edits = [Edit(each.start + shift, each.stop + shift, each.text) for each in change.edits]
    lines = _LINE.findall(source.byte_order_mark + source.text)
    hunks = _hunks(lines, list(_replacements(lines, edits)))
    return "".join([*_header(change, base), *hunks])


def _header(change: Change, base: Path) -> Iterator[str]:
    if change.is_rename:
        # Only git's own format can rename, and its paths start at the top of the repository.
        base = next((each for each in (base, *base.parents) if (each / ".git").exists()), base)
    old, new = (os.path.relpath(p.resolve(), base) for p in (change.source.path, change.new_path))
    if change.is_rename:
        yield f"diff --git {_quoted('a/' + old)} {_quoted('b/' + new)}\n"
        yield f"rename from {_quoted(old)}\nrename to {_quoted(new)}\n"
    end = "\t\n" if " " in old else "\n"
    yield f"--- {_quoted('a/' + old)}{end}+++ {_quoted('b/' + new)}{end}"


def _quoted(path: str) -> str:
    escaped = _NEEDS_ESCAPE.sub(lambda letter: f"\\{ord(letter[0]):03o}", path)
    return path if escaped == path else f'"{escaped}"'


def _replacements(lines: list[str], edits: list[Edit]) -> Iterator[_Replacement]:
    """Each run of lines that edits touch, and what it becomes."""
    starts = list(accumulate(map(len, lines), initial=0))
    runs: list[tuple[int, int, list[Edit]]] = []
    for edit in edits:
        first, last = (min(bisect_right(starts, at), len(lines)) - 1 for at in edit[:2])
        start = first
        inside: list[Edit] = []
        if runs and first <= runs[-1][1]:
            start, _, inside = runs.pop()
        inside.append(Edit(edit.start - starts[start], edit.stop - starts[start], edit.text))
        runs.append((start, last + 1, inside))
    for start, stop, inside in runs:
        new = _LINE.findall(apply("".join(lines[start:stop]), inside))
        while new and stop > start and new[-1] == lines[stop - 1]:
            new.pop()
            stop -= 1
        yield _Replacement(start, stop, new)


def _hunks(lines: list[str], replacements: list[_Replacement]) -> Iterator[str]:
    groups: list[list[_Replacement]] = []
    for replacement in replacements:
        if not groups or replacement.start - groups[-1][-1].stop > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(replacement)
    shift = 0
    for group in groups:
        start = done = max(group[0].start - _CONTEXT, 0)
        stop = min(group[-1].stop + _CONTEXT, len(lines))
        body = []
        for each in group:
            body += _marked(" ", lines[done : each.start])
            body += _marked("-", lines[each.start : each.stop]) + _marked("+", each.lines)
            done = each.stop
        growth = sum(len(each.lines) - (each.stop - each.start) for each in group)
        yield f"@@ -{start + 1},{stop - start} +{start + shift + 1},{stop - start + growth} @@\n"
        yield from body + _marked(" ", lines[done:stop])
        shift += growth


def _marked(mark: str, lines: list[str]) -> list[str]:
    unended = "\n\\ No newline at end of file\n"
    return [mark + line + ("" if line.endswith("\n") else unended) for line in lines]
