"""Cold builds of a sample of our own suite."""

import re
from collections.abc import Iterator

from bench.measure import Row
from bench.rig import Rig
from hit import resources
from hit.plan.planner import make_plan
from hit.plan.request import DEFAULT_LABEL, request_for_paths

_SUITE = resources.ROOT / "tests/src"
_OPTIONS = ("HIPCC_OPTIONS", "CLANG_OPTIONS")


def cold_builds(rig: Rig) -> Iterator[Row]:
    """Each is long enough to be measured once."""
    plan = make_plan(request_for_paths([str(_SUITE)], DEFAULT_LABEL, rig.folder), "cpu")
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
    sample = builds[:: max(len(builds) // rig.sample, 1)][: rig.sample]

    stock = 0.0
    for build, _ in sample:
        options = [word for section in _OPTIONS for word in build.directive.values(section)]
        stock += rig.stock_hipcc(f"-I{_SUITE}", *options, *build.inputs).seconds
    chosen = "|".join(f"^{re.escape(name)}$" for _, name in sample)
    for platform, target in (("amd", 1 / 4), ("cpu", 1 / 8)):
        rig.forget_builds()
        cost = rig.hit_run(_SUITE, platform, "--build-only", "-R", chosen, platform=platform)
        work = f"Cold build of {len(sample)} targets for {platform}"
        yield Row(work, cost.seconds, "a stock hipcc call each", stock, "s", target)
