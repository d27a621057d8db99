"""The installed GoogleTest."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hit.platforms.places import system_header

# launcher/CMakeLists.txt builds it.
_OUR_MAIN = "-lhit_googletest_main"
# As a library, or as the source of a copy in the user's tree.
_BRINGS_GOOGLETEST = re.compile(
    r"^-l(?::lib)?gtestd?(?:\.a|\.so)?$|(?:^|/)libgtestd?\.(?:a|so[.\d]*)$"
    r"|(?:^|/)(?:gmock-)?gtest(?:-all)?(?:\.cc|\.cpp|\.cc\.o|\.o)$"
)


@dataclass(frozen=True)
class GoogleTest:
    """The copy of GoogleTest that the compilers will find."""

    installed_libraries: tuple[str, ...] = ()
    needs_newer_cxx: bool = False

    @property
    def compile_flags(self) -> list[str]:
        """They come before a test's own, which override them."""
        return ["-std=c++17"] if self.needs_newer_cxx else []

    def libraries(self, linked: Collection[str]) -> list[str]:
        """A build that brings its own GoogleTest gets no second one."""
        has_its_own = any(map(_BRINGS_GOOGLETEST.search, linked))
        return [_OUR_MAIN, *(() if has_its_own else self.installed_libraries), "-lpthread"]


@cache
def find_googletest() -> GoogleTest:
    if not (header := system_header("gtest/internal/gtest-port.h")):
        return GoogleTest()
    has_mocks = (header.parents[2] / "gmock/gmock.h").is_file()
    libraries = ("-lgmock", "-lgtest") if has_mocks else ("-lgtest",)
    libraries = (*_search_flags(header.parents[3]), *libraries)
    # Since 1.13, this header refuses C++11.
    return GoogleTest(libraries, b"C++ versions less than C++" in header.read_bytes())


def _search_flags(prefix: Path) -> list[str]:
    """GCC tries the system's libraries before LIBRARY_PATH, and those don't fit other headers."""
    if prefix == Path("/usr"):
        return []
    listed = filter(None, os.environ.get("LIBRARY_PATH", "").split(":"))
    folders = [prefix / "lib", prefix / "lib64", *map(Path, listed)]
    return [f"-L{each.absolute()}" for each in folders if any(each.glob("libgtest.*"))][:1]
