"""Running a build's tests as a Slurm job array."""

JOURNAL_VARIABLE = "HIT_SHARD_JOURNAL"
"""Names a journal to the shard that writes it."""
