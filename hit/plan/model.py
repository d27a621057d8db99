"""The plan: every build and test, with nothing left to look up."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from hit.frameworks import CATCH2, Framework, framework_among
from hit.plan.placeholders import expand
from hit.plan.request import CMakeTarget, Request, Suite
from hit.scan.cases import Case, Cases
from hit.scan.diagnostics import Diagnostic, Place
from hit.scan.directives import Directive, ParsedFile
from hit.scan.discovery import is_source
from hit.scan.sources import Sources


@dataclass(eq=False)
class TestFile:
    """A scanned file, and its place in a suite."""

    parsed: ParsedFile
    suite: Suite
    target_folder: str
    """Relative to the build root."""
    placeholders: dict[str, str]
    """Those that don't depend on the toolchain."""

    @property
    def path(self) -> Path:
        return self.parsed.path

    @property
    def is_malformed(self) -> bool:
        return bool(self.parsed.errors)

    def data_file(self, name: str) -> Path:
        """A name starts from this file's folder, or with `%T` from the build root."""
        folder = self.placeholders["B"] if name.startswith("%T/") else self.path.parent
        return Path(folder, expand(name, self.placeholders))


@dataclass(eq=False)
class Build:
    """One BUILD or BUILD_CMD directive, with its inputs and its output."""

    name: str
    """`label/sub/dir/target`."""
    file: TestFile
    directive: Directive
    output: str | None
    """Relative to the build root; a BUILD_CMD without `-o` has none that we know."""
    inputs: list[Path] = field(default_factory=list)
    """A BUILD's sources, or the files that a BUILD_CMD names. Relative ones are built."""
    named_by_options: list[Path] = field(default_factory=list)
    """The libraries, objects and scripts in a BUILD's flags."""
    needs: list["Build"] = field(default_factory=list)
    cmake_targets: list[CMakeTarget] = field(default_factory=list)
    framework: Framework | None = None
    """Given where its cases show it, and the headers that we can see do not."""


@dataclass(eq=False)
class Test:
    """One named test: its command, what it needs, and what is expected of it."""

    name: str
    file: TestFile
    place: Place
    build: Build | None = None
    program: str = ""
    arguments: list[str] = field(default_factory=list)
    tool: tuple[str, ...] = ()
    """The words before the program."""
    excluded_because: str = ""
    helpers: list[Build] = field(default_factory=list)
    """Its own file's code objects and helper programs."""
    may_open: list[Build] = field(default_factory=list)
    gpus: int | None = None
    exclusive: bool = False
    timeout: float | None = None
    labels: list[str] = field(default_factory=list)
    environment: list[str] = field(default_factory=list)
    expected_exit: int | None = None
    expected_output: list[str] = field(default_factory=list)
    """Compiled for the launcher."""
    stdin: str = ""
    expected_stdout: str = ""
    """This and `stdin` are files as the directive names them: see `TestFile.data_file`."""
    expects_compile_error: bool = False
    known_failure: str | None = None
    cases: Cases | None = None
    """If given, this stands for the cases of a program."""
    framework: Framework = CATCH2
    """That of its cases. A program whose sources show none is taken for Catch2's."""

    @property
    def name_around_case(self) -> tuple[str, str]:
        stem, _, twin = self.name.rpartition(".tst")
        return f"{stem}/", f".tst{twin}"

    @property
    def written_cases(self) -> list[Case]:
        """Under their names as tests."""
        stem, suffix = self.name_around_case
        written = self.cases.written if self.cases else ()
        return [Case(f"{stem}{name}{suffix}", labels) for name, labels in written]

    @property
    def builds(self) -> list[Build]:
        """Those that must succeed before it runs."""
        if self.build is None or self.file.is_malformed:
            return []
        own = self.build.needs if self.expects_compile_error else [self.build]
        return [*own, *self.helpers]


@dataclass
class Plan:
    """Every build and test of a request on one platform."""

    request: Request
    platform: str
    sources: Sources = field(default_factory=Sources)
    files: list[TestFile] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    passed_over: list[Diagnostic] = field(default_factory=list)
    builds: list[Build] = field(default_factory=list)
    """Each after those that it needs."""
    tests: list[Test] = field(default_factory=list)
    settings_searched: dict[Path, tuple[Path, ...]] = field(default_factory=dict)
    """Where a hit.toml was looked for, by the folder of the tests."""
    unused_settings: dict[Path, Diagnostic | None] = field(default_factory=dict)
    questions: set[tuple[str, str]] = field(default_factory=set)
    """The names that may be CMake targets, and that CMake has not been asked about."""

    @property
    def notices(self) -> list[Diagnostic]:
        """The warnings that every command shows, since a test may be lost or misread."""
        found = [each for file in self.files for each in file.parsed.diagnostics if each.is_notice]
        scanned = {*self.folders, *(file.path for file in self.files)} if self.passed_over else ()
        lost = [each for each in self.passed_over if each.place.file not in scanned]
        asked = [e for e in dict.fromkeys([*lost, *found]) if self.request.asks_for(e.place.file)]
        return [*asked, *filter(None, self.unused_settings.values())]

    @property
    def errors(self) -> list[Diagnostic]:
        asked = (file for file in self.files if self.request.asks_for(file.path))
        return [error for file in asked for error in file.parsed.errors]

    def headers_of(self, build: Build) -> set[str]:
        """The names that its sources include."""
        return {
            name for path in self.sources_of(build) for name in self.sources.included_names(path)
        }

    def framework_of(self, build: Build) -> Framework | None:
        return framework_among(self.headers_of(build)) or build.framework

    def lists_cases(self, build: Build) -> bool:
        framework = self.framework_of(build)
        return bool(framework and framework.lists_cases(self.texts_of(build)))

    def texts_of(self, build: Build) -> Iterable[str]:
        return map(self.sources.text, self.sources_of(build))

    def sources_of(self, build: Build) -> list[Path]:
        """The files whose text goes into a build, as far as the tree holds them."""
        return self.texts_behind(build.inputs, build)

    def texts_behind(self, inputs: Iterable[Path], build: Build) -> list[Path]:
        """The same for some of its inputs."""
        compiled = [path for path in inputs if path.is_absolute() and is_source(path)]
        return self.sources.with_headers(compiled, build.file.suite.include_dirs)
