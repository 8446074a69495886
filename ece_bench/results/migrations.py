"""Upgrading what earlier releases stored. The files themselves are never rewritten."""

from typing import Any

from ece_bench.config.profile import Profile
from ece_bench.helpers.redaction import masked
from ece_bench.results.record import IMPORTED


def upgrade_record(record: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of a `run.json` as the current format has them."""
    config, data = record["config"], record["data"]
    if config["adapter"] == IMPORTED:
        return record
    profile = Profile.model_validate(config["profile"])
    if record["format_version"] == 1:
        profile = upgrade_format_1_profile(profile)
        config = config | {"settings": masked(config["settings"])}
        # No other dataset had a protocol. Language and labels followed from the checksum.
        cut, separator = (150, "###") if data["name"] == "ece-ccks" else (None, None)
        protocol = {"max_characters": cut, "segment_separator": separator, "main_metric": "ece"}
        data = data | {"protocol": protocol}
    # Validating fills in the profile keys that were added since, with their defaults.
    config = config | {"profile": profile.model_dump(mode="json")}
    return record | {"config": config, "data": data}


def upgrade_format_1_profile(profile: Profile) -> Profile:
    """In format 1 a pretrained encoder read at most 256 tokens, whatever the profile said."""
    if profile.encoder.kind == "scratch":
        return profile
    encoder = profile.encoder.model_copy(update={"window": min(profile.encoder.window, 256)})
    return profile.model_copy(update={"encoder": encoder})
