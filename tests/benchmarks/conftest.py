"""Benchmarks run on one thread. A ratio is printed, never asserted: machines are noisy."""

import pytest
from threadpoolctl import threadpool_limits

_lines = []


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture
def report_ratio():
    """Call with a title and the seconds that the alternative and mdabench took in this run."""
    return lambda title, theirs, ours: _lines.append(
        f"{title}: {theirs:.4g} s against our {ours:.4g} s, {theirs / ours:.1f} times"
    )


@pytest.fixture
def report_line():
    return _lines.append


def pytest_terminal_summary(terminalreporter):
    for line in _lines:
        terminalreporter.write_line(line)
