"""Keeps the operators and the constructors that AMD's vector types have lost."""

import re
from collections.abc import Iterator

from hit.port.findings import Finding, insert
from hit.port.liveness import may_be_compiled
from hit.port.preamble import definitions
from hit.port.project import Project, Source
from hit.port.scopes import declarators, has_type
from hit.scan.code import NOWHERE, Code

_VECTOR_TYPE = re.compile(r"(?:u?(?:char|short|int|long|longlong)|float|double)[1-4]")
_SCALAR_TYPES = ("char", "short", "int", "long", "unsigned", "float", "double")
_ZERO = re.compile(r"0*\.?0*[fFuUlL]*")
_ENDS_OPERAND = (")", ";", ",", "=", "&", "|", "?")
_FILL = "allComponents"


def old_vectors(source: Source, project: Project) -> Iterator[Finding]:
    code = source.code
    types = tuple(filter(_VECTOR_TYPE.fullmatch, code.vocabulary()))
    if not types:
        return
    for index in _as_conditions(code, types)[:1]:
        if edits := definitions("vector_operators", source, project):
            message = (
                f"vector types such as that of {code.word(index)} have lost <, >, !, && and ||"
            )
            yield Finding(source, code.tokens[index].start, message, "define them", edits)

    wide = {name for name in types if not name.endswith("1")}
    for name in wide | _parameters_for(code, wide):
        for index, opener in _made_of_one_value(code, name):
            start = code.tokens[index if opener == index + 1 else opener].start
            opening = f"{_FILL}(" if opener == index + 1 else f" = {_FILL}({name}"
            edits = (
                insert(start, opening),
                insert(code.tokens[code.partner[opener]].end, ")"),
                *definitions("all_components", source, project),
            )
            message = "since HIP 7 one value sets only a vector's first component"
            yield Finding(source, start, message, "set them all", edits)


def _as_conditions(code: Code, types: tuple[str, ...]) -> list[int]:
    if any(
        code.word(each + 1) in ("<", ">", "!", "&", "|") for each in _own_operators(code, types)
    ):
        return []

    def is_vector(index: int) -> bool:
        is_whole = code.word(index - 1) not in (".", "->") and code.word(index + 1) not in (
            ".",
            "[",
        )
        return is_whole and has_type(code, index, *types, by_value=True)

    found = [at + 1 for at in code.find("!") if code.word(at + 2) in _ENDS_OPERAND]
    for sign, second in ("<=", ">=", "&&", "||"):
        for at in code.find(sign):
            is_double = code.word(at + 1) == second
            if (is_double or second == "=") and is_vector(at + 1 + is_double):
                found.append(at - 1)
    return sorted(at for at in found if is_vector(at) and may_be_compiled(code, at, "amd"))


def _own_operators(code: Code, types: tuple[str, ...]) -> list[int]:
    """Those that give a truth value for vectors."""
    return [
        index
        for index in code.find("operator")
        if code.before(index) == "bool" and {*types} & {*code.words(range(index, index + 8))}
    ]


def _parameters_for(code: Code, types: set[str]) -> set[str]:
    """The parameters of all function templates, if one is given a vector type.

    To take too many is harmless, since a value that is no vector passes through unchanged.
    """
    templates = [each.name for each in code.functions if "template" in code.head_of(each.name)]
    names = set(map(code.word, templates))
    for index in (index for name in names for index in code.find(name)):
        arguments = range(index + 1, len(code.tokens)) if code.word(index + 1) == "<" else ()
        for word in map(code.word, arguments):
            if word in types:
                keywords = code.find("typename") + code.find("class")
                return {code.word(at + 1) for at in keywords if code.before(at) in ("<", ",")}
            if word in (">", ";"):
                break
    return set()


def _made_of_one_value(code: Code, type_name: str) -> Iterator[tuple[int, int]]:
    """In `T{1}` and `T v(1)`, the type and the bracket."""
    for index in code.find(type_name) if type_name.isidentifier() else []:
        is_done = code.words(range(index - 2, index)) == [_FILL, "("]
        if is_done or code.before(index) in ("::", ".", "->", "new", "define", "##"):
            continue
        plain = (name for name in declarators(code, index) if code.before(name) not in ("*", "&"))
        for opener in (index + 1, *(name + 1 for name in plain)):
            if _holds_one_value(code, opener) and may_be_compiled(code, index, "amd"):
                yield index, opener


def _holds_one_value(code: Code, opener: int) -> bool:
    if code.word(opener) not in ("(", "{") or code.partner[opener] == NOWHERE:
        return False
    value = opener + 1 + (code.word(opener + 1) in ("-", "~"))
    if code.partner[opener] != value + 1:
        return False
    if code.tokens[value].kind == "number":
        return code.before(value) == "~" or not _ZERO.fullmatch(code.word(value))
    return has_type(code, value, *_SCALAR_TYPES, by_value=True)
