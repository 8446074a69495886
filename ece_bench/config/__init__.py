"""Profiles and experiments: their settings, their YAML files and `--set`."""
