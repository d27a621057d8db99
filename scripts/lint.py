#!/usr/bin/env python3
"""lint.py [PATH...]: runs every linter on the project's files, or on those under the paths."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tidy_units import ROOT, tidy_commands

WORK = ROOT / "build/lint"
C_FAMILY = (".c", ".cc", ".cpp", ".h", ".hh", ".hip")


def main() -> int:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "--full-name", "-z"]
    names = subprocess.check_output([*listing, *(sys.argv[1:] or [str(ROOT)])], text=True)
    files = [ROOT / name for name in names.split("\0") if (ROOT / name).is_file()]
    python = [str(file) for file in files if file.suffix == ".py" or file.parent.name == "bin"]
    native = [file for file in files if file.suffix in C_FAMILY]

    checks = {f"clang-tidy {name}": each for name, each in tidy_commands(native, WORK).items()}
    if native:
        checks["clang-format"] = ["clang-format", "--dry-run", "-Werror", *map(str, native)]
    if python:
        checks["ruff check"] = [python_linter("ruff"), "check", *python]
        checks["ruff format"] = [python_linter("ruff"), "format", "--check", *python]
        checks["mypy"] = [python_linter("mypy")]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(passes, checks, checks.values()))) else 1


def passes(name: str, command: list[str]) -> bool:
    done = subprocess.run(command, cwd=ROOT, capture_output=True, errors="replace")
    verdict = f"failed\n{done.stdout}{done.stderr}" if done.returncode else "clean"
    print(f"lint: {name}: {verdict}", flush=True)
    return done.returncode == 0


def python_linter(name: str) -> str:
    """Debian 12 has no ruff, and only an old mypy."""
    tools = WORK / "tools"
    if found := shutil.which(name) or shutil.which(name, path=tools / "bin"):
        return found
    if not shutil.which("micromamba"):
        sys.exit(f"lint: {name} is not on PATH: install it, or micromamba to have it fetched")
    print("lint: installing ruff and mypy from conda-forge", flush=True)
    packages = ["-c", "conda-forge", "ruff=0.16", "mypy=2.3"]
    subprocess.run(["micromamba", "create", "-qy", "-p", tools, *packages], check=True)
    return str(Path(tools, "bin", name))


if __name__ == "__main__":
    sys.exit(main())
