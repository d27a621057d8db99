"""hit port on what went with hcc, HIP 6, HIP 7 and CUDA, and --verify."""

import re

import pytest

from hit.port.porting import port
from hit.port.project import Project

HIP = "#include <hip/hip_runtime.h>\n"
AMD = "defined(__HIP_PLATFORM_AMD__)"
TEXTURE = "texture<uchar4, 2, hipReadModeNormalizedFloat> t;\n"
COMPLEX = "void f(hipComplex a, hipFloatComplex b, hipComplex *z, float s) { "
BIND = "void f() { t.normalized = 1; hipBindTextureToArray(&t, a); }\n"


def ported(tree, text):
    """The new text without the definitions that were copied in, and what is left for a person."""
    path = tree.write("a.cpp", text.encode())
    porting = port(Project([str(path)]), False)
    new = porting.changes[0].result.text if porting.changes else text
    path.write_bytes(new.encode())
    assert port(Project([str(path)]), False).changes == []
    bare = re.sub(r"(?s)\A#ifndef HI[TP]_.*?#endif\r?\n\r?\n", "", new)
    return bare, " ".join(map(str, porting.remarks(as_written=False)))


def block(build):
    return f"/* HIT_START\n * {build}\n * HIT_END\n */\n"


REWRITES = [
    (
        "#if __HIP_ARCH_GFX803__ || __HIP_ARCH_GFX900__\nf();\n#endif\n",
        f"#if {AMD}\nf();\n#endif\n",
    ),
    (
        "#if (__hcc_workweek__ >= 16164) && A\nf();\n#else\npassed();\n#endif\n",
        f"#if ({AMD}) && A\nf();\n#else\npassed();\n#endif\n",
    ),
    (
        '#if __hcc_workweek__ < 17000\nputs("old");\n#else\nf();\n#endif\n',
        f'#if !{AMD}\nputs("old");\n#else\nf();\n#endif\n',
    ),
    ("#ifdef __HCC__\nf();\n#endif\n", "#ifdef __HIP_PLATFORM_AMD__\nf();\n#endif\n"),
    (
        "template <class T> T f(T) [[hc]] [[cpu]];\nauto g = [](int) [[hc]] {};\n",
        "template <class T> __host__ __device__ T f(T);\nauto g = [] __device__ (int) {};\n",
    ),
    ("#define HC __attribute__((hc))\n", "#define HC __device__\n"),
    ('#include "hip/hcc_detail/hip_ldg.h"\n', '#include "hip/hip_runtime.h"\n'),
    (
        block("BUILD_CMD: a %cc -lhc_am lib/libhip_hcc.so -lhip_hcc"),
        block("BUILD_CMD: a %cc lib/libamdhip64.so -lamdhip64"),
    ),
    (
        block("BUILD: %t %s") + "int e = hiprtcCreateProgram();\n",
        block("BUILD: %t %s LINK_OPTIONS -lhiprtc") + "int e = hiprtcCreateProgram();\n",
    ),
    (
        HIP + "#ifdef A\n#include <thread>\n#endif\nstd::thread t; int n = strlen(s);\n",
        HIP + "#include <thread>\n#include <string.h>\n"
        "#ifdef A\n#include <thread>\n#endif\nstd::thread t; int n = strlen(s);\n",
    ),
    (
        "void f(hipFunction_t k) { uint32_t a = 0, b; int c;\n"
        "hipOccupancyMaxPotentialBlockSize(&b, &c, k, 0, 0); }",
        "void f(hipFunction_t k) { uint32_t a = 0, b; int c;\n"
        "hipModuleOccupancyMaxPotentialBlockSize((int*)&b, &c, k, 0, 0); }",
    ),
    (
        "hipArray *hipArray, **b; void f(const hipArray* a, hipArray** c);",
        "hipArray_t hipArray, *b; void f(hipArray_const_t a, hipArray_t* c);",
    ),
    ("bool b = a && s.p[0].gcnArch > 900;", "bool b = a && gcnArchOf(s.p[0].gcnArchName) > 900;"),
    (
        "struct S { int memoryType; } s; hipPointerAttribute_t a;"
        " int b = s.memoryType + a.memoryType;",
        "struct S { int memoryType; } s; hipPointerAttribute_t a;"
        " int b = s.memoryType + a.HIP_MEMORY_TYPE;",
    ),
    (
        "template <class V> void f() { V a{1}, b{0}; g(V{~0}); }\n"
        "void h(float x, int2 y) { f<int2>(); g(float4(x), int2(y), int2(1, 2)); }",
        "template <class V> void f() { V a = allComponents(V{1}), b{0};"
        " g(allComponents(V{~0})); }\n"
        "void h(float x, int2 y) { f<int2>(); g(allComponents(float4(x)), int2(y), int2(1, 2)); }",
    ),
    (
        "void f(int* p) { int v; hipCtxGetApiVersion(c, &v); hipCtxGetApiVersion(c, p); }",
        "void f(int* p) { int v; hipCtxGetApiVersion(c, HIP_API_VERSION_POINTER(&v));"
        " hipCtxGetApiVersion(c, HIP_API_VERSION_POINTER(p)); }",
    ),
    (
        COMPLEX + "a = a * b / *z + 2 * a*-b; if (s) z[1] = (a + b * a) / hipConjf(b); }",
        COMPLEX + "a = hipCdivf(hipCmulf(a, b), *z) + hipCmulf(2 * a,-b);"
        " if (s) z[1] = hipCdivf((a + hipCmulf(b, a)), hipConjf(b)); }",
    ),
    (
        "void f(hipDoubleComplex* z, hipDoubleComplex w) { z[hipBlockIdx_x] *= w / w; }",
        "void f(hipDoubleComplex* z, hipDoubleComplex w) {"
        " z[blockIdx.x] = hipCmul(z[blockIdx.x], hipCdiv(w, w)); }",
    ),
    (
        "void f() {\n#ifdef __HCC__\nif (g()) { return; }\n#endif\nh();\n}\n",
        "void f() {\n#ifdef __HIP_PLATFORM_AMD__\nif (g()) { return; }\n#endif\nh();\n}\n",
    ),
    (
        "#ifdef __HCC__\nint a = p.gcnArch;\n#endif\n",
        "#ifdef __HIP_PLATFORM_AMD__\nint a = gcnArchOf(p.gcnArchName);\n#endif\n",
    ),
    ("int a = __any(b);", "int a = __any_sync(__activemask(), b);"),
    (
        f"#if __HIP__\n__hip_pinned_shadow__\n#endif\n{TEXTURE}{BIND}auto v = tex2D(t, 0, 0);",
        "__device__ hipTextureObject_t t;\n"
        "static TextureBinding<uchar4> tBinding(&t, hipReadModeNormalizedFloat);\n"
        "void f() { tBinding.normalizedCoords = 1; tBinding.toArray(a); }\n"
        "auto v = tex2D<float4>(t, 0, 0);",
    ),
    (
        "#define GO                  \\\n"
        "  hipHostAlloc(&p, f(1,     \\\n"
        "                     2),    \\\n"
        "               flags)\n",
        "#define GO                  \\\n"
        "  hipHostMalloc(&p, f(1,    \\\n"
        "                      2),   \\\n"
        "                flags)\n",
    ),
]


