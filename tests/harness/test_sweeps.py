"""SWEEP: one build or test for each combination."""

import itertools
from pathlib import Path

import pytest
from conftest import Tree
from hypothesis import given, settings
from hypothesis import strategies as st

from hit.plan.planner import make_plan
from hit.plan.request import request_for_paths

BUILD = "BUILD: %t %s HIPCC_OPTIONS -DREAL=%{T} SWEEP T=float,double"


def plan_of(tree, *directives, platform="cpu"):
    tree.source("r.cpp", *directives)
    return make_plan(request_for_paths([str(tree.root)], "x", Path("/build")), platform)


def programs(plan):
    assert plan.errors == []
    return {t.name[2:-4]: t.program[2:] for t in plan.tests if not t.excluded_because}


def test_tests_follow_the_sweep_of_their_build(tree):
    plan = plan_of(
        tree,
        BUILD,
        "TEST: %t --size %{N} SWEEP N=1, 1000",
        "TEST_NAMED: %t huge --size 1000000 SWEEP T=float",
    )
    assert programs(plan) == {
        "r--size-T=float-N=1": "r-T_float",
        "r--size-T=float-N=1000": "r-T_float",
        "r--size-T=double-N=1": "r-T_double",
        "r--size-T=double-N=1000": "r-T_double",
        "huge-T=float": "r-T_float",
    }
    flags = [build.directive.values("HIPCC_OPTIONS") for build in plan.builds]
    assert flags == [["-DREAL=float"], ["-DREAL=double"]]
    assert plan.notices == []


def test_a_value_goes_where_the_name_has_it(tree):
    plan = plan_of(
        tree,
        'BUILD: %t_%{T} %s HIPCC_OPTIONS -DT=%{T} SWEEP T=int,"long long"',
        "TEST: %t_%{T}",
        "TEST_NAMED: r_int only_%{N} SWEEP N=7",
    )
    assert programs(plan) == {"r_int": "r_int", "r_long_long": "r_long_long", "only_7": "r_int"}


def test_depends_means_the_programs_that_agree(tree):
    plan = plan_of(
        tree,
        BUILD,
        "BUILD: user %s HIPCC_OPTIONS -D%{T} DEPENDS %t SWEEP T=double",
        "BUILD_CMD: both touch %T/both DEPENDS %t",
    )
    needs = {build.name: [each.name for each in build.needs] for build in plan.builds}
    assert needs["x/user-T_double"] == ["x/r-T_double"]
    assert needs["x/both"] == ["x/r-T_float", "x/r-T_double"]


@pytest.mark.parametrize(("platform", "types"), [("cpu", ["a", "b"]), ("nvidia", ["a", "c"])])
def test_each_platform_may_sweep_other_values(tree, platform, types):
    plan = plan_of(
        tree,
        "BUILD: %t %s HIPCC_OPTIONS -D%{T} SWEEP T=a,b EXCLUDE_HIP_PLATFORM nvidia",
        "BUILD: %t %s HIPCC_OPTIONS -D%{T} SWEEP T=a,c EXCLUDE_HIP_PLATFORM amd",
        "TEST: %t",
        platform=platform,
    )
    assert list(programs(plan)) == [f"r-T={each}" for each in types]


def test_values_reach_arguments_and_sections(hit, tree):
    tree.script(
        "t",
        'echo "$# [$1] $WHO"; exit $2',
        'TEST: %t %{V} %{X} %{MORE} SWEEP V="a (b),c",d X=0,3 MORE="" ENV WHO=%{X} \\',
        '   EXPECT_EXIT %{X} EXPECT_OUTPUT "^2 \\[%{V}\\] %{X}$" LABELS exit%{X}',
    )
    assert hit.run(tree, "-L", "exit3").verdicts == {
        "t-V=a_(b),c-X=3-MORE=": "passed",
        "t-V=d-X=3-MORE=": "passed",
    }


def test_each_combination_is_compiled_with_its_flags(hit, tree):
    tree.source(
        "size.c",
        "BUILD: %t %s HIPCC_OPTIONS -DREAL=%{T} SWEEP T=float,double",
        "TEST: %t EXPECT_EXIT 4",
        body="int main(void) { return sizeof(REAL); }",
    )
    assert hit.run(tree).verdicts == {"size-T=float": "passed", "size-T=double": "failed"}


