"""Finds old spellings in a file's directives."""

import re
from collections.abc import Iterator

from hit.port import forms
from hit.port.findings import Edit, Finding
from hit.port.project import Source
from hit.scan import language
from hit.scan.directives import Directive
from hit.scan.words import Word

_ITEM = re.compile(r"\w+")


def old_directives(source: Source) -> Iterator[Finding]:
    for directive in source.parsed.directives:
        start = source.offset(directive.place)
        if directive.spelling != directive.kind:
            edit = Edit(start, start + len(directive.spelling), directive.kind)
            message = f"{directive.spelling}: is an old spelling"
            yield Finding(source, start, message, f"write {directive.kind}:", (edit,))
        if "HCC_OPTIONS" in directive.sections:
            advice = "move the flags that clang needs to CLANG_OPTIONS, and delete the rest"
            yield Finding(source, start, "HCC_OPTIONS went with hcc, and is ignored", advice)
        yield from _platform_names(source, directive)
        yield from _platform_macros(source, directive)


def delete_word(source: Source, word: Word) -> Edit:
    """With the blanks before it."""
    start = source.offset(word.place)
    stop = start + len(word.raw)
    while source.text[start - 1] in " \t":
        start -= 1
    return Edit(start, stop, "")


def _platform_names(source: Source, directive: Directive) -> Iterator[Finding]:
    excluded = directive.sections.get("EXCLUDE_HIP_PLATFORM", [])
    named = {word.text.lower() for word in excluded}
    for word in excluded:
        new = language.PLATFORMS.get(word.text.lower())
        yield from _platforms_in(source, word, is_repeat=new in named)
        named.add(new or "")
    for word in directive.sections.get("XFAIL", [])[::2]:
        yield from _platforms_in(source, word, is_repeat=False)


def _platforms_in(source: Source, word: Word, is_repeat: bool) -> Iterator[Finding]:
    for item in _ITEM.finditer(word.raw):
        new = language.PLATFORMS.get(item[0].lower())
        if new and new != item[0].lower():
            start = source.offset(word.place) + item.start()
            edit = Edit(start, start + len(item[0]), new)
            edit = delete_word(source, word) if is_repeat else edit
            message = f"{item[0]} is an old platform name"
            yield Finding(source, start, message, f"write {new}", (edit,))


def _platform_macros(source: Source, directive: Directive) -> Iterator[Finding]:
    """A command that defines one must change with the code that tests it."""
    words = [word for part in (directive.words, *directive.sections.values()) for word in part]
    definitions = {word.raw.partition("=")[0] for word in words}
    for word in words:
        old = word.raw.partition("=")[0].removeprefix("-D")
        rename = forms.PLATFORM_MACROS.get(old) if word.raw.startswith("-D__HIP") else None
        if rename and f"-D{rename.new}" not in definitions:
            start = source.offset(word.place) + len("-D")
            edit = Edit(start, start + len(old), rename.new)
            yield Finding(source, start, f"{old} {rename.why}", f"write {rename.new}", (edit,))
