"""Replaces each directive that sweeps by one for each combination of its values."""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from hit.plan.builds import failing
from hit.plan.exclusions import exclusion
from hit.plan.model import TestFile
from hit.plan.placeholders import expand
from hit.platforms.cache import digest
from hit.scan import language
from hit.scan.diagnostics import SourceError, notice, suggestion
from hit.scan.directives import Directive, check_values
from hit.scan.sweeps import VARIABLE, axes_in
from hit.scan.words import Word

Combination = dict[str, str]

_UNSAFE_IN_A_TARGET = re.compile(r"[^A-Za-z0-9_.+-]+")
_SPECIAL_IN_A_PATTERN = re.compile(r"[][\\.^$*+?{}|()]")
_LONGEST_TARGET = 150


class _Variant(NamedTuple):
    """One of the programs that a target, as it is written, stands for."""

    target: str
    """From the build root, until `_agreeing` gives it as a directive would write it."""
    values: Combination
    is_excluded: bool = False


def expand_sweeps(files: list[TestFile], platform: str) -> None:
    """Builds come first, since a test or a DEPENDS takes over the sweep of what it names."""
    if not any(file.parsed.may_sweep for file in files):
        return
    variants: dict[str, list[_Variant]] = defaultdict(list)
    for file in files:
        _rewrite(file, ("BUILD",), lambda f, d: _builds(f, d, platform, variants))
    swept = {
        key: _applicable(all_) for key, all_ in variants.items() if any(v.values for v in all_)
    }
    for file in files:
        if swept:
            _rewrite(file, language.BUILDS, lambda f, d: [_with_dependencies(f, d, swept)])
        _rewrite(file, language.TESTS, lambda f, d: _tests(f, d, swept))


def _rewrite(
    file: TestFile, kinds: tuple[str, ...], new: Callable[[TestFile, Directive], list[Directive]]
) -> None:
    rewritten: list[Directive] = []
    room = language.MAX_DIRECTIVES_PER_FILE - len(file.parsed.directives)
    for directive in file.parsed.directives:
        with failing(file):
            made = new(file, directive) if directive.kind in kinds else [directive]
            room -= len(made) - 1
            if room < 0:
                message = f"its sweeps give this file over {language.MAX_DIRECTIVES_PER_FILE} lines"
                raise SourceError(directive.place, message, "sweep fewer values, or split the file")
            rewritten += made
        if room < 0:
            rewritten = []
            break
    file.parsed.directives = rewritten


def _builds(
    file: TestFile, directive: Directive, platform: str, variants: dict[str, list[_Variant]]
) -> list[Directive]:
    combinations, written = _combinations(file, directive, set()), directive.words[0]
    targets = _targets(written.text, combinations)
    made = [_filled(file, directive, *each) for each in zip(targets, combinations, strict=True)]
    is_excluded = bool(exclusion(directive, platform))
    variants[_key(file, written.text)] += [
        _Variant(_key(file, target), values, is_excluded)
        for target, values in zip(targets, combinations, strict=True)
    ]
    return made


def _targets(written: str, combinations: list[Combination]) -> list[str]:
    """Only plain characters go into a program's name, so two values may need telling apart."""
    if combinations == [{}]:
        return [written]
    names = []
    for values in combinations:
        safe = {name: _UNSAFE_IN_A_TARGET.sub("_", value) for name, value in values.items()}
        unnamed = (f"-{name}_{safe[name]}" for name in safe if f"%{{{name}}}" not in written)
        names.append(_substituted(written, safe) + "".join(unnamed))
    counts = Counter(names)
    return [
        name
        if counts[name] == 1 and len(name) <= _LONGEST_TARGET
        else f"{name[:_LONGEST_TARGET]}-{digest([values])[:6]}"
        for name, values in zip(names, combinations, strict=True)
    ]


def _applicable(variants: list[_Variant]) -> list[_Variant]:
    """An excluded build counts only for values that no other declaration of its target has."""
    live = [each for each in variants if not each.is_excluded]
    names = {frozenset(each.values) for each in live or variants[:1]}
    others = (each for each in variants if each.is_excluded and frozenset(each.values) in names)
    return list({each.target: each for each in (*live, *others)}.values())


def _with_dependencies(
    file: TestFile, directive: Directive, swept: dict[str, list[_Variant]]
) -> Directive:
    needed: list[Word] = []
    for word in directive.sections.get("DEPENDS", []):
        variants = _agreeing(file, word, directive.combination, swept)
        needed += [replace(word, text=each.target, raw=each.target) for each in variants]
    sections = {**directive.sections, "DEPENDS": needed}
    return replace(directive, sections=sections) if needed else directive


def _tests(
    file: TestFile, directive: Directive, swept: dict[str, list[_Variant]]
) -> list[Directive]:
    written = directive.words[0]
    inherited = swept.get(_key(file, written.text), []) if swept else []
    pairs = []
    for own in _combinations(file, directive, {name for v in inherited for name in v.values}):
        pairs += [(v.target, v.values | own) for v in _agreeing(file, written, own, swept)]
        _check_count(directive, len(pairs))
    return [_filled(file, directive, *each) for each in pairs]


