"""Scans what a request names, and makes its plan."""

import posixpath
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from hit.errors import HitError
from hit.frameworks import GOOGLETEST
from hit.plan.builds import BuildGraph
from hit.plan.cmake_targets import TargetFinder
from hit.plan.companions import attach_companions
from hit.plan.model import Plan, Test, TestFile
from hit.plan.request import Request, Suite
from hit.plan.settings import apply_settings
from hit.plan.sweeps import expand_sweeps
from hit.plan.tests import make_names_distinct, test_for_malformed, tests_by_exit_status, tests_of
from hit.scan import common, language
from hit.scan.cases import Cases
from hit.scan.diagnostics import Diagnostic, Place
from hit.scan.directives import Directive, ParsedFile
from hit.scan.discovery import Tree, lost_tests, walk
from hit.scan.words import Word


def make_plan(request: Request, platform: str) -> Plan:
    plan = Plan(request, platform)
    scanned: set[tuple[Path, str]] = set()
    named_below: dict[Path, list[Path]] = defaultdict(list)
    for path in sorted(request.named_files):
        for folder in path.parents:
            named_below[folder].append(path)
    for suite in request.suites:
        for file in _scan(suite, named_below[suite.folder], plan):
            # Overlapping calls in one CMake project name the same file twice.
            if (file.path, file.target_folder) not in scanned and not request.leaves_out(file.path):
                scanned.add((file.path, file.target_folder))
                plan.files.append(file)

    _check_linked_labels(plan)
    apply_settings(plan)
    expand_sweeps(plan.files, platform)
    finder = TargetFinder(request)
    graph = BuildGraph(plan.files, platform, finder)
    graph.reject_outputs_among(request.project.programs)
    plan.questions = finder.questions
    tests = {file: list(tests_of(file, graph, platform)) for file in plan.files}
    for file in plan.files:
        if file.path in request.named_files and not tests[file]:
            tests[file] = tests_by_exit_status(file, graph)
            for test in tests[file]:
                if test.build and plan.lists_cases(test.build):
                    test.cases, test.expected_exit = Cases(), None
    builds = graph.sound_builds()
    plan.builds = [build for build in builds if "EXPECT_ERROR" not in build.directive.sections]

    for file in plan.files:
        for test in tests[file]:
            if test.build and test.build.file.is_malformed and not file.is_malformed:
                hint = f"mend {test.build.file.parsed.errors[0].place}"
                message = f"it needs {test.build.name}, whose file is malformed"
                file.parsed.diagnostics.append(Diagnostic(test.place, message, hint))
        if file.is_malformed and all(test.excluded_because for test in tests[file]):
            tests[file].append(test_for_malformed(file))
    plan.tests = make_names_distinct([test for file in plan.files for test in tests[file]])
    for test in plan.tests:
        if test.cases and test.build:
            # Its header may lie behind a -I or a CMake target, where we don't look.
            if not plan.framework_of(test.build) and GOOGLETEST.lists_cases(
                plan.texts_of(test.build)
            ):
                test.build.framework = GOOGLETEST
            test.framework = plan.framework_of(test.build) or test.framework
            test.cases = test.framework.cases_in(plan.texts_of(test.build))
    attach_companions(plan, graph)
    if request.testing_tool:
        programs = [test for test in plan.tests if test.program]
        plan.tests += [_twin_under(request.testing_tool, test) for test in programs]
    return plan


def _check_linked_labels(plan: Plan) -> None:
    for label, _ in plan.request.project.linked:
        labels = dict.fromkeys(suite.label for suite in plan.request.suites)
        folders = {*labels, *(file.target_folder for file in plan.files)}
        if not any(f"{folder}/".startswith(f"{label}/") for folder in folders):
            hint = f"give a label, or a folder below one; the labels are {', '.join(labels)}"
            raise HitError(f"hit_link_libraries: no tests are named '{label}/...'", hint)


def _twin_under(tool: tuple[str, ...], test: Test) -> Test:
    """A tool adds output of its own, so only the test itself is held against a file."""
    return replace(test, name=f"{test.name}.prof", tool=tool, expected_stdout="")


def _scan(suite: Suite, named_below: list[Path], plan: Plan) -> list[TestFile]:
    request = plan.request
    if suite.folder.resolve() == request.build_root.resolve():
        raise HitError(
            f"cannot build in the source folder {suite.folder}", "choose another with -B"
        )
    if suite.files is None:
        tree = walk(suite.folder, recursive=suite.recursive, build_root=request.build_root)
    else:
        tree = Tree(list(suite.files))
    plan.folders += tree.folders
    plan.passed_over += [e for e in lost_tests(tree) if not request.leaves_out(e.place.file)]
    named = [file for file in named_below if suite.recursive or file.parent == suite.folder]

    parsed_files = [ParsedFile(each.place.file, [], [each]) for each in tree.problems]
    for path in dict.fromkeys([*tree.files, *named]):
        parsed = plan.sources.parse(path)
        if path in request.named_files and not parsed.errors:
            _add_default_build(parsed, suite, plan)
        if parsed.directives and "\n" in str(path):
            problem = Diagnostic(Place(path), "this path holds a line break", "rename it")
            parsed = ParsedFile(path, [], [problem])
        if parsed.directives or parsed.diagnostics:
            parsed_files.append(parsed)
    return [_test_file(parsed, suite, request.build_root) for parsed in parsed_files]


def _test_file(parsed: ParsedFile, suite: Suite, build_root: Path) -> TestFile:
    path = parsed.path
    below = path.parent.relative_to(suite.folder) if suite.folder in path.parents else ""
    target_folder = posixpath.normpath(posixpath.join(suite.label, below))
    placeholders = {
        "s": path.name,
        "t": path.stem,
        "S": str(path.parent),
        "T": target_folder,
        "B": str(build_root),
    }
    return TestFile(parsed, suite, target_folder, placeholders)


def _add_default_build(parsed: ParsedFile, suite: Suite, plan: Plan) -> None:
    """A named file with no block is built alone, with the parts of test_common that it uses."""
    if any(each.kind in language.BUILDS + language.TESTS for each in parsed.directives):
        return
    files = plan.sources.with_headers([parsed.path], suite.include_dirs)
    headers = {Path(name).name for file in files for name in plan.sources.included_names(file)}
    companions = [source for name, source in common.SOURCE_OF_HEADER.items() if name in headers]
    place = Place(parsed.path)
    words = [Word(text, text, place) for text in ("%t", "%s", *companions)]
    parsed.directives.append(Directive("BUILD", "BUILD", place, words, {}))
