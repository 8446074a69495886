"""The reference results, which install as `ece_results`."""
