"""Reads each source file once, and answers questions about its text."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from hit.scan import language
from hit.scan.diagnostics import Place, SourceError
from hit.scan.directives import ParsedFile, parse

_INCLUDE = re.compile(r'\n[ \t]*#[ \t]*include[ \t]*["<]([^">\r\n\0]{1,250})[">]')


def read_source(path: Path) -> str:
    """Bytes that aren't UTF-8 survive as surrogates, and reach commands unchanged."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size or language.MAX_FILE_BYTES  # A pipe has none.
            data = file.read(min(size, language.MAX_FILE_BYTES) + 1)
    except OSError as error:
        raise SourceError(
            Place(path),
            f"cannot read this file: {error.strerror}",
            "mend its permissions or the link, or remove it",
        ) from None
    if len(data) > language.MAX_FILE_BYTES:
        raise SourceError(
            Place(path),
            f"this file is larger than the limit of {language.MAX_FILE_BYTES >> 20} MiB",
            "move its bulk into a header or a data file",
        )
    if b"H\0I\0T\0_\0S\0T\0A\0R\0T" in data:
        raise SourceError(
            Place(path), "this file is UTF-16, which compilers cannot read", "save it as UTF-8"
        )
    return data.decode("utf-8", "surrogateescape")


class Sources:
    """The texts of the files that a plan reads, and their includes."""

    def __init__(self) -> None:
        self._texts: dict[Path, str] = {}
        self._includes: dict[Path, list[str]] = {}
        self._headers: dict[tuple[str, str], Path | None] = {}
        self._included: dict[tuple[Path, ...], dict[Path, list[Path]]] = {}

    @property
    def paths_read(self) -> list[Path]:
        return list(self._texts)

    def parse(self, path: Path) -> ParsedFile:
        try:
            return parse(path, self._read(path))
        except SourceError as error:
            return ParsedFile(path, [], [error.diagnostic])

    def text(self, path: Path) -> str:
        """Empty for a file that can't be read: its compiler will say why."""
        try:
            return self._read(path)
        except SourceError:
            return ""

    def included_names(self, path: Path) -> list[str]:
        if path not in self._includes:
            self._includes[path] = _INCLUDE.findall("\n" + self.text(path))
        return self._includes[path]

    def with_headers(self, paths: Sequence[Path], include_dirs: Sequence[Path]) -> list[Path]:
        """These files, and the headers of their own tree that they may include."""
        found = list(dict.fromkeys(paths))
        seen = set(found)
        # Hashing and comparing paths is most of the cost, and this way happens once a file.
        included_by = self._included.setdefault(tuple(include_dirs), {})
        for path in found:
            if (headers := included_by.get(path)) is None:
                headers = included_by[path] = self._find_headers(path, include_dirs)
            found += [header for header in headers if header not in seen]
            seen.update(headers)
        return found

    def _find_headers(self, path: Path, include_dirs: Sequence[Path]) -> list[Path]:
        folders = [str(folder) for folder in (path.parent, *include_dirs)]
        candidates = (
            (self._header(folder, name) for folder in folders) for name in self.included_names(path)
        )
        return list(dict.fromkeys(filter(None, (next(filter(None, c), None) for c in candidates))))

    def _header(self, folder: str, name: str) -> Path | None:
        if (folder, name) not in self._headers:
            path = os.path.abspath(os.path.join(folder, name))
            self._headers[folder, name] = Path(path) if os.path.isfile(path) else None
        return self._headers[folder, name]

    def _read(self, path: Path) -> str:
        if path not in self._texts:
            self._texts[path] = read_source(path).removeprefix("\ufeff")
        return self._texts[path]
