"""The CPU device's hipcc: its command line, its refusals and its precompiled headers."""

import os
import subprocess

import pytest

PRINT_VALUE = """
__global__ void show() { printf("%d\\n", value()); }
int main() {
  show<<<1, 1>>>();
  return hipDeviceSynchronize();
}
"""


class Project:
    """A folder with an awkward name, in which to write sources and run commands."""

    def __init__(self, prefix, root, cache):
        self.hipcc = prefix / "bin/hipcc"
        self.root = root / "a $folder #1"
        self.root.mkdir()
        self.environment = os.environ | {"XDG_CACHE_HOME": str(cache)}

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def run(self, *command, **variables):
        return subprocess.run(
            command,
            cwd=self.root,
            env=self.environment | variables,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )

    def build(self, *arguments, **variables):
        done = self.run(self.hipcc, *arguments, **variables)
        assert done.returncode == 0, done.stderr
        return done

    def refusal(self, *arguments):
        done = self.run(self.hipcc, *arguments)
        assert done.returncode == 1
        return done.stderr

    def output(self, program="./a.out"):
        done = self.run(program)
        assert done.returncode == 0, done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def project(cpu_prefix, tmp_path, shared_cache):
    return Project(cpu_prefix, tmp_path, shared_cache)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no input files"),
        (["-c", "a.cpp", "-o"], "argument to '-o' is missing"),
        (["-c", "a.cpp", "b.cpp", "-o", "c.o"], "multiple output files"),
        (["--hit-sanitize=race,thread", "a.cpp"], "leak and all, not 'race,thread'"),
        (["-c", "absent.cpp"], "no such file or directory: 'absent.cpp'"),
    ],
)
def test_wrong_usage_is_explained(project, arguments, message):
    assert message in project.refusal(*arguments)


def test_what_the_device_cannot_run_is_refused_by_name(project):
    project.write(
        "k.cpp",
        """#include <hip/hip_runtime.h>
        __device__ int elsewhere(int);
        __global__ void a(float* x) { asm("v_add_f32 %0, %0, %0" : "+v"(*x)); }
        __global__ void b() { __builtin_amdgcn_s_sendmsg(1, 0); }
        __global__ void c(int* x) { *x = elsewhere(1); }
        __device__ void neverCalled() { asm("s_nop 0"); }
        """,
    )
    first, second, third = project.refusal("-c", "k.cpp").splitlines()
    assert "k.cpp:3: the CPU device can't run GCN inline assembly ('v_add_f32" in first
    assert "k.cpp:4: " in second
    assert "llvm.amdgcn.s.sendmsg" in second
    assert "k.cpp:5: undefined device function 'elsewhere(int)'" in third
    assert not (project.root / "k.o").exists()


def test_too_much_shared_memory_is_refused(project):
    project.write(
        "k.cu",
        """#include <hip/hip_runtime.h>
        __global__ void big(int i) { __shared__ volatile char s[65537]; s[i] = 1; }
        """,
    )
    assert "kernel big(int) needs 65537 bytes" in project.refusal("--genco", "k.cu")


def test_c_and_hip_sources_build_together_from_a_response_file(project):
    project.write(
        "c.c", "int class(void) { return NUMBER; }\nint fromC(void) { return class(); }\n"
    )
    project.write(
        "main.cc",
        """#include <hip/hip_runtime.h>
        extern "C" int fromC();
        __global__ void show(int n) { printf("%d %d\\n", n, int(warpSize)); }
        int main() { show<<<1, 1>>>(fromC()); return hipDeviceSynchronize(); }
        """,
    )
    project.write("options", "c.c main.cc\n-o 'my program'\n")
    project.build("--offload-arch=gfx1030", "-D", "NUMBER=7", "@options")
    assert project.output("./my program") == "7 32\n"


