"""Opens one test in gdb, as the launcher would have started it."""

import os
import shlex
import shutil
import signal
from typing import NoReturn

from hit.errors import HitError
from hit.generate.jobs import Job
from hit.platforms.machine import Machine
from hit.run.agenda import Agenda
from hit.run.launchers import launcher_in


def debug(jobs: list[Job], agenda: Agenda, machine: Machine) -> NoReturn:
    """The launcher sets up the test's surroundings, and then becomes the debugger."""
    if len(jobs) != 1:
        names = ", ".join(job.name for job in jobs[:5])
        raise HitError(f"--debug takes one test, not {len(jobs)}", f"pick one with -R: {names}")
    debugger = shlex.split(os.environ.get("HIT_DEBUGGER") or "gdb")
    if not shutil.which(debugger[0]):
        raise HitError(
            f"{debugger[0]} was not found", "install it, or name another in HIT_DEBUGGER"
        )
    for option in jobs[0].options:
        if option.startswith("--stdin="):
            # The debugger's own input must stay the terminal.
            os.environ["HIT_STDIN"] = option.removeprefix("--stdin=")
            debugger += ["-ex", """set exec-wrapper sh -c 'exec "$@" <"$HIT_STDIN"' sh"""]
    options = [f"--debugger={word}" for word in (*debugger, "--args")]
    options.append(f"--devices={','.join(str(device.index) for device in machine.devices)}")
    command = [launcher_in(machine.tools), f"--directory={agenda.root}", *jobs[0].words(*options)]
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the test would too.
    os.execv(command[0], command)
