"""Results files for the tests of reports."""

import json
from pathlib import Path

SCHEMA_1 = Path(__file__).with_name("results") / "schema-1.json"


def result(name, status="passed", **members):
    return {"name": name, "status": status, **members}


def measured(*samples, unit="us", name="figure", size=None):
    figure = {"name": name, "unit": unit, "samples": samples, "size": size}
    return result("bench", measurements=[figure])


def write_results(path, *tests, platform="cpu", **members):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"schema": 1, "platform": platform, "tests": tests, **members}))
    return path
