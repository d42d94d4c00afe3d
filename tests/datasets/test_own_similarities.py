"""Similarity files are matched to entities by name, whatever their layout."""

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from layouts import load, toml
from mdabench.harness import InputError
from support import real_data

NAMES = ["Asthma", "Carcinoma, Renal", "Gout", "Heart Failure", "Lung Neoplasms", "Stroke"]
_upper = np.triu(np.random.default_rng(0).integers(1, 100, (6, 6)) / 100, 1)
TRUE = pd.DataFrame(_upper + _upper.T + np.eye(6), NAMES, NAMES)
ORDER = [3, 0, 5, 1, 4, 2]
SHUFFLED = TRUE.iloc[ORDER, ORDER]
EDGES = SHUFFLED.stack().rename_axis(["a", "b"]).rename("w").reset_index()
NUMBERED = EDGES.assign(a=np.repeat(range(6), 6), b=np.tile(range(6), 6))
LOWER = np.tri(6, dtype=bool)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    links = [(f"hsa-mir-{number % 4}", name) for number, name in enumerate(NAMES)]
    pd.DataFrame(links, columns=["miRNA", "disease"]).to_csv("links.csv", index=False)
    (tmp_path / "order.txt").write_text("\n".join(SHUFFLED.index))

    def read(text=None, side="diseases", **settings):
        if text is not None:
            (tmp_path / "given.csv").write_text(text)
        source = settings if "targets" in settings else {"path": "given.csv", **settings}
        keys = {f"{side}__similarities__given": source}
        found = getattr(load(toml(tmp_path / "data.toml", links="links.csv", **keys)), side)
        return found.similarities["given"].block(found.names)

    return read


BARE = {"header": False, "index": False}
AS_R = SHUFFLED.rename(columns=lambda name: name.replace(",", ".").replace(" ", "."))
TEXTS = {
    "labelled": (SHUFFLED.to_csv(), {}),
    "columns in another order": (TRUE.iloc[ORDER, ::-1].to_csv(sep="\t"), {}),
    "decimal commas": (SHUFFLED.rename(str.upper).to_csv(sep=";", decimal=","), {}),
    "row labels only": (SHUFFLED.to_csv(header=False), {}),
    "from R": (AS_R.to_csv(sep=" ", index_label=False, quoting=2), {}),
    "only R's column labels": (AS_R.to_csv(index=False), {}),
    "blank triangle": (SHUFFLED.where(LOWER).to_csv(), {}),
    "zero triangle": (SHUFFLED.where(LOWER, 0).to_csv(), {}),
    "no labels": (SHUFFLED.to_csv(sep=" ", decimal=",", **BARE), {"names": "order.txt"}),
    "percent": ((SHUFFLED * 100).to_csv(), {"rescale": True}),
    "distances": ((1 - SHUFFLED).to_csv(), {"distances": True}),
    "zeroed diagonal": ((SHUFFLED - np.eye(6)).to_csv(), {"distances": False}),
    "edges": (EDGES.to_csv(), {}),
    "edges once": (EDGES.query("a < b")[["a", "w", "b"]].to_csv(sep="\t", **BARE), {}),
    "weight first": (EDGES[["w", "a", "b"]].to_csv(sep=";", decimal=",", **BARE), {}),
    "numbered edges": (NUMBERED[["a", "w", "b"]].to_csv(sep=" ", **BARE), {"names": "order.txt"}),
}


@pytest.mark.parametrize("layout", TEXTS)
def test_text_layouts(read, layout):
    text, settings = TEXTS[layout]
    np.testing.assert_allclose(read(text, **settings), TRUE)


def test_binary_layouts(read):
    SHUFFLED.to_excel("given.xlsx", engine="xlsxwriter")
    np.save("given.npy", SHUFFLED.to_numpy())
    io.savemat("given.mat", {"S": SHUFFLED.to_numpy()})
    sparse.save_npz("given.npz", sparse.csr_array(SHUFFLED.to_numpy()))
    for suffix in ("xlsx", "npy", "mat", "npz"):
        np.testing.assert_allclose(read(path=f"given.{suffix}", names="order.txt"), TRUE)


def test_an_entity_that_the_file_lacks_is_similar_to_none(read):
    expected = TRUE.to_numpy(copy=True)
    expected[0, 1:] = expected[1:, 0] = 0
    np.testing.assert_allclose(read(TRUE.iloc[1:, 1:].to_csv()), expected)


def changed(value):
    frame = TRUE.copy()
    frame.iloc[1, 2] = value
    return frame.to_csv()


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (TRUE.to_csv(**BARE), {}, "links give the diseases no order"),
        (TRUE.iloc[1:, 1:].to_csv(**BARE), {"names": "order.txt"}, "5 rows, but order.txt has 6"),
        (TRUE.iloc[1:].to_csv(), {}, "5 rows and 6 columns"),
        (changed(np.nan), {}, "line 3, column 4: .*NaN.*missing=ignore"),
        (changed(1), {}, "line 3, column 4: .*symmetrise=mean"),
        ((TRUE * 2 - 1).to_csv(), {}, "between 0 and 1.*rescale=true"),
        ((1 - TRUE).to_csv(), {}, "as distances do"),
        (TRUE.rename(columns={"Gout": "Flu"}).to_csv(), {}, "'Gout' labels a row but no column"),
        (TRUE.to_csv(), {"side": "mirnas"}, "none of its names.*right side"),
        ("a,b,weight\nGout,Asthma,high\n" + EDGES.to_csv(**BARE), {}, "line 2, column 3: 'high'"),
        (EDGES.to_csv(**BARE) + "Gout,Asthma,1\n", {}, "both .* and 1.*symmetrise"),
    ],
)
def test_refused(read, text, settings, message):
    with pytest.raises(InputError, match=f"given.csv.*{message}"):
        read(text, **settings)


def test_targets_are_shared_over_the_larger_set(read):
    genes = {"hsa-miR-0-5p": "AB", "hsa-miR-0-3p": "CD", "hsa-mir-1": "AC", "hsa-mir-2": "AEF"}
    table = [f"{mirna}\t1\t{gene}GENE\n" for mirna, some in genes.items() for gene in some]
    expected = [[1, 1 / 2, 1 / 4, 0], [1 / 2, 1, 1 / 3, 0], [1 / 4, 1 / 3, 1, 0], [0, 0, 0, 1]]
    np.testing.assert_allclose(read("".join(table), "mirnas", targets="given.csv"), expected)


def test_mesh_is_added_and_ignores_later_diseases_where_links_have_dates(tmp_path):
    real_data("mesh")

    def similarity(diseases):
        rows = [("hsa-mir-21", name, 2000 + at) for at, name in enumerate(diseases)]
        table = pd.DataFrame(rows, columns=["miRNA", "disease", "year"])
        table.to_csv(tmp_path / "links.csv", index=False)
        data = load(toml(tmp_path / "data.toml", links="links.csv", diseases__mesh=True))
        return data.diseases.similarities["semantic-2"].block(diseases[:2])[0, 1]

    early = ["Lung Neoplasms", "Breast Neoplasms", "Gout"]
    assert 0 < similarity(early) == similarity([*early, "Liver Neoplasms", "Asthma"])
