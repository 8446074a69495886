"""DualCor (Cui et al., COLING 2022)."""
