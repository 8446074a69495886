import pytest

from ece_bench.checkpoint import MANIFEST_FILE, load_checkpoint, save_checkpoint
from ece_bench.errors import InputError
from ece_bench.registry import load_model
from tests.toy import LABELS, SPEC, Rule, context_for, save_rule


@pytest.fixture
def folder(tmp_path):
    return save_rule(tmp_path / "checkpoint")


def test_a_cell_loads_with_its_labels_and_no_path_of_this_machine(folder):
    model = load_checkpoint(folder.parent, adapter=SPEC)
    assert (model.weights, model.context.labels) == ("weights", LABELS)
    assert model.context.cache_dir is model.context.work_dir is None
    assert str(folder.parent) not in (folder / MANIFEST_FILE).read_text("utf-8")


def test_code_that_a_checkpoint_names_is_not_imported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = tmp_path / "named.py"
    code.write_text("from tests.toy import Rule")
    entry, context = load_model("named.py:Rule"), context_for()
    save_checkpoint(entry, {}, context, entry.build({}, context), "saved")
    code.write_text("open('imported', 'w').close()")
    with pytest.raises(InputError, match="--adapter"):
        load_checkpoint("saved")
    assert not (tmp_path / "imported").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("rule.txt", "weights", "weighty", "rule.txt does not match"),
        (MANIFEST_FILE, '"format_version": 2', '"format_version": 3', "newer"),
        (MANIFEST_FILE, "}", "", "not valid JSON"),
        (MANIFEST_FILE, "市场价格提升", "市场价格下降", "do not match their checksum"),
        (MANIFEST_FILE, '"zh"', "3", "damaged checkpoint: language"),
    ],
)
def test_damage_is_refused(folder, file, old, new, message):
    path = folder / file
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=message):
        load_checkpoint(folder, adapter=SPEC)


def test_other_code_and_missing_files_are_refused(folder, monkeypatch):
    with pytest.raises(InputError, match="not by 'linear'"):
        load_checkpoint(folder, adapter="linear")
    monkeypatch.setattr(Rule, "version", "2")
    assert load_checkpoint(folder, adapter=SPEC).weights == "weights"
    monkeypatch.setattr(Rule, "weights_version", "2")
    with pytest.raises(InputError, match="code reads version 2"):
        load_checkpoint(folder, adapter=SPEC)
    monkeypatch.undo()
    (folder / "rule.txt").unlink()
    with pytest.raises(InputError, match="is missing"):
        load_checkpoint(folder, adapter=SPEC)


def test_saving_loses_nothing(folder, monkeypatch):
    (folder / "README.md").write_text("card")
    save_rule(folder)
    assert (folder / "README.md").read_text() == "card"

    (folder.parent / "notes").mkdir()
    (folder.parent / "notes" / "mine.txt").touch()
    with pytest.raises(InputError, match="not a checkpoint"):
        save_rule(folder.parent / "notes")

    monkeypatch.setattr(Rule, "save", lambda self, folder: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        save_rule(folder)
    assert load_checkpoint(folder, adapter=SPEC).weights == "weights"
    assert sorted(path.name for path in folder.parent.iterdir()) == ["checkpoint", "notes"]
