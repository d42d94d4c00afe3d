"""The sparse edge operations against dense tensors and finite differences."""

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from mdabench.methods.neural.edges import Edges  # noqa: E402


def random_graph(seed):
    """A rectangular pattern with an empty row and an empty column."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    matrix = rng.random((6, 5)) * (rng.random((6, 5)) < 0.6)
    matrix[rng.integers(6)] = matrix[:, rng.integers(5)] = 0
    return matrix, Edges(matrix)


def variable(*shape):
    return torch.randn(*shape, dtype=torch.float64, requires_grad=True)


@pytest.mark.parametrize("heads", [(), (2,)])
@pytest.mark.parametrize("seed", range(3))
def test_values_match_dense_tensors(seed, heads):
    matrix, edges = random_graph(seed)
    where = tuple(torch.as_tensor(matrix).nonzero().T)
    values = variable(len(edges), *heads)
    left, right = variable(6, *heads, 3), variable(5, *heads, 3)

    def dense(background):
        return torch.full((6, 5, *heads), background, dtype=torch.float64).index_put(where, values)

    same = torch.testing.assert_close
    same(edges.weights, torch.as_tensor(matrix)[where].float())
    same(edges.softmax(1000 * values), (1000 * dense(-np.inf)).softmax(1)[where])
    same(edges.softmax(values), dense(-np.inf).softmax(1)[where])
    same(edges.aggregate(values, right), torch.einsum("ij...,j...w->i...w", dense(0.0), right))
    same(edges.dots(left, right), torch.einsum("i...w,j...w->ij...", left, right)[where])
    same(edges.ends(left, right), (left[:, None] + right[None])[where])


@pytest.mark.parametrize("heads", [(), (2,)])
def test_gradients_match_finite_differences(heads):
    _, edges = random_graph(0)
    values = variable(len(edges), *heads)
    left, right = variable(6, *heads, 3), variable(5, *heads, 3)
    assert torch.autograd.gradcheck(edges.softmax, values)
    assert torch.autograd.gradcheck(edges.aggregate, (values, right))
    assert torch.autograd.gradcheck(edges.dots, (left, right))


def test_a_graph_without_edges_aggregates_to_zero():
    edges = Edges(np.zeros((3, 2)))
    features = variable(2, 4)
    summed = edges.aggregate(edges.softmax(edges.dots(variable(3, 4), features)), features)
    summed.sum().backward()
    assert summed.shape == (3, 4)
    assert not summed.any()
    assert not features.grad.any()
