"""Parses a file's directives and checks them against the language's tables."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from hit.scan import language
from hit.scan.blocks import DirectiveText, find_directives, mentions_directives
from hit.scan.diagnostics import Diagnostic, Place, SourceError, nearest, notice, warning
from hit.scan.lookalikes import as_seen
from hit.scan.patterns import PatternError, compiled, matches_anything
from hit.scan.sweeps import ASSIGNMENT, VARIABLE, axes_in
from hit.scan.words import Word, split_words

# One slip in a section's name is closer than this; the arguments of real tests are not.
_MISSPELLING_LIKENESS = 0.82
_SECTION_LIKE = re.compile(r"[A-Z][A-Z_-]{4,30}(?=$|[:=])|[A-Za-z]+_[A-Za-z_]{4,30}(?=$|[:=])")
_SHELL_OPERATOR = re.compile(
    r"(?:\|[|&]?|&&?|;|<{1,3})$|[12&]?>>?(?:$|&[12]$|[\w/.%])|\|[\w/.%]+$|<[\w/.%][^>]*$"
)
# Tests that are older than these sections may have such a word as an argument.
_ONCE_ARGUMENTS = ("SWEEP", "STDIN")


@dataclass(frozen=True)
class Directive:
    """One directive, split into its words and sections."""

    kind: str
    """The current name; `spelling` is what the file says."""
    spelling: str
    place: Place
    words: list[Word]
    """Those before the first section."""
    sections: dict[str, list[Word]]
    combination: dict[str, str] = field(default_factory=dict)
    """The values that it was given, if it is one of a sweep."""
    named_by: list[Word] | None = None
    """If given, its test's name is made from these, and not from `words`."""

    def values(self, section: str) -> list[str]:
        return [word.text for word in self.sections.get(section, [])]

    def choices(self, section: str) -> set[str]:
        """The values of a section that has a fixed set of them, in their current spelling."""
        known = language.SECTIONS[section].choices
        return {known[item] for value in self.values(section) for item in _items(value)}


@dataclass
class ParsedFile:
    """A file's directives, and what is wrong with them."""

    path: Path
    directives: list[Directive] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    may_sweep: bool = False

    @property
    def errors(self) -> list[Diagnostic]:
        return [each for each in self.diagnostics if each.severity == "error"]


def parse(path: Path, text: str) -> ParsedFile:
    parsed = ParsedFile(path)
    if not mentions_directives(text):
        return parsed
    parsed.may_sweep = "SWEEP" in text or "%{" in text
    for found in find_directives(path, text):
        if len(parsed.directives) + len(parsed.diagnostics) >= language.MAX_DIRECTIVES_PER_FILE:
            message = f"more than {language.MAX_DIRECTIVES_PER_FILE} directives in one file"
            return ParsedFile(path, [], [Diagnostic(found.place, message, "split the file")])
        if isinstance(found, Diagnostic):
            parsed.diagnostics.append(found)
            continue
        try:
            parsed.directives.append(_parse_directive(found, parsed.diagnostics))
        except SourceError as error:
            parsed.diagnostics.append(error.diagnostic)
    return parsed


def _parse_directive(text: DirectiveText, warnings: list[Diagnostic]) -> Directive:
    name = language.DIRECTIVE_BY_SPELLING[text.spelling]
    kind = language.DIRECTIVES[name]
    _check_characters(text)
    words: list[Word] = []
    parts: list[tuple[Word, list[Word]]] = []
    written = split_words(text.lines)
    uses_variables = any(VARIABLE.search(line.text) for line in text.lines)
    for index, word in enumerate(written):
        is_named = len(words) >= kind.required_words
        if name != "CMAKECMD" and word.raw in language.SECTIONS:
            following = written[index + 1 : index + 3]
            if word.raw not in _ONCE_ARGUMENTS or (
                is_named and _is_written_as_section(word, following, name, uses_variables)
            ):
                parts.append((word, []))
                continue
            if is_named and name in language.SECTIONS[word.raw].on:
                message = f"{word.raw} is not written as a section here, so it is only a word"
                hint = f"{_usage(word.raw)}; if the word is meant, put it in quotes"
                warnings.append(notice(word.place, message, hint))
        elif name != "CMAKECMD" and is_named:
            _reject_misspelt_section(word, name, uses_variables)
        warnings += _likely_slips(word, name)
        (parts[-1][1] if parts else words).append(word)
    if len(words) < kind.required_words:
        raise SourceError(
            text.place, f"{text.spelling} is incomplete", f"write '{text.spelling}: {kind.usage}'"
        )

    sections: dict[str, list[Word]] = {}
    for heading, values in parts:
        _check_section(heading, values, name)
        warnings += filter(None, (_slip_in_value(value, heading.text) for value in values))
        if not values and language.SECTIONS[heading.text].choices:
            message = f"{heading.text} has no value, so it excludes nothing"
            warnings.append(warning(heading.place, message, "give it one, or delete it"))
        if heading.text in sections and language.SECTIONS[heading.text].most == 1:
            raise SourceError(heading.place, f"{heading.text} is given twice", "keep one")
        sections.setdefault(heading.text, []).extend(values)
    return Directive(name, text.spelling, text.place, words, sections)


