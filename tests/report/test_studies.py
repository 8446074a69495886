import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.data.variants import DataVariant
from ece_bench.errors import InputError
from ece_bench.report import build_report, build_table, write_report
from ece_bench.report.figures import plots
from ece_bench.report.selection import StoredRow, split_rows
from ece_bench.results.reading import read_cells
from ece_bench.results.record import GridPoint
from tests.report.factory import PROFILE, write_row


def write_variant(out, model, skill, splits=("dev", "test"), config=None, **keys):
    """Write two seeds, and return their mean ECE F1 on the last of `splits`."""
    variant = DataVariant(**keys)
    data = {"name": "ece-ccks" + variant.suffix, "checksum": variant.suffix, "variant": keys}
    paths = write_row(out, model, 2, skill, data=data, splits=splits, config=config or {})
    target = paths[0].parents[2] / f"v{variant.suffix}"
    target.mkdir(exist_ok=True)
    cells = read_cells(paths[0].parent.rename(target / model))
    return sum(cell.record.scores[splits[-1]]["strict"]["ece"]["f1"] for cell in cells) / 2


def table_of(folder, kind):
    (table,) = (t for c in build_report(folder) for t in c.tables if t.name.endswith(kind))
    return table, [[entry.text for entry in row] for _, rows in table.body() for row in rows]


def test_shares_of_train_make_one_table_and_figure(tmp_path):
    tenth, whole = (write_variant(tmp_path, "dualcor", f / 2, train_fraction=f) for f in (0.1, 1))
    only = write_variant(tmp_path, "casece", 0.6)
    table, rows = table_of(tmp_path, "train-fractions")
    assert [column.label for column in table.columns] == ["Model", "10%", "100%"]
    assert rows == [
        ["DualCor", f"{tenth:.2f}", f"{whole:.2f}"],
        ["CasECE", "not run", f"{only:.2f}"],
    ]
    assert "ECE-CCKS test set" in table.caption

    chapters = build_report(tmp_path)
    names = [path.name for path in write_report(chapters, tmp_path / ".tables")]
    assert sum(name.endswith("figure-train-fractions.svg") for name in names) == 1
    assert not [name for name in names if "fraction" in name and "published" in name]


def test_splits_get_their_mean_and_other_differences_are_named(tmp_path):
    first = write_variant(tmp_path, "dualcor", 0.4)
    second = write_variant(tmp_path, "dualcor", 0.6, config={"adapter_version": "9"}, split_seed=3)
    table, ((*_, mean),) = table_of(tmp_path, "splits")
    assert [column.label for column in table.columns] == ["Model", "original", "seed 3", "Mean"]
    assert float(mean) == pytest.approx((first + second) / 2, abs=0.01)
    assert "also differ: adapter_version was 1, is now 9" in " ".join(table.notes)


def test_a_study_is_not_named_after_one_of_its_variants(tmp_path):
    for seed in (1, 2):
        write_variant(tmp_path, "dualcor", 0.4, split_seed=seed, train_fraction=0.5)
    table, _ = table_of(tmp_path, "splits")
    assert table.name == "table1-ece-ccks-train-fraction-0-5-compact-splits"


def test_a_study_with_a_dev_only_variant_is_on_dev(tmp_path):
    write_variant(tmp_path, "dualcor", 0.4)
    half = write_variant(tmp_path, "dualcor", 0.3, splits=("dev",), train_fraction=0.5)
    table, rows = table_of(tmp_path, "train-fractions")
    assert (table.metadata["split"], rows[0][1]) == ("dev", f"{half:.2f}")


def test_a_grid_is_ranked_on_dev(tmp_path):
    for rate, skill in ((1, 0.3), (2, 0.7), (3, 0.5)):
        point = {"model": "dualcor", "values": {"rate": rate}}
        name = f"dualcor (rate={rate})"
        write_row(tmp_path, name, 1, skill, config={"adapter": "dualcor"}, grid=GridPoint(**point))
    dev = {
        str(cell.record.grid.values["rate"]): cell.record.scores["dev"]["strict"]["ece"]["f1"]
        for cell in read_cells(tmp_path)
    }
    _, rows = table_of(tmp_path, "grid")
    assert rows == [["DualCor", rate, "1", f"{dev[rate]:.2f}"] for rate in "231"]


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    out = tmp_path_factory.mktemp("grid")
    for tag, rate in (("a,b=c", 0.001), ("a,b=c", 0.003), ("x/y)", 0.003)):
        values = {"encoder.layers": [-3, -1], "dualcor.tag": tag, "training.learning_rate": rate}
        point = GridPoint(model="dualcor", values=values)
        write_row(out, point.row_name, 1, config={"adapter": "dualcor"}, grid=point)
    return out


def test_rows_of_a_grid_are_named_in_full_or_by_enough_of_their_values(grid):
    def labels(rows):
        return [row[0].text for row in build_table(rows, grid).sections[0].rows]

    first, _, last = (cell.record.model for cell in read_cells(grid))
    assert labels(f"{first}=A (b, c),{last}=B") == ["A (b, c)", "B"]
    shown = "DualCor (layers=[-3, -1], tag=x/y), learning_rate=0.003)"
    assert labels("dualcor (learning_rate=0.001)=Slow,table1/dualcor (tag=x/y))") == ["Slow", shown]
    with pytest.raises(InputError, match="Several rows are named"):
        labels("dualcor (tag=a,b=c)")
    with pytest.raises(InputError, match=r"Unknown row 'dualcor \(learning_rate=0.1\)'"):
        labels("dualcor (learning_rate=0.1)=Fast")


def test_a_note_gives_a_grids_profile_keys_only_where_the_labels_do_not(tmp_path):
    for rate in (1, 2):
        point = GridPoint(model="dualcor", values={"training.learning_rate": rate})
        profile = {**PROFILE, "training": {**PROFILE["training"], "learning_rate": rate}}
        config = {"adapter": "dualcor", "profile": profile}
        write_row(tmp_path, point.row_name, 1, config=config, grid=point)
    for rows, has_note in (("{},{}", False), ("{}=Slow,{}=Fast", True)):
        named = rows.format("dualcor (learning_rate=1)", "dualcor (learning_rate=2)")
        notes = " ".join(build_table(named, tmp_path).notes)
        assert ("training.learning_rate 1" in notes) == has_note


def test_a_figure_tells_the_rows_of_a_grid_apart(grid):
    svg = plots(build_report(grid)[0])[0].render("svg").decode()
    assert (svg.count("learning_rate=0.001"), svg.count("learning_rate=0.003")) == (1, 2)


@given(st.lists(st.text("ab,=()[]/", max_size=6), min_size=1, max_size=4))
def test_any_stored_names_can_be_listed(grid, ends):
    cells = tuple(read_cells(grid)[:1])
    names = [f"m{n}{end}" for n, end in enumerate(ends)]
    stored = [StoredRow(("table1",), name, cells, False) for name in names]
    assert split_rows(",".join(names), stored) == names


def test_a_table_is_on_the_whole_dataset_unless_a_variant_is_named(tmp_path):
    tenth, whole = (write_variant(tmp_path, "mine", f / 2, train_fraction=f) for f in (0.1, 1))
    for dataset, f1 in ((None, whole), ("ece-ccks+train_fraction=0.1", tenth)):
        table = build_table("mine", tmp_path, dataset=dataset)
        assert table.sections[0].rows[0][-1].text == f"{f1:.2f}"
    assert "ECE-CCKS (10% of train) test set" in table.caption
