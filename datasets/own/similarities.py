"""Similarity files: square matrices, edge lists and target tables."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mdabench.datasets.own.lists import Listing
from mdabench.datasets.own.log import Log
from mdabench.datasets.own.matrices import Matrix, is_matrix, read_matrix
from mdabench.datasets.own.names import End, NameList, find_base, read_names, resolve
from mdabench.datasets.own.settings import NamesFile, SimilarityFile, TargetsFile
from mdabench.datasets.own.vocabulary import is_mirna, loose_key, share
from mdabench.datasets.targets import shared_targets
from mdabench.harness.arrays import Bools, Floats, Ints
from mdabench.harness.cells import Table
from mdabench.harness.names import mirna_stem, name_key
from mdabench.harness.similarity import Similarity

_SLIGHT_ASYMMETRY = 0.05
_ROUNDING = 1e-4
_ASYMMETRIC = "Make it symmetric with symmetrise=mean or symmetrise=max."


@dataclass(frozen=True)
class Graph:
    """A similarity as its file has it, before its nodes are matched to names."""

    table: Table
    nodes: End
    values: Floats
    """A symmetric matrix, or a weight for each edge."""
    edges: Ints | None = None
    available: Bools | None = None


def read_graph(settings: SimilarityFile, log: Log) -> Graph:
    table = settings.open()
    graph = (_square if is_matrix(table, settings) else _edge_list)(table, settings, log)
    low, high = graph.values.min(initial=0), graph.values.max(initial=0)
    if low < -_ROUNDING or high > 1 + _ROUNDING:
        if not settings.rescale or not np.isfinite(high - low):
            raise table.error(
                f"has values from {low:g} to {high:g}, and a similarity lies between 0 and 1. If "
                "they are finite, rescale=true maps them to that range."
            )
        graph = replace(graph, values=(graph.values - low) / (high - low))
        log.note(table, f"values from {low:g} to {high:g} were rescaled to lie from 0 to 1")
    elif low < 0:
        graph = replace(graph, values=graph.values.clip(0))
    if settings.distances:
        graph = replace(graph, values=1 - graph.values)
    if settings.mask:
        mask = read_graph(SimilarityFile(path=settings.mask, distances=False), log)
        dense = graph.edges is None and mask.edges is None
        alike = mask.values.shape == graph.values.shape
        if not (dense and alike and mask.nodes.cells in (None, graph.nodes.cells)):
            raise mask.table.error(f"a mask is a matrix of {table.path.name}'s size and order.")
        graph = replace(graph, available=mask.values > 0)
    return graph


def _square(table: Table, settings: SimilarityFile, log: Log) -> Graph:
    from scipy.linalg import issymmetric

    matrix = read_matrix(table, settings, log)
    height, width = matrix.values.shape
    if height != width:
        raise table.error(
            f"has {height:,} rows and {width:,} columns of numbers, and a similarity is square. "
            "Check header=true or false, or set layout=pairs for an edge list."
        )
    labels = _align(matrix)
    nodes = End(labels, np.arange(height), height, "rows")
    if not isinstance(matrix.values, np.ndarray):
        rows, columns, weights = matrix.entries()
        if not np.isfinite(weights).all():
            at = int(np.isfinite(weights).argmin())
            raise matrix.error(f"{weights[at]} is no similarity.", rows[at], columns[at])
        return Graph(table, nodes, weights, np.array([rows, columns]))
    values = matrix.values
    gaps = np.isnan(values)
    if gaps.any():
        # One triangle left blank stands for the other.
        unknown = gaps & gaps.T
        np.fill_diagonal(unknown, False)
        half = not (np.triu(~gaps, 1).any() and np.tril(~gaps, -1).any())
        if settings.missing == "refuse":
            matrix.refuse_where(
                unknown if half else gaps,
                "cells are empty or NaN, from here on. Fill them in, or read them as 0 with "
                "missing=ignore.",
            )
        log.count(table, "empty or NaN cells", int(gaps.sum()))
        values = np.nan_to_num(np.where(gaps, values.T, values), posinf=np.inf, neginf=-np.inf)
    if not issymmetric(values):
        values = _symmetric(matrix, values, settings.symmetrise, log)
    hollow = not values.diagonal().any() and np.count_nonzero(values) > 0.9 * height * (height - 1)
    if hollow and settings.distances is None:
        raise table.error(
            "has 0 on its diagonal and hardly anywhere else, as distances do. Set distances=true "
            "if smaller means more alike, or distances=false."
        )
    return Graph(table, nodes, values)


def _align(matrix: Matrix) -> list[str] | None:
    """The nodes' names, once the columns are in the order of the rows."""
    rows, columns = matrix.labels
    if rows is None or columns is None:
        return rows or columns
    if list(map(loose_key, rows)) == list(map(loose_key, columns)):
        return rows
    place_of = {name_key(name): place for place, name in enumerate(columns)}
    for row, name in enumerate(rows):
        if name_key(name) not in place_of:
            problem = f"'{name}' labels a row but no column. Both must list the same names."
            raise matrix.table.error(problem, matrix.lines[row])
    order = [place_of[name_key(name)] for name in rows]
    matrix.values, matrix.columns = matrix.values[:, order], [matrix.columns[at] for at in order]
    return rows


