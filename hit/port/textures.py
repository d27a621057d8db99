"""Turns a texture reference into a texture object, if one file binds it and reads it plainly."""

import re
from collections.abc import Iterator

from hit.port.findings import Edit, Finding, delete, insert, replace, replace_all
from hit.port.liveness import may_be_compiled
from hit.port.preamble import definitions
from hit.port.project import Project, Source
from hit.port.scopes import has_type
from hit.scan.code import NOWHERE, Code
from hit.scan.discovery import is_source

_FETCH = re.compile(r"tex(?:1Dfetch|[123]D|[12]DLayered)")
_SETTINGS = {
    "addressMode": "addressMode",
    "filterMode": "filterMode",
    "normalized": "normalizedCoords",
}
# The method that replaces each function, the texture's place, and the numbers of arguments.
_CALLS = {
    "hipBindTextureToArray": ("toArray", 0, (2, 3)),
    "hipBindTexture": ("toLinear", 1, (4, 5)),
    "hipBindTexture2D": ("toPitched", 1, (7,)),
    "hipUnbindTexture": ("unbind", 0, (1,)),
}
_AS_STORED, _AS_FLOAT = "hipReadModeElementType", "hipReadModeNormalizedFloat"
_SMALL_INTEGERS = re.compile(r"(?:unsigned |signed |u)?(?:char|short)([124]?)")
_LONGEST_TYPE = 24


class _NotSimple(Exception):
    """Why a reference must stay."""


def texture_references(source: Source, project: Project) -> Iterator[Finding]:
    code = source.code
    for index in code.find("texture"):
        near = code.words(range(index + 1, index + _LONGEST_TYPE))
        if near[0] != "<" or ">" not in near or not code.is_name(index + 2):
            continue
        name = index + near.index(">") + 2
        is_type = not {";", "(", ")", "&", "|", "?"} & {*near[: near.index(">")]}
        if not is_type or code.before(index) in (".", "->") or code.qualifier(index):
            continue
        offset = code.tokens[index].start
        if code.before(index) == "extern" and _is_code_object(source):
            message = "a code object no longer gets its texture from the program"
            edits = tuple(delete(code, range(index - 1, index)))
            yield Finding(source, offset, message, "define it here", edits)
        if not may_be_compiled(code, index, "nvidia"):
            continue
        message, advice = "texture<> references are gone in CUDA 12", "use a texture object"
        try:
            edits = (*_as_object(source, index, name, project),)
        except _NotSimple as obstacle:
            yield Finding(source, offset, message, f"{advice}, by hand: {obstacle}")
        else:
            edits += definitions("texture_binding", source, project)
            yield Finding(source, offset, message, advice, edits)


def _is_code_object(source: Source) -> bool:
    return any(
        "--genco" in words and not any("gpu-rdc" in word for word in words)
        for directive in source.parsed.directives
        for words in [[word.text for word in directive.words]]
        if any(word.endswith(("%s", source.path.name)) for word in words)
    )


def _as_object(source: Source, start: int, name: int, project: Project) -> Iterator[Edit]:
    code, texture = source.code, source.code.word(name)
    is_plain = code.is_name(name) and code.word(name + 1) == ";" and not code.line_of[start]
    if not is_plain or code.parent[start] != NOWHERE or "extern" in code.head_of(start):
        raise _NotSimple("it is not one plain variable of the file")
    if not is_source(source.path) or _is_used_elsewhere(texture, source, project):
        raise _NotSimple(f"other files may use {texture}")
    binding = f"{texture}Binding"
    if code.find(binding) or (
        code.find("TextureBinding") and "HIT_TEXTURE_BINDING" not in code.macros
    ):
        raise _NotSimple(f"the name {binding} is taken")

    element, *rest = " ".join(code.words(range(start + 2, name - 1))).split(" , ")
    mode, small = (rest[1:] or [_AS_STORED])[0], _SMALL_INTEGERS.fullmatch(element)
    if mode != _AS_STORED and not (mode == _AS_FLOAT and small):
        raise _NotSimple("the type that a read gives is unclear")
    result = f"float{small[1]}" if small and mode == _AS_FLOAT else element

    binds, settings = [], []
    for use in code.find(texture):
        if use == name:
            continue
        if code.word(use + 1) == "." and code.word(use + 2) in _SETTINGS:
            settings.append(use)
            yield replace(code, use, binding)
            yield replace(code, use + 2, _SETTINGS[code.word(use + 2)])
        elif code.before(use) == "(" and _FETCH.fullmatch(code.word(use - 2)):
            yield insert(code.tokens[use - 2].end, f"<{result}>")
        else:
            yield from _call(code, use, binding)
            binds += [use] * (code.word(code.parent[use] - 1) != "hipUnbindTexture")
    if not binds:
        raise _NotSimple(f"this file does not bind {texture}")
    for use in settings:
        if not any(
            use < bind and code.function_at(bind) == code.function_at(use) for bind in binds
        ):
            raise _NotSimple(f"a setting of {texture} is not followed by its binding")
    yield replace_all(code, range(start, name), "__device__ hipTextureObject_t")
    host = f"static TextureBinding<{element}> {binding}(&{texture}, {mode});"
    yield insert(code.tokens[name + 1].end, source.newline + host)


def _is_used_elsewhere(texture: str, source: Source, project: Project) -> bool:
    if source in project.included or source.code.find(f'"{texture}"'):
        return True
    headers = project.unit(source)[1:]
    return any(
        each in headers or {"extern", "texture"} <= {*each.code.head_of(index)}
        for each in project.sources
        if each is not source and texture in each.text and not _is_code_object(each)
        for index in each.code.find(texture)
    )


def _call(code: Code, use: int, binding: str) -> Iterator[Edit]:
    opener = code.parent[use]
    function = code.word(opener - 1) if opener != NOWHERE else ""
    if function not in _CALLS or code.word(opener) != "(" or code.partner[opener] == NOWHERE:
        raise _NotSimple(f"{code.word(use)} is used in another way")
    method, place, counts = _CALLS[function]
    arguments = code.arguments(opener)
    own = range(use - (code.before(use) == "&"), use + 1)
    is_known = len(arguments) in counts and arguments[place] == own and all(arguments)
    lacks_size = (
        is_known and place == 1 and has_type(code, arguments[-1][-1], "hipChannelFormatDesc")
    )
    if not is_known or lacks_size:
        raise _NotSimple(f"this form of {function} has no counterpart")
    yield replace(code, opener - 1, f"{binding}.{method}")
    yield from delete(code, range(own.start, own.stop + (code.word(own.stop) == ",")))
