import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from support import planted

import cormod
from cormod.core.fdr import false_discovery_rate
from cormod.methods.significance import Tested as Outcome
from cormod.methods.significance import tail_probability


def find(table, **options):
    return cormod.find_modules(table, no_report=True, **options)


def agreement(result, truth):
    return adjusted_rand_score(truth, result.modules["module"])


def from_factors(rng, factors, groups, correlation=0.6):
    """Features that follow the factor of their group; group 0 is background."""
    share = np.where(groups > 0, correlation, 0)
    signal = factors[:, groups - 1] * np.sqrt(share)
    return signal + rng.normal(size=signal.shape) * np.sqrt(1 - share)


@pytest.mark.parametrize(
    ("samples", "sizes", "background", "correlation"),
    [
        (60, (60,) * 5, 300, 0.6),
        (60, (100,) * 6, 0, 0.6),
        (50, (100, 100), 0, 0.6),
        (60, (50,), 50, 0.6),
        (60, (8,), 1500, 0.8),
        (40, (10,) * 3, 0, 0.7),
        (800, (20,) * 3, 40, 0.2),
    ],
)
def test_planted_modules_are_found(samples, sizes, background, correlation):
    frame, truth = planted(samples, sizes, background, correlation)
    result = find(frame)
    assert result.summary["n_modules"] == len(sizes)
    assert agreement(result, truth) > 0.9
    assert (result.module_summary["fdr"] <= 0.03).all()
    assert (result.modules.query("module > 0")["degree"] > 0).all()
    assert not result.modules[["submodule", "second_module"]].any(axis=None)


