"""What `llm` and `seq2seq` need in tests: a chat server on loopback, and a tiny random model."""

import json
import tempfile
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from ece_bench.data import to_record
from ece_bench.schema import Labels

GENERATIVE = ("llm", "seq2seq")


class Reply(NamedTuple):
    status: int
    body: str
    headers: tuple = (("retry-after-ms", "1"),)


def completion(content):
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return Reply(200, json.dumps({"choices": [{"message": {"content": content}}], "usage": usage}))


def refusal(status, message="no", **fields):
    return Reply(status, json.dumps({"error": {"message": message, **fields}}))


def text_of(request):
    return json.loads(request["messages"][-1]["content"])["text"]


class ChatServer(ThreadingHTTPServer):
    """Gives the gold pairs of `examples`, unless `respond(request)` returns another Reply."""

    request_queue_size = 64

    def __init__(self, examples=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.gold = {example.text: example.pairs for example in examples}
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.settings = {"base_url": self.url, "model": "mock"}
        self.requests, self.authorisations = [], set()
        self.respond = lambda request: None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def right_answer(self, request):
        return json.dumps({"pairs": to_record("", self.gold.get(text_of(request), ()))["pairs"]})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.authorisations.add(self.headers["Authorization"])
        reply = server.respond(request) or completion(server.right_answer(request))
        if self.path != "/v1/chat/completions":
            reply = refusal(404, "no such path")
        body = reply.body.encode()
        with suppress(ConnectionError):  # The client may have timed out, or been killed.
            self.send_response(reply.status)
            for header in (*reply.headers, ("Content-Type", "application/json")):
                self.send_header(*header)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def save_small_seq2seq(folder, examples, kind="t5"):
    """A one-layer encoder-decoder with random weights, and a token for each character.

    Like Chinese BART's, its tokenizer is BERT's: it lower-cases, and decodes with added spaces.
    """
    import torch
    from transformers import AutoConfig, AutoModelForSeq2SeqLM, BertTokenizer

    labels = Labels.seen_in(examples)
    text = "".join([*(e.text for e in examples), *labels.types, *labels.roles]).lower()
    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted({*text, *letters, *"|>@=#"})]
    tokens += [f"##{letter}" for letter in letters] + ["product", "region", "industry"]
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"num_layers": 1, "num_heads": 4, "d_kv": 16, "d_ff": 64, "dropout_rate": 0.02}
    if "t5" not in kind:
        each = {"layers": 1, "attention_heads": 4, "ffn_dim": 64, "layerdrop": 0.0}
        sizes = {f"{side}_{key}": each[key] for side in ("encoder", "decoder") for key in each}
        sizes |= {"max_position_embeddings": 128, "no_repeat_ngram_size": 2}
    ids = {"pad_token_id": 0, "decoder_start_token_id": 3, "eos_token_id": 3}
    config = AutoConfig.for_model(kind, vocab_size=len(tokens), d_model=64, **sizes, **ids)
    torch.manual_seed(0)
    AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    return {"model": str(folder), "learning_rate": 1e-2, "train_embeddings": True}


@contextmanager
def offline_settings(model, examples):
    """Yield the settings with which any registered model runs on `examples` with no network."""
    if model == "llm":
        with ChatServer(examples) as server:
            yield server.settings | {"shots": 2}
    elif model == "seq2seq":
        with tempfile.TemporaryDirectory() as folder:
            yield save_small_seq2seq(folder, examples)
    else:
        yield {}
