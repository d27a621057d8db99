"""Catch2 tests through `hit run`: our headers, our main(), and one test for each case."""

import re
import subprocess

CASES = r"""
#include <hip/hiprtc.h>
#include <hip_test_checkers.hh>
#include <sys/wait.h>

int one[] = {1, 1}, two[] = {2, 2}, odd[] = {2, 3};
void inThread(void (*work)()) { std::thread(work).join(); }
void inChild(void (*work)()) {
  if (fork() == 0 && freopen("/dev/null", "w", stdout)) {
    work();
    _exit(0);
  }
  wait(nullptr);
}

TEST_CASE("passed: ~a,b [c] \"d\" * \\") { HipTest::checkVectorADD(one, one, two, 2); }
TEST_CASE("passed: line\nbreak") { HIP_CHECK_ERROR(hipSetDevice(-1), hipErrorInvalidDevice); }
TEST_CASE("passed: caf\xe9 \xc3") {}
TEST_CASE("passed: twin") { CHECK_IMAGE_SUPPORT }
TEST_CASE("PASSED: TWIN", "[.]") { FAIL("hidden, and not the twin"); }
TEST_CASE("passed: guards move") {
  LinearAllocGuard<int> memory;
  memory = LinearAllocGuard<int>(LinearAllocs::hipMalloc, 4);
  StreamGuard stream = StreamGuard(Streams::created);
  REQUIRE((memory.ptr() && !memory.host_ptr() && stream.stream()));
  HIP_CHECK(hipMemsetAsync(memory.ptr(), 0, 4, stream.stream()));
}
TEST_CASE("skipped: alone") { HipTest::HIP_SKIP_TEST("no room"); }
TEST_CASE("failed: and skipped") { CHECK(false); HipTest::HIP_SKIP_TEST("no room"); }
TEST_CASE("failed: says PASSED and exits") { CHECK(false); exit(0); }
TEST_CASE("failed: exits as a skip") { inThread([] { REQUIRE_THREAD(false); }); exit(127); }
TEST_CASE("failed: 127 times") { for (int i = 0; i < 127; ++i) CHECK(false); }
TEST_CASE("failed: HIP_CHECK") { HIP_CHECK(hipSetDevice(-1)); }
TEST_CASE("failed: HIP_CHECK_ERROR") { HIP_CHECK_ERROR(hipSetDevice(0), hipErrorInvalidDevice); }
TEST_CASE("failed: HIPRTC_CHECK") { HIPRTC_CHECK(HIPRTC_ERROR_COMPILATION); }
TEST_CASE("failed: sum") { HipTest::checkVectorADD(one, one, odd, 2); }
TEST_CASE("failed: no mismatch") { HipTest::checkVectorADD(one, one, two, 2, false); }
TEST_CASE("failed: array") { HipTest::checkArray(two, odd, 1, 2); }
TEST_CASE("failed: far") { HipTest::checkClose(two, odd, 2, HipTest::withinRel(0.4)); }
TEST_CASE("failed: apart") { CHECK(HipTest::compareArrays(two, odd, 2, HipTest::withinAbs(0))); }
TEST_CASE("passed: close") { CHECK(HipTest::compareArrays(two, odd, 2, HipTest::withinAbs(1))); }
TEST_CASE("failed: guard") { LinearAllocGuard<int>(LinearAllocs::hipMalloc, ~size_t{0}); }
TEST_CASE("failed: thread") {
  inThread([] { HIP_CHECK_THREAD(hipSetDevice(-1)); });
  HIP_CHECK_THREAD_FINALIZE();
}
TEST_CASE("failed: HIP_CHECK in a thread") { inThread([] { HIP_CHECK(hipSetDevice(-1)); }); }
TEST_CASE("failed: REQUIRE in a thread") { inThread([] { REQUIRE(1 > 2); }); }
TEST_CASE("failed: CHECK in a child") { inChild([] { CHECK(1 > 2); }); }
TEST_CASE("failed: REQUIRE in a child") { inChild([] { REQUIRE(1 > 2); }); }
TEST_CASE("failed: REQUIRE_THREAD in a child") { inChild([] { REQUIRE_THREAD(1 > 2); }); }
TEST_CASE("failed: HIPASSERT in a child") { inChild([] { HIPASSERT(1 > 2); }); }
TEST_CASE("passed: a sound child") { inChild([] { CHECK(2 > 1); }); }
TEST_CASE("passed: allowed to fail", "[!mayfail]") { HIP_CHECK(hipSetDevice(-1)); }
TEST_CASE("passed: only a remark") { CHECK_NOFAIL(1 > 2); }
TEST_CASE("failed: thread, never finalized") { inThread([] { REQUIRE_THREAD(1 > 2); }); }
"""


