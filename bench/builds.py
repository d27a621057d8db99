"""Cold builds of a sample of our own suite."""

import re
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


def patterns_for(sample: dict[Build, str], plan: Plan) -> tuple[str, str]:
    """For -R and -E. With -R alone, hit also builds programs to learn their cases' names."""
    stems = (test.name_around_case[0] for test in plan.tests if test.cases is not None)
    return (
        "|".join(f"^{re.escape(name)}$" for name in sample.values()),
        "|".join(f"^{re.escape(stem)}" for stem in stems),
    )


def cold_builds(rig: Rig) -> Iterator[Row]:
    """Each is long enough to be measured once."""
    plan = plan_of_suite(rig.folder)
    sample = sample_of(plan, rig.sample)
    stock = 0.0
    for build in sample:
        options = [word for section in _OPTIONS for word in build.directive.values(section)]
        stock += rig.stock_hipcc(f"-I{_SUITE}", *options, *build.inputs).seconds
    include, exclude = patterns_for(sample, plan)
    chosen = ("-R", include, "-E", exclude)
    for platform, target in (("amd", 1 / 4), ("cpu", 1 / 8)):
        rig.forget_builds()
        cost = rig.hit_run(_SUITE, platform, "--build-only", *chosen, platform=platform)
        work = f"Cold build of {len(sample)} targets for {platform}"
        yield Row(work, cost.seconds, "a stock hipcc call each", stock, "s", target)
