"""What the leaderboard and the error browser are made from."""

from hypothesis import given
from hypothesis import strategies as st

from ece_bench.metrics import METRICS, count_texts
from ece_bench.report import build_report, compare
from ece_bench.report.browser import CLOSE, RIGHT, judge_pairs
from ece_bench.report.leaderboard import find_boards
from ece_bench.report.tables.leaderboard import headline, leaderboard_table
from ece_bench.schema import Argument, CausalPair, Event
from tests.report.factory import PROFILE, on_corpus, write_imported, write_row

EVENTS = st.builds(
    Event,
    st.just("t"),
    st.tuples(st.builds(Argument, st.just("r"), st.sampled_from(["a", "a b", "c"]))),
)
PAIRS = st.lists(st.builds(CausalPair, EVENTS, EVENTS), max_size=4)


def boards(folder):
    return find_boards(chapter.analysis for chapter in build_report(folder) if chapter.analysis)


def test_rows_are_ranked_and_each_lead_is_tested_as_compare_does(tmp_path):
    best = write_row(tmp_path, "pair-first", 3, 0.9)[0].parent
    second = write_row(tmp_path, "casece", 4, 0.6)[0].parent
    write_row(tmp_path, "dualcor", 2, 0.57)
    write_row(tmp_path, "linear", 1, 0.1)
    (board,) = boards(tmp_path)
    measured, published = leaderboard_table(board, "ece").sections
    assert [(row[0].text, row[1].text, row[4].text) for row in measured.rows] == [
        ("1", "PairFirst", "Significant"),
        ("2", "CasECE", "Not significant"),
        ("3", "DualCor", "Too few seeds to test"),
        ("4", "Linear", ""),
    ]
    gap = compare(best, second).differences["ece"]
    assert (
        board.difference(
            *(r for n in ("pair-first", "casece") for r in board.group.rows if r.name == n)
        )["ece"]
        == gap
    )
    assert headline(board, "ece") == (
        f"PairFirst leads CasECE by {gap.mean:.2f} points, and the lead is significant."
    )
    assert all(not row[0].text and row[1].text.endswith("(published)") for row in published.rows)
    assert ["DualCor (published)", "46.63"] in [[e.text for e in r[1:3]] for r in published.rows]
    assert not leaderboard_table(board, "pair").sections[1].rows


def test_a_board_pools_the_experiments_on_one_corpus(tmp_path):
    write_row(tmp_path, "dualcor", 3)
    write_row(tmp_path, "dualcor", 2, experiment="again")
    write_row(tmp_path, "dualcor", 1, profile="paper")
    write_row(
        tmp_path,
        "dualcor",
        1,
        experiment="longer",
        config={"profile": {**PROFILE, "first_segment": False}},
    )
    write_row(tmp_path, "dualcor-no-inter", 1, experiment="ablation")
    write_row(tmp_path, "tuning", 1, experiment="tuning", splits=["dev"])
    write_imported(tmp_path, "theirs", 2)
    write_row(tmp_path, "dualcor", 1, **on_corpus("a-corpus", "pair"))
    write_row(tmp_path, "dualcor", 1, experiment="edited", data={"checksum": "other"})
    found = boards(tmp_path)
    assert [board.group.name for board in found] == ["ece-ccks", "ece-ccks.2", "a-corpus"]
    assert {row.label: len(row.cells) for row in found[0].group.rows} == {
        "DualCor (table1-compact/dualcor)": 3,
        "DualCor (longer-compact/dualcor)": 1,
        "DualCor (paper profile)": 1,
        "theirs": 2,
    }


def test_an_unknown_score_has_no_rank(tmp_path):
    options = on_corpus("news", "ece")
    write_row(tmp_path, "dualcor", 2, 0.9, older=True, **options)
    write_row(tmp_path, "casece", 2, **options)
    (board,) = boards(tmp_path)
    known, unknown = leaderboard_table(board, "pair").sections[0].rows
    assert (known[0].text, known[4].text) == ("1", "")
    assert [entry.text for entry in unknown[:4]] == ["", "DualCor", "unknown", ""]


@given(PAIRS, PAIRS)
def test_the_right_pairs_are_the_true_positives_of_pair(gold, predicted):
    verdicts = judge_pairs(gold, predicted)
    hits = dict(zip(METRICS, count_texts([gold], [predicted])[0, :, 0], strict=True))
    found = [index for _, index in verdicts if index is not None]
    assert sum(verdict == RIGHT for verdict, _ in verdicts) == hits["pair"]
    assert len(set(found)) == len(found) <= hits["partial"]
    for pair, (verdict, index) in zip(predicted, verdicts, strict=True):
        assert (index is not None) == (verdict in (RIGHT, CLOSE))
        assert (verdict == RIGHT) == (index is not None and gold[index] == pair)
