"""The gate as a pytest fixture. pytest loads this in every session, so it imports nothing more."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from mdabench.harness.gate.verdict import Verdict


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--mdabench-update", action="store_true", help="accept new AUC and AUPR figures"
    )


@pytest.fixture
def mdabench_check(request: pytest.FixtureRequest) -> "Callable[..., Verdict]":
    """Call with a baseline's path, relative to the test's file; fails the test on a regression."""

    def checked(baseline: str | Path, **options: Any) -> "Verdict":
        __tracebackhide__ = True
        from mdabench.harness.gate.checking import check

        update = request.config.getoption("--mdabench-update")
        verdict = check(request.path.parent / baseline, update=update, **options)
        if "benchmark" in request.fixturenames:
            request.getfixturevalue("benchmark").extra_info.update(
                {f"{one.board}: {one.method}: {one.subject}": one.new for one in verdict.findings}
            )
        if not verdict.passed:
            raise AssertionError(str(verdict))  # pytest-benchmark cannot handle pytest.fail.
        return verdict

    return checked
