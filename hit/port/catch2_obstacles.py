"""What keeps a plain test from becoming a Catch2 one without a person."""

import os
from collections.abc import Iterable, Iterator
from typing import NoReturn

from hit.port.blocks import Blocks
from hit.port.findings import Finding
from hit.port.programs import STARTS_CHILDREN, mains_of
from hit.port.project import Project, Source
from hit.port.scopes import functions_declaring, is_at_namespace_scope
from hit.scan.code import Code, Function
from hit.scan.common import ALSO_UNDER_CATCH2, NOT_UNDER_CATCH2, is_test_common
from hit.scan.discovery import SOURCE_SUFFIXES

_OTHER_THREADS = (
    *("thread", "jthread", "async", "pthread_create", "omp"),
    *("hipStreamAddCallback", "hipLaunchHostFunc", "hipGraphAddHostNode"),
)
_CATCH2_NAMES = ("FAIL", "FAIL_CHECK", "REQUIRE", "TEST_CASE", "HIP_CHECK")
_CATCH2_MACROS = ("CHECK", "INFO", "WARN", "SECTION", "GENERATE", "SUCCEED", "HIP_ASSERT")
FAILURES = ("1", "-1", "2", "EXIT_FAILURE")


class NotMechanical(Exception):
    """A test cannot become a Catch2 one without a person."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding


def refuse(source: Source, offset: int, cause: str, advice: str) -> NoReturn:
    raise NotMechanical(Finding(source, offset, f"not turned into a Catch2 test: {cause}", advice))


def refuse_any(source: Source, indices: Iterable[int], cause: str, advice: str) -> None:
    """In `cause`, {} stands for the token."""
    for index in indices:
        token = source.code.tokens[index]
        refuse(source, token.start, cause.format(token.text), advice)


def check_file(source: Source, main: Function, project: Project, blocks: Blocks) -> None:
    start = source.code.tokens[main.name].start
    if source.path.suffix == ".c":
        refuse(source, start, "it is C", "make it C++ first")
    if source.path.is_symlink():
        refuse(source, start, "it is a link", "port the file that it leads to")
    for other in (source.path.with_suffix(suffix) for suffix in SOURCE_SUFFIXES if suffix != ".c"):
        if other != source.path and os.path.lexists(other):
            refuse(source, start, f"{other.name} has the same name", "rename one of the two")
    if source in project.included or blocks.builders[source] - {source}:
        refuse(source, start, "another file builds or includes it", "port the two by hand")
    if len(mains_of(source)) > 1 or len(source.code.find("main")) > 1 or main.end == main.body:
        refuse(source, start, "main() is not one plain function", "make it one")
    for header in _own_headers(source, project):
        if any(is_test_common(name) for name, *_ in header.includes):
            cause = f"{header.path.name} includes test_common.h"
            refuse(source, start, cause, "port that header and its users by hand")
        try:
            _check_header(header, source)
        except NotMechanical as obstacle:
            message = f"{obstacle.finding.message}, in {header.path.name}"
            raise NotMechanical(Finding(source, start, message, obstacle.finding.advice)) from None


def _own_headers(source: Source, project: Project) -> list[Source]:
    """Those that stay, as test_common.h does not."""
    found, seen = [source], {source}
    for each in found:
        new = [header for header in project.headers_of(each) if header not in seen]
        seen.update(new)
        found += [header for header in new if not is_test_common(header.path.name)]
    return found[1:]


def _check_header(header: Source, includer: Source) -> None:
    _check_flow(header)
    if _includes_test_common(includer):
        passes = header.code.calls("passed")
        refuse_any(header, passes, "passed() is outside main()", "let main() alone decide")
        _check_vocabulary(header)


def _includes_test_common(source: Source) -> bool:
    return any(is_test_common(name) for name, *_ in source.includes)


def check_code(source: Source, main: Function) -> None:
    code = source.code
    parameters = range(main.name + 2, code.partner[main.name + 1])
    for name in sorted(set(code.words(parameters)) - {"int", "char", "const", "void"}):
        uses = code.find_between(name, main.body, main.end) if name.isidentifier() else []
        advice = "make each set of arguments a case, a SECTION or a GENERATE"
        refuse_any(source, uses, "it reads its command line (argv)", advice)
    _check_flow(source)
    for name in _with_macros_using(code, ("HIPASSERT", "HIPCHECK", "failed")):
        calls = [each for each in code.calls(name) if _is_beyond_catch2(code, each)]
        advice = "pass the result to the case, and check it there"
        refuse_any(source, calls, "it uses {} on the device or in a destructor", advice)
    if any(not main.body < each < main.end for each in code.calls("HIPASSERT")):
        cause = "{} runs before or after main(), where REQUIRE can't"
        refuse_any(source, _runs_outside_main(code), cause, "move that work into main()")
    for name in _CATCH2_NAMES:
        refuse_any(source, code.find(name), "it has its own {}", "rename it")
    for name in _CATCH2_MACROS:
        if not _replaces_that_of_catch2(source, name):
            refuse_any(source, code.calls(name), "it has its own {}", "rename it")
    if _includes_test_common(source):
        _check_vocabulary(source)


def _check_flow(source: Source) -> None:
    code = source.code
    for name in STARTS_CHILDREN:
        advice = "Catch2 does not see what fails in a child: check its exit status in the parent"
        refuse_any(source, code.calls(name), "it starts a child process with {}", advice)
    for name in _OTHER_THREADS:
        uses = [index for index in code.find(name) if _starts_thread(code, index)]
        advice = "check with HIP_CHECK_THREAD and REQUIRE_THREAD there"
        refuse_any(source, uses, "it runs code on other threads ({})", advice)
    for name in ("exit", "_exit", "_Exit", "quick_exit"):
        calls = [each for each in code.calls(name) if _argument(code, each) not in FAILURES]
        advice = "return from the case, or call HipTest::HIP_SKIP_TEST first"
        refuse_any(source, calls, "it may end the whole program with {}", advice)


def _with_macros_using(code: Code, names: tuple[str, ...]) -> list[str]:
    found = dict.fromkeys(names)
    for line in code.lines:
        if line.macro and not found.keys().isdisjoint(code.words(range(line.start, line.stop))):
            found[line.macro] = None
    return list(found)


def _runs_outside_main(code: Code) -> Iterator[int]:
    """Exit handlers, and the file's own functions and constructors that globals start with."""
    yield from code.calls("atexit")
    classes = {code.word(each + 1) for word in ("struct", "class") for each in code.find(word)}
    for name in dict.fromkeys(code.word(function.name) for function in code.functions):
        for index in code.find(name):
            if code.function_at(index) or code.line_of[index]:
                continue
            if name in classes:
                end = code.partner[index + 1] if code.word(index + 1) == "{" else index
                is_run = code.is_name(end + 1) and not code.function_at(end + 1)
            else:
                is_run = code.word(index + 1) == "(" and "=" in code.head_of(index)
            if is_run and is_at_namespace_scope(code, index):
                yield index


