"""GoogleTest programs: one test for each case, whoever's main() runs them."""

import re
import subprocess

from hit.platforms.googletest import GoogleTest, find_googletest

CASES = r"""
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include "test_common.h"

__global__ void answer(int* out) { *out = 42; }
const float one[] = {1, 1}, odd[] = {1, 3};
struct Mock { MOCK_METHOD(void, call, ()); };

TEST(passed, Kernel) {
  int* out = nullptr;
  HIPCHECK(hipHostMalloc(&out, sizeof(int)));
  answer<<<1, 1>>>(out);
  ASSERT_EQ(hipDeviceSynchronize(), hipSuccess);
  EXPECT_EQ(*out, 42);
}
TEST(passed, KernelToo) { printf("an unfinished line"); }
TEST(passed, Close) { EXPECT_TRUE(HipTest::compareArrays(one, odd, 2, HipTest::withinAbs(2))); }
TEST(passed, Death) { EXPECT_DEATH(abort(), ""); }
TEST(failed, Far) { EXPECT_TRUE(HipTest::compareArrays(one, odd, 2, HipTest::withinAbs(1))); }
TEST(failed, Mock) { Mock mock; EXPECT_CALL(mock, call()); }
TEST(failed, Throws) { throw 1; }
TEST(failed, Exits) { puts("PASSED"); exit(0); }
TEST(failed, ThenExitsAsASkip) { ADD_FAILURE(); exit(127); }
TEST(failed, ThenSkips) { ADD_FAILURE(); GTEST_SKIP(); }
TEST(failed, Hipcheck) { HIPCHECK(hipSetDevice(-1)); }
TEST(failed, InAChild) { if (!fork()) { ADD_FAILURE(); _exit(0); } wait(nullptr); }
TEST(crashed, Aborts) { abort(); }
TEST(skipped, WithAReason) { puts("PASSED"); GTEST_SKIP() << "no room"; }
TEST(skipped, DISABLED_Case) { FAIL(); }

struct failedSetUp : testing::Test { static void SetUpTestSuite() { FAIL(); } };
TEST_F(failedSetUp, Case) {}
struct Values : testing::TestWithParam<const char*> {};
TEST_P(Values, Case) {}
INSTANTIATE_TEST_SUITE_P(passed, Values, testing::Values("a\n  b", "<testcase name=\"x\""));
struct failedNeverInstantiated : testing::TestWithParam<int> {};
TEST_P(failedNeverInstantiated, Case) {}
struct Names { template <typename T> static std::string GetName(int) { return "f-32 <a:&b>"; } };
template <typename T> struct passedTyped : testing::Test {};
TYPED_TEST_SUITE(passedTyped, float, Names);
TYPED_TEST(passedTyped, Case) {}
"""
OWN_MAIN = r"""
#include "support.h"
TEST(A, Holds) {}
TEST(A, Fails) { EXPECT_EQ(1, 2); }
struct World : testing::Environment {
  void SetUp() override { if (getenv("NO_GPU")) GTEST_SKIP() << "no GPU"; }
};
int main(int argc, char** argv) {
  printf("Devices.\n  first\nand an unfinished line");
  if (getenv("LEAVE")) return puts(" PASSED") < 0;
  testing::InitGoogleTest(&argc, argv);
  testing::AddGlobalTestEnvironment(new World);
  return RUN_ALL_TESTS() < 0;
}
"""


def ctest(hit, *arguments):
    output = subprocess.run(["ctest", *arguments], cwd=hit.build, capture_output=True, text=True)
    found = re.findall(r"#\d+: directed_tests/(.*)\.tst \.*[ *]*(\w+)", output.stdout)
    return {name: verdict.lower() for name, verdict in found}


