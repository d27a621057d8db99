"""Tells which sources of a self-built tree hold Catch2 cases."""

import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from hit.files import absolute
from hit.scan import catch2
from hit.scan.cases import Cases
from hit.scan.code import Code
from hit.selfbuilt.projects import bytes_of, own_headers_for

_CASE = re.compile(r"\w*TEST_CASE(?:_METHOD)?(?:_SIG)?|(?:CATCH_)?SCENARIO(?:_METHOD)?")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\r\n\0]{1,250})[">]', re.MULTILINE)
_OTHER_FRAMEWORKS = ("gtest/", "gmock/", "boost/test/", "doctest")


@cache
def cases_in(source: Path) -> Cases | None:
    """None if it has none, not even through a macro or a header of the tree."""
    unit = _unit(source)
    if any(name.startswith(_OTHER_FRAMEWORKS) for each in unit for name in _includes(each)):
        return None
    files = [each for each in unit if re.search("TEST_CASE|SCENARIO", _text(each))]
    cases = catch2.cases_in([_text(source)])
    if not files or (files == [source] and cases.written):
        return cases if files else None
    codes = [_code(each) for each in dict.fromkeys([source, *files])]
    makers = {word for code in codes for word in filter(_CASE.fullmatch, code.vocabulary())}
    plain, pending = set(makers), list(makers)
    for word in pending:
        lines = (code.line_of[index] for code in codes for index in code.find(word))
        users = {line.macro for line in lines if line and line.macro} - makers
        makers |= users
        pending += users
    uses = {
        (code, word)
        for code in codes
        for word in makers
        for index in (code.calls(word) if word in plain else code.find(word))
        if not code.line_of[index] and index not in code.switched_off
    }
    if not uses:
        return None
    has_more = any(code is not codes[0] or word not in plain for code, word in uses)
    return replace(cases, may_be_more=cases.may_be_more or has_more)


def _unit(source: Path) -> list[Path]:
    """With the headers beside it and the project's own, but without Catch2's."""
    found, own = [source], own_headers_for(source.parent)
    for file in found:
        for name in _includes(file):
            paths = (absolute(folder / name) for folder in (file.parent, own) if folder)
            header = next(filter(os.path.isfile, paths), None)
            if header and header not in found and not catch2.includes_catch2([name]):
                found.append(header)
    return found


@cache
def _includes(file: Path) -> list[str]:
    return _INCLUDE.findall(_text(file))


@cache
def _text(file: Path) -> str:
    return bytes_of(file).decode("utf-8-sig", "surrogateescape")


@cache
def _code(file: Path) -> Code:
    return Code(_text(file))
