"""The one reader of regular expressions. The launcher only runs the programs that it writes.

A program is a row of instructions, each a sign and its numbers. A match passes its end.

    cLOW,HIGH,...:CLASS:   takes a character of these ranges or classes; a lone LOW is its own HIGH
    nLOW,HIGH,...:CLASS:   takes any other character
    fOFFSET  jOFFSET       goes on there as well; goes on there instead
    ^  $  b  B             goes on only at a line's start, its end, a word's edge, or no such edge
    mSLOT  gSLOT           notes the position; takes again the text from SLOT to SLOT + 1
    rTIMES,COUNT           stands for further copies of the last COUNT instructions
"""

import re
from functools import cache
from typing import NamedTuple

MAX_REPEAT = 32_767
_MAX_DEPTH = 100
_MAX_INSTRUCTIONS = 1_000_000
_MAX_PROGRAM_CHARACTERS = 128_000  # It is one word of a command line.
_LONGEST_QUOTE = 400

_CLASSES = "alnum alpha blank cntrl digit graph lower print punct space upper word xdigit"
_SHORTHANDS = {r"\d": "[:digit:]", r"\s": "[:space:]", r"\w": "[:word:]"}
_ANCHORS = {"^": "^", "$": "$", r"\A": "^", r"\Z": "$", r"\b": "b", r"\B": "B"}
_REPEATS = {"*": "{0,}", "+": "{1,}", "?": "{0,1}"}
_REPEAT = re.compile(r"[*+?]|\{(?:[0-9]+|[0-9]*,[0-9]*)\}")
_MEMBER = re.compile(r"\[:\w+:\]|\[([.=]).\1\]|\\.|.", re.DOTALL)
_PIECE = re.compile(
    r"\[\^?\]?(?:\[:\w+:\]|\[\..\.\]|\[=.=\]|\\.|[^\]\\[]|\[(?!:\w+:\]|\..\.\]|=.=\]))*\]"
    rf"|\\.|\(\?:?|(?:{_REPEAT.pattern})\??|.",
    re.DOTALL,
)


class PatternError(ValueError):
    """Why a regular expression cannot be matched."""


class _Code(NamedTuple):
    text: str = ""
    size: int = 0
    """In instructions, once the copies are made."""
    needs_nothing: bool = True
    """Whether some way through it takes no character and meets no anchor."""


@cache
def matches_anything(pattern: str) -> bool:
    return _Compiler(pattern).whole().needs_nothing


@cache
def compiled(pattern: str) -> str:
    """The launcher's form: the program, a space, and the pattern as messages quote it."""
    return f"{_Compiler(pattern).whole().text} {pattern[:_LONGEST_QUOTE]}"


class _Compiler:
    def __init__(self, pattern: str) -> None:
        self._pieces = _PIECE.findall(pattern)[::-1]
        self._recalled = {int(p[1]) for p in self._pieces if re.fullmatch(r"\\[1-9]", p)}
        self._opened = 0
        self._closed: set[int] = set()

    def whole(self) -> _Code:
        code = self._alternatives(0)
        if self._pieces:
            raise PatternError("')' has no '('")
        return code

    def _next(self) -> str:
        return self._pieces[-1] if self._pieces else ""

    def _alternatives(self, depth: int) -> _Code:
        branches: list[list[_Code]] = [[]]
        while self._next() not in ("", ")"):
            if (piece := self._pieces.pop()) == "|":
                branches.append([])
                continue
            code = self._atom(piece, depth)
            while piece not in _ANCHORS and _REPEAT.match(self._next()):
                code = _repeated(code, self._pieces.pop())
            branches[-1].append(code)
        *others, code = choices = [_joined(*branch) for branch in branches]
        for each in others:
            code = _joined(_one(f"f{each.size + 2}"), each, _one(f"j{code.size + 1}"), code)
        return code._replace(needs_nothing=any(each.needs_nothing for each in choices))

    def _atom(self, piece: str, depth: int) -> _Code:
        if piece in _ANCHORS:
            return _one(_ANCHORS[piece])
        if piece in ("(", "(?:"):
            return self._group(depth + 1, is_numbered=piece == "(")
        if piece == "(?":
            raise PatternError("'(?' is not supported, but for '(?:'")
        if _REPEAT.match(piece):
            raise PatternError(f"'{piece}' has nothing to repeat")
        if piece in ("[", "\\"):
            raise PatternError("'[' has no ']'" if piece == "[" else "it ends with a backslash")
        if piece == ".":
            return _one("n")
        if piece[0] == "[":
            return _bracket(piece)
        if piece[0] == "\\" and piece[1] in "dswDSW":
            return _bracket(f"[{'^' * piece[1].isupper()}{piece.lower()}]")
        if piece[0] == "\\" and piece[1] in "123456789":
            if int(piece[1]) not in self._closed:
                raise PatternError(f"'{piece}' comes before the end of any such group")
            return _one(f"g{2 * int(piece[1])}")
        return _one(f"c{_character(piece)}")

    def _group(self, depth: int, *, is_numbered: bool) -> _Code:
        if depth > _MAX_DEPTH:
            raise PatternError(f"its groups are nested more than {_MAX_DEPTH} deep")
        self._opened += is_numbered
        number = self._opened if is_numbered else 0
        code = self._alternatives(depth)
        if not self._pieces:
            raise PatternError("'(' has no ')'")
        self._pieces.pop()
        self._closed.add(number)
        if number in self._recalled:
            return _joined(_one(f"m{2 * number}"), code, _one(f"m{2 * number + 1}"))
        return code


