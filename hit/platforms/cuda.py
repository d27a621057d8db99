"""Finds the CUDA toolkit, and asks its nvcc where the rest of it lies."""

import json
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from hit.errors import HitError
from hit.platforms.cache import cached, identity_of
from hit.processes import output_of


@dataclass(frozen=True)
class Cuda:
    """An installed CUDA toolkit, in NVIDIA's layout, conda's or Debian's."""

    root: Path
    """Holds bin/nvcc."""
    version: str
    architectures: list[int]
    """Those that nvcc can compile for."""
    include_folders: list[Path]
    library_folder: Path

    @property
    def nvcc(self) -> Path:
        return self.root / "bin/nvcc"


def find_cuda() -> Cuda:
    # nvcc finds its own parts only when it is called by its real path.
    root = _find_nvcc().resolve().parent.parent
    banner, architectures, settings = _answers_of(root / "bin/nvcc")
    version = re.search(r"release (\d+\.\d+)", banner)
    if not version:
        raise HitError(f"{root / 'bin/nvcc'} does not work: {banner}")
    includes = _folders_in(settings, "(?:SYSTEM_)?INCLUDES")
    # /usr/include on the include path would upset the C++ library's #include_next.
    includes = [each for each in includes if each != Path("/usr/include")]
    libraries = [*_folders_in(settings, "LIBRARIES"), root / "lib"]
    return Cuda(
        root,
        version[1],
        sorted(map(int, re.findall(r"compute_(\d+)", architectures))),
        includes,
        next((each for each in libraries if any(each.glob("libcudart.so*"))), root / "lib64"),
    )


def _find_nvcc() -> Path:
    for variable in ("CUDA_PATH", "CUDA_HOME"):
        if value := os.environ.get(variable):
            if not Path(value, "bin/nvcc").is_file():
                raise HitError(
                    f"{variable} is {value}, which has no bin/nvcc", "correct or unset it"
                )
            return Path(value, "bin/nvcc")
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc:
        raise HitError(
            "nvcc was not found", "install CUDA 12 or 13, or set CUDA_PATH to its prefix"
        )
    return Path(nvcc)


def _answers_of(nvcc: Path) -> list[str]:
    def make(folder: Path) -> None:
        answers = []
        for question in ("--version", "--list-gpu-arch", f"--dryrun -E -x cu {os.devnull}"):
            works, answer = output_of([nvcc, *question.split()])
            if not works:
                raise HitError(f"{nvcc} does not work: {answer}")
            answers.append(answer)
        (folder / "answers.json").write_text(json.dumps(answers))

    folder = cached("nvcc-answers", [identity_of(nvcc)], make)
    answers: list[str] = json.loads((folder / "answers.json").read_text())
    return answers


def _folders_in(settings: str, variable: str) -> list[Path]:
    """A dry run shows nvcc's settings, as in `#$ INCLUDES="-I/a" "-isystem" "/b"`."""
    words = shlex.split(" ".join(re.findall(rf"^#\$ {variable}=(.*)", settings, re.MULTILINE)))
    folders = (re.sub(r"^-(?:I|L|isystem)", "", word) for word in words)
    return [Path(folder).resolve() for folder in folders if folder.startswith("/")]
