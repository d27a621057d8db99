"""A real Slurm cluster of one node on loopback, with its own key, ports and folders."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

DAEMON_PATH = f"{os.environ['PATH']}:/usr/sbin"
PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch")

CONFIGURATION = """
ClusterName=hit
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
MessageTimeout=60
KillWait=5
ReturnToService=2
NodeName=node1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=node1 Default=YES
PartitionName=closed Nodes=node1 State=DOWN
"""


def missing_programs():
    return [name for name in PROGRAMS if not shutil.which(name, path=DAEMON_PATH)]


def eventually(condition, what, seconds=180):
    """Returns the condition's first true value. The limit only keeps a fault from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)
    return value


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        ours = {k: v for k, v in os.environ.items() if not k.startswith(("SLURM_", "SBATCH_"))}
        self.environment = {**ours, "SLURM_CONF": str(folder / "slurm.conf")}

    def __call__(self, *command):
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        return done.stdout

    def active_jobs(self):
        return self("squeue", "--noheader", "--array", "--format=%i").split()

    def cancel_all(self):
        self("scancel", "--me")
        eventually(lambda: not self.active_jobs(), "the jobs to end")

    @contextmanager
    def daemon(self, name, *arguments, is_ready):
        command = [shutil.which(name, path=DAEMON_PATH), *map(str, arguments)]
        log = self.folder / f"{name}.log"
        with log.open("w") as file:
            process = subprocess.Popen(command, env=self.environment, stdout=file, stderr=file)
        try:
            eventually(lambda: process.poll() is not None or is_ready(), f"{name}; see {log}")
            assert process.poll() is None, log.read_text()
            yield
        finally:
            process.kill()  # Its state is thrown away, so it need not save it.
            process.wait()


@contextmanager
def running_cluster():
    with ExitStack() as stack:
        # Not under pytest's folder: a socket's path is short, and munged wants it open to all.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp")))
        folder.chmod(0o755)
        settings = CONFIGURATION.format(folder=folder, ports=_free_ports(), user=getpass.getuser())
        (folder / "slurm.conf").write_text(settings)
        (folder / "state").mkdir()
        (folder / "spool").mkdir()
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))

        cluster = Cluster(folder)
        munge_files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        munge = ["munged", "--foreground", f"--socket={folder}/munge.socket", *munge_files]
        for command, is_ready in (
            ([*munge, "--origin=127.0.0.1"], (folder / "munge.pid").exists),
            (["slurmctld", "-D"], lambda: " UP" in cluster("scontrol", "ping")),
            (["slurmd", "-D", "-N", "node1"], lambda: "idle\n" in cluster("sinfo", "-ho", "%T")),
        ):
            stack.enter_context(cluster.daemon(*command, is_ready=is_ready))
        stack.callback(cluster.cancel_all)
        yield cluster


def _free_ports():
    with socket.socket() as first, socket.socket() as second:
        for each in (first, second):
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in (first, second)]
