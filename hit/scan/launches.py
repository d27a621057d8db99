"""Tells the old `hipLaunchKernel` macro from the function that now has its name."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from hit.scan.code import NOWHERE, Code

_FUNCTION_ARGUMENTS = 6
_MACRO_SETTINGS = 5
_MOST_TRIMMINGS = 4
_BEFORE_A_STATEMENT = (";", "{", "}", ")", ":", "else", "do")
_ARRAY_OF_ARGUMENTS = re.compile(r"^(?:null|nullptr|void|&|data)$|(?<!__va_)arg|param", re.I)


class OldKernel(NamedTuple):
    """A kernel that takes a hipLaunchParm."""

    name: int
    parameters: int
    """The opening bracket."""
    dummy: range
    """`hipLaunchParm lp`, with its attributes."""
    dummy_name: int


def launch_forms(texts: list[str]) -> set[str]:
    """Which of "macro" and "function" the files of one translation unit call."""
    if not any("hipLaunchKernel" in text.replace("hipLaunchKernelGGL", "") for text in texts):
        return set()
    files = [_code_of(text) for text in texts if "hipLaunch" in text]
    if any("hipLaunchKernel" in code.macros for code in files):
        return set()  # It brings its own.
    names = {code.word(kernel.name) for code in files for kernel in old_kernels(code)}
    return {
        "macro" if is_macro else "function"
        for code in files
        for is_macro in classify_launches(code, names).values()
    }


@lru_cache(maxsize=64)
def _code_of(text: str) -> Code:
    return Code(text)


def old_kernels(code: Code) -> list[OldKernel]:
    """Declarations and definitions whose first parameter is a hipLaunchParm."""
    found = []
    for index in code.find("hipLaunchParm"):
        opener = code.parent[index]
        if code.word(opener) != "(" or _after_trimmings(code, opener + 1) != index:
            continue
        stop = _after_trimmings(code, index + 1)
        dummy_name = stop if code.is_name(stop) else NOWHERE
        stop = _after_trimmings(code, stop + code.is_name(stop))
        name = code.name_before(opener) if code.word(stop) in (",", ")") else NOWHERE
        if name != NOWHERE and code.partner[opener] != NOWHERE:
            found.append(OldKernel(name, opener, range(opener + 1, stop), dummy_name))
    return found


def _after_trimmings(code: Code, index: int) -> int:
    """Steps over a parameter's qualifiers and attributes."""
    for _ in range(_MOST_TRIMMINGS):
        pair = code.word(index), code.word(index + 1)
        if pair[0] in ("const", "&", "::"):
            index += 1
        elif pair in (("[", "["), ("__attribute__", "(")):
            index = max(index, code.partner[index + (pair[0] != "[")] + 1)
    return index


def kernel_named_by(code: Code, argument: range) -> int:
    """In `HIP_KERNEL_NAME(ns::k<int>)`, the `k`; NOWHERE if the argument is no plain name."""
    start, last = argument.start, argument.stop - 1
    while start < last:
        if code.word(start) == "(" and code.partner[start] == last:
            last -= 1
        elif code.word(start) not in ("HIP_KERNEL_NAME", "&", "::") and not (
            code.is_name(start) and code.word(start + 1) == "::"
        ):
            break
        start += 1
    is_whole = start == last or (code.word(start + 1), code.word(last)) == ("<", ">")
    return start if is_whole and code.is_name(start) else NOWHERE


def classify_launches(code: Code, old_kernel_names: Collection[str]) -> dict[int, bool]:
    """For each call of hipLaunchKernel, whether it means the old macro."""
    calls = [each for each in code.calls("hipLaunchKernel") if code.before(each) != "hipError_t"]
    pointers = _pointer_names(code, has_old_kernels=bool(old_kernel_names)) if calls else set()
    return {call: _is_macro(code, call, old_kernel_names, pointers) for call in calls}


def _pointer_names(code: Code, has_old_kernels: bool) -> set[str]:
    """Variables that may hold what the function wants: a `const void*`, or its `void**`."""
    declared = [] if has_old_kernels else [index + 1 for index in code.find("auto")]
    for index in code.find("void"):
        index += 1 + (code.word(index + 1) == "const")
        if code.word(index) == "*":
            index += code.word(index + 1) == "*"
            declared.append(index + 1 + (code.word(index + 1) == "const"))
    return {code.word(index) for index in declared}


def _is_macro(code: Code, call: int, old_kernel_names: Collection[str], pointers: set[str]) -> bool:
    arguments = code.arguments(call + 1)
    if not arguments:
        return False
    name = kernel_named_by(code, arguments[0])
    first = code.word(arguments[0].start)
    if first == "HIP_KERNEL_NAME":
        return True
    if name != NOWHERE and (code.word(name) in old_kernel_names or first == "HipTest"):
        return True
    head = code.words(arguments[0][:4])
    if code.word(name) in pointers or (name == NOWHERE and "void" in head):
        return False
    is_open_ended = code.word(arguments[-1].stop - 1) == "__VA_ARGS__"
    if len(arguments) != _FUNCTION_ARGUMENTS and not is_open_ended:
        return len(arguments) >= _MACRO_SETTINGS

    # The macro has no value, and its fourth argument is a byte count, not an array of arguments.
    line = code.line_of[call]
    starts_macro_body = bool(line and line.macro and code.before(call) == line.macro)
    is_statement = code.before(call) in _BEFORE_A_STATEMENT or starts_macro_body
    fourth = code.words(arguments[3][:8]) if len(arguments) > 3 else []
    is_declared_so = len(fourth) == 1 and fourth[0] in pointers
    is_array = is_declared_so or any(map(_ARRAY_OF_ARGUMENTS.search, fourth))
    is_count = bool(fourth) and (fourth[0][0].isdigit() or "sizeof" in fourth)
    is_plausible = bool(old_kernel_names) or (is_count and name != NOWHERE)
    return is_statement and not is_array and is_plausible