def _symmetric(matrix: Matrix, values: Floats, how: str | None, log: Log) -> Floats:
    if not (np.triu(values, 1).any() and np.tril(values, -1).any()):
        log.note(matrix.table, "its one triangle was mirrored")
        return np.where(values == 0, values.T, values)
    gap = np.abs(values - values.T)
    if how is None:
        problem = f"cells differ from their mirror images by up to {gap.max():.3g}. {_ASYMMETRIC}"
        matrix.refuse_where(gap > _SLIGHT_ASYMMETRY, problem)
    log.note(matrix.table, f"asymmetric by up to {gap.max():.2g}; the {how or 'mean'} is used")
    return np.maximum(values, values.T) if how == "max" else (values + values.T) / 2


def _edge_list(table: Table, settings: SimilarityFile, log: Log) -> Graph:
    listing = Listing(table, settings.header, log)
    weight = listing.find("weight_column", settings.weight_column)
    columns = listing.filled
    if len(columns) > 3 and weight != columns[0] and listing.numbers_rows(columns[0]):
        columns = columns[1:]
    if weight is None and len(columns) > 2:
        weight = _weight_column(listing, columns)
    ends = [at for at in columns if at != weight]
    ends = ends if len(ends) <= 2 else [at for at in ends if at not in listing.numeric]
    if len(ends) != 2:
        raise table.error(
            "is neither a square matrix nor an edge list of two nodes and at most one weight. "
            "Remove any other columns."
        )
    listing.check_entities(ends)
    lines, (one, other, *rest) = listing.read(
        ends + ([] if weight is None else [weight]), 2, settings.missing
    )
    weights = rest[0].numbers() if rest else np.ones(len(lines))
    if np.isnan(weights).any():
        row = int(np.isnan(weights).argmax())
        raise table.error(f"'{rest[0].at(row)}' is not a number.", int(lines[row]), weight)
    edges = np.array([one.codes, other.codes + len(one.distinct)])
    names = one.distinct + other.distinct
    return Graph(table, End(names, edges.ravel(), len(names), "a column of nodes"), weights, edges)


def _weight_column(listing: Listing, columns: list[int]) -> int:
    numeric = [at for at in columns if at in listing.numeric]
    values = {at: listing.values(at) for at in numeric}
    fractional = [at for at in numeric if (values[at] % 1).any()]
    small = [at for at in numeric if values[at].max(initial=0) <= 1]
    for found in (listing.headed("weight"), numeric, fractional, small):
        if len(found) == 1:
            return found[0]
    shown = ", ".join(map(listing.title, columns[:8]))
    raise listing.table.error(
        f"cannot tell which of {shown} holds the weights. Set weight_column, or layout=matrix."
    )


