"""Opens one test in gdb, as the launcher would have started it."""

import os
import shlex
import shutil
import signal

from hit.errors import HitError
from hit.generate.ctest import TestOptions
from hit.generate.workspace import Workspace
from hit.plan.model import Test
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
    for setting in writer.environment(test):
        name, _, value = setting.partition("=")
        environment[name] = value
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the test would too.
    os.chdir(writer.build_root)
    os.execvpe(debugger[0], [*debugger, "--args", *writer.bare_command(test)], environment)
