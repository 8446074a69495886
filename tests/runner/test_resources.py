import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.config.profile import EncoderSettings
from ece_bench.errors import InputError
from ece_bench.helpers.hardware import one_device
from ece_bench.runner.executors.slots import Slot, assign_slots, worker_gb


def test_small_encoders_get_one_worker_a_core():
    assert assign_slots("frozen", 4, cores=4, memory=64, gpus={}) == [Slot("cpu", 1)] * 4


def test_fine_tuning_is_bounded_by_memory_and_takes_the_idle_cores():
    assert assign_slots("finetuned", 8, cores=8, memory=16, gpus={}) == [Slot("cpu", 4)] * 2


def test_cards_fill_evenly_up_to_their_memory():
    slots = assign_slots("finetuned", 8, cores=16, memory=128, gpus={"cuda:0": 80, "cuda:1": 16})
    assert [slot.device[-1] for slot in slots] == list("010100")


@given(st.sampled_from(["finetuned", "frozen"]), *[st.integers(1, n) for n in (30, 128, 512, 9)])
def test_cores_are_not_oversubscribed_and_jobs_move_no_thread_count(kind, gb, cores, memory, jobs):
    machine = {"cores": cores, "memory": memory, "gpus": {}}
    default = assign_slots(kind, gb, **machine)
    assert 1 <= sum(slot.threads for slot in default) <= cores
    assert assign_slots(kind, gb, **machine, jobs=jobs) == [default[0]] * jobs


@pytest.mark.parametrize(
    ("kind", "layers", "width", "least", "most"),
    [("frozen", 12, 768, 3.8, 4), ("finetuned", 12, 768, 7, 8), ("finetuned", 24, 1024, 20, 24)],
)
def test_the_budget_follows_the_encoders_size(tmp_path, kind, layers, width, least, most):
    config = {"num_hidden_layers": layers, "hidden_size": width, "vocab_size": 21128}
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert least <= worker_gb(EncoderSettings(kind=kind, name=str(tmp_path))) <= most


def test_falling_back_to_the_cpu_gives_the_reason(monkeypatch, caplog):
    monkeypatch.setattr("shutil.which", lambda program: program)
    too_old = "raise RuntimeError('The NVIDIA driver on your system is too old')"
    monkeypatch.setattr("ece_bench.helpers.hardware._LIST_GPUS", too_old)
    assert one_device("auto") == "cpu"
    assert "no GPU. The NVIDIA driver on your system is too old" in caplog.text
    with pytest.raises(InputError, match="too old"):
        one_device("cuda")


def test_one_device_is_checked():
    assert one_device("cpu") == "cpu"
    with pytest.raises(InputError, match="expected auto"):
        one_device("gpu")
