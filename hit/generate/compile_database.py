"""Puts the tests into the build folder's compile_commands.json, beside the project's entries."""

import json
from collections.abc import Iterable
from pathlib import Path

from hit.errors import HitError
from hit.files import write_if_changed
from hit.generate.project import is_project_build, text_in

_WHOLE = "compile_commands.json"
_OURS = ".hit/compile_commands.json"
_MERGED = ".hit/compile_commands.merged"
_OUR_OUTPUTS = ".hit/steps/"


def write_compile_commands(root: Path, compiles: Iterable[tuple[Path, list[str], str]]) -> None:
    """Each is a source, its command, and the step that runs it."""
    entries = (
        {"directory": str(root), "file": str(root / source), "arguments": words, "output": output}
        for source, words, output in compiles
    )
    write_if_changed(root / (_OURS if is_project_build(root) else _WHOLE), _text_of(entries))


def merge_compile_commands(root: Path) -> None:
    """CMake writes the file afresh each time that it generates, so this follows."""
    if text_in(root / _MERGED) == _stamps(root):
        return
    try:
        entries = json.loads(text_in(root / _WHOLE) or "[]")
        theirs = [each for each in entries if not each.get("output", "").startswith(_OUR_OUTPUTS)]
    except (ValueError, TypeError, AttributeError):
        problem = f"{root / _WHOLE} is no compilation database"
        raise HitError(problem, "delete it, and configure") from None
    write_if_changed(root / _WHOLE, _text_of(theirs + json.loads(text_in(root / _OURS) or "[]")))
    write_if_changed(root / _MERGED, _stamps(root))


def _stamps(root: Path) -> str:
    states = (path.stat() for path in (root / _WHOLE, root / _OURS) if path.exists())
    return repr([(each.st_ino, each.st_size, each.st_ctime_ns) for each in states])


def _text_of(entries: Iterable[object]) -> str:
    # Python indents JSON far more slowly than it writes a line.
    return "[\n" + ",\n".join(map(json.JSONEncoder(ensure_ascii=False).encode, entries)) + "\n]\n"
