"""Every selector runs on every network and measure that it accepts, and refuses the others."""

import numpy as np
import pytest
from support import planted

from cormod.core.errors import InputError
from cormod.core.progress import reporting
from cormod.methods import choose
from cormod.methods.published import SELECTORS, selector
from cormod.networks import ESTIMATORS, PENALIZED, measures
from cormod.networks.measures import MEASURES, SIGNED
from cormod.prepare.design import Design

FRAME, TRUTH = planted(50, (12,) * 4, 6, 0.8)
VALUES = FRAME.to_numpy(copy=True)
VALUES[1:, -1] = 0  # Constant in most subsamples.


def check(name, network, measure):
    draws = {"replicates": 3} if name in ("cv", "gap", "stars") else {}
    options = {"network": network, "measure": measure, **draws}
    arguments = VALUES, Design.independent(len(VALUES))
    if network not in selector(name).works_on or (network in PENALIZED and measure not in SIGNED):
        with pytest.raises(InputError, match="does not work with"):
            choose(name, **options).find(*arguments)
        return
    found = choose(name, **options).find(*arguments)
    assert len(found.labels) == len(TRUTH) and found.verdict and len(found.candidates)
    assert (found.network.weight > 0).all() and np.isfinite(found.network.weight).all()
    if name in ("auto", "cv", "savings"):
        modules = set(found.labels[TRUTH > 0]) - {0}
        assert len(modules) >= 4
        assert all(len(set(TRUTH[found.labels == module]) - {0}) == 1 for module in modules)
        # Within these modules, correlations are high and partial correlations are low.
        assert network not in PENALIZED or np.median(found.network.weight) < 0.5


@pytest.mark.parametrize("network", ESTIMATORS)
@pytest.mark.parametrize("name", SELECTORS)
def test_selector_and_network(name, network):
    check(name, network, "pearson")


@pytest.mark.parametrize("measure", [name for name in MEASURES if name != "pearson"])
@pytest.mark.parametrize("name", SELECTORS)
def test_selector_and_measure(name, measure):
    check(name, selector(name).works_on[0], measure)


@pytest.mark.parametrize("name", [name for name in SELECTORS if name != "ebic"])
def test_a_long_job_is_announced_once_and_a_hopeless_one_refused(name, capsys, monkeypatch):
    network = selector(name).works_on[0]
    huge = np.broadcast_to(0.0, (1000, 30_000)), Design.independent(1000)
    with pytest.raises(InputError, match=r"--measure mic .* limit is 24 hours.*--top"):
        choose(select=name, network=network, measure="mic").find(*huge)
    monkeypatch.setattr(measures, "_NOTICE_SECONDS", 0)
    with reporting(quiet=False):
        check(name, network, "mi")
    assert capsys.readouterr().err.count("One pass of --measure mi over 54 features") == 1
