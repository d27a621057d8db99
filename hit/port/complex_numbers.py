"""Keeps products and quotients of complex numbers, which HIP 6.1 takes component by component."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from hit.port.findings import Edit, Finding, insert
from hit.port.forms import COORDINATES
from hit.port.liveness import may_be_compiled
from hit.port.project import Project, Source
from hit.port.scopes import has_type, is_declared_at
from hit.scan.code import NOWHERE, Code

# Each kind of complex number is known by the ending of its functions.
_TYPES = {"f": ("hipComplex", "hipFloatComplex"), "": ("hipDoubleComplex",)}
_TYPE_NAMES = {name for names in _TYPES.values() for name in names}
_MAKERS = {
    "f": re.compile(r"make_hip(?:Float)?Complex|hipC(?:add|sub|mul|div|fma|onj)f|\w+DoubleToFloat"),
    "": re.compile(r"make_hipDoubleComplex|hipC(?:add|sub|mul|div|fma|onj)|\w+FloatToDouble"),
}
_REAL, _UNKNOWN = "real", "unknown"
_REAL_TYPES = ("char", "short", "int", "long", "unsigned", "size_t", "float", "double")
_GIVES_REAL = re.compile(r"[xy]|hipC(?:real|imag|abs|sqabs)f?|(?:sqrt|sin|cos|exp|log|pow|fabs)f?")
_FUNCTIONS = {"*": "hipCmul", "/": "hipCdiv"}
_BEFORE_A_TERM = {*"([{},;=+-?:<>&|", "return", "else"}
_CONTROL = ("if", "for", "while")
_DEEPEST = 20
_MESSAGE = "since HIP 6.1, * and / take complex numbers component by component"


class _Operand(NamedTuple):
    """Its kind is a key of `_TYPES`, `_REAL` or `_UNKNOWN`."""

    span: range
    kind: str


def complex_operators(source: Source, project: Project) -> Iterator[Finding]:
    code = source.code
    if _TYPE_NAMES.isdisjoint(code.vocabulary()) or any(
        _has_own_operators(each.code) for each in project.unit(source)
    ):
        return
    done: set[int] = set()
    for start in range(len(code.tokens)):
        if start in done or not _may_start_a_term(code, start):
            continue
        factors = _term_at(code, start)
        # What follows a factor's sign starts no term of its own.
        done.update(each.span.start + _is_sign(code, each.span.start) for each in factors)
        if factors and may_be_compiled(code, start, "amd"):
            yield from _product(source, factors)
            yield from _assignment(source, factors)


def _may_start_a_term(code: Code, index: int) -> bool:
    before, line = code.previous[index], code.line_of[index]
    if line and not (line.macro and index > line.start + 2):
        return False
    if _declares_a_pointer(code, index) or code.word(index) in ("return", "else", *_CONTROL):
        return False
    if code.word(before) == ")" and code.partner[before] != NOWHERE:
        head = code.partner[before] - 1
        return code.word(head) in _CONTROL or bool(line and head == line.start + 2)
    return code.word(before) in _BEFORE_A_TERM or bool(line and index == line.start + 3)


def _declares_a_pointer(code: Code, index: int) -> bool:
    if code.word(index + 1) != "*" or not (code.is_name(index) and code.is_name(index + 2)):
        return False
    is_typed = _kind_of_name(code, index) == _UNKNOWN and is_declared_at(code, index + 2)
    return is_typed or code.word(index) in _TYPE_NAMES


def _is_sign(code: Code, index: int) -> bool:
    return code.word(index) in ("-", "+", "*")


def _has_own_operators(code: Code) -> bool:
    return any(
        code.word(index + 1) in _FUNCTIONS and _TYPE_NAMES & {*code.words(range(index, index + 8))}
        for index in code.find("operator")
    )


def _product(source: Source, factors: list[_Operand]) -> Iterator[Finding]:
    code, kind, calls, edits = source.code, factors[0].kind, "", list[Edit]()
    start = code.tokens[factors[0].span.start].start
    for left, right in pairwise(factors):
        if kind == right.kind and kind in _TYPES:
            calls = f"{_FUNCTIONS[code.word(left.span.stop)]}{kind}({calls}"
            edits += [
                _comma_for(code, left.span.stop),
                insert(code.tokens[right.span[-1]].end, ")"),
            ]
        elif _may_both_be_complex(kind, right.kind):
            yield _for_person(source, left.span.stop)
            return
        kind = _joined(kind, right.kind)
    if calls:
        yield Finding(
            source, start, _MESSAGE, "call hipCmul or hipCdiv", (insert(start, calls), *edits)
        )


def _assignment(source: Source, factors: list[_Operand]) -> Iterator[Finding]:
    """For `*=` and `/=`."""
    code, (span, kind) = source.code, factors[-1]
    sign = span.stop
    if code.word(sign) not in _FUNCTIONS or code.word(sign + 1) != "=":
        return
    value, end = _sum_at(code, sign + 2)
    if not _may_both_be_complex(kind, value):
        return
    target = code.text[code.tokens[span.start].start : code.tokens[span[-1]].end]
    is_repeatable = not re.search(r"\+\+|--|[(=\r\n]", target)
    if kind != value or code.word(end) != ";" or not is_repeatable:
        yield _for_person(source, sign)
        return
    for old, rename in COORDINATES.items():  # The port renames only the first copy.
        target = re.sub(rf"\b{old}\b", rename.new, target)
    call = f"= {_FUNCTIONS[code.word(sign)]}{kind}({target},"
    edits = (
        Edit(code.tokens[sign].start, code.tokens[sign + 1].end, call),
        Edit(code.tokens[end].start, code.tokens[end].end, ");"),
    )
    yield Finding(source, code.tokens[sign].start, _MESSAGE, "call hipCmul or hipCdiv", edits)


def _for_person(source: Source, index: int) -> Finding:
    advice = "call hipCmul or hipCdiv, if both operands are complex"
    return Finding(source, source.code.tokens[index].start, _MESSAGE, advice)


def _comma_for(code: Code, sign: int) -> Edit:
    before, token = code.tokens[sign - 1].end, code.tokens[sign]
    is_adjacent = not code.text[before : token.start].strip(" \t")
    return Edit(before if is_adjacent else token.start, token.end, ",")


def _may_both_be_complex(left: str, right: str) -> bool:
    return _REAL not in (left, right) and (left in _TYPES or right in _TYPES)


def _joined(left: str, right: str) -> str:
    """The kind of a sum or a product."""
    return left if left in _TYPES or right == _REAL else right


def _sum_at(code: Code, index: int, depth: int = 0) -> tuple[str, int]:
    """Its kind, and the token after it."""
    kind = _REAL
    while factors := _term_at(code, index, depth):
        for each in factors:
            kind = _joined(kind, each.kind)
        index = factors[-1].span.stop
        if code.word(index) not in ("+", "-"):
            return kind, index
        index += 1
    return _UNKNOWN, index


def _term_at(code: Code, index: int, depth: int = 0) -> list[_Operand]:
    """The operands that `*` and `/` join."""
    factors: list[_Operand] = []
    while operand := _operand_at(code, index, depth):
        factors.append(operand)
        index = operand.span.stop + 1
        if code.word(index - 1) not in _FUNCTIONS:
            break
    return factors


def _operand_at(code: Code, start: int, depth: int) -> _Operand | None:
    index = start + _is_sign(code, start)
    if index >= len(code.tokens):
        return None
    word, closer = code.word(index), code.partner[index]
    if word == "(" and closer != NOWHERE:
        inside = code.words(range(index + 1, min(closer, index + 4)))
        if inside and {*inside} <= {*_REAL_TYPES} and depth < _DEEPEST:  # It is a cast.
            operand = _operand_at(code, closer + 1, depth + 1)
            return operand and _Operand(range(start, operand.span.stop), _REAL)
        kind, end = _sum_at(code, index + 1, depth + 1) if depth < _DEEPEST else (_UNKNOWN, closer)
        kind, index = kind if end == closer else _UNKNOWN, closer
    elif code.is_name(index):
        kind = _kind_of_name(code, index)
    elif code.tokens[index].kind == "number":
        kind = _REAL
    else:
        return None
    while True:
        index += 1
        if index == len(code.tokens) or code.line_of[index] is not code.line_of[start]:
            break
        is_braced = code.word(index) == "{" and kind in _TYPES and code.is_name(index - 1)
        if (code.word(index) in ("(", "[") or is_braced) and code.partner[index] != NOWHERE:
            index = code.partner[index]
        elif code.word(index) in (".", "->", "::") and code.is_name(index + 1):
            index += 1
            kind = _kind_of_name(code, index)
        else:
            break
    return _Operand(range(start, index), kind)


def _kind_of_name(code: Code, index: int) -> str:
    word = code.word(index)
    is_call, is_member = code.word(index + 1) in ("(", "{"), code.word(index - 1) in (".", "->")
    if word == "sizeof":
        return _REAL
    if (is_call or is_member) and (_GIVES_REAL.fullmatch(word) or word in _REAL_TYPES):
        return _REAL
    for kind, types in _TYPES.items():
        if is_call and (word in types or _MAKERS[kind].fullmatch(word)):
            return kind
    if is_member or ((line := code.line_of[index]) and word in line.parameters):
        return _UNKNOWN
    # Two scopes of one function may each declare the name.
    kinds = [
        k for k, types in {**_TYPES, _REAL: _REAL_TYPES}.items() if has_type(code, index, *types)
    ]
    return kinds[0] if len(kinds) == 1 else _UNKNOWN