def _replaces_that_of_catch2(source: Source, name: str) -> bool:
    """Whether the test defines the macro after Catch2 will have, and without asking first."""
    code = source.code
    lines = [line for line in code.lines if line.macro == name]
    last = max((start for each, start, _ in source.includes if is_test_common(each)), default=0)
    asks = any(code.before(index) in ("ifndef", "defined", "(") for index in code.find(name))
    return bool(lines) and not asks and code.tokens[lines[0].start].start >= last


def _argument(code: Code, call: int) -> str:
    return "".join(code.words(range(call + 2, code.partner[call + 1])[:4]))


def _is_beyond_catch2(code: Code, index: int) -> bool:
    function = code.function_at(index)
    head = code.head_of(function.name) if function else []
    return not {"__global__", "__device__", "~"}.isdisjoint(head)


def _starts_thread(code: Code, index: int) -> bool:
    if code.word(index) == "omp":
        return code.before(index) == "pragma"
    is_ordinary_word = code.word(index) in ("thread", "jthread", "async")
    is_type = code.before(index) == "<" or code.is_name(index + 1)
    return not is_ordinary_word or code.qualifier(index) == "std" or is_type


def _check_vocabulary(source: Source) -> None:
    code = source.code
    cause, advice = "{} comes from test_common.h", "define it in the test"
    members = [index + 2 for index in code.find("HipTest") if code.word(index + 1) == "::"]
    refuse_any(
        source,
        (each for each in members if code.word(each) not in ALSO_UNDER_CATCH2),
        cause,
        advice,
    )
    for name in sorted(set(NOT_UNDER_CATCH2) - code.macros):
        scopes = functions_declaring(code, name)
        uses = (each for each in code.find(name) if code.before(each) not in (".", "->"))
        if None not in scopes:
            refuse_any(
                source, (e for e in uses if code.function_at(e) not in scopes), cause, advice
            )
