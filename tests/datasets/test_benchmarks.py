import numpy as np
import pytest
import rdata
from numpy.testing import assert_allclose

from mdabench.datasets.mesh import Mesh
from mdabench.datasets.mirbase import MirBase
from mdabench.datasets.targets import MIRTARBASE, mirtarbase, shared_targets
from mdabench.harness import inspect, load_dataset, run
from mdabench.harness.names import mirna_stem
from mdabench.harness.recipes import misim
from support import real_data, training_data


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("hmdd-v1.0", (271, 137, 1395)),
        ("hmdd-v2.0", (495, 383, 5430)),
        ("hmdd-v2.0-550", (550, 328, 6088)),
        ("hmdd-v3.2", (788, 373, 8963)),
    ],
)
def test_counts_are_the_published_ones_and_nothing_leaks(name, counts):
    real_data()
    data = load_dataset(name)
    assert (*data.shape, len(data.links)) == counts
    assert data.mirnas.names[data.degrees[0].argmax()] == "hsa-mir-21"
    assert data.leaks == []
    assert load_dataset(name).fingerprint == data.fingerprint  # This one comes from the store.


def test_the_repeated_disease_is_merged_and_counted():
    real_data()
    facts = inspect("hmdd-v3.2")
    assert facts["counts"]["disease names merged with an equal name"] == 1
    assert facts["counts"]["repeated pairs merged"] == 5
    assert (facts["annotated_mirnas"], facts["annotated_diseases"]) == (695, 369)


def test_degree_has_its_known_values():
    real_data()
    expected = {
        "pair-wise": (0.934, 0.203, 0.937, 0.52),
        "disease-wise": (0.817, 0.149, 0.795, 0.51),
        "mirna-wise": (0.865, 0.260, 0.862, 0.51),
    }
    measures = [("all", "auc"), ("all", "aupr"), ("balanced", "aupr"), ("degree-matched", "auc")]
    metrics = run(datasets="hmdd-v3.2", protocols=list(expected), jobs=1).metrics
    means = metrics.groupby(["protocol", "negatives", "metric"])["value"].mean()
    for protocol, values in expected.items():
        assert [means[protocol, *one] for one in measures] == pytest.approx(values, abs=0.011)


def test_misim_of_all_links_is_the_distributed_functional_matrix():
    folder = real_data("hmdd-v2.0-550x328")
    links = np.loadtxt(folder / "m_d_associations.txt")
    rebuilt = misim(links, np.loadtxt(folder / "disease_semantic_similarity.txt"))
    assert_allclose(rebuilt, np.loadtxt(folder / "miRNA_functional_similarity.txt"), atol=1e-8)
    shipped = training_data("hmdd-v2.0-550[functional=distributed]").mirna_similarities
    recipe = training_data("hmdd-v2.0-550").mirna_similarities
    assert_allclose(recipe["functional"], shipped["functional"], atol=1e-8)


def test_a_leaking_run_is_marked_in_every_output(tmp_path):
    real_data()
    results = run(
        datasets="hmdd-v1.0[functional=distributed]", methods="katz", folds=2, jobs=1, out=tmp_path
    )
    assert "LEAKING" in repr(results)
    for name in ("metrics.csv", "comparisons.csv", "leaderboard.md", "run.json", "index.html"):
        assert "LEAKING" in (tmp_path / name).read_text(), name


def test_mesh_model_1_gives_the_worked_example():
    real_data()
    names = ["Breast Neoplasms", "liver neoplasms", "D008175", "not a heading"]
    values = Mesh.published().similarities(names)["semantic"].values
    assert [values[0, 1], values[0, 2], values[1, 2]] == pytest.approx([3 / 14, 3 / 17, 9 / 85])
    assert values[3].tolist() == [0, 0, 0, 1]


def test_mesh_model_2_weighs_ancestors_by_rarity():
    tree = Mesh({"C1": "root", "C1.1": "a", "C1.2": "b", "C2": "c"}, {k: (k, "") for k in "abc"})
    values = tree.similarities(["a", "b", "c"])["semantic-2"].values
    assert values[0, 1] == pytest.approx(np.log(3 / 2) / (np.log(3 / 2) + np.log(3)))
    assert values[0, 2] == 0


def test_mirbase_resolves_copies_arms_and_families():
    real_data()
    base = MirBase()
    assert [one.name for one in base.precursors("hsa-mir-16")] == ["hsa-mir-16-1", "hsa-mir-16-2"]
    assert [one.name for one in base.precursors("hsa-miR-21-5p")] == ["hsa-mir-21"]
    names = ["hsa-let-7a-1", "hsa-let-7b", "hsa-mir-21", "unknown"]
    sequence = base.sequence_similarity(names).block(names)
    assert sequence[0, 1] > sequence[0, 2] > sequence[0, 3] == 0
    assert base.family_similarity(names).block(names)[0].tolist() == [1, 1, 0, 0]


@pytest.mark.filterwarnings("ignore:Missing constructor")
def test_mirtarbase_is_read_as_rdata_reads_it():
    (table,) = rdata.read_rda(real_data(MIRTARBASE)).values()
    expected = set(zip(table["miRNA"].str.casefold(), table["Target"], strict=True))
    pairs = {(mirna, gene) for mirna, genes in mirtarbase().items() for gene in genes}
    assert len(expected) == 380_627
    assert not pairs ^ expected


def test_shared_targets_divide_by_the_larger_set():
    shared = shared_targets({"a": {"x", "y"}, "b": {"x", "y", "z", "w"}, "c": set()})
    assert shared.tolist() == [[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("hsa-let-7a-1", "hsa-let-7a"),
        ("hsa-miR-16-2-3p", "hsa-mir-16"),
        ("miR-21*", "hsa-mir-21"),
        ("hsa-mir-1-1", "hsa-mir-1"),
        ("hsa-mir-1", "hsa-mir-1"),
        ("hsa-mir-10", "hsa-mir-10"),
        ("mmu-mir-10a", "mmu-mir-10a"),
        ("NEAT-1", "neat-1"),
    ],
)
def test_stems_join_copies_and_nothing_else(name, stem):
    assert mirna_stem(name) == stem


def test_synthetic_data_are_seeded_heavy_tailed_and_carry_signal():
    data = load_dataset("synthetic")
    assert data.generated
    assert data.fingerprint == load_dataset("synthetic").fingerprint
    assert data.fingerprint != load_dataset("synthetic[seed=1]").fingerprint
    assert data.degrees[0].max() > 5 * np.median(data.degrees[0])
    similarities = training_data("synthetic").mirna_similarities
    close = (similarities["targets"] > 0.3) & ~np.eye(data.shape[0], dtype=bool)
    functional = similarities["functional"]
    assert functional[close].mean() > 1.3 * functional[similarities["targets"] == 0].mean()
