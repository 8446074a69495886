"""The table of the speed benchmark's results."""

from ece_bench.report import paper
from ece_bench.report.groups import dataset_label
from ece_bench.report.names import model_name
from ece_bench.report.tables import layout
from ece_bench.report.tables.cost import PEAK_MEMORY, hardware_note, millions
from ece_bench.report.tables.table import (
    NO_VALUE,
    Column,
    Entry,
    Section,
    Table,
    column_groups,
    number,
)
from ece_bench.results.speed import ModelSpeed, SpeedRecord


def speed_table(speed: SpeedRecord) -> Table:
    """Tabulate the measured rates, their ratios to the bare encoder's, and the published rates."""
    published = [
        [
            _model_entry(name, " (published)"),
            NO_VALUE,
            NO_VALUE,
            number(row["million_parameters"]),
            *(e for stage in ("training", "inference") for e in (number(row[stage]), NO_VALUE)),
            NO_VALUE,
        ]
        for name, row in paper.SPEED.rows.items()
    ]
    main = paper.main_models()
    return Table(
        "speed",
        paper.SPEED.title,
        [
            layout.MODEL,
            Column("Profile", is_text=True),
            Column("Precision", is_text=True),
            Column("Parameters (M)"),
            *column_groups(["Training", "Inference"], ["sentences/s", "ratio"]),
            PEAK_MEMORY,
        ],
        [
            Section(layout.PAPER_SECTION, [_line(r) for r in speed.rows if r.model in main]),
            Section(
                layout.OTHER_MODELS_SECTION, [_line(r) for r in speed.rows if r.model not in main]
            ),
            Section(f"Published by {paper.CITATION}, on an unnamed GPU", published, apart=True),
        ],
        {
            "dataset": dataset_label(speed.dataset, speed.synthetic),
            "profile": ", ".join(dict.fromkeys(row.profile for row in speed.rows)),
            "texts": str(speed.texts),
            "scorer": "none",
            "seeds": "1",
        },
        [
            "The ratio is to the profile's bare encoder, making the same passes over the same "
            "tokens. Rates are for one core, or one GPU. Inference decodes one pair per text.",
            "A frozen encoder's features are cached beforehand, so the rates exclude its pass.",
            hardware_note([speed.hardware]),
        ],
    )


def _model_entry(name: str, suffix: str = "") -> Entry:
    proper = model_name(name)
    label = proper.label + suffix
    source = "" if suffix else proper.source
    return Entry(label, source=source, fields={"model": name + suffix, "label": label})


def _line(row: ModelSpeed) -> list[Entry]:
    line = [
        _model_entry(row.model),
        Entry(row.profile),
        Entry(row.precision),
    ]
    line.append(millions(row.parameters))
    for (_, rate), (_, bare) in zip(row.measured, row.bare_encoder, strict=True):
        line += [number(rate), number(rate / bare if bare else None)]
    return [*line, number(row.peak_memory_mb, ".0f")]
