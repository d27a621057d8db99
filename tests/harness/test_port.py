"""hit port, through the command line."""

import os
import subprocess

import pytest

KERNEL = "__global__ void k(hipLaunchParm lp, int* a) { *a = 1; }\n"
LAUNCH = "void run(int* a) { hipLaunchKernel(k, 1, 1, 0, 0, a); }\n"
NEW_KERNEL = "__global__ void k(int* a) { *a = 1; }\n"
NEW_LAUNCH = "void run(int* a) { hipLaunchKernelGGL(k, 1, 1, 0, 0, a); }\n"


def block(*directives):
    return "".join(
        ["/* HIT_START\n", *(f" * {each}\n" for each in directives), " * HIT_END\n */\n"]
    )


def port(hit, *arguments):
    outcome = hit("port", "--write", *arguments)
    assert (outcome.status, outcome.stdout) == (0, "")
    return outcome.stderr


REWRITES = {
    "headers": (
        '#include"hip_runtime.h"\n # include <hip_hcc.h> // hip_hcc.h\n',
        '#include"hip/hip_runtime.h"\n # include <hip/hip_ext.h> // hip_hcc.h\n',
    ),
    "coordinates": (
        'int f() { auto i = hipBlockIdx_y; printf("%d", hipThreadIdx_x); return hipGridDim_z; }',
        "int f() { auto i = unsigned(blockIdx.y);"
        ' printf("%d", unsigned(threadIdx.x)); return gridDim.z; }',
    ),
    "coordinates whose type is deduced": (
        "template <class T> T g(T x) { auto a = 1u, b = hipBlockDim_x; return g(hipBlockDim_y); }",
        "template <class T> T g(T x) { auto a = 1u, b = unsigned(blockDim.x);"
        " return g(unsigned(blockDim.y)); }",
    ),
    "coordinates that macros and brackets pass on": (
        "#define LOG printf\n#define X (hipThreadIdx_x)\n#define Y hipThreadIdx_y\n"
        'void f() { LOG("%d", X, (hipBlockDim_x)); auto a(hipBlockDim_y); g(Y); }',
        "#define LOG printf\n#define X (unsigned(threadIdx.x))\n#define Y threadIdx.y\n"
        'void f() { LOG("%d", X, (unsigned(blockDim.x))); auto a(unsigned(blockDim.y)); g(Y); }',
    ),
    "a header that a condition asks for": (
        "#if __has_include(<hip_fp16.h>)\n#include <hip_fp16.h>\n#endif\n",
        "#if __has_include(<hip/hip_fp16.h>)\n#include <hip/hip_fp16.h>\n#endif\n",
    ),
    "a parameter with attributes": (
        "__global__ void k([[maybe_unused]] ::hipLaunchParm, int* a);\n"
        + KERNEL.replace("lp", "lp __attribute__((unused))")
        + LAUNCH,
        "__global__ void k(int* a);\n" + NEW_KERNEL + NEW_LAUNCH,
    ),
    "host memory": (
        "int e = hipMallocHost(&p, 4) | hipHostAlloc(&p, 4, hipHostAllocMapped) | hipFreeHost(p);",
        "int e = hipHostMalloc(&p, 4) | hipHostMalloc(&p, 4, hipHostMallocMapped)"
        " | hipHostFree(p);",
    ),
    "flags that no template supplies": (
        "int e = hipMallocHost(nullptr, 4);",
        "int e = hipHostMalloc(nullptr, 4, hipHostMallocDefault);",
    ),
    "symbols": (
        'int v; void f() { hipMemcpyFromSymbol(g(1, 2), "v", 4);'
        ' hipGetSymbolSize(&n, HIP_SYMBOL("v")); }',
        "int v; void f() { hipMemcpyFromSymbol(g(1, 2), HIP_SYMBOL(v), 4);"
        " hipGetSymbolSize(&n, HIP_SYMBOL(v)); }",
    ),
    "a symbol in a namespace": (
        'namespace n { int u, v; } int e = hipMemcpyToSymbol("n::v", p, 4);',
        "namespace n { int u, v; } int e = hipMemcpyToSymbol(HIP_SYMBOL(n::v), p, 4);",
    ),
    "platform macros": (
        "#if defined(__HIP_PLATFORM_HCC__) || \\\n __HIP_PLATFORM_NVCC__\n#endif\n",
        "#if defined(__HIP_PLATFORM_AMD__) || \\\n __HIP_PLATFORM_NVIDIA__\n#endif\n",
    ),
    "directives": (
        block(
            "BUILD_CMD: x %cc -D__HIP_PLATFORM_HCC__= EXCLUDE_HIP_PLATFORM nvcc",
            "RUN: x hcc EXCLUDE_HIP_PLATFORM HCC rocclr EXCLUDE_HIP_COMPILER hcc",
            "RUN_NAMED:x RUN \\\n * EXCLUDE_HIP_PLATFORM cpu,nvcc",
        ),
        block(
            "BUILD_CMD: x %cc -D__HIP_PLATFORM_AMD__= EXCLUDE_HIP_PLATFORM nvidia",
            "TEST: x hcc EXCLUDE_HIP_PLATFORM amd EXCLUDE_HIP_COMPILER hcc",
            "TEST_NAMED:x RUN \\\n * EXCLUDE_HIP_PLATFORM cpu,nvidia",
        ),
    ),
    "a launch over many lines": (
        "__global__ void k(const hipLaunchParm /* unused */ lp, // first\n int* a);\n"
        + KERNEL
        + "void f() { hipLaunchKernel\n(k, // kernel\n dim3(1, 2),\n 1, 0, 0, a); }",
        "__global__ void k(/* unused */ // first\n int* a);\n"
        + NEW_KERNEL
        + "void f() { hipLaunchKernelGGL\n(k, // kernel\n dim3(1, 2),\n 1, 0, 0, a); }",
    ),
    "a parameter on a line of its own": (
        "__global__ void k(\n  hipLaunchParm lp,\n  int* a) {}\n" + LAUNCH,
        "__global__ void k(\n  int* a) {}\n" + NEW_LAUNCH,
    ),
    "an #if among the arguments": (
        KERNEL + "void f() { hipLaunchKernel(k,\n#if A\n1,\n#else\n2,\n#endif\n1, 0, 0, a); }",
        NEW_KERNEL
        + "void f() { hipLaunchKernelGGL(k,\n#if A\n1,\n#else\n2,\n#endif\n1, 0, 0, a); }",
    ),
    "a macro for the kernel's name": (
        "#define CHOSEN k\n" + KERNEL + LAUNCH.replace("(k", "(CHOSEN"),
        "#define CHOSEN k\n" + NEW_KERNEL + NEW_LAUNCH.replace("(k", "(CHOSEN"),
    ),
    "a macro that also prints the name": (
        KERNEL + "#define GO(k) puts(#k); hipLaunchKernel(k, 1, 1, 0, 0, a)\nvoid f() { GO(k); }",
        NEW_KERNEL
        + "#define GO(k) puts(#k); hipLaunchKernelGGL(k, 1, 1, 0, 0, a)\nvoid f() { GO(k); }",
    ),
    "template commas": (
        "template <class T, int n> __global__ void k(hipLaunchParm) {}\n"
        "template <> __global__ void k<int, 2>(hipLaunchParm lp) {}\n"
        "void f() { hipLaunchKernel(k<int, 1>, 1, 1, 0, 0);"
        " hipLaunchKernel((k<int, 2>), 1, 1, 0, 0); }",
        "template <class T, int n> __global__ void k() {}\n"
        "template <> __global__ void k<int, 2>() {}\n"
        "void f() { hipLaunchKernelGGL(HIP_KERNEL_NAME(k<int, 1>), 1, 1, 0, 0);"
        " hipLaunchKernelGGL((k<int, 2>), 1, 1, 0, 0); }",
    ),
    "macros that launch": (
        KERNEL + "#define GO(n, what, ...) \\\n  hipLaunchKernel(what, n, 1, 0, 0, __VA_ARGS__)\n"
        "#define ONCE(what) GO(1, what, a)\nvoid f() { ONCE(k); }",
        NEW_KERNEL
        + "#define GO(n, what, ...) \\\n  hipLaunchKernelGGL(what, n, 1, 0, 0, __VA_ARGS__)\n"
        "#define ONCE(what) GO(1, what, a)\nvoid f() { ONCE(k); }",
    ),
    "a macro that passes everything on": (
        KERNEL + "#define GO(...) hipLaunchKernel(__VA_ARGS__)\nvoid f() { GO(k, 1, 1, 0, 0, a); }",
        NEW_KERNEL
        + "#define GO(...) hipLaunchKernelGGL(__VA_ARGS__)\nvoid f() { GO(k, 1, 1, 0, 0, a); }",
    ),
    "both meanings of hipLaunchKernel": (
        KERNEL + LAUNCH + "void g(const void* f) { hipLaunchKernel(f, 1, 1, 0, 0, 0); }",
        NEW_KERNEL + NEW_LAUNCH + "void g(const void* f) { hipLaunchKernel(f, 1, 1, 0, 0, 0); }",
    ),
    "the kernel's name for other things": (
        KERNEL
        + LAUNCH
        + "int g() { int k = s.k; return k; } int h = hipFuncGetAttributes(&a, (void*)k);",
        NEW_KERNEL
        + NEW_LAUNCH
        + "int g() { int k = s.k; return k; } int h = hipFuncGetAttributes(&a, (void*)k);",
    ),
    "our own kernels": (
        '#include "test_common.h"\n' + LAUNCH.replace("(k", "(HipTest::vectorADD"),
        '#include "test_common.h"\n' + NEW_LAUNCH.replace("(k", "(HipTest::vectorADD"),
    ),
}


