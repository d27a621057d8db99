"""What the text of a program shows of its cases, in any framework."""

from dataclasses import dataclass
from typing import NamedTuple


class Case(NamedTuple):
    """One case of a program."""

    name: str
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cases:
    """The cases of one program, as far as its text shows them."""

    written: tuple[Case, ...] = ()
    """Those written out in the source. Only the built program knows them all."""
    may_be_more: bool = False
    labels_of_more: frozenset[str] | None = frozenset()
    """All that the others may have; None if that could be any."""
