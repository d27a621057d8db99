"""Starts launchers, and reads their answers."""

import os
import select
import signal
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from hit.processes import environment_for_tools

Item = TypeVar("Item")

# A launcher itself gives up on a process that is stuck in a GPU driver after 10 seconds.
_SECONDS_TO_CLEAN_UP = 15


class Answer(NamedTuple):
    """What launcher/launch_main.cpp prints: fields, an empty line, and the test's output."""

    fields: dict[str, str]
    output: str

    @staticmethod
    def missing(why: str, output: str = "") -> "Answer":
        return Answer({"status": "failed", "reason": f"no verdict: {why}"}, output)


class Launchers(Generic[Item]):
    """The launchers that are running. Leaving its block ends them, with their tests."""

    def __init__(self, tools: Path, build_root: Path) -> None:
        self._start = [*launcher_in(tools, build_root), f"--runner={os.getpid()}"]
        self._environment = {
            os.fsencode(name): os.fsencode(value) for name, value in environment_for_tools().items()
        }
        self._running: dict[int, tuple[int, Item, list[bytes]]] = {}
        self._unstarted: list[tuple[Item, Answer]] = []
        self._bell = os.eventfd(0)
        self._poll = select.poll()
        self._poll.register(self._bell, select.POLLIN)

    def __enter__(self) -> "Launchers[Item]":
        return self

    def __exit__(self, *_: object) -> None:
        pids = [pid for pid, _item, _chunks in self._running.values()]
        for pid in pids:
            os.kill(pid, signal.SIGTERM)
        for reader in self._running:
            os.close(reader)
        deadline = time.monotonic() + _SECONDS_TO_CLEAN_UP
        for pid in pids:
            while not os.waitpid(pid, os.WNOHANG)[0] and time.monotonic() < deadline:
                time.sleep(0.005)

    def __bool__(self) -> bool:
        return bool(self._running or self._unstarted)

    def start(self, item: Item, words: Sequence[str]) -> None:
        reader, writer = os.pipe()
        try:
            pid = os.posix_spawn(
                self._start[0],
                [*self._start, *words],
                self._environment,
                file_actions=[(os.POSIX_SPAWN_DUP2, writer, 1), (os.POSIX_SPAWN_DUP2, writer, 2)],
                setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores these.
            )
        except (OSError, ValueError) as error:
            os.close(reader)
            self._unstarted.append((item, Answer.missing(f"its launcher did not start: {error}")))
            self.wake()
        else:
            self._running[reader] = pid, item, []
            self._poll.register(reader, select.POLLIN)
        finally:
            os.close(writer)

    def wake(self) -> None:
        """Makes `answers` return. Any thread may call it."""
        os.eventfd_write(self._bell, 1)

    def answers(self) -> Iterator[tuple[Item, Answer]]:
        """Waits until something happens, and yields the launchers that have ended."""
        for reader, events in self._poll.poll():
            if reader == self._bell:
                os.eventfd_read(reader)
                continue
            pid, item, chunks = self._running[reader]
            while chunk := os.read(reader, 1 << 16):
                chunks.append(chunk)
                if not events & select.POLLHUP:
                    break
            else:
                self._poll.unregister(reader)
                del self._running[reader]
                os.close(reader)
                yield item, _answer(b"".join(chunks), os.waitpid(pid, 0)[1])
        while self._unstarted:
            yield self._unstarted.pop()


def launcher_in(tools: Path, build_root: Path) -> list[str]:
    return [str(tools / "bin/hit-launch"), f"--directory={build_root}"]


def _answer(printed: bytes, wait_status: int) -> Answer:
    text = printed.decode(errors="replace")
    if wait_status != 0 or not text.startswith("status "):
        how = "was killed" if os.WIFSIGNALED(wait_status) else "failed"
        return Answer.missing(f"its launcher {how}", text)
    header, _, output = text.partition("\n\n")
    return Answer(dict(line.partition(" ")[::2] for line in header.split("\n")), output)
