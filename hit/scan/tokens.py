"""Splits C++ into tokens, so that comments and strings are never taken for code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<comment> //(?:\\(?:\r\n?|\n)|[^\r\n])* | /\*.*?(?:\*/|\Z) )
      | (?P<string> (?:u8|[uUL])? (?: R"(?P<delimiter>[^\s()\\]{0,16})\(.*?(?:\)(?P=delimiter)"|\Z)
                                    | "(?:\\\r\n|\\.|[^"\\\r\n])*"? ) )
      | (?P<number> \.?[0-9](?:[eEpP][+-]|'\w|[\w.])* )
      | (?P<character> (?:u8|[uUL])?'(?:\\.|[^'\\\r\n]){1,12}' )
      | (?P<name> [\w$]+ )
      | (?P<space> (?:\s|\\[\r\n])+ )
      | (?P<symbol> ::|->|\#\#|. )""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """A piece of C++ text, and where it starts."""

    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokenize(text: str) -> Iterator[Token]:
    """Every character lands in exactly one token."""
    for match in _TOKEN.finditer(text):
        yield Token(match.lastgroup or "symbol", match[0], match.start())


def code_tokens(text: str) -> list[Token]:
    return [token for token in tokenize(text) if token.kind not in ("comment", "space")]
