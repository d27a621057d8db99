"""Where the project's C++ and CMake files lie."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CMAKE = ROOT / "cmake"
CPU_DEVICE = ROOT / "cpu"
LAUNCHER = ROOT / "launcher"
PRECOMPILE = ROOT / "precompile"
COMMON = ROOT / "tests" / "common"
COMPAT = COMMON / "compat"
NVIDIA_BRIDGE = COMMON / "nvidia"