TEN = ",".join("0123456789")


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("%{N} SWEEP N=1,,2", "N lacks a value"),
        ("%{N} SWEEP N=,1", "N lacks a value"),
        ("%{N} SWEEP N=", "N lacks a value"),
        ("%{N} SWEEP", "SWEEP lacks a value"),
        ("%{N} SWEEP N 1 2", "SWEEP cannot take 'N'"),
        ("%{N} SWEEP N=1,2,1", "one value twice"),
        ("%{N} SWEEP N=1 SWEEP N=2", "gives N twice"),
        ("%{N} SWEEPS N=1", "did you mean 'SWEEP'"),
        ("%{SIZES} SWEEP SIZE=1", "did you mean 'SIZE'"),
        ("SWEEP T=half", "is not built with T=half"),
        ("SWEEP S=1,soon TIMEOUT %{S}", "TIMEOUT cannot take 'soon'"),
        (f"SWEEP A={TEN} B={TEN} C={TEN}", "more than 1000 combinations"),
        ("SWEEP " + " ".join(f"A{n}={TEN}" for n in range(40)), "more than 1000 combinations"),
        ("%{A}" * 100 + " SWEEP A=" + "a" * 1000, "over 32000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_a_faulty_sweep_is_an_error_on_its_line(tree, test, message):
    (error,) = plan_of(tree, BUILD, f"TEST: %t {test}").errors
    assert error.place.line == 3
    assert message in str(error)


def test_sweeps_count_towards_the_limit_of_a_file(tree):
    line = f"TEST: %t %{{A}}%{{B}}%{{C}} SWEEP A={TEN} B={TEN} C={TEN}"
    (error,) = plan_of(tree, "BUILD: %t %s", *[line] * 500).errors
    assert "over 10000 lines" in error.message


@pytest.mark.parametrize(
    "arguments", ["--mode SWEEP", "SWEEP 3", "SWEEPS N=1", '"SWEEP" N=1', "-w %{http_code}"]
)
def test_an_older_test_keeps_its_arguments(tree, arguments):
    plan = plan_of(tree, "BUILD: %t %s", f"TEST: %t {arguments}")
    assert plan.errors == []
    assert plan.tests[0].arguments == arguments.replace('"', "").split()


def test_lint_names_what_changes_nothing(hit, tree):
    tests = ["TEST: %t SWEEP N=1,2", "TEST: %t %{M}", "TEST: %t SWEEP"]
    tree.script("t", "echo PASSED", *tests)
    lines = hit("lint", tree).stdout.splitlines()
    assert len(lines) == 3
    for line, message in zip(lines, ["never uses %{N}", "gives %{M}", "only a word"], strict=True):
        assert message in line


VALUES = st.lists(
    st.text("aB1 ,*/<=%{}'.$-", min_size=1, max_size=4), min_size=1, max_size=3, unique=True
)


@settings(max_examples=150)
@given(st.lists(VALUES, max_size=2), st.lists(VALUES, max_size=2))
def test_each_combination_runs_once_with_its_own_values(tmp_path_factory, of_build, of_test):
    def line(prefix, axes):
        lists = (",".join(f'"{value}"' for value in values) for values in axes)
        uses = "".join(f" -%{{{prefix}{n}}}" for n in range(len(axes)))
        return uses + "".join(f" SWEEP {prefix}{n}={each}" for n, each in enumerate(lists))

    tree = Tree(tmp_path_factory.getbasetemp() / "sweeps")
    build, test = (
        f"BUILD: %t %s HIPCC_OPTIONS{line('B', of_build)}",
        f"TEST: %t{line('T', of_test)}",
    )
    if "*/" in build + test:
        return  # It would end the comment.
    plan = plan_of(tree, build, test)
    assert plan.errors == []
    found = [(*t.build.directive.values("HIPCC_OPTIONS"), *t.arguments) for t in plan.tests]
    wanted = [
        tuple(f"-{value}" for value in each) for each in itertools.product(*of_build, *of_test)
    ]
    assert sorted(found) == sorted(wanted)
    assert len({test.name for test in plan.tests}) == len(wanted)
    assert len({build.output for build in plan.builds}) == len(list(itertools.product(*of_build)))
    assert all(Path(build.output).parent == Path("x") for build in plan.builds)
