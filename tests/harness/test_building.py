"""What `hit run` builds, with the CPU device's real compiler."""

import subprocess

import pytest

PRINTS = '#include <stdio.h>\nint main() {{ printf("%s\\n", {}); return 0; }}\n'.format
OLD_KERNEL = """
    #include "hip_runtime.h"
    #include "test_common.h"
    template <typename T> __global__ void old(hipLaunchParm lp, T* out) { *out += 1; }
    __global__ void modern(int* out) { *out += 10; }
    int main() {
      int* out;
      HIPCHECK(hipHostMalloc(&out, sizeof *out));
      *out = 0;
      void* args[] = {&out};
      %s
      HIPCHECK(hipDeviceSynchronize());
      printf("sum %%d\\n", *out);
    }
"""
OLD_LAUNCH = "hipLaunchKernel(HIP_KERNEL_NAME(old<int>), dim3(1), dim3(1), 0, 0, out);"
NEW_LAUNCH = "HIPCHECK(hipLaunchKernel((const void*)modern, dim3(1), dim3(1), args, 0, 0));"


def test_flags_stay_with_their_target_and_objects_are_shared(hit, tree):
    tree.write("test_common.h", "const char* flavour();\n")
    tree.write(
        "test_common.cpp",
        '#ifndef X\n#define X "own PASSED"\n#endif\nconst char* flavour() { return X; }\n',
    )
    body = '#include "test_common.h"\n' + PRINTS("flavour()")
    options = (
        r'HIPCC_OPTIONS "-DX=\"a b PASSED\"" NVCC_OPTIONS --bad HCC_OPTIONS --bad LINK_OPTIONS m'
    )
    tree.source("d/a.cpp", f"BUILD: %t %s ../test_common.cpp {options}", "TEST: %t", body=body)
    tree.source(
        "d/b.cpp",
        "BUILD: %t %s ../../missing/test_common.cpp",
        "BUILD: c %s ../test_common.cpp",
        "TEST: %t",
        "TEST: c",
        body=body,
    )
    outcome = hit.run(tree, "-v")
    outputs = {name: test["output"] for name, test in outcome.tests.items()}
    assert outputs == {"d/a": "a b PASSED\n", "d/b": "own PASSED\n", "d/c": "own PASSED\n"}
    assert outcome.stdout.count("] test_common.cpp") == 2
    assert "building" not in hit.run(tree, "-v").stdout


@pytest.mark.parametrize(
    ("launches", "total"), [(OLD_LAUNCH, 1), (NEW_LAUNCH, 10), (OLD_LAUNCH + NEW_LAUNCH, 11)]
)
def test_a_named_file_runs_without_a_block_in_any_era(hit, tree, launches, total):
    outcome = hit.run(tree.write("a.cpp", OLD_KERNEL % launches))
    assert (outcome.status, outcome.tests["a"]["output"]) == (0, f"sum {total}\n")


def test_a_named_file_without_a_test_line_is_judged_by_its_exit_status(hit, tree):
    body = '#include <stdio.h>\n#include <stdlib.h>\nint main(int n) { puts("so far"); %s; }'
    path = tree.source("a.c", "BUILD: %t %s", body=body.replace("int n", "") % "abort()")
    outcome = hit.run(path)
    assert (outcome.status, outcome.verdicts) == (1, {"a": "crashed"})
    assert outcome.tests["a"]["output"] == "so far\n"


def test_a_missing_shared_library_is_no_skip(hit, tree):
    tree.write("gone.c", "int gone() { return 0; }")
    command = "%cc -shared -fPIC %S/gone.c -o libgone.so && %cc %S/%s -L. -lgone -o %T/%t"
    tree.source(
        "a.c",
        f"BUILD_CMD: %t {command}",
        "TEST: %t",
        body="int gone(); int main() { return gone(); }",
    )
    outcome = hit.run(tree)
    assert outcome.verdicts == {"a": "failed"}
    assert "libgone.so" in outcome.tests["a"]["reason"]


def test_only_what_the_selection_needs_is_built(hit, tree):
    tree.script("other", "echo PASSED")
    tree.script("unrelated", "true", "// no test")
    tree.script("sub/helper", "echo PASSED", "// no test")
    tree.source("data.cpp", "BUILD_CMD: data cp %S/%s x.code # -o x.code")
    user = tree.script("user", "test -f x.code && directed_tests/sub/helper")
    user.write_text(user.read_text() + 'open("x.code"); popen("./directed_tests/sub/helper");')
    outcome = hit.run(tree, "-R", "user")
    assert outcome.verdicts == {"user": "passed"}
    assert sorted(outcome.report["built"]) == [
        "directed_tests/sub/helper",
        "directed_tests/user",
        "x.code",
    ]

    (tree / "sub/helper.sh").unlink()
    assert hit.run(tree, "-R", "user").verdicts == {"user": "build-failed"}


def test_a_build_with_no_test_is_built_and_can_fail_the_run(hit, tree):
    tree.source("a.cpp", "BUILD_CMD: %t echo oops; false")
    tree.script("b", "echo PASSED")
    tree.script("c", "echo PASSED", "TEST: %t EXCLUDE_HIP_PLATFORM cpu")
    outcome = hit.run(tree)
    assert outcome.status == 1
    assert outcome.verdicts == {"a": "build-failed", "b": "passed", "c": "excluded"}
    assert not (hit.build / "directed_tests/c").exists()
    assert hit.run(tree, "--build-only").verdicts == {"a": "build-failed", "c": "excluded"}


