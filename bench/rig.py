"""The folder, the cache and the tools that all benchmarks share."""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.measure import Cost, cost_of
from hit import resources
from hit.platforms.cache import cache_root
from hit.platforms.installation import find_installation
from hit.platforms.machine import Wishes, prepare

ARCHITECTURE = "gfx906"
_LEARNT_WHILE_BUILDING = ("precompiled-headers", "hipcc-commands", "kept-builds")


@dataclass
class Rig:
    """The sizes of one benchmark run, and its way of starting commands."""

    folder: Path
    repeats: int
    files: int
    sample: int
    tests: int

    @property
    def processor(self) -> str:
        names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        return names[0] if names else "an unnamed processor"

    def run(self, *command: str | Path, keeps: bool = False) -> Cost:
        # An installed hit has its bytecode, whatever the caller's environment says.
        variables = {"XDG_CACHE_HOME": str(self._cache.parent), "PYTHONDONTWRITEBYTECODE": ""}
        return cost_of(command, variables | {"HIT_KEEP_BUILDS": str(int(keeps))})

    def hit_run(
        self, path: Path, build: str, *options: str, platform: str = "cpu", keeps: bool = False
    ) -> Cost:
        program = [sys.executable, str(resources.ROOT / "bin/hit")]
        where = ["--platform", platform, "--arch", ARCHITECTURE, "-B", str(self.folder / build)]
        return self.run(*program, "run", path, *where, "-j1", *options, keeps=keeps)

    def stock_hipcc(self, *arguments: str | Path) -> Cost:
        hipcc = ["env", "HIP_PLATFORM=amd", str(find_installation().hipcc)]
        flags = [f"--offload-arch={ARCHITECTURE}", "-isystem", str(resources.COMMON)]
        return self.run(*hipcc, *flags, *arguments, "-o", self.folder / "stock-output")

    def forget_builds(self) -> None:
        """Leaves the tools that depend on the toolchain alone."""
        for name in _LEARNT_WHILE_BUILDING:
            shutil.rmtree(self._cache / name, ignore_errors=True)

    @cached_property
    def _cache(self) -> Path:
        """Our own. It borrows the user's tools, and builds the rest before any clock runs."""
        cache = self.folder / "cache/hit"
        cache.mkdir(parents=True)
        for tool in cache_root().glob("*-" + "?" * 16):
            (cache / tool.name).symlink_to(tool)
        os.environ["XDG_CACHE_HOME"] = str(cache.parent)
        for platform in ("cpu", "amd"):
            prepare(platform, Wishes(platform), needs_device=False)
        return cache
