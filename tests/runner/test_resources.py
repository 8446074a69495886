import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.errors import InputError
from ece_bench.runner.resources import WORKER_GB, Slot, assign_slots, one_device


def test_small_encoders_get_one_worker_a_core():
    assert assign_slots("frozen", cores=4, memory=64, gpus={}) == [Slot("cpu", 1)] * 4


def test_fine_tuning_is_bounded_by_memory_and_takes_the_idle_cores():
    assert assign_slots("finetuned", cores=8, memory=16, gpus={}) == [Slot("cpu", 4)] * 2


def test_cards_fill_evenly_up_to_their_memory():
    slots = assign_slots("finetuned", cores=16, memory=128, gpus={"cuda:0": 80, "cuda:1": 16})
    assert [slot.device[-1] for slot in slots] == list("010100")


@given(
    st.sampled_from(list(WORKER_GB)), st.integers(1, 128), st.integers(1, 512), st.integers(1, 9)
)
def test_cores_are_not_oversubscribed_and_jobs_move_no_thread_count(kind, cores, memory, jobs):
    default = assign_slots(kind, cores=cores, memory=memory, gpus={})
    assert 1 <= sum(slot.threads for slot in default) <= cores
    assert assign_slots(kind, cores=cores, memory=memory, gpus={}, jobs=jobs) == [default[0]] * jobs


def test_one_device_is_checked():
    assert one_device("cpu") == "cpu"
    with pytest.raises(InputError, match="expected auto"):
        one_device("gpu")
