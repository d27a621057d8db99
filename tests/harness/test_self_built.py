"""`hit run` in a Catch2 tree that its own CMake builds, laid out as ROCm/hip-tests is."""

import pytest
from conftest import Hit, Tree

from hit.platforms.catch2 import find_catch2

FILES = {
    "CMakeLists.txt": r"""
        cmake_minimum_required(VERSION 3.16)
        project(theirs)
        if(NOT HIP_PLATFORM STREQUAL "amd")
          message(FATAL_ERROR "no platform")
        endif()
        set(CMAKE_CXX_COMPILER "${HIP_PATH}/bin/hipcc")
        cmake_policy(PUSH)
        cmake_policy(SET CMP0037 OLD)
        cmake_policy(POP)
        add_compile_options(-std=c++17 -Wall -Werror -O0)
        include_directories(include)
        string(REPLACE "--offload-arch=" "" gpu "${OFFLOAD_ARCH_STR}")
        execute_process(COMMAND "${ROCM_PATH}/llvm/bin/clang-cpp" -P -D${gpu}
          "${CMAKE_SOURCE_DIR}/disabled" OUTPUT_FILE "${CMAKE_BINARY_DIR}/off_${gpu}.json")
        add_custom_target(everything)
        add_custom_target(publish COMMAND touch "${CMAKE_SOURCE_DIR}/published")
        add_library(own_main OBJECT EXCLUDE_FROM_ALL main.cc)
        target_compile_options(own_main PRIVATE -xc++)
        add_subdirectory(unit/a elsewhere/a)
    """,
    "disabled": """
        {"DisabledTests": [
        #ifdef gfx906
        "disabled"
        #endif
        ]}
    """,
    "main.cc": r"""
        #define CATCH_CONFIG_RUNNER
        #include <fstream>
        #include <hip_test_common.hh>
        int main(int argc, char** argv) {
          const char* list = getenv("HIP_CATCH_EXCLUDE_FILE");
          std::ifstream words(list ? list : "");
          for (std::string word; argc == 2 && words >> word;) {
            if (word == '"' + std::string(argv[1]) + '"') return puts("HIP_SKIP_THIS_TEST") < 0;
          }
          return Catch::Session().run(argc, argv);
        }
    """,
    "include/hip_test_common.hh": r"""
        #if __has_include(<catch2/catch_all.hpp>)
        #include <catch2/catch_session.hpp>
        #include <catch2/catch_test_macros.hpp>
        #else
        #include <catch2/catch.hpp>
        #endif
        #include <cstdio>
        #include <cstdlib>
        inline void skip() { puts("Skipping test. Reason: no room\nHIP_SKIP_THIS_TEST"); }
        int helper();
    """,
    "unit/a/CMakeLists.txt": """
        add_executable(cases EXCLUDE_FROM_ALL verdicts.cc uses.cc broken.cc helper.cc)
        target_link_libraries(cases own_main CATCH2_LIBRARY)
        add_executable(child EXCLUDE_FROM_ALL child.cc)
        add_custom_target(module COMMAND ${CMAKE_CXX_COMPILER} --genco
          ${CMAKE_CURRENT_SOURCE_DIR}/module.cc -o module.code)
        add_dependencies(everything cases child module)
    """,
    "unit/a/verdicts.cc": r"""
        #include <hip_test_common.hh>
        TEST_CASE("passed: ~a,b [c] \"d\"", "[quick]") { int unused; }
        TEST_CASE("skipped") { skip(); }
        TEST_CASE("disabled") { FAIL(); }
        TEST_CASE("hidden", "[.]") { FAIL(); }
        TEST_CASE("failed: after a skip") { skip(); REQUIRE(1 == 2); }
        TEST_CASE("failed: exits early") { exit(0); }
        TEST_CASE("failed: skips and exits") { CHECK(false); skip(); exit(0); }
        TEST_CASE("failed: exits as a skip") { exit(127); }
        TEST_CASE("crashed") { abort(); }
    """,
    "unit/a/uses.cc": """
        #include <hip/hip_runtime.h>
        #include <hip_test_common.hh>
        TEST_CASE("passed: its companions") {
          hipModule_t module;
          REQUIRE(hipModuleLoad(&module, "module.code") == hipSuccess);
          REQUIRE(system("./child") + helper() == 1);
        }
    """,
    "unit/a/broken.cc": """
        #include <hip_test_common.hh>
        TEST_CASE("build-failed") { missing(); }
    """,
    "unit/a/other_platform.cc": 'TEST_CASE("never built") {}',
    "unit/a/helper.cc": "int helper() { return 1; }",
    "unit/a/child.cc": "int main() {}",
    "unit/a/module.cc": "#include <hip/hip_runtime.h>\n__global__ void kernel() {}",
}


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    """One tree and one build folder, since Catch2's main is slow to compile."""
    folder = tmp_path_factory.mktemp("own")
    tree, library = Tree(folder / "their tree"), "Catch2" * find_catch2().is_version_3
    for name, text in FILES.items():
        tree.write(name, text.replace("CATCH2_LIBRARY", library))
    return tree, Hit(folder)