def test_cmakecmd_runs_before_the_build(hit, tree):
    tree.script("a", "cat copied", "CMAKECMD: copy %S/text %B/copied", "TEST: %t")
    assert "a.cpp:3:4: error: CMAKECMD failed" in hit.run(tree).tests["a"]["reason"]
    tree.write("text", "PASSED")
    assert hit.run(tree).verdicts == {"a": "passed"}

    tree.source("testless.cpp", "CMAKECMD: false")
    outcome = hit.run(tree)
    assert outcome.status == 2 and "testless.cpp:2:4: CMAKECMD failed" in outcome.stderr


def test_an_expected_compile_error_is_a_test(hit, tree):
    for name, body in {"right": "#error no way", "other": "#error else", "fine": "int x;"}.items():
        tree.source(f"{name}.c", 'BUILD: %t %s EXPECT_ERROR "error: no\\s+way"', body=body)
    assert hit.run(tree).verdicts == {"right": "passed", "other": "failed", "fine": "failed"}


def test_catch2_cases_become_tests(hit, tree):
    body = r"""
        #include <hip_test_common.hh>
        #define MADE(name) TEST_CASE(name) { REQUIRE(true); }
        TEST_CASE("a, b; [c \"*\"") { REQUIRE(true); }
        TEST_CASE("fails") { REQUIRE(false); }
        TEST_CASE("skips") { HipTest::HIP_SKIP_TEST("not here"); }
        TEST_CASE("both") { CHECK(false); HipTest::HIP_SKIP_TEST("not here"); }
        MADE("by a macro")
        #if 0
        TEST_CASE("compiled out") {}
        #endif
    """
    path = tree.source("t.cc", "BUILD: %t %s HIPCC_OPTIONS -O0", "TEST_CASES: %t", body=body)
    expected = {
        't/a, b; [c "*"': "passed",
        "t/both": "failed",
        "t/by a macro": "passed",
        "t/fails": "failed",
        "t/skips": "skipped",
    }
    assert hit.run(tree).verdicts == expected
    assert hit.run(path, "-R", "macro").verdicts == {"t/by a macro": "passed"}
    assert "t/fails" in hit("list", tree).names
    ctest = subprocess.run(["ctest"], cwd=hit.build, capture_output=True, text=True)
    assert "2 tests failed out of 5" in ctest.stdout


def test_a_build_finds_the_files_that_its_words_name(hit, tree):
    tree.write("f.c", "int f(void) { return 0; }\n")
    tree.write("f.h", "int f(void);\n")
    tree.write("v.map", "{ global: *; };\n")
    # Each maker comes last, so only the graph can put it first.
    cases = {
        "object": ["BUILD: %t %s LINK_OPTIONS %T/f.o", "BUILD_CMD: f %cc -c %S/f.c -o %T/f.o"],
        "script": ["BUILD: %t %s f.c f.h LINK_OPTIONS -Wl,--version-script=%S/v.map"],
        "rooted": ["BUILD_CMD: %t %cc %S/%s %B/g.o -o %T/%t", "BUILD_CMD: g %cc -c %S/f.c -o g.o"],
        "library": [
            "BUILD: %t %s LINK_OPTIONS -L%T h",
            "BUILD_CMD: libh.a %cc -c %S/f.c -o h.o && ar rc %T/libh.a h.o",
        ],
        "copied": ["BUILD: %t %s %T/copy.c", "BUILD_CMD: copy.c cp %S/f.c %T/copy.c"],
        "entered": ["BUILD_CMD: %t cd %T && %cc %S/%s %S/f.c -o %t"],
        "moved": ["BUILD_CMD: %t %cc %S/%s %S/f.c -o draft && mv draft %T/%t"],
    }
    for name, builds in cases.items():
        body = '#include "f.h"\n' + PRINTS('f() ? "" : "PASSED"')
        tree.source(f"{name}.c", *builds, "TEST: %t", body=body)
    assert hit.run(tree, "-j1").verdicts == dict.fromkeys(cases, "passed")


def test_a_deleted_program_comes_back_though_its_command_has_no_o(hit, tree):
    tree.write("a.sh", "#!/bin/sh\necho PASSED\n")
    tree.source("a.c", "BUILD_CMD: %t install %S/a.sh %T/%t", "TEST: %t")
    hit.run(tree)
    (hit.build / "directed_tests/a").unlink()
    assert hit.run(tree).verdicts == {"a": "passed"}


def test_a_command_is_not_rerun_for_the_files_that_it_writes(hit, tree):
    log, mark = hit.folder / "log", hit.folder / "mark"
    tree.source(
        "a.c", f"BUILD_CMD: a echo a >> {log}; touch {mark}", f"BUILD_CMD: b echo b >>{log}"
    )
    for _ in range(2):
        assert hit.run(tree).status == 0
    assert sorted(log.read_text().split()) == ["a", "b"]


def test_a_flag_that_only_an_old_clang_needs_suits_any(hit, tree):
    build = "BUILD: %t %s CLANG_OPTIONS -Xclang -fallow-half-arguments-and-returns"
    body = "float wide(__fp16 x) { return x; }\nint main() { return wide(2) != 2; }\n"
    tree.source("half.cpp", build, "TEST: %t EXPECT_EXIT 0", body=body)
    assert hit.run(tree).verdicts == {"half": "passed"}
