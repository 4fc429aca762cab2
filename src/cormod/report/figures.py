"""The numbers behind each plot. The page and the Matplotlib functions only draw them."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cormod.analysis.edges import backbone
from cormod.analysis.eigengenes import by_membership
from cormod.analysis.titles import term_of
from cormod.analysis.traits.survival import Survival, kaplan_meier
from cormod.core.arrays import Floats, Ints, distinct_rows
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
DOT_MODULES, MOST_SERIES = 15, 4
MAP_LINK, RING_LINK = 0.7, 0.2


class Figures:
    """What the plots of one result share. Modules are counted from 1, as in the tables."""

    def __init__(self, result: ResultData) -> None:
        self.result = result
        self.labels = result.modules["module"].to_numpy()
        self.membership = result.modules["membership"].to_numpy()
        self.names = result.names.to_numpy()
        self.hubs = by_membership(self.labels, self.membership)
        self.samples = result.eigengenes["sample"].to_numpy()
        self.eigengenes = result.eigengenes.iloc[:, 1:].to_numpy()
        self._profiles = result.profiles.to_numpy()
        self.profile_rows = result.profiles.index.get_indexer(result.modules["feature"])
        given = "embedding1" in result.sample_checks
        self.places = ("embedding1", "embedding2") if given else ("pc1", "pc2")
        """The columns of the sample checks that lay the samples out."""

    @cached_property
    def _profile_columns(self) -> Ints:
        return self.result.sample_order.get_indexer(self.samples)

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

    def heat_map(self, most: int = HEAT_TRAITS, columns: Ints | None = None) -> dict[str, Ints]:
        """The rows and columns of `traits` with the smallest p-values; alike rows together."""
        p = self.traits["p"]
        among = p if columns is None else p[:, columns]
        rows = np.argsort(among.min(axis=1), kind="stable")[:HEAT_MODULES]
        if columns is None:
            columns = np.sort(np.argsort(p.min(axis=0), kind="stable")[:most])
        return {"rows": self.tree(rows)[0], "columns": columns}

    def tree(self, rows: Ints) -> tuple[Ints, Floats]:
        """Some modules in the order of their dendrogram, and its line: correlations and places."""
        from scipy.cluster.hierarchy import average, leaves_list

        if len(rows) < 2:
            return rows, np.empty((2, 0))
        values = self.eigengenes[:, rows]
        joins = average((1 - values.T @ values)[np.triu_indices(len(rows), 1)].clip(0))
        order = leaves_list(joins)
        nodes, line = [(1.0, float(place)) for place in np.argsort(order)], []
        for first, second, distance, _ in joins:
            a, b, r = nodes[int(first)], nodes[int(second)], 1 - distance
            line += [a, (r, a[1]), (r, b[1]), b, (np.nan, np.nan)]
            nodes.append((r, (a[1] + b[1]) / 2))
        return rows[order], np.array(line).T

    def title(self, module: int) -> str:
        """Its number and name, or else its hubs."""
        row = self.result.module_summary.iloc[module - 1]
        hubs = ", ".join(pd.unique(self.names[self.hubs[module - 1][:10]])[:2])
        return f"{self.result.prefix}{module} {row.get('name') or f'({hubs})'}"

    def trait_label(self, column: int) -> str:
        """With what a positive effect means."""
        name, sides = self.traits["trait"][column], self.traits["contrast"][column]
        return f"{name[:36]}\n({sides})" if 0 < len(sides) <= 40 else name[:36]

    def dots(self, rows: Ints | None, each: int) -> pd.DataFrame:
        """The enriched pairs among some modules and the clearest distinct sets of each."""
        table, summary = self.result.enrichment, self.result.module_summary
        assert table is not None
        table = table[(table["fdr"] <= FDR) & (table["sign"] == "both")]
        names = summary.get("name", summary["hubs"].str[:0]).to_numpy()
        if rows is None:
            named = np.flatnonzero(names != "")
            rows = (named if len(named) else table["module"].unique() - 1)[:DOT_MODULES]
        table, sets = table[table["module"].isin(rows + 1)], list[str]()
        for row in rows:
            own = table[table["module"] == row + 1]
            # Its name first, and the markers of cell types last.
            order = 1.0 * own["set"].str.contains("(cell type, ", regex=False)
            own = own.iloc[
                np.argsort(order - 2 * (own["set"].map(term_of) == names[row]), kind="stable")
            ]
            taken: list[set[str]] = []
            for name, genes in zip(own["set"][:50], own["features"].str.split(", "), strict=False):
                if len(taken) < each and all(
                    2 * len(t.intersection(genes)) < len(genes) for t in taken
                ):
                    taken.append(set(genes))
                    sets += [name] * (
                        term_of(name).lower() not in (term_of(s).lower() for s in sets)
                    )
        table = table[table["set"].isin(sets)]
        kinds = {
            "module": pd.CategoricalDtype(pd.unique(rows + 1)),
            "set": pd.CategoricalDtype(sets),
        }
        return table.astype(kinds)

    def column(self, name: str) -> tuple[Floats, tuple[str, ...]]:
        """A column of the sheet as numbers, or as positions among its levels."""
        trait = self.result.plan.traits[name]
        return trait.values[self._profile_columns], trait.levels

    def conditions(self, name: str) -> dict[str, tuple[Floats, tuple[str, ...]]]:
        """The columns of a term, then the other factors of its model."""
        model = self.result.plan.models.get(name)
        traits = [*model[1], *model[0].traits] if isinstance(model, tuple) else []
        return {t.name: (t.values[self._profile_columns], t.levels) for t in traits}

    def trait_values(self, name: str) -> dict[str, Any]:
        """Where the samples stand in a term's plot: their place across, and their series."""
        model, order = self.result.plan.models.get(name), self._profile_columns
        if isinstance(model, tuple):
            across = max(model[1], key=lambda t: (t.role is Role.TIME, not t.levels, len(t.levels)))
            # The other factors explain the scatter that the test allows for, if they are few.
            others = [
                t for t in model[0].traits if t is not across and t.role is not Role.TECHNICAL
            ]
            few = np.prod([len(t.levels) or np.inf for t in others]) <= MOST_SERIES
            beside = others if few or across.role is Role.TIME else list(model[1])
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
        cells, series = distinct_rows(np.nan_to_num(codes))
        cells = cells.astype(int)
        names = [
            ", ".join(a.levels[c] for a, c in zip(arms, cell[1:], strict=True)) for cell in cells
        ]
        values = np.where(known, values, np.nan)[order]
        return {
            "label": across.name,
            "values": values,
            "places": values + (np.arange(len(values)) * 0.618 % 1 - 0.5) * 0.3 * bool(levels),
            "levels": levels,
            "series": series[order],
            "series_names": names,
            "series_label": ", ".join(arm.name for arm in arms),
            "grouped": bool(across.levels),
        }

    def group_means(self, view: dict[str, Any]) -> list[dict[str, Any]]:
        """For each series of a term's plot, its groups' places, and modules × their means."""
        if not view["grouped"]:
            return []
        means = pd.DataFrame(self.eigengenes).groupby([view["series"], view["values"]]).mean()
        means = means.astype(float) * np.sqrt(len(self.samples) - 1)
        series, places = (means.index.get_level_values(level).to_numpy() for level in (0, 1))
        return [
            {"x": places[series == at], "y": means.to_numpy()[series == at].T}
            for at in range(len(view["series_names"]))
        ]

    @cached_property
    def grouping(self) -> str | None:
        """The tested column of groups that the modules tell apart best, as cell types."""
        traits, tests = self.result.plan.traits, self.traits
        names = [name for name in tests.get("trait", ()) if name in traits and traits[name].levels]
        return max(names, key=lambda n: np.nansum(self.level_means(n, 0)[1] ** 2), default=None)

    def level_means(self, name: str, most: int) -> tuple[Ints, Floats]:
        """The modules that differ most, by where they peak; and all modules × levels, in SD."""
        codes, levels = self.column(name)
        means = pd.DataFrame(self.eigengenes).groupby(codes).mean().reindex(range(len(levels)))
        means = means.to_numpy(float).T * np.sqrt(len(codes) - 1)
        rows = np.argsort(-np.nanmax(np.abs(means), axis=1), kind="stable")[:most]
        return rows[np.argsort(np.nanargmax(means[rows], axis=1), kind="stable")], means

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

    def is_partial(self, name: str) -> bool:
        """Whether its effect allows for other terms."""
        model = self.result.plan.models.get(name)
        return isinstance(model, tuple) and len(model[0].traits) > 1

    def test_text(self, module: int, name: str) -> str:
        """The effect and the p-value."""
        assert self.result.traits is not None
        names = self.traits["trait"]
        row = self.result.traits.iloc[(module - 1) * len(names) + names.index(name)]
        partial = "partial " * (self.is_partial(name) and not row["test"].startswith("cox"))
        p = f"= {row['p']:.2g}" if row["p"] > 1e-300 else "< 1e-300"
        return f"{partial}{effect_text(row).partition(' for ')[0]}, p {p}"

    def profile(self, module: int, samples: Ints) -> Floats:
        """The leading hubs in some of the samples, in standard deviations."""
        rows = self.profile_rows[self.hubs[module - 1][:PROFILE_HUBS]]
        values = self._profiles[np.ix_(rows, self._profile_columns[samples])]
        return values * np.sqrt(len(self.samples) - 1)

    def network(self, module: int) -> dict[str, Any]:
        """A module's hubs around a ring, each with its strongest correlations to the others."""
        profiles = self._profiles[self.profile_rows[self.hubs[module - 1][:RING_NODES]]]
        correlation = profiles @ profiles.T
        least = 0 if self.result.single_cells else RING_LINK  # Noise weakens them all.
        source, target = np.nonzero(np.triu(np.abs(correlation) >= least, 1))
        order = np.argsort(-np.abs(correlation[source, target]), kind="stable")
        shown = order[backbone(source[order], target[order], 3)]
        return {
            "ring": ring_order(np.abs(correlation)),
            "source": source[shown],
            "target": target[shown],
            "correlation": correlation[source[shown], target[shown]],
        }
