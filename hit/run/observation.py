"""Learns which paths a piece of Python looks at, so that no stage has to declare its inputs."""

import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

_real_stat, _real_lstat = os.stat, os.lstat
_MOST_BYTES_COMPARED = 1 << 26
_LOOKS = {"open": "content", "os.scandir": "entries", "os.listdir": "entries"}
_STARTS_A_PROGRAM = {"subprocess.Popen", "os.posix_spawn", "os.system"}
# Python's audit events leave these out. Path.stat doesn't call today's os.stat before 3.11.
_UNAUDITED = ((os, "stat"), (os, "lstat"), (Path, "stat"))
_watching: list["Observation"] = []


class Observation:
    """The state of each path that was read, listed, or looked for, as it was just before."""

    def __init__(self, own_folder: Path) -> None:
        """The files in `own_folder` are the code's results, and count as it left them."""
        self._own_prefix = f"{own_folder}/"
        self._states: dict[tuple[str, str], object] = {}
        self._own_files: set[str] = set()
        self.is_complete = True
        """False once the code has started a program, whose inputs we cannot see."""

    @contextmanager
    def watching(self) -> Iterator[None]:
        _listen()
        originals = [(owner, name, getattr(owner, name)) for owner, name in _UNAUDITED]
        _watching.append(self)
        try:
            for owner, name, function in originals:
                setattr(owner, name, _noticed(function))
            yield
            for name, module in list(sys.modules.items()):
                if name.partition(".")[0] == "hit":
                    self.note("status", module.__file__)
        finally:
            _watching.remove(self)
            for owner, name, function in originals:
                setattr(owner, name, function)
        while self._own_files:
            if os.path.lexists(path := self._own_files.pop()):  # Drafts are gone.
                self._states["status", path] = _state("status", path)

    def note(self, look: str, subject: object) -> None:
        if not isinstance(subject, str | bytes | os.PathLike):
            return
        path = os.fsdecode(subject)
        leads_there = look == "status" and self._own_prefix.startswith(f"{path}/")
        if leads_there or path.startswith(self._own_prefix):
            self._own_files.add(path)
        elif (look, path) not in self._states:
            self._states[look, path] = None  # Looking for ourselves brings us here again.
            self._states[look, path] = _state(look, path)

    def is_unchanged(self) -> bool:
        return all(_state(*key) == state for key, state in self._states.items())


def _state(look: str, path: str) -> object:
    """Two saves within one tick of the clock leave equal times, so contents count too."""
    target = None
    try:
        status = _real_lstat(path)
        if stat.S_ISLNK(status.st_mode):
            target = os.readlink(path)
            status = _real_stat(path)
        if look == "entries":
            with os.scandir(path) as entries:
                return target, sorted((e.name, e.is_dir(), e.is_symlink()) for e in entries)
        if not stat.S_ISREG(status.st_mode):
            return target, status.st_mode
        checksum = 0
        if look == "content":
            with open(path, "rb", buffering=0) as file:
                checksum = zlib.crc32(file.read(min(status.st_size, _MOST_BYTES_COMPARED)))
        return target, status.st_ino, status.st_size, status.st_ctime_ns, checksum
    except (OSError, ValueError) as error:
        return target, type(error).__name__


def _noticed(function: Callable[..., Any]) -> Callable[..., Any]:
    def wrapper(path: object, *more: object, **options: object) -> object:
        for observation in _watching:
            observation.note("status", path)
        return function(path, *more, **options)

    return wrapper


@cache
def _listen() -> None:
    def hook(event: str, arguments: tuple[object, ...]) -> None:
        for observation in _watching:
            if event in _LOOKS:
                observation.note(_LOOKS[event], arguments[0])
            elif event in _STARTS_A_PROGRAM:
                observation.is_complete = False

    sys.addaudithook(hook)
