"""Finds and parses a hit.toml, and tells where each of its keys stands."""

import os
import re
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hit.errors import HitError
from hit.scan.diagnostics import Diagnostic, Place

FILE_NAME = "hit.toml"
MAX_BYTES = 256 << 10
_POSITION = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")
_MARK = "-hit-at-"


class SettingsError(HitError):
    """The faults of a hit.toml, which stop every command that would go by it."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        self.diagnostics = diagnostics
        super().__init__("\n".join(map(str, diagnostics)).replace(": error: ", ": ", 1))


def places_searched(folder: Path) -> Iterator[Path]:
    """From this folder upward. The last is the file that counts, if it exists."""
    for each in (folder, *folder.parents):
        yield each / FILE_NAME
        if os.path.lexists(each / FILE_NAME):
            return


def nearest_file(folder: Path) -> Path | None:
    *_, last = places_searched(folder)
    return last if os.path.lexists(last) else None


class Document:
    """One file's tables."""

    def __init__(self, path: Path) -> None:
        self.path, self._text = path, _read(path)
        try:
            self.tables = _parse(self._text, path)
        except (ValueError, RecursionError) as error:
            line, column = self._text.rstrip().count("\n") + 1, 1
            if (position := _POSITION.search(str(error))) and position[1]:
                line, column = int(position[1]), int(position[2])
            message = f"this is not TOML: {_POSITION.sub('', str(error))}"
            found = self._text.split("\n")[line - 1][column - 1 : column]
            message += "" if found.isascii() else f", at the character U+{ord(found):04X}"
            hint = 'write one key a line, with text in straight quotes: std = "c++17"'
            raise SettingsError(Diagnostic(Place(path, line, column), message, hint)) from None

    def place_of(self, keys: tuple[str, ...]) -> Place:
        """The parser keeps no positions, so it reads a copy with them in the keys' names."""
        key = re.compile(rf"""(?<![\w-]){re.escape(keys[-1])}(?=["']?[ \t]*[=.\]])""")
        try:
            marked = _parse(
                key.sub(lambda at: f"{at[0]}{_MARK}{at.start()}", self._text), self.path
            )
            offset = min(_offsets(marked, keys), default=0)
        except ValueError:  # The key looks like a value, such as `true`.
            offset = min((at.start() for at in key.finditer(self._text)), default=0)
        line = self._text.count("\n", 0, offset) + 1
        return Place(self.path, line, offset - self._text.rfind("\n", 0, offset))


def _offsets(table: object, keys: tuple[str, ...]) -> Iterator[int]:
    for marked, value in table.items() if isinstance(table, dict) else ():
        name, _, offset = marked.partition(_MARK)
        if name == keys[0] and keys[1:]:
            yield from _offsets(value, keys[1:])
        elif name == keys[0] and offset.isdecimal():
            yield int(offset)


def _read(path: Path) -> str:
    def refusal(message: str, hint: str) -> SettingsError:
        return SettingsError(Diagnostic(Place(path), message, hint))

    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise refusal("this is not a file", "rename or remove it")
        is_public = path.parent.stat().st_mode & stat.S_ISVTX
        # It can name a launcher, and anyone may leave a file in /tmp.
        if is_public and path.lstat().st_uid not in (os.getuid(), path.parent.stat().st_uid):
            hint = f"put a {FILE_NAME} of your own nearer to the tests"
            raise refusal("another user left this file in a folder that all share", hint)
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        hint = "mend its permissions or the link, or remove it"
        raise refusal(f"cannot read this file: {error.strerror}", hint) from None
    if len(data) > MAX_BYTES:
        raise refusal(f"this file is larger than the limit of {MAX_BYTES >> 10} KiB", "shorten it")
    if b"\0" in data:
        raise refusal("this file is UTF-16, or no text at all", "save it as UTF-8")
    return re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "surrogateescape"))


def _parse(text: str, path: Path) -> dict[str, Any]:
    # Most runs have no such file, and need not wait for the import.
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        try:
            import tomli as tomllib
        except ImportError:
            hint = "install it (Debian's python3-tomli), or use Python 3.11 or later"
            raise HitError(f"Python 3.10 needs tomli to read {path}", hint) from None
    tables: dict[str, Any] = tomllib.loads(text)
    return tables