@pytest.mark.parametrize(("old", "new"), REWRITES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_rewrites(tree, old, new, line_end):
    assert ported(tree, old.replace("\n", line_end)) == (new.replace("\n", line_end), "")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("#ifndef __HCC__\nassert(f());\n#endif\n", ""),
        ("#if __hcc_workweek__ > 1 || __HIP_CLANG_ONLY__\nf();\n#endif\n", ""),
        (HIP + "#include <cstring>\n#include <future>\nstd::thread t; int n = strlen(s);\n", ""),
        (HIP + "__global__ void k(int* p) { memset(p, 0, 4); }\n", ""),
        ("#if NEW\nf(p.gcnArchName);\n#else\nf(p.gcnArch);\n#endif\n", ""),
        ("int hipArray = 2, b = hipArray * 3;", ""),
        ("#if __HCC__\nf();\n#else\nassert(g());\n#endif\n", "another branch runs"),
        ("#ifdef __HCC__\npassed(); return 0;\n#endif\n", "may only skip"),
        (
            "void f() {\n#ifdef __HCC__\nfree(p); return;\n#endif\nassert(g());\n}\n",
            "may only skip",
        ),
        ("#ifdef __HCC__\nskipTest = true;\n#endif\n", "may only skip"),
        (COMPLEX + "if (s) *z = a * s + b.x * a / 2 + (float)n * b; a *= hipCabsf(b); }", ""),
        ("hipComplex z, w;\n#define K(T, w) void k(T* z, int n) { g(w * w); }\n", ""),
        (COMPLEX + "a = b *", ""),
        (COMPLEX + "a = g(s) * b; }", "if both operands are complex"),
        (COMPLEX + "z[i++] *= a; }", "if both operands are complex"),
        ("hipComplex operator*(hipComplex, hipComplex);\n" + COMPLEX + "a = a * b; }", ""),
        ("void f() { unsigned int v; hipCtxGetApiVersion(c, &v); hipCtxGetApiVersion(c, 0); }", ""),
        (f"#if CUDA_VERSION < CUDA_12000\n{TEXTURE}{BIND}#endif\n", ""),
        ("hipPointerAttribute_t a; bool b = 0 != a.memoryType;", "numbered anew"),
        ("#ifdef __HCC__\nhc::f();\n#endif\n", "hcc's own library"),
        ("#if __HIP_ARCH_GFX908__\nf();\n#endif\n", "particular GPUs"),
        ("__hip_pinned_shadow__ int v;", "__managed__"),
        ("void f() { p.gcnArch = 1; }", "which is a string"),
        ("hipPointerAttribute_t a; bool b = a.memoryType == 1;", "numbered anew"),
        ("int f(hipArray_t a) { return a->width; }", "opaque"),
        ("int a = __any(1) + __all_sync(m, 1);", "as the file does elsewhere"),
        (TEXTURE + BIND + "auto p = &t;", "another way"),
        (TEXTURE + BIND + "void g() { t.filterMode = m; }", "not followed by its binding"),
    ],
)
def test_what_would_change_a_tests_meaning_stays(tree, text, advice):
    new, remarks = ported(tree, text)
    assert new == text
    assert advice in remarks if advice else remarks == ""


