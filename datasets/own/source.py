"""Puts a user's files together."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from mdabench.datasets import mesh, targets
from mdabench.datasets.downloads import fetch
from mdabench.datasets.mirbase import MirBase
from mdabench.datasets.own.dates import dates_of_articles
from mdabench.datasets.own.links import Links, Lists, read_links
from mdabench.datasets.own.lists import Listing
from mdabench.datasets.own.log import Log
from mdabench.datasets.own.names import NameList, read_names
from mdabench.datasets.own.screening import screen
from mdabench.datasets.own.settings import (
    Description,
    LinksFile,
    SideSettings,
    SimilarityFile,
    TargetsFile,
)
from mdabench.datasets.own.similarities import Graph, name_graph, read_graph, read_targets
from mdabench.datasets.own.vocabulary import loose_key
from mdabench.harness import Dataset, DataSource, InputError, Recipe, Side, Similarity
from mdabench.harness.arrays import Floats, Ints
from mdabench.harness.errors import unknown
from mdabench.harness.names import name_key
from mdabench.harness.spec import format_spec

_LABELS = ("miRNA", "disease")


class OwnData(DataSource, LinksFile):
    """Your own data: a list of pairs, a matrix, or a TOML file that names several files.

    The other parameters say how to read the links, and override those in a TOML file.
    """

    name = "file"

    def _changed(self) -> dict[str, object]:
        return {
            field: value
            for field, value in self.parameters.items()
            if field != "path" and value is not None and value != getattr(LinksFile, field)
        }

    def _description(self) -> Description:
        if self.path.suffix.casefold() != ".toml":
            return Description(LinksFile(path=self.path, **self._changed()))  # type: ignore[arg-type]
        description = Description.read(self.path)
        return replace(description, links=description.links.replace(**self._changed()))

    @property
    def label(self) -> str:
        stem = Path(self.path.name.removesuffix(".gz")).stem
        return format_spec(self._description().name or stem, self._changed())

    def files(self) -> list[Path]:
        description = self._description()
        # Opening refuses a file that is past the limits, before it is read whole for its checksum.
        own = [settings.open().path for settings in description.files()]
        wanted = compress(
            (targets.FILES, mesh.FILES), (side.built_in for side in description.sides)
        )
        built_in = [fetch(name) for names in wanted for name in names]
        return list(dict.fromkeys([self.path, *own, *built_in]))

    def load(self) -> Dataset:
        description, log = self._description(), Log()
        sides = description.sides
        graphs = [
            {
                name: read_graph(source, log)
                for name, source in side.similarities.items()
                if isinstance(source, SimilarityFile)
            }
            for side in sides
        ]
        lists = [_name_list(*parts, log) for parts in zip(sides, graphs, _LABELS, strict=True)]
        links = read_links(description.links, lists, [side.label for side in sides], log)
        pairs, dates = _dated(links, description, lists, log)
        mirnas, diseases = (
            _side(sides[axis], graphs[axis], links, axis, dates is not None, log) for axis in (0, 1)
        )
        _check_bases(mirnas, diseases)
        _check_bases(diseases, mirnas)
        data = Dataset.from_pairs(
            pairs, mirnas, diseases, dates=dates, labels=links.labels, counts=log.counts
        )
        return screen(replace(data, notes=tuple(log.notes)), sides)


def _name_list(
    side: SideSettings, graphs: Mapping[str, Graph], label: str, log: Log
) -> NameList | None:
    """Without a list, a similarity that has no labels at least says how many entities there are."""
    if side.names:
        return read_names(side.names, log)
    for name, graph in graphs.items():
        if graph.nodes.cells is None and not getattr(side.similarities[name], "names", None):
            return NameList.counting(side.label or label, graph.nodes.size, graph.table.path.name)
    return None


def _side(
    settings: SideSettings,
    graphs: Mapping[str, Graph],
    links: Links,
    axis: int,
    dated: bool,
    log: Log,
) -> Side:
    names, label = tuple(links.names[axis]), links.labels[axis]
    distinct = list({name_key(name): name for name in names}.values())
    similarities: dict[str, Similarity | Recipe] = {}
    for name, source in settings.similarities.items():
        if isinstance(source, SimilarityFile):
            similarity = name_graph(graphs[name], source, links.orders[axis], label, log)
            similarity = _respelled(graphs[name], similarity, distinct, log)
            _check_coverage(graphs[name], similarity, distinct, label, log)
            similarities[name] = similarity
        elif isinstance(source, TargetsFile):
            similarities[name] = read_targets(source, distinct, log)
        else:
            similarities[name] = source
    if not settings.built_in:
        return Side(names, similarities)
    built, descriptions = _from_mesh(distinct, dated) if axis else (_from_mirbase(distinct), {})
    added = {name: one for name, one in built.items() if name not in similarities}
    return Side(names, similarities | added, descriptions)


def _from_mesh(names: Sequence[str], dated: bool) -> tuple[dict[str, Similarity], dict[str, str]]:
    tree = mesh.Mesh.published()
    if not any(map(tree.descriptor, names)):
        raise InputError(f"mesh = true needs MeSH headings or ids, not names like '{names[0]}'.")
    return tree.similarities(names, dated=dated), tree.scope_notes(names)


def _from_mirbase(names: Sequence[str]) -> dict[str, Similarity]:
    if not any(map(MirBase().precursors, names)):
        raise InputError(f"mirbase = true needs human miRNAs, not names like '{names[0]}'.")
    return targets.mirna_similarities(names)


def _respelled(graph: Graph, similarity: Similarity, names: Sequence[str], log: Log) -> Similarity:
    """Match what is left by punctuation alone, as Breast.Neoplasms, where that is one to one."""
    linked = set(map(name_key, names))
    lacking = list(compress(names, similarity.locate(names) < 0))
    spare = [node for node in similarity.nodes if name_key(node) not in linked]
    counts = Counter(map(loose_key, lacking + spare))
    name_of = {key: name for name in lacking if counts[key := loose_key(name)] == 2}
    renamed = {node: name_of[key] for node in spare if (key := loose_key(node)) in name_of}
    log.count(graph.table, "names matched despite their punctuation", len(renamed))
    return replace(similarity, nodes=tuple(renamed.get(node, node) for node in similarity.nodes))


def _check_coverage(
    graph: Graph, similarity: Similarity, names: Sequence[str], label: str, log: Log
) -> None:
    found = int((similarity.locate(names) >= 0).sum())
    if not found:
        raise graph.table.error(
            f"none of its names, such as '{similarity.nodes[0]}', is among the {label}s, such as "
            f"'{names[0]}'. Check that it is listed under the right side, and spelled alike."
        )
    log.count(graph.table, f"{label}s that it lacks", len(names) - found)
    if similarity.edges is None:
        unused = len(set(map(name_key, similarity.nodes))) - found
        log.count(graph.table, f"rows left out that are not among the {label}s", unused)


def _check_bases(side: Side, other: Side) -> None:
    fixed = [name for name, one in other.similarities.items() if isinstance(one, Similarity)]
    for recipe in side.similarities.values():
        if isinstance(recipe, Recipe) and recipe.formula == "misim" and recipe.basis not in fixed:
            raise unknown("basis for MISIM, a similarity of the other side,", recipe.basis, fixed)


def _dated(
    links: Links, description: Description, lists: Lists, log: Log
) -> tuple[list[tuple[str, str]], Ints | None]:
    """The pairs with their dates. A pair is dated if any one of its rows is."""
    source, pairs, dates, table = description.dates, links.pairs, links.dates, links.table
    if source:
        dates, table = _look_up_dates(source, links, lists, log), source.open()
    if dates is None:
        return pairs, None
    known = ~np.isnan(dates)
    if known.all():
        return pairs, dates.astype(np.int64)
    dated = set(map(_key, compress(pairs, known)))
    undated = {_key(pair): pair for pair in compress(pairs, ~known) if _key(pair) not in dated}
    if undated:
        problem = (
            f"{len(undated):,} links have no PubMed id, year or day such as 2024-01-31, among them "
            + " and ".join(next(iter(undated.values())))
        )
        if not source and description.links.date_column is None:
            way_out = "Date them, or leave them out with date_column=NUMBER and missing=ignore"
            log.note(table, f"the dates are not used, since {problem}. {way_out}")
            return pairs, None
        if (source or description.links).missing == "refuse" or not dated:
            raise table.error(f"{problem}. Leave those links out with missing=ignore.")
        log.count(table, "links without a date left out", len(undated))
    log.count(table, "rows without a date left out", int((~known).sum()))
    return list(compress(pairs, known)), dates[known].astype(np.int64)


def _key(pair: tuple[str, str]) -> tuple[str, str]:
    return name_key(pair[0]), name_key(pair[1])


def _look_up_dates(source: LinksFile, links: Links, lists: Lists, log: Log) -> Floats:
    """From a table of articles and their dates, or of pairs and their dates."""
    listing = Listing(source.open(), source.header, Log())
    if listing.headed("pmid") and listing.headed("date") and not listing.headed("disease"):
        if links.dates is None:
            raise links.table.error(f"has no PubMed ids to look up in {source.path.name}.")
        return dates_of_articles(listing, links.dates, source.missing)
    dated = read_links(source, lists, links.labels, log)
    if dated.dates is None:
        raise dated.table.error("has no column of dates. Name one with date_column.")
    latest_first = np.argsort(-np.nan_to_num(dated.dates, nan=np.inf))
    date_of = {_key(dated.pairs[row]): dated.dates[row] for row in latest_first}
    return np.array([date_of.get(_key(pair), np.nan) for pair in links.pairs])
