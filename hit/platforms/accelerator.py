"""Decides whether AMD's hipcc may run through `hit-hipcc`, which adds precompiled headers."""

import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.platforms.cache import cached, identity_of, installed_project
from hit.platforms.installation import Installation, uniform_prefix
from hit.processes import started

_SAMPLE = resources.PRECOMPILE / "amd/sample.hip"
_FLAGS = ("--offload-arch=gfx90a", "-c", "-cuid=sample")
"""Left to itself, clang would name the unit by a hash of its flags, to which hit-hipcc adds one."""
_JOBS_OF_SAMPLE = 2
"""One for the device, and one for the host."""


def quickest_prefix(hip: Installation, variables: Mapping[str, str]) -> tuple[Path, str]:
    """Returns the prefix to build with, and whether its headers are precompiled and why."""
    stock = uniform_prefix(hip, variables)
    if os.environ.get("HIT_STOCK_HIPCC"):
        return stock, "not precompiled, as HIT_STOCK_HIPCC is set"
    if hip.llvm is None:
        return stock, "not precompiled, as hipcc does not say which clang it runs"
    tools = installed_project("hipcc accelerator", resources.PRECOMPILE, [])
    quick = uniform_prefix(hip, variables, through=[tools / "bin/hit-hipcc"])

    def make(folder: Path) -> None:
        print("hit: checking precompiled headers, once for this toolchain", file=sys.stderr)
        (folder / "objection").write_text(_objection(stock, quick))

    clang = hip.llvm.clang
    try:
        verdict = cached("accelerator-check", [str(quick), identity_of(clang)], make)
        objection = (verdict / "objection").read_text()
    except HitError as error:
        objection = str(error)
    if objection:
        return stock, f"not precompiled, as {objection}"
    return quick, f"precompiled, as {clang} made the same code with and without them"


def _objection(stock: Path, quick: Path) -> str:
    """Compiles the sample with both prefixes. What may be a passing fault is raised, not kept."""
    with tempfile.TemporaryDirectory() as scratch:
        expected, made = Path(scratch, "stock.o"), Path(scratch, "quick.o")
        variables = {"XDG_CACHE_HOME": scratch, "HIT_PRECOMPILE_AT_ONCE": "1", "HIPCC_VERBOSE": "1"}
        with (
            started([stock / "bin/hipcc", *_FLAGS, _SAMPLE, "-o", expected]) as without,
            started([quick / "bin/hipcc", *_FLAGS, _SAMPLE, "-o", made], variables) as with_them,
        ):
            commands, said = with_them.communicate()[0], without.communicate()[0]
        if without.returncode != 0:
            raise HitError(f"hipcc cannot compile {_SAMPLE}:\n{said}")
        lines = (each.partition("\n")[0] for each in commands.split("hipcc-cmd: "))
        uses = ["-include-pch" in line for line in lines if "-emit-pch" not in line]
        # After a failure, the last command is the stock compiler's.
        if sum(uses) != _JOBS_OF_SAMPLE or not uses[-1]:
            return "this compiler does not work with them"
        if with_them.returncode != 0 or made.read_bytes() != expected.read_bytes():
            return "this compiler makes other code with them"
    return ""
