import multiprocessing
import os
import signal

import numpy as np
import pytest

from ece_bench.helpers.progress import no_progress
from ece_bench.nn.encoders.feature_cache import SHARD_TEXTS, cached_features
from tests.neural import build, sample, save_small_bert

TEXTS = [[number] * (1 + number % 5) for number in range(3 * SHARD_TEXTS)]


def encode(texts):
    return [np.array(text, np.float16)[:, None] for text in texts]


def fill_until_killed(folder):
    def save(file, rows, real=np.save):
        if list(folder.glob("*.npy")):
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
    assert not list(tmp_path.glob("*.partial"))


@pytest.mark.parametrize("kept_bytes", [0, 20, 200])
def test_a_truncated_shard_is_named_and_made_again(tmp_path, caplog, kept_bytes):
    cached_features(TEXTS, encode, "key", tmp_path, no_progress)
    shard = next(tmp_path.glob("*.npy"))
    shard.write_bytes(shard.read_bytes()[:kept_bytes])
    features = cached_features(TEXTS, encode, "key", tmp_path, no_progress)
    assert [rows[:, 0].tolist() for rows in features] == TEXTS
    assert f"{shard} is damaged" in caplog.text


def test_whatever_shapes_the_features_keys_them(tmp_path):
    bert = save_small_bert(tmp_path / "bert")

    def shards_after(changes, texts=8, cache_dir=tmp_path):
        adapter = build("dualcor", profile="compact", changes=bert | changes, cache_dir=cache_dir)
        features = adapter.training_instances(sample().train[:texts])[0].features
        return len(list(tmp_path.glob("features/*.npy"))), features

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
