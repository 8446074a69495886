import contextlib
import csv
import io
import re
import unicodedata
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ece_bench.data import audit_dataset, read_examples, stream_texts
from ece_bench.data.formats import workbook
from ece_bench.errors import InputError
from ece_bench.schema import UNTYPED, Labels, Text
from tests.data.builders import strings, write

HEADER = ["text", "cause", "effect"]
TWO = 'Frost in São Paulo hit coffee; a "big" strike,\nin México, cut tea.'
ROWS = [
    [TWO, "Frost in São Paulo", "hit coffee"],
    ["The board meets on Monday.", "", ""],
    [TWO, 'a "big" strike', "cut tea"],
    ["Drought raised Brazil’s maïs prices.", "Drought", "maïs prices"],
]
EXPECTED = {
    TWO: [(["Frost in São Paulo"], ["hit coffee"]), (['a "big" strike'], ["cut tea"])],
    ROWS[1][0]: [],
    ROWS[3][0]: [(["Drought"], ["maïs prices"])],
}


def save_csv(folder, rows, encoding="utf-8", name="a.csv", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    (folder / name).write_bytes(text.getvalue().encode(encoding))
    return folder / name


def save_xlsx(folder, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def read(path):
    return {example.text: strings(example) for example in read_examples(path)}


LAYOUTS = {
    "plain": [HEADER, *ROWS],
    "title": [["Labels, by text"], [], HEADER, *ROWS],
    "padded": [[f" {cell.title()} " for cell in HEADER], *([f" {c} " for c in r] for r in ROWS)],
    "empty rows": [[], HEADER, ["", "", ""], *ROWS[:2], [], *ROWS[2:], [" "]],
    "other columns": [["", *row[::-1], "notes"] for row in [HEADER, *ROWS]],
    "joined": [HEADER, *ROWS[:2], HEADER, *ROWS[2:]],
    "merged": [HEADER, ROWS[0], ["", *ROWS[2][1:]], ROWS[1], ROWS[3]],
    "short rows": [HEADER, ROWS[0], ROWS[1][:1], *ROWS[2:]],
    "placeholders": [HEADER, *([cell or "N/A" for cell in row] for row in ROWS)],
    "retyped": [
        HEADER,
        *([t, unicodedata.normalize("NFD", c).replace(" ", "\xa0"), e] for t, c, e in ROWS),
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_pairs(tmp_path, layout):
    rows = LAYOUTS[layout]
    assert read(save_xlsx(tmp_path, [["Read me"]], rows)) == EXPECTED
    for delimiter in ",;\t|":
        assert read(save_csv(tmp_path, rows, delimiter=delimiter, name="a.txt")) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_as_excel_encodes_it(tmp_path, encoding):
    assert read(save_csv(tmp_path, [HEADER, *ROWS], encoding, delimiter=";")) == EXPECTED


words = st.text('ab ,;"\t\n|铜é', max_size=6).map(lambda middle: f"x{middle}y")
tables = st.lists(st.tuples(words, words, words), min_size=1, max_size=4)


@settings(max_examples=25)
@given(tables, st.sampled_from(",;\t"), st.permutations(range(3)))
def test_any_cells_read_back(tmp_path_factory, parts, delimiter, order):
    folder = tmp_path_factory.getbasetemp()
    rows = [[f"{n} {c} {gap} {e}", c, e] for n, (c, gap, e) in enumerate(parts)]
    expected = {text: [([c], [e])] for text, c, e in rows}
    shorthand = write(folder / "a.jsonl", [dict(zip(HEADER, row, strict=True)) for row in rows])
    rows = [[row[at] for at in order] for row in [HEADER, *rows]]
    for path in (shorthand, save_xlsx(folder, rows), save_csv(folder, rows, delimiter=delimiter)):
        assert read(path) == expected
        assert list(stream_texts(path)) == [Text(str(n), t) for n, t in enumerate(expected, 1)]


def test_unquoted_cells_keep_their_quotation_marks(tmp_path):
    rows = ['"Rain," he said, made floods.; Rain; floods', 'Heat made "fire".; Heat; "fire" ']
    (tmp_path / "a.csv").write_text("\n".join(["Text; Cause; Effect", *rows]))
    assert read(tmp_path / "a.csv") == {
        '"Rain," he said, made floods.': [(["Rain"], ["floods"])],
        'Heat made "fire".': [(["Heat"], ["fire"])],
    }


def test_ids_types_and_offsets(tmp_path):
    header = ["ID", *HEADER, "Cause Type", "effectType", "cause_start"]
    rows = [
        [7, "rain, rain: floods", "rain", "floods", "weather", "flood", 6],
        [8, "heat, heat: fire", "heat", "fire", "", "", 7],
    ]
    typed, untyped = read_examples(save_xlsx(tmp_path, [header, *rows]))
    assert (typed.id, typed.pairs[0].types) == ("7", ("weather", "flood"))
    assert Labels.seen_in([untyped]) == UNTYPED
    assert [e.pairs[0].cause.arguments[0].start for e in (typed, untyped)] == [6, 6]


def test_a_column_can_deny_the_link(tmp_path):
    path = save_csv(tmp_path, [[*HEADER, "causal"], [*ROWS[0], "1"], [*ROWS[3], "0"]])
    with pytest.raises(InputError, match=r"'1' \(1\), '0' \(1\).*--relations"):
        read(path)


@pytest.mark.parametrize(
    ("fields", "count"),
    [
        ({"relation": "causes", "is_causal": "no"}, "denies: 1"),
        ({"negated": True}, "denies: 1"),
        ({"cause": "", "effect": "", "label": 1}, "or a direction: 1"),
        ({"cause": "", "effect": "", "cause_type": "rain"}, "or a direction: 1"),
    ],
)
def test_a_denied_or_half_made_row_is_counted(tmp_path, caplog, fields, count):
    row = {"text": "a b", "cause": "a", "effect": "b"} | fields
    for path in (write(tmp_path / "a.jsonl", [row]), save_csv(tmp_path, [row, row.values()])):
        caplog.clear()
        assert read(path) == {"a b": []}
        assert count in caplog.text


def test_a_record_with_no_pair_may_not_hide_one_in_other_keys(tmp_path):
    with pytest.raises(InputError, match="'causes' would be ignored"):
        read(write(tmp_path / "a.jsonl", [{"text": "a b", "causes": "a", "effect": None}]))


def test_a_row_with_too_many_cells_takes_its_text_with_it(tmp_path):
    rows = [HEADER, ["a b", "a", "b"], ["a b", "b", "a", "sure"], ["c d", "c", "d"]]
    assert [e.text for e in audit_dataset(save_csv(tmp_path, rows)).dataset.train] == ["c d"]


def test_a_quotation_across_rows_does_not_swallow_them(tmp_path):
    rows = ["text\tcause\teffect", '"We lost.\t\t', "a b\ta\tb", 'That is all."\t\t']
    (tmp_path / "a.tsv").write_text("\n".join(rows))
    audit = audit_dataset(tmp_path / "a.tsv")
    assert [problem.line for problem in audit.problems if problem.fatal] == [2]
    assert "a b" in [e.text for e in audit.dataset.train + audit.dataset.test]


def test_each_bad_row_is_named_and_takes_its_text_with_it(tmp_path):
    bad = ',a,b\na b,a,\nx y,x,z\nx y,x,y\nrain, wind,rain,wind\n"open,a,b\nc d,c,d\n'
    (tmp_path / "a.csv").write_text(f"text,cause,effect\n{bad}e,,\nf,,\n")
    audit = audit_dataset(tmp_path / "a.csv")
    causes = ["text is empty", "no 'effect'", "not in its text", "4 cells", "quote is not closed"]
    errors = [problem for problem in audit.problems if problem.line]
    for problem, row, cause in zip(errors, [2, 3, 4, 6, 7], causes, strict=True):
        assert re.search(f"a.csv, row {row}: .*{cause}", str(problem))
    kept = audit.dataset.train + audit.dataset.dev + audit.dataset.test
    assert (sorted(e.text for e in kept), audit.faulty_records) == (["c d", "e", "f"], 5)


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ([[["text", "why", "what"], ROWS[0]]], "found 'text', 'why', 'what'"),
        ([[[*HEADER, "Cause 2", "Effect 2"], ROWS[0]]], "'Cause 2' would be ignored"),
        ([[[*HEADER, "Text"], ROWS[0]]], "two columns are named"),
        ([[HEADER, ROWS[0]]] * 2, "both the sheets"),
        ([[HEADER]], "only a header"),
        ([[ROWS[3], HEADER, ROWS[0]]], "pairs above the header"),
        ([[HEADER, ["rain made mud;rain;mud"]]], "row 2: the whole row is in one cell"),
        ([[HEADER, ["rain - and mud", "rain", "-"]]], "'-' for its effect"),
        ([[HEADER, ["#NAME?"]]], "the text is a formula with no value"),
        ([[HEADER, ["a b", "=LEFT(A2)", "=RIGHT(A2)"]]], "the cause is a formula with no value"),
        ([[["id", *HEADER], [1, "a b", "a", "b"], [2, "", "b", "a"]]], "row 3.*text is empty"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, sheets, cause):
    with pytest.raises(InputError, match=cause):
        read(save_xlsx(tmp_path, *sheets))


def test_texts_come_from_the_text_column_with_their_ids(tmp_path):
    rows = [["id", "date", "text"], ["n1", "2021-03-01", "铜涨价，\n铝跌"], ["n2", "", "a, b"]]
    for path in (save_csv(tmp_path, rows, name="news"), save_xlsx(tmp_path, rows)):
        assert list(stream_texts(path)) == [Text("n1", "铜涨价，\n铝跌"), Text("n2", "a, b")]
    (tmp_path / "a.txt").write_text("Text, images and sound cost more\nText\n")
    assert len(list(stream_texts(tmp_path / "a.txt"))) == 2
    with pytest.raises(InputError, match="a column named text, but found 'id', 'body'"):
        list(stream_texts(save_csv(tmp_path, [["id", "body"], ["1", "x"]])))


def with_sheet_changed(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = "xl/worksheets/sheet2.xml"
    assert old in parts[name]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, data in (parts | {name: parts[name].replace(old, new, 1)}).items():
            archive.writestr(part, data)
    return path


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"<sheetData>", b"<a>" * 200, "nested beyond"),
        (b"<sheetData>", b" " * 3_000_000, "bytes unpacked"),
        (b"</row>", b"<c/>" * 100_000, "a row or list over the limit"),
        (b'<row r="2"', b'<row r="99999999999"', "1,000 rows"),
        (b"<worksheet", b'<!DOCTYPE a [<!ENTITY b "c">]><worksheet', "XML entities"),
        (b"</sheetData>", b"", "not a readable XLSX"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_workbook_past_a_limit_is_refused(tmp_path, monkeypatch, old, new, cause):
    for name, limit in [("UNPACKED_BYTES", 2_000_000), ("HELD_BYTES", 200_000), ("ROWS", 1000)]:
        monkeypatch.setattr(workbook, f"MAX_{name}", limit)
    with pytest.raises(InputError, match=cause):
        read(with_sheet_changed(save_xlsx(tmp_path, [HEADER, *ROWS]), old, new))


def test_formulas_with_stored_values_or_in_other_columns_are_read(tmp_path):
    rows = [[*HEADER, "length"], ["a b", "=X()", "b", "=LEN(A2)"], ["c", "=Y()"]]
    path = save_xlsx(tmp_path, rows)
    for name, value in [(b"X", b"a"), (b"Y", b"")]:
        formula = b"><f>%b()</f>" % name
        with_sheet_changed(path, formula, b' t="str"%b<v>%b</v>' % (formula, value))
    assert read(path) == {"a b": [(["a"], ["b"])], "c": []}


@settings(max_examples=30)
@given(st.integers(0, 6000), st.integers(0, 50), st.binary(max_size=9))
def test_damaged_tables_raise_nothing_but_input_errors(tmp_path_factory, at, lost, added):
    folder = tmp_path_factory.getbasetemp()
    for path in (save_csv(folder, [HEADER, *ROWS]), save_xlsx(folder, [HEADER, *ROWS])):
        data = path.read_bytes()
        path.write_bytes(data[: at % len(data)] + added + data[at % len(data) + lost :])
        with contextlib.suppress(InputError):
            audit_dataset(path)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_fincausal(shared_data, suffix):
    path = shared_data / "formats" / "spreadsheet" / f"fnp2022-kmb-task2.{suffix}"
    if not path.exists():
        pytest.skip("needs the FinCausal sample")
    audit = audit_dataset(path)
    kept = audit.dataset.train + audit.dataset.dev + audit.dataset.test
    assert ([p.line for p in audit.problems], sum(len(e.pairs) for e in kept)) == ([4], 7)


def test_rows_that_end_before_their_cause_are_counted(tmp_path, caplog):
    read_examples(save_csv(tmp_path, [HEADER, *ROWS]))
    assert not caplog.text
    read_examples(save_csv(tmp_path, [HEADER, *ROWS, ["Rain fell and"], []]))
    assert "no pair: 1, from row 6" in caplog.text
