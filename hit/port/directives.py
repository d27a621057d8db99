"""Finds old spellings in a file's directives."""

import re
from collections.abc import Iterator

from hit.port import forms
from hit.port.findings import Edit, Finding
from hit.port.project import Project, Source
from hit.scan import language
from hit.scan.directives import Directive
from hit.scan.words import Word

_ITEM = re.compile(r"\w+")


def old_directives(source: Source, project: Project) -> Iterator[Finding]:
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
        if directive.kind in language.BUILDS:
            yield from _flags(source, directive)
            yield from _unlinked_hiprtc(source, directive, project)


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
    words = _words_of(directive)
    definitions = {word.raw.partition("=")[0] for word in words}
    for word in words:
        old = word.raw.partition("=")[0].removeprefix("-D")
        rename = forms.PLATFORM_MACROS.get(old) if word.raw.startswith("-D__HIP") else None
        if rename and f"-D{rename.new}" not in definitions:
            start = source.offset(word.place) + len("-D")
            edit = Edit(start, start + len(old), rename.new)
            yield Finding(source, start, f"{old} {rename.why}", f"write {rename.new}", (edit,))


def _words_of(directive: Directive) -> list[Word]:
    return [word for part in (directive.words, *directive.sections.values()) for word in part]


def _flags(source: Source, directive: Directive) -> Iterator[Finding]:
    ignored = directive.sections.get("HCC_OPTIONS", [])
    for word in (each for each in _words_of(directive)[1:] if each not in ignored):
        start = source.offset(word.place)
        if (new := forms.FLAGS.get(word.raw)) is not None:
            edit = Edit(start, start + len(word.raw), new) if new else delete_word(source, word)
            advice = f"write {new}" if new else "drop it"
            yield Finding(source, start, f"{word.raw} went with hcc", advice, (edit,))
        for old, new in forms.PARTS_OF_FLAGS.items():
            if (at := word.raw.find(old)) >= 0:
                edit = Edit(start + at, start + at + len(old), new)
                yield Finding(source, edit.start, f"{old} is an old name", f"write {new}", (edit,))


def _unlinked_hiprtc(source: Source, directive: Directive, project: Project) -> Iterator[Finding]:
    words = _words_of(directive)
    is_own_program = directive.kind == "BUILD" and "%s" in (w.raw for w in directive.words[1:])
    if not is_own_program or any("rtc" in word.raw for word in words if word.raw[0] in "-hnl%/"):
        return
    if any(each.code.calls("hiprtcCreateProgram") for each in project.unit(source)):
        options = directive.sections.get("LINK_OPTIONS")
        last = (options or directive.words)[-1]
        end = source.offset(last.place) + len(last.raw)
        edit = Edit(end, end, " -lhiprtc" if options else " LINK_OPTIONS -lhiprtc")
        message = "since HIP 7 the runtime's library has no hipRTC"
        yield Finding(source, source.offset(directive.place), message, "link -lhiprtc", (edit,))
