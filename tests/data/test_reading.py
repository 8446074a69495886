import contextlib
import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ece_bench.data import (
    files,
    load_dataset,
    read_examples,
    read_predictions,
    reading_with,
    stream_texts,
)
from ece_bench.data.formats import json_records
from ece_bench.data.formats.json_records import MAX_NESTING, MAX_RECORD_CHARACTERS
from ece_bench.data.language import first_occurrence
from ece_bench.errors import InputError
from ece_bench.schema import Argument, Text
from tests.data.builders import doccano, lines, pair, record, some_pairs, task, write

NATIVE = [
    record(
        n, f"{n}号：铜和铝减产\u2028𠮷林锌涨价", pair("减 product=铜 product=铝", "涨 region=𠮷林")
    )
    for n in range(1, 13)
]


def ccks(**changes):
    fields = {"reason_type": "减", "reason_product": "铜,铝", "result_type": "涨"}
    result = [{**fields, "result_region": "𠮷林", **changes}]
    return [{"text_id": r["id"], "text": r["text"], "result": result} for r in NATIVE]


CLEAN = lines(NATIVE)
SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "gb18030": CLEAN.encode("gb18030"),
    "gzip": gzip.compress(CLEAN.encode("gb18030")),
    "joined files": "".join("\ufeff" + lines([r]) for r in NATIVE),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n"),
    "reversed": lines(NATIVE[::-1]),
    "numeric ids": lines({**r, "id": int(r["id"])} for r in NATIVE),
    "float ids": lines({**r, "id": float(r["id"])} for r in NATIVE),
    "array": json.dumps(NATIVE),
    "indented array": json.dumps(NATIVE, indent=2),
    "indented objects": "\n".join(json.dumps(r, indent=2) for r in NATIVE),
    "extra keys": lines({"source": {"a": [1]}, "result": "ok", **r} for r in NATIVE),
    "ccks": lines(ccks()),
    "empty roles": lines(ccks(reason_region=None, result_product="", reason_industry=float("nan"))),
    "spaced commas": lines(ccks(reason_product=" 铜 , 铝,")),
    "listed arguments": lines(ccks(reason_product=["铜", "铝"], reason_score=0.5)),
    "python": "".join(f"{r}\n" for r in ccks(reason_region=None)),
}


def saved(folder, content):
    path = folder / "file.jsonl"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("way", SAVED)
def test_however_it_is_saved_a_file_reads_the_same(tmp_path, way):
    clean, path = write(tmp_path / "clean" / "file.jsonl", NATIVE), saved(tmp_path, SAVED[way])
    assert load_dataset(path) == load_dataset(clean)
    assert read_predictions(path) == read_predictions(clean)
    assert set(stream_texts(path)) == {Text(r["id"], r["text"]) for r in NATIVE}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
@pytest.mark.parametrize("sample", range(200, 204))
def test_a_file_longer_than_the_encoding_sample(tmp_path, monkeypatch, encoding, sample):
    monkeypatch.setattr(files, "FILE_SAMPLE", sample)
    text = "上海铜矿减产\n" * 50
    assert files.read_text(saved(tmp_path, text.encode(encoding))) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf8_is_never_taken_for_another_encoding(tmp_path_factory, text):
    assert files.read_text(saved(tmp_path_factory.getbasetemp(), text)) == text


@pytest.mark.parametrize("start", ['<meta charset="gb2312">', "BM ", "ID3", "+/v8 ~{ab~}"])
def test_a_text_does_not_choose_its_files_encoding(tmp_path, start):
    assert files.read_text(saved(tmp_path, f"{start}São 铜")) == f"{start}São 铜"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Frost in São Paulo pushed Brazil’s coffee prices up."),
        ("big5", "巴西礦難導致鐵礦石供應減少，鋼材價格上漲"),
        ("cp932", "ブラジルの霜害でコーヒーの価格が上昇した"),
        ("cp1251", "Заморозки в Гане подняли цены на сахар."),
    ],
)
def test_another_encoding_is_read_and_named(tmp_path, caplog, encoding, text):
    path = saved(tmp_path, lines([record(1, text)]).encode(encoding))
    assert list(stream_texts(path)) == [Text("1", text)]
    assert f"file.jsonl as {encoding}" in caplog.text