def test_each_case_gets_the_verdict_in_its_name(hit, tree):
    outcome = hit.run(tree.write("a.cpp", CASES))
    verdicts, tests = outcome.verdicts, outcome.tests
    assert len(verdicts) == 20
    assert verdicts == {n: re.search("passed|failed|skipped|crashed", n)[0] for n in verdicts}
    assert "a/passedTyped/f-32 <a:&b>.Case" in verdicts
    assert tests["a/skipped.WithAReason"]["reason"] == "no room"
    assert re.search(r"a\.cpp:\d+: Failure: .* worst is \[1\]", tests["a/failed.Far"]["reason"])
    assert ctest(hit) == {n: v.replace("crashed", "failed") for n, v in verdicts.items()}

    more = ("--gtest_filter=*DISABLED*", "--gtest_also_run_disabled_tests", "--gtest_brief=1")
    assert hit.run(tree / "a.cpp", "--", *more).verdicts == {"a/skipped.DISABLED_Case": "failed"}


def test_a_main_of_its_own_cannot_turn_a_case_green(hit, tree):
    tree.write("include/support.h", "#include <gtest/gtest.h>\n")
    build = "BUILD: %t %s HIPCC_OPTIONS -I%S/include"
    tree.source("a.cpp", build, "TEST_CASES: %t", body=OWN_MAIN)
    expected = {"a/A.Holds": "passed", "a/A.Fails": "failed"}
    assert hit.run(tree).verdicts == hit.run(tree, "--", "--gtest_brief=1").verdicts == expected
    skipped = hit.run(tree, env={"NO_GPU": "1"}).tests.values()
    assert [(test["status"], test["reason"]) for test in skipped] == [("skipped", "no GPU")] * 2
    assert hit.run(tree, env={"LEAVE": "1"}).verdicts == {"a": "failed"}
    assert hit.run(tree, "--", "--gtest_filter=absent").verdicts == {"a": "failed"}


def test_a_broken_build_fails_cases_that_its_text_does_not_show(hit, tree):
    body = "#include <gtest/gtest.h>\nTEST(A, b) {}\nTEST_P(Values, c) {}\n"
    tree.source("a.cpp", "BUILD_CMD: %t false %S/%s -o %T/%t", "TEST_CASES: %t", body=body)
    assert hit("list", tree, "--platform", "cpu").names == ["a/A.b"]
    assert hit.run(tree).verdicts == {"a/A.b": "build-failed"}
    assert hit.run(tree, "-R", "Values").verdicts == {"a": "build-failed"}


def test_a_build_that_brings_googletest_gets_no_second_one():
    installed = GoogleTest(("-lgtest",))
    for own in ("-lgtest", "/x/libgtestd.a", "lib/libgtest.so.1.17.0", "/x/src/gtest-all.cc"):
        assert "-lgtest" not in installed.libraries(["/x/a.cpp", own])
    assert "-lgtest" in installed.libraries(["/x/my_gtest.cpp", "-lgtest_main", "-lgmock"])


def test_the_library_is_that_of_the_headers(tree, monkeypatch):
    tree.write("include/gtest/internal/gtest-port.h", "#error C++ versions less than C++17")
    tree.write("lib64/libgtest.a", "")
    monkeypatch.setenv("CPATH", str(tree / "include"))
    found = find_googletest.__wrapped__()
    assert found.installed_libraries == (f"-L{tree / 'lib64'}", "-lgtest")
    assert found.compile_flags == ["-std=c++17"]


def test_port_adds_the_block_and_shares_a_bare_main(hit, tree):
    header, main = "#include <gtest/gtest.h>\n", "int main() { return RUN_ALL_TESTS(); }\n"
    tree.write("a.cpp", header + "TEST_P(A, b) {}\n")
    tree.write("main.cpp", header + main)
    tree.write("own/b.cpp", header + "TEST(A, b) {}\n" + main)
    tree.write("own/c.cpp", '#include "out_of_sight.h"\nTEST(A, c) {}\n')
    other = tree.write("own/d.cpp", "#define TEST(a, b) void b()\nTEST(A, d) {}\n")
    assert hit("port", "--write", "--to", "catch2", tree).status == 0
    for name, more in (("a.cpp", " main.cpp"), ("own/b.cpp", ""), ("own/c.cpp", "")):
        assert f" * BUILD: %t %s{more}\n * TEST_CASES: %t\n" in (tree / name).read_text()
    assert (tree / "main.cpp").read_text() == header + main
    assert "HIT_START" not in other.read_text()
    lint = hit("lint", tree)
    assert (lint.status, "warning" in lint.stdout + lint.stderr) == (0, False)