def test_device_code_links_across_objects_and_archives(project):
    include = "#include <hip/hip_runtime.h>\n"
    project.write(
        "library.cpp",
        include + "__device__ int base = 40;\n__device__ int plus(int n) { return base + n; }",
    )
    project.write(
        "main.cpp",
        include
        + "__device__ int plus(int);\n__device__ int value() { return plus(2); }"
        + PRINT_VALUE,
    )
    project.build("-fgpu-rdc", "-c", "library.cpp", "main.cpp")
    assert project.run("ar", "rcs", "libdevice.a", "library.o").returncode == 0
    project.build("-fgpu-rdc", "main.o", "-L.", "-ldevice")
    assert project.output() == "42\n"

    project.build("-fgpu-rdc", "--emit-static-lib", "main.o", "library.o", "-o", "libwhole.a")
    libraries = project.hipcc.parent.parent / "lib"
    linked = project.run(
        "c++",
        "libwhole.a",
        f"-L{libraries}",
        f"-Wl,-rpath,{libraries}",
        "-lamdhip64",
        "-o",
        "whole",
    )
    assert linked.returncode == 0, linked.stderr
    assert project.output("./whole") == "42\n"


@pytest.mark.parametrize("flag", ["--offload-new-driver", "-flto"])
def test_relocatable_kernels_run_however_clang_is_told_to_link_them(project, flag):
    project.write(
        "main.cpp",
        "#include <hip/hip_runtime.h>\n__device__ int value() { return 42; }" + PRINT_VALUE,
    )
    project.build("-fgpu-rdc", flag, "main.cpp")
    assert project.output() == "42\n"


def uses_precompiled_header(done):
    return done.stderr.count("-preamble-bytes") == 2  # one for each side


def test_a_precompiled_header_never_changes_a_sources_meaning(project, tmp_path):
    def build_and_run(source):
        done = project.build(
            source,
            "-Ifirst",
            "-Isecond",
            "-MD",
            "-MF",
            "a.d",
            HIPCC_VERBOSE="1",
            SUNPRO_DEPENDENCIES=str(tmp_path / "log"),
        )
        return project.output(), uses_precompiled_header(done)

    # The header has no guard, so it must be read exactly once.
    header = """#include <hip/hip_runtime.h>
        #ifndef VALUE
        #define VALUE %d
        #endif
        __device__ int value() { return VALUE; }
        """
    project.write("first/unrelated.h", "")
    project.write("second/value.h", header % 1)
    project.write(
        "plain.cpp",
        '\ufeff// comment\r\n/* another */ #include "value.h"\r\nstatic_assert(__LINE__ == 3, "");'
        + PRINT_VALUE,
    )
    assert build_and_run("plain.cpp") == ("1\n", False)
    (tmp_path / "log").unlink()
    assert build_and_run("plain.cpp") == ("1\n", True)
    for rule in (project.root / "a.d").read_text(), (tmp_path / "log").read_text():
        assert rule.startswith("a.out: ")
        assert "second/value.h" in rule
        assert "/hip/hip_runtime.h" in rule
        assert "precompiled-headers" not in rule

    project.write("macro.cpp", '#define VALUE 9\n#include "value.h"\n' + PRINT_VALUE)
    assert build_and_run("macro.cpp")[0] == "9\n"

    project.write("second/value.h", header % 2)
    assert build_and_run("plain.cpp") == ("2\n", True)

    project.write("first/value.h", header % 3)
    assert build_and_run("plain.cpp") == ("3\n", True)


def test_a_header_that_uses_its_own_device_variable_still_works(project):
    project.write(
        "counter.h",
        """#include <hip/hip_runtime.h>
        static __device__ int counter;
        __device__ int value() { return counter; }
        inline hipError_t set(int n) { return hipMemcpyToSymbol(counter, &n, sizeof n); }
        """,
    )
    main = PRINT_VALUE.replace("main() {", "main() { if (set(5) != hipSuccess) return 1;")
    source = project.write("main.cpp", '#include "counter.h"\n' + main)
    for _ in range(2):
        project.build(source)
        assert project.output() == "5\n"


