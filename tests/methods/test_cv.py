"""Module-based cross-validation."""

import numpy as np
import pytest
from infomap import Infomap
from scipy.stats import spearmanr
from support import planted

from cormod.communities.infomap import infomap
from cormod.communities.map_equation import savings
from cormod.core.errors import InputError
from cormod.core.workers import workers
from cormod.methods import choose
from cormod.methods.published import cv
from cormod.networks.threshold import Threshold
from cormod.prepare import Design
from cormod.simulate import ami, generate


def cross_validate(table, design=None, **options):
    design = design or Design.independent(len(table))
    return choose(select="cv", **options).find(np.asarray(table), design)


def test_the_papers_model_is_refused_at_50_samples_and_recovered_at_100():
    few = [cross_validate(generate("blocks", samples=50, seed=seed).table) for seed in range(5)]
    assert sum(found.value is None and not found.labels.any() for found in few) >= 4
    for seed in range(5):
        truth = generate("blocks", samples=100, seed=seed)
        assert ami(truth.modules, cross_validate(truth.table).labels) > 0.8


class FixedHalves(Design):
    def split(self, rng):
        return np.arange(50), np.arange(50, 100)


def test_the_score_is_the_infomap_packages():
    values = planted(100, (20,) * 4, 20, 0.7)[0].to_numpy()

    def loaded(half):
        matrix = np.triu(np.abs(spearmanr(half).statistic), 1)
        peer = Infomap(two_level=True, silent=True)
        peer.add_nodes(range(100))
        peer.add_links([(int(i), int(j), matrix[i, j]) for i, j in np.argwhere(matrix >= 0.5)])
        return peer

    train = loaded(values[:50]).run()
    test = loaded(values[50:]).run(options={"no_infomap": True}, initial_partition=train.modules())
    (row,) = cross_validate(
        values, FixedHalves(np.arange(100)), grid=(0.5,)
    ).candidates.itertuples()
    assert row.score == pytest.approx(test.relative_codelength_savings, abs=1e-5)
    assert row.train_savings == pytest.approx(train.relative_codelength_savings, abs=1e-5)
    assert row.covered == pytest.approx(0.8, abs=0.02)


def test_replicates_of_noise_are_split_together():
    rng = np.random.default_rng(0)
    values = np.repeat(rng.standard_normal((12, 150)), 6, axis=0)
    values += 0.05 * rng.standard_normal(values.shape)
    assert cross_validate(values).labels.any()
    assert not cross_validate(values, Design(np.arange(72) // 6)).labels.any()


def test_an_optimum_at_the_edge_is_flagged():
    found = cross_validate(planted(100, (20,) * 4, 0, 0.7)[0], grid=(0.2, 0.3, 0.4))
    assert found.value == 0.4 and "edge of the grid" in found.warnings[0]


def test_no_partition_beats_the_ceiling_here_or_lower():
    values = planted(60, (30,) * 4, 20, 0.8)[0].to_numpy()
    path = Threshold().path(values, cv.THRESHOLDS)
    best = [savings(n.graph(), infomap(n.graph(), np.random.default_rng(0))) for n in path]
    for row, network in enumerate(path):
        assert max(best[row:]) <= cv._ceiling(network)
    assert cv._ceiling(path[-1]) < 0.5


def test_dense_candidates_are_left_out_without_changing_the_choice(monkeypatch):
    table = planted(60, (40,) * 6, 300, 0.7)[0]
    full = cross_validate(table, replicates=3)
    monkeypatch.setattr(cv, "_ALWAYS_EDGES", 30_000)
    short = cross_validate(table, replicates=3)
    assert (
        len(short.candidates) < len(full.candidates) == 17 and "too dense to win" in short.verdict
    )
    assert short.value == full.value and np.array_equal(short.labels, full.labels)
    monkeypatch.setattr(cv, "_ALWAYS_EDGES", 100)
    monkeypatch.setattr(cv, "_MOST_EDGES", 2000)
    assert "--grid" in cross_validate(table, replicates=3).warnings[-1]


@pytest.mark.parametrize(("shape", "remedy"), [((5, 30), "more samples"), ((6, 20_000), "--top")])
def test_refusals(shape, remedy):
    with pytest.raises(InputError, match=remedy):
        cross_validate(np.random.default_rng(0).standard_normal(shape))


def test_threads_do_not_change_the_scores():
    table = planted(40, (15,) * 4, 20)[0]
    with workers(threads=3):
        threaded = cross_validate(table).candidates
    assert threaded.equals(cross_validate(table).candidates)