def test_a_header_gets_the_standard_headers_that_its_includers_lack(hit, tree):
    header = tree.write("a.h", "int n = strlen(s); std::thread t;\n")
    tree.write("a.cpp", HIP + '#include <thread>\n#include "a.h"\n')
    assert "1 file changed" in hit("port", "--write", tree).stderr
    assert header.read_text().startswith("#include <string.h>\nint n")


def test_c_gets_its_bool_and_keeps_a_flag_that_an_old_clang_needs(hit, tree):
    old = "BUILD: %t %s CLANG_OPTIONS -g -Xclang -fallow-half-arguments-and-returns"
    source = tree.write("a.c", block(old) + '#include "a.h"\nint main(void) { return f(); }\n')
    tree.write("a.h", HIP + "static bool f(void) { return 0; }\n")
    hit("port", "--write", tree)
    assert source.read_text().startswith(block(old))
    assert '#include <stdbool.h>\n#include "a.h"' in source.read_text()
    assert hit("port", tree).stdout == ""


def test_our_catch2_headers_get_no_include_flag(hit, tree):
    tree.write("include/hip_test_common.hh", "#include <catch.hpp>\n")
    tree.write("unit/a.cc", '#include <hip_test_common.hh>\nTEST_CASE("a") {}\n')
    assert " * BUILD: %t %s\n" in hit("port", tree).stdout
    tree.write("unit/CMakeLists.txt", "")
    tree.write("CMakeLists.txt", "project(theirs)\nadd_subdirectory(unit)\n")
    assert hit("port", tree).stdout == ""


def test_a_self_built_tree_gets_no_block_and_its_own_headers_count(hit, tree):
    tree.write("CMakeLists.txt", "project(theirs)\nadd_subdirectory(unit)\n")
    tree.write("include/hip_test_common.hh", HIP + "#include <catch.hpp>\n#include <sstream>\n")
    tree.write("unit/CMakeLists.txt", "")
    tree.write("unit/shared.hh", "#include <hip_test_common.hh>\n")
    tree.write("unit/a.cc", '#include "shared.hh"\nTEST_CASE("a") { assert(std::stringstream()); }')
    tree.write("unit/child.cc", "int main() {}\n")
    assert hit("lint", tree).stdout == hit("lint", tree / "unit").stdout == ""


