"""Keeping secret settings, such as API keys, out of files, logs and tables.

A setting is secret if it is a pydantic `SecretStr`, or if its name says so.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import SecretStr

# What pydantic writes for a SecretStr.
MASK = "**********"
# Not `mask_token` and the like, which are ordinary settings of a model.
_SECRET_NAME = re.compile(
    r"(api|access|private|secret|subscription|openai|anthropic)[-_]?keys?$"
    r"|(^|(api|access|auth|bearer|hf|hub|huggingface|session)[-_]?)token$"
    r"|(secret|password|passwd|authorization|credentials)$",
    re.IGNORECASE,
)
_PASSWORD_IN_URL = re.compile(r"(://[^/:@\s]*:)([^/@\s]+)(?=@)")
# A shorter secret would also match ordinary words and numbers in a log.
_SHORTEST_REDACTED = 4


def masked(value: Any, name: str = "") -> Any:
    """Return nested settings with MASK in place of each secret, whether it is set or not."""
    if isinstance(value, dict):
        return {key: masked(item, str(key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [masked(item, name) for item in value]
    if isinstance(value, str | None) and _SECRET_NAME.search(name):
        return MASK
    return _PASSWORD_IN_URL.sub(rf"\1{MASK}", value) if isinstance(value, str) else value


def secrets_in(value: Any, name: str = "") -> Iterator[str]:
    """Yield the strings that `masked` hides."""
    if isinstance(value, dict):
        yield from (found for key, item in value.items() for found in secrets_in(item, str(key)))
    elif isinstance(value, list | tuple):
        yield from (found for item in value for found in secrets_in(item, name))
    elif isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, str) and _SECRET_NAME.search(name):
        yield value
    elif value is not None:
        yield from (match[2] for match in _PASSWORD_IN_URL.finditer(str(value)))


def redact(text: str, secrets: Iterable[str]) -> str:
    """Return `text` with MASK in place of each of `secrets`."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_REDACTED:
            text = text.replace(secret, MASK)
    return text
