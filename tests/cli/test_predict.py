import csv
import io
import json

import pytest

from tests.toy import SPEC, save_rule

CAUSAL = "铜矿减产，导致电缆涨价"


@pytest.fixture
def predict(cli, tmp_path):
    model = save_rule(tmp_path / "checkpoint")
    return lambda *given, **how: cli("predict", "--model", model, "--adapter", SPEC, *given, **how)


def test_the_readable_view_has_english_names_and_no_terminal_codes(predict):
    shown = predict("--text", f"\x1b[31m[bold]{CAUSAL}", "--text", "平稳").stdout
    assert "供给减少 (Supply down)  product: 铜矿 [11:13]" in shown
    assert "\\x1b[31m[bold]" in shown
    assert shown.endswith("[2] 平稳\n  No causal pair.\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_file_stdin_and_json_lines_agree(predict, tmp_path, encoding):
    texts = [f"  {CAUSAL}", "公司将于下周召开年度股东大会"]
    path = tmp_path / "texts.txt"
    path.write_bytes("\r\n".join(texts).encode(encoding))
    output = predict(path, "--json").stdout
    records = [json.loads(line) for line in output.splitlines()]
    assert [(r["text"], len(r["pairs"])) for r in records] == [(texts[0], 1), (texts[1], 0)]
    assert records[0]["pairs"][0]["cause"]["arguments"][0]["start"] == 2
    assert predict("--json", stdin=path.read_bytes()).stdout == output
    assert predict("--json", stdin=output).stdout == output


def test_the_edge_list_holds_no_formula(predict):
    record = json.dumps({"id": '=1,"2"', "text": "@A减产，导致电缆涨价"})
    (row,) = csv.DictReader(io.StringIO(predict("--csv", stdin=record).stdout.lstrip("\ufeff")))
    assert (row["source"], row["target"]) == ("供给减少(@A)", "市场价格提升(电缆)")
    assert (row["id"], row["cause_role_product"]) == ('\'=1,"2"', "'@A")


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["missing.txt"], None, "missing.txt"),
        (["a.txt", "--text", "a"], None, "not both"),
        (["--text", "a", "--json", "--csv"], None, "not both"),
        (["--text", "\udcff"], None, "encoding"),
        (["--text", "a", "--model", "nowhere"], None, "no checkpoint here"),
        (["--text", "a", "--device", "gpu"], None, "expected auto"),
        ([], '{"text": "a"}\n{"txt": "b"}\n', "line 2"),
    ],
)
def test_bad_input_exits_2(predict, arguments, stdin, message):
    result = predict(*arguments, stdin=stdin)
    assert result.returncode == 2
    assert message in result.stderr


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_a_closed_stdin_is_nothing_to_read(predict, monkeypatch, arguments):
    monkeypatch.setattr("sys.stdin", None)
    result = predict(*arguments)
    assert result.returncode == 2
    assert "Nothing to read" in result.stderr


def test_a_spreadsheet_gives_its_text_column_and_ids(predict, tmp_path):
    (path := tmp_path / "news.csv").write_bytes(f"id,date,text\nn1,2021,{CAUSAL}\n".encode("hz"))
    record = json.loads(predict(path, "--json", "--encoding", "hz").stdout)
    assert (record["id"], record["text"], len(record["pairs"])) == ("n1", CAUSAL, 1)
