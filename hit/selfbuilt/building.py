"""Configures a self-built tree for one machine, and builds it past the files that don't compile."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hit import resources
from hit.files import write_if_changed
from hit.generate.build_tool import BuildTool
from hit.plan.request import BuildSettings
from hit.platforms.cache import digest, generator_arguments, identity_of, run_or_explain
from hit.platforms.toolchain import Toolchain
from hit.report.events import Progressed, Reporter
from hit.run.build import configure_again
from hit.selfbuilt.targets import Target, ask_for_targets

_PROGRESS = re.compile(r"\[ *\d+(?:/\d+|%)\] .*")


class StandIn(NamedTuple):
    """An empty object, which cmake/compile_or_stand_in.sh has made in place of a source's."""

    mark: Path
    source: Path
    object: Path
    log: str | None
    """The compiler's refusal; None if the file was left out."""


class TreeBuild:
    """The tree's own build folder, which lies within the run's."""

    def __init__(self, run_root: Path, toolchain: Toolchain, settings: BuildSettings) -> None:
        self.root, self._toolchain = run_root / "tree", toolchain
        self._state = self.root / ".hit"
        # These variables also reach the commands by which a tree makes its code objects. Its
        # -Werror was met by the compiler of its day, and ours may know more warnings.
        self._flags = shlex.join(
            [
                *toolchain.hipcc_flags(),
                *(f"-I{folder}" for folder in settings.include_dirs),
                *(f"-D{definition}" for definition in settings.definitions),
                *settings.options,
                "-w",
            ]
        )
        self._variables = {
            name: f"{os.environ.get(name, '')} {self._flags}".strip()
            for name in ("HIPCC_COMPILE_FLAGS_APPEND", "HIPCC_LINK_FLAGS_APPEND")
        }

    @property
    def architecture(self) -> str:
        return (self._toolchain.acts_as or self._toolchain.architectures[0]).partition(":")[0]

    def configure(self, top: Path) -> None:
        """The build tool sees neither the flags nor the compiler, so their change starts anew."""
        command = ["cmake", "-S", str(top), "-B", str(self.root), *self._cmake_options(top)]
        identity = digest([command, self._variables, identity_of(self._toolchain.hipcc)])
        stamp = self._state / "configured"
        if stamp.is_file() and stamp.read_text() == identity:
            configure_again(self.root)
            return
        shutil.rmtree(self.root, ignore_errors=True)
        ask_for_targets(self.root)
        (self._state / "stand-ins").mkdir(parents=True)
        run_or_explain(command, f"configure {top}", variables=self._variables)
        stamp.write_text(identity)

    def _cmake_options(self, top: Path) -> list[str]:
        toolchain = self._toolchain
        launcher = ["sh", resources.CMAKE / "compile_or_stand_in.sh", self._state]
        launcher += filter(None, [os.environ.get("CMAKE_CXX_COMPILER_LAUNCHER")])
        values = {
            **toolchain.cmake_variables(),
            "CMAKE_CXX_COMPILER": toolchain.hipcc,
            "CMAKE_CXX_COMPILER_LAUNCHER": ";".join(map(str, launcher)),
            "CMAKE_HIP_FLAGS": self._flags,
            "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
            "CMAKE_PROJECT_INCLUDE": resources.CMAKE / "HITOldPolicies.cmake",
            "HIP_PATH": toolchain.prefix,
            "ROCM_PATH": toolchain.rocm_path,
        }
        # CMake would prefer an installed Catch2 to the copy that the tree is written for.
        if own_catch2 := min(top.rglob("Catch2Config.cmake"), default=None):
            values["Catch2_DIR"] = own_catch2.parent
        return [*generator_arguments(), *(f"-D{name}={value}" for name, value in values.items())]

    def build(
        self,
        programs: list[Target],
        companions: list[str],
        left_out: set[Path],
        jobs: int,
        emit: Reporter,
    ) -> None:
        """Files of cases that are `left_out` may be built all the same."""

        def show(line: str) -> None:
            if _PROGRESS.match(line):
                emit(Progressed(f"building {line.strip()}", is_build=True))

        tool = BuildTool(self.root, self._variables, show)
        names = [program.name for program in programs]
        self._list("case-files", (file for program in programs for file in program.case_files))
        self._leave_out(left_out)
        failures = tool.failures_among([*names, *companions], jobs)
        if left_out and failures.keys() & names:  # One file of cases may use another's functions.
            self._leave_out(set())
            failures = tool.failures_among(list(failures), jobs)
        fates = {name: failures.get(name) for name in [*names, *companions]}
        write_if_changed(self._state / "fates.json", json.dumps(self.fates() | fates))

    def fates(self) -> dict[str, str | None]:
        """How each target's last build ended: with the log of its failure, or well."""
        file = self._state / "fates.json"
        return dict(json.loads(file.read_text())) if file.is_file() else {}

    def _leave_out(self, sources: set[Path]) -> None:
        """Any other file that has a stand-in gets another try."""
        self._list("left-out", sources)
        for each in self.stand_ins():
            if each.source not in sources:
                each.object.unlink(missing_ok=True)
                each.mark.unlink()

    def _list(self, name: str, files: Iterable[Path]) -> None:
        write_if_changed(self._state / name, "".join(f"{file}\n" for file in sorted(files)))

    def stand_ins(self) -> list[StandIn]:
        found = []
        for mark in sorted(self._state.glob("stand-ins/*.mark")):
            source, made, cause, log = os.fsdecode(mark.read_bytes()).split("\n", 3)
            found.append(
                StandIn(mark, Path(source), Path(made), log if cause == "failed" else None)
            )
        return found
