"""Experiments, profiles and published figures, as YAML; installed as `ece_experiments`."""
