"""Places in source files, and what is wrong there."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, order=True)
class Place:
    """A line and a column of a file, both from 1."""

    file: Path
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, order=True)
class Diagnostic:
    """An error or a warning, with its place and a hint."""

    place: Place
    message: str
    hint: str = ""
    severity: Literal["error", "warning"] = "error"
    is_notice: bool = False
    """Whether it is a warning that every command shows, and not lint alone."""

    def __str__(self) -> str:
        hint = f" (hint: {self.hint})" if self.hint else ""
        return f"{self.place}: {self.severity}: {self.message}{hint}"


def warning(place: Place, message: str, hint: str = "") -> Diagnostic:
    return Diagnostic(place, message, hint, "warning")


def notice(place: Place, message: str, hint: str) -> Diagnostic:
    return Diagnostic(place, message, hint, "warning", is_notice=True)


class SourceError(Exception):
    """A fault that fails one file, and no other."""

    def __init__(self, place: Place, message: str, hint: str) -> None:
        self.diagnostic = Diagnostic(place, message, hint)
        super().__init__(str(self.diagnostic))


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    import difflib  # Every run imports this module, and few have a word to mend.

    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = difflib.get_close_matches(word.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str], otherwise: str) -> str:
    match = nearest(word, choices)
    return f"did you mean '{match}'?" if match else otherwise
