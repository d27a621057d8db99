"""Turns a plain test into a Catch2 one, where that is mechanical."""

import re
from collections.abc import Iterator

from hit.port.blocks import Blocks, has_block, new_block
from hit.port.catch2_main import main_as_case
from hit.port.catch2_obstacles import check_code, check_file, refuse
from hit.port.directives import delete_word
from hit.port.findings import Edit, insert, replace
from hit.port.programs import main_of
from hit.port.project import Project, Source
from hit.scan import common, language
from hit.scan.code import Code, Function
from hit.scan.directives import Directive

_EXPECT_EXIT = re.compile(r"[ \t]*EXPECT_EXIT[ \t]+$")
_TOO_OLD_FOR_CATCH2 = re.compile(r"--?std=(?:c|gnu)\+\+(?:11|0x)")
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=", "!", "")
_STATEMENTS = {"failed", "HIPCHECK_API", "HIP_PRINT_STATUS"}
_BEFORE_A_STATEMENT = (";", "{", "}", ")", ":", "else")
_OPERATOR_WORDS = {"and", "or", "xor", "bitand", "bitor", "not_eq"}


def to_catch2_test(source: Source, project: Project, blocks: Blocks) -> list[Edit]:
    """Raises NotMechanical where it would take a person."""
    main = main_of(source)
    assert main
    check_file(source, main, project, blocks)
    check_code(source, main)
    if has_block(source):
        build, test = _build_and_test(source, main)
        needs_passed = test is not None and "EXPECT_EXIT" not in test.sections
        block = list(_edited_block(source, build, test))
    else:
        needs_passed = blocks.prints_passed(source)
        block = [_new_block(source, blocks)]
    case = main_as_case(source, main, needs_passed)
    return [*block, *_includes(source), *case, *_checks(source.code)]


def _build_and_test(source: Source, main: Function) -> tuple[Directive, Directive | None]:
    directives = source.parsed.directives
    start = source.code.tokens[main.name].start
    own = [each for each in directives if _compiles(each, source)]
    tests = [each for each in directives if each.kind in language.TESTS]
    if source.parsed.errors or len(own) != 1 or own[0].kind != "BUILD":
        refuse(
            source, start, "its block does not build it with one BUILD", "port the block by hand"
        )
    if "EXPECT_ERROR" in own[0].sections:
        refuse(source, start, "it is meant not to compile", "leave it as it is")
    for test in tests:
        offset = source.offset(test.place)
        if len(tests) > 1 or len(test.words) > 1:
            advice = "make each TEST line a case, a SECTION or a GENERATE"
            refuse(source, offset, "its tests have arguments or names", advice)
        if (
            test.values("EXPECT_EXIT") not in ([], ["0"])
            or test.words[0].text != own[0].words[0].text
        ):
            refuse(
                source, offset, "its test expects something else than success", "leave it as it is"
            )
    return own[0], next(iter(tests), None)


def _compiles(directive: Directive, source: Source) -> bool:
    names = ("%s", source.path.name, f"%t{source.path.suffix}")
    return any(word.text.rpartition("/")[2] in names for word in directive.words[1:])


def _new_block(source: Source, blocks: Blocks) -> Edit:
    target, sources = blocks.target_for(source), blocks.sources_for(source)
    if all(each.endswith(common.SOURCE) for each in sources):
        sources = []
    build = " ".join(["BUILD:", target, "%s", *sources, *blocks.sections_for(source)])
    return new_block(source, [build, f"TEST_CASES: {target}"])


