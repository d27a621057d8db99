"""Spells out the compiler commands of a build, for one toolchain."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from hit import resources
from hit.files import absolute
from hit.generate.shared_flags import compiles_c, defined_by, shared_flags
from hit.generate.usage import TargetFlags
from hit.plan.builds import provided_source
from hit.plan.cmake_targets import stand_alone
from hit.plan.model import Build, Plan, TestFile
from hit.plan.placeholders import expand, expand_for_shell
from hit.platforms.toolchain import Toolchain
from hit.scan import common
from hit.scan.launches import launch_forms

TOOLS = ".hit/tools"
_LINK_ONLY = re.compile(r"-[lL].+|-Wl,.+|[^-].*\.(?:o|a|so)")
_LIBRARY_NAME = re.compile(r"[A-Za-z_][\w+-]*")
_COMPILERS = ("%hc", "%cc", "%cxx")
_SHELL_SYNTAX = re.compile(r"[;&|<>()$`*?\[~#]")
_LINKS_NOTHING = {"-c", "-r", "-E", "-S", "-M", "-MM", "-fsyntax-only", "--genco", "-dc"}


def placeholder_texts(file: TestFile, toolchain: Toolchain) -> dict[str, str]:
    return {
        **file.placeholders,
        "hc": str(toolchain.hipcc),
        "cc": "cc",
        "cxx": "c++",
        "hip-path": str(toolchain.prefix),
        "rocm-path": str(toolchain.rocm_path),
    }


def is_plain_call(build: Build) -> bool:
    """Whether a BUILD_CMD is one call of a compiler, and no more."""
    raw = [word.raw for word in build.directive.words[1:]]
    return bool(raw) and raw[0] in _COMPILERS and not _SHELL_SYNTAX.search(" ".join(raw))


class Commands:
    """The compile, link and shell commands of one build."""

    def __init__(
        self, build: Build, plan: Plan, toolchain: Toolchain, path_flags: Sequence[str] = ()
    ) -> None:
        """`path_flags` tell hipcc how to spell paths in what it compiles."""
        self._build, self._plan, self._toolchain = build, plan, toolchain
        self._path_flags = path_flags
        self._texts = placeholder_texts(build.file, toolchain)
        self._headers = plan.headers_of(build)
        framework = plan.framework_of(build)
        self._framework = framework.find() if framework else None
        self.adaptations: list[str] = []
        own = self._section("HIPCC_OPTIONS") + self._section(toolchain.options_section)
        defaults = self._framework.compile_flags if self._framework else []
        usages = (plan.request.project.usages.get(each.consumer) for each in build.cmake_targets)
        self._targets = TargetFlags(list(filter(None, usages)))
        words = own
        if build.directive.kind != "BUILD":
            defaults, words = [], [expand(w.text, self._texts) for w in build.directive.words[1:]]
        least = self._targets.least_standards()
        self._shared = shared_flags(build, plan, toolchain, defaults, words, least)
        self._own_macros = set(defined_by([*self._shared.flags, *words]))
        self.adaptations += self._shared.notes
        self._options = self._adapted([*self._shared.flags, *own])
        self._standard = self._adapted(self._shared.standard)

    def compile(self, source: Path) -> list[str]:
        """Without its `-o`. Equal for every build that can share the object."""
        options = _without(self._options, ("-L", "-l", "-Xlinker"))
        options = [option for option in options if not _LINK_ONLY.fullmatch(option)]
        options += self._toolchain.language_flags(source)
        is_c = compiles_c([*options, str(source)])
        language = "C" if is_c else self._toolchain.cmake_language
        options = [*([] if is_c else self._standard), *self._of_targets(language), *options]
        paths = self._search_path([source], language)
        return [*self._hipcc(), *self._path_flags, *options, *paths, "-c", str(source)]

    def link(self, objects: Sequence[str]) -> list[str]:
        """Without its `-o`."""
        options = _without(self._options, ("-x", "-include"))
        libraries = self._adapted(self._link_options())
        # For nvcc, hipcc would drop these in silence.
        if any(word.startswith("-Wl,") for word in (*options, *libraries)):
            options, libraries = map(self._toolchain.from_cmake, (options, libraries))
        named = [*map(str, self._build.inputs), *options, *libraries, *self._targets.libraries()]
        if not {"-c", "-r"} & {*options, *libraries}:
            libraries += self._toolchain.from_cmake(self._targets.libraries())
        # A library or an object takes the framework from the program that it becomes part of.
        if self._framework and not {"-shared", "--shared", "-c", "-r"} & {*options, *libraries}:
            libraries += [f"-L{TOOLS}/lib", *self._framework.libraries(named)]
        return [*self._hipcc(), *self._toolchain.link_flags(), *objects, *options, *libraries]

    def shell_command(self) -> str:
        words = self._build.directive.words[1:]
        raw = [self._provided(word.text) or word.raw for word in words]
        values = {name: [text] for name, text in self._texts.items()}
        has_c = compiles_c([expand(word.text, self._texts) for word in words])
        shared, standard = self._shared, [] if has_c else self._standard
        language = "C" if has_c else self._toolchain.cmake_language
        paths = self._search_path(self._build.inputs, language)
        options = [*standard, *self._of_targets(language), *self._options]
        values["hc"] = [*self._hipcc("--genco" in raw), *paths, *options]
        if is_plain_call(self._build):  # A script may compile from any folder.
            values["hc"] += self._path_flags
        values["cc"] += self._for_host("C")
        values["cxx"] += [*self._for_host("CXX"), *shared.host_standard]
        libraries = self._targets.libraries()
        if any("%hc" in word for word in raw):
            raw, libraries = self._adapted(raw), self._toolchain.from_cmake(libraries)
        command = expand_for_shell(" ".join(raw), values)
        if libraries and is_plain_call(self._build) and _LINKS_NOTHING.isdisjoint(raw):
            return f"{command} {shlex.join(libraries)}"
        return command

    def _for_host(self, language: str) -> list[str]:
        return [
            *self._search_path(self._build.inputs, language),
            *self._toolchain.host_flags(),
            *self._targets.options(language, self._own_macros),
            *self._shared.definitions,
        ]

    def _of_targets(self, language: str) -> list[str]:
        return self._toolchain.from_cmake(self._targets.options(language, self._own_macros))

    def _hipcc(self, makes_code_object: bool = False) -> list[str]:
        return [str(self._toolchain.hipcc), *self._toolchain.hipcc_flags(makes_code_object)]

    def _section(self, name: str) -> list[str]:
        return [expand(value, self._texts) for value in self._build.directive.values(name)]

    def _adapted(self, words: list[str]) -> list[str]:
        adapted = self._toolchain.adapt(words, self._headers)
        self.adaptations += adapted.changes
        return adapted.words

    def _link_options(self) -> list[str]:
        words = self._section("LINK_OPTIONS")
        targets = {each.title for each in self._build.cmake_targets if each.is_library}
        return [
            f"-l{word}" if is_alone and _LIBRARY_NAME.fullmatch(word) else word
            for word, is_alone in zip(words, stand_alone(words), strict=True)
            if not (is_alone and word in targets)
        ]

    def _provided(self, word: str) -> str | None:
        path = expand(word, self._texts)
        source = provided_source(absolute(path), self._build.file) if path.startswith("/") else None
        return shlex.quote(str(source)) if source else None

    def _search_path(self, sources: Sequence[Path], language: str) -> list[str]:
        suite_dirs = self._build.file.suite.include_dirs
        # A tree's own test_common.cpp brings its header, wherever it lies.
        beside_common = [
            path.parent
            for path in self._build.inputs
            if path.name == common.SOURCE and path.parent != resources.COMMON
        ]
        folders = dict.fromkeys([*suite_dirs, *filter(os.path.isabs, beside_common)])
        ours = ["-isystem", str(resources.COMMON), "-isystem", str(resources.COMPAT)]
        theirs = [*(f"-I{folder}" for folder in folders), *self._targets.search_path(language)]
        return [*self._old_launch_bridge(sources), *theirs, *ours]

    def _old_launch_bridge(self, sources: Sequence[Path]) -> list[str]:
        """Only code that calls the old launch macro ever sees it."""
        files = self._plan.texts_behind(sources, self._build)
        forms = launch_forms([self._plan.sources.text(path) for path in files])
        if "macro" not in forms:
            return []
        both = ["-DHIT_BOTH_LAUNCH_FORMS"] if "function" in forms else []
        return [f"-I{resources.COMPAT / 'old_launch'}", *both]


def _without(words: list[str], flags_with_value: tuple[str, ...]) -> list[str]:
    kept, remaining = [], iter(words)
    for word in remaining:
        if word in flags_with_value:
            next(remaining, None)
        else:
            kept.append(word)
    return kept
