"""Registers the built-in reports, exactly as another package would."""

from mdabench.harness.registry import Offer, hookimpl


@hookimpl
def mdabench_reports() -> Offer:
    return {
        "markdown": "mdabench.reports.markdown:Markdown",
        "sweeps": "mdabench.reports.sweeps:Sweeps",
    }
