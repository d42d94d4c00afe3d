"""The outcome of a check, as a table, as JUnit XML and as Markdown."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from tabulate import tabulate

from mdabench.harness.tables import markdown_text

HEADERS = ["board", "method", "check", "old", "new", "difference", "result"]
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


class Finding(NamedTuple):
    board: str
    method: str
    subject: str
    old: float | None = None
    new: float | None = None
    problem: str = ""

    @property
    def cells(self) -> list[str]:
        figures = ["" if value is None else f"{value:.4f}" for value in (self.old, self.new)]
        change = "" if self.old is None or self.new is None else f"{self.new - self.old:+.4f}"
        return [self.board, self.method, self.subject, *figures, change, self.problem or "ok"]


@dataclass(frozen=True)
class Verdict:
    baseline: Path
    findings: list[Finding]
    updated: bool = False

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.problem]

    @property
    def passed(self) -> bool:
        return self.updated or not self.problems

    @property
    def headline(self) -> str:
        if self.updated:
            return f"Wrote the baseline {self.baseline}."
        if self.passed:
            return f"Passed: all {len(self.findings)} figures agree with {self.baseline}."
        return (
            f"Failed: {len(self.problems)} of {len(self.findings)} checks against {self.baseline}."
        )

    def __str__(self) -> str:
        rows = [finding.cells for finding in self.problems]
        table = f"\n{tabulate(rows, HEADERS, disable_numparse=True)}" if rows else ""
        return self.headline + table

    def markdown(self) -> str:
        """A summary for a pull request: the problems in view, every figure folded away."""

        def table(findings: list[Finding]) -> str:
            rows = [list(map(markdown_text, finding.cells)) for finding in findings]
            return str(tabulate(rows, HEADERS, tablefmt="github", disable_numparse=True))

        parts = [f"**{markdown_text(self.headline)}**"]
        if self.problems:
            parts.append(table(self.problems))
        if self.findings:
            parts += ["<details><summary>Every check</summary>", table(self.findings), "</details>"]
        return "\n\n".join(parts) + "\n"

    def junit(self) -> str:
        failures = 0 if self.passed else len(self.problems)
        counts = {"tests": str(len(self.findings)), "failures": str(failures)}
        suite = ElementTree.Element(
            "testsuite", counts, name=f"mdabench check {self.baseline.name}"
        )
        for finding in self.findings:
            name = f"{finding.method} {finding.subject}".strip()
            case = ElementTree.SubElement(suite, "testcase", classname=finding.board, name=name)
            if finding.problem and not self.passed:
                failure = ElementTree.SubElement(case, "failure", message=finding.problem)
                failure.text = " | ".join(finding.cells)
        return _NOT_XML.sub("", ElementTree.tostring(suite, "unicode")) + "\n"
