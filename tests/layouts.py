"""Writes links in each layout that the reader takes, with libraries that it does not use."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io, sparse

from mdabench.harness.loading import find_source


def load(spec):
    return find_source(spec).load()


def named_links(data):
    return {
        (data.mirnas.names[row].casefold(), data.diseases.names[column].casefold())
        for row, column in zip(*data.ends, strict=True)
    }


def toml(path, **keys):
    """Double underscores in a key stand for dots."""

    def spelled(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {spelled(one)}" for key, one in value.items()) + "}"
        return json.dumps(value, default=str)

    path.write_text(
        "".join(f"{key.replace('__', '.')} = {spelled(value)}\n" for key, value in keys.items())
    )
    return path


@dataclass
class Saver:
    """Each method saves the links in a folder, and returns what to give as the data set."""

    frame: pd.DataFrame
    folder: Path

    @property
    def numbers(self):
        return np.argwhere(self.frame.to_numpy())

    @property
    def pairs(self):
        rows, columns = self.numbers.T
        return pd.DataFrame(
            {"miRNA": self.frame.index[rows], "disease": self.frame.columns[columns]}
        )

    def text(self, frame, name="links.csv", **options):
        frame.to_csv(self.folder / name, **{"index": False, **options})
        return self.folder / name

    def sheet(self, frame, **options):
        frame.to_excel(self.folder / "links.xlsx", engine="xlsxwriter", **options)
        return self.folder / "links.xlsx"

    def with_names(self, name, **settings):
        (self.folder / "mirnas.txt").write_text("\n".join(self.frame.index))
        diseases = pd.Series(self.frame.columns, np.arange(self.frame.shape[1]) + 1)
        self.text(diseases, "diseases.csv", index=True, header=False)
        return toml(
            self.folder / "data.toml",
            links={"path": name, **settings},
            mirnas__names="mirnas.txt",
            diseases__names="diseases.csv",
        )


LAYOUTS = {}


def layout(save):
    LAYOUTS[save.__name__] = save
    return save


@layout
def pairs_csv(to):
    return to.text(to.pairs)


@layout
def pairs_with_row_numbers(to):
    return to.text(to.pairs, index=True)


@layout
def pairs_from_r(to):
    pairs = to.pairs.set_axis(np.arange(len(to.pairs)).astype(str))
    return to.text(pairs, "links.txt", sep=" ", index=True, index_label=False, quoting=1)


@layout
def pairs_tsv_diseases_first_without_header(to):
    return to.text(to.pairs.iloc[::-1, ::-1], "links.tsv", sep="\t", header=False)


@layout
def pairs_gzipped(to):
    return to.text(to.pairs, "links.tsv.gz", sep="\t")


@layout
def pairs_with_unquoted_spaces(to):
    (to.folder / "links.txt").write_text("\n".join(map(" ".join, to.pairs.to_numpy())))
    return to.folder / "links.txt"


@layout
def pairs_with_labels(to):
    rows, columns = np.argwhere(to.frame.to_numpy() == 0)[:: to.frame.size // 5000 + 1].T
    unlinked = pd.DataFrame({"miRNA": to.frame.index[rows], "disease": to.frame.columns[columns]})
    return to.text(pd.concat([to.pairs.assign(label=1), unlinked.assign(label=0)]))


@layout
def pairs_with_weight_between(to):
    pairs = to.pairs.assign(weight=1)[["miRNA", "weight", "disease"]]
    return to.text(pairs, "links.txt", sep="\t", header=False)


@layout
def pairs_untidy(to):
    lines = [f" {mirna.upper()} ;{disease.lower()}\xa0\r\n" for mirna, disease in to.pairs.values]
    text = "Table S1;\r\n;\r\nMIRNA ; Disease\r\n" + ";\r\n".join(lines + lines[:3])
    (to.folder / "links.csv").write_bytes(text.encode("utf-8-sig"))
    return to.folder / "links.csv"


@layout
def pairs_xlsx(to):
    return to.sheet(to.pairs, index=False, startrow=2, startcol=1)


@layout
def pairs_npy(to):
    np.save(to.folder / "links.npy", to.pairs.to_numpy(str))
    return to.folder / "links.npy"


@layout
def pairs_mat_cells(to):
    io.savemat(to.folder / "links.mat", {"pairs": to.pairs.to_numpy(object)})
    return to.folder / "links.mat"


@layout
def download_table(to):
    table = to.pairs.rename(columns={"miRNA": "mir"})
    table.insert(0, "category", "target gene")
    table = table.assign(pmid=20_000_000 + table.index, description='It "may", or; not.')
    return to.text(table, "alldata.txt", sep="\t", quoting=3)


@layout
def numbers_from_one(to):
    np.savetxt(to.folder / "links.txt", to.numbers + 1, "%d")
    return to.with_names("links.txt")


@layout
def numbers_from_zero_diseases_first(to):
    to.text(pd.DataFrame(to.numbers[:, ::-1], columns=["disease_id", "mirna_id"]))
    return to.with_names("links.csv")


@layout
def numbers_npy_in_two_rows(to):
    np.save(to.folder / "links.npy", to.numbers.T)
    return to.with_names("links.npy")


@layout
def matrix_csv(to):
    return to.text(to.frame, index=True)


@layout
def matrix_transposed_tsv_from_r(to):
    return to.text(to.frame.T, "links.tsv", sep="\t", index=True, index_label=False, quoting=2)


@layout
def matrix_with_title_and_decimal_commas(to):
    text = to.frame.astype(float).to_csv(sep=";", decimal=",")
    (to.folder / "links.csv.gz").write_bytes(gzip.compress(f"Known links\n\n{text}".encode(), 1))
    return to.folder / "links.csv.gz"


@layout
def matrix_xlsx_with_blanks(to):
    return to.sheet(to.frame.replace(0, np.nan))


@layout
def matrix_whitespace(to):
    np.savetxt(to.folder / "links.txt", to.frame.to_numpy(), "%.1e")
    return to.with_names("links.txt")


@layout
def matrix_with_counting_labels(to):
    to.text(pd.DataFrame(to.frame.to_numpy()), index=True)
    return to.with_names("links.csv")


@layout
def matrix_npy_transposed(to):
    np.save(to.folder / "links.npy", to.frame.to_numpy(bool).T)
    return to.with_names("links.npy")


@layout
def matrix_mat(to):
    io.savemat(to.folder / "links.mat", {"A": to.frame.to_numpy(float), "other": np.eye(2)})
    return to.with_names("links.mat", variable="A")


@layout
def matrix_mat_sparse(to):
    io.savemat(to.folder / "links.mat", {"A": sparse.csc_array(to.frame.to_numpy(float).T)})
    return to.with_names("links.mat")


@layout
def matrix_npz(to):
    sparse.save_npz(to.folder / "links.npz", sparse.coo_array(to.frame.to_numpy()))
    return to.with_names("links.npz")
