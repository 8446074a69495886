import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.checkpoint import load_checkpoint
from ece_bench.helpers.redaction import MASK, masked, secrets_in
from tests.runner.helpers import GUESSER, files_with

KEY = "not-a-real-key-12345"


def test_a_key_reaches_the_model_but_no_file_log_or_table(bench, cli):
    rows = [GUESSER, {"name": "failing", "adapter": GUESSER, "settings": {"fault": "leak"}}]
    bench.write_experiment(models=rows)
    result = cli(*bench.arguments("--set", f"api_key={KEY}"))
    assert bench.noted("keys") == [KEY, KEY]
    assert f"refused {MASK}" in result.stderr
    assert KEY not in result.stdout + result.stderr
    assert not files_with(KEY, bench.out)
    assert load_checkpoint(bench.cell(), adapter=GUESSER).config.api_key == ""
    assert cli(*bench.arguments("--dry-run", "--set", "api_key=new")).stdout.startswith("done")


@pytest.mark.parametrize(
    "settings",
    [
        {"hf_token": KEY},
        {"OPENAI_API_KEY": KEY},
        {"api_keys": [KEY]},
        {"azure_key": KEY},
        {"token": KEY},
        {"credentials": {"for": KEY}},
        {"url": f"http://localhost/v1?api_key={KEY}&a=b"},
        {"headers": {"Authorization": KEY}},
        {"base_url": f"https://me:{KEY}@localhost/v1"},
    ],
)
def test_secrets_are_found_by_name_at_any_depth(settings):
    assert list(secrets_in(settings)) == [KEY]
    assert KEY not in str(masked(settings))


@given(
    st.sampled_from(["token", "mask_token", "tokens", "sort_key"]), st.text("ab1"), st.text("ab1")
)
def test_ordinary_settings_stay_apart_whatever_their_name(name, first, second):
    for one, other in ((first, second), (first + "1" * 16, second + "1" * 16)):
        assert (masked({name: one}) == masked({name: other})) == (one == other)
    assert masked({name: "[MASK]"}) == {name: "[MASK]"}


def test_a_checkpoint_asks_for_a_secret_that_has_no_default(bench, cli):
    url = f"https://me:{KEY}@localhost"
    assert cli(*bench.arguments("--set", f"resource={url}")).returncode == 0
    options = ["predict", "--text", "铜矿减产", "--model", bench.cell(), "--adapter", GUESSER]
    assert "resource is secret, and was not stored" in cli(*options).stderr
    assert cli(*options, "--set", f"resource={url}").returncode == 0
