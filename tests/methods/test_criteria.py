"""StARS, path connectivity, AGNES, the random-matrix threshold and the scale-free fit."""

import numpy as np
import pytest
from support import planted

from cormod import methods
from cormod.communities.from_igraph import as_igraph
from cormod.core.errors import InputError
from cormod.methods.published import agnes, path_connectivity, rmt, scale_free, stars
from cormod.networks.network import Network
from cormod.networks.soft import POWERS, Soft
from cormod.networks.threshold import Threshold
from cormod.prepare import Design
from cormod.simulate import ami

VALUES = planted(40, (40, 20, 10), 80, 0.5)[0].to_numpy()


def choose(name, values=VALUES, **options):
    design = Design.independent(len(values))
    return methods.choose(name, **options).find(np.asarray(values), design)


def test_instability_on_paths_that_are_not_nested(monkeypatch):
    monkeypatch.setattr(stars, "_SLICE", 50)
    rng = np.random.default_rng(0)
    linked = np.triu(rng.random((7, 4, 12, 12)) < 0.3, 1)
    linked[:, 2] = linked[:, 1]
    paths = [[Network.from_edges(12, *np.nonzero(a), np.ones(a.sum())) for a in p] for p in linked]
    share = linked.mean(axis=0)
    expected = (4 * share * (1 - share)).sum(axis=(1, 2)) / 66
    np.testing.assert_allclose(stars.instability(list(map(stars.changes, paths)), 12, 4), expected)


@pytest.mark.parametrize(
    ("scores", "row"), [([0, 0.05, 0.2, 0.05], 1), ([0.1, 0], 0), ([0, 0.01, 0.02], 2)]
)
def test_stars_stops_before_the_first_crossing(scores, row):
    assert stars.last_stable(np.array(scores)) == row


def test_stars_matches_dense_subsamples():
    class Recorded(Design):
        def subsample(self, size, rng):
            drawn.append(super().subsample(size, rng))
            return drawn[-1]

    drawn = []
    found = methods.choose("stars", grid=(0.7, 0.5, 0.3)).find(VALUES, Recorded(np.arange(40)))
    assert [len(rows) for rows in drawn] == [32] * 20
    matrices = np.abs([np.corrcoef(VALUES[rows].T)[np.triu_indices(150, 1)] for rows in drawn])
    shares = np.array([(matrices >= value).mean(axis=0) for value in (0.7, 0.5, 0.3)])
    expected = (4 * shares * (1 - shares)).mean(axis=1)
    np.testing.assert_allclose(found.candidates["score"], expected, atol=1e-4)
    assert expected[1] < 0.1 < expected[2] and found.value == 0.5


@pytest.mark.parametrize("threshold", [0.6, 0.45, 0.4, 0.2])
def test_path_lengths_are_igraphs(threshold):
    (network,) = Threshold().path(VALUES, [threshold])
    distances = np.array(as_igraph(network.graph()).distances())
    assert path_connectivity.path_length(network) == distances[np.isfinite(distances)].sum() / 2


def test_path_connectivity_compares_each_step_with_those_to_come():
    changes = path_connectivity.relative_changes(np.array([100, 110, 30, 20, 10, 0]))
    np.testing.assert_allclose(changes, [np.nan, 10 / 22.5, 80 / (100 / 3), 1, 1, np.nan])
    assert np.isnan(path_connectivity.relative_changes(np.array([5, 9, 5]))[1])
    table = choose("pc").candidates
    assert np.ptp(np.diff(table["value"])) < 1e-9 and table["chosen"][table["score"].idxmax()]


def test_agglomerative_coefficients_are_rs():
    # cluster 2.1.4, for each t: a <- abs(cor(x)) >= t; keep <- rowSums(a) > 1; a <- a[keep, keep]
    # agnes(as.dist(1 - a %*% a / sqrt(outer(rowSums(a), rowSums(a)))))$ac * mean(keep)
    found = choose("agnes", grid=(0.55, 0.45, 0.35))
    np.testing.assert_allclose(found.candidates["score"], [0.336409, 0.484559, 0.654461], atol=1e-3)
    assert found.value == 0.35 and choose("agnes", VALUES[:, :30]).value is None


def test_the_spectrum_is_that_of_the_signed_matrix():
    matrix = np.corrcoef(VALUES.T)
    matrix *= np.abs(matrix) >= 0.42
    linked = np.count_nonzero(matrix, axis=0) > 1
    networks = (Threshold(positive=sign).path(VALUES, [0.42])[0] for sign in (False, True))
    expected = np.linalg.eigvalsh(matrix[np.ix_(linked, linked)])
    np.testing.assert_allclose(rmt.spectrum(*networks), expected, atol=1e-4)


