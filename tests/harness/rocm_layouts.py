"""rocm_layouts.py LAYOUT FOLDER: lays the installed HIP out as AMD's packages or wheels would.

Prints the variables under which hit finds that copy. hipcc and clang are real copies, since each
finds its other parts from its own path.
"""

import os
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from hit.platforms.installation import find_installation

LLVM_TOOLS = ("lld", "ld.lld", "clang-offload-bundler", "llvm-link", "llvm-objcopy", "opt", "llc")
TRAMPOLINE = """#!{python}
import os, sys
program = {root!r} + "/bin/" + os.path.basename(sys.argv[0])
os.execv(program, [program, *sys.argv[1:]])
"""
STATIC_LLVM_CONFIG = """#!/bin/sh
[ "$1" != --link-shared ] && exec {llvm}/bin/llvm-config "$@"
"""


def link(path, target):
    assert path.parent.resolve() == path.parent, "it would be written outside the copy"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def copy_rocm(root, llvm_folder, bitcode_folder, library_name="libamdhip64.so"):
    """Like rocm-llvm, its LLVM has no headers and no llvm-config."""
    hip = find_installation()
    (root / "bin").mkdir(parents=True)
    for program in [*hip.hipcc.parent.glob("hipc[co]*"), *hip.hipcc.parent.glob("hipvars.pm")]:
        shutil.copy(program, root / "bin")
    shutil.copytree(hip.root / "include/hip", root / "include/hip")
    for version_file in ("share/hip/version", "bin/.hipVersion"):
        if (hip.root / version_file).exists():
            link(root / version_file, hip.root / version_file)
    runtime = (hip.library_folder / "libamdhip64.so").resolve()
    link(root / "lib" / ".".join(runtime.name.split(".")[:3]), runtime)
    if library_name:
        link(root / "lib" / library_name, runtime)

    llvm, major = root / llvm_folder, hip.llvm.major
    for tool in LLVM_TOOLS:
        link(llvm / "bin" / tool, hip.llvm.prefix / "bin" / tool)
    shutil.copy(hip.llvm.clang, llvm / "bin/clang")
    for name in ("clang++", f"clang-{major}", f"clang++-{major}"):
        link(llvm / "bin" / name, "clang")
    for library in hip.llvm.prefix.glob("lib/lib*.so.*"):
        link(llvm / "lib" / library.name, library)
    for resources in hip.llvm.prefix.glob("lib/clang/*"):
        # The bitcode may go into lib/, which as a link would lead into the original.
        for part in [resources / "include", *resources.glob("lib/*linux*")]:
            link(llvm / part.relative_to(hip.llvm.prefix), part)
    places = ("lib/clang/*/**/amdgcn/bitcode", "../*/amdgcn/bitcode", "../../amdgcn/bitcode")
    bitcode = next(path for each in places for path in hip.llvm.prefix.glob(each))
    link(root / bitcode_folder.format(major=major), bitcode.resolve())


def rocm_5(folder):
    """Found in /opt, with no default among the versions."""
    copy_rocm(folder / "opt/rocm-5.10.0", "llvm", "amdgcn/bitcode")
    (folder / "opt/rocm-5.9.0/lib/left-over").mkdir(parents=True)
    link(folder / "opt/rocm-5.9.0/bin/hipcc", "/bin/false")
    return {"PATH": path_without_hip(folder), "HIT_SYSTEM_ROOT": str(folder)}


def rocm_6(folder):
    """Found on PATH, through the links of update-alternatives. Its LLVM has only archives."""
    root = folder / "opt/rocm-6.4.1"
    copy_rocm(root, "lib/llvm", "lib/llvm/lib/clang/{major}/lib/amdgcn/bitcode")
    config = root / "lib/llvm/bin/llvm-config"
    config.write_text(STATIC_LLVM_CONFIG.format(llvm=find_installation().llvm.prefix))
    config.chmod(0o755)
    link(root / "llvm", "lib/llvm")
    link(folder / "etc/alternatives/rocm", root)
    link(folder / "opt/rocm", folder / "etc/alternatives/rocm")
    link(folder / "etc/alternatives/hipcc", folder / "opt/rocm/bin/hipcc")
    link(folder / "usr/bin/hipcc", folder / "etc/alternatives/hipcc")
    return {"PATH": f"{folder / 'usr/bin'}:{os.environ['PATH']}"}


def wheels(folder):
    """The core wheel alone, whose libraries have only their versioned names."""
    root = folder / "venv/lib/python3/site-packages/_rocm_sdk_core"
    copy_rocm(root, "lib/llvm", "lib/llvm/amdgcn/bitcode", library_name=None)
    (root / "share/therock").mkdir(parents=True)
    (folder / "venv/bin").mkdir()
    for name in ("hipcc", "hipconfig"):
        script = folder / "venv/bin" / name
        script.write_text(TRAMPOLINE.format(python=sys.executable, root=str(root)))
        script.chmod(0o755)
    return {"PATH": f"{folder / 'venv/bin'}:{os.environ['PATH']}"}


def path_without_hip(folder, *other_prefixes):
    """A PATH with every program but HIP's, and those whose names start with these."""
    programs = folder / "programs"
    programs.mkdir(parents=True)
    for place in filter(os.path.isdir, os.get_exec_path()):
        for name in os.listdir(place):
            is_hidden = name.startswith(("hip", "rocm", *other_prefixes))
            if not is_hidden and not os.path.lexists(programs / name):
                (programs / name).symlink_to(Path(place, name))
    return str(programs)


LAYOUTS = {layout.__name__: layout for layout in (rocm_5, rocm_6, wheels)}

if __name__ == "__main__":
    for name, value in LAYOUTS[sys.argv[1]](Path(sys.argv[2]).resolve()).items():
        print(f"{name}={value}")
