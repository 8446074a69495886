"""Asking an OpenAI-compatible server: several requests at once, with retries and a cache."""

import hashlib
import json
import logging
import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from ece_bench.errors import InputError, TrainingError
from ece_bench.helpers.progress import Progress
from ece_bench.helpers.redaction import MASK, redact

if TYPE_CHECKING:
    from openai import OpenAI

KEY_VARIABLE = "OPENAI_API_KEY"
# The statuses with which servers refuse a JSON schema.
SCHEMA_REFUSALS = (400, 422, 501)
# The error codes with which hosted models decline one text. Asking again would not help.
DECLINED = ("content_filter", "invalid_prompt")
# The finish reasons with which servers report their own failure, part of the way through.
FAILED = ("error", "abort")
BROKEN_REPLY_SECONDS = 0.5
# A shorter key, such as "ollama", is a placeholder that a text may hold too.
SHORTEST_KEY = 12
# An error may quote a part of the key. This many characters in a row count as one.
KEY_PART = 6
_THIS_MACHINE = re.compile(r"localhost|127(\.\d+){3}|0\.0\.0\.0|::1")

Request = dict[str, Any]


class Answer(BaseModel):
    """What the model wrote, and the tokens that it cost if the server says."""

    content: str
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _BrokenReplyError(Exception):
    """A reply with a status of success that holds no answer."""


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    # Some servers send a list, in which reasoning is a part with no text.
    content: str | list[_Part] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: Any = None


class _Reply(BaseModel):
    choices: Annotated[list[_Choice], Field(min_length=1)]
    usage: dict[str, Any] | None = None


