"""Finds what an old source has that C++17 would refuse, and that no compiler flag lets through."""

import re
from collections.abc import Iterable
from functools import cache

from hit.scan.tokens import code_tokens

# C++14 and C++17 added these to namespace std, and programs like to use them for their own.
_NEW_IN_STD = "any|apply|beta|byte|clamp|data|empty|exchange|filesystem|gcd|invoke|lcm|optional"
_NEW_IN_STD += "|quoted|reduce|sample|size|string_view|variant|visit"
_NEW_NAME = re.compile(rf"\b(?:{_NEW_IN_STD})\b")
_OPENS_STD = re.compile(r"\busing\s+namespace\s+std\s*;")
_DEPRECATED = re.compile(
    r"\b(?:random_shuffle|not[12]|get_temporary_buffer|uncaught_exception|std::iterator)\s*[(<]"
)
_FOLLOWS_A_DECLARED_NAME = ("=", ";", "[", ",", "{", ":")
_PRECEDES_NO_DECLARED_NAME = ("::", ".", "->", "namespace")


def obstacle_to_cxx17(texts: Iterable[str], *, warnings_are_errors: bool) -> str:
    """Says what it is, or is empty."""
    texts = list(texts)
    if warnings_are_errors and (old := next(filter(None, map(_DEPRECATED.search, texts)), None)):
        return f"it has -Werror, and {old[0].rstrip('(< ')} is deprecated there"
    if any("namespace" in text and _OPENS_STD.search(text) for text in texts):
        for text in filter(_NEW_NAME.search, texts):
            if name := _clashing_global(text):
                return f"its global '{name}' would clash with std::{name}"
    return ""


@cache
def _clashing_global(text: str) -> str:
    """A variable or a type. A function only overloads the library's."""
    words = [token.text for token in code_tokens(re.sub(r"(?m)^[ \t]*#(?:\\\r?\n|.)*", "", text))]
    depth = angles = 0
    is_initializer = False
    for before, word, after in zip(["", *words], words, words[1:], strict=False):
        depth += (word in "({[") - (word in ")}]")
        if depth > 0:
            continue
        if word in (";", "}"):
            angles, is_initializer = 0, False
        elif word in "<>":
            angles = max(angles + (1 if word == "<" else -1), 0)
        elif word in "=," and not angles:
            is_initializer = word == "="
        elif _NEW_NAME.fullmatch(word) and not angles and not is_initializer:
            is_declared = after in _FOLLOWS_A_DECLARED_NAME
            if is_declared and before not in _PRECEDES_NO_DECLARED_NAME:
                return word
    return ""
