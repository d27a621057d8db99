"""Decides whether a directive applies on a platform."""

from typing import NamedTuple

from hit.scan.directives import Directive


class Traits(NamedTuple):
    """What a platform answers to in the exclusion sections."""

    names: set[str]
    runtime: str
    compiler: str


# The CPU device compiles as `amd` does, so what can't be built there can't be built for it.
TRAITS = {
    "amd": Traits({"all", "amd"}, "rocclr", "clang"),
    "cpu": Traits({"all", "amd", "cpu"}, "rocclr", "clang"),
    "nvidia": Traits({"all", "nvidia"}, "cuda", "nvcc"),
}


def exclusion(directive: Directive, platform: str) -> str:
    """The sections that exclude the directive, or "" if it applies."""
    traits = TRAITS[platform]
    matching = []
    if directive.choices("EXCLUDE_HIP_PLATFORM") & traits.names:
        matching = ["EXCLUDE_HIP_PLATFORM"]
    elif "shared" in directive.choices("EXCLUDE_HIP_LIB_TYPE"):
        matching = ["EXCLUDE_HIP_LIB_TYPE"]
    else:
        ours = {"EXCLUDE_HIP_RUNTIME": traits.runtime, "EXCLUDE_HIP_COMPILER": traits.compiler}
        given = [section for section in ours if directive.choices(section)]
        if all(ours[section] in directive.choices(section) for section in given):
            matching = given
    return " ".join(" ".join([section, *directive.values(section)]) for section in matching)
