"""ECE-Bench: a benchmark for Event Causality Extraction."""
