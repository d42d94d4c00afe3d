"""SimNetRLMDA's networks and encoders against slow, obvious versions."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

from mdabench.harness import Side, Similarity, load_dataset
from mdabench.harness.training import Similarities
from mdabench.methods.simnet import SimNetRlmda, networks
from mdabench.methods.simnet.sampling import Sampler
from mdabench.methods.simnet.settings import Encoding
from support import real_data

torch = pytest.importorskip("torch")
geometric = pytest.importorskip("torch_geometric")

from mdabench.methods.simnet import embedding, encoders  # noqa: E402
from mdabench.methods.simnet.numerics import Numerics  # noqa: E402

CPU = torch.device("cpu")


def random_network(size=12, density=0.3, seed=0):
    """Its last node has no edge."""
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.random((size, size)) * (rng.random((size, size)) < density), 1)
    upper[:, -1] = 0
    return sparse.csr_array(upper + upper.T)


def numerics(precision="float32"):
    return Numerics(CPU, precision, np.random.default_rng(0))


def encoding(**changes):
    return Encoding.of(SimNetRlmda(**changes))


def embed(network, seed=0, **changes):
    parts = network.data, network.indices, network.indptr
    return embedding.embed_nodes(*parts, encoding(**changes), seed)["embedding"]


def edge_list(network):
    entries = network.tocoo()
    return torch.tensor(np.array(entries.coords)).long(), torch.tensor(entries.data).float()


class PlainAttention(geometric.nn.MessagePassing):
    """The paper's layer, one message for each edge."""

    def __init__(self):
        super().__init__(aggr="add", node_dim=0)

    def forward(self, features, network, matrix, vector):
        ends, weights = geometric.utils.add_self_loops(*edge_list(network), 1.0, len(features))
        transformed = (features @ matrix).view(len(features), len(vector), -1)
        self.vector = vector
        return self.propagate(ends, z=transformed, weights=weights).flatten(1)

    def message(self, z_i, z_j, weights, index):
        products = (self.vector * torch.cat([z_i, z_j], dim=-1)).sum(-1)
        scores = weights[:, None] * torch.nn.functional.leaky_relu(products, 0.2)
        return geometric.utils.softmax(scores, index)[..., None] * z_j


def plain_gat(model, network):
    layer = PlainAttention()
    hidden = layer(model.features, network, model.first, torch.cat([*model.first_attention], dim=1))
    last = model.second_attention.view(1, -1)
    return layer(torch.nn.functional.elu(hidden), network, model.second, last)


def plain_gcn(model, network):
    def layer(features, matrix):
        convolution = geometric.nn.GCNConv(*matrix.shape, bias=False)
        inputs = features, *edge_list(network)
        return torch.func.functional_call(convolution, {"lin.weight": matrix.T}, inputs)

    return layer(torch.nn.functional.elu(layer(model.features, model.first)), model.second)


@pytest.mark.parametrize("width", [4, 10], ids=["narrower than layer 1", "wider"])
@pytest.mark.parametrize(("name", "plain"), [("gat", plain_gat), ("gcn", plain_gcn)])
def test_embedding_loss_and_gradients_match_torch_geometric(name, plain, width):
    network = random_network()
    chosen = encoding(encoder=name, width=width, heads=2, head_width=3)
    model, examples = embedding.encoder_and_examples(network, chosen, numerics())
    expected = plain(model.eval(), network)
    torch.testing.assert_close(model.embedding(), expected)

    pairs = next(examples)
    logits = [
        (expected[one.rows] * expected[one.columns]).sum(1).repeat_interleave(one.weights.long())
        for one in pairs
    ]
    assert len(logits[0]) == len(logits[1]) == network.nnz // 2
    labels = torch.cat([torch.ones_like(logits[0]), torch.zeros_like(logits[1])])
    slow = torch.nn.functional.binary_cross_entropy(torch.cat(logits).sigmoid(), labels)
    fast = embedding.reconstruction_loss(model, *pairs)
    torch.testing.assert_close(fast, slow)
    gradients = (torch.autograd.grad(loss, list(model.parameters())) for loss in (fast, slow))
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("rate", [0.0, 0.1, 0.5])
def test_dropout_zeroes_its_share_and_keeps_the_mean(rate):
    dropped = numerics().dropout(torch.ones(301, 333), rate)
    assert float((dropped == 0).float().mean()) == pytest.approx(rate, abs=0.01)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("acting", ["dropout", "attention_dropout"])
def test_each_dropout_acts_in_training_only(acting):
    rates = {"dropout": 0, "attention_dropout": 0, acting: 0.5}
    model = encoders.Gat(random_network(), encoding(width=4, **rates), numerics())
    assert not torch.equal(model.embedding(), model.embedding())
    assert torch.equal(model.eval().embedding(), model.embedding())


