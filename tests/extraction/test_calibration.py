import random

import pytest

from ece_bench.extraction import Extractor
from ece_bench.extraction.calibration import (
    CALIBRATION_FILE,
    Calibration,
    calibration_error,
    outcomes_of,
)
from ece_bench.schema import CausalPair, Event
from tests.toy import SPEC, save_rule


def test_an_overconfident_model_is_brought_to_its_precision():
    rng = random.Random(0)
    confidences = [rng.uniform(0.3, 0.99) for _ in range(4000)]
    outcomes = [(p, rng.random() < p * p) for p in confidences]
    calibration = Calibration.fit(outcomes[:2000])
    assert calibration_error(outcomes[2000:]) > 15
    assert calibration_error([(calibration(p), right) for p, right in outcomes[2000:]]) < 4


def test_one_gold_pair_makes_one_prediction_right():
    first, second = (CausalPair(Event("a"), Event("b"), score) for score in (0.9, 0.6))
    assert outcomes_of([second], [first, second]) == [(0.9, True), (0.6, False)]
    assert Calibration.fit([(0.9, True)]) is None


def test_the_file_beside_a_checkpoint_calibrates_its_confidences(tmp_path):
    folder = save_rule(tmp_path / "model")
    (folder / CALIBRATION_FILE).write_text('{"slope": -1, "intercept": 0}')
    (pair,) = Extractor.load(folder, adapter=SPEC).extract("铜矿减产导致电缆涨价")
    assert pair.score == pytest.approx(0.9)
