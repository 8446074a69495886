"""A profile: the encoder and training recipe that every model in a table shares."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from ece_bench.data.dataset import Dataset
from ece_bench.helpers.hub import DEFAULT_ENCODERS, MULTILINGUAL_ENCODER
from ece_bench.schema import Language
from ece_bench.settings import Settings

Fraction = Annotated[float, Field(ge=0, lt=1)]
DEFAULT_WINDOW = 256


class EncoderSettings(Settings):
    """The `encoder` keys of a profile."""

    # finetuned: the pretrained model itself. frozen: a small encoder above its cached states.
    # scratch: that small encoder above its own embeddings.
    kind: Literal["finetuned", "frozen", "scratch"]
    # A Hugging Face name or folder, and the token unit; left out, they follow the data.
    name: str | None = None
    unit: Literal["character", "word"] | None = None
    # Longer texts are read in overlapping windows of this many tokens.
    window: Annotated[int, Field(ge=8)] = DEFAULT_WINDOW
    # On an x86 processor, a frozen encoder computes in 8-bit integers.
    int8: bool = False
    # The rest shapes the small encoder. Layers count from the top: -1 is the last.
    layers: Annotated[tuple[int, ...], Field(min_length=1)] = (-1,)
    width: Annotated[int, Field(gt=0, multiple_of=8)] = 256
    input_dropout: Fraction = 0.1
    dropout: Fraction = 0.1


class TrainingSettings(Settings):
    """The `training` keys of a profile."""

    # With `patience`, training stops after that many epochs with no gain on dev, and `epochs`
    # is only a cap.
    epochs: PositiveInt
    patience: PositiveInt | None = None
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    # After the warm-up, the rate falls linearly to zero or stays constant. The warm-up is this
    # share of all steps or, since a constant schedule has no fixed end, of the first epoch.
    schedule: Literal["linear", "constant"] = "linear"
    warmup: Fraction
    # Dev and test use a moving average of the weights over about this many epochs; 0 for none.
    average_epochs: NonNegativeFloat = 0.0
    weight_decay: NonNegativeFloat
    clip_norm: PositiveFloat
    # Each of a model's thresholds is picked from this grid, on dev.
    thresholds: Annotated[tuple[Annotated[float, Field(gt=0, lt=1)], ...], Field(min_length=1)]
    # On a small dataset, epochs are lengthened so that every run makes this many updates.
    min_steps: NonNegativeInt = 0
    # More than one member makes an ensemble, whose probabilities are averaged.
    members: PositiveInt = 1
    # auto: bfloat16 where the hardware computes it natively, else float32.
    precision: Literal["auto", "float32", "bfloat16"] = "auto"


class Profile(Settings):
    """The contents of a profile file."""

    name: str
    description: str = Field(default="", exclude=True)
    encoder: EncoderSettings
    training: TrainingSettings
    # Read only a text's first segment, in datasets that join several (ECE-CCKS, with ###).
    first_segment: bool = False

    def for_language(self, language: Language) -> Self:
        """Return this profile with the language's default encoder and token unit filled in."""
        return self._with_defaults(
            DEFAULT_ENCODERS[language], "character" if language == "zh" else "word"
        )

    def for_dataset(self, dataset: Dataset) -> Self:
        """Like `for_language`, with an encoder for the script and tokens that fit the spans."""
        name = (
            MULTILINGUAL_ENCODER if dataset.foreign_script else DEFAULT_ENCODERS[dataset.language]
        )
        return self._with_defaults(name, dataset.token_unit)

    def _with_defaults(self, name: str, unit: str) -> Self:
        filled = {
            "name": self.encoder.name or (None if self.encoder.kind == "scratch" else name),
            "unit": self.encoder.unit or unit,
        }
        return self.model_copy(update={"encoder": self.encoder.model_copy(update=filled)})
