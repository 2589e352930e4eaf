"""Time, memory and disk. Run these on a machine that does nothing else."""
