"""Configures a build folder, and builds in the background, going on past failures."""

import os
import re
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from hit.errors import HitError
from hit.generate.build_tool import BuildTool, cache_value
from hit.generate.project import write_own_project
from hit.platforms.cache import generator_arguments, run_or_explain
from hit.processes import available_cores, started

_ESCAPED = {"\\": "\\", "t": "\t", "n": "\n", "r": "\r"}
_ESCAPE = re.compile(r"\\([\\tnr])")
_PATIENCE_SECONDS = 15
_NICENESS = 10
_NINJA_FILES = ("build.ninja", "CMakeFiles/rules.ninja")
_MAKE_FILES = ("Makefile", "CMakeFiles/Makefile2")


class Failure(NamedTuple):
    """Why a build's output may not be used."""

    reason: str
    log: str
    is_proven: bool = True
    """False if the build is only stale or missing, which no known failure covers."""


class StepStarted(NamedTuple):
    """A compiler, a linker or a command has begun."""

    title: str


class BuildEnded(NamedTuple):
    """A build's fate. Its failure may be that of something that it needs."""

    number: int
    """Its place among those asked for."""
    failure: Failure | None
    was_fresh: bool = False


class BuildsFinished(NamedTuple):
    """The last event. With an error, some builds have not ended."""

    error: HitError | None


BuildEvent = StepStarted | BuildEnded | BuildsFinished


class Builder:
    """Brings builds up to date, in their order, while its `with` block runs.

    `on_event` is called from another thread. With `check_only` nothing is written, and a stale
    build fails. With `yields`, other work gets the cores first.
    """

    def __init__(
        self,
        root: Path,
        tools: Path,
        references: Sequence[str],
        jobs: int,
        on_event: Callable[[BuildEvent], None],
        *,
        check_only: bool = False,
        yields: bool = False,
    ) -> None:
        self._root, self._tools, self._references = root, tools, references
        self._on_event, self._yields = on_event, yields
        self._mode = ["--check"] if check_only else ["--build", str(jobs)]
        self._is_stopping = False

    def __enter__(self) -> "Builder":
        with ExitStack() as stack:
            wanted = stack.enter_context(tempfile.NamedTemporaryFile("w", prefix="hit-"))
            wanted.writelines(f"{reference}\n" for reference in self._references)
            wanted.flush()
            command = [str(self._tools / "bin/hit-step"), *self._mode, wanted.name]
            self._process = stack.enter_context(started(command, cwd=self._root, watches_us=True))
            if self._yields:
                with suppress(OSError):
                    os.setpriority(os.PRIO_PGRP, self._process.pid, os.nice(0) + _NICENESS)
            self._reader = threading.Thread(target=self._relay, daemon=True)
            self._reader.start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_stopping = True
        with self._stack:
            # Each step ends its own processes once it has lost this one, then closes the pipe.
            self._process.terminate()
            self._reader.join(_PATIENCE_SECONDS)

    def _relay(self) -> None:
        complaints = []
        for line in self._process.stdout or ():
            if (event := self._event_in(line)) is None:
                complaints.append(line)
            elif not self._is_stopping:
                self._on_event(event)
        has_failed = self._process.wait() != 0
        if not self._is_stopping:
            error = HitError(f"the build broke off:\n{''.join(complaints)}".rstrip())
            self._on_event(BuildsFinished(error if has_failed else None))

    def _event_in(self, line: str) -> BuildEvent | None:
        """launcher/step_main.cpp writes the lines."""
        match [_ESCAPE.sub(lambda m: _ESCAPED[m[1]], field) for field in line[:-1].split("\t")]:
            case ["started", title]:
                return StepStarted(title)
            case ["fresh" | "built" as fate, place]:
                return BuildEnded(int(place), None, was_fresh=fate == "fresh")
            case ["failed" | "unusable" as fate, place, reason, log]:
                return BuildEnded(int(place), Failure(reason, log, is_proven=fate == "failed"))
        return None


def claim_build_folder(root: Path) -> None:
    """Refuses a folder that we cannot build in, before anything is written there."""
    # CMake would cut such a path in two, and write outside it.
    if re.search(r"[;\\\n]", str(root)) or str(root).count("[") != str(root).count("]"):
        hint = "choose with -B a path that has no ';', '\\', line break or unpaired '['"
        raise HitError(f"CMake cannot build in {root}", hint)
    if root.exists() and not root.is_dir():
        raise HitError(f"{root} is not a folder", "choose another with -B")
    home = cache_value(root, "CMAKE_HOME_DIRECTORY")
    if home and not home.endswith("/.hit/project"):
        raise HitError(f"{root} is the build folder of {home}", "choose another with -B")


def configure_own_project(root: Path) -> None:
    source = write_own_project(root)
    home = cache_value(root, "CMAKE_HOME_DIRECTORY")
    if home and Path(home).resolve() != source.resolve():
        (root / "CMakeCache.txt").unlink()  # The folder is a copy, which CMake would refuse.
    # An interrupted configure leaves only some of them.
    rules = _NINJA_FILES if BuildTool(root).is_ninja else _MAKE_FILES
    if not all(
        (root / name).is_file() for name in ("CMakeCache.txt", "CTestTestfile.cmake", *rules)
    ):
        generator = [] if (root / "CMakeCache.txt").is_file() else generator_arguments()
        run_or_explain(["cmake", "-S", source, "-B", root, *generator], "configure the build")


def configure_again(root: Path, *, always: bool = False) -> None:
    """Has the build tool run CMake, if anything that CMake read has changed."""
    tool = BuildTool(root)
    target = "build.ninja" if tool.is_ninja else "cmake_check_build_system"
    run_or_explain(["cmake", root] if always else [*tool.command, target], "configure the build")


def build_prerequisites(root: Path) -> None:
    """Builds the project's own targets that it has made ours depend on."""
    if (root / ".hit/has-prerequisites").exists():
        command = [*BuildTool(root).command, f"-j{available_cores()}", "hit.prerequisites"]
        run_or_explain(command, "build what the tests depend on")
