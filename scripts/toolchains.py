#!/usr/bin/env python3
"""Runs a command on this checkout under each HIP, in Debian roots that are made once and kept."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
_PLACE_IN_ROOT = "hit"
_USUAL_COMMAND = "make check && make test-cpu"
# A root stands for a fresh machine, so it gets none of our environment but this.
_PASSED_ON = ("HIT_ARGS", "TERM", "http_proxy", "https_proxy", "no_proxy")
_ENVIRONMENT = {
    "HOME": "/root",
    "PATH": "/usr/local/bin:/usr/bin:/usr/sbin",
    "LANG": "C.UTF-8",
    "DEBIAN_FRONTEND": "noninteractive",
    "HIT_PLATFORM": "cpu",
    "HIT_CPU_DEVICES": "2",
}
# Mounts and processes end with their namespaces, however the command ends.
_ISOLATED = ["unshare", "--mount", "--pid", "--fork", "--kill-child"]
_ENTER = """
root=$1; shift
mount -t proc proc "$root/proc" &&
mount --rbind /dev "$root/dev" &&
mount --rbind /sys "$root/sys" &&
chroot "$root" "$@"
"""


@dataclass(frozen=True)
class Source:
    """Where Debian has one version of HIP."""

    suite: str
    hipcc_from: str = ""
    """The suite to take hipcc from, if `make check` wouldn't install the right one itself."""


SOURCES = {
    "5.2": Source("bookworm"),
    "5.7": Source("trixie"),
    "6.4": Source("forky"),
    "7.2": Source("sid", hipcc_from="experimental"),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("versions", nargs="*", metavar="HIP", help=f"of {', '.join(SOURCES)}")
    parser.add_argument("--run", default="", help=f"a shell command, in place of {_USUAL_COMMAND}")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser.add_argument("--roots", type=Path, default=cache / "hit-roots", help="where they lie")
    arguments = parser.parse_args()
    if unknown := [version for version in arguments.versions if version not in SOURCES]:
        parser.error(f"no root has HIP {unknown[0]}; choose from {', '.join(SOURCES)}")
    if os.geteuid() != 0:
        parser.error("only root can make and enter a Debian root: use sudo")

    outcomes = {}
    for version in arguments.versions or SOURCES:
        print(f"toolchains: HIP {version}", flush=True)
        start = time.monotonic()
        failure = check(version, arguments.roots.resolve() / version, arguments.run)
        outcomes[version] = failure, time.monotonic() - start
    for version, (failure, seconds) in outcomes.items():
        print(f"toolchains: HIP {version}: {failure or 'passed'} ({seconds:.0f} s)")
    return 1 if any(failure for failure, _ in outcomes.values()) else 0


def check(version: str, root: Path, command: str) -> str:
    """Returns what went wrong, if anything did."""
    try:
        if not root.is_dir():
            make_root(SOURCES[version], root)
        copy_checkout(root / _PLACE_IN_ROOT)
    except (subprocess.CalledProcessError, OSError) as error:
        return f"failed to make {root}: {error}"
    status = run_in(root, f"cd /{_PLACE_IN_ROOT} && {command or _USUAL_COMMAND}").returncode
    header = root / "usr/include/hip/hip_version.h"
    text = header.read_text() if header.is_file() else ""
    found = ".".join(re.findall(r"define HIP_VERSION_(?:MAJOR|MINOR) +(\d+)", text))
    if status != 0:
        return f"failed with status {status}, in {root}"
    # Debian's testing and unstable suites move on.
    return "" if found == version else f"failed: {root} has HIP {found or 'not installed'}"


def make_root(source: Source, root: Path) -> None:
    """It gets only make, so that the set-up of a fresh machine is tested too."""
    draft = root.with_name(f"{root.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    # An older debootstrap has no script by a newer suite's name, and they are all sid's.
    place = [source.suite, str(draft), os.environ.get("DEBIAN_MIRROR", "")]
    bootstrap = ["debootstrap", "--variant=minbase", "--include=make", *place, "sid"]
    subprocess.run([*_ISOLATED, *bootstrap], check=True, stdout=subprocess.DEVNULL)

    # The root reaches the mirror as this machine does.
    keys = ["Acquire::Check-Valid-Until", "Acquire::http", "Acquire::https"]
    if shutil.which("apt-config"):
        settings = subprocess.check_output(["apt-config", "dump", *keys])
        (draft / "etc/apt/apt.conf.d/90host").write_bytes(settings)
    (draft / "etc/dpkg/dpkg.cfg.d/no-sync").write_text("force-unsafe-io\n")
    # Packages must start no daemons.
    (draft / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
    (draft / "usr/sbin/policy-rc.d").chmod(0o755)

    if source.hipcc_from:
        sources = draft / "etc/apt/sources.list"
        line = sources.read_text()
        sources.write_text(line + line.replace(f" {source.suite} ", f" {source.hipcc_from} "))
        install = f"apt-get -qy --no-install-recommends -t {source.hipcc_from} install hipcc"
        run_in(draft, f"apt-get -q update && {install}").check_returncode()
    draft.rename(root)


def copy_checkout(copy: Path) -> None:
    """Replaces all but the build folder, so that nothing in a root writes to the checkout."""
    listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    # Under sudo, the checkout belongs to someone else.
    names = subprocess.check_output(["git", "-c", "safe.directory=*", *listing], cwd=CHECKOUT)
    for entry in copy.glob("*"):
        if entry.name != "build":
            subprocess.run(["rm", "-rf", "--", entry], check=True)
    for name in map(os.fsdecode, names.split(b"\0")):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(CHECKOUT / name, copy / name)


def run_in(root: Path, command: str) -> "subprocess.CompletedProcess[bytes]":
    for name in ("etc/resolv.conf", "etc/hosts"):
        shutil.copyfile(Path("/", name), root / name)
    passed_on = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    enter = [*_ISOLATED, "sh", "-c", _ENTER, "sh", str(root), "sh", "-c", command]
    return subprocess.run(enter, env={**_ENVIRONMENT, **passed_on}, stdin=subprocess.DEVNULL)


if __name__ == "__main__":
    sys.exit(main())