def test_a_mixture_of_encodings_is_refused(tmp_path):
    path = saved(tmp_path, "Frost in São Paulo\n".encode() + "A strike in México".encode("cp1252"))
    with pytest.raises(InputError, match="mixes UTF-8 with another"):
        list(stream_texts(path))


def test_a_named_encoding_holds_for_all_that_is_not_utf8(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "FILE_SAMPLE", 64)
    late = "a" * 100 + "£5 é"
    with pytest.raises(InputError, match="--encoding"):
        files.read_text(saved(tmp_path, late.encode("cp850")))
    with reading_with(encoding="cp850"):
        for text, encoding in [(late, "cp850"), ("£5 é", "cp850"), ("£5 é", "utf-8")]:
            assert files.read_text(saved(tmp_path, text.encode(encoding))) == text


def test_an_array_is_read_across_blocks_and_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(json_records, "MAX_RECORD_CHARACTERS", 700)
    content = json.dumps(NATIVE, indent=1)
    assert read_predictions(saved(tmp_path, content)) == read_predictions(saved(tmp_path, CLEAN))
    line = content.count("\n") + 1
    with pytest.raises(InputError, match=f"line {line}: not valid JSON at column 2"):
        read_predictions(saved(tmp_path, content[:-1] + ",x]"))
    with pytest.raises(InputError, match="line 2: the record is over the limit"):
        read_predictions(saved(tmp_path, '[\n{"x": [' + "0," * 5000 + "0]}]"))
    monkeypatch.setattr(files, "MAX_FILE_CHARACTERS", 2000)
    for data in (content, gzip.compress(content.encode())):
        with pytest.raises(InputError, match="over the limit of 2,000"):
            read_predictions(saved(tmp_path, data))


def test_spaces_around_an_argument_are_not_part_of_it(tmp_path):
    given = record(1, "in Peru now", pair("A p=x", "B p=y"))
    given["pairs"][0]["cause"]["arguments"][0].update(text=" Peru ", start=2, end=8)
    given["pairs"][0]["effect"]["arguments"][0].update(text="Peru ")
    [example] = read_examples(write(tmp_path / "a.jsonl", [given]))
    assert {event.arguments for event in example.pairs[0].events} == {
        (Argument("p", "Peru", 3, 7),)
    }


@pytest.mark.parametrize(
    ("given", "key"),
    [
        ({"pairs": [{"cause": {"type": "A", "args": [{}]}, "effect": {"type": "B"}}]}, "args"),
        ({"pairs": [{"cause": {"type": "A", "place": "x"}, "effect": {"type": "B"}}]}, "place"),
        ({"result": [{"reason_type": "A", "result_type": "B", "cause_place": "x"}]}, "cause_place"),
        ({"cause": "a", "effect": "b", "cause_place": "x"}, "cause_place"),
    ],
)
def test_a_key_whose_arguments_would_be_lost_is_named(tmp_path, given, key):
    with pytest.raises(InputError, match=f"key '{key}'"):
        read_predictions(write(tmp_path / "a.jsonl", [{"id": 1, **given}]))


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ("cut by 1,200 tonnes of tea", "1,200 tonnes,tea", ["1,200 tonnes", "tea"]),
        ("减产1,200吨", "1,200吨", ["1,200吨"]),
        ("in Peru and Chile", "Peru, Chile", ["Peru", "Chile"]),
        ("in Peru, Chile", "Peru,Chile", ["Peru", "Chile"]),
        ("铜,铝减产", "铜,铝", ["铜", "铝"]),
        ("in Washington, D.C.", ["Washington, D.C."], ["Washington, D.C."]),
        ("in Washington, D.C.", "Washington, D.C.", None),
        (None, "Washington, D.C.", None),
    ],
)
def test_a_comma_in_a_ccks_field_is_read_right_or_refused(tmp_path, text, field, expected):
    result = [{"reason_type": "A", "reason_place": field, "result_type": "B"}]
    path = write(tmp_path / "a.jsonl", [{"text_id": 1, "text": text, "result": result}])
    if expected is None:
        with pytest.raises(InputError, match="one argument or two"):
            read_predictions(path)
    else:
        assert [a.text for a in read_predictions(path)["1"][0].cause.arguments] == expected


