"""Splits a directive's text into words. Quotes group; everything else stays as typed."""

import re
from dataclasses import dataclass

from hit.scan.diagnostics import Place, SourceError


@dataclass(frozen=True)
class Word:
    """One word of a directive."""

    text: str
    """Without its quotes."""
    raw: str
    place: Place

    @property
    def is_quoted(self) -> bool:
        return self.text != self.raw


@dataclass(frozen=True)
class Line:
    """The part of a source line that lies inside its comment's punctuation."""

    text: str
    place: Place


_PIECE = re.compile(
    r"""(?P<space>\s+)
      | \\(?P<escaped>["'])
      | "(?P<double>(?:\\.|[^"\\])*)"
      | '(?P<single>[^']*)'
      | (?P<plain>[^\s"'\\]+|\\\\|.)""",
    re.VERBOSE,
)


def split_words(lines: list[Line]) -> list[Word]:
    """`lines` are one directive, without the backslashes that continued it."""
    source = " ".join(line.text for line in lines)
    words: list[Word] = []
    text: list[str] = []
    start = line_index = line_start = 0

    def place_of(offset: int) -> Place:
        nonlocal line_index, line_start
        while offset > line_start + len(lines[line_index].text):
            line_start += len(lines[line_index].text) + 1
            line_index += 1
        place = lines[line_index].place
        return Place(place.file, place.line, place.column + offset - line_start)

    for piece in _PIECE.finditer(source + " "):
        if piece.lastgroup == "space":
            if text:
                words.append(Word("".join(text), source[start : piece.start()], place_of(start)))
            text, start = [], piece.end()
        elif piece["plain"] == '"' or (piece["plain"] == "'" and not text):
            # An apostrophe inside a word is just a letter.
            raise SourceError(
                place_of(piece.start()),
                "this quote is never closed",
                f"close it, or write \\{piece[0]} for the character itself",
            )
        elif piece.lastgroup == "double":
            text.append(piece["double"].replace('\\"', '"'))
        else:
            text.append(piece[piece.lastgroup or 0])
    return words