def name_graph(
    graph: Graph, settings: SimilarityFile, order: NameList | None, label: str, log: Log
) -> Similarity:
    """Give the nodes their names: their own, or those of a list, by number or by position."""
    table, nodes = graph.table, graph.nodes
    if settings.names:
        order = read_names(NamesFile(path=settings.names), log)
    if nodes.cells is None:
        if order is None:
            raise table.error(
                f"has no labels, and the links give the {label}s no order. List the names of its "
                'rows in a file, and add names = "FILE".'
            )
        log.note(table, f"it has no labels, so its rows follow {order.source}")
    base = find_base(table, [nodes], [order], settings.base)
    names = resolve(table, nodes, order, base, label)
    origin = f"{table.path.name}, " + (
        f"declared as: {settings.origin}" if settings.origin.strip() else "origin not declared"
    )
    if graph.edges is None:
        log.count(table, "rows with an earlier row's name left out", _repeats(names))
        return Similarity(tuple(names), graph.values, available=graph.available, origin=origin)
    spelling_of = {name_key(name): name for name in sorted(names)}
    keys, node_of = np.unique([name_key(name) for name in names], return_inverse=True)
    table.check_matrix(len(keys), len(keys))
    weights = _undirected(graph, node_of, names, settings.symmetrise, log)
    return Similarity.network([spelling_of[key] for key in keys], weights, origin)


def _repeats(names: Sequence[str]) -> int:
    return len(names) - len(set(map(name_key, names)))


def _undirected(
    graph: Graph, node_of: Ints, names: Sequence[str], how: str | None, log: Log
) -> Any:
    """Each edge once, whether the file lists it in one direction or in both."""
    from scipy import sparse

    assert graph.edges is not None
    size, (low, high) = int(node_of.max()) + 1, np.sort(node_of[graph.edges], axis=0)
    edges, edge_of, counts = np.unique(low * size + high, return_inverse=True, return_counts=True)
    largest = np.zeros(len(edges))
    np.maximum.at(largest, edge_of, graph.values)
    gap = (largest[edge_of] - graph.values) * (low != high)
    if how is None and gap.max(initial=0) > _SLIGHT_ASYMMETRY:
        at = int(gap.argmax())
        one, other = (names[node] for node in graph.edges[:, at])
        raise graph.table.error(
            f"gives {one} and {other} both {graph.values[at]:g} and {largest[edge_of[at]]:g}. "
            + _ASYMMETRIC
        )
    log.count(graph.table, "edges from a node to itself left out", int((low == high).sum()))
    log.count(graph.table, "repeated or mirrored edges merged", len(low) - len(edges))
    weights = largest if how == "max" else largest - np.bincount(edge_of, gap) / counts
    return sparse.coo_array((weights, np.divmod(edges, size)), shape=(size, size))


def read_targets(settings: TargetsFile, names: Sequence[str], log: Log) -> Similarity:
    """A miRNA that the table does not name gets the targets of its arms and copies."""
    table = settings.open()
    listing = Listing(table, settings.header, log)
    mirna = listing.find("mirna_column", settings.mirna_column)
    gene = listing.find("gene_column", settings.gene_column)
    varied = [at for at in listing.filled if len(set(listing.sample[at])) > 1]
    if mirna is None:
        alike = [at for at in listing.filled if share(is_mirna, listing.sample[at]) >= 0.5]
        mirna = next(iter(alike or listing.headed("mirna")), None)
    if gene is None:
        others = [at for at in varied if at != mirna]
        gene = next(iter(listing.headed("gene") or others * (len(others) == 1)), None)
    if mirna is None or gene is None:
        raise table.error("cannot tell its columns apart. Set mirna_column and gene_column.")
    log.note(table, f"{listing.title(mirna)} targets {listing.title(gene)}")
    _, (mirnas, genes) = listing.read([mirna, gene], 1, settings.missing)
    symbols = np.array([name_key(symbol) for symbol in genes.distinct], dtype=object)
    order = np.argsort(mirnas.codes, kind="stable")
    groups = np.split(symbols[genes.codes[order]], np.bincount(mirnas.codes).cumsum()[:-1])
    by_name: dict[str, set[str]] = defaultdict(set)
    by_stem: dict[str, set[str]] = defaultdict(set)
    for name, targeted in zip(mirnas.distinct, groups, strict=True):
        by_name[name_key(name)].update(targeted)
        by_stem[mirna_stem(name)].update(targeted)
    targets = {
        name: found
        for name in names
        if (found := by_name.get(name_key(name)) or by_stem.get(mirna_stem(name)))
    }
    if not targets:
        raise table.error(f"names none of the linked entities, such as '{names[0]}'.")
    borrowed = sum(name_key(name) not in by_name for name in targets)
    log.count(table, "miRNAs given the targets of their arms or copies", borrowed)
    origin = f"shared targets in {table.path.name}, over the larger target set"
    return Similarity(tuple(targets), shared_targets(targets), origin=origin)
