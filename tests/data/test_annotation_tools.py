import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.data import audit_dataset, load_dataset, read_examples, reading_with
from ece_bench.data.formats import read_records
from ece_bench.errors import InputError
from tests.data.builders import doccano, strings, task, write

TEXT = "rain made floods and mud"
SPANS = [(0, 4, "Weather"), (10, 16, "Flood"), (21, 24, "Mud")]
RAIN_FLOODS = [(["rain"], ["floods"])]


def save_doccano(folder, *document):
    return write(folder / "a.jsonl", [doccano(1, *document)])


def save_tasks(folder, *tasks):
    (folder / "a.json").write_text(json.dumps(tasks))
    return folder / "a.json"


def save_label_studio(folder, *document):
    return save_tasks(folder, task(1, *document))


def save_ann(folder, text, *lines):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "1.txt").write_bytes(text.encode())
    (folder / "1.ann").write_bytes("".join(f"{line}\n" for line in lines).encode())
    return folder


def save_brat(folder, text, spans, links):
    return save_ann(
        folder / "brat",
        text,
        *(f"T{n}\t{label} {a} {b}\t{text[a:b]}" for n, (a, b, label) in enumerate(spans)),
        *(f"R{n}\t{label} Arg1:T{a} Arg2:T{b}" for n, (a, b, label) in enumerate(links)),
    )


each_tool = pytest.mark.parametrize("save", [save_doccano, save_label_studio, save_brat])


def read(path, relations=None):
    with reading_with(relations=relations):
        [example] = read_examples(path)
    return example


@each_tool
@given(
    words=st.lists(st.text("abé铜", min_size=1, max_size=3), min_size=4, max_size=4),
    ends=st.lists(st.permutations(range(4)), max_size=4),
    labels=st.lists(st.sampled_from(["Causes", "NonCausal"]), min_size=4, max_size=4),
)
def test_exactly_the_chosen_links_become_pairs(tmp_path_factory, save, words, ends, labels):
    starts = [sum(len(word) + 1 for word in words[:n]) for n in range(4)]
    spans = [(at, at + len(words[n]), f"Type{n}") for n, at in enumerate(starts)]
    links = [
        (0, 1, "Causes"),
        *((a, b, label) for (a, b, *_), label in zip(ends, labels, strict=False)),
    ]
    example = read(save(tmp_path_factory.getbasetemp(), " ".join(words), spans, links), "Causes")
    assert [
        [(e.type, a.text, a.start) for e in pair.events for a in e.arguments]
        for pair in example.pairs
    ] == [
        [(f"Type{n}", words[n], starts[n]) for n in (a, b)]
        for a, b, label in links
        if label == "Causes"
    ]


@each_tool
def test_several_labels_need_a_choice_and_the_rest_is_counted(tmp_path, save, caplog):
    path = save(tmp_path, TEXT, SPANS, [(0, 1, "Causes"), (1, 0, "Same"), (0, 9, "Causes")])
    with pytest.raises(InputError, match=r"'Causes' \(1\), 'Same' \(1\).*--relations"):
        read(path)
    with pytest.raises(InputError, match="None has the label 'same'"):
        read(path, ["Causes", "same"])
    assert strings(read(path, "Causes")) == RAIN_FLOODS
    for count in ("or a direction: 1.", "does not name: 1.", "no link: 1. Their labels: 'Mud'"):
        assert count in caplog.text


@each_tool
@pytest.mark.parametrize("label", ["NonCausal", "Rel_Zero", "no_relation", "Other", "NA", "无关"])
def test_a_lone_label_that_denies_the_link_is_not_causal(tmp_path, save, label):
    with pytest.raises(InputError, match="--relations"):
        read(save(tmp_path, TEXT, SPANS, [(0, 1, label)]))


@each_tool
def test_labels_can_turn_an_arrow_round(tmp_path, save):
    sides = [(0, 4, "Cause"), (10, 17, "effect"), (21, 24, "non-causal")]
    example = read(save(tmp_path, TEXT, sides, [(1, 0, "link"), (0, 2, "link")]))
    assert (strings(example), example.pairs[0].types) == (RAIN_FLOODS, ("event", "event"))
    for label in ("caused_by", "Effect-Cause", "has_cause", "Cause-Effect(e2,e1)", "stemsFrom"):
        assert strings(read(save(tmp_path, TEXT, SPANS, [(1, 0, label)]))) == RAIN_FLOODS


