"""The published tables that both papers check their candidates against."""

import re

from mdabench.datasets.downloads import fetch
from mdabench.datasets.ontology import table_rows
from mdabench.harness.knowledge import Evidence, Reported


class Mir2Disease(Evidence):
    """miR2Disease: miRNAs that the literature reports as deregulated in a disease."""

    name = "mir2disease"
    citation = "Jiang et al. miR2Disease. Nucleic Acids Research 37:D98, 2009."

    def load(self) -> Reported:
        lines = fetch("evidence/mir2disease_AllEntries.txt").read_text("utf-8").splitlines()
        rows = [[cell.strip() for cell in line.split("\t")] for line in lines if line.strip()]
        whole = [row for row in rows if len(row) == 6]
        pairs = [(_repaired(row[0]), row[1]) for row in whole if row[2] != "normal"]
        skipped = {
            "the rest of a title": len(rows) - len(whole),
            "expression reported as normal": len(whole) - len(pairs),
        }
        return Reported(pairs, skipped)


class DbDemc(Evidence):
    """dbDEMC: miRNAs differentially expressed in cancers. Two extracts, not the whole database."""

    name = "dbdemc"
    citation = "Yang et al. dbDEMC 2.0. Nucleic Acids Research 45:D812, 2017."

    def load(self) -> Reported:
        extracts = {
            "evidence/benchmark2019_dbDEMC.txt": ("miRNA ID", "Disease"),
            "evidence/dbDEMC2_low_throughput.txt": ("miRNA_ID", "Cancer_Type"),
        }
        pairs = [
            (_repaired(row[mirna]), row[disease].strip())
            for name, (mirna, disease) in extracts.items()
            for row in table_rows(name)
        ]
        return Reported(pairs, {})


def _repaired(mirna: str) -> str:
    """The tables' misprints: has- for hsa-, and a doubled hyphen."""
    return re.sub(r"^has-(hsa-)?", "hsa-", mirna.strip()).replace("--", "-")
