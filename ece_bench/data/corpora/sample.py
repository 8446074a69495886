"""A synthetic dataset of model-written phrases, for checking that a model runs and learns."""

import random
from collections.abc import Sequence

from ece_bench.data.corpora.ece_ccks import ENGLISH
from ece_bench.data.dataset import Dataset
from ece_bench.data.formats.ccks import CCKS_ROLES
from ece_bench.schema import Argument, CausalPair, Event, Example, Labels

SIZES = {"train": 400, "dev": 80, "test": 80}

# The phrases that express each event type.
PHRASES = {
    "供给减少": "供应收紧 产量下滑 货源偏紧 减产",
    "供给增加": "供应充足 产量大增 集中到货 增产",
    "需求增加": "需求旺盛 订单增多 采购升温",
    "需求减少": "需求疲软 订单萎缩 采购转淡",
    "市场价格提升": "价格上涨 报价走高 涨价 价格反弹",
    "市场价格下降": "价格下跌 报价走低 降价 价格回落",
    "运营成本提升": "成本上升 开支加大",
    "产品利润下降": "利润下滑 盈利收窄",
    "产品利润增加": "利润增厚 盈利改善",
    "干旱": "持续干旱 旱情加重 久旱少雨",
}
# The effect types of each cause type. A repeated one is drawn more often.
EFFECTS = {
    "供给减少": "市场价格提升 市场价格提升 运营成本提升 供给减少",
    "供给增加": "市场价格下降",
    "需求增加": "市场价格提升 市场价格提升 产品利润增加",
    "需求减少": "市场价格下降 市场价格下降 产品利润下降",
    "市场价格提升": "市场价格提升 运营成本提升 产品利润下降 需求减少",
    "市场价格下降": "市场价格下降 产品利润增加 供给减少",
    "运营成本提升": "产品利润下降",
    "干旱": "供给减少 供给减少 市场价格提升",
}
INDUSTRY_TYPES = ("运营成本提升", "产品利润下降", "产品利润增加")
NAMES = {
    "product": "铜 铝 玉米 大豆 棉花 白糖 纸浆 原油 沥青 焦炭 尿素 甲醇 纯碱 玻璃 "
    "螺纹钢 碳酸锂 多晶硅 天然气 PVC PTA",
    "region": "华北 华南 西北 山东 云南 巴西 智利 东南亚",
    "industry": "家电 造纸 纺织 养殖 光伏 航运 食品加工",
}
# These occur only in dev and test.
UNSEEN_PRODUCTS = "锌 花生 烧碱 菜籽油 工业硅 MDI"
# Sentence templates, with the cause first and with the effect first.
FORWARD = ("{}，导致{}", "{}，使得{}", "由于{}，{}", "受{}影响，{}", "{}带动{}")
BACKWARD = ("{}，主要因为{}", "{}，原因是{}", "{}源于{}")
OPENINGS = ("", "", "", "本周", "近期", "快讯：", "据了解，")
NEUTRAL_PHRASES = ("走势平稳", "暂无变化", "仍待观察")


class _Writer:
    """Generates one text, and records the offsets of its arguments."""

    def __init__(self, generator: random.Random, *, unseen: bool) -> None:
        self.generator, self.unseen = generator, unseen
        self.text = self.pick(OPENINGS)

    # Python keeps only `random()` the same across versions, so every draw goes through it.
    def chance(self, probability: float) -> bool:
        return self.generator.random() < probability

    def pick[T](self, options: Sequence[T]) -> T:
        return options[int(self.generator.random() * len(options))]

    def argument(self, role: str) -> Argument:
        new = role == "product" and self.unseen and self.chance(0.15)
        names = (UNSEEN_PRODUCTS if new else NAMES[role]).split()
        name = self.pick([name for name in names if name not in self.text])
        self.text += name
        return Argument(role, name, len(self.text) - len(name), len(self.text))

    def event(self, event_type: str, shared: tuple[Argument, ...] = ()) -> Event:
        """Write an event's clause. With `shared`, reuse those arguments instead of naming any."""
        arguments = list(shared)
        if not shared and self.chance(0.5 if event_type == "干旱" else 0.25):
            arguments.append(self.argument("region"))
        if not shared and event_type in INDUSTRY_TYPES:
            arguments.append(self.argument("industry"))
            self.text += self.pick(("行业", "企业"))
        elif not shared and event_type != "干旱":
            arguments.append(self.argument("product"))
            if self.chance(0.18):
                self.text += self.pick("、和")
                arguments.append(self.argument("product"))
        self.text += self.pick(PHRASES[event_type].split())
        return Event(event_type, tuple(arguments))

    def pair(self) -> CausalPair:
        cause_type = self.pick(list(EFFECTS))
        effect_type = self.pick(EFFECTS[cause_type].split())
        both_of_products = not {cause_type, effect_type} & {"干旱", *INDUSTRY_TYPES}
        if both_of_products and cause_type != effect_type and self.chance(0.3):
            cause = self.event(cause_type)
            self.text += self.pick(("，因而", "，随之"))
            return CausalPair(cause, self.event(effect_type, cause.arguments))
        backward = self.chance(0.25)
        before, between, after = self.pick(BACKWARD if backward else FORWARD).split("{}")
        self.text += before
        first = self.event(effect_type if backward else cause_type)
        self.text += between
        second = self.event(cause_type if backward else effect_type)
        self.text += after
        return CausalPair(second, first) if backward else CausalPair(first, second)

    def distractor(self) -> None:
        """Write a clause that belongs to no pair, though it may describe an event."""
        if self.chance(0.3):
            self.event(self.pick(list(PHRASES)))
        else:
            self.argument("product")
            self.text += self.pick(NEUTRAL_PHRASES)

    def example(self, id: str) -> Example:
        pairs = []
        if self.chance(0.06):
            self.distractor()
        else:
            pairs.append(self.pair())
            last = pairs[0].effect.type
            if last in EFFECTS and self.chance(0.15):
                self.text += f"，而{self.pick(PHRASES[last].split())}又使"
                effect = self.event(self.pick(EFFECTS[last].split()))
                pairs.append(CausalPair(pairs[0].effect, effect))
            elif self.chance(0.1):
                self.text += "；"
                pairs.append(self.pair())
        if not pairs or self.chance(0.2):
            self.text += self.pick(("。另外，", "；此外，"))
            self.distractor()
        return Example(id, self.text + "。", tuple(pairs))


def load() -> Dataset:
    """Generate the dataset, which is the same on every machine."""
    generator = random.Random(2022)
    splits: dict[str, list[Example]] = {split: [] for split in SIZES}
    written: set[str] = set()
    for split, examples in splits.items():
        while len(examples) < SIZES[split]:
            writer = _Writer(generator, unseen=split != "train")
            example = writer.example(f"{split}-{len(examples) + 1}")
            if example.text not in written:
                written.add(example.text)
                examples.append(example)
    labels = Labels(tuple(PHRASES), CCKS_ROLES, {name: ENGLISH[name] for name in PHRASES})
    return Dataset.of(
        "sample", splits, labels=labels, language="zh", synthetic=True, main_metric="ece"
    )
