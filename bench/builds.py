"""Cold builds of a sample of our own suite, and builds of a fresh clone of it."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.measure import Row
from bench.rig import Rig
from hit import resources
from hit.plan.model import Build, Plan
from hit.plan.planner import make_plan
from hit.plan.request import DEFAULT_LABEL, request_for_paths

_SUITE = resources.ROOT / "tests/src"
_OPTIONS = ("HIPCC_OPTIONS", "CLANG_OPTIONS")


def plan_of_suite(folder: Path) -> Plan:
    return make_plan(request_for_paths([str(_SUITE)], DEFAULT_LABEL, folder), "cpu")


def sample_of(plan: Plan, size: int) -> dict[Build, str]:
    """Programs that one hipcc call builds, each with the name of a test that runs it."""
    tests = [
        (test.name, test.build)
        for test in plan.tests
        if test.build
        and test.build.directive.kind == "BUILD"
        and not (test.excluded_because or test.expects_compile_error or test.cases is not None)
        and len(test.build.inputs) == 1
        and "LINK_OPTIONS" not in test.build.directive.sections
        and not (test.helpers or test.may_open or test.build.needs)
    ]
    builds = list({build: name for name, build in tests}.items())
    return dict(builds[:: max(len(builds) // size, 1)][:size])


def pattern_for(sample: dict[Build, str]) -> str:
    return "|".join(f"^{re.escape(name)}$" for name in sample.values())


def cold_builds(rig: Rig) -> Iterator[Row]:
    """Each is long enough to be measured once. The cold one also pays for filling the cache."""
    plan = plan_of_suite(rig.folder)
    sample = sample_of(plan, rig.sample)
    stock = 0.0
    for build in sample:
        options = [word for section in _OPTIONS for word in build.directive.values(section)]
        stock += rig.stock_hipcc(f"-I{_SUITE}", *options, *build.inputs).seconds

    def build_in_new_clone(name: str, platform: str) -> float:
        suite = shutil.copytree(_SUITE, rig.folder / name / "tests/src")
        options = "--build-only", "-R", pattern_for(sample)
        return rig.hit_run(suite, f"{name}/build", *options, platform=platform, keeps=True).seconds

    for platform in ("amd", "cpu"):
        rig.forget_builds()
        cold = build_in_new_clone(f"first-{platform}", platform)
        work = f"Cold build of {len(sample)} targets for {platform}"
        yield Row(work, cold, "a stock hipcc call each", stock, "s", target=0.2)
        again = build_in_new_clone(f"elsewhere/second-{platform}", platform)
        yield Row("The same in a fresh clone, cache kept", again, "the cold build", cold, "s", 0.1)
