"""Sharing devices, on a CPU device that presents several."""

import shutil
import subprocess

TWO = {"HIT_CPU_DEVICES": "2"}
# Fails if another test holds one of its devices.
CLAIMS = """
    for d in $(echo $HIP_VISIBLE_DEVICES | tr , ' '); do
        mkdir held$d || exit 1; mine="$mine held$d"
    done
    sleep 0.3; rmdir $mine; echo "on $HIP_VISIBLE_DEVICES PASSED"
"""


def masks(outcome):
    return {
        name: test["output"].split()[1] for name, test in outcome.tests.items() if test["output"]
    }


def test_each_device_runs_one_test_at_a_time_under_hit_and_ctest(hit, tree):
    tree.script(
        "a", CLAIMS, *(f"TEST: %t {n}" for n in range(4)), "TEST: %t b GPUS 2", "TEST: %t c GPUS 3"
    )
    outcome = hit.run(tree, "-j1", env=TWO)
    assert outcome.status == 0
    assert set(masks(outcome).values()) == {"0", "1", "0,1"}
    assert outcome.verdicts["ac"] == "skipped"
    assert "2 x hit CPU device" in outcome.stdout
    assert subprocess.run(["ctest", "-j8"], cwd=hit.build).returncode == 0


def test_devices_are_chosen_within_the_inherited_mask(hit, tree):
    tree.script("a", CLAIMS, *(f"TEST: %t {n}" for n in range(4)))
    masked = {"HIT_CPU_DEVICES": "4", "HIP_VISIBLE_DEVICES": "3,1"}
    assert set(masks(hit.run(tree, env=masked)).values()) == {"3", "1"}
    assert set(masks(hit.run(tree, "--devices", "1", env=masked)).values()) == {"1"}
    assert set(masks(hit.run(tree, "--gpus-per-test", "2", env=masked)).values()) == {"3,1"}
    assert hit.run(tree, "--devices", "2", env=masked).status == 2


def test_only_the_inherited_mask_variable_is_set(hit, tree):
    tree.script("a", 'echo "[$HIP_VISIBLE_DEVICES|$ROCR_VISIBLE_DEVICES] PASSED"')
    outcome = hit.run(tree, env={**TWO, "ROCR_VISIBLE_DEVICES": "1"})
    assert outcome.tests["a"]["output"] == "[|1] PASSED\n"


def test_a_test_that_fails_only_while_sharing_is_flaky(hit, tree):
    # Whichever claims the device first waits until the other has failed to.
    script = """
        mkdir held || { touch clashed; exit 1; }
        until test -f clashed; do sleep 0.05; done
        rmdir held; echo PASSED
    """
    tree.script("a", script, "TEST: %t 1", "TEST: %t 2")
    tree.script("b", "exit 1")
    outcome = hit.run(tree, "--jobs-per-gpu", "3", "--timeout", "30")
    assert sorted(outcome.verdicts.values()) == ["failed", "flaky", "passed"]
    assert outcome.verdicts["b"] == "failed"


def test_an_exclusive_test_shares_with_none(hit, tree):
    tree.script("a", CLAIMS, *(f"TEST: %t {n} EXCLUSIVE" for n in range(3)))
    outcome = hit.run(tree, "--jobs-per-gpu", "4")
    assert set(outcome.verdicts.values()) == {"passed"}


def test_repeated_timeouts_stop_the_run_only_if_the_device_is_gone(hit, tree, cpu_prefix):
    prefix = shutil.copytree(cpu_prefix, hit.folder / "device", symlinks=True)
    hangs = 'test -z "$BREAK" || : > "$HIP_PATH/lib/libamdhip64.so"; sleep 60'
    tree.script("a", hangs, *(f"TEST: %t {n} TIMEOUT 0.3" for n in range(4)))
    outcome = hit.run(tree, "-j1", env={"HIT_CPU_PREFIX": str(prefix)})
    assert (outcome.status, len(outcome.tests)) == (1, 4)
    assert "still answers" in outcome.stdout

    outcome = hit.run(tree, "-j1", env={"HIT_CPU_PREFIX": str(prefix), "BREAK": "1"})
    assert (outcome.status, len(outcome.report["not_run"])) == (2, 1)
    assert "no longer answers" in outcome.stdout


def test_the_debugger_keeps_to_the_chosen_devices(hit, tree):
    tree.script("a", "true")
    debugger = "sh -c 'echo mask $HIP_VISIBLE_DEVICES'"
    env = {"HIT_CPU_DEVICES": "3", "HIP_VISIBLE_DEVICES": "0,2", "HIT_DEBUGGER": debugger}
    assert "mask 2\n" in hit.run(tree, "--debug", "--devices", "1", env=env).stdout
