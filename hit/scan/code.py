"""The shape of a C++ file, as far as tokens show it: brackets, preprocessor lines, functions.

Tokens are known by their index. Nothing is expanded, and every branch of an `#if` is present.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, KeysView
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from hit.scan.tokens import Token, tokenize

NOWHERE = -1
_OPENER_OF = {")": "(", "]": "[", "}": "{"}
_SPLICE = re.compile(r"\\(?:\r\n?|\n)")
_FOLLOWS_TEMPLATE = ("(", "{", "::", ",", ")", ">")
_MOST_LOOKED_BACK = 64


@dataclass(eq=False)
class PreprocessorLine:
    """The tokens of one line that starts with `#`."""

    start: int
    stop: int
    keyword: str = ""
    macro: str = ""
    """What a `#define` defines."""
    parameters: dict[str, int] = field(default_factory=dict)


class Function(NamedTuple):
    """A function's definition, as indices of tokens."""

    name: int
    body: int
    end: int


class Code:
    """A file's tokens, with their brackets, functions and preprocessor lines."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[Token] = []
        self.lines: list[PreprocessorLine] = []
        self.line_of: list[PreprocessorLine | None] = []
        self._read_tokens()
        self._positions: dict[str, list[int]] = defaultdict(list)
        for index, token in enumerate(self.tokens):
            self._positions[token.text].append(index)
        self.partner = [NOWHERE] * len(self.tokens)
        self.parent = [NOWHERE] * len(self.tokens)
        """The opening bracket that encloses each token."""
        self.previous = [NOWHERE] * len(self.tokens)
        """Code and preprocessor lines don't see each other."""
        self.switched_off: set[int] = set()
        """The tokens under `#if 0`."""
        self._match_brackets()

    def word(self, index: int) -> str:
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def words(self, span: range) -> list[str]:
        return [self.word(index) for index in span]

    def is_name(self, index: int) -> bool:
        return 0 <= index < len(self.tokens) and self.tokens[index].kind == "name"

    def before(self, index: int) -> str:
        return self.word(self.previous[index])

    def find(self, word: str) -> list[int]:
        return self._positions.get(word, [])

    def find_between(self, word: str, start: int, stop: int) -> list[int]:
        found = self.find(word)
        return found[bisect_left(found, start) : bisect_left(found, stop)]

    def vocabulary(self) -> KeysView[str]:
        return self._positions.keys()

    def calls(self, name: str) -> list[int]:
        """Where a free function or a macro of this name is followed by its whole argument list."""
        return [
            index
            for index in self.find(name)
            if self.word(index + 1) == "("
            and self.partner[index + 1] != NOWHERE
            and self.before(index) not in (".", "->", "define")
        ]

    @cached_property
    def macros(self) -> set[str]:
        return {line.macro for line in self.lines if line.macro}

    def arguments(self, opener: int) -> list[range]:
        """Splits at the commas that are neither in brackets nor in a template's arguments."""
        commas: list[int] = []
        templates: list[int] = []
        inside = self.top_level(range(opener + 1, self.partner[opener]))
        for index, next_index in pairwise([*inside, self.partner[opener]]):
            word, following = self.word(index), self.word(next_index)
            if word == ",":
                commas.append(index)
            elif word == "<" and self.is_name(index - 1) and following not in ("<", "="):
                templates.append(len(commas))
            elif word == ">" and templates:
                outside = templates.pop()
                if following in _FOLLOWS_TEMPLATE:
                    del commas[outside:]
        edges = [opener, *commas, self.partner[opener]]
        spans = [self._between(left, right) for left, right in pairwise(edges)]
        return spans if commas or spans[0] else []

    def _between(self, left: int, right: int) -> range:
        """Without the preprocessor lines at either end."""
        start, stop = left + 1, right
        while start < stop and self.line_of[start] is not self.line_of[left]:
            start += 1
        while start < stop and self.line_of[stop - 1] is not self.line_of[left]:
            stop -= 1
        return range(start, stop)

    def top_level(self, span: range) -> Iterator[int]:
        """Steps over what brackets hold, and over preprocessor lines in between."""
        index = span.start
        own_line = self.line_of[index - 1] if span and index else None
        while index < span.stop:
            if self.line_of[index] in (own_line, None):
                yield index
                index = max(index, self.partner[index])
            index += 1

    def head_of(self, name: int) -> list[str]:
        """The words of a declaration that come before this name, nearest first."""
        words: list[str] = []
        index = self.previous[name]
        while len(words) < _MOST_LOOKED_BACK and self.word(index) not in ("", ";", "{", "}"):
            words.append(self.word(index))
            index = self.previous[index]
        return words

    def name_before(self, opener: int) -> int:
        """In `f(` and `f<int>(`, the `f`."""
        index, depth = opener - 1, 0
        while opener - index < _MOST_LOOKED_BACK and (depth or self.word(index) == ">"):
            depth += (self.word(index) == ">") - (self.word(index) == "<")
            index -= 1
        return index if self.is_name(index) and not depth else NOWHERE

    def qualifier(self, index: int) -> str:
        is_qualified = self.word(index - 1) == "::" and self.is_name(index - 2)
        return self.word(index - 2) if is_qualified and self.word(index - 2) != "return" else ""

    def namespace_of(self, index: int) -> str:
        """The innermost one that has a name."""
        for _ in range(_MOST_LOOKED_BACK):
            index = self.parent[index]
            if index == NOWHERE:
                break
            if self.word(index) == "{" and self._opens_named_namespace(index):
                return self.word(index - 1)
        return ""

    @cached_property
    def functions(self) -> list[Function]:
        """Definitions, in order, but for those in macros and in other functions."""
        found: list[Function] = []
        for body in self.find("{"):
            if self.line_of[body] or (found and body < found[-1].end):
                continue
            closer = self._parameters_end(body)
            name = self.name_before(self.partner[closer]) if closer != NOWHERE else NOWHERE
            if name != NOWHERE:
                found.append(Function(name, body, max(body, self.partner[body])))
        return found

    def function_at(self, index: int) -> Function | None:
        at = bisect_right(self.functions, index, key=lambda function: function.name) - 1
        return self.functions[at] if at >= 0 and index <= self.functions[at].end else None

    def _opens_named_namespace(self, brace: int) -> bool:
        index = brace - 1
        while self.word(index - 1) == "::" and brace - index < _MOST_LOOKED_BACK:
            index -= 2
        return self.word(index - 1) == "namespace"

    def _parameters_end(self, body: int) -> int:
        index = body
        for _ in range(8):  # Room for `const noexcept -> T` and the like.
            index = self.previous[index]
            if index == NOWHERE or self.word(index) in (";", "{", "}", "=", "namespace", "extern"):
                break
            if self.word(index) == ")" and self.partner[index] != NOWHERE:
                return index
        return NOWHERE

    def _read_tokens(self) -> None:
        line: PreprocessorLine | None = None
        starts_line = True
        for token in tokenize(self.text):
            if token.kind == "space":
                unspliced = _SPLICE.sub("", token.text) if "\\" in token.text else token.text
                if "\n" in unspliced or "\r" in unspliced:
                    line, starts_line = None, True
            elif token.kind != "comment":
                if starts_line and token.text == "#":
                    line = PreprocessorLine(len(self.tokens), len(self.tokens))
                    self.lines.append(line)
                starts_line = False
                self.tokens.append(token)
                self.line_of.append(line)
                if line:
                    line.stop += 1
        for line in self.lines:
            self._describe(line)

    def _describe(self, line: PreprocessorLine) -> None:
        _, line.keyword, name, opener, *rest = [
            *self.words(range(line.start, line.stop)),
            *[""] * 3,
        ]
        if line.keyword == "define":
            line.macro = name
            is_joined = (
                opener and self.tokens[line.start + 2].end == self.tokens[line.start + 3].start
            )
            if opener == "(" and is_joined and ")" in rest:
                names = "".join(rest[: rest.index(")")]).replace("...", "__VA_ARGS__").split(",")
                line.parameters = {name: place for place, name in enumerate(names)}

    def _match_brackets(self) -> None:
        # Each branch of an #if starts from the brackets that were open before it.
        branches: list[tuple[int, bool]] = []
        opener, last, is_off, index = NOWHERE, NOWHERE, False, 0
        while index < len(self.tokens):
            line = self.line_of[index]
            if line is None:
                opener = self._nest(index, opener, last)
                if is_off:
                    self.switched_off.add(index)
                last, index = index, index + 1
                continue
            inner = NOWHERE
            for each in range(line.start, line.stop):
                inner = self._nest(each, inner, each - 1 if each > line.start else NOWHERE)
            if line.keyword in ("if", "ifdef", "ifndef"):
                branches.append((opener, is_off))
                is_off = is_off or self.words(range(line.start + 1, line.stop)) == ["if", "0"]
            elif line.keyword in ("else", "elif") and branches:
                opener, is_off = branches[-1]
            elif line.keyword == "endif" and branches:
                is_off = branches.pop()[1]
            index = line.stop

    def _nest(self, index: int, opener: int, last: int) -> int:
        """Returns the innermost bracket that is open after this token."""
        word = self.tokens[index].text
        self.previous[index] = last
        if word in _OPENER_OF and self.word(opener) == _OPENER_OF[word]:
            self.partner[index], self.partner[opener] = opener, index
            opener = self.parent[opener]
        self.parent[index] = opener
        return index if word in ("(", "[", "{") else opener
