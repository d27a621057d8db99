"""Turns main() into a Catch2 case that fails wherever the program did."""

import re
from collections.abc import Iterator

from hit.port.catch2_obstacles import FAILURES, refuse_any
from hit.port.findings import Edit, delete, delete_with_line, insert, replace
from hit.port.programs import passed_strings
from hit.port.project import Source
from hit.scan.code import Code, Function

_SUCCESSES = ("0", "EXIT_SUCCESS")
_CONTROL = ("if", "for", "while", "switch", "catch", "constexpr")
_BEFORE_BLOCK = (";", "{", "}", ":", "else", "do", "try")


def main_as_case(source: Source, main: Function, needs_passed: bool) -> Iterator[Edit]:
    """`needs_passed` says that reaching the end of main() was not enough to pass."""
    code = source.code
    yield from _heading(source, main)
    own = list(_own_tokens(code, main))
    passes = set() if "passed" in code.macros else set(code.calls("passed"))
    advice = "let main() alone decide"
    refuse_any(source, sorted(passes - set(own)), "passed() is outside main()", advice)
    _refuse_hidden_returns(source, own)

    # The statements that end main() with success can simply go.
    end, is_passed_at_end = main.end, False
    last = _statement_ending_at(code, main, end)
    if code.word(last.start) == "return" and _value(code, last.start) in _SUCCESSES:
        yield from delete_with_line(code, last)
        end = last.start
        last = _statement_ending_at(code, main, end)
    if last.start in passes:
        yield from delete_with_line(code, last)
        end, is_passed_at_end = last.start, True
    if needs_passed and not passes:
        _refuse_conditional_word(source, main)

    for index in own:
        if index >= end:
            break
        if index in passes:
            yield replace(code, index, "return" if code.word(index + 3) == ";" else "return;")
            yield from (replace(code, each, "") for each in (index + 1, index + 2))
        elif code.word(index) == "return":
            yield from _return(source, index, needs_passed)
    if needs_passed and passes and not is_passed_at_end:
        yield _failure_at_end(source, main)


def _heading(source: Source, main: Function) -> Iterator[Edit]:
    code = source.code
    closer = code.partner[main.name + 1]
    is_plain = code.word(main.name - 1) == "int" and closer + 1 == main.body
    if not is_plain or code.before(main.name - 1) not in ("", ";", "}", ")"):
        refuse_any(source, [main.name], "main() has an unusual heading", "write int main()")
    name = re.sub(r"\W", "_", source.path.stem, flags=re.ASCII)
    yield from delete(code, range(main.name - 1, main.name))
    yield replace(code, main.name, "TEST_CASE")
    yield insert(code.tokens[main.name + 1].end, f'"Unit_{name}"')
    yield from delete(code, range(main.name + 2, closer))


def _own_tokens(code: Code, main: Function) -> Iterator[int]:
    """Those of main(), but not of its lambdas, its local classes or preprocessor lines."""
    index = main.body + 1
    while index < main.end:
        if code.word(index) == "{" and not code.line_of[index] and not _is_block(code, index):
            index = max(index, code.partner[index])
        elif not code.line_of[index]:
            yield index
        index += 1


def _is_block(code: Code, brace: int) -> bool:
    if code.before(brace) != ")":
        return code.before(brace) in _BEFORE_BLOCK
    word = code.before(code.partner[code.previous[brace]])
    return word in _CONTROL or word.isupper()


def _refuse_hidden_returns(source: Source, own: list[int]) -> None:
    code = source.code
    lines = (code.line_of[index] for index in code.find("return"))
    macros = {"HIPCHECK_RETURN_ONFAIL", *(line.macro for line in lines if line)}
    uses = (index for index in own if code.word(index) in macros)
    refuse_any(source, uses, "the macro {} returns from main()", "use HIP_CHECK or REQUIRE")


def _refuse_conditional_word(source: Source, main: Function) -> None:
    code = source.code
    can_jump = code.find_between("goto", main.body, main.end)
    for index in [] if can_jump else passed_strings(code):
        start = index
        while start > main.body and code.parent[start] != main.body:
            start = code.parent[start] if code.word(code.parent[start]) == "(" else main.body
        while start > main.body and code.before(start) not in (";", "{", "}"):
            start = code.previous[start]
        is_printed = code.word(start) in ("printf", "puts", "std", "cout")
        is_printed = is_printed and code.word(index - 1) in ("(", "<")
        if main.body < start < main.end and is_printed and not _is_under_if(code, main, index):
            return
    cause = "it prints PASSED on a condition, elsewhere or never"
    refuse_any(source, [main.name], cause, "REQUIRE that condition instead")


def _is_under_if(code: Code, main: Function, index: int) -> bool:
    keywords = [code.word(mark + 1) for mark in code.find_between("#", main.body, index)]
    return sum(each.startswith("if") for each in keywords) > keywords.count("endif")


def _statement_ending_at(code: Code, main: Function, end: int) -> range:
    """Empty unless it is one of main()'s own, whatever the preprocessor decides."""
    start = end - 1
    while start > main.body and (start == end - 1 or code.word(start) not in (";", "{", "}")):
        if code.line_of[start]:
            break
        start -= 1
    is_whole = code.word(start) in (";", "}") or start == main.body
    is_own = code.parent[start + 1] == main.body and not code.line_of[end - 1]
    return range(start + 1, end) if start >= main.body and is_whole and is_own else range(end, end)


def _semicolon_after(code: Code, index: int) -> int:
    steps = code.top_level(range(index + 1, len(code.tokens)))
    return next((each for each in steps if code.word(each) == ";"), index)


def _value(code: Code, keyword: int) -> str:
    return "".join(code.words(range(keyword + 1, _semicolon_after(code, keyword)))).strip("()")


def _return(source: Source, keyword: int, needs_passed: bool) -> Iterator[Edit]:
    code = source.code
    value, semicolon = _value(code, keyword), _semicolon_after(code, keyword)
    is_dead = code.words(range(keyword - 4, keyword)) == ["passed", "(", ")", ";"]
    is_dead = is_dead and code.before(keyword - 4) in (";", "{", "}")
    if value in FAILURES:
        yield replace(code, keyword, f'FAIL("main() returned {value}")')
    elif value in _SUCCESSES and (is_dead or not needs_passed):
        yield replace(code, keyword, "return")
    else:
        cause = f"main() may return {'early' if value in _SUCCESSES else 'a computed status'}"
        refuse_any(
            source, [keyword], cause, "say with REQUIRE, FAIL or HIP_SKIP_TEST what it means"
        )
    gap = range(code.tokens[keyword].end, code.tokens[keyword + 1].start)
    if code.text[gap.start : gap.stop].strip(" \t") == "":
        yield Edit(gap.start, gap.stop, "")
    yield from delete(code, range(keyword + 1, semicolon))


def _failure_at_end(source: Source, main: Function) -> Edit:
    code = source.code
    first, offset = code.tokens[main.body + 1].start, code.tokens[main.end].start
    failure = 'FAIL("the test ended without passing");'
    if source.text[offset - 1] not in "\r\n":
        return insert(offset, failure + " ")
    line = source.text[first - source.place(first).column + 1 : first]
    return insert(offset, line[: len(line) - len(line.lstrip())] + failure + source.newline)
