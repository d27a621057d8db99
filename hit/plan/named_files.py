"""Finds the files that a command line reads and writes, from its words alone."""

import glob
import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from hit.scan.words import Word

_SHELL_PUNCTUATION = re.compile(r"[;&|<>()]+")
_SEPARATORS = re.compile(r"[;&|<>()=,@]+")
_REDIRECTION = re.compile(r">[^;&|<>()]*")


def output_of(words: list[Word]) -> str | None:
    """What follows the last `-o`, from the folder where the command starts. Not yet expanded."""
    folder, output = "", None
    for before, word in pairwise(words):
        text = word.text if word.is_quoted else _SHELL_PUNCTUATION.split(word.text)[0]
        if before.text == "-o":
            output = _within(folder, text)
        elif before.raw == "cd":
            folder = _within(folder, text)
    return output


def _within(folder: str, path: str) -> str:
    is_absolute = path.startswith(("%B", "%S"))
    return path if is_absolute else posixpath.join(folder, path)


def paths_in(words: list[str]) -> Iterator[str]:
    """Whatever may be a path that is read. Most of it is no file at all."""
    for before, word in pairwise(["", *words]):
        word = _REDIRECTION.sub("", ">" * before.endswith(">") + word)
        for piece in filter(None, dict.fromkeys([word, *_SEPARATORS.split(word)])):
            yield from (piece.startswith("/") and sorted(glob.glob(piece))) or [piece]
    folders, names = (_values_of(flag, words) for flag in ("-L", "-l"))
    for folder in folders:
        yield from (f"{folder}/lib{name}.{kind}" for name in names for kind in ("a", "so"))


def _values_of(flag: str, words: list[str]) -> list[str]:
    joined = [word.removeprefix(flag) for word in words if word.startswith(flag) and word != flag]
    return joined + [word for before, word in pairwise(words) if before == flag]
