"""Finds old forms in HIP tests, and rewrites those that need no judgement."""
