"""scripts/packages.sh, on made-up machines whose apt-get only pretends."""

import shutil
import subprocess
import sys

import pytest
from conftest import ROOT, Tree
from rocm_layouts import link, path_without_hip

SYSTEMS = {
    "debian": "ID=debian\n",
    "ubuntu": "ID=ubuntu\nID_LIKE=debian\n",
    "mint": 'ID=linuxmint\nID_LIKE="ubuntu debian"\n',
    "fedora": 'ID=fedora\nNAME="Not debian"\n',
}
# A package is a folder in archive/, and installing it copies that over the machine.
APT_GET = """#!/bin/sh
cd "$HIT_SYSTEM_ROOT"
case " $* " in *" update "*) exit ;; esac
names=$(echo "$*" | sed 's/.* install //')
for name in $names; do [ -d "archive/$name" ] || exit 100; done
case " $* " in *" -qs "*) exit ;; esac
for name in $names; do cp -a "archive/$name/." .; done
echo "$names" >>installed
"""
POLICY = """#!/bin/sh
echo ' *** 7.2.4-1~exp1 100'
echo '          1 http://mirror.invalid/debian experimental/main amd64 Packages'
"""
LLVM = "usr/lib/llvm-40"
HIDDEN = ("apt", "sudo", "llvm-config", "nvidia", "python3", "ninja")


class Host(Tree):
    """It lacks HIP, Python and Ninja, which its archive offers. We are its root."""

    def __init__(self, root, programs):
        super().__init__(root)
        self.path = f"{root / 'usr/bin'}:{programs}"
        self.write("etc/os-release", SYSTEMS["debian"])
        self.program("usr/bin/apt-get", APT_GET)
        self.program("usr/bin/c++", "#!/bin/sh")  # It finds every header.
        self.program("usr/bin/id", "#!/bin/sh\necho 0")
        self.program("archive/ninja-build/usr/bin/ninja", "#!/bin/sh")
        self.program("archive/python3/usr/bin/python3", f'#!/bin/sh\nexec {sys.executable} "$@"')
        self.add_hip("archive/hipcc/usr", LLVM)
        self.write(f"archive/hipcc/{LLVM}/lib/clang/40/lib/linux/libclang_rt.asan.a", "")
        self.write(f"archive/llvm-40-dev/{LLVM}/include/llvm/IR/Module.h", "")
        self.write(f"archive/llvm-40-tools/{LLVM}/bin/FileCheck", "")

    def program(self, name, text):
        self.write(name, text).chmod(0o755)

    def add_hip(self, prefix, llvm):
        self.program(f"{prefix}/bin/hipcc", f"#!/bin/sh\necho '{self / llvm}/lib/clang/40'")
        self.write(f"{prefix}/include/hip/hip_runtime.h", "")

    def call(self, *arguments, **variables):
        places = {"HIT_SYSTEM_ROOT": self.root, "HOME": self.root, "PATH": self.path}
        return subprocess.run(
            ["sh", ROOT / "scripts/packages.sh", *arguments],
            env=places | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )

    def install(self, *needs, **variables):
        done = self.call("install", *needs, **variables)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    @property
    def rounds(self):
        log = self / "installed"
        return log.read_text().splitlines() if log.exists() else []


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return path_without_hip(tmp_path_factory.mktemp("path"), *HIDDEN)


@pytest.fixture
def host(tmp_path, programs):
    return Host(tmp_path.resolve() / "a host", programs)


@pytest.mark.parametrize("system", ["debian", "ubuntu", "mint"])
def test_each_round_installs_what_the_last_one_showed(host, system):
    host.write("etc/os-release", SYSTEMS[system])
    assert "please" not in host.install("check")
    assert host.rounds == ["ninja-build python3", "hipcc", "llvm-40-dev"]
    assert host.install("check") == ""


def test_a_gpu_host_gets_no_llvm_library(host):
    host.write("dev/kfd", "")
    host.install("check")
    assert host.rounds == ["ninja-build python3", "hipcc"]


