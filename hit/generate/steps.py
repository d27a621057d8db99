"""Breaks builds into steps for `hit-step`, whose files keep users' text away from CMake."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hit.frameworks import Framework
from hit.generate.commands import TOOLS, Commands, is_plain_call
from hit.generate.consumers import gate_command
from hit.generate.keeping import Keeping
from hit.plan.model import Build, Plan, Test, TestFile
from hit.plan.placeholders import expand
from hit.platforms.cache import digest
from hit.platforms.machine import Machine
from hit.scan import common
from hit.scan.directives import Directive
from hit.scan.discovery import HEADER_SUFFIXES, is_source

STEPS = ".hit/steps"
_POSSIBLE_PATH = re.compile(r"[^\s;&|<>()=]+")


@dataclass(eq=False)
class Step:
    """One command of a build. launcher/step.h reads its description."""

    name: str
    """Safe in any file name, CMake argument or command."""
    title: str
    command: str
    output: str | None = None
    inputs: list[Path] = field(default_factory=list)
    after: list["Step"] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """Given if it is one plain call of a compiler, which can be reused even if it isn't traced."""
    possible_outputs: list[str] = field(default_factory=list)
    is_slow_to_trace: bool = False
    kept_as: str = ""
    """Its name among the kept builds, if it is to be kept."""
    checkout: str = ""
    """A folder that this name leaves out, so that another may stand in for it."""
    folder: str = ""
    setup: list["Step"] = field(default_factory=list)
    recipe: str = ""
    """A digest of its directives, which is equal on every machine and in every build folder."""

    @property
    def base(self) -> str:
        return f"{STEPS}/{self.name}"

    @property
    def reference(self) -> str:
        """How `hit-step` and the launcher are told of it."""
        return f"{self.base}@{self.recipe}" if self.recipe else self.base

    def description(self) -> str:
        fields = {
            "title": [self.title],
            "command": [self.command],
            "recipe": [self.recipe],
            "folder": [self.folder],
            "output": [self.output or ""],
            "after": [each.reference for each in self.after],
            "setup": [each.reference for each in self.setup],
            "input": [str(each) for each in self.inputs],
            "may-make": self.possible_outputs,
            "word": self.words,
            "kept-as": [self.kept_as],
            "checkout": [self.checkout],
            "slow-to-trace": ["yes"] * self.is_slow_to_trace,
        }
        return "".join(f"{key} {each}\n" for key in fields for each in fields[key] if each)


