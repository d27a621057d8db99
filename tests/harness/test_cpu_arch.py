"""The GPUs that the CPU device acts as: choosing one, and what then follows from it."""

import signal
from pathlib import Path

import pytest
from device_programs import PROGRAMS, Folder, output_of, run

WARPS = {"gfx906": 64, "gfx90a": 64, "gfx942": 64, "gfx1030": 32, "gfx1100": 32}
KNOWN = "must be one of gfx906, gfx90a, gfx942, gfx1030, gfx1100, not"


SOURCES = {
    "kernel.hip": """
        #include <hip/hip_runtime.h>
        extern "C" __global__ void count() {
          const int lanes = __popcll(__ballot(1));
          if (threadIdx.x == 0) printf("%d\\n", lanes);
        }
        void launch() { count<<<1, 128>>>(); }
    """,
    "other.hip": "#include <hip/hip_runtime.h>\n__global__ void other() {}",
    "main.hip": """
        #include <hip/hip_runtime.h>
        void launch();
        int main() {
          hipDeviceProp_t p;
          if (hipGetDeviceProperties(&p, 0) != hipSuccess) return 3;
          printf("%s ", p.gcnArchName);
          launch();
          return hipDeviceSynchronize();
        }
    """,
    "properties.hip": """
        #include <hip/hip_runtime.h>
        __global__ void kernel() {}
        int main() {
          hipDeviceProp_t p;
          int warp = 0, images = 0, blocks = 0;
          if (hipGetDeviceProperties(&p, 0) ||
              hipDeviceGetAttribute(&warp, hipDeviceAttributeWarpSize, 0) ||
              hipDeviceGetAttribute(&images, hipDeviceAttributeImageSupport, 0) ||
              hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 20, 0)) return 1;
          hipArray_t array;
          const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
          printf("%s %d.%d %d %d %d %d %s", p.gcnArchName, p.major, p.minor, p.warpSize, warp,
                 blocks, images, hipGetErrorName(hipMallocArray(&array, &format, 4, 4)));
        }
    """,
    # It loads the file that its argument names, or else compiles with that as an option.
    "loader.cpp": """
        #include <hip/hip_runtime_api.h>
        #include <hip/hiprtc.h>
        #include <cstdio>
        #include <vector>
        int main(int, char** argv) {
          hipModule_t module;
          hipError_t error;
          if (argv[1][0] != '-') {
            error = hipModuleLoad(&module, argv[1]);
          } else {
            const char* source = R"(extern "C" __global__ void count() {
              const int lanes = __popcll(__ballot(1));
              if (threadIdx.x == 0) printf("%d\\n", lanes);
            })";
            const char* options[] = {argv[1]};
            hiprtcProgram program;
            size_t size;
            if (hiprtcCreateProgram(&program, source, "count", 0, nullptr, nullptr) ||
                hiprtcCompileProgram(program, 1, options) ||
                hiprtcGetCodeSize(program, &size)) return 3;
            std::vector<char> code(size);
            hiprtcGetCode(program, code.data());
            error = hipModuleLoadData(&module, code.data());
          }
          if (error != hipSuccess) return std::puts(hipGetErrorName(error)) < 0;
          hipFunction_t count;
          return hipModuleGetFunction(&count, module, "count") ||
                 hipModuleLaunchKernel(count, 1, 1, 1, 128, 1, 1, 0, 0, nullptr, nullptr) ||
                 hipDeviceSynchronize();
        }
    """,
    "empty.hip": "",
}


@pytest.fixture(scope="module")
def folder(cpu_prefix, tmp_path_factory):
    path = tmp_path_factory.mktemp("arch")
    for name, text in SOURCES.items():
        (path / name).write_text(text)
    return Folder(path, cpu_prefix)


