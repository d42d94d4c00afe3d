import os

import pytest
from hypothesis import HealthCheck, settings

# Tests run side by side, and none gains from threads.
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

settings.register_profile(
    "quick",
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="session", autouse=True)
def session_store(tmp_path_factory):
    """No test touches the user's store; real data sets are built once for all tests."""
    os.environ["MDABENCH_CACHE"] = str(tmp_path_factory.mktemp("store"))


@pytest.fixture
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv("MDABENCH_CACHE", str(tmp_path / "store"))
    return tmp_path / "store"


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    """A missing data file fails its test, rather than being fetched from the internet."""
    import pooch

    retrieve = pooch.retrieve

    def loopback_only(url, *arguments):
        assert url.startswith("http://127.0.0.1:"), f"a test tried to download {url}"
        return retrieve(url, *arguments)

    monkeypatch.setattr(pooch, "retrieve", loopback_only)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    from support import program

    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)
