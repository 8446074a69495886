"""The leaderboard of one dataset under one metric."""

from dataclasses import replace

from ece_bench import stats
from ece_bench.metrics import METRIC_LABELS
from ece_bench.report import paper
from ece_bench.report.analysis import Analysis
from ece_bench.report.leaderboard import ranked
from ece_bench.report.marks import BOOTSTRAP, choose_test
from ece_bench.report.model_row import UNKNOWN, ModelRow, scorer_of
from ece_bench.report.names import author_and_year, model_name
from ece_bench.report.recipes import origin_notes
from ece_bench.report.tables import layout
from ece_bench.report.tables.chosen import ENCODER_KEYS
from ece_bench.report.tables.significance import p_phrase
from ece_bench.report.tables.table import Column, Entry, Section, Table, number
from ece_bench.results.record import IMPORTED

SIGNIFICANT, NOT_SIGNIFICANT, NOT_TESTED = "Significant", "Not significant", "Too few seeds to test"
_BLANK = Entry("")


def leaderboard_table(board: Analysis, metric: str) -> Table:
    """Rank the board's rows by `metric`, and test each one's lead over the next."""
    group, order = board.group, ranked(board, metric)
    lines = []
    for (rank, row), (next_rank, next_row) in zip(order, [*order[1:], (None, None)], strict=True):
        lines.append(
            [
                number(rank, "d") if rank else _BLANK,
                _model_entry(row),
                layout.mean_and_deviation(board.f1(row, metric)),
                _interval_entry(board, row, metric) if rank else _BLANK,
                _lead_entry(board, row, next_row, metric) if next_rank and next_row else _BLANK,
                Entry(row.encoder),
                number(len(row.cells), "d"),
                _cost_entry(row),
            ]
        )
    published = _published_lines(group.data.name, metric) if group.split == "test" else []
    label = METRIC_LABELS[metric]
    notes = [
        layout.MEAN_NOTE,
        f"Intervals and leads come from {stats.RESAMPLES:,} bootstrap resamples of texts and "
        f"seeds; a lead is significant at unadjusted p < {stats.ALPHA}. With one seed, the "
        "interval covers the texts alone and a lead is not tested.",
        "Cost is the processor time to train one seed, without filling the shared feature cache.",
        *board.metric_notes([metric]),
        *origin_notes(group.rows, ENCODER_KEYS),
    ]
    if published and group.data.name == paper.DATASET:
        notes.append(
            f"The figures of {paper.CITATION} are under their released scorer, which gives a "
            "lower EAE than the strict one."
        )
    return Table(
        f"leaderboard-{group.name}-{metric}",
        f"Models ranked by {label} F1",
        [
            Column("Rank"),
            layout.MODEL,
            Column(f"{label} F1"),
            Column("95% interval", is_text=True),
            Column("Lead over next rank", is_text=True),
            Column("Encoder", is_text=True),
            layout.SEEDS,
            Column("Cost, core-min"),
        ],
        [Section("Measured", lines), Section("Published, not run by us", published, apart=True)],
        group.metadata(scorer_of(metric, board.scorer)),
        notes,
    )


def headline(board: Analysis, metric: str) -> str:
    """Say in one sentence which row leads, and whether its lead is significant."""
    rows = [row for rank, row in ranked(board, metric) if rank]
    if len(rows) < 2:
        return f"{rows[0].label} is the only row with this score." if rows else ""
    first, second = rows[:2]
    gap = board.difference(first, second)[metric].mean
    verdict = {
        SIGNIFICANT: "and the lead is significant",
        NOT_SIGNIFICANT: "but the lead is not significant",
        NOT_TESTED: "with too few seeds to test the lead",
    }[_lead_entry(board, first, second, metric).text]
    if round(gap, 2) == 0:
        return f"{first.label} is level with {second.label}."
    return f"{first.label} leads {second.label} by {gap:.2f} points, {verdict}."


def _model_entry(row: ModelRow) -> Entry:
    entry, fields = layout.model_entry(row), {}
    if declared := row.declaration:
        fields = {"origin": "submitted", "link": declared.link}
        fields |= {"extra data": declared.extra_data} if declared.has_extra_data else {}
    elif row.adapter == IMPORTED:
        fields = {"origin": IMPORTED}
    return replace(entry, fields={**entry.fields, **fields})


def _interval_entry(board: Analysis, row: ModelRow, metric: str) -> Entry:
    low, high = board.interval(row, metric)
    return Entry(f"{low:.1f} to {high:.1f}", fields={"low": f"{low:.2f}", "high": f"{high:.2f}"})


def _lead_entry(board: Analysis, row: ModelRow, other: ModelRow, metric: str) -> Entry:
    gap = board.difference(row, other)[metric]
    if not choose_test(row.seeds, other.seeds, BOOTSTRAP):
        return Entry(NOT_TESTED, remark=f"{gap.mean:+z.2f}")
    verdict = SIGNIFICANT if gap.bootstrap_p < stats.ALPHA else NOT_SIGNIFICANT
    return Entry(verdict, remark=f"{gap.mean:+z.2f}, {p_phrase(gap.bootstrap_p)}")


def _cost_entry(row: ModelRow) -> Entry:
    if row.training_minutes is None:
        return Entry(UNKNOWN)
    on_cpu = all(record.hardware.get("device", "cpu") == "cpu" for record in row.timed_records)
    return number(row.training_minutes, ".1f", "" if on_cpu else "and a GPU")


def _published_lines(dataset: str, metric: str) -> list[list[Entry]]:
    """Return a line for each figure that was published for this corpus and metric, best first."""
    figures = [
        (row["f1"], row["label"], f"{row['source']}; second-hand", UNKNOWN, UNKNOWN)
        for row in paper.read_published("others").get(dataset, [])
        if row["metric"] == metric
    ]
    source = author_and_year(model_name(paper.REFERENCE_MODEL).source)
    figures += [
        (row[metric]["f1"], model_name(name).label, source, paper.encoder(name), paper.SCORER)
        for name, row in (paper.ENCODERS.rows | paper.MAIN.rows).items()
        if dataset == paper.DATASET and metric in row
    ]
    lines = []
    for f1, name, source, encoder, scorer in sorted(figures, reverse=True):
        label = f"{name} (published)"
        fields = {"origin": "published", "scorer": scorer, "profile": "", "seeds": ""}
        model = Entry(label, remark=source, fields={"model": label, "label": label} | fields)
        lines.append([_BLANK, model, number(f1), _BLANK, _BLANK, Entry(encoder)])
    return lines
