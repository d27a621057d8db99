"""Carrying out a run: its options, its builds and its tests."""
