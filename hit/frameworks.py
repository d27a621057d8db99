"""The test frameworks whose cases become tests. launcher/frameworks.cpp lists and runs those."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Protocol

from hit.platforms.catch2 import find_catch2
from hit.platforms.googletest import find_googletest
from hit.scan import catch2, googletest
from hit.scan.cases import Cases


class Installed(Protocol):
    """What a build needs of the framework's copy on this machine."""

    @property
    def compile_flags(self) -> list[str]: ...

    def libraries(self, linked: Collection[str]) -> list[str]:
        """What to link after `linked`, the sources, files and flags that a build names itself."""


@dataclass(frozen=True)
class Framework:
    """All that planning and building know of one test framework."""

    title: str
    is_among: Callable[[Iterable[str]], bool]
    """Takes the names that a program's sources include."""
    lists_cases: Callable[[Iterable[str]], bool]
    """Whether the program will. Takes the texts of its sources, as `cases_in` does."""
    cases_in: Callable[[Iterable[str]], Cases]
    find: Callable[[], Installed]
    main_command: Callable[[str], str] | None = None
    """Makes the object of this name, with the `main` that listing needs."""

    @property
    def name(self) -> str:
        """For the launcher, and for file names."""
        return self.title.lower()


CATCH2 = Framework(
    "Catch2",
    catch2.includes_catch2,
    lambda texts: not catch2.has_own_main(texts),
    catch2.cases_in,
    find_catch2,
    lambda output: find_catch2().main_command(output),
)
GOOGLETEST = Framework(
    "GoogleTest",
    googletest.includes_googletest,
    googletest.runs_cases,
    googletest.cases_in,
    find_googletest,
)
FRAMEWORKS = (CATCH2, GOOGLETEST)


def framework_among(headers: Collection[str]) -> Framework | None:
    return next((each for each in FRAMEWORKS if each.is_among(headers)), None)
