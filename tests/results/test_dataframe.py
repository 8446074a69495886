import json

import pytest

from ece_bench.data import load_dataset, to_record
from ece_bench.errors import InputError
from ece_bench.results.dataframe import load_results
from ece_bench.results.reading import read_cells
from ece_bench.results.reference import reference_folder
from ece_bench.runner.importing import import_predictions

KEY = ["experiment", "dataset", "profile", "model", "seed", "split", "scorer", "metric"]


def test_the_reference_results_have_one_row_for_each_stored_score():
    results = load_results()
    main = results.query("is_main and split == 'test' and scorer == 'strict'")
    assert len(main) == len(read_cells(reference_folder()))
    rows = results.set_index(KEY).to_dict("index")
    for record in (cell.record for cell in read_cells(reference_folder())):
        cell = record.experiment, record.data.name, record.profile, record.model, record.seed
        for split, scorers in record.scores.items():
            for scorer, metrics in scorers.items():
                for metric, scores in metrics.items():
                    row = rows.pop((*cell, split, scorer, metric))
                    assert row.items() >= (scores | dict(record.timings or {})).items()
                    assert row["parameters"] == record.training.parameters
    # The rest is what older cells did not store.
    assert all(key[-1] in ("pair", "partial") for key in rows)
    assert all(row["tp"] + row["fn"] > 0 for key, row in rows.items() if key[-3] == "test")


def test_what_is_unknown_is_missing_and_the_columns_keep_their_types(tmp_path):
    data, file = load_dataset("sample"), tmp_path / "gold.json"
    file.write_text(json.dumps([to_record(example.id, example.pairs) for example in data.test]))
    import_predictions(file, "mine", out=tmp_path, dataset=data)
    results = load_results(str(tmp_path))
    assert results.dtypes.equals(load_results().dtypes)
    assert set(results.split) == {"test"} and set(results.query("scorer == 'strict'").f1) == {100}
    assert results[["parameters", "fit_core_seconds", "peak_memory_mb"]].isna().all(axis=None)


def test_a_folder_without_results_is_an_error(tmp_path):
    with pytest.raises(InputError, match="holds no results"):
        load_results(tmp_path)
    with pytest.raises(InputError, match="no such folder"):
        load_results(tmp_path / "typo")
