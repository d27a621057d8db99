"""Rewrites hipThreadIdx_x and its family, whose new names can be hidden and are no numbers."""

from collections import defaultdict
from functools import cache

from hit.port.findings import Finding, replace
from hit.port.forms import Rename
from hit.port.project import Project, Source
from hit.port.scopes import functions_declaring, is_hidden
from hit.scan.code import NOWHERE, Code

_TAKE_ANY_TYPE = {"printf", "min", "max", "clamp", "decltype", "sizeof", "make_pair", "make_tuple"}


def coordinate(source: Source, index: int, rename: Rename, project: Project) -> Finding:
    code, new, note = source.code, rename.new, ""
    old, start = code.word(index), code.tokens[index].start
    built_in = new.partition(".")[0]
    line = code.line_of[index]
    macro = line.macro if line else ""
    users = _users_where_hidden(built_in, project).get(macro, set())
    if is_hidden(code, built_in, index) or any(source in project.unit(each) for each in users):
        advice = f"rename the variable {built_in}, which hides it, and write {new}"
        return Finding(source, start, f"{old} {rename.why}", advice)

    # In HIP 5 `threadIdx.x` is an object, which becomes a number only where a type asks for it.
    operand = _with_brackets(code, index)
    is_alias = bool(line and macro and operand == range(line.start + 3, line.stop))
    if _is_deduced(source, operand, project) or (is_alias and _has_deduced_use(macro, project)):
        new = f"unsigned({new})"
    if _callee(code, operand) in ("min", "max"):
        note = f"{old} was a size_t, and is now unsigned"
    edit = replace(code, index, new)
    return Finding(source, start, f"{old} {rename.why}", f"write {new}", (edit,), note)


@cache
def _users_where_hidden(built_in: str, project: Project) -> dict[str, set[Source]]:
    """For each word, the files that use it in a function with a variable named `built_in`."""
    users: dict[str, set[Source]] = defaultdict(set)
    for source in project.sources:
        for function in filter(None, functions_declaring(source.code, built_in)):
            for word in source.code.words(range(function.body, function.end)):
                users[word].add(source)
    return users


def _with_brackets(code: Code, index: int) -> range:
    """With those around it that belong to no call."""
    start, stop = index, index + 1
    line = code.line_of[index]
    while (code.word(start - 1), code.word(stop)) == ("(", ")"):
        is_whole_body = line is not None and start - 1 == line.start + 3
        if code.name_before(start - 1) != NOWHERE and not is_whole_body:
            break
        start, stop = start - 1, stop + 1
    return range(start, stop)


def _callee(code: Code, operand: range) -> str:
    is_argument = code.before(operand.start) in ("(", ",") and code.word(operand.stop) in (",", ")")
    return code.word(code.name_before(code.parent[operand.start])) if is_argument else ""


def _is_deduced(source: Source, operand: range, project: Project) -> bool:
    code = source.code
    before, after = code.before(operand.start), code.word(operand.stop)
    if before in ("=", "{") and after in (";", ",", "}"):
        return "auto" in code.head_of(operand.start - 1)
    if before == "(" and code.word(operand.start - 3) == "auto":
        return after == ")"
    return (before, after) == ("?", ":") or _callee(code, operand) in _deducers(source, project)


@cache
def _has_deduced_use(macro: str, project: Project) -> bool:
    return any(
        _is_deduced(source, _with_brackets(source.code, index), project)
        for source in project.sources
        for index in source.code.find(macro)
    )


@cache
def _deducers(source: Source, project: Project) -> set[str]:
    """The functions that take any type, and the macros that may pass an argument on to them."""
    files = [each.code for each in reversed(project.unit(source))]
    names = _TAKE_ANY_TYPE.union(*map(_function_templates, files))
    for code in files:
        for line in code.lines:
            body = code.words(range(line.start + 3, line.stop)) if line.macro else []
            if "auto" in body or not names.isdisjoint(body):
                names.add(line.macro)
    return names


@cache
def _function_templates(code: Code) -> set[str]:
    return {code.word(name) for name, *_ in code.functions if "template" in code.head_of(name)}
