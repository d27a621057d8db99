"""Results files for the tests of reports."""

import json
from pathlib import Path

SCHEMA_1 = Path(__file__).with_name("results") / "schema-1.json"


def result(name, status="passed", **members):
    return {"name": name, "status": status, **members}


def ran(name, started, seconds, status="passed", **members):
    return result(name, status, started=1e9 + started, seconds=seconds, **members)


def figure(*samples, unit="us", name="figure", size=None):
    return {"name": name, "unit": unit, "samples": samples, "size": size}


def measured(*samples, **members):
    return result("bench", measurements=[figure(*samples, **members)])


def write_results(path, *tests, platform="cpu", **members):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"schema": 1, "platform": platform, "tests": tests, **members}))
    return path
