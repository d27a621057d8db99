"""Turns BUILD and BUILD_CMD directives into a graph of builds."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import compress, islice, takewhile
from pathlib import Path

from hit import resources
from hit.files import absolute
from hit.plan import named_files
from hit.plan.cmake_targets import TargetFinder, stand_alone
from hit.plan.exclusions import exclusion
from hit.plan.model import Build, TestFile
from hit.plan.placeholders import expand
from hit.scan import common, language
from hit.scan.diagnostics import Diagnostic, SourceError, suggestion
from hit.scan.words import Word

_MOST_NAMES_COMPARED = 300  # Keeps a file full of errors from costing quadratic time.


@contextmanager
def failing(file: TestFile) -> Iterator[None]:
    """Records a SourceError against the file, and carries on."""
    try:
        yield
    except SourceError as error:
        file.parsed.diagnostics.append(error.diagnostic)


def path_in_target_folder(file: TestFile, word: Word) -> str:
    name = expand(word.text, file.placeholders)
    # "%T/name" says the same as "name".
    path = posixpath.normpath(posixpath.join(file.target_folder, name))
    if word.text.startswith("%T/"):
        path = posixpath.normpath(name)
    if path.startswith(("/", ".")) or path == file.target_folder:
        raise SourceError(word.place, f"'{name}' cannot be a target", "give a plain name, like %t")
    return path


def provided_source(path: Path, file: TestFile) -> Path | None:
    """Stands in for a missing test_common.cpp or timer.cpp: the suite's own copy, else ours."""
    if path.name not in common.SOURCES or os.path.exists(path):
        return None
    own = (folder / path.name for folder in file.suite.include_dirs)
    return next(filter(os.path.isfile, own), resources.COMMON / path.name)


