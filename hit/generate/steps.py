"""Breaks builds into steps for `hit-step`, whose files keep users' text away from CMake."""

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from hit.files import write_if_changed
from hit.generate.commands import Commands
from hit.plan.model import Build, Plan, Test
from hit.platforms.cache import digest, identity_of
from hit.platforms.catch2 import find_catch2
from hit.platforms.machine import Machine
from hit.scan.discovery import is_source

STEPS = ".hit/steps"
TOOLS = ".hit/tools"
_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl")


@dataclass(eq=False)
class Step:
    name: str
    """Safe in any file name, CMake argument or command."""
    title: str
    command: str
    output: str | None
    inputs: list[Path]
    after: list["Step"] = field(default_factory=list)
    contents: str = ""
    """A digest of its sources. Dates miss an older copy put back, and an edit during the build."""

    @property
    def base(self) -> str:
        return f"{STEPS}/{self.name}"

    @property
    def reference(self) -> str:
        """How `hit-step` and the launcher are told of it."""
        return self.base


class Steps:
    def __init__(self, plan: Plan, machine: Machine) -> None:
        self._plan, self._toolchain = plan, machine.toolchain
        self._objects: dict[str, Step] = {}
        self.of_build: dict[Build, Step] = {}
        """The step that makes each build's output."""
        self._adaptations: dict[Build, list[str]] = {}
        for build in plan.builds:
            commands = Commands(build, plan, self._toolchain)
            make = self._program if build.directive.kind == "BUILD" else self._shell_command
            self.of_build[build] = make(build, commands)
            self._adaptations[build] = commands.adaptations

    @property
    def all(self) -> list[Step]:
        return [*self._objects.values(), *self.of_build.values()]

    def adaptation_notes(self, builds: list[Build]) -> list[str]:
        changed = (build for build in builds if self._adaptations[build])
        return [f"{build.name}: {'; '.join(self._adaptations[build])}" for build in changed]

    def refused_compile(self, test: Test) -> list[str]:
        """The command of an EXPECT_ERROR test."""
        assert test.build
        commands = Commands(test.build, self._plan, self._toolchain)
        scratch = f"{STEPS}/{_safe_name(test.name, test.name)}.o"
        sources = filter(is_source, test.build.inputs)
        compiles = (shlex.join([*commands.compile(source), "-o", scratch]) for source in sources)
        return ["sh", "-c", " && ".join(compiles)]

    def write(self, build_root: Path) -> None:
        """Also removes what is no longer planned, so that nothing can run it."""
        (build_root / STEPS).mkdir(parents=True, exist_ok=True)
        current = {f"{step.name}.step" for step in self.all}
        for description in (build_root / STEPS).glob("*.step"):
            if description.name not in current:
                _remove_step(description, build_root)
        compiler = digest([identity_of(self._toolchain.hipcc)])
        for step in self.all:
            lines = [f"title {step.title}", f"command {step.command}", f"compiler {compiler}"]
            lines += [f"contents {step.contents}"] if step.contents else []
            lines += [f"output {step.output}"] if step.output else []
            lines += [f"input {path}" for path in step.inputs]
            lines += [f"after {earlier.base}" for earlier in step.after]
            write_if_changed(build_root / f"{step.base}.step", "\n".join(lines) + "\n")

    def _shell_command(self, build: Build, commands: Commands) -> Step:
        title = build.output or build.name
        name = _safe_name(title, build.output or build.directive.place)
        command = f"mkdir -p {shlex.quote(build.file.target_folder)}; {commands.shell_command()}"
        contents = self._contents(build.inputs, build)
        # Without `-o` it may still make its target's file, which must come back if deleted.
        inputs = build.inputs if build.output else [*build.inputs, Path(build.name)]
        return Step(name, title, command, build.output, inputs, self._needs(build), contents)

    def _program(self, build: Build, commands: Commands) -> Step:
        objects = [self._object(path, build, commands) for path in build.inputs if is_source(path)]
        if self._plan.needs_catch2_main(build):
            objects.append(self._catch2_main())
        others = (path for path in build.inputs if not is_source(path))
        prebuilt = [path for path in others if path.suffix not in _HEADER_SUFFIXES]
        name = _safe_name(build.name, build.output)
        # hipcc passes the output's name through a shell, unescaped.
        draft = f"{STEPS}/{name}.linked"
        linked = [step.output or "" for step in objects] + [str(path) for path in prebuilt]
        link = commands.link([*linked, f"{TOOLS}/lib/line_buffered.o"])
        command = f"{shlex.join([*link, '-o', draft])} && {shlex.join(['mv', draft, build.name])}"
        inputs = prebuilt + build.named_by_options
        return Step(name, build.name, command, build.output, inputs, objects + self._needs(build))

    def _object(self, source: Path, build: Build, commands: Commands) -> Step:
        """Builds that compile one source with one set of flags share its object."""
        compile_words = commands.compile(source)
        # What it depends on may be a generated header.
        needs = [] if source.name in ("test_common.cpp", "timer.cpp") else self._needs(build)
        name = _safe_name(source.name, (compile_words, [step.name for step in needs]))
        if name not in self._objects:
            output = f"{STEPS}/{name}.o"
            command = shlex.join([*compile_words, "-o", output])
            step = Step(name, source.name, command, output, [source], needs)
            step.contents = self._contents([source], build)
            self._objects[name] = step
        return self._objects[name]

    def _contents(self, inputs: list[Path], build: Build) -> str:
        return digest(map(self._plan.sources.digest, self._plan.texts_behind(inputs, build)))

    def _catch2_main(self) -> Step:
        name, output = "catch2_main", f"{STEPS}/catch2_main.o"
        if name not in self._objects:
            command = find_catch2().main_command(output)
            self._objects[name] = Step(name, "Catch2 main", command, output, [])
        return self._objects[name]

    def _needs(self, build: Build) -> list[Step]:
        return [self.of_build[needed] for needed in build.needs if needed in self.of_build]


def _safe_name(title: str, identity: object) -> str:
    readable = re.sub(r"[^A-Za-z0-9_]", "_", title.rpartition("/")[2])[:60]
    return f"{readable}-{digest([identity])[:10]}"


def _remove_step(description: Path, build_root: Path) -> None:
    for line in os.fsdecode(description.read_bytes()).split("\n"):
        output = Path(line.removeprefix("output "))
        is_ours = (
            line.startswith("output ") and not output.is_absolute() and ".." not in output.parts
        )
        if is_ours and (build_root / output).is_file():
            (build_root / output).unlink()
    for suffix in (".done", ".failed", ".step"):
        description.with_suffix(suffix).unlink(missing_ok=True)