@pytest.mark.parametrize(
    ("options", "gpu", "warns"),
    [
        ("", "gfx906", False),
        ("--offload-arch=gfx1030", "gfx1030", False),
        ("--offload-arch gfx1100", "gfx1100", False),
        ("--amdgpu-target=gfx90a:sramecc+:xnack-", "gfx90a", False),
        ("--cuda-gpu-arch=gfx90a:xnack- --offload-arch=gfx90a:xnack+", "gfx90a", False),
        ("--offload-arch=native", "gfx906", False),
        ("--offload-arch=gfx900,gfx906 --offload-arch=gfx1030", "gfx906", False),
        ("--offload-arch=gfx1030 --offload-arch=gfx942", "gfx906", True),
        ("--offload-arch=gfx1031", "gfx906", True),
        ("--hit-arch=gfx1030 --offload-arch=gfx942", "gfx1030", False),
        ("--offload-arch=gfx900,gfx1030 --hit-arch=gfx1100 --hit-arch gfx90a", "gfx90a", False),
    ],
)
def test_the_options_choose_a_gpu(folder, options, gpu, warns):
    done = folder.hipcc(*options.split(), "--cuda-device-only", "-E", "-dM", "empty.hip", "-o-")
    assert [name for name in WARPS if f"#define __{name}__ 1" in done.stdout] == [gpu]
    assert ("warning: building for gfx906 (warps of 64), not for gfx103" in done.stderr) == warns
    assert bool(done.stderr) == warns


@pytest.mark.parametrize("name", ["gfx900", "", "gfx906,gfx1030"])
def test_an_unknown_gpu_is_refused_with_the_known_ones(folder, name):
    done = folder.hipcc(f"--hit-arch={name}", "-c", "empty.hip")
    assert (done.returncode, done.stderr) == (1, f"hipcc: error: --hit-arch {KNOWN} '{name}'\n")


@pytest.mark.parametrize(
    "expected",
    [
        "gfx906 9.0 64 64 16 1 hipSuccess",
        "gfx90a 9.0 64 64 16 1 hipSuccess",
        "gfx942 9.4 64 64 16 0 hipErrorNotSupported",
        "gfx1030 10.3 32 32 32 1 hipSuccess",
        "gfx1100 11.0 32 32 32 1 hipSuccess",
    ],
)
def test_the_properties_are_the_gpus(folder, expected):
    program = folder.build("properties", f"--hit-arch={expected.split()[0]}", "properties.hip")
    assert output_of(program) == expected


@pytest.mark.parametrize("flags", [[], ["-fgpu-rdc"]], ids=["whole", "rdc"])
def test_a_program_acts_as_the_gpu_of_its_kernels_whatever_the_link_says(folder, flags):
    kernel = folder.build("kernel.o", "--offload-arch=gfx1030", *flags, "-c", "kernel.hip")
    program = folder.build("program", "--offload-arch=gfx90a", kernel, "main.hip")
    assert output_of(program) == "gfx1030 32\n"


def test_the_variable_chooses_the_gpu_but_never_other_warps(folder):
    program = folder.build("program", "--hit-arch=gfx1030", "kernel.hip", "main.hip")
    assert output_of(program, HIT_CPU_ARCH="gfx1100") == "gfx1100 32\n"
    refused = run(program, HIT_CPU_ARCH="gfx906")
    assert refused.returncode == -signal.SIGABRT
    assert (
        "kernel count was built for gfx1030 (warps of 32), "
        "but the device acts as gfx906 (warps of 64)"
    ) in refused.stderr
    unknown = run(program, HIT_CPU_ARCH="gfx9")
    assert unknown.returncode == 3
    assert f"HIT_CPU_ARCH {KNOWN} 'gfx9'" in unknown.stderr


def test_two_sizes_of_warp_cannot_share_a_code_object(folder):
    narrow = folder.build("kernel.o", "--hit-arch=gfx1030", "-fgpu-rdc", "-c", "kernel.hip")
    done = folder.hipcc("-fgpu-rdc", narrow, "other.hip", "main.hip")
    assert done.returncode == 1
    assert "other() was built for gfx906 (warps of 64)" in done.stderr
    assert "count for gfx1030 (warps of 32)" in done.stderr


def test_wide_warps_on_rdna_are_refused(folder):
    # Some versions of HIP's header refuse the option themselves.
    (folder.path / "bare.hip").write_text("__attribute__((global)) void bare() {}")
    done = folder.hipcc("--hit-arch=gfx1030", "-mwavefrontsize64", "--genco", "bare.hip")
    assert done.returncode == 1
    assert "kernel bare() asks for warps of 64" in done.stderr


@pytest.fixture(scope="module")
def loader(folder):
    """It has no device code, so only its link tells which GPU it is for."""
    plain = ["-x", "c++", "-D__HIP_PLATFORM_AMD__", "loader.cpp"]
    return folder.build("loader", "--hit-arch=gfx1030", *plain)


