import pytest

from ece_bench.ceilings import ceilings
from ece_bench.config.loading import load_profile
from ece_bench.config.profile import MULTILINGUAL_ENCODER
from ece_bench.data import audit_dataset, load_dataset
from ece_bench.errors import InputError
from ece_bench.helpers.hub import DEFAULT_ENCODERS
from ece_bench.runner.plan import plan_experiment
from tests.data.builders import write

KOREAN = ("칠레에서 파업이 일어나 쌀의 가격이 올랐다", "칠레", "쌀")
ENGLISH = ("Frost in São Paulo pushed café prices up", "Frost", "prices")
CHINESE = ("PVC减产导致电缆涨价", "PVC", "电缆")


def save(folder, *rows):
    records = [
        {"text": f"{text} {n}", "cause": cause, "effect": effect}
        for n in range(10)
        for text, cause, effect in rows
    ]
    return write(folder / "a.jsonl", records)


@pytest.mark.parametrize(
    ("rows", "language", "is_multilingual", "unit"),
    [
        ([ENGLISH], "en", False, "word"),
        ([CHINESE], "zh", False, "character"),
        ([KOREAN], "en", True, "character"),
        ([("Заморозки подняли цены", "Заморозки", "цены")], "en", True, "word"),
        ([("Hạn hán ở Việt Nam làm tăng giá", "Hạn hán", "giá")], "en", True, "word"),
        ([("น้ำค้างแข็งทำให้ราคาสูงขึ้น", "น้ำค้างแข็ง", "ราคา")], "zh", True, "character"),
        ([("霜害でコーヒーの価格が上昇した", "霜害", "価格")], "zh", True, "character"),
        ([CHINESE, ("铜减产，铝涨价", "铜", "铝"), ENGLISH], "zh", True, "character"),
    ],
)
def test_the_encoder_and_unit_follow_the_data(tmp_path, rows, language, is_multilingual, unit):
    dataset = load_dataset(save(tmp_path, *rows))
    encoder = load_profile("compact").for_dataset(dataset).encoder
    name = MULTILINGUAL_ENCODER if is_multilingual else DEFAULT_ENCODERS[language]
    assert (dataset.language, encoder.name, encoder.unit) == (language, name, unit)
    chosen = load_profile("compact", {"encoder.name": "mine", "encoder.unit": "word"})
    assert chosen.for_dataset(dataset) == chosen


def test_korean_nouns_can_be_marked_apart_from_their_particles(tmp_path, monkeypatch):
    monkeypatch.setattr("ece_bench.registry.model_names", lambda: ["dualcor"])
    path = save(tmp_path, KOREAN)
    assert ceilings(load_dataset(path))["dualcor"]["ece"]["f1"] == 100
    options = {"models": ["linear"], "dataset": path, "out": tmp_path}
    assert plan_experiment("demo", **options).cells[0].profile.encoder.unit == "character"
    with pytest.raises(InputError, match=r"near 0.*encoder.unit=character"):
        plan_experiment("demo", overrides={"encoder.unit": "word"}, **options)


def test_data_that_no_tokens_can_express_stops_a_run(tmp_path):
    path = save(tmp_path, ("Brasiliassa halla nosti kahvin hintaa", "Brasilia", "kahvi"))
    assert "near 0: 16 of the 16 arguments in train" in audit_dataset(path).problems[-1].message
    with pytest.raises(InputError, match=r"near 0.*no offsets"):
        plan_experiment("demo", models=["linear"], dataset=path, out=tmp_path)