@pytest.mark.parametrize(("old", "new"), REWRITES.values(), ids=REWRITES)
def test_rewrites(hit, tree, old, new):
    path = tree.write("a.cpp", old.encode())
    assert port(hit, path) == "hit: 1 file changed; 0 places for a person\n"
    assert path.read_text() == new


@pytest.mark.parametrize(
    "text",
    [
        "void f() { CHECK(hipLaunchKernel((const void*)k, g, b, args, 0, stream)); }",
        "void f() { hipLaunchKernel(find<int, 2>(k), g, b, nullptr, 0, 0); }",
        "hipError_t hipLaunchKernel(const void* f, dim3 g, dim3 b, void** a, size_t n, int s);",
        "#if defined(__HIP_PLATFORM_HCC__) || defined(__HIP_PLATFORM_AMD__)\n#endif",
        "#define hipThreadIdx_x threadIdx.x\nint i = hipThreadIdx_x;",
        "int hipFreeHost(void*); int i = hipFreeHost(0), j = api.hipMallocHost(0, 0);",
        "HIP_DYNAMIC_SHARED(int, shared) int my_hipThreadIdx_x, hipThreadIdx_x2;",
        '#include "hip_complex.h"',
        '__device__ char v[] = "v"; int e = hipMemcpyToSymbol(v, p, 1);',
    ],
)
def test_what_is_not_old_is_left_in_silence(hit, tree, text):
    tree.write("hip_complex.h", "// The tree's own.\n")
    outcome = hit("port", tree.write("a.cpp", text))
    assert (outcome.stdout, outcome.stderr) == (
        "",
        "hit: 0 files would change; 0 places for a person\n",
    )


