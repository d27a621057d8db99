"""Where a name is declared, as far as tokens show it."""

from functools import cache
from itertools import pairwise

from hit.scan.code import NOWHERE, Code, Function

_NOT_TYPES = ("return", "else", "case", "sizeof", "do")


def _is_declared_at(code: Code, index: int) -> bool:
    """Whether a type seems to stand before this name."""
    before = code.previous[index]
    while code.word(before) in ("*", "&") and index - before < 4:
        before -= 1
    is_type = code.is_name(before) and code.word(before) not in _NOT_TYPES
    ends_declarator = code.word(index + 1) in ("=", ";", ",", ")", "(", "[", "{", ">", ":")
    is_product = before != code.previous[index] and code.word(index + 1) in (
        ";",
        ",",
        ")",
        ">",
        ":",
    )
    return is_type and ends_declarator and not (is_product and _is_operand(code, before))


def _is_operand(code: Code, index: int) -> bool:
    """In `f(a * n)` the `a`, but not the `T` of `void f(T* n)` or `T* n;`."""
    function = code.function_at(index)
    is_in_body = function is not None and index > function.body
    return is_in_body and code.before(index) not in (";", "{", "}", "const", "unsigned", "static")


@cache
def functions_declaring(code: Code, name: str) -> set[Function | None]:
    """None stands for the file's own scope."""
    return {code.function_at(index) for index in code.find(name) if _is_declared_at(code, index)}


def is_hidden(code: Code, name: str, index: int) -> bool:
    """Whether a local, a parameter or a member hides the global `name` at this token."""
    function = code.function_at(index)
    if function is None:
        return False
    classes = _classes_declaring(code, name)
    own_class = code.qualifier(function.name) or _class_named_at(code, code.parent[function.name])
    return function in functions_declaring(code, name) or (bool(own_class) and own_class in classes)


def is_at_namespace_scope(code: Code, index: int) -> bool:
    brace = code.parent[index]
    if brace == NOWHERE:
        return True
    head = code.head_of(brace)
    return code.word(brace) == "{" and ("namespace" in head or head[:1] in (['"C"'], ['"C++"']))


@cache
def _classes_declaring(code: Code, name: str) -> set[str]:
    members = (each for each in code.find(name) if not code.function_at(each))
    return {_class_named_at(code, code.parent[e]) for e in members if _is_declared_at(code, e)}


def _class_named_at(code: Code, brace: int) -> str:
    head = code.head_of(brace) if code.word(brace) == "{" else []
    return next((name for name, word in pairwise(head) if word in ("struct", "class")), "")