@each_tool
def test_a_signal_word_is_neither_cause_nor_effect(tmp_path, save, caplog):
    spans = [(0, 4, "Cause"), (5, 9, "Signal"), (10, 16, "Effect")]
    links = [(0, 1, "x"), (1, 2, "x"), (0, 2, "x")]
    assert strings(read(save(tmp_path, TEXT, spans, links))) == RAIN_FLOODS
    assert "or a direction: 2" in caplog.text


@pytest.mark.parametrize(
    ("change", "cause"), [({"id": "s0"}, "one type"), ({"type": "hypertextlabels"}, "cannot be")]
)
def test_no_label_studio_span_is_passed_over(tmp_path, change, cause):
    exported = task(1, TEXT, SPANS, [])
    exported["annotations"][0]["result"][1] |= change
    with pytest.raises(InputError, match=cause):
        read(save_tasks(tmp_path, exported))


@pytest.mark.parametrize("denial", ["Negation T3", "Factuality E1 False"])
def test_brat_denials_and_symmetric_links_are_counted(tmp_path, caplog, denial):
    spans = ["T1\tA 0 4\train", "T2\tB 10 16\tfloods", "T3\tCauses 5 9\tmade"]
    links = ["E1\tCauses:T3 Cause:T1 Effect:T2", f"A1\t{denial}", "*\tSame T1 T2"]
    assert read(save_ann(tmp_path, TEXT, *spans, *links)).pairs == ()
    assert "denies: 1" in caplog.text
    assert "'Same' (1)" in caplog.text


def test_labels_are_chosen_over_all_splits(tmp_path):
    for split, label in [("train", "Causes"), ("dev", "Causes"), ("test", "Prevents")]:
        save_brat(tmp_path, f"{TEXT} {split}", SPANS, [(0, 1, label)]).rename(tmp_path / split)
    with pytest.raises(InputError, match="--relations"):
        load_dataset(tmp_path)
    dataset = load_dataset(tmp_path, relations=["Causes"])
    assert (strings(dataset.train[0]), dataset.test[0].pairs) == (RAIN_FLOODS, ())


@pytest.mark.parametrize("emoji_width", [1, 2])
def test_an_emoji_may_count_as_two(tmp_path, emoji_width):
    shift = emoji_width + 1
    spans = [(a + shift, b + shift, label) for a, b, label in SPANS[:2]]
    exported = task(1, " " * shift + TEXT, spans, [(0, 1, "x")])
    exported["data"]["text"] = f"😀 {TEXT}"
    assert strings(read(save_tasks(tmp_path, exported))) == RAIN_FLOODS
    assert strings(read(save_doccano(tmp_path, f"😀 {TEXT}", spans, [(0, 1, "x")]))) == RAIN_FLOODS
    with pytest.raises(InputError, match="as one or as two"):
        read(save_doccano(tmp_path, "😀下雨导致洪水了", [(2, 4, "A"), (5, 7, "B")], [(0, 1, "x")]))


@pytest.mark.parametrize(
    ("direction", "expected"),
    [("right", RAIN_FLOODS), ("left", [(["floods"], ["rain"])]), ("bi", [])],
)
def test_label_studios_direction(tmp_path, direction, expected):
    path = save_tasks(tmp_path, task(1, TEXT, SPANS, [(0, 1, None)], direction))
    assert strings(read(path)) == expected


def test_one_annotation_of_a_task_is_read_and_an_unlabelled_task_is_no_negative(tmp_path, caplog):
    right, wrong = (task(1, TEXT, SPANS, [(0, to, "x")])["annotations"][0] for to in (1, 2))
    early, late = {"updated_at": "2024-01-01"}, {"updated_at": "2025-01-01"}
    cancelled = wrong | late | {"was_cancelled": True}
    for annotations in (
        [right | late, wrong | early],
        [right | early | {"ground_truth": True}, wrong | late],
        [right | early, cancelled],
    ):
        tasks = [{"id": 1, "annotations": annotations}, {"id": 2, "annotations": [cancelled]}]
        path = save_tasks(tmp_path, *(t | {"data": {"body": TEXT}} for t in tasks))
        assert strings(read(path)) == RAIN_FLOODS
    for count in ("cancelled annotations: 2", "ground truth: 1", "no annotation: 1"):
        assert count in caplog.text


