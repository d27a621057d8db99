"""Prints what a platform lacks of HIP, LLVM and its own libraries, for scripts/packages.sh.

So that script sees the very GPU and ROCm that hit will take. Each line is a Debian package, with
other names for it after `|`, or advice after `#`.
"""

import argparse
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from hit.errors import HitError
from hit.platforms.cache import cxx
from hit.platforms.installation import Installation, Llvm, find_installation
from hit.platforms.machine import PLATFORM_CHOICES, choose_platform
from hit.platforms.places import find_hipcc, find_program, rocm_folders, system_root
from hit.platforms.table import PLATFORMS, Platform
from hit.processes import output_of

_LLVM_HEADER = "include/llvm/IR/Module.h"
_LATER_LLVMS_TRIED = 8


def lacking(platform: Platform, wants_llvm_tools: bool) -> Iterator[str]:
    yield from (package for package, header in platform.headers if not _has_header(header))
    try:
        hip = find_installation()
    except HitError as error:
        yield _in_place_of_hip(error)
        return
    if not (llvm := hip.llvm):
        return
    yield from _cxx_library_for_clang()
    if platform.needs_llvm_library:
        yield from _llvm_library(hip, llvm)
    if _is_debians(llvm):
        if not any(llvm.prefix.glob("lib/clang/*/lib/*/libclang_rt.asan*")):
            yield f"libclang-rt-{llvm.major}-dev"
        if wants_llvm_tools and not (llvm.prefix / "bin/FileCheck").exists():
            yield f"llvm-{llvm.major}-tools"


def _has_header(name: str) -> bool:
    command = [*cxx(), "-E", "-x", "c++", "-include", name, os.devnull, "-o", os.devnull]
    return bool(shutil.which(cxx()[0])) and output_of(command)[0]


def _in_place_of_hip(error: HitError) -> str:
    """The distribution's HIP goes only where there is no other, since the two would mix."""
    advice = "# " + " ".join(str(error).replace("\n  hint:", ":").split())
    if any(map(os.environ.get, ("HIP_PATH", "ROCM_PATH"))) or rocm_folders():
        return advice
    if found := find_hipcc():
        return "libamdhip64-dev" if found[0].resolve().parent == Path("/usr/bin") else advice
    if found := find_program("rocm-sdk"):
        return f"# the ROCm wheels of {found[0]} lack hipcc: pip install 'rocm[devel]'"
    return "hipcc"


def _cxx_library_for_clang() -> Iterator[str]:
    """Clang takes the newest GCC, which on Ubuntu often comes without its C++ library."""
    usr = system_root() / "usr"
    compilers = usr.glob(f"lib/gcc/{os.uname().machine}-linux-gnu/*/crtbegin.o")
    versions = [int(each.parent.name) for each in compilers if each.parent.name.isdecimal()]
    if versions and not (usr / f"include/c++/{max(versions)}/cmath").exists():
        yield f"libstdc++-{max(versions)}-dev"


def _llvm_library(hip: Installation, llvm: Llvm) -> Iterator[str]:
    """The CPU device takes hipcc's own LLVM, or else any that is at least as new."""
    # What TheRock builds, the wheels among it, has an LLVM made for another C++ library.
    can_be_linked = not (hip.root / "share/therock").is_dir()
    if can_be_linked and (llvm.prefix / _LLVM_HEADER).exists():
        return
    others = range(llvm.major, llvm.major + _LATER_LLVMS_TRIED)
    if os.environ.get("HIT_LLVM_CONFIG") or any(map(_has_llvm_headers, others)):
        return
    if _is_debians(llvm):
        yield f"llvm-{llvm.major}-dev"
    elif can_be_linked:
        yield (
            f"# the CPU device needs the headers of the LLVM in {llvm.prefix}: "
            "install AMD's rocm-llvm-dev (with RPM, rocm-llvm-devel) of the same release"
        )
    else:
        yield "|".join(f"llvm-{major}-dev" for major in others)


def _is_debians(llvm: Llvm) -> bool:
    return llvm.prefix.name == f"llvm-{llvm.major}"


def _has_llvm_headers(major: int) -> bool:
    config = shutil.which(f"llvm-config-{major}")
    return config is not None and (Path(config).resolve().parents[1] / _LLVM_HEADER).exists()


def main() -> None:
    parser = argparse.ArgumentParser(prog="packages.sh")
    parser.add_argument("platform", choices=PLATFORM_CHOICES)
    parser.add_argument("--llvm-tools", action="store_true", help="FileCheck and lit too")
    arguments = parser.parse_args()
    platform = PLATFORMS[choose_platform(arguments.platform)[0]]
    for line in lacking(platform, arguments.llvm_tools):
        print(line)


if __name__ == "__main__":
    main()
