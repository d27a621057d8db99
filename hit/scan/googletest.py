"""What a source's text says about its use of GoogleTest."""

import re
from collections.abc import Iterable

from hit.scan.cases import Case, Cases
from hit.scan.code import Code

PLAIN_CASES = ("TEST", "TEST_F", "GTEST_TEST", "GTEST_TEST_F")
CASE_MACROS = (
    *(*PLAIN_CASES, "TEST_P", "TYPED_TEST", "TYPED_TEST_P"),
    *("INSTANTIATE_TEST_SUITE_P", "INSTANTIATE_TYPED_TEST_SUITE_P"),
    *("INSTANTIATE_TEST_CASE_P", "INSTANTIATE_TYPED_TEST_CASE_P"),
)
_HEADER = re.compile(r"(?:^|/)g(?:test|mock)/g(?:test|mock)(?:-[\w-]+)?\.h$|^g(?:test|mock)\.h$")
_MAY_MAKE_CASES = re.compile(r"(?<!G)TEST|^RegisterTest$")


def includes_googletest(headers: Iterable[str]) -> bool:
    return any(_HEADER.search(header) for header in headers)


def cases_in(texts: Iterable[str]) -> Cases:
    names: list[str] = []
    may_be_more = False
    for text in texts:
        code = Code(text if "TEST" in text or "RegisterTest" in text else "")
        for macro in code.vocabulary() - {"RUN_ALL_TESTS"}:
            if macro not in PLAIN_CASES and not _MAY_MAKE_CASES.search(macro):
                continue
            for index in set(code.calls(macro)) - code.switched_off:
                suite, comma, name, end = code.words(range(index + 2, index + 6))
                is_plain = macro in PLAIN_CASES and (comma, end) == (",", ")")
                if is_plain and not code.line_of[index] and not {suite, name} & code.macros:
                    names.append(f"{suite}.{name}")
                else:
                    may_be_more = True
    return Cases(tuple(map(Case, sorted(set(names)))), may_be_more or not names)


def runs_cases(texts: Iterable[str]) -> bool:
    """A program may include GoogleTest only for its matchers or printers."""
    codes = (Code(text) for text in texts if "TEST" in text)
    return any(code.calls(name) for code in codes for name in (*CASE_MACROS, "RUN_ALL_TESTS"))
