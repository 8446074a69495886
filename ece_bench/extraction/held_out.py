"""Model-written, model-labelled sentences for evaluation. They are never trained on."""

from ece_bench.extraction.grammar import STATEMENTS


def held_out(name: str) -> list[str]:
    """Return the lines of the file `statements/held-out-NAME`."""
    return (STATEMENTS / f"held-out-{name}").read_text(encoding="utf-8").splitlines()


def held_out_statements() -> dict[str, list[str]]:
    """Return the statements that hold no causal pair, by topic."""
    return {topic: held_out(f"{topic}.txt") for topic in ("financial", "general")}
