"""Gap-com."""

import igraph
import numpy as np
import pytest

from cormod.core.executor import stream
from cormod.core.progress import reporting
from cormod.core.workers import workers
from cormod.methods import choose, effort
from cormod.methods.published import gap
from cormod.networks.network import Network
from cormod.prepare import Design
from cormod.simulate import generate

STARS = generate("hub", features=120, modules=8, samples=300).table.to_numpy()


def gap_com(values, design=None, **options):
    design = design or Design.independent(len(values))
    return choose(select="gap", **options).find(np.asarray(values), design)


def test_the_gap_is_that_of_a_plain_loop_over_igraph():
    grid = np.array([0.3, 0.16, 0.13, 0.1])

    def counts(values):
        matrix = np.triu(np.abs(np.corrcoef(values.T)), 1)
        graphs = (igraph.Graph.Weighted_Adjacency(matrix * (matrix >= t), "upper") for t in grid)
        return [len(graph.community_walktrap("weight").as_clustering()) for graph in graphs]

    null = np.array([counts(stream(0, "gap null", d).permuted(STARS, axis=0)) for d in range(4)])
    table = gap_com(STARS, grid=tuple(grid), replicates=4, weighted=True).candidates
    np.testing.assert_allclose(table["score"], null.mean(axis=0) - counts(STARS))
    np.testing.assert_allclose(table["score_se"], null.std(axis=0, ddof=1) * np.sqrt(1.25))
    np.testing.assert_allclose(table["null_communities"], null.mean(axis=0))


@pytest.mark.parametrize("null", ["permute", "random-graph"])
@pytest.mark.parametrize("model", ["cluster", "hub", "scale-free", "random"])
def test_stopping_early_picks_what_all_the_draws_pick(model, null):
    values = generate(model, features=100, seed=1).table
    early, full = gap_com(values, null=null), gap_com(values, null=null, replicates=50)
    assert early.value == full.value and (full.candidates["draws"] == 50).all()
    assert early.candidates["draws"].mean() < 35
    complete = early.candidates["draws"] == 50
    assert early.candidates[complete].equals(full.candidates[complete])


def test_ties_go_to_the_sparsest():
    values = generate("blocks", features=40, modules=4, correlation=0.9).table
    found = gap_com(values, grid=(0.99, 0.7, 0.6, 0.5))
    assert found.candidates["score"].tolist() == [0, 36, 36, 36] and found.value == 0.7


def test_the_published_grid_finds_the_stars():
    found = gap_com(STARS)
    edges = found.candidates["density"].to_numpy() * 120 * 119 / 2
    np.testing.assert_allclose(edges, np.ceil(np.linspace(1, 0.05 * 120 * 119 / 2, 50)))
    assert found.labels.max() == 8 and not found.warnings


def test_the_null_keeps_replicates_together():
    values = np.repeat(np.random.default_rng(0).standard_normal((15, 100)), 4, axis=0)
    assert gap_com(values, replicates=8).candidates["score"].max() > 40
    assert "may be chance" in gap_com(values, Design(np.arange(60) // 4), replicates=8).warnings[0]


def test_random_graphs_are_uniform_over_pairs():
    like = Network.from_edges(6, np.zeros(5), np.arange(1, 6), np.ones(5))
    rng, seen = np.random.default_rng(0), np.zeros((6, 6))
    for _ in range(1500):
        network = gap._random_like(like, rng)
        np.add.at(seen, (network.source, network.target), 1 / 1500)
    np.testing.assert_allclose(seen, np.triu(np.full((6, 6), 1 / 3), 1), atol=0.04)


def test_threads_and_batches_change_nothing_and_long_jobs_say_so(monkeypatch, capsys):
    with workers(threads=1):
        plain = gap_com(STARS, detector="label-propagation", replicates=3).candidates
    monkeypatch.setattr(effort, "_MEMORY", 3e6)
    monkeypatch.setattr(effort, "_NOTICE_SECONDS", 0)
    with workers(threads=3), reporting(quiet=False):
        assert gap_com(STARS, detector="label-propagation", replicates=3).candidates.equals(plain)
    assert "The search may need" in capsys.readouterr().err
