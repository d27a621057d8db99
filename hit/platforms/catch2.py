"""The installed Catch2, and our `main` for it."""

import shlex
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hit import resources
from hit.platforms.cache import cache_root, contents_of, cxx, digest, identity_of, identity_of_cxx
from hit.platforms.places import system_header

_OUR_MAIN = resources.COMMON / "catch2"


@dataclass(frozen=True)
class Catch2:
    """The copy of Catch2 that the compilers will find."""

    header: Path | None
    is_version_3: bool

    @property
    def compile_flags(self) -> list[str]:
        """They come before a test's own, which override them."""
        return ["-std=c++17"] if self.is_version_3 else []

    def libraries(self, linked: Collection[str]) -> list[str]:
        return ["-lCatch2"] if self.is_version_3 else []

    def main_command(self, output: str) -> str:
        """A build step that compiles the main into the cache, unless it is there, and copies it."""
        inputs = [
            contents_of(_OUR_MAIN),
            (resources.COMMON / "hit/failed_checks.h").read_text(),
            *identity_of_cxx(),
            self.header and identity_of(self.header),
        ]
        folder, kept = cache_root(), shlex.quote(f"{cache_root()}/catch2-main-{digest(inputs)}.o")
        compiler = shlex.join([*cxx(), "-std=c++17", "-fPIC", "-c", str(_OUR_MAIN / "main.cpp")])
        return (
            f"mkdir -p {shlex.quote(str(folder))} && {{ flock 9 && {{ test -f {kept} || "
            f"{{ {compiler} -o {kept}.tmp && mv {kept}.tmp {kept}; }}; }}; }} 9>{kept}.lock && "
            f"cp {kept} {shlex.quote(output)}"
        )


@cache
def find_catch2() -> Catch2:
    """Version 3 wins, as it does in our headers."""
    if header := system_header("catch2/catch_all.hpp"):
        return Catch2(header, is_version_3=True)
    return Catch2(system_header("catch2/catch.hpp"), is_version_3=False)