def _is_written_as_section(
    word: Word, following: list[Word], directive: str, uses_variables: bool
) -> bool:
    if word.raw == "SWEEP" and uses_variables:
        return True
    if directive == "BUILD_CMD" or not following:
        return False
    if word.raw == "SWEEP":
        return bool(ASSIGNMENT.match(following[0].text))
    file, *rest = following
    is_a_name = not file.raw.startswith("-") and file.raw not in language.SECTIONS
    return is_a_name and not file.raw.isdecimal() and all(w.raw in language.SECTIONS for w in rest)


def _likely_slips(word: Word, directive: str) -> list[Diagnostic]:
    if word.raw.endswith(":") and word.raw[:-1] in language.DIRECTIVE_BY_SPELLING:
        message = f"'{word.raw}' does not start a line, so it is read as an argument"
        return [notice(word.place, message, "give it a line of its own, or put it in quotes")]
    if directive in language.TESTS and _SHELL_OPERATOR.match(word.raw):
        message = f"no shell runs a test, so '{word.text}' is only a word"
        hint = "use STDIN, EXPECT_OUTPUT or a script; if the word is meant, put it in quotes"
        return [notice(word.place, message, hint)]
    return []


def _slip_in_value(value: Word, section: str) -> Diagnostic | None:
    """Either slip lets a test pass without the check that was meant."""
    if section == "EXPECT_OUTPUT" and "%{" not in value.text and matches_anything(value.text):
        hint = "put a backslash before a |, * or ? that is meant as itself"
        return notice(value.place, "this pattern matches any output, so it checks nothing", hint)
    if section == "LABELS" and value.raw.startswith("-"):
        message = f"'{value.text}' follows LABELS, so it is a label"
        return notice(value.place, message, "arguments go before the sections")
    return None


def _check_characters(text: DirectiveText) -> None:
    if sum(len(line.text) + 1 for line in text.lines) > language.MAX_DIRECTIVE_CHARACTERS:
        raise SourceError(
            text.place,
            f"this directive is longer than {language.MAX_DIRECTIVE_CHARACTERS} characters",
            "move the long part into a file",
        )
    for line in text.lines:
        if "\0" in line.text:
            raise SourceError(line.place, "this directive holds a NUL byte", "retype the line")


def _reject_misspelt_section(word: Word, directive: str, uses_variables: bool) -> None:
    stem = _SECTION_LIKE.match(seen := as_seen(word.raw))
    if not stem or word.is_quoted:
        return
    sections = [name for name, section in language.SECTIONS.items() if directive in section.on]
    sections = [
        s for s in sections if s not in _ONCE_ARGUMENTS or (s == "SWEEP" and uses_variables)
    ]
    # NAME=value is an ordinary argument, unless NAME is unmistakably ours.
    if stem[0] != seen:
        sections = [name for name in sections if "_" in name]
    if match := nearest(stem[0], sections, _MISSPELLING_LIKENESS):
        raise SourceError(
            word.place,
            f"unknown section {word.text!a}",
            f"did you mean '{match}'? If it is an argument, put it in quotes",
        )


def _check_section(heading: Word, values: list[Word], directive: str) -> None:
    name, section = heading.text, language.SECTIONS[heading.text]
    if directive not in section.on:
        raise SourceError(
            heading.place,
            f"{name} does not apply to {directive}",
            f"move it to {' or '.join(section.on)}; if it is an argument, put it in quotes",
        )
    check_values(name, values, heading.place, are_final=False)


def check_values(name: str, values: list[Word], place: Place, *, are_final: bool = True) -> None:
    """Until they are final, those with a `%{NAME}` may yet become anything."""
    section, usage = language.SECTIONS[name], _usage(name)
    if len(values) < section.fewest:
        raise SourceError(place, f"{name} lacks a value", usage)
    if section.most is not None and len(values) > section.most:
        extra = values[section.most]
        hint = f"{usage}; arguments go before the sections"
        raise SourceError(extra.place, f"unexpected '{extra.text}' after {name}", hint)
    for value in values:
        if section.choices:
            _check_choices(value, name, section.choices)
        if not are_final and VARIABLE.search(value.text):
            continue
        if section.form and not re.fullmatch(section.form, value.text):
            raise SourceError(value.place, f"{name} cannot take '{value.text}'", usage)
        if name in language.PATTERN_SECTIONS:
            _check_pattern(value)
    if name == "SWEEP":
        axes_in(values)
    if name == "XFAIL":
        if len(values) > 2:
            raise SourceError(values[2].place, "XFAIL takes one reason", f"{usage}, with quotes")
        if not values[1].text.strip():
            raise SourceError(values[1].place, "XFAIL lacks its reason", usage)
        _check_choices(values[0], name, language.PLATFORMS)


def _usage(section: str) -> str:
    return f"write '{f'{section} {language.SECTIONS[section].usage}'.strip()}'"


def _items(value: str) -> list[str]:
    return [item for item in value.lower().split(",") if item]


def _check_choices(value: Word, section: str, choices: dict[str, str]) -> None:
    for item in _items(value.text):
        if item not in choices:
            match = nearest(item, choices)
            valid = ", ".join(dict.fromkeys(choices.values()))
            hint = f"did you mean '{choices[match]}'?" if match else f"it takes {valid}"
            raise SourceError(value.place, f"unknown value '{value.text}' for {section}", hint)


def _check_pattern(value: Word) -> None:
    try:
        compiled(value.text)
    except PatternError as error:
        raise SourceError(
            value.place,
            f"bad regular expression: {error}",
            "put a backslash before a character that is meant as itself",
        ) from None
