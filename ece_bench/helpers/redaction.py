"""Keeping secret settings, such as API keys, out of files, logs and tables."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import SecretStr

# What pydantic writes for a SecretStr.
MASK = "**********"
_SECRET_NAME = re.compile(
    r"((api|access|private|secret)[-_]?keys?|(api|access|auth|bearer|hf)[-_]?token"
    r"|secret|password|passwd|authorization|credentials|cookie)$",
    re.IGNORECASE,
)
# `azure_key` is a secret and `mask_token` is not, so under such a name the value decides.
_DOUBTFUL_NAME = re.compile(r"(key|token)s?$", re.IGNORECASE)
_LOOKS_RANDOM = re.compile(r"(?=.*\d|.*[a-z].*[A-Z])[\w.+/=:-]{16,}", re.ASCII)
_SECRET_IN_URL = re.compile(
    r"(://[^/:@\s]*:(?=[^/@\s]+@)|[?&][\w-]*(?:key|token|secret|password)=)([^/@&\s]+)",
    re.IGNORECASE,
)
# A shorter secret would also match ordinary words and numbers in a log.
_SHORTEST_REDACTED = 4


def masked(value: Any, name: str = "") -> Any:
    """Return nested settings with MASK in place of each secret, whether it is set or not."""
    if _SECRET_NAME.search(name) and not isinstance(value, bool):
        return MASK
    if isinstance(value, dict):
        return {key: masked(item, str(key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [masked(item, name) for item in value]
    if _may_be_secret(value, name):
        # It may also be an ordinary setting, so a digest keeps its values apart.
        return MASK + hashlib.sha256(value.encode()).hexdigest()[:8]
    return _SECRET_IN_URL.sub(rf"\1{MASK}", value) if isinstance(value, str) else value


def secrets_in(value: Any, name: str = "") -> Iterator[str]:
    """Yield the strings that `masked` hides."""
    is_secret = bool(_SECRET_NAME.search(name))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from secrets_in(item, name if is_secret else str(key))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from secrets_in(item, name)
    elif isinstance(value, SecretStr):
        yield from secrets_in(value.get_secret_value(), "secret")
    elif value is None or isinstance(value, bool):
        return
    elif is_secret or _may_be_secret(value, name):
        # "Bearer KEY" may be printed without its first word.
        yield from {str(value), str(value).rpartition(" ")[2]} - {""}
    else:
        yield from (match[2] for match in _SECRET_IN_URL.finditer(str(value)))


def redact(text: str, secrets: Iterable[str]) -> str:
    """Return `text` with MASK in place of each of `secrets`."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_REDACTED:
            text = text.replace(secret, MASK)
    return text


def _may_be_secret(value: Any, name: str) -> bool:
    is_doubtful = isinstance(value, str) and _DOUBTFUL_NAME.search(name)
    return bool(is_doubtful and _LOOKS_RANDOM.fullmatch(value))
