"""Tells a line that was meant as a directive, and isn't read as one, from prose and code."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from hit.scan import language
from hit.scan.diagnostics import Diagnostic, Place, notice

SPELLINGS = "|".join(sorted(language.DIRECTIVE_BY_SPELLING, key=len, reverse=True))

_EXAMINED = 300
_ATTEMPT = re.compile(rf"""([^A-Za-z"'`]*)({SPELLINGS})\s*:\s*(\S+)\s*(.*)""", re.IGNORECASE)
_NAMES_THE_TARGET = re.compile(rf"[^A-Za-z]*(?:[A-Za-z_]+\s*:|(?:{SPELLINGS})\s)\s*%t")
_LONG_SECTIONS = "|".join(name for name in language.SECTIONS if "_" in name)
_PART_OF_ONE = re.compile(rf"\b(?:{SPELLINGS})\s*:\s*%t|^[^A-Za-z].*\b(?:{_LONG_SECTIONS})\b")
_SOURCE = re.compile(r"%(?:[sS]|hc|cc|cxx)\b|[\w./-]+\.(?:c|cc|cpp|cxx|cu|hip)(?:\s|$)")
_TARGET = re.compile(r"\bBUILD(?:_CMD)?:\s*(\S+)")
_LETTER = re.compile(r"[A-Za-z]|\*/")
_MISSPELT_START = re.compile(r"\W*hit[_ -]?start\W*", re.IGNORECASE)
_END = re.compile(r"\bHIT_END[\s*=-]{0,200}$")

_INVISIBLE = "\xad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\udcad"
_QUOTED_OR_INVISIBLE = re.compile(rf""""(?:\\.|[^"\\])*"?|'[^']*'|(\udca0|[{_INVISIBLE}]+)""")
_GAP_BEFORE = re.compile(r"(?:^|[\s*\udca0]|//|[A-Z]:)$")
_GAP_AFTER = re.compile(r"$|[\s*:\udca0]")


def with_plain_spaces(line: str) -> str:
    """Blanks Latin-1's no-break space, and what is invisible beside a word, but not in quotes."""

    def blanked(found: re.Match[str]) -> str:
        before = line[max(found.start() - 2, 0) : found.start()]
        is_gap = _GAP_BEFORE.search(before) or _GAP_AFTER.match(line, found.end())
        return " " * len(found[0]) if found[1] and (is_gap or found[1] == "\udca0") else found[0]

    return line if line.isascii() else _QUOTED_OR_INVISIBLE.sub(blanked, line)


def as_seen(text: str) -> str:
    """The start of the text, as a reader would copy it from the screen."""
    text = text[:_EXAMINED]
    if text.isascii() and text.isprintable():
        return text
    letters = unicodedata.normalize("NFKC", text)
    return "".join(each for each in letters if each.isprintable() or each.isspace())


def starts_like_a_directive(text: str) -> bool:
    """For a line of a block."""
    attempt = _ATTEMPT.match(seen := as_seen(text))
    return bool((attempt and attempt[2].isupper()) or _NAMES_THE_TARGET.match(seen))


def unread_in_block(text: str, place: Place) -> Diagnostic | None:
    if not starts_like_a_directive(text) and not _PART_OF_ONE.search(as_seen(text)):
        return None
    message = f"this looks like a directive, but is not read: it starts with {text[:12]!a}"
    return notice(place, message, "retype its start, or begin it with // to switch it off")


def unread_outside(file: Path, lines: list[str], unread: list[int]) -> Iterator[Diagnostic]:
    """`unread` holds the indices of the lines that lie outside every block and may have a colon."""
    attempts = {i: found for i in unread if (found := _ATTEMPT.match(as_seen(lines[i])))}
    if not attempts:
        return
    has_block = any("HIT_START" in line for line in lines)
    builds = (line for index, line in enumerate(lines) if "BUILD" in line and index not in attempts)
    targets = {target for line in builds for target in _TARGET.findall(line)}
    line_above: dict[int, str] = {}
    for index, attempt in attempts.items():
        above = next((i for i in range(index - 1, -1, -1) if _LETTER.search(lines[i])), index)
        line_above[index] = line_above.get(above, as_seen(lines[above]))
        word, target, rest = attempt[2], attempt[3], attempt[4]
        place = Place(file, index + 1, attempt.start(2) + 1)
        if _MISSPELT_START.fullmatch(line_above[index]):
            hint = "write HIT_START, HIT_END and the directives in capitals"
            yield Diagnostic(place, "this block is not opened by HIT_START", hint)
            continue
        is_certain = target.startswith("%t") and (has_block or word.upper() != "RUN")  # lit's.
        is_likely = (
            target in targets
            or _END.search(line_above[index])
            or (word.startswith("BUILD") and _SOURCE.match(rest))
        )
        if is_certain or (word.isupper() and is_likely):
            message = "this looks like a directive, but is outside any block, and is not read"
            yield notice(place, message, "put it between HIT_START and HIT_END, or delete it")