class ChatClient:
    """Sends chat completions to `base_url`, and keeps each answer in `cache` as it arrives.

    A request's `response_format` is left out once the server has shown that it takes none.
    """

    def __init__(
        self, base_url: str, cache: Path | None, *, concurrency: int, timeout: float, retries: int
    ) -> None:
        self.base_url, self.cache = base_url, cache
        self.concurrency, self.timeout, self.retries = concurrency, timeout, retries
        self._takes_schema: bool | None = None
        self._answered = 0
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a line break or a character that is not ASCII.")

    def count_uncached(self, requests: Sequence[Request]) -> int:
        """Return how many of `requests` would be sent."""
        return len({_digest(request) for request in requests if not self._cached(request)})

    def ask(self, requests: Sequence[Request], progress: Progress) -> list[Answer]:
        """Return an answer to each request. Equal requests are sent once, and share one `Answer`.

        Raises TrainingError if the server refuses a request, or stays down.
        """
        digests = [_digest(request) for request in requests]
        distinct = dict(zip(digests, requests, strict=True))
        answers = {key: answer for key in distinct if (answer := self._cached(distinct[key]))}
        missing = {key: request for key, request in distinct.items() if key not in answers}
        if missing:
            answers |= self._send_all(missing, progress)
        return [answers[key] for key in digests]

    def _send_all(self, requests: dict[str, Request], progress: Progress) -> dict[str, Answer]:
        import openai

        answers: dict[str, Answer] = {}
        address = urlsplit(self.base_url)
        is_local = address.scheme == "http" and _THIS_MACHINE.fullmatch(address.hostname or "")
        # The client insists on a key, which a local server ignores.
        client = openai.OpenAI(
            base_url=self.base_url,
            api_key=self._key or "none",
            timeout=self.timeout,
            max_retries=self.retries,
            # Texts and the key go to base_url alone, and to a local server not by way of a proxy.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_local),
        )
        failures: list[BaseException] = []

        def answer(key: str) -> None:
            try:
                if not failures:
                    answers[key] = self._store(requests[key], self._send(client, requests[key]))
            except BaseException as error:
                failures.append(error)

        progress("requests", 0, len(requests))
        # Leaving this block waits for the requests under way, so that their answers are kept.
        with client, ThreadPoolExecutor(self.concurrency) as pool:
            try:
                for _ in as_completed([pool.submit(answer, key) for key in requests]):
                    progress("requests", len(answers), len(requests))
            except BaseException as error:
                failures.insert(0, error)
        if not failures:
            return answers
        if not isinstance(failures[0], openai.OpenAIError | _BrokenReplyError):
            raise failures[0]
        kept = " The answers so far are cached." if self.cache and answers else ""
        # A server may quote the key, so the original error is not chained to this one.
        raise TrainingError(
            f"The server at {self.base_url} left {len(requests) - len(answers):,} of "
            f"{len(requests):,} requests unanswered: {self._describe(failures[0])}.{kept}"
        ) from None

    def _send(self, client: "OpenAI", request: Request) -> Answer:
        """Send a request with its schema or, if the server refuses that, without."""
        import openai

        if "response_format" in request and self._takes_schema is not False:
            try:
                answer = self._send_with_retries(client, request)
                self._takes_schema = self._takes_schema or bool(answer.content) or None
                return answer
            except openai.APIStatusError as error:
                if self._takes_schema or error.status_code not in SCHEMA_REFUSALS:
                    raise
        plain = {key: value for key, value in request.items() if key != "response_format"}
        answer = self._send_with_retries(client, plain)
        if plain != request and self._takes_schema is None:
            self._takes_schema = False
            logging.getLogger(__name__).warning("The server takes no JSON schema, so none is sent.")
        return answer

    def _send_with_retries(self, client: "OpenAI", request: Request) -> Answer:
        """The client itself retries after a timeout, 429 or 5xx, and obeys Retry-After."""
        import openai

        broken_replies = 0
        while True:
            answered_before = self._answered
            try:
                answer = _parse(client.post("/chat/completions", body=request, cast_to=bytes))
                self._answered += 1
                if len(self._key) >= SHORTEST_KEY:
                    answer.content = redact(answer.content, [self._key])
                return answer
            except (openai.APIConnectionError, openai.RateLimitError, openai.InternalServerError):
                # A server that has answered other requests meanwhile is busy, not down.
                if self._answered == answered_before:
                    raise
            except openai.BadRequestError as error:
                if error.code not in DECLINED:
                    raise
                return Answer(content="", prompt_tokens=0, completion_tokens=0)
            except _BrokenReplyError:
                broken_replies += 1
                if broken_replies > self.retries:
                    raise
                time.sleep(BROKEN_REPLY_SECONDS * broken_replies)

    def _describe(self, error: BaseException) -> str:
        cause = f"{str(error).rstrip('.')} ({error.__cause__})" if error.__cause__ else str(error)
        response = getattr(error, "response", None)
        if response is not None and response.has_redirect_location:
            cause = (
                f"it redirects to {response.headers['location']}; if you trust that, set base_url"
            )
        elif getattr(error, "status_code", None) == 401:
            # Hosted servers quote the key's first and last characters.
            state = "the key in" if self._key else "a request with no"
            cause = f"it refused {state} {KEY_VARIABLE} (status 401)"
        starts = range(len(self._key) - KEY_PART + 1) if len(self._key) >= SHORTEST_KEY else ()
        parts = ["***", *(self._key[start : start + KEY_PART] for start in starts)]
        words = redact(cause, [self._key])[:500].split()
        return " ".join(MASK if any(p in word for p in parts) else word for word in words).rstrip(
            "."
        )

    def _file(self, request: Request) -> Path | None:
        return self.cache and self.cache / f"{_digest([self.base_url, request])}.json"

    def _cached(self, request: Request) -> Answer | None:
        file = self._file(request)
        try:
            return Answer.model_validate(json.loads(file.read_bytes())) if file else None
        except (FileNotFoundError, ValueError):  # A kill may have cut the file short.
            return None

    def _store(self, request: Request, answer: Answer) -> Answer:
        if file := self._file(request):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(answer.model_dump()), encoding="ascii")
        return answer


def _parse(body: bytes) -> Answer:
    text = body.decode(errors="replace")
    with suppress(ValueError, RecursionError):
        # Unlike pydantic's parser, json takes half of a surrogate pair, which a model may write.
        reply = _Reply.model_validate(json.loads(text))
        choice = reply.choices[0]
        content = choice.message.content or ""
        if not isinstance(content, str):
            content = "".join(part.text for part in content)
        if choice.finish_reason not in FAILED:
            return Answer.model_validate((reply.usage or {}) | {"content": content})
    raise _BrokenReplyError(
        f"its reply is not a chat completion (base_url often ends in /v1): {text}"
    )


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
