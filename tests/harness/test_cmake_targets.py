"""Tests that use a project's targets, and the project's own CTest tests."""

import json

import pytest

SAYS = '#include <stdio.h>\nint main() {{ puts({} ? "PASSED" : "wrong"); }}\n'
ONE_GENERATOR = pytest.mark.parametrize("project", ["Ninja"], indirect=True)


def c_test(tree, name, condition, sections="", head=""):
    command = f"BUILD_CMD: %t %cc %S/%s -o %T/%t {sections}"
    tree.source(f"{name}.c", command, "TEST: %t", body=head + SAYS.format(condition))


def compiled_files(build):
    entries = json.loads((build / "compile_commands.json").read_text())
    return sorted(each["file"].rpartition("/")[2] for each in entries)


def test_each_kind_of_target_brings_what_it_has_and_its_edits_count(project, hit):
    tree = project.tree
    tree.write("lib/public/one.h", "int one(void);")
    tree.write("lib/private.h", "#define ONE 1")
    tree.write("lib/deep.c", '#include "private.h"\nint deep(void) { return ONE; }')
    tree.write("lib/one.c", "int deep(void);\nint one(void) { return deep(); }")
    tree.write("lib/two.c", "int two(void) { return 2; }")
    tree.write("lib/three.c", "int three(void) { return 3; }")
    tree.write("lib/made.in", "#define MADE 5")
    library = """
        add_library(deep STATIC deep.c)
        add_library(one STATIC one.c)
        add_library(my::one ALIAS one)
        target_link_libraries(one PRIVATE deep)
        target_include_directories(one PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/public>)
        add_library(two SHARED two.c)
        add_library(three OBJECT three.c)
        add_library(four INTERFACE)
        target_compile_definitions(four INTERFACE "FOUR=(2 + 2)")
        add_custom_command(OUTPUT made.h DEPENDS made.in VERBATIM
          COMMAND cp ${CMAKE_CURRENT_SOURCE_DIR}/made.in made.h)
        add_custom_target(made DEPENDS made.h)
    """
    tree.write("lib/CMakeLists.txt", library)
    c_test(tree, "tests/one", "one() == 1", "DEPENDS my::one", '#include "one.h"\n')
    c_test(tree, "tests/two", "two() == 2", "DEPENDS two", "int two();\n")
    c_test(tree, "tests/sub/three", "three() + FOUR == 7", head="int three();\n")
    c_test(tree, "tests/made", "MADE + LOCAL == 11", "DEPENDS made a::b", '#include "lib/made.h"\n')
    suite = """
        add_library(a::b INTERFACE IMPORTED)
        target_compile_definitions(a::b INTERFACE LOCAL=6)
        target_include_directories(a::b INTERFACE ${CMAKE_BINARY_DIR})
        hit_add_directory_recursive(. x)
        hit_link_libraries(x/sub three four)
    """
    tree.write("tests/CMakeLists.txt", suite)
    calls = "enable_language(C)\nadd_subdirectory(lib)\nadd_subdirectory(tests)"
    assert project.configure(calls, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON").returncode == 0
    assert project.make("build_tests").returncode == 0
    assert project.ctest().returncode == 0
    assert "hit: 4 passed" in project.make("check").stdout
    both = ["deep.c", "made.c", "one.c", "one.c", "three.c", "three.c", "two.c", "two.c"]
    assert compiled_files(project.build) == both

    tree.write("lib/private.h", "#define ONE 0")
    tree.write("lib/made.in", "#define MADE 0")
    tree.write("lib/two.c", "oops")
    assert project.ctest("-V").stdout.count("hit: build-failed") == 3
    refused = hit("check", project.build, "--no-build").stdout
    assert "hit: 1 passed, 3 build-failed" in refused
    assert "private.h has changed" in refused
    checked = hit("check", project.build).stdout
    assert "hit: 1 passed, 2 failed, 1 build-failed" in checked
    assert "two did not build: " in checked

    tree.write("lib/two.c", "int two(void) { return 2; }")
    tree.write("lib/CMakeLists.txt", library.replace("2 + 2", "2 + 3"))
    assert "hit: 1 passed, 3 failed" in project.make("check").stdout


@ONE_GENERATOR
def test_googletest_as_a_target_and_the_standard_of_the_project(project):
    body = "#include <gtest/gtest.h>\nTEST(A, B) { EXPECT_EQ(__cplusplus, 201703); }\n"
    build = "BUILD: %t %s LINK_OPTIONS GTest::gtest_main m"
    project.tree.source("tests/a.cpp", build, "TEST_CASES: %t", body=body)
    for folder, condition in {"old": "== 201402", "new": "> 201703"}.items():
        says = SAYS.format(f"__cplusplus {condition}")
        project.tree.source(f"{folder}/a.cpp", "BUILD: %t %s", "TEST: %t", body=says)
    calls = """
        enable_language(CXX)
        find_package(GTest REQUIRED)
        set(CMAKE_CXX_STANDARD 14)
        hit_add_directory(old old)
        hit_add_directory(tests x)
        add_library(modern INTERFACE)
        target_compile_features(modern INTERFACE cxx_std_17)
        hit_link_libraries(x modern)
        set(CMAKE_HIP_STANDARD 20)
        hit_add_directory(new new)
    """
    project.configure(calls)
    checked = project.make("check").stdout
    assert "hit: 3 passed" in checked
    assert "x/a/A.B.tst" in checked


@ONE_GENERATOR
def test_a_name_that_is_no_target_says_so(project, hit):
    c_test(project.tree, "tests/a", "1", "DEPENDS no::such")
    c_test(project.tree, "tests/b", "YES", "DEPENDS my::headers")
    calls = """
        add_library(my::headers INTERFACE IMPORTED)
        target_compile_definitions(my::headers INTERFACE YES)
        hit_add_directory(tests x)
    """
    project.configure(calls)
    checked = project.make("check").stdout
    assert "the CMake project has no target 'no::such'" in checked
    assert "hit: 1 passed, 1 build-failed" in checked
    assert "no tests are named" in project.configure(f"{calls}\nhit_link_libraries(y m)").stdout

    outcome = hit.run(project.tree / "tests")
    assert outcome.verdicts == {"a": "build-failed", "b": "build-failed"}
    assert "not under 'hit run'" in outcome.tests["b"]["reason"]
    assert compiled_files(hit.build) == ["a.c", "b.c"]


@ONE_GENERATOR
def test_check_builds_and_runs_the_projects_own_tests(project, hit):
    project.tree.script("tests/a", "echo PASSED")
    program = project.tree.write("own.c", "int main() { return 0; }")
    project.tree.write("helper.c", program.read_text())
    calls = """
        enable_language(C)
        enable_testing()
        add_executable(own EXCLUDE_FROM_ALL own.c)
        add_test(NAME own COMMAND own)
        add_executable(helper EXCLUDE_FROM_ALL helper.c)
        add_test(NAME set-up COMMAND sh -c "./helper && touch ready")
        add_test(NAME user COMMAND sh -c "test -f ready && test $A = b")
        add_test(NAME inverted COMMAND false)
        add_test(NAME skips COMMAND sh -c "exit 7")
        add_test(NAME hangs COMMAND sleep 60)
        add_test(NAME "fails [x]" COMMAND false)
        set_tests_properties(set-up PROPERTIES FIXTURES_SETUP f)
        set_tests_properties(user PROPERTIES FIXTURES_REQUIRED f ENVIRONMENT A=b LABELS mine)
        add_test(NAME finding COMMAND sh -c "echo hit-sanitizer: a race && false")
        set_tests_properties(inverted finding PROPERTIES WILL_FAIL ON)
        set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 7)
        set_tests_properties(hangs PROPERTIES TIMEOUT 0.1)
        hit_add_directory(tests x)
    """
    project.configure(calls)

    def check(*options):
        return hit("check", project.build, "--json", hit.json, *options)

    assert check("-L", "mine").verdicts == {"set-up": "passed", "user": "passed"}
    failing = {"hangs": "timeout", "fails [x]": "failed", "finding": "failed"}
    passing = dict.fromkeys(["x/a", "own", "set-up", "user", "inverted"], "passed")
    whole = check()
    assert (whole.status, whole.verdicts) == (1, {**passing, **failing, "skips": "skipped"})
    assert check("--rerun-failed").verdicts == failing
    assert "no test is selected" in check("-R", "nothing").stderr

    program.write_text("oops")
    assert check("-R", "own|x/").verdicts == {"own": "build-failed", "x/a": "passed"}


@ONE_GENERATOR
def test_a_host_compiler_is_spared_hipccs_options_and_others_warnings(project):
    project.tree.write("theirs/noisy.h", "static int unused;")
    c_test(project.tree, "tests/a", "1", "DEPENDS k", "#include <noisy.h>\n")
    calls = """
        add_link_options(--hit-sanitize=memory --hit-coverage)  # As the toolchain file does.
        add_library(k INTERFACE)
        target_compile_options(k INTERFACE SHELL:-x hip --offload-arch=gfx906 -Wall -Werror)
        target_include_directories(k SYSTEM INTERFACE theirs)
        hit_add_directory(tests x)
    """
    project.configure(calls)
    assert "hit: 1 passed" in project.make("check").stdout


@ONE_GENERATOR
def test_amds_hipcc_links_an_archive_whose_path_has_a_space(project, hit):
    project.tree.write("one.c", "int one(void) { return 1; }")
    body = "int one(void);\nint main(void) { return one(); }"
    project.tree.source("tests/a.c", "BUILD: %t %s LINK_OPTIONS one", body=body)
    calls = """
        enable_language(C)
        set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "my libraries")
        add_library(one STATIC one.c)
        hit_add_directory(tests x)
    """
    project.configure(calls)
    assert hit("check", project.build, "--platform", "amd", "--build-only").status == 0


@ONE_GENERATOR
def test_names_that_the_project_uses_too_are_refused(project):
    project.tree.script("tests/a", "echo PASSED")
    project.tree.write("own.c", "int main() { return 1; }")
    calls = """
        enable_language(C)
        add_executable(own own.c)
        set_target_properties(own PROPERTIES RUNTIME_OUTPUT_DIRECTORY x OUTPUT_NAME a)
        add_test(NAME own COMMAND own)
        enable_testing()
        hit_add_directory(tests x)
    """
    project.configure(calls)
    checked = project.make("check").stdout
    assert "x/a is also a program of the CMake project" in checked
    assert "hit: 1 failed, 1 build-failed" in checked

    calls = "add_library(k INTERFACE)\nhit_add_directory(tests k)\nhit_link_libraries(k PRIVATE k)"
    assert "the label 'k' is also a library" in project.configure(calls).stdout


@pytest.mark.parametrize("project", ["Ninja Multi-Config"], indirect=True)
def test_another_configuration_is_refused(project):
    project.tree.script("tests/a", "echo PASSED")
    calls = "add_library(k INTERFACE)\nhit_add_directory(tests x)\nhit_link_libraries(x k)"
    project.configure(f"enable_language(C)\n{calls}")
    for target in ("check", "build_tests"):
        build = ["cmake", "--build", project.build, "--target", target]
        refused = project.call(*build, "--config", "Release")
        assert refused.returncode and "\nhit: error: this folder tests its Debug" in refused.stdout
        assert project.call(*build).returncode == 0
