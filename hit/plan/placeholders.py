"""Expands `%s`, `%T` and the rest, as plain text or inside a shell command."""

import re
import shlex
from collections.abc import Mapping, Sequence

from hit.scan import language

_NAMES = "|".join(sorted(language.PLACEHOLDERS, key=len, reverse=True))
# A letter after it makes it another word, such as %size.
_PLACEHOLDER = re.compile(rf"%({_NAMES})(?![A-Za-z])")
_PLACEHOLDER_OR_QUOTE = re.compile(rf"{_PLACEHOLDER.pattern}|\\[\\\"']|[\"']")


def expand(text: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)


def expand_for_shell(raw: str, values: Mapping[str, Sequence[str]]) -> str:
    """Each value is a list of words, which reach the command whole in any quoting."""
    open_quote = ""

    def replace(match: re.Match[str]) -> str:
        nonlocal open_quote
        if match[1] in values:
            words = values[match[1]]
            if open_quote:
                return open_quote + shlex.quote(" ".join(words)) + open_quote
            return shlex.join(words)
        if match[0] in ('"', "'") and open_quote in ("", match[0]):
            open_quote = "" if open_quote else match[0]
        return match[0]

    return _PLACEHOLDER_OR_QUOTE.sub(replace, raw)
