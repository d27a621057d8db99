"""Benchmarks of the harness. docs/performance.md describes them."""
