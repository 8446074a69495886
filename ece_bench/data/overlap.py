"""Text that two splits have in common."""

from ece_bench.data.dataset import Dataset

# A segment of this many characters or fewer is a stock phrase, and counts for nothing.
SHORT_SEGMENT = 15


def text_key(text: str) -> str:
    """Texts are equal when they differ only in case and spacing."""
    return " ".join(text.casefold().split())


def shares_segment_with_train(dataset: Dataset, split: str) -> list[bool]:
    """For each text, whether train holds the same text or one of its longer segments."""

    def parts(text: str) -> set[str]:
        segments = text.split(dataset.segment_separator) if dataset.segment_separator else []
        return {text_key(text), *(text_key(s) for s in segments if len(s) > SHORT_SEGMENT)}

    in_train = {part for example in dataset.train for part in parts(example.text)}
    return [not in_train.isdisjoint(parts(example.text)) for example in dataset.split(split)]
