"""The numbers behind each plot. The page and the Matplotlib functions only draw them."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cormod.analysis.edges import backbone
from cormod.analysis.eigengenes import by_membership, members
from cormod.analysis.traits.survival import Survival, kaplan_meier
from cormod.core.arrays import Floats, Ints
from cormod.prepare.roles import Role
from cormod.report.layout import bubbles, ring_order
from cormod.results.data import ResultData
from cormod.results.describe import FDR, effect_text

# The first are Okabe and Ito's colours, which people with colour blindness can tell apart.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#6a3d9a", "#a6d854", "#8c510a", "#f4a6a6", "#555555"),
)
POSITIVE, NEGATIVE, GREY = "#b2182b", "#2166ac", "#8a949e"
MAP_MODULES, HEAT_MODULES, HEAT_TRAITS, RING_NODES, PROFILE_HUBS = 150, 25, 36, 24, 12
MAP_LINK = 0.7


class Figures:
    """What the plots of one result share. Modules are counted from 1, as in the tables."""

    def __init__(self, result: ResultData) -> None:
        self.result = result
        self.labels = result.modules["module"].to_numpy()
        self.membership = result.modules["membership"].to_numpy()
        self.names = result.names.to_numpy()
        self.hubs = by_membership(self.labels, self.membership)
        self.samples = result.eigengenes["sample"].to_numpy()
        self.eigengenes = result.eigengenes.iloc[:, 1:].to_numpy(float)
        self._profiles = result.profiles.to_numpy()
        self.profile_rows = result.profiles.index.get_indexer(result.modules["feature"])
        self._profile_columns = result.profiles.columns.get_indexer(self.samples)

    def selection(self) -> list[dict[str, Any]]:
        """A panel for each column that has a null, then one for the score."""
        table = self.result.selection
        names = table["view"].unique()
        by_density = len(names) > 1 and bool((table["density"] > 0).all())
        x, label = table["value"], self.result.summary["parameter"]
        if by_density:
            x = table["density"] * (self.result.summary["n_analysed"] - 1)
            label = "edges per feature"
        table = table.assign(x=x).sort_values("x", kind="stable")
        pairs = [(name, f"null_{name}") for name in table if f"null_{name}" in table]
        views = {view: table[table["view"] == view] for view in names}
        panels = []
        for name, null in [*pairs, ("score", None)]:
            curves = [
                {
                    "name": view,
                    "x": rows["x"].to_numpy(),
                    "y": rows[name].to_numpy(float),
                    "null": rows[null].to_numpy(float) if null else None,
                    "se": None if null else rows["score_se"].fillna(0).to_numpy(float),
                }
                for view, rows in views.items()
            ]
            chosen = table.loc[table["chosen"], ["x", name]].to_numpy(float)
            axes = {"x_label": label, "y_label": name.replace("_", " "), "log": by_density}
            panels.append({**axes, "curves": curves, "chosen": chosen})
        return panels

    def module_map(self) -> dict[str, Any]:
        """The largest modules as discs, and the strongest correlations of their eigengenes."""
        summary = self.result.module_summary.iloc[:MAP_MODULES]
        values = self.eigengenes[:, :MAP_MODULES]
        correlation = values.T @ values
        similarity = np.abs(correlation)
        family = summary.get("supermodule", 0 * summary["module"]).to_numpy()
        together = (family[:, None] == family) & (family > 0)
        places, radii = bubbles(similarity + 0.5 * together, summary["size"].to_numpy(float))
        source, target = np.nonzero(np.triu(similarity >= MAP_LINK, 1))
        order = np.argsort(-similarity[source, target], kind="stable")
        shown = order[backbone(source[order], target[order], 1)]
        source, target = source[shown], target[shown]
        links = {"source": source, "target": target, "correlation": correlation[source, target]}
        return {"x": places[:, 0], "y": places[:, 1], "radius": radii, "family": family, **links}

    @cached_property
    def traits(self) -> dict[str, Any]:
        """The tests of traits.tsv as modules × traits matrices, and each trait's name and test."""
        table, count = self.result.traits, len(self.hubs)
        if table is None or table.empty:
            return {}
        first = table[table["module"] == 1]
        about = {name: first[name].tolist() for name in ("trait", "test", "contrast")}
        matrices = ("effect", "p", "fdr", "n")
        return about | {name: table[name].to_numpy().reshape(count, -1) for name in matrices}

    def heat_map(self) -> dict[str, Ints]:
        """The rows and columns of `traits` with the clearest associations."""
        p, effect = self.traits["p"], self.traits["effect"]
        # By rank within each trait, so that one overwhelming trait does not take every row.
        ranks = np.where(self.traits["fdr"] <= FDR, p.argsort(axis=0).argsort(axis=0), len(p))
        rows = np.lexsort((p.min(axis=1), ranks.min(axis=1)))[:HEAT_MODULES]
        columns = np.sort(np.argsort(p.min(axis=0), kind="stable")[:HEAT_TRAITS])
        leading = np.linalg.svd(effect[np.ix_(rows, columns)], full_matrices=False)[0][:, 0]
        return {"rows": rows[np.argsort(leading * np.sign(leading[0]))[::-1]], "columns": columns}

    def trait_values(self, name: str) -> dict[str, Any]:
        """Where the samples stand in a term's plot: their place across, and their series."""
        model, order = self.result.plan.models.get(name), self._profile_columns
        if isinstance(model, tuple):
            across = max(model[1], key=lambda t: (t.role is Role.TIME, not t.levels, len(t.levels)))
            # A time course is drawn by arm, whichever of its terms is tested.
            beside = model[0].traits if across.role is Role.TIME else model[1]
            arms = [
                t for t in beside if t.levels and t is not across and t.role is not Role.TECHNICAL
            ]
        else:
            across, arms = self.result.plan.traits[name], []
        values, levels = across.values, list(across.levels)
        if levels and across.role is Role.TIME and not self.result.plan.traits[across.name].levels:
            values, levels = self.result.plan.traits[across.name].values, []
        codes = np.column_stack([np.zeros(len(values)), *(arm.values for arm in arms)])
        known = ~np.isnan(codes).any(axis=1)
        cells, series = np.unique(np.nan_to_num(codes).astype(int), axis=0, return_inverse=True)
        names = [
            ", ".join(a.levels[c] for a, c in zip(arms, cell[1:], strict=True)) for cell in cells
        ]
        return {
            "label": across.name,
            "values": np.where(known, values, np.nan)[order],
            "levels": levels,
            "series": series[order],
            "series_names": names,
            "grouped": bool(across.levels),
        }

    def group_means(self, module: int, name: str) -> list[Floats]:
        """For each series, the places of its groups and their mean eigengene, in deviations."""
        view = self.trait_values(name)
        if not view["grouped"]:
            return []
        means = pd.Series(self.scores(module)).groupby([view["series"], view["values"]]).mean()
        places, series = (means.index.get_level_values(level) for level in (1, 0))
        return [
            np.array([places, means])[:, series == at] for at in range(len(view["series_names"]))
        ]

    def survival(self, module: int, name: str) -> list[dict[str, Any]]:
        """Kaplan–Meier curves of the samples below and above the median, for a Cox test."""
        model = self.result.plan.models.get(name)
        if not isinstance(model, Survival):
            return []
        time, event = model.time.values[self._profile_columns], model.event[self._profile_columns]
        known, scores = ~np.isnan(time + event), self.scores(module)
        high = scores > np.median(scores[known])
        curves = []
        for side, rows in (("low", known & ~high), ("high", known & high)):
            times, alive = kaplan_meier(time[rows], event[rows] > 0)
            censored = np.flatnonzero(np.isin(times, time[rows & (event == 0)]))
            label = f"{side} (n = {rows.sum()})"
            curves.append({"name": label, "x": times, "y": alive, "censored": censored})
        return curves

    def scores(self, module: int) -> Floats:
        """An eigengene in standard deviations."""
        return self.eigengenes[:, module - 1] * np.sqrt(len(self.samples) - 1)

    def test_text(self, module: int, name: str) -> str:
        """The effect and the p-value."""
        assert self.result.traits is not None
        names = self.traits["trait"]
        row = self.result.traits.iloc[(module - 1) * len(names) + names.index(name)]
        return f"{effect_text(row)}, p = {row['p']:.2g}, FDR = {row['fdr']:.2g}, n = {row['n']}"

    def profile(self, module: int, samples: Ints) -> Floats:
        """The leading hubs in some of the samples, in standard deviations."""
        rows = self.profile_rows[self.hubs[module - 1][:PROFILE_HUBS]]
        values = self._profiles[np.ix_(rows, self._profile_columns[samples])]
        return values * np.sqrt(len(self.samples) - 1)

    @cached_property
    def _hub_edges(self) -> tuple[Ints, Ints, Floats, list[Ints]]:
        """Each edge's ends as ranks in their modules, its correlation, and each module's edges."""
        rank = np.zeros(len(self.labels), int)
        for rows in self.hubs:
            rank[rows] = np.arange(len(rows))
        source, target, correlation = (
            self.result.links[name].to_numpy() for name in ("source", "target", "correlation")
        )
        ring = self.labels * (rank < RING_NODES)
        kept = np.flatnonzero((ring[source] == ring[target]) & (ring[source] > 0))
        kept = kept[backbone(source[kept], target[kept], 3)]
        source, target = source[kept], target[kept]
        groups = members(self.labels[source], len(self.hubs))
        return rank[source], rank[target], correlation[kept], groups

    def network(self, module: int) -> dict[str, Any]:
        """A module's hubs around a ring, each with its strongest edges to the others, by rank."""
        profiles = self._profiles[self.profile_rows[self.hubs[module - 1][:RING_NODES]]]
        source, target, correlation, groups = self._hub_edges
        edges = groups[module - 1]
        return {
            "ring": ring_order(np.abs(profiles @ profiles.T)),
            "source": source[edges],
            "target": target[edges],
            "correlation": correlation[edges],
        }
