"""Downloads, from a server on the loopback interface that also plays the Hugging Face Hub."""

import hashlib
import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from support.standin_weights import random_weights
from vsr_shootout import liveness
from vsr_shootout.catalog.weights import WEIGHTS, WebFile
from vsr_shootout.errors import ShootoutError
from vsr_shootout.weights import locate
from vsr_shootout.weights.obtain import obtain


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.content)))
        self.send_header("ETag", f'"{hashlib.sha256(self.server.content).hexdigest()}"')
        self.send_header("X-Repo-Commit", "c" * 40)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        if "/resolve/" in self.path or self.path == "/weights":
            self.server.fetched.append(self.path)
        time.sleep(self.server.delay)
        self.wfile.write(self.server.damage(self.server.content))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content = random_weights("niqe", tmp_path).read_bytes()
        server.status, server.delay, server.damage, server.fetched = 200, 0, bytes, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def web(server, monkeypatch):
    source, prefix = WebFile(f"{server.url}/weights"), hashlib.sha256(server.content).hexdigest()[:8]
    monkeypatch.setitem(WEIGHTS, "niqe", replace(WEIGHTS["niqe"], source=source, sha256=prefix))
    return server


@pytest.fixture
def hub(server, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    return server


def obtain_in_new_process(name):
    """The Hub's client reads its environment on import."""
    code = f"import json; from vsr_shootout.weights.obtain import obtain; print(json.dumps(obtain({name!r})))"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def flipped(content):
    return content[:-1] + bytes([content[-1] ^ 1])


def test_several_at_once_share_one_download_which_shows_life(web, tmp_path):
    web.delay, beats = 0.2, liveness.beats
    with ThreadPoolExecutor(3) as pool:
        records = list(pool.map(obtain, ["niqe"] * 3))
    assert web.fetched == ["/weights"]
    assert records == [obtain("niqe")] * 3
    assert records[0]["path"] == str(locate.local_file("niqe")) == str(locate.cached_path("niqe"))
    assert locate.cached_path("niqe").read_bytes() == web.content
    assert liveness.beats > beats
    assert not (tmp_path / "torch").exists()


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [({"damage": flipped}, "discarded"), ({"damage": lambda data: data[:99]}, "discarded"), ({"status": 404}, "404")],
)
def test_a_bad_download_leaves_nothing_and_says_what_to_do(web, fault, complaint):
    vars(web).update(fault)
    with pytest.raises(ShootoutError, match=complaint) as error:
        obtain("niqe")
    assert locate.instructions("niqe") in str(error.value)
    assert not list(locate.cached_path("niqe").parent.iterdir())
    web.status, web.damage = 200, bytes
    assert Path(obtain("niqe")["path"]).read_bytes() == web.content


def test_a_file_saved_as_instructed_is_used_offline(web):
    locate.cached_path("niqe").parent.mkdir(parents=True)
    locate.cached_path("niqe").write_bytes(web.content)
    assert obtain("niqe")["path"] in locate.instructions("niqe")
    assert not web.fetched


def test_a_hub_file_must_match_the_hash_that_the_hub_publishes(hub, tmp_path):
    hub.damage = flipped
    assert "The download was discarded" in obtain_in_new_process("niqe").stderr
    assert not list((tmp_path / "hub").rglob("*.mat"))

    hub.damage, hub.fetched = bytes, []
    with ThreadPoolExecutor(2) as pool:
        first, second = (
            json.loads(run.stdout.splitlines()[-1]) for run in pool.map(obtain_in_new_process, ["niqe"] * 2)
        )
    assert first == second
    assert Path(first["path"]).read_bytes() == hub.content
    assert hub.fetched == ["/chaofengc/IQA-PyTorch-Weights/resolve/main/niqe_modelparameters.mat"]


def test_a_hub_file_must_match_the_catalogs_hash(hub):
    assert "should begin with e95806b9" in obtain_in_new_process("musiq").stderr


def test_a_refusal_by_the_hub_says_what_to_do(hub):
    hub.status = 403
    message = obtain_in_new_process("musiq").stderr.splitlines()[-1]
    assert "ShootoutError: The download failed" in message
    assert locate.instructions("musiq") in message
