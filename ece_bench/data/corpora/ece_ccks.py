"""ECE-CCKS: labelled for CCKS 2021 (Tianchi data set 110901), and split by Cui et al. (2022)."""

import hashlib
from pathlib import Path

from ece_bench.data.corpora.download import Remote
from ece_bench.data.dataset import SPLITS, Dataset
from ece_bench.data.files import read_text
from ece_bench.data.formats.ccks import CCKS_ROLES
from ece_bench.data.reading import read_labelled
from ece_bench.errors import InputError
from ece_bench.schema import Labels

REMOTE = Remote(
    "ece-ccks",
    "https://raw.githubusercontent.com/cuishiyao96/ECE/"
    "59f21d15fcaebc48d798b99090890de14c5af5bb/data/",
    {
        "raw_data.txt": "3b0f18ee35fc3fb3e72e2f8083234f7b883db401662bd8fd5855ef9fb8aff1e1",
        "split_data.rar": "883b85e9da4ef519d678d2c6a141ebdbe2ead43eaa1c33629333f3ed0df6128f",
    },
)
ID_FILES = {split: f"split_data/{split}_ids.txt" for split in SPLITS}
# A checksum of the ids, not the files, which may be unpacked with other line endings.
SPLIT_CHECKSUM = "78767162181faf46ce0a851d9776ab7c1c4dcf548806a0c6f08fed7ffd0afdda"

ENGLISH = {
    "市场价格提升": "Price rise",
    "市场价格下降": "Price fall",
    "供给增加": "Supply increase",
    "供给减少": "Supply reduction",
    "需求增加": "Demand increase",
    "需求减少": "Demand reduction",
    "产品利润增加": "Profit increase",
    "产品利润下降": "Profit decline",
    "销量（消费）增加": "Sales increase",
    "销量（消费）减少": "Sales decline",
    "运营成本提升": "Cost rise",
    "运营成本下降": "Cost fall",
    "进口增加": "Import increase",
    "进口下降": "Import decline",
    "出口增加": "Export increase",
    "出口下降": "Export decline",
    "正向影响": "Positive impact",
    "负向影响": "Negative impact",
    "限产": "Production restriction",
    "滞销": "Unsold stock",
    "对华加征关税": "Tariffs on China",
    "对华反倾销": "Anti-dumping against China",
    "对他国反倾销": "Anti-dumping against others",
    "其他贸易摩擦": "Other trade friction",
    "猪瘟": "Swine fever",
    "禽流感": "Avian influenza",
    "猪口蹄疫": "Foot-and-mouth in pigs",
    "牛口蹄疫": "Foot-and-mouth in cattle",
    "其他畜牧疫情": "Other livestock epidemic",
    "干旱": "Drought",
    "洪涝": "Flood",
    "山洪": "Flash flood",
    "台风": "Typhoon",
    "地震": "Earthquake",
    "寒潮": "Cold wave",
    "霜冻": "Frost",
    "冰雹": "Hail",
    "其他自然灾害": "Other natural disaster",
    "其他或不明确": "Other or unclear",
}
LABELS = Labels(tuple(ENGLISH), CCKS_ROLES, ENGLISH)
SCORERS = ("strict", "released")


def load() -> Dataset:
    """Load the corpus with the paper's split and protocol."""
    # The authors tag the very first occurrence, even inside a longer Latin name.
    (records,), _ = read_labelled(
        [REMOTE.fetch("raw_data.txt")], lambda part, text: text.find(part)
    )
    by_id = {record.id: record.example for record in records}
    return Dataset.of(
        REMOTE.name,
        {split: [by_id[id] for id in ids] for split, ids in _split_ids().items()},
        labels=LABELS,
        language="zh",
        scorers=SCORERS,
        main_metric="ece",
        max_characters=150,
        segment_separator="###",
    )


def _split_ids() -> dict[str, list[str]]:
    unpacked = {file: path for file in ID_FILES.values() if (path := REMOTE.find(file))}
    if len(unpacked) == len(ID_FILES):
        source = unpacked[ID_FILES["train"]].parent
        contents = {file: read_text(path) for file, path in unpacked.items()}
    else:
        source = REMOTE.fetch("split_data.rar")
        contents = _read_archive(source)
    ids = {split: sorted(contents[file].split()) for split, file in ID_FILES.items()}
    listing = "\n".join(" ".join(split) for split in ids.values())
    if hashlib.sha256(listing.encode()).hexdigest() != SPLIT_CHECKSUM:
        raise InputError(f"{source}: these are not the ids of the official split.")
    return ids


def _read_archive(path: Path) -> dict[str, str]:
    advice = f"Unpack it there (unrar x, or bsdtar -xf), giving {', '.join(ID_FILES.values())}."
    try:
        import libarchive
    except (ImportError, OSError, AttributeError, TypeError):  # Its C library is missing.
        raise InputError(f"{path}: reading it needs the libarchive library. {advice}") from None
    try:
        with libarchive.file_reader(str(path)) as archive:
            return {
                entry.pathname: b"".join(entry.get_blocks()).decode()
                for entry in archive
                if entry.pathname in ID_FILES.values()
            }
    except libarchive.ArchiveError:
        raise InputError(f"{path}: this libarchive cannot read RAR 5. {advice}") from None