class Steps:
    """All the steps of a plan."""

    def __init__(self, plan: Plan, machine: Machine) -> None:
        self._plan, self._toolchain = plan, machine.toolchain
        self._keeping = Keeping(plan.request, self._toolchain) if machine.keeps_builds else None
        path_flags = self._keeping.flags() if self._keeping else []
        self._objects: dict[str, Step] = {}
        self.of_build: dict[Build, Step] = {}
        """The step that makes each build's output."""
        builds = [*plan.builds, *filter(None, (test.build for test in plan.tests))]
        self.gates = {
            target: Step(_safe_name(target.title, target), target.title, gate_command(target))
            for target in dict.fromkeys(each for build in builds for each in build.cmake_targets)
        }
        """Each stands for a CMake target, which the project's build tool makes."""
        self.setup = {
            file: {d.place: _cmake_command(d, n, file) for n, d in enumerate(wanted)}
            for file in plan.files
            if (wanted := [d for d in file.parsed.directives if d.kind == "CMAKECMD"])
            and not file.is_malformed
        }
        """These run as soon as the plan is written."""
        self._adaptations: dict[Build, list[str]] = {}
        for build in plan.builds:
            commands = Commands(build, plan, self._toolchain, path_flags)
            make = self._program if build.directive.kind == "BUILD" else self._shell_command
            step = self.of_build[build] = make(build, commands)
            step.setup = list(self.setup.get(build.file, {}).values())
            step.recipe = self._recipe(build, step)
            self._adaptations[build] = commands.adaptations
        for step in self.all:
            if self._keeping and step.words and step.output:
                is_hipcc = step.words[0] == str(self._toolchain.hipcc)
                sources = list(filter(is_source, step.inputs))
                step.kept_as, step.checkout = self._keeping.name_and_checkout(
                    step.words, sources, step.output, is_hipcc=is_hipcc
                )

    @property
    def all(self) -> list[Step]:
        return [*self.gates.values(), *self._objects.values(), *self.of_build.values()]

    @property
    def all_with_setup(self) -> list[Step]:
        return [*self.all, *(step for each in self.setup.values() for step in each.values())]

    def compilations(self) -> Iterator[tuple[Path, list[str], str]]:
        """Each source, with a command that compiles it and that command's step."""
        commands = (
            step for build, step in self.of_build.items() if build.directive.kind != "BUILD"
        )
        for step in (*self._objects.values(), *commands):
            if step.words:
                yield from (
                    (path, step.words, step.base) for path in step.inputs if is_source(path)
                )

    def gates_of(self, test: Test) -> list[Step]:
        """Those that no step brings along, since the test itself compiles."""
        build = test.build if test.expects_compile_error and not test.file.is_malformed else None
        return [self.gates[target] for target in build.cmake_targets] if build else []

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

    def _recipe(self, build: Build, step: Step) -> str:
        directive, suite, toolchain = build.directive, build.file.suite, self._toolchain
        options = {n: directive.values(n) for n in directive.sections if n.endswith("_OPTIONS")}
        texts = {**build.file.placeholders, "B": ""}
        # What a shell command names may come and go, or lie in the build folder.
        sources = build.inputs if directive.kind == "BUILD" else []
        return digest(
            [
                (toolchain.platform, toolchain.built_in_choices()),
                (directive.kind, [word.raw for word in directive.words], options, texts),
                (suite.flags, suite.include_dirs, suite.settings, sources),
                (suite.hip_standard, suite.cxx_standard),
                [each.reference for each in (*self._needs(build), *step.setup)],
            ]
        )

    def _shell_command(self, build: Build, commands: Commands) -> Step:
        title, command = build.output or build.name, commands.shell_command()
        raw = [word.raw for word in build.directive.words[1:]]
        name = _safe_name(title, build.output or (build.name, build.file.path, raw))
        step = Step(name, title, command, build.output, build.inputs, self._needs(build))
        step.folder = build.file.target_folder
        if is_plain_call(build):
            step.words = shlex.split(command)
        step.possible_outputs = [build.name, *_paths_in_root(build.directive, build.file)]
        return step

    def _program(self, build: Build, commands: Commands) -> Step:
        objects = [self._object(path, build, commands) for path in build.inputs if is_source(path)]
        framework = self._plan.framework_of(build)
        if framework and framework.main_command and self._plan.lists_cases(build):
            objects.append(self._main_of(framework))
        others = (path for path in build.inputs if not is_source(path))
        prebuilt = [path for path in others if path.suffix not in HEADER_SUFFIXES]
        name = _safe_name(build.name, build.output)
        # hipcc passes the output's name through a shell, unescaped.
        draft = f"{STEPS}/{name}.linked"
        linked = [step.output or "" for step in objects] + [str(path) for path in prebuilt]
        link = commands.link([*linked, f"{TOOLS}/lib/line_buffered.o"])
        command = f"{shlex.join([*link, '-o', draft])} && {shlex.join(['mv', draft, build.name])}"
        inputs = prebuilt + build.named_by_options
        after = objects + self._needs(build)
        return Step(name, build.name, command, build.output, inputs, after, link, [build.name])

    def _object(self, source: Path, build: Build, commands: Commands) -> Step:
        """Builds that compile one source with one set of flags share its object."""
        compile_words = commands.compile(source)
        # What it depends on may be a generated header.
        needs = [] if source.name in common.SOURCES else self._needs(build)
        # A link names its objects, so they must have the same names in every checkout.
        words = self._keeping.anywhere(compile_words, [source]) if self._keeping else compile_words
        name = _safe_name(source.name, (words, [step.name for step in needs]))
        if name not in self._objects:
            output = f"{STEPS}/{name}.o"
            command = shlex.join([*compile_words, "-o", output])
            step = Step(
                name, source.name, command, output, [source], needs, compile_words, [output]
            )
            step.is_slow_to_trace = self._toolchain.is_slow_to_trace
            self._objects[name] = step
        return self._objects[name]

    def _main_of(self, framework: Framework) -> Step:
        name, output = f"{framework.name}_main", f"{STEPS}/{framework.name}_main.o"
        if name not in self._objects:
            assert framework.main_command
            command = framework.main_command(output)
            self._objects[name] = Step(name, f"{framework.title} main", command, output)
        return self._objects[name]

    def _needs(self, build: Build) -> list[Step]:
        ours = [self.of_build[needed] for needed in build.needs if needed in self.of_build]
        return ours + [self.gates[target] for target in build.cmake_targets]


def _safe_name(title: str, identity: object) -> str:
    readable = re.sub(r"[^A-Za-z0-9_]", "_", title.rpartition("/")[2])[:60]
    return f"{readable}-{digest([identity])[:10]}"


def _cmake_command(directive: Directive, number: int, file: TestFile) -> Step:
    words = [expand(word.text, file.placeholders) for word in directive.words]
    step = Step(
        _safe_name("CMAKECMD", (file.target_folder, file.path, number)),
        f"CMAKECMD in {file.path.name}",
        shlex.join(["cmake", "-E", *words]),
        inputs=[Path(word) for word in words if word.startswith("/")],
        folder=file.target_folder,
    )
    step.recipe = digest(word.text for word in directive.words)
    step.possible_outputs = _paths_in_root(directive, file)
    return step


def _paths_in_root(directive: Directive, file: TestFile) -> list[str]:
    """Whatever may name a file in the build root. Most of it is no file at all."""
    texts = {**file.placeholders, "B": "."}
    pieces = (piece for word in directive.words[1:] for piece in _POSSIBLE_PATH.findall(word.text))
    paths = dict.fromkeys(expand(piece, texts) for piece in pieces)
    return [path for path in paths if not path.startswith(("/", "-", "%"))]
