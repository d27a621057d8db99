"""Turns TEST directives into named tests."""

import hashlib
import os
import posixpath
from collections import Counter
from collections.abc import Iterator

from hit.plan.builds import BuildGraph, failing, path_in_target_folder
from hit.plan.exclusions import exclusion
from hit.plan.model import Test, TestFile
from hit.plan.placeholders import expand
from hit.scan import language
from hit.scan.cases import Cases
from hit.scan.diagnostics import Place, SourceError
from hit.scan.directives import Directive
from hit.scan.patterns import compiled


def tests_of(file: TestFile, graph: BuildGraph, platform: str) -> Iterator[Test]:
    for directive in file.parsed.directives:
        with failing(file):
            if directive.kind in language.TESTS:
                test = _named_test(file, directive)
                _apply_sections(test, directive, platform)
                yield test
                _find_program(test, directive, graph)
            elif "EXPECT_ERROR" in directive.sections:
                target = path_in_target_folder(file, directive.words[0])
                yield Test(
                    f"{target}.tst",
                    file,
                    directive.place,
                    graph.find(target),
                    excluded_because=exclusion(directive, platform),
                    expected_output=list(map(compiled, directive.values("EXPECT_ERROR"))),
                    expects_compile_error=True,
                )


def tests_by_exit_status(file: TestFile, graph: BuildGraph) -> list[Test]:
    """For a named file with no TEST line: runs the program that it is about."""
    own_program = posixpath.join(file.target_folder, file.placeholders["t"])
    builds = graph.builds_of(file)
    programs = [build for build in builds if build.output == own_program] or [
        build for build in builds if build.directive.kind == "BUILD"
    ]
    if not builds and own_program in graph.exclusions:
        reason = graph.exclusions[own_program]
        return [Test(f"{own_program}.tst", file, Place(file.path), excluded_because=reason)]
    return [
        Test(f"{b.output}.tst", file, b.directive.place, b, b.output or "", expected_exit=0)
        for b in programs
    ]


def test_for_malformed(file: TestFile) -> Test:
    """Stands for a file whose faults leave it with no test to fail."""
    name = posixpath.join(file.target_folder, file.placeholders["t"])
    return Test(f"{name}.tst", file, file.parsed.errors[0].place)


def make_names_distinct(tests: list[Test]) -> list[Test]:
    """A name's suffix comes from the test's own command, so other tests never change it."""
    counts = Counter(test.name for test in tests if not test.excluded_because)
    kept: dict[str, Test] = {}
    repeats: Counter[str] = Counter()
    for test in tests:
        if test.excluded_because:
            if test.name not in counts:
                kept.setdefault(test.name, test)
            continue
        if counts[test.name] > 1:
            stdin = [f"<{test.stdin}"] if test.stdin else []
            identity = "\0".join([test.program, *test.arguments, *test.environment, *stdin])
            digest = hashlib.sha256(os.fsencode(identity)).hexdigest()[:6]
            stem = f"{test.name.removesuffix('.tst')}-{digest}"
            repeats[stem] += 1
            test.name = f"{stem}.tst" if repeats[stem] == 1 else f"{stem}-{repeats[stem]}.tst"
        kept[test.name] = test
    return list(kept.values())


def _named_test(file: TestFile, directive: Directive) -> Test:
    # Only the placeholders that are the same on every machine go into names.
    stable = {key: file.placeholders[key] for key in ("s", "t")}
    target, *others = directive.named_by or directive.words
    if directive.kind == "TEST_NAMED":
        name = f"{file.target_folder}/{expand(others[0].text, stable)}"
    else:
        name = path_in_target_folder(file, target)
        name += "".join("".join(expand(word.text, stable).split()) for word in others)
    program = path_in_target_folder(file, directive.words[0])
    texts = directive.words[language.DIRECTIVES[directive.kind].required_words :]
    return Test(
        f"{name}.tst",
        file,
        directive.place,
        program=program,
        arguments=[word.text for word in texts],
    )


def _find_program(test: Test, directive: Directive, graph: BuildGraph) -> None:
    target = directive.words[0]
    in_build_root = posixpath.normpath(expand(target.text, test.file.placeholders))
    for path in (test.program, in_build_root):
        if build := graph.find(path):
            if "EXPECT_ERROR" in build.directive.sections:
                message = f"'{target.text}' is expected not to compile, so it cannot run"
                raise SourceError(target.place, message, "delete this line")
            test.build, test.program = build, build.output or test.program
            return
        if path in graph.exclusions:
            test.excluded_because = test.excluded_because or graph.exclusions[path]
            return
    # In a malformed file, the faulty line is likely the missing build.
    if not test.excluded_because and not test.file.is_malformed:
        message = f"nothing builds '{posixpath.basename(test.program)}'"
        raise SourceError(target.place, message, graph.hint_for_unknown(test.program))


def _apply_sections(test: Test, directive: Directive, platform: str) -> None:
    test.excluded_because = exclusion(directive, platform)
    test.cases = Cases() if directive.kind == "TEST_CASES" else None
    test.exclusive = "EXCLUSIVE" in directive.sections
    test.labels = directive.values("LABELS")
    test.environment = directive.values("ENV")
    test.expected_output = list(map(compiled, directive.values("EXPECT_OUTPUT")))
    test.gpus = next(map(int, directive.values("GPUS")), None)
    test.timeout = next(map(float, directive.values("TIMEOUT")), None)
    test.expected_exit = next(map(int, directive.values("EXPECT_EXIT")), None)
    test.stdin = next(iter(directive.values("STDIN")), "")
    for word in directive.sections.get("EXPECT_STDOUT", []):
        path = test.file.data_file(word.text)
        if path == test.file.path:
            raise SourceError(word.place, f"--bless would overwrite {path.name}", "name it %t.out")
        test.expected_stdout, test.expected_exit = word.text, test.expected_exit or 0
    known = directive.values("XFAIL")
    for where, reason in zip(known[::2], known[1::2], strict=True):
        names = {language.PLATFORMS[name] for name in where.lower().split(",") if name}
        if names & {"all", platform}:
            test.known_failure = reason
