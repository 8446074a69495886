import io
import itertools
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.helpers.progress import no_progress
from ece_bench.nn.encoders.feature_cache import SHARD_TEXTS, cached_features
from tests.neural import build, sample, save_small_bert

TEXTS = [[number] * (1 + number % 5) for number in range(3 * SHARD_TEXTS)]


def encode(texts):
    return [np.array(text, np.float16)[:, None] for text in texts]


def fill_until_killed(folder):
    def save(file, rows, real=np.save):
        if list(folder.rglob("*.npy")):
            file.write(b"half")
            file.flush()
            os.kill(os.getpid(), signal.SIGKILL)
        real(file, rows)

    np.save = save
    cached_features(TEXTS, encode, "key", folder, no_progress)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fill_killed_in_mid_write_goes_on_from_its_whole_shards(tmp_path):
    process = multiprocessing.get_context("fork").Process(target=fill_until_killed, args=[tmp_path])
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL

    encoded = []
    features = cached_features(
        TEXTS, lambda texts: encoded.extend(texts) or encode(texts), "key", tmp_path, no_progress
    )
    assert len(encoded) == 2 * SHARD_TEXTS
    assert [rows[:, 0].tolist() for rows in features] == TEXTS
    assert not features[0].flags.writeable and not features[0].flags.owndata
    assert {path.name for path in tmp_path.glob("*/*") if path.suffix != ".npy"} <= {"claims.lock"}


DAMAGE = {
    "empty": lambda data: b"",
    "cut in the header": lambda data: data[:20],
    "cut in the index": lambda data: data[:200],
    "cut in the features": lambda data: data[:-1],
    "garbled header": lambda data: data[:30] + b"('" * 5 + data[40:],
    "garbled index": lambda data: data[:1000] + bytes(50) + data[1050:],
    "another array": lambda data: saved(np.zeros((3, 2))),
    "pickled objects": lambda data: saved(np.array([{}])),
}


def saved(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def newly_encoded(texts, folder):
    """Ask the cache for `texts`, check its answer, and return those that it had to encode."""
    encoded = []
    features = cached_features(
        texts, lambda some: encoded.extend(some) or encode(some), "key", folder, no_progress
    )
    assert [rows[:, 0].tolist() for rows in features] == texts
    return encoded


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_shard_is_named_and_made_again(tmp_path, caplog, damage):
    newly_encoded(TEXTS, tmp_path)
    shard = next(tmp_path.rglob("*.npy"))
    shard.write_bytes(DAMAGE[damage](shard.read_bytes()))
    assert len(newly_encoded(TEXTS, tmp_path)) == SHARD_TEXTS
    assert caplog.text.count(f"{shard} is damaged") == 1
    assert not newly_encoded(TEXTS, tmp_path)


@given(st.lists(st.lists(st.lists(st.integers(0, 2), max_size=3), max_size=12), max_size=5))
def test_each_text_is_encoded_once_however_it_is_asked_for(tmp_path_factory, requests):
    folder, seen = tmp_path_factory.mktemp("features"), set()
    for texts in requests:
        new = set(map(tuple, texts)) - seen
        assert sorted(map(tuple, newly_encoded(texts, folder))) == sorted(new)
        seen |= new


def test_a_subset_or_another_split_encodes_nothing(tmp_path):
    newly_encoded(TEXTS[:600], tmp_path)
    newly_encoded(TEXTS[600:], tmp_path)
    assert not newly_encoded(TEXTS[::-7], tmp_path)


def test_workers_encode_at_the_same_time_and_no_text_twice(tmp_path):
    both_encoding, encoded = threading.Barrier(2, timeout=60), []

    def work(texts):
        calls = itertools.count()

        def encode_together(some):
            if next(calls) == 0:
                both_encoding.wait()
            encoded.extend(some)
            return encode(some)

        features = cached_features(texts, encode_together, "key", tmp_path, no_progress)
        return [rows[:, 0].tolist() for rows in features]

    requests = [TEXTS[:700], TEXTS[50:]]
    with ThreadPoolExecutor(2) as workers:
        assert list(workers.map(work, requests)) == requests
    assert sorted(encoded) == TEXTS


def test_a_failed_worker_gives_up_its_claim(tmp_path):
    with pytest.raises(ZeroDivisionError):
        cached_features(TEXTS, lambda texts: 1 / 0, "key", tmp_path, no_progress)
    assert len(newly_encoded(TEXTS, tmp_path)) == len(TEXTS)


def test_files_of_the_old_layout_are_left_alone(tmp_path, caplog):
    old = tmp_path / f"{'0' * 64}.npy"
    old.write_bytes(content := saved(np.ones((4, 1), np.float16)))
    assert len(newly_encoded(TEXTS, tmp_path)) == len(TEXTS)
    assert old.read_bytes() == content and not caplog.text


def frozen_encoder(small_bert, precision):
    changes = small_bert | {"training.precision": precision}
    return build("dualcor", profile="compact", changes=changes).backbone.frozen


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_features_do_not_depend_on_what_filled_the_cache(tmp_path, small_bert, precision):
    frozen, random = frozen_encoder(small_bert, precision), np.random.default_rng(0)
    texts = [random.integers(9, 60, length).tolist() for length in random.integers(1, 30, 60)]

    def after(requests, folder):
        for some in [*requests, texts]:
            found = cached_features(some, frozen.encode_for_cache, "key", folder, no_progress)
        return np.concatenate(found)

    together = after([], tmp_path / "together")
    piecemeal = after([*([text] for text in texts[:20]), texts[::3]], tmp_path / "piecemeal")
    # Float32 batches vary in size, so some processors may round to the next float16.
    tolerance = {"rtol": 1e-3, "atol": 1e-5} if precision == "float32" else {"rtol": 0}
    np.testing.assert_allclose(piecemeal, together, **tolerance)


def test_in_bfloat16_a_batch_has_one_shape_and_some_padding(small_bert):
    frozen, batches = frozen_encoder(small_bert, "bfloat16"), []
    frozen._model.register_forward_pre_hook(
        lambda _, __, given: batches.append(given["attention_mask"]), with_kwargs=True
    )
    for count in (1, 16, 20):
        assert len(frozen.encode_for_cache([[20] * 62] * count)) == count
    assert {tuple(mask.shape) for mask in batches} == {(17, 64)}
    assert not any(mask.all() for mask in batches)


def test_whatever_shapes_the_features_keys_them(tmp_path):
    bert = save_small_bert(tmp_path / "bert")

    def shards_after(changes, texts=8, cache_dir=tmp_path):
        adapter = build("dualcor", profile="compact", changes=bert | changes, cache_dir=cache_dir)
        features = adapter.training_instances(sample().train[:texts])[0].features
        return len(list(tmp_path.glob("features/*/*.npy"))), features

    count, cached = shards_after({})
    assert count == 1
    np.testing.assert_allclose(cached, shards_after({}, cache_dir=None)[1], atol=2e-3)
    assert shards_after({"encoder.width": 16, "training.epochs": 5})[0] == 1
    assert shards_after({"encoder.layers": [-1]})[0] == 2
    assert shards_after({"training.precision": "bfloat16"})[0] == 3
    assert shards_after({"encoder.window": 8})[0] == 4
    assert shards_after({}, texts=9)[0] == 5
    save_small_bert(tmp_path / "bert", seed=1)
    assert shards_after({})[0] == 6
