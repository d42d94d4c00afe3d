import csv
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mdabench.datasets import downloads
from mdabench.harness import InputError
from support import real_data

CONTENT = b"1\t2\n" * 1000


class Files(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        body = {"cut short": CONTENT[:100], "altered": CONTENT[::-1]}.get(
            self.server.fault, CONTENT
        )
        self.send_response(404 if self.server.fault == "missing" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Files) as server:
        server.fault, server.requests = None, 0
        server.url = f"http://127.0.0.1:{server.server_port}/links.txt"
        pinned = downloads.Pinned(hashlib.sha256(CONTENT).hexdigest(), server.url)
        monkeypatch.setattr(downloads, "catalogue", lambda: {"set/links.txt": pinned})
        monkeypatch.setenv("MDABENCH_DATA", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_file_is_downloaded_once(server):
    assert downloads.fetch("set/links.txt").read_bytes() == CONTENT
    downloads.fetch("set/links.txt")
    assert server.requests == 1


@pytest.mark.parametrize("fault", ["cut short", "altered", "missing"])
def test_a_broken_download_leaves_nothing_and_can_be_retried(server, tmp_path, fault):
    server.fault = fault
    with pytest.raises(InputError, match="could not be downloaded"):
        downloads.fetch("set/links.txt")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    server.fault = None
    assert downloads.fetch("set/links.txt").read_bytes() == CONTENT


def test_offline_the_error_names_the_file_its_address_and_its_place(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError) as error:
        downloads.fetch("set/links.txt")
    assert f"Get it from {server.url}\nand save it as {tmp_path}/set/links.txt" in str(error.value)


def test_an_edited_file_is_refused_and_kept(server):
    path = downloads.fetch("set/links.txt")
    path.write_text("my edits")
    with pytest.raises(InputError, match="not the published file"):
        downloads.fetch("set/links.txt")
    assert path.read_text() == "my edits"


def test_the_catalogue_agrees_with_the_data_folders_own_list():
    with real_data("files.tsv").open() as stream:
        listed = {
            row["path"]: (row["sha256"], row["url"])
            for row in csv.DictReader(stream, delimiter="\t")
        }
    assert downloads.catalogue().items() <= listed.items()
