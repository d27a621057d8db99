"""What to scan, and under which names."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hit.errors import HitError
from hit.files import absolute
from hit.scan.discovery import enclosing_suite, is_source, walk
from hit.selfbuilt.finding import SelfBuilt

DEFAULT_LABEL = "directed_tests"


class BuildSettings(NamedTuple):
    """What hit.toml or the command line gives every build."""

    std: str = ""
    include_dirs: tuple[Path, ...] = ()
    definitions: tuple[str, ...] = ()
    options: tuple[str, ...] = ()

    def under(self, winner: "BuildSettings") -> "BuildSettings":
        by_name = {macro_name(each): each for each in (*self.definitions, *winner.definitions)}
        return BuildSettings(
            winner.std or self.std,
            (*winner.include_dirs, *self.include_dirs),
            tuple(by_name.values()),
            (*self.options, *winner.options),
        )


class SettingsChoice(NamedTuple):
    """What a command says of the settings that its tests are built with."""

    profile: str = ""
    given: BuildSettings = BuildSettings()
    run_file: Path | None = None
    """The hit.toml that its own options came from."""


def macro_name(definition: str) -> str:
    return definition.partition("=")[0].partition("(")[0]


@dataclass(frozen=True)
class Suite:
    """A folder of tests under one label."""

    folder: Path
    label: str
    """Names are this, then the path below `folder`."""
    include_dirs: tuple[Path, ...]
    recursive: bool = True
    files: tuple[Path, ...] | None = None
    """If given, these are scanned in place of the folder."""
    flags: tuple[str, ...] = ()
    configuration: str = ""
    """If given, plain CTest runs the tests only under `-C` with this name."""
    parent_target: str = ""
    settings: BuildSettings = field(default_factory=BuildSettings)
    """Given only in a test file's own copy of its suite."""
    scope: str = ""
    """Stands for the CMake folder in which its names of targets are looked up."""
    hip_standard: str = ""
    cxx_standard: str = ""
    """These two are CMake's, as in `gnu++20`."""


class CMakeTarget(NamedTuple):
    """A target that builds use, or the targets of one `hit_link_libraries`."""

    title: str
    consumer: str = ""
    """See hit/generate/consumers.py. It is empty where there is no CMake project."""
    is_library: bool = True


class Usage(NamedTuple):
    """What a target brings, as CMake has worked it out."""

    properties: dict[str, dict[str, list[str]]]
    """By language, with C++ first, and then by name."""
    link_line: list[str]


@dataclass
class ProjectFacts:
    """What a CMake project has beside its suites."""

    answers: dict[tuple[str, str], CMakeTarget | None] = field(default_factory=dict)
    """By a suite's scope and a name."""
    linked: list[tuple[str, CMakeTarget]] = field(default_factory=list)
    """Each with the label or folder that it is for."""
    usages: dict[str, Usage] = field(default_factory=dict)
    """By consumer. Until CMake has generated, they are those of the configure before."""
    generation: str = field(default="", compare=False)
    """Names the configure that they are from."""
    has_other_tests: bool = False
    programs: list[str] = field(default_factory=list)
    """Those that its own tests may run, from the build root."""


@dataclass
class Request:
    """The suites and files that a command is asked to scan."""

    build_root: Path
    suites: list[Suite] = field(default_factory=list)
    named_files: set[Path] = field(default_factory=set)
    """Files from the command line, which run even without a TEST line."""
    named_folders: set[Path] = field(default_factory=set)
    testing_tool: tuple[str, ...] = ()
    """If given, each test has a `.prof` twin whose command starts with these words."""
    left_out: tuple[Path, ...] = ()
    """Files and folders that the project does without."""
    settings: SettingsChoice = field(default_factory=SettingsChoice)
    project: ProjectFacts = field(default_factory=ProjectFacts)
    self_built: SelfBuilt | None = None
    """If given, its own CMake takes the place of a plan."""

    def leaves_out(self, file: Path) -> bool:
        return any(file.is_relative_to(path) for path in self.left_out)

    def asks_for(self, file: Path) -> bool:
        """A named file's whole suite is scanned, for what it may need, but not asked for."""
        if not self.named_files or file in self.named_files:
            return True
        return not self.named_folders.isdisjoint(file.parents)


def checked_label(label: str) -> str:
    parts = label.strip("/").split("/")
    if any(not part or part.startswith(".") or not part.isprintable() for part in parts):
        raise HitError(f"'{label}' cannot be a label", "give a relative name like directed_tests")
    return "/".join(parts)


def request_for_paths(paths: list[str], label: str, build_root: Path) -> Request:
    folders: list[Path] = []
    files: list[Path] = []
    for text in paths:
        path = absolute(text)
        if not text or not path.exists():
            raise HitError(f"{text}: no such file or folder")
        if not path.is_dir() and not (path.is_file() and is_source(path)):
            raise HitError(f"{text} is not a C, C++ or HIP source file")
        (folders if path.is_dir() else files).append(path)

    request = Request(build_root, named_files=set(files), named_folders=set(folders))
    roots = {each: True for each in folders if request.named_folders.isdisjoint(each.parents)}
    for file in files:
        if request.named_folders.isdisjoint(file.parents):
            suite = enclosing_suite(file.parent)
            roots.setdefault(suite or file.parent, suite is not None)

    for root, prefix in _prefixes(roots, build_root).items():
        suite = enclosing_suite(root)
        include_dirs = (suite, root) if suite and suite != root else (root,)
        name = Path(checked_label(label), prefix).as_posix()
        request.suites.append(Suite(root, name, include_dirs, recursive=roots[root]))
    return request


def _prefixes(roots: dict[Path, bool], build_root: Path) -> dict[Path, Path]:
    """Several roots share one label, unless that would give two files one name."""
    if len(roots) > 1:
        owners: dict[Path, Path] = {}
        for root, recursive in roots.items():
            for file in walk(root, recursive=recursive, build_root=build_root).files:
                if owners.setdefault(file.relative_to(root).with_suffix(""), root) != root:
                    common = next(
                        parent
                        for parent in (root, *root.parents)
                        if all(other.is_relative_to(parent) for other in roots)
                    )
                    return {each: each.relative_to(common) for each in roots}
    return dict.fromkeys(roots, Path())
