"""Small adapters, networks and encoders for the tests of neural models."""

import random
from functools import cache

import torch

from ece_bench.adapter import Context
from ece_bench.config.loading import load_profile
from ece_bench.data import load_dataset
from ece_bench.metrics import count_texts, summarise
from ece_bench.nn import Batch, NeuralAdapter
from ece_bench.nn.task import TrainingStatistics
from ece_bench.registry import load_model, model_names
from ece_bench.schema import CausalPair, Example, span_event

NEURAL = [name for name in model_names() if issubclass(load_model(name).cls, NeuralAdapter)]
NOUNS = "rain floods smoke cancer heat fires debt strikes frost hunger noise stress".split()  # noqa: SIM905
BRIEF = {"training.epochs": 2, "training.min_steps": 0}


@cache
def sample():
    return load_dataset("sample")


def two_links(count, seed):
    rng, examples = random.Random(seed), []
    for number in range(count):
        words = rng.sample(NOUNS, 4)
        text = "{} causes {} while {} causes {}".format(*words)
        a, b, c, d = (span_event(text, text.index(w), text.index(w) + len(w)) for w in words)
        examples.append(Example(str(number), text, (CausalPair(a, b), CausalPair(c, d))))
    return examples


def build(
    model, settings=None, *, profile="tiny", labels=None, language="zh", changes=None, **fields
):
    recipe = load_profile(profile, BRIEF | (changes or {})).for_language(language)
    context = Context(labels or sample().labels, language, recipe, **fields)
    return load_model(model).build(settings or {}, context)


def untrained(model, settings=None, texts=4, **options):
    """A network with no weight left at a special starting value, and a batch for it."""
    adapter = build(model, settings, **options)
    instances = adapter.training_instances(sample().train[:40])
    torch.manual_seed(0)
    network = adapter.new_network(TrainingStatistics.of(instances, *adapter.label_counts)).eval()
    with torch.no_grad():
        for weight in network.parameters():
            weight += 0.05 * torch.randn_like(weight)
    return network, Batch([i for i in instances if i.pairs][:texts], "cpu")


def weights(adapter):
    return torch.cat([w.flatten() for member in adapter.members for w in member.parameters()])


def ece_f1(examples, predicted, scorer="strict"):
    return summarise(count_texts([e.pairs for e in examples], predicted, scorer))["ece"]["f1"]


def save_small_bert(folder, *, unused=4, positions=128, seed=0):
    """A two-layer BERT with random weights, whose vocabulary covers the sample."""
    from transformers import BertConfig, BertModel, BertTokenizer

    text = "".join([*(example.text for example in sample().train), *sample().labels.types])
    letters = "abcdefghijklmnopqrstuvwxyz"
    tokens = [
        *("[PAD]", *(f"[unused{number + 1}]" for number in range(unused))),
        *("[UNK]", "[CLS]", "[SEP]", "[MASK]"),
        *sorted(set(text.lower() + letters)),
        *(f"##{letter}" for letter in letters),
    ]
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(seed)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=positions,
    )
    BertModel(config).save_pretrained(folder)
    return {
        "encoder.name": str(folder),
        "encoder.layers": [-2, -1],
        "encoder.width": 32,
        "training.precision": "float32",
    }
