"""The Make or Ninja of a configured build folder."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from hit.errors import HitError
from hit.processes import output_of, started

PLANNED_VARIABLE = "HIT_PLANNED"
"""Names the build folder whose plan a running `check` has written."""


class BuildTool:
    """Builds a project's own targets."""

    def __init__(
        self,
        root: Path,
        variables: Mapping[str, str] | None = None,
        on_line: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.root, self._variables, self._on_line = root, variables or {}, on_line
        self.is_ninja = "Ninja" in cache_value(root, "CMAKE_GENERATOR")
        program = cache_value(root, "CMAKE_MAKE_PROGRAM") or ("ninja" if self.is_ninja else "make")
        self.command = [program, "-C", str(root)]

    def failure_of(self, targets: Sequence[str], jobs: int) -> str | None:
        """Builds as much of them as it can, and returns its output if that was not all."""
        go_on = "-k0" if self.is_ninja else "-ks"
        # CMake may run again for the plan that we have just written, and must not replace it.
        variables = {**self._variables, PLANNED_VARIABLE: str(self.root.resolve())}
        lines = []
        with started([*self.command, go_on, f"-j{jobs}", *targets], variables) as process:
            for line in process.stdout or ():
                self._on_line(line)
                lines.append(line)
            return "".join(lines) if process.wait() else None

    def failures_among(self, targets: Sequence[str], jobs: int) -> dict[str, str]:
        if not targets or (output := self.failure_of(targets, jobs)) is None:
            return {}
        if len(targets) == 1:
            return {targets[0]: output}
        outputs = {target: self.failure_of([target], jobs) for target in targets}
        return {target: output for target, output in outputs.items() if output is not None}

    def ask_ninja(self, tool: str, targets: Sequence[str]) -> str:
        # With -n it leaves alone the logs of a Ninja that is running.
        has_worked, output = output_of([*self.command, "-n", "-t", tool, *targets], timeout=600)
        if not has_worked:
            raise HitError(f"could not ask Ninja about the project's targets:\n{output}")
        return output


def cache_value(root: Path, name: str) -> str:
    cache = root / "CMakeCache.txt"
    text = os.fsdecode(cache.read_bytes()) if cache.is_file() else ""
    entry = re.search(rf"^{name}:\w+=(.*)", text, re.MULTILINE)
    return entry[1] if entry else ""
