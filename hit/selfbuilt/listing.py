"""Asks a Catch2 program with a `main` of its own for its cases, by Catch2's own options."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from hit.files import absolute
from hit.processes import started

_SECONDS = 60
_VERSION = re.compile(r"^framework: +Catch.*\nversion: +(\d+)\.", re.MULTILINE)
_LINE_OF_VERSION_2 = re.compile(r'^(?:"(#.*)"|(.*))\t@(.*):(\d+)$', re.MULTILINE)
_HIGHEST_STATUS = 255


class Listed(NamedTuple):
    """A case, and where it is written."""

    name: str
    file: Path
    line: int


class ListingFailed(Exception):
    """Its text is what the program printed."""


def list_cases(
    program: Path, folder: Path, variables: Mapping[str, str], tags: Sequence[str]
) -> list[Listed]:
    """Those with all these tags. Hidden ones are left out."""

    def ask(*options: str) -> tuple[int, str]:
        with started([program, *options], variables, folder) as process:
            try:
                output = process.communicate(timeout=_SECONDS)[0]
            except subprocess.TimeoutExpired:
                raise ListingFailed(f"no answer within {_SECONDS} s") from None
        return process.returncode, output

    output = ask("--libidentify")[1]
    if not (version := _VERSION.search(output)):
        raise ListingFailed(output)
    wanted = "".join(f"[{tag}]" for tag in tags) + "~[.]"
    if version[1] == "2":
        return _of_version_2(*ask("--list-test-names-only", "--verbosity", "high", wanted))
    return _of_version_3(*ask("--list-tests", "--reporter", "xml", wanted))


def _of_version_2(status: int, output: str) -> list[Listed]:
    cases = [
        Listed(quoted or name, absolute(file), int(line))
        for quoted, name, file, line in _LINE_OF_VERSION_2.findall(output)
    ]
    # The status is their number, which some releases cap and others let overflow.
    if status not in (len(cases) & _HIGHEST_STATUS, min(len(cases), _HIGHEST_STATUS)):
        raise ListingFailed(output)
    return cases


def _of_version_3(status: int, output: str) -> list[Listed]:
    document = re.search(r"<MatchingTests(?:/>|>.*</MatchingTests>)", output, re.DOTALL)
    if status != 0 or not document:
        raise ListingFailed(output)
    try:
        cases = ElementTree.fromstring(document[0])
    except ElementTree.ParseError:
        raise ListingFailed(output) from None
    return [
        Listed(
            case.findtext("Name", ""),
            absolute(case.findtext("SourceInfo/File", "")),
            int(case.findtext("SourceInfo/Line", "0")),
        )
        for case in cases
    ]
