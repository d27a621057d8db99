"""What a user sees when the CPU device meets a HIP that is newer than it knows."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT


@pytest.fixture
def future_hip(cpu_prefix, tmp_path):
    """The installed HIP with a copy of its headers, which call themselves version 9.1."""
    prefix = tmp_path / "future"
    shutil.copytree(cpu_prefix / "include/hip", prefix / "include/hip")
    header = prefix / "include/hip/hip_version.h"
    text = re.sub(r"(define HIP_VERSION_MAJOR) \d+", r"\1 9", header.read_text())
    header.write_text(re.sub(r"(define HIP_VERSION_MINOR) \d+", r"\1 1", text))
    command = shlex.join([shutil.which("hipcc"), f"-I{prefix}/include"])
    (prefix / "bin").mkdir()
    (prefix / "bin/hipcc").write_text(f'#!/bin/sh\nunset HIP_PATH ROCM_PATH\nexec {command} "$@"\n')
    (prefix / "bin/hipcc").chmod(0o755)
    return prefix


def test_a_newer_hip_is_tried_with_a_note_in_each_run(hit, tree, cpu_prefix, future_hip, tmp_path):
    build, hipcc = tmp_path / "device", f"-DHIT_HIPCC={future_hip}/bin/hipcc"
    subprocess.run(["cmake", "-S", ROOT / "cpu", "-B", build, hipcc], check=True)
    prefix = shutil.copytree(cpu_prefix, tmp_path / "prefix", symlinks=True)
    shutil.copy(build / "notes.txt", prefix / "lib/hit")
    tree.script("quiet", "echo PASSED")
    outcome = hit.run(tree, env={"HIT_CPU_PREFIX": str(prefix)})
    assert outcome.verdicts == {"quiet": "passed"}
    assert re.search(r"HIP 9\.1 with LLVM \d+ is newer than", outcome.stdout + outcome.stderr)


def test_a_hip_that_fails_gets_one_message_and_a_log(hit, tree, future_hip, tmp_path):
    (future_hip / "include/hip/hip_common.h").write_text("#error not what it was\n")
    tree.script("quiet", "echo PASSED")
    variables = {"HIP_PATH": str(future_hip), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    outcome = hit.run(tree, env={**variables, "HIT_CPU_PREFIX": ""})
    assert outcome.status == 2
    *_, error, hint = outcome.stderr.splitlines()
    assert "could not build the CPU device with HIP 9.1" in error
    assert "not what it was" in Path(re.search(r"the log is (\S+);", hint)[1]).read_text()
