"""Learns from Make or Ninja how the project's targets are linked, and what they are made from.

Each target that tests use has a *consumer*, a program without code that cmake/HITProject.cmake
makes. CMake describes it only after the configure, so `check` or the next build plans again.
"""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from hit.files import write_if_changed
from hit.generate.build_tool import BuildTool
from hit.generate.project import FROM_CMAKE, GENERATION, LINK_LINES, text_in
from hit.plan.request import CMakeTarget

_MARK = re.compile(r"--hit-consumer=(hit\.uses\.\w+)")
_WORD_OF_MAKE = re.compile(r"(?:\\.|[^\s\\])+")
_NO_PROJECT = "error: CMake targets exist only under a project's 'check', and not under 'hit run'"


def gate_command(target: CMakeTarget) -> str:
    """Fails if the target did. It reads the target's sources, and so goes stale with them."""
    if not target.consumer:
        return f"echo {shlex.quote(_NO_PROJECT)}; false"
    base = f"{FROM_CMAKE}/{target.consumer}"
    return (
        f"if test -e {base}.failed; then cat {base}.failed; false; "
        f"else xargs -0r cat <{base}.sources >/dev/null; fi"
    )


def build_consumers(root: Path, consumers: Sequence[str], jobs: int) -> None:
    """A failure is left for the gate, so that it fails only the tests that use the target."""
    for name, log in BuildTool(root).failures_among(consumers, jobs).items():
        write_if_changed(root / FROM_CMAKE / f"{name}.failed", log)


def note_built(root: Path, consumer: str) -> None:
    tool, folder = BuildTool(root), root / FROM_CMAKE
    used = _used_by_ninja(tool, consumer) if tool.is_ninja else _used_by_make(root, consumer)
    # Both tools name what they make by relative paths.
    named = {path for path in used if path.startswith("/") and "/CMakeFiles/" not in path}
    sources = sorted(filter(os.path.isfile, named))
    sources += sorted(f"{FROM_CMAKE}/{each.name}" for each in folder.glob(f"{consumer}.*.txt"))
    write_if_changed(folder / f"{consumer}.sources", "".join(f"{path}\0" for path in sources))
    (folder / f"{consumer}.failed").unlink(missing_ok=True)


def collect_link_lines(root: Path) -> None:
    """No generator expression gives a link line, and CMake 3.25's file API needs a second run."""
    generation = text_in(root / GENERATION)
    if generation == json.loads(text_in(root / LINK_LINES) or "{}").get("generation", ""):
        return
    lines: dict[str, list[str]] = {}
    for command in _commands(BuildTool(root), generation.split()[1:]):
        if mark := _MARK.search(command):
            rest = shlex.split(command[mark.end() :].partition("\n")[0])
            words = [word.replace("\\$", "$") for word in takewhile("&&".__ne__, rest)]
            del words[words.index("-o") : words.index("-o") + 2]
            lines.setdefault(mark[1], words)
    write_if_changed(root / LINK_LINES, json.dumps({"generation": generation, "lines": lines}))


def _commands(tool: BuildTool, consumers: list[str]) -> list[str]:
    if tool.is_ninja and consumers:
        return tool.ask_ninja("commands", consumers).splitlines()
    return [text_in(tool.root / f"CMakeFiles/{name}.dir/link.txt") for name in consumers]


def _used_by_ninja(tool: BuildTool, consumer: str) -> list[str]:
    nodes = re.findall(r'^"\w+" \[label="(.*)"\]$', tool.ask_ninja("graph", [consumer]), re.M)
    objects = [node for node in nodes if node.endswith(".o")]
    headers = tool.ask_ninja("deps", objects) if objects else ""
    return [*nodes, *re.findall(r"^    (.*)", headers, re.M)]


def _used_by_make(root: Path, consumer: str) -> Iterator[str]:
    order: dict[str, list[str]] = {}
    for target, before in _rules_in(root / "CMakeFiles/Makefile2"):
        order.setdefault(target, []).extend(before)
    pending = [f"CMakeFiles/{consumer}.dir/all"]
    for folder in pending:
        pending += [each for each in order.pop(folder, []) if each.endswith(".dir/all")]
    for folder in set(pending):
        rules = list(_rules_in((root / folder).with_name("build.make")))
        for target in {target for target, _ in rules if target.endswith(".o")}:
            rules += _rules_in(root / f"{target}.d")
        yield from (path for _, before in rules for path in before)


def _rules_in(makefile: Path) -> Iterator[tuple[str, list[str]]]:
    for line in text_in(makefile).replace("\\\n", " ").splitlines():
        target, _, rest = line.partition(": ")
        if rest and not line.startswith(("\t", "#")):
            yield _unescaped(target.strip()), list(map(_unescaped, _WORD_OF_MAKE.findall(rest)))


def _unescaped(word: str) -> str:
    return re.sub(r"\\(.)", r"\1", word).replace("$$", "$").replace("$(EQUALS)", "=")
