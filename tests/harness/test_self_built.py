"""`hit run` in a Catch2 tree that its own CMake builds, laid out as ROCm/hip-tests is."""

import shutil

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
        add_subdirectory(unit/b)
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
        #include <sys/wait.h>
        #include <unistd.h>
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
        TEST_CASE("passed: may fail", "[!mayfail]") { CHECK(false); }
        TEST_CASE("failed: in a child") { if (!fork()) { CHECK(false); exit(0); } wait(nullptr); }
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
    "unit/a/child.cc": "int main() { const int NUM_TEST_CASES = 0; return NUM_TEST_CASES; }",
    "unit/a/module.cc": "#include <hip/hip_runtime.h>\n__global__ void kernel() {}",
    "unit/b/CMakeLists.txt": """
        foreach(name one two)
          add_executable(${name} EXCLUDE_FROM_ALL made.cc)
          target_link_libraries(${name} own_main CATCH2_LIBRARY)
          target_compile_options(${name} PRIVATE -xc++ -DIN_${name})
        endforeach()
    """,
    "unit/b/makers.hh": """
        #include <hip_test_common.hh>
        #define INNER(name) TEST_CASE(#name)
        #define MAKE(name) INNER(name)
    """,
    "unit/b/made.cc": """
        /* HIT_START
         * BUILD: %t %s ../../long_gone.cpp
         * HIT_END
         */
        #include "makers.hh"
        MAKE(x) {
        #ifdef IN_two
          FAIL();
        #endif
        }
    """,
}
MADE = {"unit/b/made/x (one)": "passed", "unit/b/made/x (two)": "failed"}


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
    done = hit.run(tree / "unit/a")
    cases = {name.rpartition("/")[2]: test for name, test in done.tests.items()}
    assert cases.pop("disabled")["reason"] == "the tree's list disables it"
    assert {name: test["status"] for name, test in cases.items()} == {
        name: name.partition(":")[0] for name in cases
    }
    assert (done.status, len(cases)) == (1, 11)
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


def test_cases_of_a_headers_macro_run_despite_an_old_block(theirs):
    tree, hit = theirs
    assert hit.run(tree / "unit/b").verdicts == MADE
    assert hit.run(tree / "unit/b/made.cc", "--no-build").verdicts == MADE
    again = hit.run(tree / "unit/b", "--rerun-failed")
    assert again.verdicts == {"unit/b/made/x (two)": "failed"}


def test_another_folders_build_hides_no_file_that_failed_to_build(theirs):
    tree, hit = theirs
    hit.run(tree / "unit/a", "--build-only")
    hit.run(tree / "unit/b", "--build-only")
    done = hit.run(tree, "--no-build", "-R", "/broken/|/made/")
    assert done.verdicts == {"unit/a/broken/build-failed": "build-failed", **MADE}


def test_the_cases_of_a_file_that_failed_as_a_whole_are_run_again(theirs):
    tree, hit = theirs
    file = tree.write("unit/b/made.cc", '#include "makers.hh"\nMAKE(y) { missing(); }')
    assert set(hit.run(file).verdicts) == {"unit/b/made (one)", "unit/b/made (two)"}
    tree.write("unit/b/made.cc", '#include "makers.hh"\nMAKE(y) {}')
    again = hit.run(file, "--rerun-failed")
    tree.write("unit/b/made.cc", FILES["unit/b/made.cc"])
    assert again.verdicts == {"unit/b/made/y (one)": "passed", "unit/b/made/y (two)": "passed"}
    assert "made (one)" not in (hit.build / ".hit/failing.json").read_text()


def test_the_users_list_of_disabled_cases_is_found_from_the_working_folder(theirs):
    tree, hit = theirs
    (hit.folder / "mine.json").write_text('"crashed"')
    words = (tree / "unit/a/verdicts.cc", "-R", "/crash")
    assert hit.run(*words, env={"HIP_CATCH_EXCLUDE_FILE": "mine.json"}).status == 0
    assert "not a file" in hit.run(*words, env={"HIP_CATCH_EXCLUDE_FILE": "lost.json"}).stderr


