"""A prompted baseline: a chat model behind an OpenAI-compatible server, zero-shot or few-shot.

The system message holds the instructions. Each example, and then the text, is a message of its
own, written as JSON.
"""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from jinja2 import StrictUndefined
from jinja2.sandbox import SandboxedEnvironment
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator

from ece_bench.adapter import AnswerCounts, BaseAdapter, Context, FitSummary
from ece_bench.errors import InputError
from ece_bench.metrics.validation import with_offsets
from ece_bench.schema import CausalPair, Example, Text
from ece_bench.settings import Settings

from .components.chat_client import KEY_VARIABLE, ChatClient, Request
from .components.json_answers import answer_schema, parse_answer, to_json, write_answer
from .components.retrieval import Retriever

DEFAULT_PROMPT = (files("ece_baselines.components") / "prompt.jinja").read_text("utf-8")


class LlmConfig(Settings):
    """The settings of `llm`."""

    # The server's address, such as http://localhost:8000/v1, and its name for the model.
    base_url: str
    model: Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
    # How many of the most similar training examples come before the text.
    shots: NonNegativeInt = 0
    # A Jinja template of the instructions, or its file. A cell stores the template itself.
    prompt: str = DEFAULT_PROMPT
    # Whether to send the answer's JSON schema to a server that takes one.
    json_schema: bool = True
    # These go into the request. A field whose value is null is left out of it.
    temperature: NonNegativeFloat | None = 0.0
    max_tokens: PositiveInt | None = 2048
    extra_body: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies defaults)
    # These change no answer, so they are not part of a cell's identity.
    concurrency: Annotated[int, Field(ge=1, le=256, exclude=True)] = 8
    timeout: Annotated[float, Field(gt=0, exclude=True)] = 300
    retries: Annotated[int, Field(ge=0, exclude=True)] = 8

    @field_validator("base_url")
    @classmethod
    def _check_address(cls, address: str) -> str:
        parts = urlsplit(address.strip())
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError(f"it may hold no user, password or query. Set {KEY_VARIABLE}")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected an address such as http://localhost:8000/v1")
        return parts.geturl().rstrip("/").removesuffix("/chat/completions")

    @field_validator("prompt")
    @classmethod
    def _read_file(cls, prompt: str) -> str:
        if any(mark in prompt for mark in ("{{", "{%", "\n")):
            return prompt
        try:
            return Path(prompt).expanduser().read_text("utf-8-sig").rstrip() + "\n"
        except (OSError, UnicodeError) as error:
            raise ValueError(f"expected a template, or a UTF-8 file of one ({error})") from None

    @field_validator("extra_body")
    @classmethod
    def _refuse_own_fields(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if taken := sorted(fields.keys() & {"model", "messages", "stream"}):
            raise ValueError(f"{taken[0]!r} cannot be set here")
        return fields


class Llm(BaseAdapter):
    """Asks a chat model for each text's pairs, as JSON.

    It has no checkpoint, since loading someone else's would send a key and texts to their server.
    """

    Config = LlmConfig
    config: LlmConfig
    trains = False

    def __init__(self, config: LlmConfig, context: Context) -> None:
        super().__init__(config, context)
        if find_spec("openai") is None:
            raise InputError("The model llm needs the openai client: pip install 'ece-bench[llm]'")
        self.instructions = _instructions(config.prompt, context)
        self.retriever: Retriever | None = None
        self.client = ChatClient(
            config.base_url,
            context.cache_dir and context.cache_dir / "answers",
            concurrency=config.concurrency,
            timeout=config.timeout,
            retries=config.retries,
        )

    @staticmethod
    def memory_gb(config: LlmConfig) -> float:
        """The model itself is in the server."""
        return 1

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        shots = min(self.config.shots, len(train))
        self.retriever = Retriever(train) if shots else None
        self.summary = FitSummary(
            base_model=f"{self.config.model}, {shots or 'zero'}-shot", trained_parameters=0
        )

    def count_requests(self, train: Sequence[Example], texts: Sequence[Text]) -> int:
        self.fit(train, ())
        return self.client.count_uncached(list(self.requests(texts).values()))

    def predict(self, texts: Sequence[Text]) -> list[list[CausalPair]]:
        requests = self.requests(texts)
        answers = self.client.ask(list(requests.values()), self.context.progress)
        parsed = {
            text: parse_answer(answer.content, self.context.labels)
            for text, answer in zip(requests, answers, strict=True)
        }
        found = [parsed.get(text.text, []) for text in texts]
        self.answer_counts = AnswerCounts(
            unparsed=found.count(None),
            prompt_tokens=_total(answer.prompt_tokens for answer in answers),
            completion_tokens=_total(answer.completion_tokens for answer in answers),
        )
        return [with_offsets(p or [], text.text) for text, p in zip(texts, found, strict=True)]

    def requests(self, texts: Sequence[Text]) -> dict[str, Request]:
        """Return the request for each distinct text that is not blank, without sending it."""
        config, strings = self.config, list({t.text: None for t in texts if t.text.strip()})
        shots = self.retriever.nearest(strings, config.shots) if self.retriever else None
        schema = {"name": "pairs", "strict": True, "schema": answer_schema(self.context.labels)}
        fields = {
            "model": config.model,
            "temperature": config.temperature,
            "max_tokens": config.max_tokens,
            "seed": self.context.seed,
            "response_format": (
                {"type": "json_schema", "json_schema": schema} if config.json_schema else None
            ),
            **config.extra_body,
        }
        sent = {key: value for key, value in fields.items() if value is not None}
        return {
            text: sent | {"messages": self._messages(text, shots[number] if shots else ())}
            for number, text in enumerate(strings)
        }

    def _messages(self, text: str, examples: Sequence[Example]) -> list[dict[str, str]]:
        turns = [("system", self.instructions)]
        for example in examples:
            turns.append(("user", to_json({"text": example.text})))
            turns.append(("assistant", write_answer(example.pairs, example.text)))
        turns.append(("user", to_json({"text": text})))
        return [{"role": role, "content": content} for role, content in turns]


def _instructions(template: str, context: Context) -> str:
    labels = context.labels
    values = {
        "types": labels.types,
        "roles": labels.roles,
        "english": dict(labels.english),
        "language": context.language,
    }
    jinja = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    try:
        return jinja.from_string(template).render(values).strip()
    except Exception as error:  # A template's expressions can raise anything.
        line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
        raise InputError(
            f"The prompt of llm{line}: {str(error).rstrip('.')}. A template may use "
            f"{', '.join(values)}; the text is sent after it, as a message of its own."
        ) from None


def _total(counts: Iterable[int | None]) -> int | None:
    """The sum, which is unknown if any count is."""
    listed = list(counts)
    return None if None in listed else sum(filter(None, listed))