def nested(depth):
    return '{"id": 1, "pairs": [], "x": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


BAD = {
    "file is empty": " \n",
    "binary": b"\x89PNG\r\n\x1a\n\0\0\xff",
    "gzip file is truncated": gzip.compress(CLEAN.encode())[:-20],
    "line 12: the JSON ends too early": CLEAN[:-9],
    "line 3: the JSON ends too early": "[\n" + lines(NATIVE[:1]) + ',{"id": 2',
    "line 4: not valid JSON at column 7": '\n[\n{"id": 1, "pairs": []},\n{"id" 2}]',
    "line 3: something follows": '[\n{"id": 1, "pairs": []}\n] []',
    "line 5: the record has no 'id'": '{\n"id": 1, "pairs": []\n}\n\n{\n"pairs": []\n}',
    "too many digits": '{"id": ' + "1" * 5000 + "}",
    "line 1: expected a JSON object": "铜涨价\n",
    "columns named text, cause and effect, but found 'id'": "id,text\n1,铜\n",
    "neither 'pairs'": '{"data": []}',
    "line 13: the id '1' is repeated from line 1": CLEAN + lines(NATIVE[:1]),
    "given twice": '{"id": 1, "id": 2, "pairs": []}',
    "surrogate": r'{"id": "\ud800", "pairs": []}',
    "plain Python literal": "{'text_id': 1, 'result': list()}",
    "nested beyond": nested(MAX_NESTING + 1),
    "line 1: the record is nested": f"[{nested(100_000)}]",
    "over the limit": lines([record(1, "a" * MAX_RECORD_CHARACTERS)]),
    "record is over the limit": json.dumps([record(1, "a" * MAX_RECORD_CHARACTERS)]),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_names_the_cause(tmp_path, cause):
    with pytest.raises(InputError, match=f"file.jsonl.*{cause}"):
        read_predictions(saved(tmp_path, BAD[cause]))


def test_nesting_up_to_the_limit_is_read(tmp_path):
    assert read_predictions(saved(tmp_path, nested(MAX_NESTING))) == {"1": ()}


def test_plain_text_is_counted_without_blank_lines_and_kept_as_given(tmp_path):
    path = saved(tmp_path, "[快讯] 铜涨价\r\n\r\n  {铝}\r\n".encode("gb18030"))
    assert list(stream_texts(path)) == [Text("1", "[快讯] 铜涨价"), Text("2", "  {铝}")]


@pytest.mark.parametrize("content", ["\n \n", "[]"])
def test_input_with_no_text_is_an_error(tmp_path, content):
    with pytest.raises(InputError, match="no text to read"):
        list(stream_texts(saved(tmp_path, content)))


@pytest.mark.parametrize(
    ("argument", "text", "start"),
    [
        ("oil", "soil and oils need oil", 19),
        ("oil", "the soil", -1),
        ("$5", "US$5", 2),
        ("PE", "LLDPE和PE涨价", 6),
        ("PE", "LLDPE涨价", 3),
        ("铜", "电解铜和铜", 2),
        ("쌀", "오늘 쌀의 가격", 3),
    ],
)
def test_first_occurrence(argument, text, start):
    assert first_occurrence(argument, text) == start


def test_given_offsets_and_commas_are_kept(tmp_path):
    given = record(1, "1,3 and 1,3", pair("A p=1,3", "B"))
    given["pairs"][0]["cause"]["arguments"][0]["start"] = 8
    [example] = read_examples(write(tmp_path / "a.jsonl", [given]))
    assert example.pairs[0].cause.arguments == (Argument("p", "1,3", 8, 11),)


@given(some_pairs)
def test_written_pairs_read_back(tmp_path_factory, pairs):
    path = write(tmp_path_factory.getbasetemp() / "pairs.jsonl", [record(7, None, *pairs)])
    assert read_predictions(path) == {"7": tuple(pairs)}


def read_every_way(path):
    for read in (load_dataset, read_predictions, lambda path: list(stream_texts(path))):
        with contextlib.suppress(InputError):
            read(path)


@given(st.sampled_from(sorted(SAVED)), st.integers(0, 400), st.integers(0, 3000), st.binary())
def test_damaged_bytes_raise_nothing_but_input_errors(tmp_path_factory, way, at, lost, added):
    path = saved(tmp_path_factory.getbasetemp(), SAVED[way])
    data = path.read_bytes()
    path.write_bytes(data[:at] + added + data[at + lost :])
    read_every_way(path)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)


