"""Shows diagnostics with paths as the user typed them."""

import os
from dataclasses import replace
from pathlib import Path

from hit.scan.diagnostics import Diagnostic


def as_typed(diagnostic: Diagnostic, paths: list[str]) -> Diagnostic:
    if any(map(os.path.isabs, paths)):
        return diagnostic
    file = Path(os.path.relpath(diagnostic.place.file))
    return replace(diagnostic, place=replace(diagnostic.place, file=file))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
