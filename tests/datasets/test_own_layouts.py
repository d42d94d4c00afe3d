"""The same links, however they are saved, are the same data set."""

import shutil
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from layouts import LAYOUTS, Saver, load, named_links, toml
from mdabench.harness import InputError, load_dataset, run
from support import ROOT, cli, real_data

V2, V3 = "hmdd-v2.0-495x383", "hmdd-v3.2-788x374"
read_sheet = partial(pd.read_excel, engine="openpyxl")
DISEASES = [
    "Carcinoma, Hepatocellular",
    "Crohn's Disease",
    "Sjögren Syndrome",
    "Diabetes Mellitus, Type 2",
    "Lymphoma",
    "HIV-1",
    "Graft vs Host Disease",
    "Asthma",
    "Leukemia, Myeloid, Acute",
    "Obesity",
    "Stroke",
    "Hepatitis B",
]


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=6)
@given(st.integers(0, 2**32), st.integers(20, 40), st.integers(6, 12), st.floats(0.1, 0.7))
def test_links_survive_every_layout(tmp_path_factory, layout, seed, height, width, density):
    rng = np.random.default_rng(seed)
    matrix = (rng.random((height, width)) < density).astype(int)
    matrix[0, 0] = matrix[-1, -1] = 1  # Numbers alone cannot show unlinked first or last entities.
    mirnas = [f"hsa-mir-{number}" for number in rng.permutation(height) + 1]
    frame = pd.DataFrame(matrix, mirnas, rng.permutation(DISEASES)[:width])
    data = load(LAYOUTS[layout](Saver(frame, tmp_path_factory.mktemp("layout"))))
    assert named_links(data) == {
        (mirna, disease.casefold()) for (mirna, disease), link in frame.stack().items() if link
    }


@pytest.fixture(scope="module")
def hmdd():
    return pd.DataFrame(
        np.loadtxt(real_data(f"{V3}/miRNA_disease_association.txt"), dtype=int),
        real_data(f"{V3}/miRNA_name_788.txt").read_text().split(),
        np.load(real_data(f"{V3}/disease_name_374.npy")),
    )


def metrics(dataset):
    return run(datasets=[dataset], methods=["degree"], folds=2, jobs=1).metrics["value"].to_numpy()


@pytest.fixture(scope="module")
def built_in(hmdd):
    return load_dataset("hmdd-v3.2").annotated().links_fingerprint, metrics("hmdd-v3.2")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_hmdd_gives_the_built_in_fingerprint_and_metrics(tmp_path, hmdd, built_in, layout):
    data = load(LAYOUTS[layout](Saver(hmdd, tmp_path)))
    assert data.annotated().shape == (695, 369)
    assert data.annotated().links_fingerprint == built_in[0]
    np.testing.assert_array_equal(metrics(data), built_in[1])


def sample(name):
    return real_data(f"reader-samples/{name}")


@pytest.mark.parametrize(
    "name",
    ["VGAMF__miRNA-disease association.npy", "MAMFGAT__known disease-miRNA association number.txt"],
)
def test_samples_of_v3(tmp_path, built_in, name):
    with pytest.raises(InputError, match="nothing says which side is the miRNAs"):
        load(sample(name))
    assert len(load(f"{sample(name)}[first=mirnas]").links) == 8968
    described = toml(
        tmp_path / "data.toml",
        links=sample(name),
        mirnas__names=real_data(f"{V3}/miRNA_name_788.xlsx"),
        diseases__names=real_data(f"{V3}/disease_name_374.npy"),
    )
    assert load(described).annotated().links_fingerprint == built_in[0]


