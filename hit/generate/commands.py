"""Spells out the compiler commands of a build, for one toolchain."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from hit import resources
from hit.files import absolute
from hit.generate.shared_flags import compiles_c, shared_flags
from hit.plan.builds import provided_source
from hit.plan.model import Build, Plan, TestFile
from hit.plan.placeholders import expand, expand_for_shell
from hit.platforms.toolchain import Toolchain
from hit.scan import common
from hit.scan.launches import launch_forms

TOOLS = ".hit/tools"
_LINK_ONLY = re.compile(r"-[lL].+|-Wl,.+|[^-].*\.(?:o|a|so)")
_LIBRARY_NAME = re.compile(r"[A-Za-z_][\w+-]*")
_TAKES_A_VALUE = {"-L", "-l", "-Xlinker", "-Xcompiler", "-rpath", "-u", "-z", "-T", "-e", "-arch"}


def placeholder_texts(file: TestFile, toolchain: Toolchain) -> dict[str, str]:
    return {
        **file.placeholders,
        "hc": str(toolchain.hipcc),
        "cc": "cc",
        "cxx": "c++",
        "hip-path": str(toolchain.prefix),
        "rocm-path": str(toolchain.rocm_path),
    }


class Commands:
    """The compile, link and shell commands of one build."""

    def __init__(self, build: Build, plan: Plan, toolchain: Toolchain) -> None:
        self._build, self._plan, self._toolchain = build, plan, toolchain
        self._texts = placeholder_texts(build.file, toolchain)
        self._headers = plan.headers_of(build)
        framework = plan.framework_of(build)
        self._framework = framework.find() if framework else None
        self.adaptations: list[str] = []
        own = self._section("HIPCC_OPTIONS") + self._section(toolchain.options_section)
        defaults = self._framework.compile_flags if self._framework else []
        if build.directive.kind == "BUILD":
            self._shared = shared_flags(build, plan, toolchain, defaults, own)
        else:
            words = [expand(word.text, self._texts) for word in build.directive.words[1:]]
            self._shared = shared_flags(build, plan, toolchain, [], words)
        self.adaptations += self._shared.notes
        self._options = self._adapted([*self._shared.flags, *own])
        self._standard = self._adapted(self._shared.standard)

    def compile(self, source: Path) -> list[str]:
        """Without its `-o`. Equal for every build that can share the object."""
        options = _without(self._options, ("-L", "-l", "-Xlinker"))
        options = [option for option in options if not _LINK_ONLY.fullmatch(option)]
        options += self._toolchain.language_flags(source)
        if not compiles_c([*options, str(source)]):
            options = [*self._standard, *options]
        return [*self._hipcc(), *options, *self._search_path([source]), "-c", str(source)]

    def link(self, objects: Sequence[str]) -> list[str]:
        """Without its `-o`."""
        options = _without(self._options, ("-x", "-include"))
        libraries = self._adapted(self._link_options())
        named = [*map(str, self._build.inputs), *options, *libraries]
        # A library or an object takes the framework from the program that it becomes part of.
        if self._framework and not {"-shared", "--shared", "-c", "-r"} & {*options, *libraries}:
            libraries += [f"-L{TOOLS}/lib", *self._framework.libraries(named)]
        return [*self._hipcc(), *self._toolchain.link_flags(), *objects, *options, *libraries]

    def shell_command(self) -> str:
        words = self._build.directive.words[1:]
        raw = [self._provided(word.text) or word.raw for word in words]
        paths = self._search_path(self._build.inputs)
        host = [*paths, *self._toolchain.host_flags()]
        values = {name: [text] for name, text in self._texts.items()}
        has_c = compiles_c([expand(word.text, self._texts) for word in words])
        shared, standard = self._shared, [] if has_c else self._standard
        values["hc"] = [*self._hipcc("--genco" in raw), *paths, *standard, *self._options]
        values["cc"] += [*host, *shared.definitions]
        values["cxx"] += [*host, *shared.definitions, *(shared.standard * shared.is_chosen)]
        if any("%hc" in word for word in raw):
            raw = self._adapted(raw)
        return expand_for_shell(" ".join(raw), values)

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
        return [
            f"-l{word}" if _LIBRARY_NAME.fullmatch(word) and before not in _TAKES_A_VALUE else word
            for before, word in zip(["", *words], words, strict=False)
        ]

    def _provided(self, word: str) -> str | None:
        path = expand(word, self._texts)
        source = provided_source(absolute(path), self._build.file) if path.startswith("/") else None
        return shlex.quote(str(source)) if source else None

    def _search_path(self, sources: Sequence[Path]) -> list[str]:
        suite_dirs = self._build.file.suite.include_dirs
        # A tree's own test_common.cpp brings its header, wherever it lies.
        beside_common = [
            path.parent
            for path in self._build.inputs
            if path.name == common.SOURCE and path.parent != resources.COMMON
        ]
        folders = dict.fromkeys([*suite_dirs, *filter(os.path.isabs, beside_common)])
        ours = ["-isystem", str(resources.COMMON), "-isystem", str(resources.COMPAT)]
        return [*self._old_launch_bridge(sources), *(f"-I{folder}" for folder in folders), *ours]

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
