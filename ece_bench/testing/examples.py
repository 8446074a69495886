"""Twelve model-written examples that every tagging scheme can represent.

Each has one pair of two different types, and no arguments overlap. Some start with spaces, or
contain letters that change length when lower-cased or encoded, to expose shifted offsets.
"""

from itertools import cycle

from ece_bench.schema import Argument, CausalPair, Event, Example, Language

# Per language: three (template, cause type, effect type), and four (prefix, region, cause, effect).
_TEMPLATES = {
    "zh": (
        ("{}{}{}减产，导致{}涨价", "供给减少", "市场价格提升"),
        ("{}{}{}丰收，{}随之跌价", "供给增加", "市场价格下降"),
        ("{}{}{}涨价，迫使{}停产", "市场价格提升", "供给减少"),
    ),
    "en": (
        ("{}{} {} output fell, making {} dearer", "supply down", "price up"),
        ("{}{} {} is in glut, so {} got cheaper", "supply up", "price down"),
        ("{}{} {} prices soared, forcing {} plants shut", "price up", "supply down"),
    ),
}
_FILLERS = {
    "zh": (
        ("", "巴西", "大豆", "豆粕"),
        ("  ", "山东", "玉米", "淀粉"),
        ("📈", "云南", "橡胶", "轮胎"),
        ("İ讯：", "新疆", "棉花", "PTA"),
    ),
    "en": (
        ("", "Brazil", "soybean", "feed"),
        ("  ", "Iowa", "corn", "starch"),
        ("📈 ", "Thai", "rubber", "tyre"),
        ("İzmir wire: ", "Texas", "cotton", "PTA"),
    ),
}
LONG_TEXT_CHARACTERS = 5000


def contract_examples(language: Language) -> list[Example]:
    """Return the twelve training examples."""
    examples: list[Example] = []
    for template, cause_type, effect_type in _TEMPLATES[language]:
        for prefix, region, cause, effect in _FILLERS[language]:
            text = template.format(prefix, region, cause, effect)
            cause_arguments = (_find(text, "region", region), _find(text, "product", cause))
            effect_arguments = (_find(text, "product", effect),)
            pair = CausalPair(
                Event(cause_type, cause_arguments), Event(effect_type, effect_arguments)
            )
            examples.append(Example(f"example-{len(examples)}", text, (pair,)))
    return examples


def unseen_texts(language: Language) -> list[str]:
    """Return texts of other lengths, on which a model is less confident and small faults show."""
    texts = [example.text for example in contract_examples(language)]
    return [texts[0][:5], texts[1][4:], f"{texts[2]}; {texts[7]}", " ".join(texts[3::2])]


def edge_case_texts(language: Language) -> dict[str, str]:
    """Return unusual texts, keyed by their descriptions."""
    long_text = ""
    examples = cycle(contract_examples(language))
    while len(long_text) < LONG_TEXT_CHARACTERS:
        long_text += next(examples).text + "; "
    return {
        "an empty text": "",
        "a blank text": " \n",
        "a one-character text": "铜" if language == "zh" else "a",
        f"a very long text ({LONG_TEXT_CHARACTERS:,} characters)": long_text[:LONG_TEXT_CHARACTERS],
    }


def _find(text: str, role: str, string: str) -> Argument:
    return Argument(role, string, text.index(string), text.index(string) + len(string))