def test_a_module_with_other_warps_is_refused(folder, loader):
    narrow = folder.build("32.co", "--genco", "--hit-arch=gfx1100", "kernel.hip")
    assert output_of(loader, narrow) == "32\n"
    done = run(loader, folder.build("64.co", "--genco", "kernel.hip"))
    assert done.stdout == "hipErrorNoBinaryForGpu\n"
    assert "kernel count was built for gfx906" in done.stderr


@pytest.mark.parametrize(
    ("option", "variable", "expected"),
    [
        ("-O2", "", "32"),
        ("--gpu-architecture=gfx900", "", "32"),
        ("--gpu-architecture=gfx90a:xnack-", "", "hipErrorNoBinaryForGpu"),
        ("--gpu-architecture=gfx1030", "gfx906", "64"),
    ],
)
def test_hiprtc_compiles_for_the_device_unless_told_otherwise(loader, option, variable, expected):
    assert output_of(loader, option, HIT_CPU_ARCH=variable) == f"{expected}\n"


def lane_results(size):
    """What each case of lanes.hip gives thread t. The block's last warp is partial."""

    def warp(t):
        return range(t - t % size, min(t - t % size + size, 80))

    def value(t, otherwise=0):
        return t + 100 if t < 80 else otherwise

    everywhere = {
        "size": lambda t: size,
        "lane": lambda t: t % size,
        "ballot": lambda t: len(warp(t)) // 2,
        "any": lambda t: 40 in warp(t),
        "all": lambda t: 40 not in warp(t),
        "shuffle": lambda t: value(warp(t)[0] + 35 % size),
        "down": lambda t: value(t + 1 if (t + 1) % size else t),
        "first": lambda t: value(warp(t)[0]),
        "permute": value,
        "sum": lambda t: sum(map(value, warp(t))),
        "scan": lambda t: t % size + 1 if t < 64 else 0,
        "coalesced": lambda t: 0 if t % 4 else len(warp(t)) // 4,
        "tile": lambda t: value(t - t % 16 + 3),
    }
    on_rdna = {
        "row_share": lambda t: value(t - t % 16 + 5),
        "row_xmask": lambda t: value(t ^ 9) if t % 32 < 16 else -1,
        "dpp8": lambda t: value(t ^ 7),
        "permlane16": lambda t: value(t - t % 16 + (t + 1) % 16),
        "permlanex16": lambda t: value(t ^ 16, -1),
        "permlanex16_bound": lambda t: value(t ^ 16),
        "permlane64": value,
    }
    return everywhere | (on_rdna if size == 32 else {})


@pytest.mark.parametrize("options", [*WARPS, "gfx1030 -O0"])
def test_lanes_work_together_in_warps_of_the_gpus_size(folder, options):
    program = folder.build("lanes", "--hit-arch", *options.split(), PROGRAMS / "lanes.hip")
    for case, result in lane_results(WARPS[options.split()[0]]).items():
        found = list(map(int, output_of(program, case, "80").split()))
        assert found == [result(thread) for thread in range(80)], case


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("mov_dpp(*p, 0x142, 15, 15, false)", "gfx10 and later have no DPP wave shifts"),
        ("ds_swizzle(*p, 0xc020)", "the CPU device lacks ds_swizzle's rotate"),
    ],
)
def test_a_move_that_cannot_run_fails_the_build(folder, call, message):
    kernel = f"__global__ void k(int* p) {{ *p = __builtin_amdgcn_{call}; }}"
    (folder.path / "move.hip").write_text(f"#include <hip/hip_runtime.h>\n{kernel}")
    done = folder.hipcc("--hit-arch=gfx1030", "-c", "move.hip")
    assert done.returncode == 1
    assert f"move.hip:2: {message}" in done.stderr


@pytest.mark.parametrize("gpu", WARPS)
def test_each_gpus_own_instructions_work(folder, gpu):
    output_of(folder.build("instructions", f"--hit-arch={gpu}", PROGRAMS / "instructions.hip"))


@pytest.mark.parametrize("gpu", ["gfx942"])  # test_cpu_checks.py has gfx906 and gfx1030.
def test_rocprim_scans_reduces_and_sorts(folder, gpu):
    if not Path("/usr/include/rocprim").is_dir():
        pytest.skip("rocPRIM is not installed")
    source = PROGRAMS / "primitives.hip"
    output_of(folder.build("primitives", f"--hit-arch={gpu}", "-std=c++17", source))
