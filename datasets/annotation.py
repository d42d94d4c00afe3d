"""What miRBase, MeSH, OMIM and miRTarBase know of human miRNAs and diseases."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from mdabench.datasets import mirbase, ontology, targets
from mdabench.datasets.downloads import fetch
from mdabench.harness.knowledge import Annotation, Genes, Place
from mdabench.harness.names import mirna_stem

_GENE_RECORDS = ("*", "+")


class Human(Annotation):
    """miRBase aliases, MeSH and its links to OMIM, miRTarBase targets and OMIM's disease genes."""

    def files(self) -> list[Path]:
        return [fetch(name) for name in (*ontology.FILES, *targets.FILES)]

    def renamed(self, mirnas: list[str]) -> dict[str, str]:
        """Only a name that miRBase gave to one miRNA, and no longer uses, is followed."""
        base, current = mirbase.MirBase(), {}
        for name in mirnas:
            stem = mirna_stem(name)
            stems = {mirna_stem(one.name) for one in base.precursors(name)}
            in_use = any(mirna_stem(one.name) == stem for one in base.precursors(stem))
            if len(stems) == 1 and not in_use:
                current[name] = stems.pop()
        return current

    def places(self, diseases: list[str]) -> dict[str, Place]:
        known = ontology.Ontology()
        return {name: known.place(name) for name in diseases}

    def genes(self, mirnas: list[str], diseases: list[str]) -> tuple[Genes, Genes]:
        """A heading has the genes of every phenotype at or below it. Other targets are left out."""
        known = ontology.Ontology()
        by_phenotype = _phenotype_genes(known.records)
        by_key: dict[str, set[str]] = defaultdict(set)
        for phenotype, genes in by_phenotype.items():
            place = known.place(phenotype)
            for key in (phenotype, *place["filed"], *place["above"]):
                by_key[key] |= genes
        of_disease = {}
        for name in diseases:
            place = known.place(name)
            keys = place["own"] or place["filed"]
            of_disease[name] = {gene for key in keys for gene in by_key[key]}
        relevant = set().union(*of_disease.values())
        targeted = targets.precursor_targets(mirnas, mirbase.MirBase())
        return (
            {name: sorted(genes & relevant) for name, genes in targeted.items() if genes},
            {name: sorted(genes) for name, genes in of_disease.items() if genes},
        )


def _phenotype_genes(records: Mapping[str, Mapping[str, str]]) -> dict[str, set[str]]:
    """Phenotypes list Entrez ids, and miRTarBase symbols. Only a gene's own record has both."""
    listed = {key: row["GeneList"].replace(",", " ").split() for key, row in records.items()}
    symbols = {
        listed[key][0]: row["Name"].rpartition(";")[2].strip()
        for key, row in records.items()
        if row["Type"] in _GENE_RECORDS and len(listed[key]) == 1 and ";" in row["Name"]
    }
    return {
        key: {symbols[gene] for gene in genes if gene in symbols}
        for key, genes in listed.items()
        if genes and records[key]["Type"] != "*"
    }
