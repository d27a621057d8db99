"""The CMake project around a path, and the test headers that it has of its own."""

import os
import re
from functools import cache
from pathlib import Path

_LISTS = "CMakeLists.txt"
_PROJECT = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*project[ \t]*\(", re.MULTILINE | re.IGNORECASE)
_OUR_HEADER = "hip_test_common.hh"


def project_around(folder: Path) -> Path | None:
    """Only a folder with a CMakeLists.txt is part of one."""
    candidates = (folder, *folder.parents) if os.path.isfile(folder / _LISTS) else ()
    return next((each for each in candidates if _PROJECT.search(bytes_of(each / _LISTS))), None)


@cache
def own_headers_for(folder: Path) -> Path | None:
    """Their folder. Our Catch2 headers would lack what such a project's tests take from its own."""
    top = project_around(folder)
    return (
        min((each.parent for each in top.glob(f"*/{_OUR_HEADER}")), default=None) if top else None
    )


def is_listed_by_cmake(file: Path) -> bool:
    """Whether the CMakeLists.txt beside it names it, and not for hit to build."""
    lists = bytes_of(file.with_name(_LISTS))
    name = rb"(?<![\w.+-])" + re.escape(os.fsencode(file.name)) + rb"(?![\w.+-])"
    return b"hit_add_" not in lists.lower() and re.search(name, lists) is not None


def bytes_of(path: Path) -> bytes:
    """The scanner, or the compiler, says why a file can't be read."""
    return path.read_bytes() if os.path.isfile(path) and os.access(path, os.R_OK) else b""