class BuildGraph:
    """The builds of a plan, with the order that they need."""

    def __init__(self, files: list[TestFile], platform: str, finder: TargetFinder) -> None:
        self._finder = finder
        self._builds: list[Build] = []
        self._excluded: list[Build] = []
        self._by_name: dict[str, list[Build]] = defaultdict(list)
        self._by_output: dict[str, Build] = {}
        self._by_file: dict[TestFile, list[Build]] = defaultdict(list)
        self._names_by_folder: dict[str, list[str]] = defaultdict(list)
        self.exclusions: dict[str, str] = {}
        """Why each excluded name or output is."""

        for file in files:
            for directive in file.parsed.directives:
                if directive.kind in language.BUILDS:
                    with failing(file):
                        name = path_in_target_folder(file, directive.words[0])
                        build = Build(name, file, directive, name)
                        self._add(build, exclusion(directive, platform))
        for build in self._builds:
            with failing(build.file):
                self._connect(build)
        # One configure then serves a `check` on any platform.
        for build in self._excluded:
            with suppress(SourceError):
                self._connect_names(build)
        self._reject_outputs_that_are_folders()
        self._builds = self._in_order()

    def find(self, path: str) -> Build | None:
        """By output, else by target name."""
        return self._by_output.get(path) or next(iter(self._by_name.get(path, [])), None)

    def builds_of(self, file: TestFile) -> list[Build]:
        return self._by_file.get(file, [])

    def hint_for_unknown(self, path: str) -> str:
        folder, name = posixpath.split(path)
        names = self._names_by_folder[folder][-_MOST_NAMES_COMPARED:]
        return suggestion(name, names, f"declare it, as in 'BUILD: {name} %s'")

    def reject_outputs_among(self, programs: list[str]) -> None:
        """Whichever was built last would run as both."""
        for path in programs:
            if build := self._maker_of(path):
                message = f"{path} is also a program of the CMake project"
                _fail(build, message, "rename one of them, or give these tests another label")

    def sound_builds(self) -> list[Build]:
        """Leaves out malformed files, and fails those that depend on one."""
        users: dict[TestFile, list[tuple[Build, Build]]] = defaultdict(list)
        for build in self._builds:
            for needed in build.needs:
                users[needed.file].append((build, needed))
        malformed = {file for file in self._by_file if file.is_malformed}
        pending = list(malformed)
        while pending:
            for build, needed in users[pending.pop()]:
                if build.file not in malformed:
                    message = f"it needs {needed.name}, whose file is malformed"
                    hint = f"mend {needed.file.parsed.errors[0].place}"
                    _fail(build, message, hint)
                    malformed.add(build.file)
                    pending.append(build.file)
        return [build for build in self._builds if build.file not in malformed]

    def _add(self, build: Build, excluded_because: str) -> None:
        if build.directive.kind == "BUILD_CMD":
            build.output = _output_of_command(build)
        for path in filter(None, (build.name, build.output)):
            folder, name = posixpath.split(path)
            self._names_by_folder[folder].append(name)
            if excluded_because:
                self.exclusions[path] = excluded_because
        if excluded_because:
            self._excluded.append(build)
            return

        twin = self._by_output.get(build.output) if build.output else None
        if twin and _recipe(twin) != _recipe(build):
            raise SourceError(
                build.directive.place,
                f"{build.output} is also built, in another way, at {twin.directive.place}",
                "rename one of them, or make the two agree",
            )
        # A malformed file builds nothing, so it must not own what a sound one builds too.
        if twin is None or twin.file.is_malformed:
            twin = build
            self._builds.append(build)
            if build.output:
                self._by_output[build.output] = build
        self._by_name[build.name].append(twin)
        self._by_file[build.file].append(twin)

    def _connect_names(self, build: Build) -> None:
        """Our own targets hide the project's, but a test may be named as its library is."""
        file, sections, finder = build.file, build.directive.sections, self._finder
        options = sections.get("LINK_OPTIONS", [])
        libraries = list(compress(options, stand_alone([word.text for word in options])))
        others: dict[Word, str] = {}
        for word in sections.get("DEPENDS", []):
            name = path_in_target_folder(file, word)
            found = self._by_name.get(name) or list(filter(None, [self.find(name)]))
            if found and found != [build]:
                build.needs += found
            elif found or name not in self.exclusions:
                others[word] = name
        finder.ask([*libraries, *others], file)
        targets = [finder.find(word, file, links=True) for word in libraries]
        for word, name in others.items():
            if target := finder.find(word, file, links=False):
                targets.append(target)
            elif self.find(name):
                build.needs.append(build)
            else:
                message = f"DEPENDS names '{word.text}', which nothing builds"
                raise SourceError(word.place, message, self.hint_for_unknown(name))
        targets += finder.of_folder(file.target_folder)
        build.cmake_targets = list(dict.fromkeys(filter(None, targets)))

    def _connect(self, build: Build) -> None:
        directive = build.directive
        self._connect_names(build)
        if directive.kind == "BUILD":
            build.inputs = [self._source(build, word) for word in directive.words[1:]]
            build.named_by_options = self._files_in(build, _link_words(build))
        else:
            build.inputs = self._files_in(build, _command_words(build))
        read = [*build.inputs, *build.named_by_options]
        made = filter(None, (self._maker_of(str(path)) for path in read if not path.is_absolute()))
        build.needs = list(dict.fromkeys([*build.needs, *made]))
        build.inputs = list(dict.fromkeys(build.inputs))

    def _source(self, build: Build, word: Word) -> Path:
        file = build.file
        name = expand(word.text, file.placeholders)
        path = absolute(file.path.parent / name)
        if os.path.isabs(name) and self._maker_of(output := _from_build_root(name, file)):
            return Path(output)
        # Through a linked folder, ".." leads beside the link's target.
        for candidate in (path, Path(os.path.realpath(file.path.parent / name))):
            if os.path.isfile(candidate):
                return candidate
        for output in (posixpath.normpath(name), posixpath.join(file.target_folder, name)):
            if self._maker_of(output):
                return Path(output)
        if provided := provided_source(path, file):
            return provided
        beside = [each.name for each in islice(path.parent.glob("*.*"), _MOST_NAMES_COMPARED)]
        hint = suggestion(path.name, beside, "sources are relative to this file")
        if name.startswith("-"):
            hint = "flags go after HIPCC_OPTIONS"
        elif name.startswith("//"):
            hint = "a comment takes a line of its own"
        raise SourceError(word.place, f"source '{name}' does not exist", hint)

    def _maker_of(self, path: str) -> Build | None:
        """A command without `-o` is taken to make the file that its target names."""
        build = self.find(path)
        return build if build and build.output in (path, None) else None

    def _files_in(self, build: Build, words: list[str]) -> list[Path]:
        """Those that don't exist stay, so that a command is not rerun for a file that it made."""
        named: set[Path] = set()
        for text in named_files.paths_in(words):
            path = _from_build_root(text, build.file)
            maker = self._maker_of(path)
            if maker is build or path == build.output:
                continue
            if maker:
                named.add(Path(path))
            elif text.startswith("/") and not os.path.isdir(text):
                named.add(provided_source(absolute(text), build.file) or absolute(text))
        return sorted(named)

    def _reject_outputs_that_are_folders(self) -> None:
        folders = {str(parent) for output in self._by_output for parent in Path(output).parents}
        for output in folders & self._by_output.keys():
            message = f"{output} is also the folder of other targets"
            _fail(self._by_output[output], message, "rename the target or the folder")

    def _in_order(self) -> list[Build]:
        """Each after those that it needs. Fails the files that a cycle runs through."""
        ordered: dict[Build, None] = {}
        for first in self._builds:
            trail = {first: iter(first.needs)}
            while trail:
                build = next(reversed(trail))
                needed = next(trail[build], None)
                if needed is None:
                    ordered[trail.popitem()[0]] = None
                elif needed in trail and not build.file.is_malformed:
                    way = list(trail)
                    _fail_cycle(way[way.index(needed) :])
                elif needed not in trail and needed not in ordered:
                    trail[needed] = iter(needed.needs)
        return list(ordered)