NOISE = {
    "normal": lambda rng: rng.normal(size=(40, 500)),
    "heavy tails": lambda rng: rng.standard_t(2, (40, 500)),
    "sparse": lambda rng: rng.gamma(5, size=(80, 500)) * (rng.random((80, 500)) < 0.06),
    "one factor": lambda rng: rng.normal(rng.normal(size=(50, 1)) * rng.normal(size=500)),
    "three factors": lambda rng: rng.normal(rng.normal(size=(50, 3)) @ rng.normal(size=(3, 500))),
    "unequal samples": lambda rng: rng.normal(0, rng.uniform(0.5, 2, (50, 1)), (50, 500)),
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_gives_no_modules_and_says_why(kind):
    results = [find(NOISE[kind](np.random.default_rng(seed))) for seed in range(3)]
    empty = [result for result in results if result.summary["n_modules"] == 0]
    assert len(empty) >= 2
    assert empty[0].summary["value"] is None
    assert ("dominant factors" if "factor" in kind else "can detect") in empty[0].summary["verdict"]
    assert not empty[0].selection["chosen"].any()
    assert not empty[0].modules["submodule"].any()
    assert empty[0].module_summary["fdr"].empty
    assert all((result.summary["n_supermodules"] > 0) == ("factor" in kind) for result in results)


@pytest.mark.parametrize(("conditions", "copies"), [(4, 1), (5, 1), (8, 3)])
def test_noise_in_few_or_replicated_samples_gives_no_supermodule(conditions, copies):
    rng = np.random.default_rng(0)
    values = rng.normal(rng.normal(size=(conditions, 2000)).repeat(copies, axis=0), 0.5)
    assert find(values).summary["n_supermodules"] == 0


@pytest.mark.parametrize("seed", range(3))
def test_two_large_related_blocks_are_told_apart(seed):
    rng, groups = np.random.default_rng(seed), np.repeat([1, 2], 300)
    factors = (rng.normal(size=(50, 2)) + rng.normal(size=(50, 1))) / np.sqrt(2)
    found = find(from_factors(rng, factors, groups, 0.7)).modules
    assert adjusted_rand_score(groups, found["module"]) > 0.95


def test_modules_are_found_under_dense_factors():
    frame, truth = planted(60, (30,) * 5, 650, 0.55)
    rng = np.random.default_rng(1)
    result = find(frame + rng.normal(size=(60, 3)) @ rng.normal(0, 0.6, (3, 800)))
    assert agreement(result, truth) > 0.9


@pytest.mark.parametrize("samples", [6, 11, 20])
def test_few_samples_are_pointed_out_and_give_no_false_module(samples):
    frame, truth = planted(samples)
    result = find(frame)
    assert "detect" in " ".join([result.summary["verdict"], *result.summary["warnings"]])
    found = result.modules["module"].to_numpy()
    assert all(np.mean(truth[found == module] > 0) > 0.5 for module in set(found) - {0})


def test_no_module_rests_on_one_sample():
    frame, truth = planted()
    frame.iloc[7, 400:440] += 10
    assert not find(frame).modules["module"][400:440].any()
    assert agreement(find(frame), truth) > 0.9


def test_opposite_profiles_are_apart_by_default():
    frame, truth = planted()
    frame.iloc[:, :30] *= -1
    assert agreement(find(frame, sign="both"), truth) > 0.95
    truth[:30] = 6
    assert agreement(find(frame), truth) > 0.95


@pytest.mark.parametrize(
    "options",
    [
        {"damping": "none"},
        {"measure": "spearman"},
        {"measure": "bicor"},
        {"max_density": 0.1},
        {"detector": "walktrap"},
        {"replicates": 3},
    ],
)
def test_options_keep_the_modules(options):
    frame, truth = planted()
    assert agreement(find(frame, **options), truth) > 0.95


def test_a_grid_is_the_only_candidates():
    frame, truth = planted()
    result = find(frame, grid=[0.3, 0.5, 0.4])
    assert result.selection["value"].tolist() == [0.5, 0.4, 0.3]
    assert agreement(result, truth) > 0.95


def test_threads_and_order_change_nothing():
    frame, _ = planted(30, (15, 40, 90, 200), 900, 0.45)
    mixed = frame.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    one, other = (
        find(table, threads=threads).modules.set_index("feature").sort_index()
        for table, threads in [(frame, 1), (mixed, 3)]
    )
    pd.testing.assert_frame_equal(one, other)


@pytest.mark.parametrize("shape", [(4, 2), (5, 3), (4, 50), (30, 2), (30, 7), (500, 4)])
def test_tiny_tables_run(shape):
    result = find(np.random.default_rng(0).normal(size=shape))
    assert len(result.modules) == shape[1]
    assert result.summary["n_modules"] == 0


def test_exact_copies_are_a_module():
    values = np.random.default_rng(0).normal(size=(30, 100))
    values[:, :10] = values[:, :1]
    assert find(values).modules["module"].tolist() == [1] * 10 + [0] * 90


def nested(between, samples=400):
    rng = np.random.default_rng(0)
    groups = np.r_[np.repeat(np.arange(1, 13), 30), np.zeros(300, int)]
    family = rng.normal(size=(samples, 4)).repeat(3, axis=1)
    factors = np.sqrt(between) * family + np.sqrt(1 - between) * rng.normal(size=(samples, 12))
    return find(from_factors(rng, factors, groups)).modules[:360], groups[:360] - 1


def test_related_modules_share_a_supermodule():
    found, groups = nested(0.7)
    assert adjusted_rand_score(groups, found["module"]) > 0.95
    assert adjusted_rand_score(groups // 3, found["supermodule"]) > 0.95


def test_close_groups_are_submodules():
    found, groups = nested(0.94, samples=800)
    finest = found.eval("module * 9 + submodule")
    assert adjusted_rand_score(groups, finest) > 0.1 + adjusted_rand_score(groups, found["module"])


def test_a_feature_can_have_a_second_module():
    rng = np.random.default_rng(0)
    groups, factors = np.r_[np.repeat([1, 2, 3], 50), np.zeros(200, int)], rng.normal(size=(150, 3))
    values = from_factors(rng, factors, groups)
    values[:, :4] += 0.65 * factors[:, [1]]
    found = find(values).modules
    assert found["second_module"].tolist() == [found["module"][60]] * 4 + [0] * 346


def test_p_values_of_chance_scores_are_uniform():
    rng = np.random.default_rng(0)
    p = np.concatenate([tail_probability(*rng.gumbel(size=(2, 200))) for _ in range(200)])
    for level in (0.002, 0.05, 0.5):
        assert np.mean(p <= level) == pytest.approx(level, rel=0.4)


def test_fdr_equals_scipy():
    from scipy.stats import false_discovery_control

    p = np.random.default_rng(0).random(40) ** 3
    assert false_discovery_rate(p) == pytest.approx(false_discovery_control(p))


def test_a_sparse_grid_still_finds_the_modules():
    frame, truth = planted(100, (30, 20), 40, 0.7)
    result = find(frame, grid=(0.6, 0.8, 0.9))
    assert agreement(result, truth) > 0.95


def test_one_factor_on_every_feature_is_a_supermodule_and_no_module():
    summary = find(planted(100, (200,), 0, 0.7)[0]).summary
    assert (summary["n_modules"], summary["n_supermodules"]) == (0, 1)
    assert "dominant factors that make the supermodules" in summary["verdict"]


def test_a_path_too_sparse_for_the_prior_still_gives_modules():
    frame, truth = planted(40, (30, 20, 12), 60, 0.7)
    found = find(frame, network="neighborhood").modules["module"]
    assert found.max() >= 2
    assert np.mean(truth[found > 0] > 0) > 0.8


def test_a_table_too_large_on_both_sides_is_refused(monkeypatch):
    monkeypatch.setattr("cormod.methods.default.LONGEST_SIDE", 50)
    with pytest.raises(cormod.InputError, match="shorter side"):
        find(planted()[0])


def test_the_seed_changes_only_the_null_tables():
    frame, _ = planted(50, (15, 40, 90, 200), 900, 0.6)
    first, second = (find(frame, seed=seed) for seed in (0, 1))
    assert not first.module_summary["p"].equals(second.module_summary["p"])
    assert first.selection.equals(second.selection)
    for level in ("module", "supermodule"):
        assert adjusted_rand_score(first.modules[level], second.modules[level]) > 0.97


def test_a_broad_response_is_one_supermodule_each_way_with_its_programmes_inside():
    frame, truth = planted(24, (40,) * 4, 1340, 0.7)
    response = np.resize([1, -1, 0], 1500) * np.random.default_rng(1).uniform(1, 3, 1500)
    found = find(frame + np.outer(np.repeat([-0.7, 0.7], 12), response)).modules
    for way in (1, -1):
        following = found["supermodule"][(np.sign(response) == way) & (truth == 0)]
        assert np.mean(following == following.mode()[0]) > 0.9 and following.mode()[0] > 0
    assert (found["membership"][found["module"] > 0] > 0.19).all()
    assert (
        "follows its supermodule"
        in found.query("module == 0 and supermodule > 0")["reason"].iloc[0]
    )


def test_a_borderline_module_is_kept_only_beside_a_sure_one():
    chance, labels = [np.random.default_rng(0).normal(size=20)], np.array([1, 2])
    borderline = Outcome.of(labels, np.array([5.0, -9]), chance, 1).fdr[0]
    for other, kept in [(-9, [False, False]), (50, [True, True])]:
        outcome = Outcome.of(labels, np.array([5.0, other]), chance, borderline, 10)
        assert outcome.kept.tolist() == kept