def test_the_cpu_devices_tests_get_filecheck_even_on_a_gpu_host(host):
    host.write("dev/kfd", "")
    host.install("test-cpu")
    assert host.rounds[-1] == "llvm-40-dev llvm-40-tools"


def test_llvm_comes_from_the_suite_of_hipcc_if_no_other_has_it(host):
    host.program("usr/bin/apt-cache", POLICY)
    package = host / "archive/llvm-40-dev"
    link(package / "experimental", package.rename(host / "elsewhere"))
    host.program("usr/bin/apt-get", APT_GET.replace('-d "archive/$name"', "$name != llvm-40-dev"))
    assert "please" not in host.install("cpu")
    assert host.rounds[-1] == "llvm-40-dev/experimental"


@pytest.mark.parametrize("folder", ["opt/rocm", "opt/rocm-6.4.1", "opt/rocm/core-7.10"])
def test_amds_rocm_gets_no_other_hip_beside_it(host, folder):
    host.write(f"{folder}/lib/libamdhip64.so", "")
    assert f"the ROCm in {host / folder} has no hipcc" in host.install("cpu")
    host.add_hip(folder, f"{folder}/lib/llvm")
    assert "rocm-llvm-dev" in host.install("cpu")
    host.write(f"{folder}/lib/llvm/include/llvm/IR/Module.h", "")
    assert host.install("cpu") == ""
    assert host.rounds == ["ninja-build python3"]


def test_a_variable_or_wheels_without_hipcc_get_no_other_hip_either(host):
    assert "ROCM_PATH is /nowhere" in host.install("amd", ROCM_PATH="/nowhere")
    host.program("usr/bin/rocm-sdk", "#!/bin/sh")
    assert "rocm[devel]" in host.install("amd")
    assert host.rounds == ["ninja-build python3"]


def test_the_wheels_get_the_first_llvm_that_is_new_enough(host):
    host.add_hip("wheel", "wheel/lib/llvm")
    host.write("wheel/share/therock/manifest", "")
    (host / "archive/llvm-40-dev").rename(host / "archive/llvm-42-dev")
    host.write("archive/llvm-42-dev/usr/lib/llvm-42/include/llvm/IR/Module.h", "")
    host.program("archive/llvm-42-dev/usr/lib/llvm-42/bin/llvm-config", "#!/bin/sh")
    link(host / "archive/llvm-42-dev/usr/bin/llvm-config-42", "../lib/llvm-42/bin/llvm-config")
    assert "please" not in host.install("cpu", ROCM_PATH=host / "wheel")
    assert host.rounds == ["ninja-build python3", "llvm-42-dev"]


def test_what_apt_lacks_is_named_and_stops_nothing_else(host):
    shutil.rmtree(host / "archive/hipcc")
    shutil.rmtree(host / "archive/ninja-build")
    said = host.install("cpu")
    assert "Ubuntu has one from 24.04" in said and "calls: hipcc ninja-build\n" in said
    assert host.rounds == ["python3"]


def test_other_systems_and_users_without_sudo_are_only_told(host):
    host.write("etc/os-release", SYSTEMS["fedora"])
    told = "hit: please install what Debian calls: ninja-build python3\n"
    assert host.install("cpu") == told
    host.write("etc/os-release", SYSTEMS["ubuntu"])
    host.program("usr/bin/id", "#!/bin/sh\necho 1000")
    host.program("usr/bin/sudo", "#!/bin/sh\nexit 1")
    assert (host.install("cpu"), host.rounds) == (told, [])
    host.program("usr/bin/sudo", '#!/bin/sh\nshift\nexec "$@"')
    assert "please" not in host.install("cpu")


def test_an_unknown_need_is_refused(host):
    done = host.call("install", "chek")
    assert (done.returncode, host.rounds) == (2, []) and "unknown need 'chek'" in done.stderr
