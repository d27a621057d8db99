"""A user's CMake project, under Make and Ninja."""

import os

import pytest

PASSES = '#include <stdio.h>\n#include "value.h"\nint main() { puts(VALUE); return 0; }\n'


def c_test(tree, name, *more):
    command = "BUILD_CMD: %t echo >> %B/../../%t.count; %cc %S/%s -o %T/%t"
    return tree.source(f"tests/{name}.c", command, "TEST: %t", *more, body=PASSES)


def test_every_form_of_the_functions_makes_its_targets_and_tests(project):
    for name in ("tests/a", "tests/sub/b", "flat/c", "flat/deep/no", "some/d", "some/no", "perf/e"):
        project.tree.script(name, "echo PASSED")
    project.tree.write("more/CMakeLists.txt", "hit_add_files(../some picked mine d.cpp)")
    tool = project.tree.write("tool", '#!/bin/sh\ntest -f "$1/tool" && test -d "$2" && "$3"')
    tool.chmod(0o755)
    calls = """
        add_custom_target(mine)
        hit_add_directory_recursive(tests directed_tests)
        hit_add_directory(${CMAKE_SOURCE_DIR}/flat unit_tests)
        hit_add_directory_recursive(${HIP_CTEST_CONFIG_PERFORMANCE} perf performance_tests)
        add_subdirectory(more)
    """
    configured = project.configure(calls, f"-DCMAKE_TESTING_TOOL={tool}")
    assert configured.stdout.count("tests on cpu") == 1
    plain = ["directed_tests/a.tst", "directed_tests/sub/b.tst", "unit_tests/c.tst", "picked/d.tst"]
    assert project.names() == plain + [f"{name}.prof" for name in plain]
    assert "performance_tests/e.tst" in project.names("-C", "performance")

    for target, output in [
        ("directed_tests.sub", "directed_tests/sub/b"),
        ("directed_tests.a", "directed_tests/a"),
        ("mine", "picked/d"),
        ("build_tests", "unit_tests/c"),
        ("build_perf", "performance_tests/e"),
    ]:
        assert not (project.build / output).exists()
        assert project.make(target).returncode == 0
        assert (project.build / output).exists()
    assert project.ctest().returncode == 0
    assert "hit: 8 passed" in project.make("check").stdout
    assert "hit: 2 passed" in project.make("perf").stdout
    assert "hit: 1 passed" in project.make("check", HIT_ARGS="-R 'b.tst$'").stdout


def test_the_next_build_picks_up_each_change_and_nothing_else(project):
    tree = project.tree
    tree.write("tests/value.h", '#define VALUE "PASSED"')
    c_test(tree, "a")
    project.configure("hit_add_directory_recursive(tests directed_tests)")
    assert project.make("check").returncode == 0

    c_test(tree, "b")
    tree.script("tests/new/c", "echo PASSED")
    assert project.make("build_tests").returncode == 0
    assert len(project.names()) == 3
    c_test(tree, "b", "TEST: %t again")
    assert "hit: 4 passed" in project.make("check").stdout
    assert (project.tree / "a.count").read_text() == "\n"

    tree.write("tests/value.h", '#define VALUE "wrong"')
    assert "value.h has changed" in project.ctest("-V", "-R", "a.tst").stdout
    assert "hit: 1 passed, 3 failed" in project.make("check").stdout

    (tree / "tests/b.c").unlink()
    assert "hit: 1 passed, 1 failed" in project.make("check").stdout
    assert not (project.build / "directed_tests/b").exists()


def test_a_broken_test_stops_no_other_and_its_old_binary_never_runs(project):
    tree = project.tree
    tree.write("tests/value.h", '#define VALUE "PASSED"')
    broken = c_test(tree, "a")
    part = tree.write("tests/part.c", "int part;")
    tree.source(
        "tests/b.c",
        "BUILD_CMD: part %cc -c %S/part.c -o %T/part.o",
        "BUILD_CMD: %t %cc %S/%s %T/part.o -o %T/%t DEPENDS part",
        "TEST: %t",
        body=PASSES,
    )
    c_test(tree, "c")
    project.configure("hit_add_directory_recursive(tests directed_tests)")
    assert project.make("check").returncode == 0

    for path in (broken, part):
        path.write_text(path.read_text() + "oops")
    tree.source("tests/d.c", "BIULD: %t %s")
    checked = project.make("check")
    assert checked.returncode != 0
    assert "hit: 1 passed, 3 build-failed" in checked.stdout
    assert project.ctest("-V").stdout.count("hit: build-failed") == 3
    assert project.make("build_tests").returncode != 0


