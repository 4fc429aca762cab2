from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import linkage
from studies import study
from support import planted

import cormod
from cormod import plots
from cormod.report.figures import Figures
from cormod.report.layout import bubbles
from cormod.report.paper import write_figures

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
    row = [label.get_text()[:2] for label in ax.get_yticklabels()].index("M1")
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


def test_the_heat_map_takes_modules_and_traits_in_order():
    ax = plots.traits(study(), axes(), modules=["M3", 1], traits=["tissue", "weight"])
    table = study().traits.set_index(["module", "trait"])["effect"]
    expected = [[table[module, trait] for trait in ("tissue", "weight")] for module in (3, 1)]
    assert ax.images[0].get_array().tolist() == expected
    assert ax.texts[0].get_text().startswith(f"{expected[0][0]:.2f}\n(")


def test_the_heat_map_takes_one_name_or_an_array_and_says_what_it_leaves_out():
    for traits in ("weight", np.array(["weight"])):
        ax = plots.traits(study(), axes(), modules="M2", traits=traits)
        assert ax.images[0].get_array().shape == (1, 1)
        assert "1 of 3 modules, 1 of " in ax.get_title()


def test_long_labels_keep_their_ends_and_many_levels_a_legend():
    frame = planted(60, (20,), 0)[0]
    levels = [f"{'treated at length, ' * 5}arm {row % 14}" for row in range(60)]
    result = cormod.find_modules(frame, samples=frame[[]].assign(arm=levels))
    legend = plots.samples(result, axes(), by="arm").get_legend()
    texts = [text.get_text() for text in legend.get_texts()]
    assert len(set(texts)) == 14
    assert max(map(len, texts)) < 45


def test_a_trait_in_the_place_of_the_axes_is_refused():
    with pytest.raises(cormod.InputError, match="trait="):
        plots.profile(study(), 1, "weight")


def test_the_heat_map_has_the_smallest_p_values():
    frame = planted(40, (6,) * 30, 0, 0.8)[0]
    labels = dict(zip(frame, np.arange(180) // 6 + 1, strict=True))
    result = cormod.find_modules(frame, labels=labels, samples=frame.iloc[:, :18:6].add_prefix("t"))
    best = result.traits.groupby("module")["p"].min().nsmallest(25).index
    assert set(Figures(result).heat_map()["rows"] + 1) == set(best)


def test_the_dendrogram_is_scipys():
    values = study().eigengenes.iloc[:, 1:].T
    heights = 1 - linkage(values, "average", "correlation")[:, 2]
    drawn = plots.dendrogram(study(), axes()).lines[0].get_xdata()
    np.testing.assert_allclose(drawn[1::5], heights, atol=1e-6)


def test_the_network_has_each_hubs_strongest_correlation():
    result, edges = study(), Figures(study()).network(1)
    r = result.profiles.loc[result.members(1)["feature"]].T.corr().to_numpy() - 2 * np.eye(20)
    drawn = set(map(frozenset, zip(edges["source"], edges["target"], strict=True)))
    assert all(frozenset(pair) in drawn for pair in enumerate(r.argmax(axis=1)))


def test_the_shares_of_the_components():
    shares = np.linalg.svd(study().profiles, compute_uv=False) ** 2 / len(study().profiles)
    assert plots.samples(study(), axes(), by="tissue").get_xlabel() == f"PC1 ({shares[0]:.0%})"


@pytest.mark.parametrize("sizes", [(), (20,), (20, 12, 8)])
def test_the_figures_are_well_formed_whatever_the_text(sizes, tmp_path):
    write_figures(study(sizes, markup=True), tmp_path / "figures")
    files = sorted((tmp_path / "figures").iterdir())
    assert len(files) >= 1 + len(sizes)
    for file in files:
        assert not [node for node in ElementTree.parse(file).iter() if "script" in node.tag]
