"""Extracting causal pairs from raw text, with the shipped model or any checkpoint."""

from ece_bench.extraction.extractor import DEFAULT_MODEL, Extractor

__all__ = ["DEFAULT_MODEL", "Extractor"]