def _fail_cycle(cycle: list[Build]) -> None:
    names = " -> ".join(posixpath.basename(build.name) for build in [*cycle, cycle[0]])
    for build in {build.file: build for build in reversed(cycle)}.values():
        _fail(build, f"dependency cycle: {names}", "remove one of these DEPENDS")


def _fail(build: Build, message: str, hint: str) -> None:
    build.file.parsed.diagnostics.append(Diagnostic(build.directive.place, message, hint))


def _command_words(build: Build) -> list[str]:
    return [expand(word.text, build.file.placeholders) for word in build.directive.words[1:]]


def _link_words(build: Build) -> list[str]:
    """With each also as `-l` would have it, since a bare name is a library."""
    values = [*build.directive.values("HIPCC_OPTIONS"), *build.directive.values("LINK_OPTIONS")]
    words = [expand(value, build.file.placeholders) for value in values]
    return words + [f"-l{word}" for word in words if not word.startswith(("-", "/"))]


def _from_build_root(path: str, file: TestFile) -> str:
    return posixpath.normpath(path.removeprefix(f"{file.placeholders['B']}/"))


def _output_of_command(build: Build) -> str | None:
    named = named_files.output_of(build.directive.words)
    if named is None:
        return None
    output = _from_build_root(expand(named, build.file.placeholders), build.file)
    # The command may go on to make the target from it, by `mv` or `strip`.
    after = takewhile(lambda word: word != "-o", reversed(_command_words(build)))
    if any(_from_build_root(word, build.file) == build.name for word in after):
        return build.name
    return None if output.startswith("/dev/") else output


def _recipe(build: Build) -> object:
    """Equal for two builds that would run the same command."""
    folder = build.file.path.parent if build.directive.kind == "BUILD" else ""
    words = [os.path.join(folder, word) for word in _command_words(build)]
    options = {
        name: build.directive.values(name)
        for name in build.directive.sections
        if name.endswith("_OPTIONS")
    }
    return [os.path.normpath(word) for word in words], options
