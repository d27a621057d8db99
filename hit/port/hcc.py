"""Brings back the code that hcc's macros hide, and replaces hcc's attributes."""

from collections.abc import Iterator
from typing import NamedTuple

from hit.port import forms
from hit.port.branches import Branch, branch_at, branches, is_of_hcc, macros_of, taken
from hit.port.findings import Edit, Finding, delete_with_line, insert, replace, replace_all
from hit.port.project import Source
from hit.scan.code import NOWHERE, Code, PreprocessorLine

_AMD = "defined(__HIP_PLATFORM_AMD__)"
_LAST_WORKWEEK = 99999
_CHANCE = {False: 0, None: 1, True: 2}
_ONLY_SOME_GPUS = ("asm", "__asm", "__asm__", "__builtin_amdgcn")
# All that code needs to say that it skips a test.
_OF_A_STUB = {
    *("int", "void", "char", "main", "argc", "argv", "return", "exit", "EXIT_SUCCESS", "passed"),
    *("printf", "fprintf", "puts", "stdout", "stderr", "std", "cout", "cerr", "endl", "true"),
}
_LEAVING = {"return", "exit", "passed", "continue", "goto"}
_BEFORE_THE_TYPE = ('"C"', "extern", "public", "private", "protected", ":")


class _Hidden(NamedTuple):
    """A group of branches in which hcc's macros hide code."""

    first_use: int
    macros: dict[str, int]
    """As the last hcc had them."""
    edits: tuple[Edit, ...]
    obstacle: str


def macros_brought_back(code: Code, group: list[Branch]) -> dict[str, int]:
    """The values that this group's conditions will seem to have on AMD."""
    hidden = _hidden_in(code, group)
    return hidden.macros if hidden and not hidden.obstacle else {}


def hcc_forms(source: Source) -> Iterator[Finding]:
    code = source.code
    if any(map(is_of_hcc, code.vocabulary())):
        for branch in branches(code):
            if branch is branch.group[0] and (hidden := _hidden_in(code, branch.group)):
                yield _finding_for(source, hidden)
    yield from _attributes(source)
    yield from _pinned_shadows(source)


def _uses_hcc_library(code: Code) -> bool:
    is_named = any(
        code.word(index + 1) == "::" or code.before(index) == "namespace"
        for name in ("hc", "concurrency", "Concurrency")
        for index in code.find(name)
    )
    includes = (line for line in code.lines if line.keyword == "include")
    headers = ("".join(code.words(range(e.start + 2, e.stop))).strip('<">') for e in includes)
    is_included = any(name in forms.HCC_HEADERS for name in headers)
    return is_named or is_included or any(w.startswith("hipHccGet") for w in code.vocabulary())


def _hidden_in(code: Code, group: list[Branch]) -> _Hidden | None:
    """The conditions get the value that they had under the last hcc, unless a check is lost."""
    today = macros_of(code, "amd")
    lines = [each.line for each in group]
    uses = [i for e in lines for i in range(e.start, e.stop) if is_of_hcc(code.word(i))]
    if not uses or not code.macros.isdisjoint(map(code.word, uses)):
        return None
    once = {code.word(i): _LAST_WORKWEEK if "week" in code.word(i) else 1 for i in uses}
    before, after = taken(code, group, today), taken(code, group, today | once)
    gained = [each for each in group if _CHANCE[after[each]] > _CHANCE[before[each]]]
    lost = [each for each in group if _CHANCE[after[each]] < _CHANCE[before[each]]]
    if not gained:
        return None
    edits = [_for_amd(code, line) for line in lines]
    words = {word for each in gained for word in code.words(each.body)}
    architectures = {name for name in once if "GFX" in name}
    if _uses_hcc_library(code):
        obstacle = "the file uses hcc's own library"
    elif any(word.startswith(_ONLY_SOME_GPUS) for word in words) or (
        len(architectures) == 1 and architectures != {"__HIP_ARCH_GFX803__"}
    ):
        obstacle = "the code is for particular GPUs"
    elif any(_does_work(code, each) for each in lost):
        obstacle = "another branch runs in its place"
    elif not any(_does_work(code, e) for e in gained) or any(_skips(code, e) for e in gained):
        obstacle = "it may only skip a test"
    else:
        obstacle = "the condition is too intricate" if None in edits else ""
    return _Hidden(uses[0], once, tuple(e for each in edits for e in each or ()), obstacle)