def test_chi_square_tells_poisson_from_wigner():
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((600, 600))
    assert rmt.chi_square(np.sort(rng.standard_normal(600))) < rmt.POISSON
    assert rmt.chi_square(np.linalg.eigvalsh(noise + noise.T)) > 200
    assert np.isnan(rmt.chi_square(np.repeat(np.arange(49.0), 3)))


def test_rmt_stops_where_noise_joins_the_modules(monkeypatch):
    table, truth = planted(60, (40,) * 8, 300, 0.6)
    grid = np.arange(60, 15, -5) / 100
    found = choose("rmt", table, grid=tuple(grid))
    assert found.candidates["score"].iloc[-1] >= 200 and len(found.candidates) < len(grid)
    assert 0.3 < found.value < 0.6 and ami(truth[:320], found.labels[:320]) > 0.9
    monkeypatch.setattr(rmt, "MAX_NODES", 20)
    assert "--top" in choose("rmt", table, grid=tuple(grid)).warnings[0]


def test_the_scale_free_fit_is_wgcnas():
    # WGCNA 1.72.1: pickSoftThreshold(x, powerVector = c(1, 2, 4, 6, 12, 20))$fitIndices
    found = choose("scale-free", network="soft", grid=(1, 2, 4, 6, 12, 20))
    table = found.candidates[::-1]
    expected = {
        "score": [0.620249, 0.656098, 0.680779, 0.195046, 0.294986, 0.233284],
        "slope": [-2.89606, -1.74408, -1.22209, -2.22591, -3.87549, -3.04591],
        "mean_connectivity": [23.1896, 6.29261, 1.03241, 0.277897, 0.014095, 0.000621804],
    }
    for column, values in expected.items():
        np.testing.assert_allclose(table[column], values, 1e-4)
    assert found.value is None and "--at" in found.verdict


def test_scale_free_takes_the_lowest_power_that_fits(monkeypatch):
    monkeypatch.setattr(scale_free, "FIT", 0.66)
    found = choose("scale-free", network="soft")
    assert found.value == 3
    ends = found.network.source, found.network.target
    np.testing.assert_allclose(found.network.weight, abs(np.corrcoef(VALUES.T)[ends]) ** 3, 0, 1e-5)
    assert len(found.network) == 150 * 149 / 2


@pytest.mark.parametrize("positive", [False, True])
def test_connectivity_across_tiles(positive):
    values = np.random.default_rng(0).standard_normal((12, 700))
    matrix = np.corrcoef(values.T) - np.eye(700)
    matrix = matrix.clip(0) if positive else np.abs(matrix)
    expected = [(matrix**power).sum(axis=0) for power in POWERS]
    np.testing.assert_allclose(
        Soft("pearson", positive).connectivity(values, POWERS), expected, 1e-4
    )


@pytest.mark.parametrize("name", ["cv", "gap", "stars", "agnes", "rmt", "scale-free"])
def test_two_features_give_a_valid_result(name):
    found = choose(name, VALUES[:, :2], network=methods.selector(name).works_on[0])
    assert found.labels.tolist() == [0, 0] and found.verdict


def test_limits_name_a_remedy(monkeypatch):
    monkeypatch.setattr(stars, "_MAX_CHANGES", 1000)
    monkeypatch.setattr(agnes, "MAX_NODES", 50)
    for name in ("stars", "agnes"):
        with pytest.raises(InputError, match="--top"):
            choose(name)
    with pytest.raises(InputError, match="at least 5 candidates"):
        choose("pc", grid=(0.5, 0.6))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"network": "soft"}, "or --select scale-free"),
        ({"select": "cv", "null": "permute"}, "it is for --select gap"),
        ({"select": "gap", "at": 0.5, "replicates": 5}, "--at fixes"),
        ({"grid": (0.5,), "max_density": 0.1}, "only one"),
        ({"select": "scale-free", "network": "soft", "max_density": 0.1}, "every pair"),
        ({"network": "soft", "at": 0}, "above 0"),
        ({"select": "savings", "damping": "none"}, "it is for --select auto"),
        ({"measure": "kendall", "damping": "none"}, "thresholded correlations"),
        ({"at": 0.5, "damping": "none"}, "--at fixes"),
        ({"at": 1.5}, "from 0 to 1"),
    ],
)
def test_combinations_that_mean_nothing_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        methods.choose(**options)
