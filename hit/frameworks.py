"""The test frameworks whose cases become tests. launcher/frameworks.cpp lists and runs those."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Protocol

from hit.platforms.catch2 import find_catch2
from hit.scan import catch2
from hit.scan.catch2 import Cases


class Installed(Protocol):
    """What a build needs of the framework's copy on this machine."""

    @property
    def compile_flags(self) -> list[str]: ...

    @property
    def libraries(self) -> list[str]: ...

    def main_command(self, output: str) -> str: ...


@dataclass(frozen=True)
class Framework:
    """All that planning and building know of one test framework."""

    title: str
    is_among: Callable[[Iterable[str]], bool]
    """Takes the names that a program's sources include."""
    has_own_main: Callable[[Iterable[str]], bool]
    """Takes the texts of those sources, as `cases_in` does."""
    cases_in: Callable[[Iterable[str]], Cases]
    find: Callable[[], Installed]

    @property
    def name(self) -> str:
        """For the launcher, and for file names."""
        return self.title.lower()


CATCH2 = Framework(
    "Catch2", catch2.includes_catch2, catch2.has_own_main, catch2.cases_in, find_catch2
)
FRAMEWORKS = (CATCH2,)


def framework_among(headers: Collection[str]) -> Framework | None:
    return next((each for each in FRAMEWORKS if each.is_among(headers)), None)
