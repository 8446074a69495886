"""Scoring an argument by P(pair) x P(argument), for models that find it given a type."""

from collections.abc import Sequence
from typing import Any, ClassVar

from ece_bench.nn import TokenEvent, TokenPair

from .type_prior import TypePriorConfig


class JointConfidenceConfig(TypePriorConfig):
    """The settings that PLMEE, CasECE and Pair-linking share."""

    # The argument threshold applies to that product, so an unsure pair keeps fewer arguments.
    joint_confidence: bool = True

    former_values: ClassVar[dict[str, Any]] = TypePriorConfig.former_values | {
        "joint_confidence": False
    }


def apply_joint_confidence(
    candidates: Sequence[Sequence[TokenPair]], config: JointConfidenceConfig
) -> list[list[TokenPair]]:
    """Multiply each argument's probability by its pair's, if `config` asks for that."""

    def scaled(event: TokenEvent, factor: float) -> TokenEvent:
        spans = (span._replace(probability=span.probability * factor) for span in event.spans)
        return TokenEvent(event.type, tuple(spans))

    def joint(pair: TokenPair) -> TokenPair:
        cause, effect = (scaled(event, pair.probability) for event in pair.events)
        return TokenPair(cause, effect, pair.probability)

    return [list(map(joint, pairs) if config.joint_confidence else pairs) for pairs in candidates]
