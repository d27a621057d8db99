"""The old forms that one word gives away, as tables. Lint reports them, and port rewrites them."""

from typing import NamedTuple


class Rename(NamedTuple):
    """The name that replaces an old one, and why."""

    new: str
    why: str
    note: str = ""


class ForPerson(NamedTuple):
    """An old form that has no mechanical replacement."""

    message: str
    advice: str


COORDINATES = {
    f"hip{name[0].upper()}{name[1:]}_{axis}": Rename(f"{name}.{axis}", "is an old spelling")
    for name in ("threadIdx", "blockIdx", "blockDim", "gridDim")
    for axis in "xyz"
}

DEPRECATED = "is deprecated"
FUNCTIONS = {
    "hipMallocHost": Rename("hipHostMalloc", DEPRECATED),
    "hipHostAlloc": Rename("hipHostMalloc", DEPRECATED),
    "hipFreeHost": Rename("hipHostFree", DEPRECATED),
    "hipHccModuleLaunchKernel": Rename("hipExtModuleLaunchKernel", DEPRECATED),
    "hiparray": Rename("hipArray_t", "is gone in HIP 6"),
    "HIP_MEMSET_NODE_PARAMS": Rename("hipMemsetParams", "is gone in HIP 7"),
    **{
        f"hipHostAlloc{flag}": Rename(f"hipHostMalloc{flag}", "is an old name")
        for flag in ("Default", "Portable", "Mapped", "WriteCombined")
    },
}

_SWITCHES_OFF = "is gone in HIP 6, which silently switches such code off"
PLATFORM_MACROS = {
    "__HIP_PLATFORM_HCC__": Rename("__HIP_PLATFORM_AMD__", _SWITCHES_OFF),
    "__HIP_PLATFORM_NVCC__": Rename("__HIP_PLATFORM_NVIDIA__", _SWITCHES_OFF),
    "__HIP_ROCclr__": Rename("__HIP_PLATFORM_AMD__", _SWITCHES_OFF),
    "__HIP_VDI__": Rename("__HIP_PLATFORM_AMD__", "is no longer defined"),
    **{
        name: Rename(
            "__HIP_DEVICE_COMPILE__",
            "went with hcc",
            f"__HIP_DEVICE_COMPILE__ is true on NVIDIA too, as {name} was not",
        )
        for name in ("__HCC_ACCELERATOR__", "__KALMAR_ACCELERATOR__")
    },
}

# In a directive's words. The empty string drops the word.
FLAGS = {
    "-lhip_hcc": "-lamdhip64",
    **dict.fromkeys(("-lhip_device", "-lhc_am", "-lmcwamp", "-hc"), ""),
}
PARTS_OF_FLAGS = {"libhip_hcc.so": "libamdhip64.so", "--amdgpu-target=": "--offload-arch="}

_PUBLIC_HEADERS = (
    "hip_bfloat16.h",
    "hip_common.h",
    "hip_complex.h",
    "hip_cooperative_groups.h",
    "hip_ext.h",
    "hip_fp16.h",
    "hip_profile.h",
    "hip_runtime.h",
    "hip_runtime_api.h",
    "hip_texture_types.h",
    "hip_vector_types.h",
    "hiprtc.h",
)
_ALSO_PUBLIC = (
    *("channel_descriptor.h", "device_functions.h", "driver_types.h", "library_types.h"),
    *("math_functions.h", "texture_types.h"),
)
_PARTS_OF_THE_RUNTIME = (
    *("device_library_decls.h", "hip_atomic.h", "hip_ldg.h", "hip_memory.h", "host_defines.h"),
    *("hip_surface_types.h", "llvm_intrinsics.h", "math_fwd.h", "surface_functions.h"),
    *("texture_functions.h", "grid_launch.h", "grid_launch_GGL.hpp", "functional_grid_launch.hpp"),
)
_DETAILS = [f"{hip}{compiler}_detail/" for hip in ("", "hip/") for compiler in ("hcc", "nvcc")]
HEADERS = {
    **{folder + name: f"hip/{name}" for folder in ("", *_DETAILS) for name in _PUBLIC_HEADERS},
    **{folder + name: f"hip/{name}" for folder in _DETAILS for name in _ALSO_PUBLIC},
    **{folder + name: "hip/hip_runtime.h" for folder in _DETAILS for name in _PARTS_OF_THE_RUNTIME},
    "hip_hcc.h": "hip/hip_ext.h",
    "hip/hip_hcc.h": "hip/hip_ext.h",
}

# Which argument is the symbol.
SYMBOL_ARGUMENTS = {
    "hipMemcpyToSymbol": 0,
    "hipMemcpyToSymbolAsync": 0,
    "hipMemcpyFromSymbol": 1,
    "hipMemcpyFromSymbolAsync": 1,
    "hipGetSymbolAddress": 1,
    "hipGetSymbolSize": 1,
}

HCC_HEADERS = (
    *("hc.hpp", "hc_am.hpp", "hc_defines.h", "hc_math.hpp", "hc_printf.hpp"),
    *("amp.h", "hcc.h", "hip/hcc.h"),
)
INSTEAD_OF_HCC = "use HIP's own API, or delete the code"

_HC_NAMESPACE = ForPerson("hc:: went with hcc", INSTEAD_OF_HCC)


def _gone(when: str, advice: str, *names: str) -> dict[str, ForPerson]:
    return {name: ForPerson(f"{name} {when}", advice) for name in names}


# Each key is a run of tokens.
FOR_PERSON = {
    "hc ::": _HC_NAMESPACE,
    "namespace hc": _HC_NAMESPACE,
    **_gone("went with hcc", INSTEAD_OF_HCC, "hipHccGetAccelerator", "hipHccGetAcceleratorView"),
    **_gone("went with hcc", "name the type in a string", "hiprtcGetTypeName"),
    **_gone(
        "is gone in HIP 6",
        "read the device's properties",
        *(f"hipDeviceAttribute{n}" for n in ("Name", "Uuid", "Arch", "GcnArch", "GcnArchName")),
    ),
    **_gone(
        "is gone",
        "trace with ROCm's profiling tools",
        *(f"hip{v}{n}Callback" for v in ("Register", "Remove") for n in ("Api", "Activity")),
    ),
    **_gone(
        "is gone in HIP 7",
        "read warpSize in the kernel, where it is no constant",
        *("__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"),
    ),
}
