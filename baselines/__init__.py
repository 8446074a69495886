"""The baselines and PairFirst; installed as `ece_baselines`."""
