"""DualCor's settings: the ablations of Table 2, and what the authors' code adds to the paper."""

from typing import Literal, Self

from pydantic import model_validator

from ece_bench.settings import Settings


class DualCorConfig(Settings):
    """DualCor's settings. The first four are the ablations of Table 2."""

    intra: bool = True
    inter: bool = True
    type_aware: bool = True
    fusion: Literal["cln", "concatenation", "addition"] = "cln"

    # From the authors' code: a linear layer on tokens and one on types ahead of each CLN; CLN's
    # weights start at zero; the loss is on p squared, though the threshold is on p.
    projections: bool = True
    zero_start: bool = True
    squared_probability: bool = True

    # A faster variant, not in the paper: the prefix holds the types' markers but not their names.
    shared_prefix: bool = False

    @model_validator(mode="after")
    def _has_tags(self) -> Self:
        if not (self.intra or self.inter):
            raise ValueError("intra and inter cannot both be false: no tag would be left")
        return self