FOR_A_PERSON = {
    "uses its parameter lp": KERNEL.replace("= 1", "= lp") + LAUNCH,
    "a macro may use the parameter lp": "#define ID (lp + 1)\n" + KERNEL + LAUNCH,
    "no launch of k is in sight": KERNEL,
    "the kernel k is out of sight": LAUNCH,
    "the definition of k is out of sight": "__global__ void k(hipLaunchParm, int*);\n" + LAUNCH,
    "k is also used in another way": KERNEL + LAUNCH + "void g() { k<<<1, 1>>>(0, a); }",
    "also has a form without": KERNEL + NEW_KERNEL + LAUNCH,
    "not given by its name": KERNEL + LAUNCH + "#define GO(x) hipLaunchKernel(x##_, 1, 1, 0, 0)\n",
    "an #if chooses": KERNEL + LAUNCH.replace("(k,", "(\n#if A\nk,\n#else\nother,\n#endif\n"),
    "CHOSEN is also used": "#define CHOSEN k\nauto p = CHOSEN;\n"
    + KERNEL
    + LAUNCH.replace("(k", "(CHOSEN"),
    "x is also used": "#define GO(x) hipLaunchKernel(x, 1, 1, 0, 0, a); x<<<1, 1>>>(0, a)\n"
    + KERNEL
    + "void f() { GO(k); }",
    "a macro declares the kernel": "#define K(name) __global__ void name(hipLaunchParm lp) {}\n"
    "K(k)\n" + LAUNCH,
    "loaded from a module": f'extern "C" {KERNEL}{LAUNCH}int e = hipModuleGetFunction(&f, m, "k");',
    "rename the variable blockDim": "void f() { int blockDim = hipBlockDim_x; }",
    "rename the variable gridDim": "struct S { int gridDim; int f() { return hipGridDim_x; } };",
    "rename the variable blockIdx": "#define B hipBlockIdx_x\nint f(int blockIdx) { return B; }",
    "in this file": 'struct S { int v; }; void f(int v); int e = hipMemcpyToSymbol("v", p, 4);',
    "a.cpp:1:58": 'int v; const char* s = "v"; int e = hipGetSymbolSize(&n, s);',
    "a.cpp:2:20": '#define PUT(s) hipMemcpyToSymbol(s, p, 4)\nint v; int e = PUT("v");',
    "a.cpp:2:16": "int put(const char* s) { return hipMemcpyToSymbol(s, p, 4); }\n"
    'int v, e = put("v");',
    "rename the local v": 'int v; void f(int* v) { hipMemcpyToSymbol("v", v, 4); }',
    "declare the variable": 'void f(int* p) { g(p); } int e = hipMemcpyToSymbol("p", q, 4);',
    "the variable's name": 'int v;\n#define V "v"\nint e = hipMemcpyToSymbol(V, p, 4);',
    "takes flags": "auto allocate = hipMallocHost;",
}


