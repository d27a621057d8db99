"""Report faulty directives and old source forms. Needs no toolchain."""

import argparse
import json
import sys

from hit.commands import options
from hit.errors import HitError
from hit.files import absolute
from hit.lint.display import as_typed, counted
from hit.lint.plans import plan_diagnostics
from hit.port.project import Project
from hit.port.survey import survey
from hit.scan.diagnostics import Diagnostic
from hit.settings.document import FILE_NAME, SettingsError
from hit.settings.options import RunSettings
from hit.settings.tables import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file or a folder of them")
    parser.add_argument("--json", action="store_true", help="print JSON, not lines")
    options.add_settings(parser)


def main(arguments: argparse.Namespace) -> int:
    diagnostics = [as_typed(each, arguments.paths) for each in sorted(_findings(arguments))]
    errors = sum(each.severity == "error" for each in diagnostics)
    if arguments.json:
        print(json.dumps({"schema": 1, "diagnostics": list(map(_record, diagnostics))}, indent=1))
    elif diagnostics:
        print(*diagnostics, sep="\n", flush=True)
        warnings = len(diagnostics) - errors
        print(f"hit: {counted(errors, 'error')}, {counted(warnings, 'warning')}", file=sys.stderr)
    return 1 if errors else 0


def _findings(arguments: argparse.Namespace) -> set[Diagnostic]:
    named = [p for p in map(absolute, arguments.paths) if p.name == FILE_NAME and p.exists()]
    sources = [text for text in arguments.paths if absolute(text) not in named]
    project = Project(sources)
    found = {*project.problems, *(finding.diagnostic for finding in survey(project))}
    try:
        for path in named:
            Settings(path).build(arguments.profile or "")
        settings = RunSettings(map(absolute, arguments.paths))
        found |= plan_diagnostics(project, settings.choice_of(settings.config_for(arguments, {})))
    except SettingsError as error:
        found.update(error.diagnostics)
    if sources and not found and not project.given:
        raise HitError("these paths hold no C, C++ or HIP source file")
    return found


def _record(diagnostic: Diagnostic) -> dict[str, str | int]:
    return {
        "file": str(diagnostic.place.file),
        "line": diagnostic.place.line,
        "column": diagnostic.place.column,
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        "hint": diagnostic.hint,
    }
