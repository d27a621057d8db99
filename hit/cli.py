"""The command line."""

import argparse
import gc
import importlib
import io
import math
import os
import shlex
import signal
import sys
import time
from pathlib import Path

from hit import __version__, resources
from hit.errors import HitError
from hit.processes import discard_output

_COMMANDS = (
    *("run", "list", "lint", "port", "report", "known", "doctor", "check", "configure"),
    "completion",
)
_TAKE_TEST_ARGUMENTS = ("run", "check")
_SECONDS_OF_ONE_REQUEST = 2
_REQUESTS_TO_STOP = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def main(argv: list[str] | None = None) -> int:
    # A plan is many small objects that live to the end, so collecting often only costs time.
    gc.set_threshold(100_000)
    if sys.stdout is None:
        print("hit: error: standard output is closed", file=sys.stderr)
        return 2
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    # A request to stop waits until the old reports are gone, which `_parse` sees to.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _REQUESTS_TO_STOP)
    _stop_on_signals()
    try:
        try:
            arguments = _parse(sys.argv[1:] if argv is None else argv)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        status: int = arguments.main(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        discard_output()
        return 128 + signal.SIGPIPE
    except (HitError, OSError) as error:
        print(f"hit: error: {error}", file=sys.stderr)
        return 2
    finally:
        gc.freeze()  # Python's exit would otherwise walk all of those objects, twice.


def _stop_on_signals() -> None:
    """Every request to stop cleans up as Ctrl-C does, but nohup keeps its meaning."""
    asked_at = -math.inf

    def stop(*_: object) -> None:
        nonlocal asked_at
        # make, Ninja and `timeout` pass on a signal that we also got, in the midst of cleaning up.
        if time.monotonic() - asked_at > _SECONDS_OF_ONE_REQUEST:
            asked_at = time.monotonic()
            raise KeyboardInterrupt

    for number in _REQUESTS_TO_STOP:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)


class _PrintPath(argparse.Action):
    """The `version` action would wrap a long path."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(self.const())
        parser.exit()


def _cpu_prefix() -> Path:
    from hit.platforms import cpu

    return cpu.find().prefix


def _toolchain_file() -> Path:
    from hit.platforms import cpu

    return cpu.find().toolchain_file()


def _parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="hit", description="Builds, runs and judges HIP tests.")
    parser.add_argument("--version", action="version", version=f"hit {__version__}")
    for flag, find, what in (
        ("--cmake-dir", lambda: resources.CMAKE, "HIT_DIR"),
        ("--toolchain-file", _toolchain_file, "CMake's toolchain file for the CPU device"),
        ("--prefix", _cpu_prefix, "the CPU device's HIP prefix"),
    ):
        about = f"print {what} and exit"
        parser.add_argument(flag, action=_PrintPath, nargs=0, const=find, help=about)
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    chosen = words[0] if words and words[0] in _COMMANDS else None
    # Importing only the chosen command keeps the start quick.
    for name in [chosen] if chosen else _COMMANDS:
        module = importlib.import_module(f"hit.commands.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(main=module.main)
        module.add_arguments(command)
    if words[:1] == ["--complete"]:
        from hit.commands.completion import complete

        sys.exit(complete(parser, words[1:]))
    if not chosen:
        return parser.parse_args(words)

    if chosen == "check":
        try:
            words = [*words, *shlex.split(os.environ.get("HIT_ARGS", ""))]
        except ValueError as error:
            raise HitError(f"HIT_ARGS: {error}") from None
    split = words.index("--") if chosen in _TAKE_TEST_ARGUMENTS and "--" in words else len(words)
    namespace = argparse.Namespace(command=chosen, test_arguments=words[split + 1 :])
    try:
        command.parse_intermixed_args(words[1:split], namespace)
    except SystemExit as refusal:
        if refusal.code and chosen in _TAKE_TEST_ARGUMENTS:
            from hit.commands.options import clear_reports_named_in

            clear_reports_named_in(words[1:split])
        raise
    if chosen in _TAKE_TEST_ARGUMENTS:
        from hit.report.writing import clear_reports
        from hit.run.config import RunConfig

        clear_reports(RunConfig.of(namespace).written_files)
    return namespace
