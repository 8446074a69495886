"""Whole runs of a model that writes its answers, against a chat server on loopback."""

import json
import threading

import pytest
from filelock import Timeout

from ece_bench.data import load_dataset
from ece_bench.report.groups import read_groups
from ece_bench.report.render.text import to_plain
from ece_bench.report.tables.cost import cost_table
from ece_bench.results.reading import read_cell
from ece_bench.runner.store import cell_lock
from tests.generative import ChatServer, completion, refusal, text_of
from tests.runner.helpers import files_with, results_of, wait_for

KEY = "sk-made-up-0123456789"


@pytest.fixture
def server(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ECE_BENCH_CACHE", str(bench.folder / "cache"))
    data = load_dataset(bench.folder / "toy")
    with ChatServer([*data.dev, *data.test]) as server:
        bench.write_experiment(models=[{"adapter": "llm", "settings": server.settings}])
        yield server


def test_faulty_answers_are_wrong_predictions_and_are_counted(bench, server, cli):
    faults = {"test0": ("\\u51cf\\u4ea7", "invented"), "test1": ("\\u94dc\\u77ff", "")}
    faults |= {"test2": ("\\u94dc\\u77ff", "not there")}

    def respond(request):
        answer = server.right_answer(request).replace(*faults.get(text_of(request)[-5:], ("", "")))
        return completion(answer[:-5] if text_of(request).endswith("test3") else answer)

    server.respond = respond
    assert "llm will make 6 requests." in cli(*bench.arguments("--dry-run")).stderr
    assert not server.requests
    result = cli(*bench.arguments())
    assert result.returncode == 0
    assert "unparsed answers: 1, unknown labels: 1, arguments not in the text: 2" in result.stderr
    assert len(server.requests) == 6

    cell = bench.cell(model="llm")
    record = read_cell(cell).record
    assert list(record.scores) == ["test"]
    assert record.training.base_model == "mock, zero-shot"
    pair = record.scores["test"]["strict"]["pair"]
    assert (pair["tp"], pair["fp"], pair["fn"]) == (2, 3, 4)
    scored = cli("score", cell / "test.jsonl.gz", "--dataset", bench.folder / "toy", "--json")
    assert json.loads(scored.stdout) == record.scores["test"]["strict"]

    (group,) = read_groups(bench.out)
    table = cost_table(group.on_split("test"))
    assert [entry.text for entry in table.body()[0][1][0][-2:]] == ["0.6", "0.1"]
    assert "Tokens (k)" in to_plain(table)


def test_dev_is_predicted_on_request_and_costs_the_cell_nothing(bench, server, cli):
    cell = bench.cell(model="llm")
    cli(*bench.arguments())
    predictions = results_of(cell)[0]
    assert "scored on test only" in cli(*bench.arguments("--dev-only", "--dry-run")).stdout
    assert "dev ECE F1 100.00" in cli(*bench.arguments("--dev-only")).stderr
    assert set(read_cell(cell).record.scores) == set(read_cell(cell).counts()) == {"dev", "test"}
    assert results_of(cell)[0] == predictions
    assert cli(*bench.arguments("--dry-run", "--set", "concurrency=2")).stdout.startswith("done")
    assert len(server.requests) == 12
    assert cli(*bench.arguments("--force")).returncode == 0
    assert set(read_cell(cell).record.scores) == {"test"}


def test_a_kill_pays_for_no_answer_twice(bench, server, cli):
    killed = threading.Event()
    server.respond = lambda _: len(server.requests) > 4 and killed.wait(120) and None
    process = bench.start("--set", "concurrency=1")
    wait_for(lambda: len(server.requests) == 5)
    process.kill()
    process.communicate()
    wait_for(lambda: not cell_lock_is_held(bench))
    killed.set()
    result = cli(*bench.arguments())
    assert "llm will make 2 requests." in result.stderr
    assert len(server.requests) == 5 + 2
    assert read_cell(bench.cell(model="llm")).record.scores["test"]["strict"]["ece"]["f1"] == 100


def cell_lock_is_held(bench):
    try:
        with cell_lock(bench.cell(model="llm")).acquire(blocking=False):
            return False
    except Timeout:
        return True


def test_a_server_that_stays_down_fails_the_cell_and_leaks_no_key(bench, server, cli):
    server.respond = lambda _: refusal(500, f"no room for {KEY}") if server.requests[2:] else None
    result = cli(*bench.arguments("--set", "concurrency=1"))
    assert result.returncode == 1
    assert "left 4 of 6 requests unanswered" in result.stderr
    assert not bench.cell(model="llm").exists()
    assert server.authorisations == {f"Bearer {KEY}"}
    assert KEY not in result.stdout + result.stderr
    assert not files_with(KEY, bench.folder)
