from ece_bench.runner.provenance import hardware


def test_hardware_names_what_moves_time_and_memory_but_no_path(monkeypatch):
    monkeypatch.delenv("LD_PRELOAD", raising=False)
    monkeypatch.delenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY", raising=False)
    plain = hardware("cpu", 1)
    monkeypatch.setenv("LD_PRELOAD", "/home/someone/lib/libjemalloc.so.2:libother.so")
    monkeypatch.setenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16384")
    added = {"preloaded": "libjemalloc.so.2 libother.so", "kernel_cache": "16384"}
    assert plain.keys().isdisjoint(added)
    assert hardware("cpu", 1) == plain | added