def _one(instruction: str) -> _Code:
    return _Code(instruction, 1, needs_nothing=instruction[0] in "fjm")


def _joined(*parts: _Code) -> _Code:
    code = _Code("".join(part.text for part in parts), sum(part.size for part in parts))
    if len(code.text) > _MAX_PROGRAM_CHARACTERS or code.size > _MAX_INSTRUCTIONS:
        raise PatternError("it is too large")
    return code._replace(needs_nothing=all(part.needs_nothing for part in parts))


def _copies(code: _Code, count: int) -> _Code:
    if count <= 1:
        return code if count else _Code()
    return _Code(f"{code.text}r{count - 1},{code.size}", count * code.size, code.needs_nothing)


def _repeated(code: _Code, repeat: str) -> _Code:
    if not _REPEAT.fullmatch(repeat):
        raise PatternError(f"the lazy repeat '{repeat}' is not supported; '{repeat[:-1]}' will do")
    low, comma, high = _REPEATS.get(repeat, repeat)[1:-1].partition(",")
    if max(float(low or 0), float(high or 0)) > MAX_REPEAT:
        raise PatternError(f"a repeat counts to {MAX_REPEAT} at most")
    least = int(float(low or 0))
    if comma and not high:
        loop = _joined(_copies(code, least or 1), _one(f"f{-code.size}"))
        return loop if least else _repeated(loop, "?")
    most = int(float(high)) if comma else least
    if most < least:
        raise PatternError(f"'{repeat}' counts backwards")
    optional = _joined(_one(f"f{code.size + 1}"), code)._replace(needs_nothing=True)
    return _joined(_copies(code, least), _copies(optional, most - least))


def _bracket(bracket: str) -> _Code:
    is_negated = bracket[1] == "^"
    found = (each[0] for each in _MEMBER.finditer(bracket[1 + is_negated : -1]))
    members = [_SHORTHANDS.get(each, each) for each in found][::-1]
    if not members:
        raise PatternError("'[' has no ']'")
    bounds: list[int] = []
    classes = ""
    while members:
        if (first := members.pop()).startswith("[:"):
            if first[2:-2] not in _CLASSES.split():
                raise PatternError(f"'{first}' is no class of characters")
            classes += first[1:-1]
            continue
        last = first
        if len(members) > 1 and members[-1] == "-" and not members[-2].startswith("[:"):
            _, last = members.pop(), members.pop()
        bounds += [_character(first), _character(last)]
        if bounds[-1] < bounds[-2]:
            raise PatternError(f"the range '{first}-{last}' runs backwards")
    return _one("cn"[is_negated] + ",".join(map(str, bounds)) + classes)


def _character(piece: str) -> int:
    """Of a letter, an escaped one, or one written as `[.x.]` or `[=x=]`."""
    if piece == r"\t":
        return ord("\t")
    if piece == r"\n":
        raise PatternError("a pattern matches within one line, so give one for each line")
    if piece[0] == "\\" and piece[1].isalpha():
        raise PatternError(f"'{piece}' is not supported here")
    return ord(piece[len(piece) // 2])