@pytest.mark.parametrize("count", [1, 3, 20])
def test_largest_neighbours_match_a_loop(count):
    similarity = random_network(9, 0.7).toarray() + np.eye(9)
    expected = np.zeros((9, 9))
    for i in range(9):
        for j in sorted(set(range(9)) - {i}, key=lambda j: -similarity[i, j])[:count]:
            expected[i, j] = expected[j, i] = similarity[i, j]
    assert (networks.largest_neighbours(similarity, count).toarray() == expected).all()


def test_networks_stay_whole_and_several_are_averaged_where_they_have_an_edge():
    first = np.array([[0, 0.2, 0.5, 0.9], [0.2, 0, -1, 0], [0.5, -1, 0, 0], [0.9, 0, 0, 0]])
    second = np.array([[0, 0.6], [0.6, 0]])
    given = {"one": Similarity.network("abcx", first), "two": Similarity.network("ba", second)}
    similarities = Similarities(Side(tuple("abcd"), given))
    whole, nodes = networks.similarity_network(similarities, ["one"], 1)
    assert nodes.tolist() == [0, 1, 2, 4]
    assert (whole.toarray() == np.pad(first.clip(0), (0, 1))).all()
    both, _ = networks.similarity_network(similarities, ["one", "two"], 1)
    assert both.toarray()[0] == pytest.approx([0, 0.4, 0.5, 0])
    assert both.nnz == 4


def test_non_edges_are_uniform_over_the_absent_pairs():
    network = random_network(6, 0.6)
    drawn = Counter(Sampler(network, np.random.default_rng(0)).non_edges(20_000).tolist())
    absent = np.flatnonzero(network.toarray() + np.eye(6) == 0)
    assert sorted(drawn) == absent.tolist()
    assert list(drawn.values()) == pytest.approx([20_000 / len(absent)] * len(absent), rel=0.15)
    complete = sparse.csr_array(1 - np.eye(3))
    assert not len(Sampler(complete, np.random.default_rng(0)).non_edges(3))


@pytest.mark.parametrize(("p", "q"), [(1, 1), (2, 0.5), (0.5, 4)])
def test_walks_follow_node2vecs_transition_rule(p, q):
    weights = np.array([[0, 1, 0.5, 0], [1, 0, 0.3, 0.8], [0.5, 0.3, 0, 0], [0, 0.8, 0, 0]])
    copies = sparse.block_diag([weights] * 500 + [np.zeros((1, 1))], format="csr")
    copies.eliminate_zeros()
    walks = Sampler(copies, np.random.default_rng(0)).walks(30, p, q)
    assert (walks // 4 == walks[0] // 4).all()
    walks %= 4
    assert (weights[walks[:-1], walks[1:]] > 0).all()
    following = walks[2:][(walks[:-2] == 0) & (walks[1:-1] == 1)]
    expected = np.array([1 / p, 0, 0.3, 0.8 / q])
    shares = np.bincount(following, minlength=4) / len(following)
    assert shares == pytest.approx(expected / expected.sum(), abs=0.02)


def test_contexts_match_a_loop():
    sampler = Sampler(random_network(), np.random.default_rng(0))
    walks = sampler.walks(6, 1, 1)
    expected = np.zeros((12, 12))
    for walk in walks.T:
        for i, j in combinations(range(7), 2):
            expected[min(walk[[i, j]]), max(walk[[i, j]])] += j - i <= 3 and walk[i] != walk[j]
    assert (sampler.counted(sampler.contexts(walks, 3)).toarray() == expected).all()


def held_out_edge_auc(network, **changes):
    """Embed nine tenths of the edges; rank the rest against as many non-edges."""
    rng = np.random.default_rng(0)
    upper = sparse.triu(network).tocoo()
    ends, held = np.array(upper.coords), rng.random(upper.nnz) < 0.1
    kept = sparse.csr_array((upper.data[~held], ends[:, ~held]), shape=network.shape)
    vectors = embed(kept + kept.T, **changes)
    absent = np.divmod(Sampler(network, rng).non_edges(held.sum()), network.shape[0])
    left, right = np.hstack([ends[:, held], absent])
    return roc_auc_score(np.arange(len(left)) < held.sum(), (vectors[left] * vectors[right]).sum(1))


@pytest.mark.parametrize("encoder", ["gat", "gcn", "node2vec", "deepwalk"])
def test_every_encoder_finds_planted_communities(encoder):
    blocks = [random_network(20, 0.6, seed) for seed in range(10)]
    network = sparse.csr_array(sparse.block_diag(blocks))
    assert held_out_edge_auc(network, encoder=encoder, width=32, epochs=30) > 0.9


@pytest.mark.parametrize(("side", "name"), [("mirnas", "targets"), ("diseases", "phenotype")])
def test_training_beats_the_untrained_encoder_on_held_out_edges(side, name):
    real_data("simnetrlmda")
    network = getattr(load_dataset("hmdd-omim"), side).similarities[name].adjacency()
    assert held_out_edge_auc(network) >= held_out_edge_auc(network, encoder="random") + 0.04
