"""Report faulty directives and old source forms. Needs no toolchain."""

import argparse
import json
import sys

from hit.errors import HitError
from hit.lint.display import as_typed, counted
from hit.lint.plans import plan_diagnostics
from hit.port.project import Project
from hit.port.survey import survey
from hit.scan.diagnostics import Diagnostic


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file or a folder of them")
    parser.add_argument("--json", action="store_true", help="print JSON, not lines")


def main(arguments: argparse.Namespace) -> int:
    project = Project(arguments.paths)
    old_forms = (finding.diagnostic for finding in survey(project))
    found = {*project.problems, *plan_diagnostics(project), *old_forms}
    if not found and not project.given:
        raise HitError("these paths hold no C, C++ or HIP source file")
    diagnostics = [as_typed(each, arguments.paths) for each in sorted(found)]
    errors = sum(each.severity == "error" for each in diagnostics)
    if arguments.json:
        print(json.dumps({"schema": 1, "diagnostics": list(map(_record, diagnostics))}, indent=1))
    elif diagnostics:
        print(*diagnostics, sep="\n", flush=True)
        warnings = len(diagnostics) - errors
        print(f"hit: {counted(errors, 'error')}, {counted(warnings, 'warning')}", file=sys.stderr)
    return 1 if errors else 0


def _record(diagnostic: Diagnostic) -> dict[str, str | int]:
    return {
        "file": str(diagnostic.place.file),
        "line": diagnostic.place.line,
        "column": diagnostic.place.column,
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        "hint": diagnostic.hint,
    }