def test_samples_of_v2(tmp_path):
    def keys(column):
        return column.str.split().str.join(" ").str.casefold().to_numpy()

    workbook = sample("IMCMDA__miRNA-disease association.xlsx")
    pairs = read_sheet(workbook, header=None)
    assert named_links(load(workbook)) == set(zip(keys(pairs[0]), keys(pairs[1]), strict=True))
    matrix, diseases = sample("NIMCGCN__m-d.csv"), sample("NIMCGCN__disease name.csv")
    mirnas = real_data(f"{V2}/miRNA number.txt")
    rows, columns = np.loadtxt(matrix, delimiter=",").nonzero()
    expected = zip(
        keys(pd.read_csv(mirnas, sep="\t", header=None)[1])[rows],
        keys(pd.read_csv(diseases, header=None)[1])[columns],
        strict=True,
    )
    described = toml(
        tmp_path / "a.toml", links=matrix, mirnas__names=mirnas, diseases__names=diseases
    )
    assert named_links(load(described)) == set(expected)


def test_xls_name_list(tmp_path):
    def mirnas(names):
        links = real_data("hmdd-v1.0-271x137/HMDD1.txt")
        return named_links(load(toml(tmp_path / "data.toml", links=links, mirnas__names=names)))

    expected = mirnas(real_data("hmdd-v1.0-271x137/miRNA_Name.xlsx"))
    assert mirnas(sample("MDA-GCNFTG__microRNA name.xls")) == expected
    assert len(expected) == 1395


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("SGNNMD__m_d.csv", "line 1, column 10: -1 is neither 0 nor 1.*link_if=nonzero"),
        ("HeMDAP__d_fea.npz", "row 1, column 4: 0.04 is neither 0 nor 1"),
        ("NIMCGCN__disease name.csv", "is a name list"),
        ("MDA-GCNFTG__microRNA name.xls", "has one column"),
    ],
)
def test_samples_that_are_no_links(name, reason):
    with pytest.raises(InputError, match=reason):
        load(sample(name))


def test_signed_sample_with_its_setting():
    path = sample("SGNNMD__m_d.csv")
    signs = np.loadtxt(path, delimiter=",")
    for rule, linked in (("nonzero", signs != 0), ("positive", signs > 0)):
        assert np.array_equal(load(f"{path}[link_if={rule},first=mirnas]").matrix(), linked)


def test_sparse_sample_as_a_similarity(tmp_path):
    path = sample("HeMDAP__d_fea.npz")
    np.save(tmp_path / "links.npy", np.random.default_rng(0).random((30, 435)) < 0.1)
    data = load(toml(tmp_path / "data.toml", links="links.npy", diseases__similarities__given=path))
    expected = sparse.load_npz(path).toarray()
    np.fill_diagonal(expected, 1)
    found = data.diseases.similarities["given"].block(data.diseases.names)
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize(
    ("name", "read", "columns"),
    [
        ("HMDD3_causal_info.csv", pd.read_csv, ["mir", "disease", "pmid"]),
        ("hmdd_v3.2_alldata.xlsx", read_sheet, ["mir", "disease", "pmid"]),
        ("HMDD2_alldata.xlsx", partial(read_sheet, header=None), [1, 2, 3]),
    ],
)
def test_download_tables_with_their_earliest_dates(name, read, columns):
    path = real_data(f"hmdd-raw/{name}")
    expected = {}
    for *pair, pmid in read(path)[columns].to_numpy():
        key = tuple(" ".join(one.casefold().split()) for one in pair)
        expected[key] = min(pmid, expected.get(key, pmid))
    data = load(path)
    assert {
        (data.mirnas.names[row].casefold(), data.diseases.names[column].casefold()): date
        for row, column, date in zip(*data.ends, data.dates, strict=True)
    } == expected


def test_lncrna_example_runs_under_its_own_labels(tmp_path):
    folder = tmp_path / "Dataset1"
    folder.mkdir()
    for path in [*real_data("lncrna-disease-simclda").iterdir(), ROOT / "examples/lncrna.toml"]:
        shutil.copyfile(path, folder / path.name)
    arguments = ["--dataset", "lncrna.toml", "--method", "katz", "--folds", 2, "--jobs", 1]
    done = cli("run", *arguments, cwd=folder)
    assert done.returncode == 0, done.stderr
    assert "112 lncRNAs x 150 diseases, 276 links" in done.stdout
    assert "miRNA" not in done.stdout
