"""The leak audit, on similarities whose origin is known."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

from layouts import load, toml
from mdabench.harness import InputError, Recipe, inspect, predict, run
from support import cli, real_data

_rng = np.random.default_rng(0)
LINKS = _rng.random((60, 30)) < _rng.uniform(0.1, 0.5, (60, 1))
LINKS[range(60), np.arange(60) % 30] = True
NAMES = [f"hsa-mir-{number}" for number in range(100, 160)]
NOISE, SEMANTIC = (np.exp(-squareform(pdist(_rng.random((size, 4))))) for size in (60, 30))


def _best_match(one, other):
    block = SEMANTIC[np.ix_(one, other)]
    return (block.max(axis=0).sum() + block.max(axis=1).sum()) / sum(block.shape)


FROM_LINKS = {
    "gip": np.exp(-squareform(pdist(LINKS, "sqeuclidean")) / LINKS.sum(axis=1).mean()),
    "cosine": 1 - squareform(pdist(LINKS, "cosine")),
    "jaccard": 1 - squareform(pdist(LINKS, "jaccard")),
    "misim": np.array([[_best_match(one, other) for other in LINKS] for one in LINKS]),
}
SUSPECT = 0.36 * FROM_LINKS["cosine"] + 0.64 * NOISE


@pytest.fixture
def described(tmp_path):
    def described(matrix, **settings):
        pd.DataFrame(LINKS.astype(int), NAMES).to_csv(tmp_path / "links.csv")
        pd.DataFrame(matrix, NAMES, NAMES).iloc[::-1].round(4).to_csv(tmp_path / "given.csv")
        np.save(tmp_path / "semantic.npy", SEMANTIC)
        return toml(
            tmp_path / "data.toml",
            links="links.csv",
            mirnas__similarities__given={"path": "given.csv", **settings},
            diseases__similarities__semantic="semantic.npy",
        )

    return described


def evidence(path, name="given", side="mirna"):
    return inspect(path)[f"{side}_similarities"][name]["audit"]


@pytest.mark.parametrize("formula", FROM_LINKS)
def test_an_exact_copy_is_rebuilt_for_each_fold(described, formula):
    data = load(described(FROM_LINKS[formula]))
    recipe = data.mirnas.similarities["given"]
    assert isinstance(recipe, Recipe)
    assert (recipe.formula, recipe.basis) == (formula, "semantic" * (formula == "misim"))
    assert not data.leaks


def test_the_statistic_is_the_largest_spearman_correlation(described):
    upper = np.triu_indices(60, 1)
    given = SUSPECT.round(4)[upper]
    expected = [spearmanr(given, one.round(9)[upper]).statistic for one in FROM_LINKS.values()]
    found = evidence(described(SUSPECT))
    np.testing.assert_allclose(list(found["correlations"].values()), expected, atol=1e-4)
    assert found["statistic"] == pytest.approx(max(expected), abs=1e-4)


def _filled_in(rows):
    known = np.arange(60) >= rows
    return np.where(np.outer(known, known), NOISE, FROM_LINKS["gip"])


@pytest.mark.parametrize(
    "matrix",
    [
        (3 * FROM_LINKS["jaccard"] + NOISE) / 4,
        FROM_LINKS["gip"] ** 3,
        _filled_in(30),
        _filled_in(2),
    ],
    ids=["blend", "other bandwidth", "half filled in", "two rows filled in"],
)
def test_a_leak_is_refused_whatever_its_declared_origin(described, matrix):
    with pytest.raises(InputError, match=r"'given' \(given.csv\) was computed from the links"):
        load(described(matrix, origin="sequences"))


def test_a_suspect_needs_an_origin_which_is_recorded(described):
    assert 0.5 <= evidence(described(SUSPECT))["statistic"] < 0.7
    with pytest.raises(InputError, match=r"may have been computed.*origin ="):
        load(described(SUSPECT))
    path = described(SUSPECT, origin="expression profiles")
    results = run(datasets=[path], methods=["degree"], folds=2, jobs=1)
    assert "accepted on its origin, expression profiles" in json.dumps(results.record)


def test_an_independent_similarity_is_kept_as_it_is(described):
    data = load(described(NOISE))
    np.testing.assert_allclose(data.mirnas.similarities["given"].values, NOISE, atol=1e-4)
    assert not data.leaks


def test_a_kept_leak_marks_the_results(described):
    path = described(FROM_LINKS["gip"], keep_leak=True)
    results = run(datasets=[path], methods=["degree"], folds=2, jobs=1)
    assert all("LEAKING" in name for name in results.metrics["dataset"])


def test_inspect_shows_the_evidence_of_a_refusal(described):
    shown = cli("inspect", described(_filled_in(30))).stdout
    assert "A run refuses this data set" in shown
    assert "Spearman" in shown


def test_a_basis_that_came_from_the_links_is_refused_before_any_fit(described):
    path = described(FROM_LINKS["cosine"])
    with path.open("a") as stream:
        stream.write('diseases.similarities.functional = {recipe = "misim", basis = "given"}')
    with pytest.raises(InputError, match=r"'functional' needs a basis .* 'given' was computed"):
        load(path)


def test_predictions_and_exported_folds_are_marked_as_leaking(described, tmp_path):
    path = described(FROM_LINKS["cosine"], keep_leak=True)
    predict(path, "degree", top=1, annotation="none", out=tmp_path / "lists")
    assert "data (LEAKING)" in (tmp_path / "lists" / "predictions.html").read_text()
    done = cli("splits", "--dataset", path, "--folds", 2, "--out", tmp_path / "folds")
    assert "data (LEAKING)" in done.stdout


def test_the_shipped_matrices_of_550_mirnas(tmp_path):
    folder = real_data("hmdd-v2.0-550x328")
    files = {
        f"mirnas__similarities__{name}": folder / f"miRNA_{name}_similarity.txt"
        for name in ("functional", "semantic", "sequence")
    } | {"links": folder / "m_d_associations.txt"}
    with pytest.raises(InputError, match=r"'functional' .* was computed from the links"):
        load(toml(tmp_path / "data.toml", **files))
    files["diseases__similarities__mesh"] = folder / "disease_semantic_similarity.txt"
    facts = inspect(toml(tmp_path / "data.toml", **files))
    mirnas, diseases = facts["mirna_similarities"], facts["disease_similarities"]
    assert mirnas["functional"]["origin"].startswith("misim over 'mesh', rebuilt")
    for independent in (mirnas["semantic"], mirnas["sequence"], diseases["mesh"]):
        assert independent["audit"]["verdict"] == "passes"


def test_the_shipped_matrices_of_495_mirnas(tmp_path):
    folder = real_data("hmdd-v2.0-495x383")
    facts = inspect(
        toml(
            tmp_path / "data.toml",
            links=folder / "known disease-miRNA association number.txt",
            mirnas__similarities__functional=folder / "miRNA functional similarity matrix.txt",
            diseases__similarities__one=folder / "disease semantic similarity matrix 1.txt",
            diseases__similarities__two=folder / "disease semantic similarity matrix 2.txt",
        )
    )
    assert "'functional'" in facts["refused"]
    for name in ("one", "two"):
        assert facts["disease_similarities"][name]["audit"]["verdict"] == "passes"
        assert f"'{name}' (" not in facts["refused"]
