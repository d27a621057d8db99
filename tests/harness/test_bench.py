"""Both sides of a benchmark's ratio must do the same work."""

import re

from bench.builds import pattern_for, plan_of_suite, sample_of
from hit.plan.selection import Filter, select


def test_a_cold_build_makes_only_the_programs_that_its_baseline_makes(tmp_path):
    plan = plan_of_suite(tmp_path)
    sample = sample_of(plan, 20)
    wanted = Filter(re.compile(pattern_for(sample)))
    assert len(sample) == 20
    assert set(select(plan, wanted).builds) == set(sample)
