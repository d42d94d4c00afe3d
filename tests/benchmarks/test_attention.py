"""The attention layers of MAMFGAT and MHXGMDA against PyTorch Geometric's, forward and backward."""

import time

import numpy as np
import pytest
import torch
from torch_geometric.nn import GATConv, HGTConv

from mdabench.harness import load_dataset
from mdabench.methods.mamfgat.attention import GraphAttention
from mdabench.methods.mhxgmda.transformer import Transformer
from mdabench.methods.neural.heads import Heads, link_graph
from support import real_data

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def links():
    real_data()
    return load_dataset("hmdd-v3.2").annotated().matrix()


@pytest.fixture
def compare(benchmark, report_ratio):
    def least_seconds(forward):
        moments = [time.process_time()]
        for _ in range(4):
            forward().sum().backward()
            moments.append(time.process_time())
        return np.diff(moments).min()

    def run(title, theirs, ours):
        report_ratio(title, least_seconds(theirs), least_seconds(ours))
        benchmark.pedantic(lambda: ours().sum().backward(), rounds=3)

    return run


def test_graph_attention(compare, links):
    graph = link_graph(links)
    edges = torch.tensor(np.array(graph.nonzero()), dtype=torch.int64)
    features = torch.randn(graph.shape[0], 1280, requires_grad=True)
    theirs = GATConv(1280, 64, heads=10, add_self_loops=False)
    ours = GraphAttention(Heads(graph, 10, CPU), 1280, 64)
    compare(
        "MAMFGAT's widest layer in float32, GATConv",
        lambda: theirs(features, edges),
        lambda: ours(features),
    )


def test_graph_transformer(compare, links):
    """Ours includes the input layer, which theirs is spared."""
    pairs = torch.tensor(np.argwhere(links).T)
    edges = {("m", "to", "d"): pairs, ("d", "to", "m"): pairs.flip(0)}
    layers = [HGTConv(64, 64, (["m", "d"], list(edges)), heads=8) for _ in range(6)]
    ours = Transformer([np.eye(size) for size in links.shape], links, 6, CPU)

    def theirs():
        states = {"m": torch.randn(len(links), 64), "d": torch.randn(len(links.T), 64)}
        for layer in layers:
            states = layer(states, edges)
        return torch.cat(list(states.values()))

    compare("MHXGMDA's six layers, HGTConv", theirs, lambda: ours(torch.float32))
