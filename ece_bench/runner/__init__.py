"""Experiments, cells, the results folder, and the local and Slurm executors."""
