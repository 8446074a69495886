"""Console, file and hardware helpers that know nothing of ECE."""