@pytest.mark.parametrize(("advice", "text"), FOR_A_PERSON.items(), ids=FOR_A_PERSON)
def test_what_needs_a_person_is_listed_and_unchanged(hit, tree, advice, text):
    path = tree.write("a.cpp", text)
    assert advice in port(hit, path)
    assert path.read_text() == text


def test_places_are_those_of_the_file_as_it_now_is(hit, tree):
    path = tree.write("a.cpp", "int main() {\n#if __HCC_ACCELERATOR__ || __HCC__\n#endif\n}\n")
    assert "a.cpp:2:28: warning: __HCC__" in hit("port", path).stderr
    remarks = port(hit, path)
    assert "a.cpp:8:5: warning: __HIP_DEVICE_COMPILE__ is true on NVIDIA too" in remarks
    assert "a.cpp:8:31: warning: __HCC__" in remarks


def test_a_kernel_and_its_launches_change_together_across_files(hit, tree):
    files = {
        "k.h": "__global__ void k(hipLaunchParm, int*);\n",
        "k.cpp": '#include "k.h"\n' + KERNEL,
        "a.cpp": '#include "k.h"\n' + LAUNCH,
        "b.cpp": "__global__ void k(hipLaunchParm, int*);\n" + LAUNCH,
    }
    paths = [tree.write(name, text) for name, text in files.items()]
    for left_out in paths:
        remarks = port(hit, *(path for path in paths if path != left_out))
        assert f"{left_out.name} must change too" in remarks
        assert [path.read_text() for path in paths] == list(files.values())
    port(hit, tree)
    assert not any("hipLaunchParm" in path.read_text() for path in paths)
    assert (tree / "b.cpp").read_text() == "__global__ void k(int*);\n" + NEW_LAUNCH