def test_a_deprecated_function_stays_in_its_own_test(hit, tree):
    text = "int e = hipFreeHost(p) + hipHostAlloc(&p, 1, 0);\n"
    path = tree.write("hipFreeHost.cpp", text)
    hit("port", "--write", path)
    assert path.read_text() == text.replace("hipHostAlloc", "hipHostMalloc")


OLD_PROGRAM = r"""
#include <hip/hip_runtime.h>
#include <hip/hip_complex.h>
#include <cfenv>
#include <random>
texture<float, 1> table;
#define ALL(f, ...) f##_rd(__VA_ARGS__), f##_ru(__VA_ARGS__), f##_rz(__VA_ARGS__)
template <class T> struct Case { T a, b, c, got[15]; };
__device__ void round(Case<float>& x) {
  float r[] = {__fadd_rd(x.a, x.b), __fadd_ru(x.a, x.b), __fadd_rz(x.a, x.b), ALL(__fmul, x.a, x.b),
               ALL(__fdiv, x.a, x.b), ALL(__fsqrt, x.a), ALL(__fmaf, x.a, x.b, x.c)};
  memcpy(x.got, r, sizeof r);
}
__device__ void round(Case<double>& x) {
  double r[] = {ALL(__dadd, x.a, x.b), ALL(__dmul, x.a, x.b), ALL(__ddiv, x.a, x.b),
                ALL(__dsqrt, x.a), ALL(__fma, x.a, x.b, x.c)};
  memcpy(x.got, r, sizeof r);
}
template <class T> __global__ void roundAll(Case<T>* x) { round(x[blockIdx.x]); }
template <class T> void checkRoundings() {
  using Limits = std::numeric_limits<T>;
  const T edges[] = {0, 1, 3, Limits::max(), Limits::min(), Limits::denorm_min(), INFINITY};
  std::mt19937_64 random(1);
  auto any = [&] {
    const auto bits = random();
    T x = T(random()) / T(random());
    if (random() % 3 == 0) memcpy(&x, &bits, sizeof x);
    return (random() % 3 ? x : edges[random() % 7]) * (random() % 2 ? 1 : -1);
  };
  const int count = 20000, modes[] = {FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  Case<T>* cases;
  hipHostMalloc(&cases, count * sizeof *cases);
  for (auto x = cases; x < cases + count; ++x)
    x->a = any(), x->b = any(), x->c = random() % 4 ? any() : -x->a * x->b;
  roundAll<<<count, 1>>>(cases);
  hipDeviceSynchronize();
  for (auto x = cases; x < cases + count; ++x)
    for (int i = 0; i < 15; ++i) {
      fesetround(modes[i % 3]);
      volatile T a = x->a, b = x->b, c = x->c;
      volatile T all[] = {a + b, a * b, a / b, std::sqrt(a), std::fma(a, b, c)};
      fesetround(FE_TONEAREST);
      const T want = all[i / 3], got = x->got[i];
      if (want != want ? got == got : memcmp(&want, &got, sizeof got))
        printf("%d of %a %a %a: %a, not %a\n", i, a, b, c, got, want), exit(1);
    }
}
__global__ void vote(float* out) { *out = __popcll(__ballot(tex1Dfetch(table, threadIdx.x) > 1)); }
int main() {
  checkRoundings<float>();
  checkRoundings<double>();
  int2 low(1, 5), high(2, 6), mixed(2, 0);
  assert((low < high) && !(low < mixed) && (high >= mixed) && !(low && mixed) && !mixed == false);
  assert(int3{7}.z == 7);
  hipComplex z = make_hipComplex(1, 2), w = make_hipComplex(0, 1);
  z *= w * w / w;
  assert(z.x == -2 && z.y == 1);
  int version;
  static_assert(sizeof hipCtxGetApiVersion(nullptr, &version), "");
  float *data, values[] = {0, 1, 2, 3};
  hipMalloc(&data, sizeof values);
  hipMemcpy(data, values, sizeof values, hipMemcpyDefault);
  assert(hipBindTexture(0, table, data, sizeof values) == hipSuccess);
  vote<<<1, 4>>>(data);
  hipMemcpy(values, data, 4, hipMemcpyDefault);
  assert(values[0] == 2 && hipUnbindTexture(table) == hipSuccess);
  hipPointerAttribute_t attributes;
  hipPointerGetAttributes(&attributes, data);
  hipDeviceProp_t properties;
  hipGetDeviceProperties(&properties, 0);
  assert(attributes.memoryType == hipMemoryTypeDevice && properties.gcnArch == 906);
}
"""


