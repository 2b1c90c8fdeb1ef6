"""Stands in for Slurm in the docs' examples: the workers are those of the test's own cluster."""

import distributed


class SLURMCluster(distributed.Client):
    def __init__(self, *, cores, processes, memory, walltime):
        super().__init__(scheduler_file="scheduler.json", set_as_default=False)

    def scale(self, *, jobs):
        pass
