import functools
import hashlib
import shutil
import socket
import threading
from dataclasses import replace
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ece_bench.data import load_dataset
from ece_bench.data.corpora import ece_ccks
from ece_bench.data.corpora.download import Remote
from ece_bench.errors import InputError

FILES = {"a.txt": hashlib.sha256(b"right").hexdigest()}


@pytest.fixture
def served(tmp_path, monkeypatch):
    """An empty cache, and a loopback server: its folder and its address."""
    monkeypatch.delenv("ECE_BENCH_DATA", raising=False)
    monkeypatch.setenv("ECE_BENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path / "served"
    folder.mkdir()
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield folder, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_a_file_is_downloaded_once_and_again_if_damaged(served, capsys):
    folder, url = served
    remote = Remote("corpus", url, FILES)
    (folder / "a.txt").write_text("right")
    remote.fetch("a.txt").write_text("damaged")
    assert remote.fetch("a.txt").read_text() == "right"
    (folder / "a.txt").unlink()
    assert remote.fetch("a.txt").read_text() == "right"
    output = capsys.readouterr()
    assert not output.out
    assert "100%" in output.err


def test_a_wrong_download_is_not_kept(served):
    folder, url = served
    (folder / "a.txt").write_text("wrong")
    remote = Remote("corpus", url, FILES)
    with pytest.raises(InputError, match="wrong checksum"):
        remote.fetch("a.txt")
    assert remote.find("a.txt") is None


def test_without_a_network_the_files_and_folder_are_named(served, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}/"
        with pytest.raises(InputError) as error:
            Remote("corpus", url, FILES).fetch("a.txt")
    for words in (f"{url}a.txt", str(tmp_path / "cache" / "data" / "corpus"), "ECE_BENCH_DATA"):
        assert words in str(error.value)


def test_a_changed_local_copy_is_refused_and_left_alone(served, tmp_path, monkeypatch):
    monkeypatch.setenv("ECE_BENCH_DATA", str(tmp_path))
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "a.txt").write_text("edited")
    with pytest.raises(InputError, match="checksum differs"):
        Remote("corpus", served[1], FILES).fetch("a.txt")
    assert (tmp_path / "corpus" / "a.txt").read_text() == "edited"


def test_ece_ccks_downloads_and_reads_its_rar(shared_data, served, monkeypatch):
    folder, url = served
    for file in ece_ccks.REMOTE.files:
        shutil.copy(shared_data / "ece-ccks" / file, folder)
    monkeypatch.setattr(ece_ccks, "REMOTE", replace(ece_ccks.REMOTE, url=url))
    downloaded = load_dataset("ece-ccks")
    monkeypatch.setenv("ECE_BENCH_DATA", str(shared_data))
    assert downloaded == load_dataset("ece-ccks")