def test_one_file_runs_without_the_others_being_built(theirs):
    tree, hit = theirs
    done = hit.run(tree / "unit/a/uses.cc")
    assert (done.status, done.verdicts) == (0, {"unit/a/uses/passed: its companions": "passed"})
    unbuilt = hit.run(tree / "unit/a/verdicts.cc", "--no-build")
    assert (unbuilt.status, set(unbuilt.verdicts.values())) == (1, {"build-failed"})


def test_each_case_gets_its_true_verdict(theirs):
    tree, hit = theirs
    done = hit.run(tree)
    cases = {name.rpartition("/")[2]: test for name, test in done.tests.items()}
    assert cases.pop("disabled")["reason"] == "the tree's list disables it"
    assert {name: test["status"] for name, test in cases.items()} == {
        name: name.partition(":")[0] for name in cases
    }
    assert (done.status, len(cases)) == (1, 9)
    assert cases["skipped"]["reason"] == "no room"
    assert "verdicts.cc:7: FAILED: REQUIRE( 1 == 2 )" in cases["failed: after a skip"]["reason"]
    assert "broken.cc:3:29: error: use of undeclared" in cases["build-failed"]["reason"]
    assert "leaves out these files of cases: other_platform.cc" in done.stdout
    assert not (tree / "published").exists()


def test_filters_and_shards_choose_among_the_cases(theirs):
    tree, hit = theirs
    file = tree / "unit/a/verdicts.cc"
    whole = set(hit.run(file).verdicts)
    first, second = (hit.run(file, "--no-build", "--shard", f"{n}/2").verdicts for n in (1, 2))
    assert sorted([*first, *second]) == sorted(whole) == sorted(hit("list", file).names)
    assert list(hit.run(file, "--no-build", "-L", "quick").verdicts.values()) == ["passed"]
    assert list(hit.run(file, "--no-build", "-R", "/crash").verdicts.values()) == ["crashed"]


def test_a_mended_file_runs_and_a_broken_companion_fails_the_run(theirs):
    tree, hit = theirs
    mended = tree.write("unit/a/broken.cc", '#include <hip_test_common.hh>\nTEST_CASE("x") {}')
    tree.write("unit/a/module.cc", "#error gone")
    done = hit.run(mended)
    remembered = hit.run(mended, "--no-build")
    only_built = hit.run(mended, "--build-only")
    for name in ("unit/a/broken.cc", "unit/a/module.cc"):
        tree.write(name, FILES[name])
    assert done.verdicts == {"unit/a/broken/x": "passed", "the target module": "build-failed"}
    assert remembered.verdicts == done.verdicts
    assert (only_built.status, list(only_built.verdicts)) == (1, ["the target module"])
    assert hit.run(tree / "unit/a/uses.cc", "--build-only").status == 0


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["unit/a/other_platform.cc"], "builds no case of"),
        (["unit/a", "--std=c++20"], "a standard can't be chosen"),
        (["unit/a", "unit/a/child.cc"], "child.cc is not"),
    ],
)
def test_what_cannot_be_done_is_refused(theirs, arguments, error):
    tree, hit = theirs
    done = hit.run(*(each if each.startswith("-") else tree / each for each in arguments))
    assert (done.status, error in done.stderr) == (2, True)
