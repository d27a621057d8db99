"""Opens one test in gdb, as the launcher would have started it."""

import os
import shlex
import shutil
import signal

from hit.errors import HitError
from hit.generate.ctest import TestOptions
from hit.generate.workspace import Workspace
from hit.plan.model import Test
from hit.platforms.machine import Machine
from hit.run.build import failure_of


def debug(tests: list[Test], workspace: Workspace, options: TestOptions) -> None:
    """Becomes the debugger. Returns only if the test did not build, to be reported as usual."""
    if len(tests) != 1:
        names = ", ".join(test.name for test in tests[:5])
        raise HitError(f"--debug takes one test, not {len(tests)}", f"pick one with -R: {names}")
    test, writer = tests[0], workspace.test_writer(options)
    if not test.builds or any(failure_of(workspace, build) for build in test.builds):
        return
    debugger = shlex.split(os.environ.get("HIT_DEBUGGER") or "gdb")
    if not shutil.which(debugger[0]):
        raise HitError(
            f"{debugger[0]} was not found", "install it, or name another in HIT_DEBUGGER"
        )
    environment = {**os.environ, **writer.machine.toolchain.environment()}
    environment |= _mask(writer.machine)
    for setting in writer.environment(test):
        name, _, value = setting.partition("=")
        environment[name] = value
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the test would too.
    os.chdir(writer.build_root)
    os.execvpe(debugger[0], [*debugger, "--args", *writer.bare_command(test)], environment)


def _mask(machine: Machine) -> dict[str, str]:
    """Shows only the run's devices, by the rule of launcher/device_mask.cpp."""
    variables = machine.toolchain.mask_variables
    inherited = next((name for name in variables if name in os.environ), None)
    indices = [device.index for device in machine.devices]
    shown = [os.environ[inherited].split(",")[i] if inherited else str(i) for i in indices]
    return {inherited or variables[0]: ",".join(shown)}
