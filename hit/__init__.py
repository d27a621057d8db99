"""A directive-driven test harness for HIP programs."""

__version__ = "0.1.0"