def test_kernels_of_one_name_in_two_programs_are_apart(hit, tree):
    stuck = KERNEL.replace("= 1", "= lp") + LAUNCH
    free, other = tree.write("a.cpp", KERNEL + LAUNCH), tree.write("b.cpp", stuck)
    port(hit, tree)
    assert (free.read_text(), other.read_text()) == (NEW_KERNEL + NEW_LAUNCH, stuck)


def test_a_header_that_only_a_flag_brings_changes_with_its_launches(hit, tree):
    header = tree.write("my include/lib/k.h", KERNEL)
    tree.write("src/a.cpp", '#include "../my include/lib/k.h"\n' + LAUNCH)
    path = tree.write("src/b.cpp", f'#include "lib/k.h"\n{LAUNCH}int main() {{}}')
    twin = tree.write("other/lib/k.h", "")
    assert "a launch that shows no header may mean this k (in b.cpp)" in port(hit, tree)
    assert header.read_text() == KERNEL
    twin.unlink()
    path.write_text(f'#include "lib/k.h"\n{LAUNCH}int main() {{ hiprtcCreateProgram(); }}')
    assert "0 places" in port(hit, tree)
    assert header.read_text() == NEW_KERNEL
    assert NEW_LAUNCH in path.read_text()
    assert 'HIPCC_OPTIONS "-I%S/../my include" LINK_OPTIONS -lhiprtc' in path.read_text()


def test_a_new_block_names_the_companions(hit, tree):
    tree.write("test_common.h", '#define passed() puts("PASSED")\n')
    tree.write("test_common.cpp", "")
    tree.write("sub/my pool.h", "void fill();\n")
    tree.write("sub/my pool.cpp", '#include "timer.h"\nint deep();\nvoid fill() { deep(); }\n')
    tree.write("sub/depths.c", "int deep() { return 1; }\n")
    tree.write("sub/unrelated.cpp", "int shallow() { return 1; }\n")
    code = '#include "my pool.h"\n#include "test_common.h"\nint main() { fill(); }\n'
    path = tree.write("sub/a.cpp", "// Licence\n\n" + code)
    port(hit, path)
    build = 'BUILD: %t %s "my pool.cpp" ../test_common.cpp depths.c timer.cpp'
    assert path.read_text() == f"// Licence\n\n{block(build, 'TEST: %t EXPECT_EXIT 0')}\n{code}"
    assert hit("list", tree, "--platform", "cpu").names == ["sub/a"]


def test_new_blocks_build_c_and_leave_cuda_to_nvidia(hit, tree):
    tree.write(
        "api.c",
        """
        #include "hip_runtime_api.h"
        int main() { int class = 0; return hipSetDevice(class); }
        """,
    )
    tree.write(
        "kernel.c",
        """
        #include "hip_runtime.h"
        #ifdef __HIP_PLATFORM_NVCC__
        #include <cuda.h>
        #endif
        __global__ void k(hipLaunchParm) {}
        int main() { hipLaunchKernel(k, 1, 1, 0, 0); return hipDeviceSynchronize(); }
        """,
    )
    tree.write("native.cu", "#include <cuda_runtime.h>\nint main() {}\n")
    assert port(hit, tree) == "hit: 3 files changed; 0 places for a person\n"
    assert "-D__HIP_PLATFORM_AMD__" in (tree / "api.c").read_text()
    assert hit.run(tree).verdicts == {"api": "passed", "kernel": "passed", "native": "excluded"}


def test_new_targets_get_names_of_their_own(hit, tree):
    for name in ("a.c", "a.cpp", "b.cpp", "b/c.cpp"):
        tree.write(name, 'int main() { puts("PASSED"); }')
    port(hit, tree)
    assert hit("list", tree, "--platform", "cpu").names == ["a", "a_cpp", "b/c", "b_cpp"]


def test_catch2_cases_under_a_main_of_their_own_are_one_test(hit, tree):
    text = '#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\nTEST_CASE("a") {}'
    assert "TEST: %t EXPECT_EXIT 0" in hit("port", tree.write("a.cc", text)).stdout


def test_a_switched_off_block_stays_off(hit, tree):
    path = tree.source("a.cpp", "XXBUILD: %t %s", "XXRUN: %t", body="int main() {}")
    assert hit("port", path).stdout == ""