def test_the_definitions_that_port_copies_in_work(hit, tree):
    outcome = hit("port", "--write", tree.write("old.cpp", OLD_PROGRAM))
    assert "0 places" in outcome.stderr
    assert hit.run(tree).verdicts == {"old": "passed"}


def test_verify_withholds_what_breaks_a_test_and_lists_what_fails_to_build(hit, tree):
    def source(name, value, more=""):
        body = f'#include "../shared.h"\nint main() {{\n{more}  return {value}; }}\n'
        build = "BUILD_CMD: %t %cc %S/%s -o %T/%t"
        return tree.source(f"sub/{name}.c", build, "RUN: %t EXPECT_EXIT 0", body=body)

    tree.write("shared.h", "int hipHostFree(void* p) { return 0; }\n")
    tree.write("sub/own.h", "#define NAME(x) #x\nchar name[] = NAME(hipGridDim_x);\n")
    files = [
        source("mended", "hipFreeHost(0)"),
        source("broken", "name[0] != 'h'", '#include "own.h"\n'),
        source("unbuilt", "undeclared"),
        tree / "sub/own.h",
    ]
    old = [each.read_text() for each in files]
    outcome = hit("port", "--verify", "--write", "--platform", "cpu", "suite/sub")
    assert [each.read_text() == text for each, text in zip(files, old, strict=True)] == [0, 0, 0, 1]
    for line in (
        "mended: directed_tests/mended.tst",
        "hit: 1 of 3 passed before, and 2 of 3 passed after",
        "suite/sub/own.h:1:1: warning: its change is withheld, as directed_tests/broken.tst",
        "suite/sub/unbuilt.c:8:10: warning: this still fails to build:",
        "3 files changed; 2 places for a person",
    ):
        assert line in outcome.stderr
    assert "hit-port-" not in outcome.stderr


def test_verify_tells_the_gpus_of_a_list_apart(hit, tree):
    def source(name, value):
        body = f"#include <stdlib.h>\n#define NAME(x) #x\nint main() {{ return {value}; }}\n"
        build = "BUILD_CMD: %t %cc %S/%s -o %T/%t"
        return tree.source(f"{name}.c", build, "TEST: %t EXPECT_EXIT 0", body=body)

    on_gfx906 = "getenv(\"HIT_CPU_ARCH\")[3] == '9'"
    broken = source("broken", f"{on_gfx906} ? 0 : NAME(hipGridDim_x)[0] != 'h'")
    mended = source("mended", f"{on_gfx906} ? 0 : NAME(hipGridDim_x)[0] == 'h'")
    words = ("--verify", "--write", "--platform", "cpu", "--arch", "gfx906,gfx1030")
    outcome = hit("port", *words, tree)
    assert ["hipGridDim_x" in each.read_text() for each in (broken, mended)] == [True, False]
    assert "mended: directed_tests/mended.tst [gfx1030]" in outcome.stderr
    assert "withheld, as directed_tests/broken.tst [gfx1030] passes" in outcome.stderr
    assert "3 of 4 passed before, and 4 of 4 passed after" in outcome.stderr


def test_verify_takes_a_tree_whose_tests_are_all_excluded(hit, tree):
    lines = ("BUILD: %t %s EXCLUDE_HIP_PLATFORM all", "TEST: %t")
    tree.source("a.cpp", *lines, body="int e = hipFreeHost(p);\n")
    outcome = hit("port", "--verify", "--platform", "cpu", tree)
    assert (outcome.status, "0 of 0 passed" in outcome.stderr) == (0, True)


def test_verify_needs_a_toolchain_but_no_tests(hit, tree):
    path = tree.write("a.cpp", "int e = hipFreeHost(p);\n")
    assert "needs --verify" in hit("port", "--platform", "cpu", tree).stderr
    assert "0 of 0 passed" in hit("port", "--verify", "--platform", "cpu", tree).stderr
    outcome = hit("port", "--verify", "--write", "--platform", "amd", path, env={"PATH": ""})
    assert (outcome.status, "hipFreeHost" in path.read_text()) == (2, True)
