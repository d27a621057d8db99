"""Finds the lines of a file that are directives, however its comments are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hit.scan import language
from hit.scan.diagnostics import Diagnostic, Place, nearest, warning
from hit.scan.lookalikes import (
    SPELLINGS,
    starts_like_a_directive,
    unread_in_block,
    unread_outside,
    with_plain_spaces,
)
from hit.scan.words import Line

_MENTIONS = ("HIT_", "%t", *(f"{spelling}:" for spelling in language.DIRECTIVE_BY_SPELLING))
_MISSPELT_START = re.compile("hit[_ -]?start")
_LINE_END = re.compile(r"\r\n?|\n")
# A comment's punctuation, after the plus sign of a line that was pasted from a diff.
_LEADER = re.compile(
    rf"\s*(?:\+\s*(?=\*|/[/*]|(?:{SPELLINGS}):))?(?:(?:/\*+!?|//+!?)\s*)?(?:\*+(?!/)\s*)?"
)
_START = re.compile(r"(?:^[\s/*!#=-]*|(?:/\*|//)[*!\s]{0,80})HIT_START\b:?\s*")
_END = re.compile(r"\bHIT_END\b[\s*/=-]{0,200}$|\bHIT_END\s{0,80}\*/")
_HEAD = re.compile(r"(\w+)(\s*:)?\s*")
_STRAY = re.compile(rf" \* (?=(?:{SPELLINGS}):)")
_SWITCHED_OFF = re.compile(
    rf"(?:([A-Za-z])\1+|[XZxz]|_|NO|OFF|SKIP|DISABLED?|TODO|FIXME)_*(?:{SPELLINGS})"
)
# What a formatter leaves when it wraps a long directive: a flag, a placeholder or a source.
_WRAPPED = re.compile(r"--?[A-Za-z]|%[A-Za-z]|[\w./-]+\.(?:c|cc|cpp|cu|o)(?:$|\s+[A-Z]+_)")
_REMARKS = {"TODO", "FIXME", "NOTE", "XXX"}


@dataclass(frozen=True)
class DirectiveText:
    """A directive that is found, and not yet split into words."""

    spelling: str
    place: Place
    lines: list[Line]
    """What follows the colon, and the lines that continue it."""


def mentions_directives(text: str) -> bool:
    return any(each in text for each in _MENTIONS) or bool(_MISSPELT_START.search(text.lower()))


def find_directives(file: Path, text: str) -> Iterator[DirectiveText | Diagnostic]:
    start: Place | None = None
    block: list[Line] = []
    all_lines = list(map(with_plain_spaces, _LINE_END.split(text)))
    unread: list[int] = []
    lines = enumerate(all_lines, 1)
    for number, line in lines:
        column = None
        opening = _START.search(line) if "HIT_START" in line else None
        if opening and _opens_a_block(line[opening.end() :]):
            if start:
                yield _never_ended(start)
            start, block = Place(file, number, line.index("HIT_START") + 1), []
            column = opening.end()
        if start:
            closing = _END.search(line) if "HIT_END" in line else None
            inside = line[: closing.start()] if closing else line
            block.append(_without_punctuation(inside, Place(file, number), column))
            if closing:
                yield from _read_block(block)
                start = None
        elif stray := _STRAY.match(line):
            statement = [_without_punctuation(line, Place(file, number), stray.end())]
            while statement[-1].text.endswith("\\") and (following := next(lines, None)):
                statement.append(_without_punctuation(following[1], Place(file, following[0])))
            yield warning(
                statement[0].place,
                "this directive is outside any block",
                "put it between HIT_START and HIT_END",
            )
            yield from _read_block(statement)
        elif "HIT_END" in line and line.strip(" \t/*") == "HIT_END":
            yield Diagnostic(
                Place(file, number, line.index("HIT_END") + 1),
                "HIT_END has no HIT_START",
                "open the block with '/* HIT_START' on a line of its own",
            )
        elif ":" in line or not line.isascii():
            unread.append(number - 1)
    if start:
        yield _never_ended(start)
    yield from unread_outside(file, all_lines, unread)


def _opens_a_block(rest_of_line: str) -> bool:
    """Tells the marker from a sentence about it."""
    head = _HEAD.match(rest_of_line)
    if head and head[1] in language.DIRECTIVE_BY_SPELLING:
        return True
    rest = rest_of_line.strip(" \t\xa0*/=-")
    return not rest or rest_of_line.startswith(("//", "("))


def _never_ended(start: Place) -> Diagnostic:
    return Diagnostic(start, "this block has no HIT_END", "add ' * HIT_END' after its last line")


def _without_punctuation(line: str, place: Place, column: int | None = None) -> Line:
    if column is None:
        leader = _LEADER.match(line)
        column = leader.end() if leader else 0
    text = line[column:].rstrip()
    if text.endswith("*/"):
        text = text[:-2].rstrip("*").rstrip()
    return Line(text, Place(place.file, place.line, column + 1))


def _statements(block: list[Line]) -> Iterator[list[Line] | Diagnostic]:
    """Joins the lines that backslashes continue, but never one directive to the next."""
    pending = block[::-1]
    while pending:
        statement = [pending.pop()]
        if statement[0].text.startswith("//"):
            continue
        may_continue, quotes = _HEAD.match(statement[0].text), 0
        while may_continue and (last := statement[-1]).text.endswith("\\"):
            statement[-1] = Line(last.text[:-1].rstrip(), last.place)
            quotes += last.text.count('"') - last.text.count('\\"')
            if pending and quotes % 2 == 0 and starts_like_a_directive(pending[-1].text):
                message = "a directive follows this line, so its backslash continues nothing"
                yield warning(last.place, message, "delete the backslash")
                break
            statement.append(pending.pop() if pending else Line("", last.place))
        yield statement


def _read_block(block: list[Line]) -> Iterator[DirectiveText | Diagnostic]:
    for statement in _statements(block):
        if isinstance(statement, Diagnostic):
            yield statement
            continue
        line = statement[0]
        if _WRAPPED.match(line.text):
            hint = "end the line before it with a backslash, or start a comment with //"
            yield Diagnostic(line.place, "this looks like the rest of a directive", hint)
            continue
        if not (head := _HEAD.match(line.text)):
            if problem := unread_in_block(line.text, line.place):
                yield problem
            continue
        word, has_colon = head[1], bool(head[2])
        if has_colon and word in language.DIRECTIVE_BY_SPELLING:
            first = Place(line.place.file, line.place.line, line.place.column + head.end())
            rest = Line(line.text[head.end() :], first)
            yield DirectiveText(word, line.place, [rest, *statement[1:]])
        elif problem := _explain_other_line(word, has_colon, line):
            yield problem


def _explain_other_line(word: str, has_colon: bool, line: Line) -> Diagnostic | None:
    place = line.place
    if word in language.DIRECTIVE_BY_SPELLING:
        return Diagnostic(place, f"{word} lacks its colon", f"write '{word}:'")
    if word in language.SECTIONS:
        return Diagnostic(
            place,
            f"{word} is a section, and cannot start a line",
            "end the line before it with a backslash",
        )
    if has_colon and _SWITCHED_OFF.fullmatch(word):
        return warning(place, f"{word} is a switched-off directive", "restore it or delete it")
    if word in _REMARKS:
        return None
    # Prose is allowed in a block, but not what looks like an attempt at a directive.
    if has_colon or "%t" in line.text or "%s" in line.text:
        shouted = word.isupper()
        match = nearest(word, language.DIRECTIVE_BY_SPELLING, cutoff=0.6 if shouted else 0.75)
        if match or (shouted and has_colon):
            known = ", ".join(language.DIRECTIVES)
            hint = f"did you mean '{match}:'?" if match else f"the directives are {known}"
            return Diagnostic(place, f"unknown directive '{word}'", hint)
    ignored = warning(place, "this line is no directive, and is ignored", "start comments with //")
    return unread_in_block(line.text, place) or ignored
