"""What models cost: the cells' own timings, and the speed benchmark (the paper's Table 4)."""

from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

from ece_bench.report import layout, paper
from ece_bench.report.results import Group, Row, dataset_label, marked
from ece_bench.report.table import NO_VALUE, Column, Entry, Section, Table, number
from ece_bench.speed_record import SpeedRecord, SpeedRow

PEAK_MEMORY = Column("Peak MB")


def training_minutes(row: Row) -> float:
    return fmean(record.timings.fit_core_seconds for record in row.records) / 60


def cost_table(group: Group) -> Table:
    def entries(row: Row) -> list[Entry]:
        training = row.records[0].training
        timings = [record.timings for record in row.records]
        return [
            _millions(training.parameters),
            _millions(training.trained_parameters),
            number(training_minutes(row)),
            number(fmean(t.predict_core_seconds for t in timings) / 60),
            number(fmean(t.wall_seconds for t in timings) / 60),
            number(max(t.peak_memory_mb for t in timings), ".0f"),
        ]

    figures = [
        *layout.columns(["Parameters (M)"], ["all", "trained"]),
        *layout.columns(["Core-minutes"], ["training", "predicting"]),
        Column("Wall minutes"),
        PEAK_MEMORY,
    ]
    notes = [
        "Times are means over seeds, and memory is the highest. Core-minutes are processor time, "
        "and leave out a GPU's time and filling the shared feature cache.",
        _hardware_note(record.hardware for row in group.run for record in row.records),
    ]
    return layout.model_table(group, "cost", "Cost of a cell", "none", figures, entries, notes)


def speed_table(speed: SpeedRecord) -> Table:
    published = [
        [
            Entry(f"{name} (published)"),
            NO_VALUE,
            NO_VALUE,
            number(row["million_parameters"]),
            *(e for stage in ("training", "inference") for e in (number(row[stage]), NO_VALUE)),
            NO_VALUE,
        ]
        for name, row in paper.published(paper.SPEED_TABLE).items()
    ]
    main = paper.main_models()
    return Table(
        "speed",
        f"Table {paper.SPEED_TABLE}: {paper.TITLES[paper.SPEED_TABLE]}",
        [
            layout.MODEL,
            Column("Profile", is_text=True),
            Column("Precision", is_text=True),
            Column("Parameters (M)"),
            *layout.columns(["Training", "Inference"], ["sentences/s", "ratio"]),
            PEAK_MEMORY,
        ],
        [
            Section(layout.PAPER_SECTION, [_speed(r) for r in speed.rows if r.model in main]),
            Section("Other models", [_speed(r) for r in speed.rows if r.model not in main]),
            Section("As published, on an unnamed GPU", published),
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
            "tokens. Rates are for one core, or one GPU. Inference pursues one pair a text.",
            "A frozen encoder's features are cached beforehand, so its pass is in no rate.",
            _hardware_note([speed.hardware]),
        ],
    )


def _speed(row: SpeedRow) -> list[Entry]:
    line = [Entry(marked(row.model, row.model)), Entry(row.profile), Entry(row.precision)]
    line.append(_millions(row.parameters))
    for (_, rate), (_, bare) in zip(row.measured, row.bare_encoder, strict=True):
        line += [number(rate), number(rate / bare if bare else None)]
    return [*line, number(row.peak_memory_mb, ".0f")]


def _millions(parameters: int | None) -> Entry:
    return number(None if parameters is None else parameters / 1e6)


def _hardware_note(machines: Iterable[Mapping[str, Any]]) -> str:
    described = {
        ", ".join(f"{key} {value}" for key, value in machine.items() if value is not None)
        for machine in machines
    }
    return f"Hardware: {'; '.join(sorted(filter(None, described))) or 'not recorded'}."