@pytest.mark.parametrize("flags", [[], ["-include", "hip/hip_runtime.h"]])
def test_coordinates_work_in_a_template_after_two_headers_that_use_them(project, flags):
    kernel = "template <class T> __global__ void %s(T* out) { *out = blockIdx.x + threadIdx.x; }\n"
    project.write(
        "plain.h", "inline __device__ int block() { return blockIdx.x; }\n" + kernel % "a"
    )
    launches = "void launch(int* out) { a<<<1, 1>>>(out); b<<<1, 1>>>(out); }"
    opening = '#include <hip/hip_runtime.h>\n#include "plain.h"\n'
    source = project.write("k.cpp", opening + kernel % "b" + launches)
    done = project.build(
        "-std=c++17", "-c", source, *flags, HIT_PRECOMPILE_AT_ONCE="1", HIPCC_VERBOSE="1"
    )
    assert uses_precompiled_header(done)
    assert "-preamble-bytes" in done.stderr.splitlines()[-1]


def test_only_a_compilation_without_precompiled_headers_fails(project, tmp_path):
    variables = {"XDG_CACHE_HOME": str(tmp_path / "own"), "HIT_PRECOMPILE_AT_ONCE": "1"}
    project.write("k.cpp", "#warning said once\n__global__ void k() { undeclared(); }")
    done = project.run(project.hipcc, "--genco", "k.cpp", **variables)
    assert done.returncode == 1
    assert done.stderr.count("warning: said once") == done.stderr.count("error: use of") == 1

    (header,) = (tmp_path / "own").rglob("*.pch")
    header.write_bytes(b"damaged")
    project.write("k.cpp", "#warning said once\n__global__ void k() {}")
    said = project.build("--genco", "k.cpp", **variables).stderr
    assert said.count("warning: said once") == 1 and "error" not in said


def test_an_unusable_cache_only_costs_time(project):
    project.write("k.cpp", "__global__ void k() {}")
    project.build("--genco", "k.cpp", "-o", "k.code", XDG_CACHE_HOME=str(project.write("file", "")))
    assert (project.root / "k.code").read_bytes().startswith(b"\x7fELF")


@pytest.mark.parametrize(
    ("flags", "wait"),
    [([], ""), ([], "__syncthreads();"), (["-g", "-O0"], ""), (["-g", "-O0"], "__syncthreads();")],
    ids=["loop", "coroutine", "plain loop", "fiber"],
)
def test_gdb_shows_a_threads_coordinates(project, flags, wait):
    """Without -g the thread stops by its fault, and with -g at a breakpoint before that."""
    project.write(
        "a.hip",
        f"""#include <hip/hip_runtime.h>
        __global__ void fill(int* out) {{ {wait}
          int rank = (blockIdx.x * 2 + threadIdx.y) * 64 + threadIdx.x;
          out[rank == 357 ? 1L << 50 : rank] = 1;
        }}
        int main() {{
          int* out;
          if (hipMalloc(&out, 4096) == hipSuccess) fill<<<3, dim3(64, 2)>>>(out);
          return hipDeviceSynchronize();
        }}""",
    )
    project.build("a.hip", *flags)
    condition = "blockIdx.x == 2 && threadIdx.x == 37 && threadIdx.y == 1"
    commands = [
        "set breakpoint pending on",
        *([f"break a.hip:4 -force-condition if {condition}"] if flags else []),
        "run",
        *(f"print {name}" for name in ("threadIdx", "blockIdx", "blockDim", "gridDim")),
    ]
    done = project.run("gdb", "-nx", "-batch", *(f"-ex={each}" for each in commands), "./a.out")
    assert ("SIGSEGV" in done.stdout) == (not flags)
    assert done.stdout.splitlines()[-4:] == [
        "$1 = {x = 37, y = 1, z = 0}",
        "$2 = {x = 2, y = 0, z = 0}",
        "$3 = {x = 64, y = 2, z = 1}",
        "$4 = {x = 3, y = 1, z = 1}",
    ], done.stdout + done.stderr