def _finding_for(source: Source, hidden: _Hidden) -> Finding:
    token, advice = source.code.tokens[hidden.first_use], "test __HIP_PLATFORM_AMD__"
    message = f"{token.text} went with hcc, so the code under it is never compiled"
    if hidden.obstacle:
        advice += f" or delete it, by hand: {hidden.obstacle}"
    return Finding(source, token.start, message, advice, () if hidden.obstacle else hidden.edits)


def _does_work(code: Code, branch: Branch) -> bool:
    return _is_work(code, branch.body)


def _is_work(code: Code, span: range) -> bool:
    for index in span:
        line = code.line_of[index]
        if line and line.keyword == "include":
            return True
        is_code = not line or (bool(line.macro) and index > line.start + 2)
        if is_code and code.is_name(index) and code.word(index) not in _OF_A_STUB:
            return True
    return False


def _skips(code: Code, branch: Branch) -> bool:
    """Whether it speaks of skipping, or leaves its function before work that runs today."""
    if any(code.is_name(index) and "skip" in code.word(index).lower() for index in branch.body):
        return True
    function, end = code.function_at(branch.line.start), branch.group[-1].stop
    statements = (i for i in branch.body if code.before(i) in (";", "{", "}"))
    leaves = any(
        code.word(i) in _LEAVING and code.parent[i] < branch.body.start for i in statements
    )
    return bool(function and leaves and _is_work(code, range(end, function.end)))


def _for_amd(code: Code, line: PreprocessorLine) -> list[Edit] | None:
    tests: list[tuple[range, str]] = []
    for index in range(line.start + 2, line.stop):
        if not is_of_hcc(code.word(index)):
            continue
        if line.keyword in ("ifdef", "ifndef"):
            return [replace(code, index, "__HIP_PLATFORM_AMD__")]
        span, text = range(index, index + 1), _AMD
        if code.words(range(index - 2, index)) == ["defined", "("]:
            span = range(index - 2, index + 2)
        elif code.before(index) == "defined":
            span = range(index - 1, index + 1)
        elif (sign := code.word(index + 1)) in ("<", ">", "="):
            span = range(index, index + 3 + (code.word(index + 2) == "="))
            is_week, number = "week" in code.word(index), code.word(span[-1])
            if not number.isdecimal() or is_week == (sign == "=") or not (is_week or number == "1"):
                return None
            text = "!" * (sign == "<") + _AMD
        is_operand = span.start == line.start + 2 or code.word(span.start - 1) in (
            "(",
            "|",
            "&",
            "!",
        )
        if not is_operand or span.stop > line.stop:
            return None
        if span.stop < line.stop and code.word(span.stop) not in (")", "|", "&"):
            return None
        if tests and _are_alternatives(code, tests[-1][0], span) and tests[-1][1] == text:
            span = range(tests.pop()[0].start, span.stop)
        tests.append((span, text))
    return [replace_all(code, span, text) for span, text in tests]


def _are_alternatives(code: Code, left: range, right: range) -> bool:
    is_bound = code.word(left.start - 1) in ("&", "!") or code.word(right.stop) == "&"
    return code.words(range(left.stop, right.start)) == ["|", "|"] and not is_bound


