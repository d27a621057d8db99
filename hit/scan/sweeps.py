"""Reads the values of a SWEEP section."""

import re

from hit.scan.diagnostics import SourceError
from hit.scan.words import Line, Word, split_words

VARIABLE = re.compile(r"%\{([A-Za-z_]\w*)\}")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=")
_ITEM = re.compile(r"""(?:^|,)((?:\\["']|"(?:\\.|[^"\\])*"|'[^']*'|[^,])*)""")
_USAGE = "write 'SWEEP NAME=a,b,c', and put a value with a comma or a space in quotes"


def axes_in(words: list[Word]) -> dict[str, list[str]]:
    """The values of each name, in the order written."""
    axes: dict[str, list[str]] = {}
    for first, text, raw in _assignments(words):
        if not (assignment := ASSIGNMENT.match(text)):
            raise SourceError(first.place, f"SWEEP cannot take '{first.text}'", _USAGE)
        name = assignment[1]
        if name in axes:
            raise SourceError(first.place, f"SWEEP gives {name} twice", "join the two lists")
        # Quotes around the whole of `NAME=a,b` only protect its spaces.
        is_bare = raw.startswith(assignment[0])
        items = (
            _ITEM.findall(raw[assignment.end() :]) if is_bare else text[len(name) + 1 :].split(",")
        )
        if "" in items or (is_bare and raw[assignment.end() :].startswith(",")):
            hint = 'remove the stray comma, or write "" for an empty value'
            raise SourceError(first.place, f"{name} lacks a value", hint)
        values = [_unquoted(item, first) if is_bare else item.strip() for item in items]
        if len(set(values)) < len(values):
            raise SourceError(first.place, f"{name} has one value twice", "remove the repeat")
        axes[name] = values
    return axes


def _assignments(words: list[Word]) -> list[tuple[Word, str, str]]:
    """People type a space after a comma, which would else start a new word."""
    joined: list[tuple[Word, str, str]] = []
    for word in words:
        if joined and joined[-1][2].endswith(",") and not ASSIGNMENT.match(word.raw):
            first, text, raw = joined.pop()
            joined.append((first, text + word.text, raw + word.raw))
        else:
            joined.append((word, word.text, word.raw))
    return joined


def _unquoted(item: str, word: Word) -> str:
    return "".join(each.text for each in split_words([Line(item, word.place)]))
