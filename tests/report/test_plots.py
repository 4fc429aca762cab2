from dataclasses import replace

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from studies import study
from support import planted

import cormod
from cormod import plots
from cormod.report.layout import bubbles

OF_RESULTS = [name for name in plots.__all__ if name != "preservation"]


def axes():
    return Figure().subplots()


@pytest.mark.parametrize("sizes", [(), (20,), (20, 12, 8)])
@pytest.mark.parametrize("name", OF_RESULTS)
def test_every_plot_draws_on_the_given_axes(name, sizes):
    ax = axes()
    assert getattr(plots, name)(study(sizes, markup=True), ax=ax) is ax
    FigureCanvasAgg(ax.figure).draw()
    empty = [text.get_text() for text in ax.texts] == ["No modules"]
    assert empty == (not sizes and name not in ("selection", "samples"))


def test_a_null_column_becomes_a_dashed_curve():
    result = cormod.find_modules(planted(30, (10, 8), 5)[0], select="savings", grid=[0.3, 0.5])
    table = result.selection.assign(savings=[0.3, 0.2], null_savings=[0.1, 0.05])
    data, null = plots.selection(replace(result, selection=table), axes()).lines[:2]
    assert data.get_xydata().tolist() == [[0.3, 0.2], [0.5, 0.3]]
    assert (null.get_ydata().tolist(), null.get_linestyle()) == ([0.05, 0.1], "--")


def test_the_heat_map_shows_the_table():
    ax = plots.traits(study(), axes())
    row = [label.get_text() for label in ax.get_yticklabels()].index("M1")
    assert (
        ax.images[0].get_array()[row].tolist()
        == study().traits.query("module == 1")["effect"].tolist()
    )


def test_membership_against_the_best_trait():
    ax, hubs = plots.membership_trait(study(), 1, ax=axes()), study().members(1)
    x, y = ax.collections[0].get_offsets().T
    np.testing.assert_allclose(x, hubs["membership"].abs())
    np.testing.assert_allclose(y, study().feature_associations("weight")[hubs["feature"]].abs())


def test_wrong_arguments_are_named():
    with pytest.raises(cormod.InputError, match="no module 0"):
        plots.network(study(), 0, axes())
    with pytest.raises(cormod.InputError, match="weight, tissue, sex"):
        plots.eigengene_trait(study(), 1, "age", axes())


def test_preservation():
    kept = cormod.preserve(study(), planted(30, (20, 12, 8), 15, seed=1)[0], replicates=5)
    points = plots.preservation(kept, axes()).collections[0].get_offsets()
    assert points[:, 1].tolist() == kept.table["z_summary"].tolist()


@pytest.mark.parametrize("alike", [0, 1])
def test_the_discs_of_the_map_do_not_cover_each_other(alike):
    similarity = np.maximum(np.eye(60), alike)
    places, radii = bubbles(similarity, np.geomspace(500, 5, 60))
    apart = np.linalg.norm(places[:, None] - places, axis=2) + np.eye(60) * 9
    assert (apart > 0.9 * (radii[:, None] + radii)).all()
