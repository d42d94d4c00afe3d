"""SimNetRLMDA's classifier against scikit-learn's, and the method as a whole."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from mdabench.harness import Dataset, InputError, Inputs, Side, TrainingData, load_dataset, run
from mdabench.methods.simnet import SimNetRlmda
from support import TINY, real_data

torch = pytest.importorskip("torch")

from mdabench.methods.simnet import classifier, embedding  # noqa: E402
from mdabench.methods.simnet.numerics import Numerics  # noqa: E402

QUICK = SimNetRlmda(width=8, head_width=4, epochs=3, classifier_epochs=3)


def problem(precision="float32", count=400):
    """Sides of different widths, and pairs whose label depends on both."""
    rng = np.random.default_rng(0)
    mirnas, diseases = rng.normal(2, 3, (70, 3)), rng.normal(-1, 2, (90, 5))
    mirnas[:, 2] = 0.1
    rows, columns = rng.integers(70, size=count), rng.integers(90, size=count)
    pairs = classifier.Pairs(rows, columns, mirnas[rows, 0] + diseases[columns, 0] > 1)
    numerics = Numerics(torch.device("cpu"), precision, rng)
    sides = classifier.standardised_sides(mirnas, diseases, pairs, numerics)
    table = StandardScaler().fit_transform(np.hstack([diseases[columns], mirnas[rows]]))
    return classifier.Classifier(3, 5, numerics), sides, pairs, table


def test_sides_are_standardised_over_the_training_pairs():
    _, (mirnas, diseases), pairs, table = problem()
    assert np.hstack([diseases[pairs.columns], mirnas[pairs.rows]]) == pytest.approx(
        table, abs=1e-5
    )


def test_an_epoch_matches_scikit_learn_from_the_same_start(monkeypatch):
    model, sides, pairs, table = problem()
    start = [[one.detach().numpy().astype(float) for one in part] for part in model.children()]
    starts = zip(*start, strict=True)
    everything = np.arange(len(table))
    monkeypatch.setattr(classifier, "validation_split", lambda *_: (everything, everything))
    model.numerics.rng = np.random.default_rng(1)
    model.fit(sides, pairs, rate=1e-3, penalty=2.0, batch=150, epochs=1)

    # Its epsilon is added before Adam's bias correction; this size makes the two agree.
    theirs = MLPClassifier((256, 128, 64), alpha=2.0, batch_size=150, shuffle=False, epsilon=4e-10)
    monkeypatch.setattr(theirs, "_init_coef", lambda *_: next(starts))
    order = np.random.default_rng(1).permutation(everything)
    theirs.partial_fit(table[order], pairs.linked[order], classes=[False, True])
    ours = torch.tensor(model.all_pairs(sides)[pairs.rows, pairs.columns]).sigmoid().numpy()
    assert ours == pytest.approx(theirs.predict_proba(table)[:, 1], abs=1e-4)


def test_training_stops_early_and_returns_to_its_best_epoch():
    model, sides, pairs, _ = problem()
    ran = model.fit(sides, pairs, 1e-3, 1e-4, 200, 500)
    scores = model.all_pairs(sides)
    assert roc_auc_score(pairs.linked, scores[pairs.rows, pairs.columns]) > 0.95
    shorter, *_ = problem()
    shorter.fit(sides, pairs, 1e-3, 1e-4, 200, ran - classifier.PATIENCE - 1)
    assert (shorter.all_pairs(sides) == scores).all()


def test_validation_takes_a_tenth_of_each_class():
    linked = np.arange(300) < 100
    kept, held = classifier.validation_split(linked, np.random.default_rng(0))
    assert sorted([*kept, *held]) == list(range(300))
    assert np.bincount(linked[held]).tolist() == [20, 10]


@pytest.mark.parametrize(("precision", "error"), [("float32", 1e-5), ("auto", 0.02)])
def test_blocks_score_as_the_network_does_pair_by_pair(precision, error):
    model, (mirnas, diseases), *_ = problem(precision)
    rows, columns = np.indices((70, 90)).reshape(2, -1)
    expected = model(torch.cat([diseases[columns], mirnas[rows]], dim=1)).detach().numpy()
    assert model.all_pairs((mirnas, diseases)).ravel() == pytest.approx(expected, abs=error)


def fitted(method, dataset):
    sides = dataset.mirnas, dataset.diseases
    prepared = method.prepare(Inputs(*sides, np.random.default_rng(0)))
    data = TrainingData(dataset.matrix(), *sides, np.random.default_rng(1), prepared=prepared)
    return method.predict(data), data


@pytest.mark.parametrize(
    "change",
    [
        *({"encoder": name} for name in ("gcn", "node2vec", "deepwalk", "random")),
        {"disease_encoder": "word2vec"},
        *({name: 2} for name in ("heads", "neighbours", "width", "epochs")),
        {"dropout": 0.1},
        {"mirna_similarity": "gip"},
    ],
    ids=str,
)
def test_each_ablation_changes_the_scores_and_is_repeatable(change, tmp_path, monkeypatch):
    dataset, method = load_dataset(TINY), QUICK.replace(**change)
    scores, _ = fitted(method, dataset)
    assert np.isfinite(scores).all()
    assert (scores != fitted(QUICK, dataset)[0]).any()
    monkeypatch.setenv("MDABENCH_CACHE", str(tmp_path))
    assert (scores == fitted(method, dataset)[0]).all()


def test_an_embedding_is_learnt_once_for_all_that_share_its_network(empty_store, monkeypatch):
    trained, train = [], embedding.train
    monkeypatch.setattr(embedding, "train", lambda *given: trained.append(train(*given)))
    dataset = load_dataset(TINY)
    _, data = fitted(QUICK, dataset)
    assert (len(trained), list(data.notes)) == (2, ["classifier epochs"])
    fitted(QUICK.replace(penalty=0.1), dataset.with_links(np.arange(len(dataset.links)) % 2 == 0))
    assert len(trained) == 2
    fewer = dataset.subset(np.arange(dataset.shape[0]) > 4, np.ones(dataset.shape[1], dtype=bool))
    assert (fitted(QUICK, fewer)[1].prepared["disease"] == data.prepared["disease"]).all()
    assert len(trained) == 3


def test_a_side_without_an_independent_similarity_is_reported():
    dataset = load_dataset(TINY)
    bare = replace(dataset.mirnas, similarities={"gip": dataset.mirnas.similarities["gip"]})
    _, data = fitted(QUICK, replace(dataset, mirnas=bare))
    assert list(data.prepared) == ["disease"]
    assert "gip of the training links" in data.notes["miRNA embeddings"]
    assert "disease embeddings" not in data.notes


@pytest.mark.parametrize("encoder", ["gat", "gcn", "node2vec"])
@pytest.mark.parametrize("pairs", [["aX"], ["aX", "bY"], ["aX", "aY", "bX", "bY"]])
def test_the_smallest_data_sets_get_finite_scores(pairs, encoder):
    for cold in ((), ("c",)):
        dataset = Dataset.from_pairs(map(tuple, pairs), Side(cold))
        scores, _ = fitted(QUICK.replace(encoder=encoder), dataset)
        assert scores.shape == dataset.shape
        assert np.isfinite(scores).all()


def test_word2vec_reads_descriptions_and_otherwise_names():
    texts = {"X": "Lung cancer", "Y": "cancer, LUNG", "Z": "asthma"}
    diseases = Side(("X", "Y", "Z", "Asthma", "?"), descriptions=texts)
    inputs = Inputs(Side(("a",)), diseases, np.random.default_rng(0))
    vectors = QUICK.replace(disease_encoder="word2vec").prepare(inputs)["disease"]
    assert (vectors[0] == vectors[1]).all()
    assert (vectors[2] == vectors[3]).all()
    assert len(np.unique(vectors, axis=0)) == 3


def test_an_unknown_similarity_is_named():
    with pytest.raises(InputError, match="Unknown similarity 'nonesuch'"):
        fitted(QUICK.replace(disease_similarity="nonesuch"), load_dataset(TINY))


@pytest.mark.slow
def test_the_papers_protocol_gives_an_auc_near_the_published_one():
    real_data("simnetrlmda")
    results = run(
        datasets=["hmdd-omim[matching=exact]"],
        methods=["simnetrlmda"],
        folds=5,
        candidates="all",
        copies="apart",
        jobs=1,
    )
    chosen = "method == 'simnetrlmda' and negatives == 'balanced' and metric == 'auc'"
    values = results.metrics.query(chosen).value
    assert len(values) == 5
    assert values.mean() >= 0.97