def test_a_folder_that_is_in_the_way_is_not_deleted(theirs, hit):
    kept = Tree(hit.build / "tree").write("notes.txt", "mine")
    done = hit.run(theirs[0] / "unit/a")
    assert (done.status, "in the way" in done.stderr, kept.exists()) == (2, True, True)


def test_an_ordinary_project_keeps_its_blocks_and_is_no_tree_of_cases(hit, tree):
    tree.write("CMakeLists.txt", "project(mine)\nadd_executable(a a.cc)\n")
    tree.write("a.cc", "#include <gtest/gtest.h>\nTYPED_TEST_CASE(A, Types);\n")
    assert "no tests found" in hit.run(tree).stderr
    tree.write("a.cc", '#include <catch2/catch.hpp>\nTEST_CASE("a") {}\n')
    Tree(hit.folder / "linked").script("b", "echo PASSED")
    (tree / "more").symlink_to(hit.folder / "linked")
    assert hit.run(tree).verdicts == {"more/b": "passed"}


def test_a_run_of_the_blocks_around_such_a_tree_says_that_it_is_passed_over(hit, tree):
    for name, text in FILES.items():
        tree.write(f"catch/{name}", text.replace("HIT_START", "").replace("HIT_END", ""))
    tree.script("other/a", "echo PASSED")
    for done in (hit.run(tree), hit("list", tree)):
        assert "suite/catch:1:1: warning: the cases of this folder are passed over" in done.stderr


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
    again = hit.run(tree / "unit/a/uses.cc", "--rerun-failed")
    assert again.verdicts == {"unit/a/uses/passed: its companions": "passed"}


@pytest.mark.parametrize("platform", ["amd", "nvidia"])
def test_a_gpu_toolchain_is_given_as_a_whole_rocm(hit, tree, platform):
    if platform == "nvidia" and not shutil.which("nvcc"):
        pytest.skip("needs nvcc")
    tree.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.19)
        project(theirs CXX)
        set(CMAKE_CXX_COMPILER "${HIP_PATH}/bin/hipcc")
        execute_process(COMMAND ${HIP_PATH}/bin/hipconfig --version COMMAND_ERROR_IS_FATAL ANY)
        if(HIP_PLATFORM STREQUAL "amd")
          execute_process(COMMAND ${ROCM_PATH}/llvm/bin/clang --version COMMAND_ERROR_IS_FATAL ANY)
          add_compile_options(--rocm-path=${ROCM_PATH} --hip-path=${HIP_PATH} ${OFFLOAD_ARCH_STR})
          add_link_options(${OFFLOAD_ARCH_STR})
        elseif(NOT HIP_COMPILER STREQUAL "nvcc")
          message(FATAL_ERROR "no compiler")
        endif()
        add_executable(cases a.cc)
        """,
    )
    case = '#define TEST_CASE(name) __global__ void k()\nTEST_CASE("a") {}\nint main() {}\n'
    tree.write("a.cc", "#include <hip/hip_runtime.h>\n" + case)
    done = hit.run(tree, "--build-only", "--platform", platform)
    assert (done.status, done.report["built"]) == (0, ["the target cases"])


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["unit/a/other_platform.cc"], "builds no case of"),
        (["unit/a", "--std=c++20"], "a standard can't be chosen"),
        (["unit/a", "--no-build", "--sanitize=memory"], "with these options"),
        (["unit/a", "--no-build", "-DMORE"], "with these options"),
        (["unit/a", "unit/a/child.cc"], "child.cc is not"),
    ],
)
def test_what_cannot_be_done_is_refused(theirs, arguments, error):
    tree, hit = theirs
    done = hit.run(*(each if each.startswith("-") else tree / each for each in arguments))
    assert (done.status, error in done.stderr) == (2, True)
