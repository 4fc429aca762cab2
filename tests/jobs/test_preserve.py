import numpy as np
import pytest
from support import planted, public_file

import cormod


@pytest.fixture(scope="module")
def reference():
    return cormod.find_modules(planted(50, (60, 50, 40), 300, 0.8)[0], at=0.65, no_report=True)


def test_a_module_that_dissolves_is_not_preserved(reference):
    second, truth = planted(50, (60, 50, 40), 300, seed=1)
    second.loc[:, truth == 3] = np.random.default_rng(0).normal(size=(50, 40))
    found = cormod.preserve(reference, second.iloc[:, ::-1], replicates=30)
    assert found.table["evidence"].tolist() == ["strong", "strong", "none"]
    assert found.summary["savings"] > 0.05 > 0 > found.summary["shuffled_savings"]


def test_noise_preserves_nothing(reference):
    found = cormod.preserve(reference, planted(50, (), 450, seed=1)[0], replicates=30)
    assert (found.table["evidence"] == "none").all()
    assert found.summary["savings"] < 0 < found.summary["reference_savings"]


def test_original_and_shared_sizes_are_shown(reference):
    second = planted(50, (60, 50, 40), 300, seed=1)[0]
    kept = (np.arange(450) % 10 >= 3) & ~np.isin(np.arange(450), range(110, 148))
    found = cormod.preserve(reference, second.loc[:, kept], replicates=10)
    assert found.table["size"].tolist() == [60, 50, 40]
    assert found.table["shared"].tolist() == [42, 35, 2]
    assert found.table["evidence"][2] == "untested"
    assert "too few features left to test: 1" in repr(found)


def test_refusals(reference):
    with pytest.raises(cormod.InputError, match=r"shares 0 features.*xg00000"):
        cormod.preserve(reference, planted()[0].add_prefix("x"))
    with pytest.raises(cormod.InputError, match="no modules"):
        cormod.preserve(cormod.find_modules(planted()[0], at=0.99), planted()[0])


def test_the_liver_cohorts():
    female, male, traits = (
        public_file(f"expression/liver_{name}")
        for name in ("female.csv.gz", "male.csv.gz", "traits.csv")
    )
    result = cormod.find_modules(female, samples=traits)
    weight = result.traits[result.traits["trait"] == "weight_g"]
    assert weight["effect"].abs().max() >= 0.6
    table = cormod.preserve(result, male, replicates=20).table
    assert (table["evidence"][:10] == "strong").mean() >= 0.8


def test_options_of_the_search_are_refused():
    with pytest.raises(cormod.InputError, match="no use for min_size="):
        cormod.preserve("out", "second.tsv", min_size=10)
