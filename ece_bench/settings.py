"""Typed settings, in which a mistyped key is an error with a suggestion."""

from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from ece_bench.errors import InputError, unknown_name


class Settings(BaseModel):
    """The base of every `Config`: a frozen pydantic model that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # For each setting that was added with a new behaviour as its default, the value that gives
    # the old behaviour. A stored cell or checkpoint that lacks the setting is read with it.
    former_values: ClassVar[dict[str, Any]] = {}

    @model_validator(mode="before")
    @classmethod
    def _suggest_for_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown_name("key", str(key), cls.model_fields))
        return values

    @classmethod
    def parse(cls, values: Any, source: str) -> Self:
        """Validate `values`; any problem becomes one InputError that names `source`."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = (
                (".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, "))
                for problem in error.errors()
            )
            listed = "; ".join(f"{key}: {cause}" if key else cause for key, cause in problems)
            first = error.errors()[0]
            causes = getattr(first.get("ctx", {}).get("error"), "args", ())
            name = next((cause.name for cause in causes if isinstance(cause, InputError)), "")
            raise InputError(f"{source}: {listed}", first["loc"], name) from None
