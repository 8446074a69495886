"""Every neural model on CUDA: on a simulated card, and on a real one where there is one."""

import pytest
import torch

from ece_bench.nn.training import Updater
from ece_bench.schema import UNTYPED
from tests.neural import NEURAL, build, sample, two_links, weights
from tests.nn.simulated_cuda import simulated_cuda

# The low threshold makes a barely trained model go through all its stages.
BRIEF = {"training.epochs": 1, "training.precision": "auto", "training.thresholds": [1e-4]}
TRAIN, TEXTS = sample().train[:12], sample().dev[:2]
pytestmark = pytest.mark.filterwarnings(
    "ignore:PyTorch was compiled without cuDNN", "error:.*does not have a deterministic"
)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(params=["simulated", pytest.param("real", marks=needs_gpu)])
def card(request):
    if request.param == "real":
        yield
    else:
        with simulated_cuda():
            yield


@pytest.fixture(params=["paper", "compact", "tiny"])
def on_profile(request, small_bert):
    """Builds a model on each kind of encoder."""

    def on_profile(model, changes=None, **context):
        encoder = {} if request.param == "tiny" else small_bert
        changes = encoder | BRIEF | (changes or {})
        return build(model, profile=request.param, changes=changes, **context)

    return on_profile


@pytest.mark.parametrize("model", NEURAL)
def test_a_model_trains_predicts_and_reloads(model, on_profile, card, tmp_path):
    adapter = on_profile(model, device="cuda:0", work_dir=tmp_path, cache_dir=tmp_path)
    adapter.fit(TRAIN, TEXTS)
    assert all(weight.is_cuda for weight in adapter.members[0].parameters())
    adapter.save(tmp_path / "saved")
    loaded = on_profile(model, device="cuda:0", cache_dir=tmp_path)
    loaded.load(tmp_path / "saved")
    assert loaded.predict(TEXTS) == adapter.predict(TEXTS)
    assert not torch.are_deterministic_algorithms_enabled()


@pytest.mark.parametrize("model", NEURAL)
def test_a_model_trains_and_predicts_where_events_are_spans(model, card):
    options = {"labels": UNTYPED, "language": "en", "main_metric": "pair", "device": "cuda:0"}
    adapter, examples = build(model, changes=BRIEF, **options), two_links(8, 0)
    adapter.fit(examples, examples[:2])
    assert all(weight.is_cuda for weight in adapter.members[0].parameters())
    assert len(adapter.predict(examples)) == len(examples)


def test_training_resumes_within_an_epoch(on_profile, card, tmp_path, monkeypatch):
    monkeypatch.setattr("ece_bench.nn.training_state.SAVE_SECONDS", 0)

    def fitted(**context):
        adapter = on_profile("dualcor", {"training.batch_size": 4}, device="cuda:0", **context)
        adapter.fit(TRAIN, TEXTS)
        return adapter

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fitted(work_dir=tmp_path, progress=interrupt)
    assert weights(fitted(work_dir=tmp_path)).equal(weights(fitted()))


@needs_gpu
@pytest.mark.parametrize("model", NEURAL)
def test_a_seed_gives_the_same_weights_twice_on_a_gpu(model, on_profile):
    first, second = (on_profile(model, device="cuda:0") for _ in range(2))
    for adapter in (first, second):
        adapter.fit(sample().train[:64], TEXTS)
    assert weights(first).equal(weights(second))


def test_the_simulation_catches_a_tensor_left_on_the_cpu(monkeypatch):
    monkeypatch.setattr("ece_bench.nn.Batch.tensor", lambda _, values: torch.as_tensor(values))
    with simulated_cuda():
        with pytest.raises(RuntimeError, match="same device"):
            build("dualcor", device="cuda:0").fit(TRAIN, TEXTS)
        with pytest.raises(TypeError, match="numpy"):
            torch.zeros(2, device="cuda").numpy()


def test_a_model_with_a_non_deterministic_operation_trains_with_a_warning(card):
    context, layer = build("dualcor", device="cuda:0").context, torch.nn.Linear(2, 2).to("cuda:0")
    before, is_strict = layer.weight.detach().clone(), []

    def loss(batch):
        is_strict.append(not torch.is_deterministic_algorithms_warn_only_enabled())
        places = torch.zeros(2, dtype=torch.long, device="cuda:0")
        return torch.zeros(2, device="cuda:0").put_(places, layer(batch).float()[0]).sum()

    updater = Updater(layer, context)
    with pytest.warns(UserWarning, match="put_ does not have a deterministic implementation"):
        for _ in range(2):
            updater.step(loss, torch.ones(1, 2, device="cuda:0"))
    assert is_strict == [True, False, False]
    assert not layer.weight.equal(before)
    assert torch.utils.deterministic.fill_uninitialized_memory
