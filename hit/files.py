"""Small file operations that several stages share."""

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path


def absolute(path: str | Path) -> Path:
    """Folds `..` but keeps links, so that names stay as the user sees them."""
    return Path(os.path.abspath(path))


def write_if_changed(path: Path, text: str) -> None:
    """Replaces the file in one step, and keeps its date if nothing differs."""
    data = os.fsencode(text)
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    draft.write_bytes(data)
    draft.replace(path)


@contextmanager
def locked(path: Path, busy_with: str = "") -> Iterator[None]:
    """Holds an exclusive lock, which the kernel drops however this process ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if busy_with:
                print(f"hit: waiting for another run that is {busy_with}", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def exclusive_use(build_root: Path) -> AbstractContextManager[None]:
    return locked(build_root / ".hit/lock", f"using {build_root}")
