"""Puts the tests into the build folder's compile_commands.json, beside the project's entries."""

import json
from collections.abc import Iterable
from pathlib import Path

from hit.errors import HitError
from hit.files import write_if_changed

_OURS = ".hit/compile_commands.json"
_OUR_OUTPUTS = ".hit/steps/"


def write_compile_commands(root: Path, compiles: Iterable[tuple[Path, list[str], str]]) -> None:
    """Each is a source, its command, and the step that runs it."""
    entries = [
        {"directory": str(root), "file": str(root / source), "arguments": words, "output": output}
        for source, words, output in compiles
    ]
    write_if_changed(root / _OURS, json.dumps(entries))


def merge_compile_commands(root: Path) -> None:
    """CMake writes the file afresh each time that it generates, so this follows."""
    path = root / "compile_commands.json"
    try:
        entries = json.loads(path.read_text(errors="surrogateescape")) if path.is_file() else []
        theirs = [each for each in entries if not each.get("output", "").startswith(_OUR_OUTPUTS)]
    except (ValueError, TypeError, AttributeError):
        raise HitError(f"{path} is no compilation database", "delete it, and configure") from None
    merged = theirs + json.loads((root / _OURS).read_bytes())
    if merged != entries or not path.is_file():
        write_if_changed(path, json.dumps(merged, indent=2, ensure_ascii=False) + "\n")
