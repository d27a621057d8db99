"""Where ROCm and headers may lie on this machine, in the order in which we look."""

import os
import re
import shutil
import site
import sys
from collections.abc import Iterator
from pathlib import Path

from hit.errors import HitError
from hit.files import absolute

_PARTS_OF_ROCM = ("bin", "include", "lib", ".info")


def system_root() -> Path:
    """Holds /dev and /opt. Tests of hit name a stand-in."""
    return Path(os.environ.get("HIT_SYSTEM_ROOT") or "/")


def rocm_folders() -> list[Path]:
    """What AMD's packages have put into /opt: the default first, then the newest."""
    opt = system_root() / "opt"
    versioned = [*opt.glob("rocm-*"), *opt.glob("rocm/core-*")]
    versioned.sort(key=lambda path: list(map(int, re.findall(r"\d+", path.name))), reverse=True)
    folders = [opt / "rocm", opt / "rocm/core", *versioned]
    # A removed package may leave empty folders behind.
    return [each for each in folders if any(any(each.glob(f"{p}/*")) for p in _PARTS_OF_ROCM)]


def find_program(name: str) -> tuple[Path, str] | None:
    """One of ROCm's programs, and what led to it."""
    return next(_candidates(name), None)


def find_hipcc() -> tuple[Path, str] | None:
    """Unlike `find_program`, it refuses a variable that names a folder without one."""
    found = find_program("hipcc")
    variable = next((name for name in ("HIP_PATH", "ROCM_PATH") if os.environ.get(name)), None)
    if variable and not (found and found[1] == variable):
        raise HitError(
            f"{variable} is {os.environ[variable]}, which has no bin/hipcc",
            "correct or unset it, or install AMD's package hipcc there",
        )
    return found


def _candidates(name: str) -> Iterator[tuple[Path, str]]:
    def within(prefix: str | Path, found_by: str) -> Iterator[tuple[Path, str]]:
        # Before ROCm 5.2, HIP lay in a folder of its own inside ROCm's.
        paths = (absolute(prefix) / folder / name for folder in ("bin", "hip/bin"))
        return ((path, found_by) for path in paths if os.path.isfile(path))

    for variable in ("HIP_PATH", "ROCM_PATH"):
        if value := os.environ.get(variable):
            yield from within(value, variable)
    if on_path := shutil.which(name):
        yield absolute(on_path), "PATH"
    # pip puts the wheels' programs here, whether or not they are on PATH.
    for prefix in filter(None, (os.environ.get("VIRTUAL_ENV"), sys.prefix, site.getuserbase())):
        if Path(prefix) != Path("/usr"):
            yield from within(prefix, "Python's environment")
    for folder in rocm_folders():
        yield from within(folder, "ROCm's usual place")


def system_header(name: str) -> Path | None:
    """Looks where the compilers do."""
    listed = (os.environ.get(variable, "") for variable in ("CPATH", "CPLUS_INCLUDE_PATH"))
    folders = [*filter(None, ":".join(listed).split(":")), "/usr/local/include", "/usr/include"]
    return next(filter(Path.is_file, (Path(folder, name) for folder in folders)), None)