def test_each_case_gets_the_verdict_in_its_name(hit, tree):
    build = "BUILD: %t %s LINK_OPTIONS -lhiprtc"
    tree.source("a.cc", build, "TEST_CASES: %t", body=CASES)
    outcome = hit.run(tree)
    verdicts = outcome.verdicts
    assert "the worst is [1]" in outcome.tests["a/failed: apart"]["output"]
    for name in ("sum", "no mismatch", "array", "far", "guard"):
        assert "a.cc:" in outcome.tests[f"a/failed: {name}"]["reason"]
    assert len(verdicts) == CASES.count("TEST_CASE(") - 1
    assert verdicts == {name: name.removeprefix("a/").partition(":")[0] for name in verdicts}

    def status(*arguments):
        program = hit.build / "directed_tests/a"
        return subprocess.run([program, *arguments], capture_output=True).returncode

    assert status() == status("--hit-case", "absent") == status("absent") == 1
    assert (status("passed*", "~[.]"), status("skipped*")) == (0, 127)


def test_list_shows_the_names_that_are_written_out(hit, tree):
    body = b"""#include <hip_test_common.hh>
        TEST_CASE("caf\xe9\\r" "\\"x") {}
        TEST_CASE("by number: \\x41") {}
        #define UNUSED TEST_CASE("in a macro")
        #if 0
        TEST_CASE("switched off") {}
        #endif
    """
    assert hit("list", tree.write("a.cc", body), "--platform", "cpu").names == ['a/caf? "x']


def test_a_named_file_needs_no_block(hit, tree):
    body = """
        #include <hip_test_common.hh>
        __global__ void answer(int* out) { *out = 42; }
        TEMPLATE_TEST_CASE("kernel", "[gpu][a;b]", int) {
          LinearAllocGuard<TestType> out(LinearAllocs::hipHostMalloc, sizeof(TestType));
          answer<<<1, 1>>>(out.ptr());
          HIP_CHECK(hipDeviceSynchronize());
          REQUIRE(*out.host_ptr() == 42);
        }
        TEST_CASE("-s $HOME; `é`") { HipTest::HIP_SKIP_TEST("needs two devices"); }
        TEST_CASE("crashes", "[slow] [gpu][!throws]") { abort(); }
        TEST_CASE("wrong device") { HIP_CHECK(hipSetDevice(-1)); }
    """
    outcome = hit.run(tree.write("a.cc", body))
    assert outcome.status == 1
    assert outcome.verdicts == {
        "a/kernel - int": "passed",
        "a/-s $HOME; `é`": "skipped",
        "a/crashes": "crashed",
        "a/wrong device": "failed",
    }
    assert "needs two devices" in outcome.tests["a/-s $HOME; `é`"]["reason"]
    assert "returned hipErrorInvalidDevice" in outcome.tests["a/wrong device"]["output"]

    def labelled_by_ctest(label):
        listing = subprocess.check_output(["ctest", "-N", "-L", label], cwd=hit.build, text=True)
        return set(re.findall(r"directed_tests/(.*)\.tst", listing))

    for label, names in {
        "gpu": {"a/kernel - int", "a/crashes"},
        "a;b": {"a/kernel - int"},
        "directed_tests": set(outcome.verdicts),
    }.items():
        assert set(hit.run(tree / "a.cc", "-L", label).verdicts) == names
        assert labelled_by_ctest(label) == names
    assert hit("list", tree / "a.cc", "--platform", "cpu", "-L", "slow").names == ["a/crashes"]
    assert "no test is selected" in hit.run(tree / "a.cc", "-L", "absent").stderr