def test_a_malformed_block_is_an_error(hit, tree):
    outcome = hit("port", tree.source("a.cpp", "BUILD: %t %s", "RUN %t"))
    assert outcome.status == 1
    assert "a.cpp:3:4: error: RUN lacks its colon" in outcome.stderr


def test_write_keeps_modes_and_links_and_leaves_no_litter(hit, tree):
    path = tree.write("z.cpp", KERNEL + LAUNCH)
    path.chmod(0o551)
    (tree / "link.cpp").symlink_to("z.cpp")
    untouched = tree.write("new.cpp", NEW_KERNEL).stat()
    with path.open() as reader:
        port(hit, tree)
        assert reader.read() == KERNEL + LAUNCH, "the file was rewritten in place"
    assert (tree / "link.cpp").is_symlink()
    assert (path.read_text(), path.stat().st_mode & 0o777) == (NEW_KERNEL + NEW_LAUNCH, 0o551)
    assert (tree / "new.cpp").stat().st_mtime_ns == untouched.st_mtime_ns
    assert sorted(os.listdir(tree)) == ["link.cpp", "new.cpp", "z.cpp"]


def test_a_failed_write_changes_no_file(hit, tree):
    header = tree.write("a.h", KERNEL)
    tree.write("b.cpp", '#include "a.h"\n' + LAUNCH + "// Padding\n" * 1000)
    hit.program = ("prlimit", "--fsize=4096", *hit.program)
    outcome = hit("port", "--write", tree)
    assert outcome.status == 2
    assert "no file was changed" in outcome.stderr
    assert (header.read_text(), sorted(os.listdir(tree))) == (KERNEL, ["a.h", "b.cpp"])


@pytest.mark.parametrize("name", ["a b.cpp", 'a"\\\t.cpp', "é.cpp"])
def test_git_applies_the_diff_inside_a_repository(hit, tree, name):
    subprocess.run(["git", "init", "-q", hit.folder], check=True)
    changed = tree.write(f"sub/{name}", KERNEL + LAUNCH)
    renamed = tree.write(f"x{name}", "int main() {}\n")
    hit.folder = tree.root
    diff = hit("port", ".", "--to", "catch2").stdout
    subprocess.run(["git", "apply"], input=diff, text=True, cwd=tree, check=True)
    assert changed.read_text() == NEW_KERNEL + NEW_LAUNCH
    assert not renamed.exists()
    assert "TEST_CASE(" in renamed.with_suffix(".cc").read_text()


def test_a_diff_of_files_elsewhere_says_where_it_applies(hit, tree):
    tree.write("a.cpp", KERNEL + LAUNCH)
    hit.folder = hit.folder / "elsewhere"
    hit.folder.mkdir()
    outcome = hit("port", "../suite")
    assert outcome.stdout.startswith("--- a/a.cpp\n")
    assert f"apply the diff in {tree.root}" in outcome.stderr


def test_a_ported_program_needs_nothing_of_ours_and_passes(hit, tree, cpu_prefix):
    path = tree.write(
        "old.cpp",
        """
        #include "hip_runtime.h"
        __device__ int bias;
        template <typename T, int scale>
        __global__ void fill(hipLaunchParm lp, T* out) {
          auto i = hipThreadIdx_x;
          i += hipBlockDim_x * hipBlockIdx_x;
          out[i] = scale * i + bias;
        }
        int main() {
          int *out, five = 5;
          hipMallocHost((void**)&out, 8 * sizeof(int));
          hipMemcpyToSymbol("bias", &five, sizeof five);
          hipLaunchKernel(fill<int, 3>, 2, 4, 0, 0, out);
          hipDeviceSynchronize();
          return out[7] == 26 && hipFreeHost(out) == hipSuccess ? 0 : 1;
        }
        """,
    )
    port(hit, path)
    subprocess.run([cpu_prefix / "bin/hipcc", path, "-o", tree / "old"], check=True)
    subprocess.run([tree / "old"], check=True)
    assert hit("lint", tree).stdout == ""