@pytest.mark.parametrize(
    ("exported", "cause"),
    [({"annotation_id": 1, "label": []}, "JSON-MIN"), ({"label": [[0, 4, "A"]]}, "no 'relations'")],
)
def test_an_export_without_relations_says_so(tmp_path, exported, cause):
    with pytest.raises(InputError, match=cause):
        read(save_tasks(tmp_path, {"id": 1, "text": TEXT, **exported}))


def test_brat_events_as_links(tmp_path, caplog):
    folder = save_ann(
        tmp_path,
        "heavy\r\nrain made big bad floods",
        "T1\tArgument 0 5;7 11\theavy rain",
        "T2\tArgument 17 20;25 31\tbig floods",
        "T3\tConsequence 12 16\tmade",
        "E1\tConsequence:T3 Effect:T2 Cause:T1",
        "E2\tConsequence:T3 Effect:T1",
        "E3\tConsequence:T3 Effect:T1 Cause:T2",
        "A1\tNegation E3",
        "E4\tNonCausal:T3 Arg0:T1 Arg1:T2",
        "#1\tAnnotatorNotes T1\tsure",
    )
    (folder / "2.txt").write_text("Not labelled.")
    assert strings(read(folder)) == [(["heavy\nrain"], ["big", "floods"])]
    for count in ("direction: 1", "denies: 1", "'NonCausal' (1)", "no .ann file: 1"):
        assert count in caplog.text


def test_brat_suffixes_may_be_in_capitals_and_hidden_files_are_skipped(tmp_path):
    annotations = "T1\tCause 0 4\train\nT2\tEffect 12 18\tfloods\nR1\tCauses Arg1:T1 Arg2:T2\n"
    for text, ann in [("a.TXT", "a.ANN"), ("sub/b.txt", "sub/b.ANN"), (".old/c.txt", ".old/c.ann")]:
        (tmp_path / text).parent.mkdir(exist_ok=True)
        (tmp_path / text).write_text("rain causes floods")
        (tmp_path / ann).write_text(annotations)
    (tmp_path / "._a.ann").write_bytes(b"\0")
    records = read_records(tmp_path)
    assert [(r.id, len(r.pairs)) for r in records] == [("a", 1), ("sub/b", 1)]
    for name in ("a.TXT", "a.ANN"):
        assert read_records(tmp_path / name)[0].pairs == records[0].pairs


def test_brat_links_between_events_keep_their_roles(tmp_path):
    spans = ["T1\tRain 0 4\train", "T2\tPlace 8 12\tPeru", "T3\tFlood 14 20\tfloods"]
    events = ["E1\tRain:T1 Place:T2", "E2\tFlood:T3", "R1\tCauses Arg2:E2 Arg1:E1"]
    [pair] = read(save_ann(tmp_path, "rain in Peru: floods", *spans, *events) / "1.ann").pairs
    assert pair.types == ("Rain", "Flood")
    assert [(a.role, a.text) for a in pair.cause.arguments] == [
        ("trigger", "rain"),
        ("Place", "Peru"),
    ]


@pytest.mark.parametrize(
    ("line", "cause"), [("T1\tA 3 7\train", "disagrees"), ("T1\tA 3\train", "not a brat")]
)
def test_a_bad_brat_line_is_named(tmp_path, line, cause):
    with pytest.raises(InputError, match=rf"1\.ann, line 2: .*{cause}"):
        read(save_ann(tmp_path, TEXT, "T0\tA 0 4\train", line))


@pytest.mark.parametrize(
    ("name", "relations", "texts", "pairs"),
    [
        ("doccano/social-science-val.jsonl", ["Rel_CE"], 453, 310),
        ("label-studio/inflation-3-tasks.json", None, 3, 4),
        ("brat", ["Consequence", "Purpose"], 1, 5),
    ],
)
def test_real_exports(shared_data, name, relations, texts, pairs):
    if not (path := shared_data / "formats" / name).exists():
        pytest.skip("needs the sample exports")
    with reading_with(relations=relations):
        examples = read_examples(path)
        assert not audit_dataset(path).errors
    assert (len(examples), sum(len(example.pairs) for example in examples)) == (texts, pairs)