def with_each_part_replaced(node, value):
    yield value
    if isinstance(node, dict):
        for key, child in node.items():
            yield from ({**node, key: new} for new in with_each_part_replaced(child, value))
    elif isinstance(node, list):
        for at, child in enumerate(node):
            for new in with_each_part_replaced(child, value):
                yield [*node[:at], new, *node[at + 1 :]]


@settings(max_examples=25)
@given(VALUES, st.sampled_from([json.dumps, ascii]))
def test_any_value_anywhere_raises_nothing_but_input_errors(tmp_path_factory, value, dump):
    argument = {"role": "p", "text": "a", "start": 0, "end": 1}
    side = {"type": "A", "arguments": [argument]}
    native = {"id": 1, "text": "a", "pairs": [{"score": 1, "cause": side, "effect": side}]}
    row = {"id": 1, "text": "a", "cause": "a", "effect": "a", "cause_start": 0, "label": "x"}
    spans = [(0, 1, "A"), (2, 3, "B")]
    exports = (doccano(1, "a b😀", spans, [(0, 1, "x")]), task(1, "a b", spans, [(0, 1, "x")]))
    records = [
        r
        for base in (native, ccks()[0], row, *exports)
        for r in with_each_part_replaced(base, value)
    ]
    text = CLEAN + "".join(f"{dump(r)}\n" for r in records)
    read_every_way(saved(tmp_path_factory.getbasetemp(), text))


@pytest.mark.parametrize("mark", [{"relation": "NonCausal"}, {"negated": True}, {"causal": 0}])
def test_a_native_pair_that_is_marked_as_not_causal_is_refused(tmp_path, mark):
    def saved(extra):
        pairs = [{"cause": "Frost", "effect": "hit tea"} | extra]
        return write(tmp_path / "a.jsonl", [{"id": 1, "text": "Frost hit tea.", "pairs": pairs}])

    with pytest.raises(InputError, match="line 1: a pair is marked as negated or not causal"):
        read_examples(saved(mark))
    assert read_examples(saved({"relation": "causes", "negated": False, "label": 0}))[0].pairs


def test_an_argument_that_was_joined_across_a_line_break_keeps_its_place(tmp_path):
    cause = {"text": "铁矿石", "start": 0, "end": 4}
    given = {"id": 1, "text": "铁矿\n石减产，钢涨价", "pairs": [{"cause": cause, "effect": "钢"}]}
    (example,) = read_examples(write(tmp_path / "a.jsonl", [given]))
    assert example.pairs[0].cause.arguments == (Argument("span", "铁矿\n石", 0, 4),)