def _edited_block(source: Source, build: Directive, test: Directive | None) -> Iterator[Edit]:
    target, *sources = build.words
    for word in sources:
        start = source.offset(word.place)
        if word.text.rpartition("/")[2] in (source.path.name, f"%t{source.path.suffix}"):
            yield Edit(start, start + len(word.raw), "%s")
        elif word.text.endswith(common.SOURCE) and len(sources) == 2:
            yield delete_word(source, word)

    for word in (word for section in build.sections.values() for word in section):
        if _TOO_OLD_FOR_CATCH2.fullmatch(word.raw):
            stop = source.offset(word.place) + len(word.raw)
            yield Edit(stop - 2, stop, "14")

    if test is None:
        start = source.offset(build.place)
        leader = source.text[start - build.place.column + 1 : start]
        if leader.strip(" \t") not in ("", "*", "//"):
            leader = " * " if "/*" in leader else "// "
        yield insert(start, f"TEST_CASES: {target.raw}{source.newline}{leader}")
        return
    start = source.offset(test.place)
    yield Edit(start, start + len(test.spelling), "TEST_CASES")
    for status in test.sections.get("EXPECT_EXIT", []):
        start = source.offset(status.place)
        heading = _EXPECT_EXIT.search(source.text, start - status.place.column + 1, start)
        if not heading:
            refuse(source, start, "EXPECT_EXIT spans two lines", "delete it")
        yield Edit(heading.start(), start + len(status.raw), "")


def _includes(source: Source) -> Iterator[Edit]:
    code = source.code
    headers = ["hip_test_common.hh"]
    old = [each for each in source.includes if common.is_test_common(each.name)]
    if old:
        headers += ["hip_test_checkers.hh"] * any(map(code.find, common.CHECKERS))
        headers += ["hip_test_kernels.hh"] * any(map(code.find, common.KERNELS))
    text = f"{source.newline}#include ".join(f"<{header}>" for header in headers)
    for name, start, _ in old:
        yield Edit(start - 1, start + len(name) + 1, text)
    if not old:
        yield insert(_first_ordinary_token(code), f"#include {text}{source.newline}")


def _first_ordinary_token(code: Code) -> int:
    """Ahead of the test's own macros, which could break Catch2, but after those for libraries."""
    index = 0
    while (line := code.line_of[index]) and line.macro.startswith(("_", "NDEBUG", "HIP_API")):
        index = line.stop
    return code.tokens[index].start


def _checks(code: Code) -> Iterator[Edit]:
    if "HIPCHECK" not in code.macros:
        yield from (replace(code, call, "HIP_CHECK") for call in code.calls("HIPCHECK"))
    for call in code.calls("HIPASSERT") if "HIPASSERT" not in code.macros else []:
        closer = code.partner[call + 1]
        # A macro's parameter may bring any operator.
        is_simple = not code.line_of[call] and _is_one_comparison(code, range(call + 2, closer))
        semicolon = "" if code.word(closer + 1) == ";" or code.line_of[call] else ";"
        yield replace(code, call, "REQUIRE")
        if not is_simple:
            yield insert(code.tokens[call + 1].end, "(")
        if semicolon or not is_simple:
            yield replace(code, closer, ")" * (1 + (not is_simple)) + semicolon)
    for call in code.calls("failed") if "failed" not in code.macros else []:
        message = code.tokens[call + 2]
        is_plain = message.kind == "string" and "%" not in message.text
        if is_plain and code.partner[call + 1] == call + 3:
            yield replace(code, call, "FAIL")
    # The old header's macros needed no semicolon.
    for name in sorted(_STATEMENTS - code.macros):
        for call in code.calls(name):
            closer = code.partner[call + 1]
            is_unended = code.word(closer + 1) in ("}", "#") or code.is_name(closer + 1)
            if is_unended and not code.line_of[call] and code.before(call) in _BEFORE_A_STATEMENT:
                yield insert(code.tokens[closer].end, ";")


def _is_one_comparison(code: Code, condition: range) -> bool:
    """Catch2 takes such a condition apart to show its values, and rejects any other."""
    words = [code.word(index) for index in code.top_level(condition)]
    operators = "".join(word if word in "=!<>&|^?," else " " for word in words).split()
    is_one = len(operators) <= 1 and "".join(operators) in _COMPARISONS
    return is_one and _OPERATOR_WORDS.isdisjoint(words)
