"""What passes between a CMake project and us."""

import json
import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.files import absolute, write_if_changed
from hit.generate.quoting import bracket
from hit.plan.request import CMakeTarget, ProjectFacts, Request, Suite, Usage, checked_label
from hit.scan.discovery import enclosing_suite

FROM_CMAKE = ".hit/cmake"
GENERATION = f"{FROM_CMAKE}/generation"
"""Each configure writes a new word there, and then the names of its consumers."""
YEARS = ("98", "11", "14", "17", "20", "23", "26")
"""Those of C++'s standards, as CMake names them."""
LINK_LINES = f"{FROM_CMAKE}/links.json"
_LANGUAGES = ("CXX", "HIP", "CUDA", "C", "NONE", "")
_REQUEST = ".hit/request.txt"


@dataclass
class ProjectRequest:
    """The `hit_add_*` calls and the settings of a user's project."""

    request: Request
    settings: dict[str, str] = field(default_factory=dict)


def is_project_build(build_root: Path) -> bool:
    return (build_root / _REQUEST).is_file()


def read_project_request(build_root: Path) -> ProjectRequest:
    """cmake/HIT.cmake writes the file: a key and a value a line, and a blank line after a call."""
    if not is_project_build(build_root):
        raise HitError(f"{build_root} is not the build folder of a project that uses HIT.cmake")
    text = os.fsdecode((build_root / _REQUEST).read_bytes())
    *calls, settings = map(_fields, text.split("\n\n"))
    project = ProjectRequest(Request(build_root), {key: each[0] for key, each in settings.items()})
    project.request.suites = [_suite(call) for call in calls]
    source_root = project.settings["source-root"]
    left_out = (absolute(Path(source_root, path)) for path in settings.get("leave-out", []))
    project.request.left_out = tuple(left_out)
    if tool := project.settings.get("testing-tool"):
        project.request.testing_tool = (*tool.split(";"), source_root, str(build_root))
    project.request.project = _facts(build_root)
    project.request.project.has_other_tests = "other-tests" in settings
    programs = settings.get("program", [])
    project.request.project.programs = [os.path.relpath(each, build_root) for each in programs]
    return project


def ask_cmake(build_root: Path, questions: set[tuple[str, str]]) -> None:
    """CMake watches the file, and answers in its next run."""
    path = build_root / FROM_CMAKE / "questions.txt"
    lines = {*text_in(path).splitlines(), *map(" ".join, questions)}
    write_if_changed(path, "".join(f"{line}\n" for line in sorted(lines)))


def text_in(path: Path) -> str:
    """Empty if the file is missing."""
    return os.fsdecode(path.read_bytes()) if path.is_file() else ""


def write_own_project(build_root: Path) -> Path:
    """The tiny project of `hit run`, which has scanned already. Returns its source folder."""
    folder = build_root / ".hit/project"
    lines = [
        "cmake_minimum_required(VERSION 3.25)",
        "project(hit_run LANGUAGES NONE)",
        "enable_testing()",
        f"include({bracket(resources.CMAKE / 'HITTargets.cmake')})",
        "_hit_load_plan()",
    ]
    write_if_changed(folder / "CMakeLists.txt", "\n".join(lines) + "\n")
    return folder


def _facts(build_root: Path) -> ProjectFacts:
    """cmake/HITProject.cmake writes the answers and the properties."""
    folder, links = build_root / FROM_CMAKE, json.loads(text_in(build_root / LINK_LINES) or "{}")
    facts = ProjectFacts(generation=links.get("generation", ""))
    for line in filter(None, text_in(folder / "answers.txt").split("\n")):
        kind, consumer, scope, name = line.split(" ", 3)
        if kind == "suite":
            label, _, title = name.partition("\t")
            facts.linked.append((checked_label(label), CMakeTarget(title, consumer)))
        else:
            target = CMakeTarget(name, consumer, is_library=kind != "other")
            facts.answers[scope, name] = None if kind == "none" else target
    for consumer, words in links.get("lines", {}).items():
        files = {each: folder / f"{consumer}.{each}.txt" for each in _LANGUAGES}
        properties = {each: _fields(text_in(file)) for each, file in files.items() if file.exists()}
        facts.usages[consumer] = Usage(properties, words)
    return facts


def _fields(paragraph: str) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for line in paragraph.split("\n"):
        key, _, value = line.partition(" ")
        if value:
            fields.setdefault(key, []).append(value)
    return fields


def _standard(call: dict[str, list[str]], language: str) -> str:
    standard = call.get(f"standard-{language}", [""])[0]
    if standard and (year := standard.partition("++")[2]) not in YEARS:
        raise HitError(f"CMAKE_{language}_STANDARD is '{year}'", f"choose from {', '.join(YEARS)}")
    return standard


def _suite(call: dict[str, list[str]]) -> Suite:
    folder = absolute(call["folder"][0])
    if not folder.is_dir():
        raise HitError(f"{folder}: no such folder")
    kind = call["kind"][0]
    files = tuple(absolute(folder / name) for name in call.get("file", []))
    given = (absolute(folder / each) for each in call.get("include", []))
    include_dirs = (*given, enclosing_suite(folder) or folder, folder)
    try:
        flags = [flag for text in call.get("flags", []) for flag in shlex.split(text)]
    except ValueError as error:
        raise HitError(f"HIP_HIPCC_FLAGS: {error}", "write them as for a shell") from None
    flags += [f"-D{definition}" for definition in call.get("define", [])]
    configuration = call["configuration"][0]
    return Suite(
        folder,
        checked_label(call["label"][0]),
        tuple(dict.fromkeys(include_dirs)),
        recursive=kind == "recursive",
        files=files if kind == "files" else None,
        flags=tuple(flags),
        configuration="" if configuration == "default" else configuration,
        parent_target=call.get("parent", [""])[0],
        scope=call.get("scope", [""])[0],
        hip_standard=_standard(call, "HIP") or _standard(call, "CXX"),
        cxx_standard=_standard(call, "CXX"),
    )
