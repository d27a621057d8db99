"""C++17 builds with no flag, and older code keeps building."""

import pytest

from hit.scan.standards import obstacle_to_cxx17

YEAR = "int main() { return __cplusplus / 100 % 100; }\n"
OLD_AND_NEW = """
    void old() throw(int) { register int i = 0; bool b = i; b++; }
    struct Pair { int a, b; };
    int f() { auto [a, b] = Pair{1, 2}; return a + b; }
    """


def test_the_standard_is_17_unless_something_names_one(hit, tree):
    tree.source(
        "new.cpp", "BUILD: %t %s part.c", "TEST: %t EXPECT_EXIT 17", body=OLD_AND_NEW + YEAR
    )
    tree.write("part.c", "int class;\n")
    tree.source("cmd.cpp", "BUILD_CMD: %t %hc %S/%s -o %T/%t", "TEST: %t EXPECT_EXIT 17", body=YEAR)
    clash = "#include <iterator>\nusing namespace std;\nint size = 0;\nint main() { return size; }"
    tree.source("old.cpp", "BUILD: %t %s", "TEST: %t EXPECT_EXIT 0", body=clash)
    tree.write("set/hit.toml", "[build]\nstd = 20\n")
    tree.source(
        "set/t.cpp",
        "BUILD: %t %s",
        "BUILD: own %s HIPCC_OPTIONS -std=c++14",
        "TEST: %t EXPECT_EXIT 20",
        "TEST: own EXPECT_EXIT 14",
        body=YEAR,
    )
    outcome = hit.run(tree)
    assert "its global 'size' would clash" in outcome.stdout
    # From Clang 16 on, hipcc's own standard is C++17 too.
    old = outcome.tests["old"]
    assert old["status"] == "passed" or "HIP 5.2" not in outcome.report["toolchain"]
    assert [status for name, status in outcome.verdicts.items() if name != "old"] == ["passed"] * 4


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("const int size = 4;", "size"),
        ("int n = 1, data[4];", "data"),
        ("typedef unsigned char byte;", "byte"),
        ("void f() {}\n#define A (\nstruct any {};", "any"),
        ("std::vector<std::pair<int, int>> sample;", "sample"),
        ("int main() { int size = 4; }", None),
        ("void f(int size, int data);", None),
        ("template <int size = 1, int data = 2> struct A { int byte; };", None),
        ("int gcd(int, int);", None),
        ("using std::byte; int n = a.size;", None),
        ('// int size;\nauto s = "int size;";', None),
    ],
)
def test_a_global_that_would_clash_with_std_is_found(code, name):
    found = obstacle_to_cxx17(["using namespace std;", code], warnings_are_errors=False)
    assert found == (f"its global '{name}' would clash with std::{name}" if name else "")
    assert not obstacle_to_cxx17([code], warnings_are_errors=False)


def test_what_is_deprecated_matters_only_with_werror():
    code = ["std::random_shuffle(a, b);"]
    assert "random_shuffle is deprecated" in obstacle_to_cxx17(code, warnings_are_errors=True)
    assert not obstacle_to_cxx17(code, warnings_are_errors=False)
