"""Adapts the flags of old directives to the installed nvcc."""

import re
from collections.abc import Collection, Iterator, Sequence

from hit.platforms.toolchain import Adapted

_ARCHITECTURE_FLAGS = {"-gencode", "--generate-code", "-arch", "--gpu-architecture"}
_ARCHITECTURE_FLAGS |= {"-code", "--gpu-code"}
_STANDARD_FLAGS = {"-std", "--std"}
_OLD_STANDARDS = {"c++98", "c++03", "c++11", "c++14"}
# nvcc splits a -D at each comma, which an old directive may count on.
_LIST_OF_MACROS = re.compile(r"(?:\\,|[^,])*(?:,[A-Za-z_]\w*(?:=[^,]*)?)*")
_OPENS_SPAN = re.compile(r",--(?:push-state|whole-archive)")
_ENDS_SPAN = re.compile(r",--(?:pop-state|no-whole-archive)")
_SHELL_SYNTAX = re.compile(r"[ ()&;<>|']")
_NEEDS_CXX17 = re.compile(r"cooperative_groups|^(?:cub|thrust|cuda)/")


def adapt_for_nvcc(
    words: Sequence[str], headers: Collection[str], version: str, architectures: Collection[int]
) -> Adapted:
    is_cuda_13 = int(version.split(".")[0]) >= 13
    needs_cxx17 = is_cuda_13 and any(_NEEDS_CXX17.search(header) for header in headers)
    adapted = Adapted([])
    for flag, value, spelled in _options(words):
        typed = " ".join(spelled)
        named = map(int, re.findall(r"(?:sm|compute)_(\d+)", value))
        if flag in _ARCHITECTURE_FLAGS and any(each not in architectures for each in named):
            adapted.changes.append(f"dropped {typed}: CUDA {version} lacks that architecture")
        elif flag in _STANDARD_FLAGS and value in _OLD_STANDARDS and needs_cxx17:
            adapted.words.append("-std=c++17")
            adapted.changes.append(
                f"{typed} became -std=c++17, which CUDA {version}'s headers need"
            )
        elif flag in _STANDARD_FLAGS and value.startswith("gnu++"):
            adapted.words.append(f"-std=c++{value.removeprefix('gnu++')}")
            adapted.changes.append(f"{typed} became {adapted.words[-1]}")
        elif flag == "-lhiprtc":
            adapted.words.append("-lnvrtc")
            adapted.changes.append("-lhiprtc became -lnvrtc")
        elif flag == "-fgpu-rdc":
            adapted.words.append("-rdc=true")
            adapted.changes.append("-fgpu-rdc became -rdc=true")
        elif typed.startswith("-D") and not _LIST_OF_MACROS.fullmatch(typed):
            adapted.words.append(_with_commas_kept(typed))
            adapted.changes.append(f"{typed} became {adapted.words[-1]}")
        else:
            adapted.words += spelled
    return adapted


def host_words_for_nvcc(words: Sequence[str]) -> list[str]:
    """nvcc knows few of g++'s flags, and no file whose suffix is a version."""
    adapted, is_in_span = [], False
    for word in words:
        folder, _, name = word.rpartition("/")
        # hipcc drops these from a link, and nvcc parts the linker's flags from the files between.
        if word.startswith("-Wl,") or is_in_span:
            adapted.append("-Xlinker=" + _SHELL_SYNTAX.sub(r"\\\g<0>", word.removeprefix("-Wl,")))
            is_in_span |= bool(_OPENS_SPAN.search(word))
            is_in_span &= not _ENDS_SPAN.search(word)
        elif word.startswith("-D"):
            adapted.append(_with_commas_kept(word))
        elif not word.startswith("-") and re.search(r"\.so(?:\.\d+)+$", name):
            adapted += [f"-L{folder or '.'}", f"-l:{name}"]
        else:
            adapted.append(word)
    is_known = all(not word.startswith("-") or word[1:2] in "DLl" for word in adapted)
    return adapted if is_known else ["--forward-unknown-to-host-compiler", *adapted]


def _with_commas_kept(definition: str) -> str:
    return re.sub(r"\\?,", r"\\,", definition)


def _options(words: Sequence[str]) -> Iterator[tuple[str, str, list[str]]]:
    """Yields each flag with its value and its words; nvcc takes `-a=b` and `-a b` alike."""
    remaining = iter(words)
    for word in remaining:
        if word in _ARCHITECTURE_FLAGS | _STANDARD_FLAGS and (value := next(remaining, None)):
            yield word, value, [word, value]
        else:
            flag, _, value = word.partition("=")
            yield flag, value, [word]
