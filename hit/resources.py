"""Where the project's C++ and CMake files lie."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "share" if (_PACKAGE / "share").is_dir() else _PACKAGE.parent
"""A wheel has them inside the package, and a checkout beside it."""
CMAKE = ROOT / "cmake"
CPU_DEVICE = ROOT / "cpu"
LAUNCHER = ROOT / "launcher"
PRECOMPILE = ROOT / "precompile"
COMMON = ROOT / "tests" / "common"
COMPAT = COMMON / "compat"
NVIDIA_BRIDGE = COMMON / "nvidia"