def test_odd_characters_in_paths_stay_text(project):
    folder = "tests/a b;[$x#&:'é"
    project.tree.write(f"{folder}/value.h", '#define VALUE "PASSED"')
    project.tree.source(
        f"{folder}/t t.c", "BUILD_CMD: %t %cc %S/%s -o %T/%t", "TEST: %t", body=PASSES
    )
    project.configure("hit_add_directory_recursive(tests directed_tests)")
    assert project.make("check").returncode == 0
    assert "Building" not in project.make("build_tests").stdout
    project.tree.write(f"{folder}/value.h", '#define VALUE "wrong"')
    assert "hit: 1 failed" in project.make("check").stdout


def test_a_project_may_define_the_usual_targets_itself(project):
    project.tree.script("tests/a", "echo PASSED")
    calls = """
        hit_add_directory_recursive(${HIP_CTEST_CONFIG_DEFAULT} tests directed_tests)
        add_custom_target(build_tests DEPENDS directed_tests)
        add_custom_target(check COMMAND ${CMAKE_CTEST_COMMAND} DEPENDS build_tests)
    """
    project.configure(calls)
    assert "100% tests passed" in project.make("check").stdout


@pytest.mark.parametrize("option", ["-DUNUSED=1", "-DHIT_PYTHON=/bin/false"])
def test_finding_nothing_or_no_scanner_fails_the_configure(project, option):
    project.tree.write("tests/empty.cpp", "")
    assert project.configure("hit_add_directory_recursive(tests x)", option).returncode != 0


def test_a_label_or_folder_may_have_a_name_that_means_something_else(project):
    for name in ("tests/a", "perf/b", "performance/c"):
        project.tree.script(name, "echo PASSED")
    calls = """
        hit_add_directory_recursive(tests test)
        hit_add_directory_recursive(${HIP_CTEST_CONFIG_PERFORMANCE} perf perf)
        hit_add_directory_recursive(performance unit_tests check)
    """
    assert project.configure(calls).returncode == 0
    assert "hit: 2 passed" in project.make("check").stdout
    assert "hit: 1 passed" in project.make("perf").stdout


def test_hit_check_sees_an_edited_project_and_keeps_its_options_to_itself(project, hit):
    for name in ("tests/a", "more/b"):
        project.tree.script(name, 'test -z "$1" && echo PASSED')
    project.configure("hit_add_directory_recursive(tests x)")
    with (project.tree / "CMakeLists.txt").open("a") as lists:
        lists.write("hit_add_directory_recursive(more y)\n")
    (hit.folder / "link").symlink_to(project.build)
    assert "hit: 2 failed" in hit("check", "link", "--", "stray").stdout
    assert project.ctest().returncode == 0


def test_a_selection_builds_side_by_side(project):
    meet = (
        "BUILD_CMD: %t touch %t.here; timeout 60 sh -c 'until test -f {}.here; do sleep 0.1; done'"
    )
    for name, other in ("ab", "ba", "cc"):
        project.tree.source(f"tests/{name}.c", meet.format(other))
    project.configure("hit_add_directory_recursive(tests x)")
    assert "hit: 2 built" in project.make("check", HIT_ARGS="-j2 -R x/[ab]").stdout


def test_a_build_sees_directives_under_an_old_date_and_clean_rebuilds(project):
    project.tree.write("tests/value.h", '#define VALUE "PASSED"')
    path = c_test(project.tree, "a")
    project.configure("hit_add_directory_recursive(tests x)")
    assert "Building" in project.make("build_tests").stdout
    assert project.make("clean").returncode == 0
    assert "Building" in project.make("build_tests").stdout
    path.write_text(path.read_text().replace("TEST: %t", "TEST: %t EXPECT_EXIT 3"))
    os.utime(path, (1e9, 1e9))
    assert "since its tests were planned" in project.ctest("-V").stdout
    assert project.make("build_tests").returncode == 0
    assert "hit: failed" in project.ctest("-V").stdout


def test_check_first_builds_what_the_project_made_the_tests_depend_on(project):
    c_test(project.tree, "a")
    project.tree.write("value.in", '#define VALUE "PASSED"')
    calls = """
        add_custom_target(values cp ${CMAKE_SOURCE_DIR}/value.in value.h VERBATIM)
        include_directories(${CMAKE_BINARY_DIR})
        hit_add_directory_recursive(tests x)
        cmake_language(DEFER CALL add_dependencies x.a values)
    """
    project.configure(calls)
    assert "hit: 1 passed" in project.make("check").stdout
    project.tree.write("value.in", '#define VALUE "wrong"')
    assert project.make("x.a").returncode == 0
    assert "hit: failed" in project.ctest("-V").stdout
