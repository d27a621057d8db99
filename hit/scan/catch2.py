"""What a source's text says about its use of Catch2."""

import re
from collections.abc import Iterable

from hit.scan.cases import Case, Cases
from hit.scan.code import Code
from hit.scan.tokens import Token, code_tokens

_HEADER = re.compile(r"hip_test_(common|checkers)\.hh|resource_guards\.hh|catch\.hpp|catch2/.*")
_OWN_MAIN = re.compile(r"define\s+CATCH_CONFIG_(?:MAIN|RUNNER)\b")
_NAME_PREFIXES = {"TEST_CASE": "", "SCENARIO": "Scenario: "}
_SIMPLE_ESCAPE = re.compile(r"\\(.)")
_NUMERIC_ESCAPE = re.compile(r"\\[0-7xuU]")
_HIDDEN = re.compile(r"\[(?:\.|!hide)")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_TAG = re.compile(r"\[([^][!][^][]*)\]")


def includes_catch2(headers: Iterable[str]) -> bool:
    return any(_HEADER.fullmatch(header) for header in headers)


def has_own_main(texts: Iterable[str]) -> bool:
    return any(
        _OWN_MAIN.search(text) or _has_words(code_tokens(text), ("int", "main", "("))
        for text in texts
        if "main" in text or "CATCH_CONFIG" in text
    )


def cases_in(texts: Iterable[str]) -> Cases:
    written: dict[str, Case] = {}
    may_be_more = has_unseen_tags = False
    other_tags: set[str] = set()
    for text in texts:
        code = Code(text if "TEST_CASE" in text or "SCENARIO" in text else "")
        tokens = code.tokens
        for index, token in enumerate(tokens):
            is_case = token.kind == "name" and re.search("TEST_CASE|^SCENARIO", token.text)
            if not is_case or index in code.switched_off:
                continue
            name, end = _string_at(tokens, index + 2)
            is_spelt_out = bool(name) and code.word(end) in (",", ")") and not code.line_of[index]
            tags, end = _string_at(tokens, end + 1) if code.word(end) == "," else ("", end)
            is_named = is_spelt_out and token.text in _NAME_PREFIXES
            are_tags_seen = is_spelt_out and code.word(end) in (",", ")")
            if not (is_named and are_tags_seen):
                may_be_more = True
                has_unseen_tags |= not are_tags_seen
                other_tags.update(_TAG.findall(tags))
            if is_named and not _HIDDEN.search(tags):
                name = _NAME_PREFIXES[token.text] + name
                written.setdefault(name, Case(name, tuple(_TAG.findall(tags))))
    more = None if has_unseen_tags else frozenset(other_tags)
    return Cases(tuple(written.values()), may_be_more, more)


def _has_words(tokens: list[Token], words: tuple[str, ...]) -> bool:
    return "\0".join(("", *words, "")) in "\0".join(("", *(token.text for token in tokens), ""))


def _text_at(tokens: list[Token], index: int) -> str:
    return tokens[index].text if index < len(tokens) else ""


def _string_at(tokens: list[Token], index: int) -> tuple[str, int]:
    """The adjacent literals there as our main() lists them, and the index after them."""
    value = ""
    while (text := _text_at(tokens, index)).startswith('"') and not _NUMERIC_ESCAPE.search(text):
        value += _SIMPLE_ESCAPE.sub(lambda at: " " if at[1] in "abfnrtv" else at[1], text[1:-1])
        index += 1
    return _CONTROL.sub(" ", value).encode(errors="replace").decode(), index
