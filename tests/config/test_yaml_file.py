from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.config.yaml_file import parse_yaml, read_yaml
from ece_bench.errors import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_every_way_of_saving_reads_the_same(tmp_path, encoding):
    path = tmp_path / "a.yaml"
    path.write_bytes("description: 事件因果关系抽取\r\n\r\nseeds: 2\r\n".encode(encoding))
    assert read_yaml(path) == {"description": "事件因果关系抽取", "seeds": 2}


def test_scalars_mean_what_they_look_like():
    values = parse_yaml("[3e-5, 010, no, 1:30, 2024-01-01, true, null, -1, '7']", "f")
    assert values == [3e-5, 10, "no", "1:30", "2024-01-01", True, None, -1, "7"]


def test_a_merge_may_be_overridden():
    assert parse_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", "f")["b"] == {"x": 1, "y": 3}


def chain(item):
    return "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} {item(n)}\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seeds: 1\nseeds: 2", 'line 2: found duplicate key "seeds"'),
        ("a:\n\t- b", "line 2: YAML does not allow a tab"),
        ("a: " + "[" * 50_000, "nested more than"),
        (chain(lambda n: f"[*a{n}]"), "nested more than"),
        (chain(lambda n: f"[*a{n}, *a{n}]"), "expands to more than"),
        ("a: &a [*a]", "refers to itself"),
        ("a: !!python/name:os.system", "could not determine a constructor for the tag"),
        ("a: " + "9" * 5000, "digits"),
        ("a: 1\n---\nb: 2", "single document"),
        ("a: !!bool maybe", "maybe"),
        ("%YAML 1.3\n---\na: 1", "version"),
        ("- a", "key: value"),
        ("a: " + "b" * 300_000, "larger than"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_name_their_cause(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"a\.yaml.*{message}"):
        read_yaml(tmp_path / "a.yaml")


@given(st.lists(st.sampled_from([*"[]{}:,-?&*!|>'\"\\#%\n\t\0 a1.eU", "<<", ": ", "&a ", "*a"])))
def test_no_text_raises_anything_but_an_input_error(pieces):
    with suppress(InputError):
        parse_yaml("".join(pieces), "f")
