"""The regular expressions of directives, which the launcher matches as POSIX extended ones."""

import re
import warnings

_CLASSES = {"d": "0-9", "s": "[:space:]", "w": "[:alnum:]_"}
_PIECE = re.compile(r"\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\.|\(\?:?|[*+?}]\?|.", re.DOTALL)


def as_posix(pattern: str) -> str:
    """Rewrites the shorthands that people expect; raises ValueError for what can't be matched."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python takes [[:digit:]] for a mistake.
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None
    return "".join(_translate(piece) for piece in _PIECE.findall(pattern))


def _translate(piece: str) -> str:
    if piece in ("(?", "*?", "+?", "??", "}?"):
        raise ValueError(f"'{piece}' is not supported")
    if piece == "\\n":
        raise ValueError("a pattern matches within one line, so give one for each line")
    if piece.startswith("[") and len(piece) > 1:
        return _translate_bracket(piece)
    simple = {"(?:": "(", "\\d": "[0-9]", "\\D": "[^0-9]", "\\t": "\t", "\\A": "^", "\\Z": "$"}
    if piece in simple:
        return simple[piece]
    if len(piece) == 2 and piece[0] == "\\":
        if piece[1] in "<>`'":  # Anchors to glibc, plain characters elsewhere.
            return piece[1]
        if piece[1].isalpha() and piece[1] not in "sSwWbB":
            raise ValueError(f"'{piece}' is not supported")
    return piece


def _translate_bracket(bracket: str) -> str:
    """POSIX has no escapes in brackets: `]`, `^` and `-` are plain by their position."""
    negation = "^" if bracket.startswith("[^") else ""
    placed: set[str] = set()

    def unescape(match: re.Match[str]) -> str:
        character = match[1]
        if character in "]^-":
            placed.add(character)
            return ""
        if character.isalpha() and character not in "dswt":
            raise ValueError(f"'{match[0]}' is not supported inside brackets")
        return _CLASSES.get(character, "\t" if character == "t" else character)

    body = re.sub(r"\\(.)", unescape, bracket[1 + len(negation) : -1])
    first = "]" * ("]" in placed)
    last = "[.^.]" * ("^" in placed) + "[.-.]" * ("-" in placed)
    return f"[{negation}{first}{body}{last}]"
