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

FUNCTIONS = {
    "hipMallocHost": Rename("hipHostMalloc", "is deprecated"),
    "hipHostAlloc": Rename("hipHostMalloc", "is deprecated"),
    "hipFreeHost": Rename("hipHostFree", "is deprecated"),
    "hipHccModuleLaunchKernel": Rename("hipExtModuleLaunchKernel", "is deprecated"),
    **{
        f"hipHostAlloc{flag}": Rename(f"hipHostMalloc{flag}", "is an old name")
        for flag in ("Default", "Portable", "Mapped", "WriteCombined")
    },
}

_SWITCHES_OFF = "is gone in HIP 6, which silently switches such code off"
PLATFORM_MACROS = {
    "__HIP_PLATFORM_HCC__": Rename("__HIP_PLATFORM_AMD__", _SWITCHES_OFF),
    "__HIP_PLATFORM_NVCC__": Rename("__HIP_PLATFORM_NVIDIA__", _SWITCHES_OFF),
    "__HCC_ACCELERATOR__": Rename(
        "__HIP_DEVICE_COMPILE__",
        "went with hcc",
        "__HIP_DEVICE_COMPILE__ is true on NVIDIA too, as __HCC_ACCELERATOR__ was not",
    ),
}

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
HEADERS = {
    **{
        folder + name: f"hip/{name}"
        for folder in ("", "hcc_detail/", "hip/hcc_detail/")
        for name in _PUBLIC_HEADERS
    },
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
_HC_ATTRIBUTE = ForPerson("[[hc]] went with hcc", "mark the function __device__")
_ARCHITECTURE = ForPerson("gcnArch is gone in HIP 6", "read gcnArchName, which is a string")
_MEMORY_TYPE = ForPerson(
    ".memoryType of pointer attributes is gone in HIP 6", "read .type, which is numbered anew"
)

# Each key is a run of tokens.
FOR_PERSON = {
    "hc ::": _HC_NAMESPACE,
    "namespace hc": _HC_NAMESPACE,
    "[ [ hc": _HC_ATTRIBUTE,
    "cpu , hc ] ]": _HC_ATTRIBUTE,
    "__attribute__ ( ( hc": _HC_ATTRIBUTE,
    **{
        name: ForPerson(f"{name} went with hcc", INSTEAD_OF_HCC)
        for name in ("hipHccGetAccelerator", "hipHccGetAcceleratorView")
    },
    **{
        name: ForPerson(
            f"{name} went with hcc, and is never defined",
            "test __HIP_PLATFORM_AMD__, or drop the condition",
        )
        for name in ("__HCC__", "__hcc_workweek__", "__KALMAR_ACCELERATOR__")
    },
    ". gcnArch": _ARCHITECTURE,
    "-> gcnArch": _ARCHITECTURE,
    ". memoryType": _MEMORY_TYPE,
    "-> memoryType": _MEMORY_TYPE,
    "texture <": ForPerson(
        "texture<> references are gone in CUDA 12",
        "use a texture object, from hipCreateTextureObject",
    ),
    **{
        f"{vote} (": ForPerson(f"{vote} is gone in CUDA 13", f"on NVIDIA, call {vote}_sync")
        for vote in ("__any", "__all", "__ballot")
    },
}
