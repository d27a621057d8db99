"""What a source's text says about its use of Catch2."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from hit.scan.tokens import Token, code_tokens

_HEADER = re.compile(r"hip_test_(common|checkers)\.hh|resource_guards\.hh|catch\.hpp|catch2/.*")
_OWN_MAIN = re.compile(r"define\s+CATCH_CONFIG_(?:MAIN|RUNNER)\b")
_NAME_PREFIXES = {"TEST_CASE": "", "SCENARIO": "Scenario: "}
_SIMPLE_ESCAPE = re.compile(r"\\(.)")


@dataclass(frozen=True)
class Cases:
    names: tuple[str, ...] = ()
    """Those written out in the source. Only the built program knows them all."""
    may_be_more: bool = False


def includes_catch2(headers: Iterable[str]) -> bool:
    return any(_HEADER.fullmatch(header) for header in headers)


def has_own_main(texts: Iterable[str]) -> bool:
    return any(
        _OWN_MAIN.search(text) or _has_words(code_tokens(text), ("int", "main", "("))
        for text in texts
        if "main" in text or "CATCH_CONFIG" in text
    )


def cases_in(texts: Iterable[str]) -> Cases:
    names: list[str] = []
    may_be_more = False
    for text in texts:
        tokens = code_tokens(text) if "TEST_CASE" in text or "SCENARIO" in text else []
        for index, token in enumerate(tokens):
            if token.kind != "name" or not re.search("TEST_CASE|^SCENARIO", token.text):
                continue
            name, end = _string_at(tokens, index + 2)
            if (
                token.text not in _NAME_PREFIXES
                or _text_at(tokens, end) not in (",", ")")
                or not name
            ):
                may_be_more = True
            elif not re.search(r"\[(?:\.|!hide)", _string_at(tokens, end + 1)[0]):
                names.append(_NAME_PREFIXES[token.text] + name)
    return Cases(tuple(dict.fromkeys(names)), may_be_more)


def _has_words(tokens: list[Token], words: tuple[str, ...]) -> bool:
    return "\0".join(("", *words, "")) in "\0".join(("", *(token.text for token in tokens), ""))


def _text_at(tokens: list[Token], index: int) -> str:
    return tokens[index].text if index < len(tokens) else ""


def _string_at(tokens: list[Token], index: int) -> tuple[str, int]:
    """The value of the adjacent literals there, and the index after them."""
    value = ""
    while _text_at(tokens, index).startswith('"'):
        inside = tokens[index].text[1:-1]
        value += _SIMPLE_ESCAPE.sub(lambda match: " " if match[1] in "nt" else match[1], inside)
        index += 1
    return value, index
