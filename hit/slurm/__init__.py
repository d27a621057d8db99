"""Running a build's tests as a Slurm job array."""
