import pytest

from ece_bench.errors import InputError
from ece_bench.runner.executors.sbatch import minutes, sbatch_options


def options(given):
    return sbatch_options(given, memory_gb=4.9, threads=2, gpu=True)


def test_defaults_give_way_to_the_options_that_exclude_them():
    assert options({}) == {"mem": "5G", "cpus-per-task": 2, "gres": "gpu:1", "time": 240}
    given = {"mem-per-cpu": "8G", "gpus": "a100:1", "cpus-per-gpu": 4, "time": 5}
    assert options(given) == given
    assert options({"gres": "scratch:9"})["gres"] == "scratch:9,gpu:1"
    with pytest.raises(InputError, match="mem and mem-per-cpu exclude each other"):
        options({"mem": "1G", "mem_per_cpu": "8G"})


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        (90, 90),
        ("5:30", 6),
        ("10:00:00", 600),
        ("1-12", 2160),
        ("1-0:30", 1470),
        ("2-01:00:01", 2941),
        ("UNLIMITED", 0),
    ],
)
def test_every_form_of_time(time, expected):
    assert minutes(time) == expected


def test_another_form_of_time_is_refused():
    with pytest.raises(InputError, match="time=10h: expected minutes"):
        minutes("10h")
