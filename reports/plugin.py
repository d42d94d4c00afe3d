"""Registers the built-in reports, exactly as another package would."""

from mdabench.harness.registry import Offer, hookimpl


@hookimpl
def mdabench_reports() -> Offer:
    return {
        "markdown": "mdabench.reports.markdown:Markdown",
        "page": "mdabench.reports.page:Page",
        "sweeps": "mdabench.reports.sweeps:Sweeps",
        "paper-tables": "mdabench.reports.paper.tables:PaperTables",
        "paper-figures": "mdabench.reports.paper.figures:PaperFigures",
        "paper-text": "mdabench.reports.paper.text:PaperText",
    }
