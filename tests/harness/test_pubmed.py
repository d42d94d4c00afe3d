"""PubMed counts, against a server on the loopback interface and a clock that only sleep moves."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest

from mdabench.harness import predict
from mdabench.harness.prediction import pubmed
from support import TINY


def found(count, **more):
    return 200, {"esearchresult": {"count": str(count), "idlist": [], **more}}, {}


@pytest.fixture
def ncbi(monkeypatch, empty_store):
    """Gives the queued `replies`, then a count of 7, and logs each request."""
    state = SimpleNamespace(now=0.0, replies=[], requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            fields = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            state.requests.append(SimpleNamespace(at=state.now, path=self.path, **fields))
            status, body, headers = state.replies.pop(0) if state.replies else found(7)
            if status is None:
                return
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        def log_message(self, *_):
            pass

    def sleep(seconds):
        state.now += seconds

    clock = SimpleNamespace(sleep=sleep, time=lambda: state.now, monotonic=lambda: state.now)
    monkeypatch.setattr(pubmed, "time", clock)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setenv("MDABENCH_ESEARCH", f"http://127.0.0.1:{server.server_port}/esearch")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("NCBI_API_KEY", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield state
        server.shutdown()


def test_the_query_uses_the_names_that_articles_use(ncbi):
    assert pubmed.PubMed().count("hsa-mir-16-2", "Neoplasms, Breast") == 7
    (request,) = ncbi.requests
    assert (request.db, request.retmode, request.tool) == ("pubmed", "json", "mdabench")
    assert request.term == (
        '("mir-16"[tiab] OR "microrna-16"[tiab] OR "mirna-16"[tiab]) AND '
        '("neoplasms breast"[tiab:~0] OR "cancer breast"[tiab:~0])'
    )


def test_names_stay_text(ncbi):
    pubmed.PubMed().count('x"[all] OR "y*', 'flu") NOT (a[au] &db=gene #1')
    (request,) = ncbi.requests
    assert re.fullmatch(r'\("[a-z ]+"\[tiab:~0\]\) AND \("[a-z1 ]+"\[tiab:~0\]\)', request.term)
    assert request.db == "pubmed"
    assert pubmed.PubMed().count("let-7a", "***") is None


@pytest.mark.parametrize(("key", "rate"), [("", 3), ("secret", 10)])
def test_no_second_holds_more_requests_than_allowed(ncbi, monkeypatch, key, rate):
    monkeypatch.setenv("NCBI_API_KEY", key)
    service = pubmed.PubMed()
    for number in range(22):
        service.count(f"mir-{number}", "gout")
        ncbi.now += 0.03
    times = [request.at for request in ncbi.requests]
    assert max(sum(start <= at < start + 0.999 for at in times) for start in times) == rate
    assert {(getattr(one, "api_key", ""), one.path) for one in ncbi.requests} == {(key, "/esearch")}


def test_it_waits_out_every_kind_of_passing_failure(ncbi):
    ncbi.replies += [
        (429, {"error": "API rate limit exceeded"}, {"Retry-After": "30"}),
        (502, "<html>Bad gateway</html>", {}),
        (200, {"esearchresult": {"ERROR": "Search Backend failed"}}, {}),
        (200, "<html>", {}),
        (None, "", {}),
    ]
    assert pubmed.PubMed().count("let-7a", "gout") == 7
    assert [request.at for request in ncbi.requests] == [0, 30, 32, 36, 44, 60]


def test_a_refused_key_ends_the_asking_and_is_not_repeated(ncbi, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "secret")
    ncbi.replies.append((400, {"error": "API key invalid", "api-key": "secret"}, {}))
    service = pubmed.PubMed()
    assert [service.count(mirna, "gout") for mirna in ("let-7a", "let-7b")] == [None, None]
    assert len(ncbi.requests) == 1
    assert "NCBI_API_KEY" in service.failure
    assert "secret" not in service.failure


def test_a_count_for_a_query_that_pubmed_loosened_is_not_used(ncbi):
    unknown = {"quotedphrasesnotfound": ['"mirna-9"[tiab]']}
    ncbi.replies += [found(900, warninglist=unknown), found(2)]
    assert pubmed.PubMed().count("mir-9", "gout") == 2
    assert "mirna-9" not in ncbi.requests[1].term
    ncbi.replies.append(found(900, errorlist={"phrasesnotfound": ["zzz"]}))
    assert pubmed.PubMed().count("mir-9", "zzz") == 0


def test_counts_are_kept_for_a_month(ncbi):
    ncbi.replies.append(found(0))
    assert [pubmed.PubMed().count(name, "gout") for name in ("mir-9-1", "miR-9-5p")] == [0, 0]
    ncbi.now += 31 * 86_400
    assert pubmed.PubMed().count("mir-9", "gout") == 7


def test_predict_asks_only_when_told_and_resumes_after_an_outage(ncbi):
    def ask(**options):
        return predict(TINY, "degree", diseases="synthetic disease 0001", top=3, **options)

    assert "pubmed_articles" not in ask().table
    assert ncbi.requests == []
    ncbi.replies += [found(4), *[(503, "", {})] * 6]
    interrupted = ask(pubmed=True)
    assert list(interrupted.table.pubmed_articles.fillna(-1)) == [4, -1, -1]
    assert "2 of 3 pairs: it answered with status 503" in interrupted.failures[0]
    resumed = ask(pubmed=True)
    assert (list(resumed.table.pubmed_articles), resumed.failures) == ([4, 7, 7], [])
    assert len(ncbi.requests) == 9
