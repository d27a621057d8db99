"""Builds through CMake, going on past failures."""

import itertools
import os
import re
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path

from hit.errors import HitError
from hit.generate.project import write_own_project
from hit.generate.steps import Step
from hit.generate.workspace import Workspace
from hit.plan.model import Build
from hit.platforms.cache import generator_arguments, run_or_explain
from hit.processes import started

_PROGRESS = re.compile(r"(?:\[(\d+/\d+)\] |\[ *\d+%\] )?Building (.*)")
_NINJA_FILES = ("build.ninja", "CMakeFiles/rules.ninja")
_MAKE_FILES = ("Makefile", "CMakeFiles/Makefile2")


def claim_build_folder(root: Path) -> None:
    """Refuses a folder that we cannot build in, before anything is written there."""
    # CMake would cut such a path in two, and write outside it.
    if re.search(r"[;\\\n]", str(root)) or str(root).count("[") != str(root).count("]"):
        hint = "choose with -B a path that has no ';', '\\', line break or unpaired '['"
        raise HitError(f"CMake cannot build in {root}", hint)
    if root.exists() and not root.is_dir():
        raise HitError(f"{root} is not a folder", "choose another with -B")
    home = _cache_value(root, "CMAKE_HOME_DIRECTORY")
    if home and Path(home).resolve() != (root / ".hit/project").resolve():
        raise HitError(f"{root} is the build folder of {home}", "choose another with -B")


def configure_own_project(root: Path) -> None:
    source = write_own_project(root)
    # An interrupted configure leaves only some of them.
    rules = _NINJA_FILES if _uses_ninja(root) else _MAKE_FILES
    if not all(
        (root / name).is_file() for name in ("CMakeCache.txt", "CTestTestfile.cmake", *rules)
    ):
        generator = [] if (root / "CMakeCache.txt").is_file() else generator_arguments()
        run_or_explain(["cmake", "-S", source, "-B", root, *generator], "configure the build")


def configure_again(root: Path, variables: Mapping[str, str] | None = None) -> None:
    """Has the build tool run CMake, if anything that CMake read has changed."""
    target = "build.ninja" if _uses_ninja(root) else "cmake_check_build_system"
    run_or_explain([*_build_tool(root), target], "configure the build", variables=variables)


def build(
    workspace: Workspace, builds: list[Build], jobs: int, on_progress: Callable[[str, str], None]
) -> None:
    """Steps record their own failures; any other failure of the build tool is an error."""
    root = workspace.root
    if not builds:
        return
    targets = [workspace.targets.of(each) for each in builds]
    # The plan is written, so a project that configures again must not scan.
    variables = {"HIT_PLANNED": str(root.resolve())}
    if _uses_ninja(root):
        arguments = ["-k0", *targets]
    else:
        configure_again(root, variables)
        # CMake's top Makefile would build the targets one after another.
        rules = (f"CMakeFiles/{target}.dir/all" for target in targets)
        arguments = ["-k", "-s", "-f", "CMakeFiles/Makefile2", *rules]

    steps = _closure([workspace.steps.of_build[each] for each in builds])
    for step in steps:
        (root / f"{step.base}.failed").unlink(missing_ok=True)
    tail: deque[str] = deque(maxlen=20)
    numbers = itertools.count(1)
    with started([*_build_tool(root), f"-j{jobs}", *arguments], variables) as process:
        for line in process.stdout or ():
            tail.append(line)
            if progress := _PROGRESS.match(line):
                on_progress(progress[1] or str(next(numbers)), progress[2])
        process.wait()
    if process.returncode != 0 and not any(_failure_log(root, step) for step in steps):
        raise HitError(f"the build tool failed:\n{''.join(tail).rstrip()}")


def failure_of(workspace: Workspace, of: Build) -> tuple[str, str] | None:
    """The reason and the log, if the build or anything before it failed."""
    for step in _closure([workspace.steps.of_build[of]]):
        if log := _failure_log(workspace.root, step):
            reason, _, text = log.partition("\n")
            return reason, text
    return None


def _closure(steps: list[Step]) -> list[Step]:
    found, seen = list(steps), set(steps)
    for step in found:
        found += [earlier for earlier in step.after if earlier not in seen]
        seen.update(step.after)
    return found


def _failure_log(root: Path, step: Step) -> str:
    path = root / f"{step.base}.failed"
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


def _uses_ninja(root: Path) -> bool:
    return "Ninja" in _cache_value(root, "CMAKE_GENERATOR")


def _build_tool(root: Path) -> list[str]:
    usual = "ninja" if _uses_ninja(root) else "make"
    return [_cache_value(root, "CMAKE_MAKE_PROGRAM") or usual, "-C", str(root)]


def _cache_value(root: Path, name: str) -> str:
    cache = root / "CMakeCache.txt"
    text = os.fsdecode(cache.read_bytes()) if cache.is_file() else ""
    entry = re.search(rf"^{name}:\w+=(.*)", text, re.MULTILINE)
    return entry[1] if entry else ""
