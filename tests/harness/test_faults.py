"""Planting the faults takes too long for every run, but their table can be kept from rotting."""

import runpy

from conftest import ROOT


def test_each_fault_still_fits_the_cpu_device():
    faults = runpy.run_path(ROOT / "tests/faults/faults.py")["FAULTS"]
    assert faults
    for fault in faults:
        source = fault.path_in(ROOT / "cpu").read_text()
        assert fault.planted_in(source) != source