def _agreeing(
    file: TestFile, word: Word, values: Combination, swept: dict[str, list[_Variant]]
) -> list[_Variant]:
    """The programs that a word names, given these values."""
    target = _substituted(word.text, values)
    variants = swept and (swept.get(_key(file, word.text)) or swept.get(_key(file, target)))
    if not variants:
        return [_Variant(target, {})]
    found = [
        v for v in variants if all(v.values.get(k, value) == value for k, value in values.items())
    ]
    if not found:
        shared = " ".join(f"{k}={value}" for k, value in values.items() if k in variants[0].values)
        message = f"'{word.text}' is not built with {shared}"
        raise SourceError(word.place, message, "add that to the SWEEP of its BUILD")
    return [
        each._replace(target=f"%T/{posixpath.relpath(each.target, file.target_folder)}")
        for each in found
    ]


def _combinations(
    file: TestFile, directive: Directive, of_its_build: set[str]
) -> list[Combination]:
    if "SWEEP" not in directive.sections:
        return [{}]
    axes = axes_in(directive.sections["SWEEP"])
    _check_count(directive, math.prod(map(len, axes.values())))
    used = {name for word in _fillable(directive) for name in VARIABLE.findall(word.text)}
    for name in sorted(axes.keys() - used - of_its_build):
        message = f"this line never uses %{{{name}}}, so its values change nothing"
        hint = f"use it in an argument or a flag, as in -D{name}=%{{{name}}}"
        file.parsed.diagnostics.append(notice(directive.sections["SWEEP"][0].place, message, hint))
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _check_count(directive: Directive, count: int) -> None:
    if count > language.MAX_COMBINATIONS:
        message = f"this line sweeps more than {language.MAX_COMBINATIONS} combinations"
        raise SourceError(directive.place, message, "sweep fewer values, or loop in the program")


def _filled(file: TestFile, directive: Directive, target: str, values: Combination) -> Directive:
    words = list(_fillable(directive))
    if not values and not any("%{" in word.text for word in words):
        return directive
    _check_variables(file, directive, words, values)
    as_patterns = {k: _SPECIAL_IN_A_PATTERN.sub(r"\\\g<0>", value) for k, value in values.items()}

    def fill(words: list[Word], section: str = "") -> list[Word]:
        given = as_patterns if section in language.PATTERN_SECTIONS else values
        filled = [
            Word(_substituted(w.text, given), _substituted(w.raw, given), w.place) for w in words
        ]
        # An empty value stands for no word, as in `SWEEP MODE="",--fast`.
        return [word for word in filled if word.raw]

    # A DEPENDS is filled in later, once it is known which targets sweep.
    sections = {
        name: words if name == "DEPENDS" else fill(words, name)
        for name, words in directive.sections.items()
        if name != "SWEEP"
    }
    own = [Word(target, target, directive.words[0].place), *fill(directive.words[1:])]
    if len(own) < language.DIRECTIVES[directive.kind].required_words:
        message = f"an empty value leaves {directive.spelling} incomplete"
        raise SourceError(directive.place, message, "give every combination a value there")
    for name in sections:
        if any("%{" in word.text for word in directive.sections[name]):
            check_values(name, sections[name], directive.place)
    named_by = _words_for_name(directive, values) if values else None
    return replace(directive, words=own, sections=sections, combination=values, named_by=named_by)


def _check_variables(
    file: TestFile, directive: Directive, words: list[Word], values: Combination
) -> None:
    size = 0
    for word in words:
        size += len(word.text)
        for name in VARIABLE.findall(word.text):
            size += len(values.get(name, ""))
            if name in values:
                continue
            message, hint = f"no SWEEP gives %{{{name}}}", f"add 'SWEEP {name}=a,b,c'"
            if values:
                raise SourceError(word.place, message, suggestion(name, values, hint))
            # A line that doesn't sweep may be older than SWEEP, and mean these characters.
            file.parsed.diagnostics.append(notice(word.place, f"{message}, so it stays", hint))
    if values and size > language.MAX_DIRECTIVE_CHARACTERS:
        message = f"its values make this line over {language.MAX_DIRECTIVE_CHARACTERS} characters"
        raise SourceError(directive.place, message, "move the long values into a file")


def _words_for_name(directive: Directive, values: Combination) -> list[Word]:
    """A value goes where the target or the chosen name has it, and else to the end as `-N=1`."""
    plain = {name: "_".join(value.split()) for name, value in values.items()}
    target, *others = (word.text for word in directive.words)
    head = [target, others[0]] if directive.kind == "TEST_NAMED" else [target]
    ending = "".join(f"-{name}={plain[name]}" for name in plain if f"%{{{name}}}" not in head[-1])
    texts = [_substituted(text, plain) for text in head]
    if directive.kind == "TEST_NAMED":
        texts[-1] += ending
    else:
        texts += [*(re.sub(f"=?{VARIABLE.pattern}", "", text) for text in others), ending]
    return [Word(text, text, directive.words[0].place) for text in texts]


def _fillable(directive: Directive) -> Iterator[Word]:
    yield from directive.words
    for name, words in directive.sections.items():
        if name != "SWEEP":
            yield from words


def _substituted(text: str, values: Combination) -> str:
    return VARIABLE.sub(lambda match: values.get(match[1], match[0]), text)


def _key(file: TestFile, target: str) -> str:
    name = expand(target.removeprefix("%T/"), file.placeholders)
    return posixpath.normpath(posixpath.join(file.target_folder, name))