def _attribute_at(code: Code, index: int) -> tuple[range, set[str]]:
    """The `[[hc, cpu]]` or `__attribute__((hc))` that starts here, and its names."""
    opener = index + (code.word(index) == "__attribute__")
    is_double = code.word(opener) == code.word(opener + 1) == ("(" if opener > index else "[")
    end = code.partner[opener] if is_double else NOWHERE
    names = set(code.words(range(opener + 2, end - 1))) - {","} if 0 < end - opener < 8 else set()
    return (range(index, end + 1), names) if names and names <= {"hc", "cpu"} else (range(0), set())


def _attributes(source: Source) -> Iterator[Finding]:
    code, done = source.code, 0
    starts = code.find("[") + code.find("__attribute__") if code.find("hc") else []
    for start in sorted(starts):
        stop, names = start, set[str]()
        while start >= done and (found := _attribute_at(code, stop))[1]:
            stop, names = found[0].stop, names | found[1]
        done = max(done, stop)
        if "hc" in names:
            new = "__host__ __device__" if "cpu" in names else "__device__"
            offset = code.tokens[start].start
            has_comment = "/" in code.text[offset : code.tokens[stop - 1].end]
            edits = () if has_comment else _moved(code, range(start, stop), new)
            yield Finding(source, offset, "[[hc]] went with hcc", f"write {new}", edits)


def _moved(code: Code, span: range, new: str) -> tuple[Edit, ...]:
    """hcc's attributes follow the parameters, and nvcc wants its own before them."""
    closer = span.start - 1 - (code.before(span.start) in ("const", "mutable", "noexcept"))
    opener = code.partner[closer] if closer >= 0 and code.word(closer) == ")" else NOWHERE
    in_place = replace_all(code, span, new)
    before, after = (
        " " * code.text[at : at + 1].isidentifier() for at in (in_place.start - 1, in_place.stop)
    )
    in_place = in_place._replace(text=before + new + after)
    if opener == NOWHERE or code.line_of[opener] is not code.line_of[span.start]:
        return (in_place,)
    removal = Edit(code.tokens[span.start - 1].end, in_place.stop, after)
    if code.text[removal.start : code.tokens[span.start].start].strip():
        removal = replace_all(code, span, "")  # A comment lies between.
    if code.word(opener - 1) == "]" and "operator" not in code.words(range(opener - 3, opener)):
        return insert(code.tokens[opener].start, f" {new} "), removal
    if code.line_of[opener]:
        return (in_place,)
    first = opener
    while code.before(first) not in ("", ";", "{", "}") and not code.line_of[first - 1]:
        first -= 1
    while first < opener and code.word(first) in (*_BEFORE_THE_TYPE, "template"):
        depth = int(code.word(first) == "template")
        first += 1 + depth
        while depth and first < opener:
            depth += (code.word(first) == "<") - (code.word(first) == ">")
            first += 1
    head = code.words(range(first, opener))
    missing = [] if "__global__" in head else [each for each in new.split() if each not in head]
    return insert(code.tokens[first].start, "".join(f"{each} " for each in missing)), removal


def _pinned_shadows(source: Source) -> Iterator[Finding]:
    code = source.code
    for index in code.find("__hip_pinned_shadow__"):
        if code.line_of[index]:
            continue
        span, branch = range(index, index + 1), branch_at(code, index)
        if branch and branch.body == span and code.word(index + 2) == "endif":
            is_bare = len(branch.group) == 1 and code.word(index - 1) == "__HIP__"
            span = range(branch.line.start, index + 3) if is_bare else span
        following = (i for i in range(index + 1, len(code.tokens)) if not code.line_of[i])
        next_word = next(
            (w for w in map(code.word, following) if w not in ("extern", "static")), ""
        )
        message, offset = "__hip_pinned_shadow__ is gone", code.tokens[index].start
        if next_word != "texture":
            yield Finding(source, offset, message, "use __managed__, or __device__ and a copy")
        else:
            edits = delete_with_line(code, span)
            yield Finding(source, offset, message, "drop it, as a texture needs none", tuple(edits))
