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


def joint_confidence(pair: TokenPair) -> TokenPair:
    """Multiply each argument's probability by its pair's."""

    def scaled(event: TokenEvent) -> TokenEvent:
        spans = (s._replace(probability=s.probability * pair.probability) for s in event.spans)
        return event._replace(spans=tuple(spans))

    return pair._replace(cause=scaled(pair.cause), effect=scaled(pair.effect))


def apply_joint_confidence(
    candidates: Sequence[Sequence[TokenPair]], config: JointConfidenceConfig
) -> list[list[TokenPair]]:
    """Apply `joint_confidence` to each text's pairs, if `config` asks for that."""
    is_on = config.joint_confidence
    return [list(map(joint_confidence, pairs) if is_on else pairs) for pairs in candidates]
