import pytest
from hypothesis import given
from hypothesis import strategies as st

from ece_bench.checkpoint import load_checkpoint
from ece_bench.helpers.redaction import MASK, masked, secrets_in
from tests.runner.helpers import GUESSER, files_with

KEY = "not-a-real-key"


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
        {"headers": {"Authorization": KEY}},
        {"base_url": f"https://me:{KEY}@localhost/v1"},
    ],
)
def test_secrets_are_found_by_name_at_any_depth(settings):
    assert list(secrets_in(settings)) == [KEY]
    assert KEY not in str(masked(settings))


@given(st.sampled_from(["mask_token", "max_tokens", "tokens", "key", "sort_key"]), st.text("ab/:"))
def test_a_models_ordinary_settings_are_not_secrets(name, value):
    assert masked({name: value, "ids": [1], name + "s": [value]})[name] == value
    assert masked({name: [value]}) == {name: [value]}
