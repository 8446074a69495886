"""A benchmark: `python -m tests.llm_speed` times `llm` against a slow mock server on loopback."""

import tempfile
import time
from pathlib import Path

from ece_bench.registry import load_model
from ece_bench.schema import Text
from tests.generative import ChatServer
from tests.toy import context_for

TEXTS, LATENCY = 96, 0.2


def seconds(server, concurrency, texts):
    with tempfile.TemporaryDirectory() as cache:
        settings = server.settings | {"concurrency": concurrency}
        adapter = load_model("llm").build(settings, context_for(cache_dir=Path(cache)))
        started = time.perf_counter()
        adapter.predict([Text(str(n), f"text {n}") for n in range(texts)])
        return time.perf_counter() - started


if __name__ == "__main__":
    with ChatServer() as server:
        server.respond = lambda _: time.sleep(LATENCY)
        seconds(server, 1, 1)  # This imports the client.
        one, eight = (seconds(server, concurrency, TEXTS) for concurrency in (1, 8))
    print(f"{TEXTS} texts, {LATENCY} s an answer: {one:.1f} s one at a time, {eight:.1f} s eight")
    print(f"at a time, which is {one / eight:.1f} times as fast.")
