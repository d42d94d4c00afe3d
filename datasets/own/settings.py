"""How to read each file, and the TOML file that lists them."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from mdabench.harness.cells import Table
from mdabench.harness.errors import InputError, unknown
from mdabench.harness.parameters import Configurable
from mdabench.harness.similarity import Recipe
from mdabench.harness.tabular import open_table
from mdabench.harness.text_tables import SEPARATORS

Column = int | str | None
"""A heading, or a number that counts from 1."""


class FileSettings(Configurable):
    """What any file may need. Whatever is left as None is worked out from its content."""

    name = "a file"

    path: Path
    sheet: str | None = None
    variable: str | None = None
    separator: Literal["tab", "comma", "semicolon", "bar", "space", "none"] | None = None
    encoding: Literal["utf-8", "utf-16", "cp1252", "latin-1", "gb18030"] = "utf-8"
    header: bool | None = None

    def open(self) -> Table:
        separator = None if self.separator is None else SEPARATORS[self.separator]
        square = isinstance(self, SimilarityFile)
        part = self.sheet or self.variable
        return open_table(self.path, part, separator, encoding=self.encoding, square=square)


class NamesFile(FileSettings):
    name = "a name list"

    column: Column = None


class GraphFile(FileSettings):
    """A matrix, or a list of its pairs."""

    layout: Literal["pairs", "matrix"] | None = None
    base: Literal[0, 1] | None = None
    missing: Literal["refuse", "ignore"] = "refuse"


class LinksFile(GraphFile):
    name = "links"

    first: Literal["mirnas", "diseases"] | None = None
    mirna_column: Column = None
    disease_column: Column = None
    label_column: Column | Literal[False] = None
    date_column: Column | Literal[False] = None
    link_if: Literal["one", "positive", "nonzero"] = "one"


class SimilarityFile(GraphFile):
    name = "a similarity"

    names: Path | None = None
    mask: Path | None = None
    weight_column: Column = None
    symmetrise: Literal["mean", "max"] | None = None
    rescale: bool = False
    distances: bool | None = None
    origin: str = ""
    keep_leak: bool = False


class TargetsFile(FileSettings):
    name = "a target table"

    mirna_column: Column = None
    gene_column: Column = None
    missing: Literal["refuse", "ignore"] = "refuse"


class _RecipeSettings(Configurable):
    name = "a recipe"

    recipe: Literal["gip", "misim", "cosine", "jaccard"]
    basis: str = ""


@dataclass(frozen=True)
class SideSettings:
    label: str | None = None
    names: NamesFile | None = None
    similarities: Mapping[str, SimilarityFile | TargetsFile | Recipe] = field(default_factory=dict)
    built_in: bool = False
    """Add miRBase's and miRTarBase's similarities to the miRNAs, or MeSH's to the diseases."""


@dataclass(frozen=True)
class Description:
    """A data set's files."""

    links: LinksFile
    sides: tuple[SideSettings, SideSettings] = (SideSettings(), SideSettings())
    dates: LinksFile | None = None
    name: str = ""

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            _section(table, "the file", ["name", "links", "mirnas", "diseases", "dates"])
            if "links" not in table:
                raise InputError('A data set needs its links: write links = "links.csv".')
            folder = path.parent
            return cls(
                _file(LinksFile, table["links"], folder),
                (
                    _side(table, "mirnas", "mirbase", folder),
                    _side(table, "diseases", "mesh", folder),
                ),
                _file(LinksFile, table["dates"], folder) if "dates" in table else None,
                _typed(table, "name", ""),
            )
        except ValueError as error:
            raise InputError(f"{path}: {error}") from error

    def files(self) -> Iterator[FileSettings]:
        yield from filter(None, (self.links, self.dates, *(side.names for side in self.sides)))
        for source in (one for side in self.sides for one in side.similarities.values()):
            if isinstance(source, FileSettings):
                yield source
            if isinstance(source, SimilarityFile) and source.names:
                yield NamesFile(path=source.names)
            if isinstance(source, SimilarityFile) and source.mask:
                yield SimilarityFile(path=source.mask)


_File = TypeVar("_File", bound=FileSettings)
_Value = TypeVar("_Value", str, bool, dict[str, Any])


def _section(table: Any, title: str, keys: Iterable[str]) -> None:
    for key in table:
        if key not in keys:
            raise unknown(f"key of {title}", key, keys)


def _typed(table: Mapping[str, Any], key: str, default: _Value) -> _Value:
    value = table.get(key, default)
    if not isinstance(value, type(default)):
        kind = {str: "text in quotes", bool: "true or false", dict: "a table"}[type(default)]
        raise InputError(f"{key} = {value!r} is not valid: it should be {kind}.")
    return value


def _file(kind: type[_File], given: Any, folder: Path) -> _File:
    """From a path, or a table with `path` and settings. Paths are relative to the TOML file."""
    values = dict(given) if isinstance(given, dict) else {"path": given}
    _section(values, kind.name, kind.parameter_types)
    if "path" not in values:
        raise InputError(f'{given} names no file: add path = "FILE".')
    for key in values.keys() & {"path", "names", "mask"}:
        values[key] = folder / Path(_typed(values, key, "").replace("\\", "/")).expanduser()
    return kind(**values)


def _side(whole: Mapping[str, Any], title: str, switch: str, folder: Path) -> SideSettings:
    table = _typed(whole, title, {})
    _section(table, f"[{title}]", ["label", "names", "similarities", switch])
    return SideSettings(
        _typed(table, "label", "") or None,
        _file(NamesFile, table["names"], folder) if "names" in table else None,
        {
            name: _similarity(name, given, folder)
            for name, given in _typed(table, "similarities", {}).items()
        },
        _typed(table, switch, False),
    )


def _similarity(name: str, given: Any, folder: Path) -> SimilarityFile | TargetsFile | Recipe:
    if name == "gip":
        raise InputError("'gip' is always added, and rebuilt for each fold. Leave it out.")
    if isinstance(given, dict) and "recipe" in given:
        settings = _RecipeSettings(**given)
        return Recipe(settings.recipe, settings.basis)
    if isinstance(given, dict) and "targets" in given:
        renamed = {"path" if key == "targets" else key: value for key, value in given.items()}
        return _file(TargetsFile, renamed, folder)
    return _file(SimilarityFile, given, folder)
