"""The table of chosen rows, with their encoders and the published figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ece_bench.metrics import PAPER_METRICS
from ece_bench.report import paper
from ece_bench.report.analysis import Analysis
from ece_bench.report.names import model_name
from ece_bench.report.recipes import origin_notes
from ece_bench.report.tables import layout
from ece_bench.report.tables.score_columns import Score, marked_scores, metrics_of, score_columns
from ece_bench.report.tables.scores import subset_note
from ece_bench.report.tables.table import NO_VALUE, Column, Entry, Section, Table, number

ENCODER_KEYS = ("encoder.kind", "encoder.name")
_ENCODER = Column("Encoder", is_text=True)
_PUBLISHED_MEASURES = ("precision", "recall", "f1")


def chosen_table(
    analysis: Analysis,
    scores: Sequence[Score],
    by_subset: bool,
    published: Mapping[str, str],
) -> Table:
    """Tabulate the group's rows in their order.

    `published` maps the published rows to put first to their labels, which may be empty.
    """
    group, rows = analysis.group, analysis.group.rows
    subsets = analysis.pair_subsets if by_subset else {}
    columns = score_columns(scores, list(subsets))
    lines = marked_scores(analysis, scores, list(subsets.values()) if by_subset else (None,))
    layout.bold_highest(lines.values())

    # What all rows share is said once, and takes no column.
    ours, theirs = {row.encoder for row in rows}, {paper.encoder(name) for name in published}
    has_encoders = not group.profile or len(ours) > 1 or len(theirs) > 1
    has_seeds = len({len(row.cells) for row in rows}) > 1

    def title(origin: str, encoders: set[str], scorer: str) -> str:
        return f"{origin}: {'' if has_encoders else f'{min(encoders)}; '}{scorer} scorer"

    def line(model: Entry, encoder: str, seeds: Entry, entries: list[Entry]) -> list[Entry]:
        model = replace(model, fields={**model.fields, "encoder": encoder})
        return [model, *[Entry(encoder)] * has_encoders, *[seeds] * has_seeds, *entries]

    measured = [
        line(layout.model_entry(row), row.encoder, number(len(row.cells), "d"), lines[row.name])
        for row in rows
    ]
    sections = [Section(title("Measured", ours, analysis.scorer), measured)]
    notes = [layout.MEAN_NOTE, *analysis.mark_notes(), *analysis.metric_notes(metrics_of(scores))]
    notes += origin_notes(rows, ENCODER_KEYS)
    notes += [] if has_encoders or published else [f"Encoder: {rows[0].encoder}."]
    notes += [subset_note(subsets)] if subsets else []
    if published:
        needed = {"ece"} if subsets else set(PAPER_METRICS)
        if needed.isdisjoint(metrics_of(scores)):
            notes.append(f"{paper.CITATION} published none of these scores.")
        figures = [
            line(
                _published_entry(name, label),
                paper.encoder(name),
                NO_VALUE,
                _published_scores(name, scores, list(subsets)),
            )
            for name, label in published.items()
        ]
        sections.insert(0, Section(title(paper.CITATION, theirs, paper.SCORER), figures))
        if analysis.scorer != paper.SCORER:
            notes.append("Scores under the two scorers are not comparable, least of all on EAE.")
    return Table(
        group.name,
        "Results by the number of pairs in a text" if subsets else "Results",
        [layout.MODEL, *[_ENCODER] * has_encoders, *[layout.SEEDS] * has_seeds, *columns],
        sections,
        group.metadata(analysis.scorer),
        notes,
    )


def _published_entry(name: str, label: str) -> Entry:
    label = f"{label or model_name(name).label} (published)"
    fields = {"model": f"{name} (published)", "label": label, "scorer": paper.SCORER}
    return Entry(label, fields=fields | {"profile": "", "seeds": ""})


def _published_scores(name: str, scores: Sequence[Score], subsets: Sequence[str]) -> list[Entry]:
    row = paper.published_rows(bool(subsets))[name]
    return [
        number(by_metric.get(score.metric, {}).get(_PUBLISHED_MEASURES[score.measure]))
        for by_metric in [{"ece": row[subset.lower()]} for subset in subsets] or [row]
        for score in scores
    ]
