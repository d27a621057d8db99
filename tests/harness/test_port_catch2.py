"""hit port --to catch2, through the command line."""

import pytest

OLD_BLOCK = ("BUILD: %t %s ../test_common.cpp", "RUN: %t EXCLUDE_HIP_PLATFORM nvcc")


def convert(hit, tree, body, directives=OLD_BLOCK):
    path = tree.source("a.cpp", *directives, body='#include "test_common.h"\n' + body)
    outcome = hit("port", "--to", "catch2", "--write", path)
    assert outcome.status == 0
    assert path.exists() != path.with_suffix(".cc").exists()
    return (path if path.exists() else path.with_suffix(".cc")), outcome.stderr


def test_a_plain_test_becomes_one_case(hit, tree):
    body = """int main(int argc, char* argv[]) {  // HIPCHECK stays here
  HIPCHECK(hipFreeHost(p));
  HIPASSERT(a->b == 1)
  HIPASSERT(a && b);
  HIPASSERT(a or b);
  if (a) failed("no");
  if (b) { failed("%d", b) }
  HipTest::checkVectorADD(a, b, c, 4);
  auto f = [] { return 0; };
  passed();
  return 0;
}
"""
    path, _ = convert(hit, tree, body)
    assert (
        path.read_text()
        == """/* HIT_START
 * BUILD: %t %s
 * TEST_CASES: %t EXCLUDE_HIP_PLATFORM nvidia
 * HIT_END
 */
#include <hip_test_common.hh>
#include <hip_test_checkers.hh>
TEST_CASE("Unit_a") {  // HIPCHECK stays here
  HIP_CHECK(hipHostFree(p));
  REQUIRE(a->b == 1);
  REQUIRE((a && b));
  REQUIRE((a or b));
  if (a) FAIL("no");
  if (b) { failed("%d", b); }
  HipTest::checkVectorADD(a, b, c, 4);
  auto f = [] { return 0; };
}
"""
    )
    assert hit("port", "--to", "catch2", tree).stdout == ""


@pytest.mark.parametrize(
    ("cause", "body"),
    [
        ("command line", "int main(int c, char** v) { HipTest::parseStandardArguments(c, v, 1); }"),
        ("other threads", "int main() { std::thread(f).join(); passed(); }"),
        ("on the device", "__global__ void k(int a) { HIPASSERT(a); } int main() { passed(); }"),
        ("in a destructor", "struct S { ~S() { HIPCHECK(f()); } }; int main() { passed(); }"),
        ("child process", "int main() { if (fork()) passed(); }"),
        ("end the whole program", "void f() { exit(0); } int main() { f(); passed(); }"),
        ("passed() is outside", "void f() { passed(); } int main() { f(); }"),
        ("return early", "int main() { if (f()) return 0; passed(); }"),
        ("computed status", "int main() { if (f()) passed(); return g(); }"),
        ("on a condition", 'int main() { if (f()) puts("PASSED"); }'),
        ("on a condition", 'int main() { puts(f() ? "PASSED" : "FAILED"); }'),
        ("returns from main", "#define OUT return 0\nint main() { OUT; passed(); }"),
        ("N comes from", "void f(int N) {} int main() { f(2 * N); passed(); }"),
        ("on a condition", 'int main() { if (f()) goto end; puts("PASSED"); end:; }'),
        ("on a condition", 'int main() {\n#if A\nputs("PASSED");\n#endif\n}'),
        ("other threads", "int main() { thread worker(f); passed(); }"),
        ("on the device", "#define V(x) HIPASSERT(x)\n__device__ void d() { V(1); } int main() {}"),
        ("S runs before", "struct S { S() { HIPASSERT(1); } } s; int main() { passed(); }"),
        ("f runs before", "int f() { HIPASSERT(1); } int a = f(); int main() { passed(); }"),
        ("its own CHECK", "#ifndef CHECK\n#define CHECK(x)\n#endif\nint main() { CHECK(0); }"),
        ("its own FAIL", "enum { FAIL }; int main() { passed(); }"),
    ],
)
def test_what_is_not_mechanical_stays_a_plain_test(hit, tree, cause, body):
    path, remarks = convert(hit, tree, body)
    assert cause in remarks
    assert path.name == "a.cpp"
    assert path.read_text().endswith(body)


@pytest.mark.parametrize(
    "code", ["void f() { std::thread(g); }", "void f() { exit(0); }", "void f() { passed(); }"]
)
def test_the_tests_own_headers_count(hit, tree, code):
    tree.write("own.h", code)
    path, remarks = convert(hit, tree, '#include "own.h"\nint main() { f(); passed(); }')
    assert path.name == "a.cpp"
    assert ", in own.h" in remarks


def test_macros_and_flags_come_to_suit_catch2(hit, tree):
    body = "#define CHECK(x) HIPASSERT(x)\nint main() { CHECK(a && b); passed(); }"
    path, _ = convert(hit, tree, body, ("BUILD: %t %s NVCC_OPTIONS --std=c++11", "TEST: %t"))
    assert "#define CHECK(x) REQUIRE((x))" in path.read_text()
    assert "--std=c++14" in path.read_text()


def test_tests_with_arguments_stay_plain(hit, tree):
    _, remarks = convert(hit, tree, "int main() { passed(); }", (OLD_BLOCK[0], "TEST: %t -N 1"))
    assert "a.cpp:3:4: warning: not turned into a Catch2 test: its tests have arguments" in remarks


def test_another_file_is_never_overwritten(hit, tree):
    path, other = tree.write("a.cpp", "int main() {}"), tree.write("a.cc", "int other;")
    assert "a.cc has the same name" in hit("port", "--to", "catch2", "--write", path).stderr
    assert other.read_text() == "int other;"


def test_a_converted_test_fails_wherever_the_old_one_did(hit, tree):
    body = """
        int main() {
          const char way = *getenv("WAY");
          if (way == 'r') return 1;
          HIPASSERT(way != 'a' && way != 'b');
          HIPCHECK(hipSetDevice(way == 'c' ? -1 : 0));
          if (way == 'f') failed("way %c", way);
          if (way == 'p') {
            passed();
          }
        }
        """
    convert(hit, tree, body)
    verdicts = {way: hit.run(tree, env={"WAY": way}).verdicts for way in "pracfx"}
    assert verdicts == {way: {"a/Unit_a": "passed" if way == "p" else "failed"} for way in "pracfx"}
