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
from hit.errors import HitError
from hit.files import write_if_changed
from hit.generate.build_tool import BuildTool
from hit.plan.request import BuildSettings
from hit.platforms.cache import digest, generator_arguments, identity_of, run_or_explain
from hit.platforms.toolchain import Toolchain
from hit.report.events import Progressed, Reporter
from hit.run.build import configure_again
from hit.scan.discovery import walk
from hit.selfbuilt.targets import Target, ask_for_targets

_PROGRESS = re.compile(r"\[ *\d+(?:/\d+|%)\] .*")


class StandIn(NamedTuple):
    """An empty object, which cmake/compile_or_stand_in.sh has made in place of a source's."""

    mark: Path
    source: Path
    object: Path
    log: str | None
    """The compiler's refusal; None if the file was left out."""

    @property
    def program(self) -> str:
        folders = re.findall(r"/CMakeFiles/([^/]+)\.dir/", str(self.object))
        return str(folders[-1]) if folders else ""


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
        # A Slurm node has the same choices as the host that built, but may lack its compiler.
        self._choices = digest([toolchain.platform, toolchain.built_in_choices(), settings])
        self._variables = {
            name: f"{os.environ.get(name, '')} {self._flags}".strip()
            for name in ("HIPCC_COMPILE_FLAGS_APPEND", "HIPCC_LINK_FLAGS_APPEND")
        }

    def configure(self, top: Path) -> None:
        """The build tool sees neither the flags nor the compiler, so their change starts anew."""
        command = ["cmake", "-S", str(top), "-B", str(self.root), *self._cmake_options(top)]
        identity = digest([command, self._variables, identity_of(self._toolchain.hipcc)])
        stamp = self._state / "configured"
        if stamp.is_file() and stamp.read_text() == identity:
            configure_again(self.root)
        else:
            if os.path.lexists(self.root) and not (self._state / "stand-ins").is_dir():
                problem = f"{self.root} is in the way of the tree's build folder"
                raise HitError(problem, "remove it, or choose another folder with -B")
            stamp.unlink(missing_ok=True)
            shutil.rmtree(self.root, ignore_errors=True)
            (self._state / "stand-ins").mkdir(parents=True)
            ask_for_targets(self.root)
            run_or_explain(command, f"configure {top}", variables=self._variables)
            stamp.write_text(identity)
        write_if_changed(self._state / "choices", self._choices)

    def require_same_choices(self) -> None:
        """Programs that were built without a sanitizer would pass under it unchecked."""
        file = self._state / "choices"
        if not file.is_file() or file.read_text() != self._choices:
            problem = f"--no-build: nothing is built in {self.root} with these options"
            raise HitError(problem, "run with --build-only first")

    def _cmake_options(self, top: Path) -> list[str]:
        toolchain, prefix = self._toolchain, self._toolchain.prefix_for_projects()
        launcher = ["sh", resources.CMAKE / "compile_or_stand_in.sh", self._state]
        launcher += filter(None, [os.environ.get("CMAKE_CXX_COMPILER_LAUNCHER")])
        values = {
            **toolchain.cmake_variables(),
            "CMAKE_CXX_COMPILER": prefix / "bin/hipcc",
            "CMAKE_CXX_COMPILER_LAUNCHER": ";".join(map(str, launcher)),
            "CMAKE_HIP_FLAGS": self._flags,
            "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
            "CMAKE_PROJECT_INCLUDE": resources.CMAKE / "HITOldPolicies.cmake",
            "HIP_PATH": prefix,
            "ROCM_PATH": prefix if toolchain.rocm_path == toolchain.prefix else toolchain.rocm_path,
        }
        # CMake would prefer an installed Catch2 to the copy that the tree is written for.
        if own := [each for each in walk(top).folders if (each / "Catch2Config.cmake").is_file()]:
            values["Catch2_DIR"] = min(own)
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
        touched = {*names, *(need for program in programs for need in program.needs)}
        self._leave_out(left_out, touched)
        failures = tool.failures_among([*names, *companions], jobs)
        if left_out and failures.keys() & names:  # One file of cases may use another's functions.
            self._leave_out(set(), touched)
            failures = tool.failures_among(list(failures), jobs)
        needed = (need for each in programs if each.name not in failures for need in each.needs)
        fates = {name: failures.get(name) for name in [*needed, *names, *companions]}
        self._keep(self.fates() | fates)

    def fates(self) -> dict[str, str | None]:
        """How each target's last build ended: with the log of its failure, or well."""
        file = self._state / "fates.json"
        return dict(json.loads(file.read_text())) if file.is_file() else {}

    def _keep(self, fates: dict[str, str | None]) -> None:
        write_if_changed(self._state / "fates.json", json.dumps(fates))

    def _leave_out(self, sources: set[Path], programs: set[str]) -> None:
        """Any other file of these programs that has a stand-in gets another try."""
        self._list("left-out", sources)
        retried = [e for e in self.stand_ins() if e.program in programs and e.source not in sources]
        # Until it is linked again, such a program lacks cases that no mark tells of.
        lacking = {each.program for each in retried}
        self._keep({name: log for name, log in self.fates().items() if name not in lacking})
        for each in retried:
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
