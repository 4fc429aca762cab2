"""The data of a result, and what can be read off them."""

import re
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from cormod.analysis.naming import display_names
from cormod.analysis.traits import Plan, associations
from cormod.analysis.traits.columns import Untestable
from cormod.core.arrays import Floats, Ints
from cormod.core.errors import InputError
from cormod.core.fdr import false_discovery_rate
from cormod.core.record import counted
from cormod.prepare import Design
from cormod.prepare.fitted import Preparation
from cormod.prepare.residuals import Residuals
from cormod.results import describe, export, storage
from cormod.results.tsv import write_table
from cormod.tables.cells import spell
from cormod.tables.ids import distinct, listed, repeats


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ResultData:
    """All of a result but its report. The tables are as in the saved folder."""

    summary: dict[str, Any]
    """The options, the counts, the verdict, and what was done to the data."""
    modules: pd.DataFrame
    """One row for every input feature, in the input's order."""
    module_summary: pd.DataFrame
    """One row per module."""
    eigengenes: pd.DataFrame
    """`sample`, then a column per module."""
    selection: pd.DataFrame
    """One row per candidate network."""
    sample_checks: pd.DataFrame
    links: pd.DataFrame
    """`edges`, with each end as its row in `modules`."""
    profiles: pd.DataFrame
    """The analysed features × samples, each row centred and of unit length.

    For single cells, the columns are mixtures of principal components, and the rows are shorter.
    """
    sheet: pd.DataFrame | None = None
    traits: pd.DataFrame | None = None
    contrasts: pd.DataFrame | None = None
    enrichment: pd.DataFrame | None = None
    normalized: pd.DataFrame | None = None
    kme: pd.DataFrame | None = None
    """For single cells, what `memberships` gives, since the profiles cannot."""
    fitted: Preparation | Residuals | None = None
    """What prepares new samples; None in a result of format 1."""
    supermodules: Self | None = None
    """The main patterns, as a result of their own; None unless the method has that level."""
    inputs: tuple[Path, ...] = ()
    """The files that it was made from, which saving it must not replace."""

    @classmethod
    def of(cls, parts: dict[str, Any]) -> Self:
        """From its attributes, among which are those of its supermodules."""
        if broad := parts.get("supermodules"):
            parts = parts | {"supermodules": cls(**broad)}
        return cls(**parts)

    @property
    def prefix(self) -> str:
        """What stands before a module's number in text and plots: M, or S for a supermodule."""
        return describe.PREFIXES[self.summary["level"]]

    @property
    def single_cells(self) -> bool:
        """Whether the samples were analysed as single cells."""
        return bool(self.summary.get("single_cells"))

    @property
    def sample_order(self) -> pd.Index:
        """The samples in the order in which they were analysed."""
        return pd.Index(self.eigengenes["sample"]) if self.single_cells else self.profiles.columns

    @cached_property
    def edges(self) -> pd.DataFrame:
        """`source`, `target`, `weight` and the signed, undamped `correlation`; strongest first."""
        ids = self.modules["feature"].to_numpy()
        return self.links.assign(**{end: ids[self.links[end]] for end in storage.ENDS})

    @property
    def labels(self) -> pd.Series:
        """Each feature's module, by id; 0 is none."""
        return self.modules.set_index("feature")["module"]

    @property
    def names(self) -> pd.Series:
        """Each feature's symbol where the input has one, else its id."""
        return display_names(self.modules["feature"], self.modules[self.summary["annotations"]])

    @cached_property
    def design(self) -> Design:
        """How the samples depend on each other, in `sample_order`."""
        blocks = self.sample_checks.set_index("sample")["block"].loc[self.sample_order].to_numpy()
        return Design(blocks, self.summary["options"]["time_series"], self.summary["design"])

    @cached_property
    def plan(self) -> Plan:
        """The models behind `traits`, for the samples in `sample_order`."""
        sheet = self.eigengenes[["sample"]] if self.sheet is None else self.sheet
        sheet = sheet.set_index("sample").loc[self.sample_order]
        return Plan(sheet, self.design, self.summary["options"], self.summary["levels"])

    def number(self, module: int | str) -> int:
        """A module's number.

        Parameters
        ----------
        module : int or str
            Such as 46 or "M46".

        Returns
        -------
        int
            From 1.

        Examples
        --------
        >>> result.number("M2")
        2
        """
        count, named = (
            self.summary["n_modules"],
            re.fullmatch(f"[M{self.prefix}]?([0-9]+)", str(module).upper()),
        )
        if not (named and isinstance(module, Integral | str) and 1 <= int(named[1]) <= count):
            raise InputError(
                f"There is no module {module!r}: this result has "
                f"{counted(count, self.summary['level'])}. "
                "Give a module's number, such as 1 or 'M1'."
            )
        return int(named[1])

    def members(self, module: int | str) -> pd.DataFrame:
        """One module's features.

        Parameters
        ----------
        module : int or str
            Such as 46 or "M46".

        Returns
        -------
        pandas.DataFrame
            Its rows of `modules`, hubs first.

        Examples
        --------
        >>> len(result.members("M1"))
        60
        """
        rows = self.modules[self.modules["module"] == self.number(module)]
        return rows.sort_values("membership", key=lambda column: -column.abs(), kind="stable")

    def trait(self, name: str) -> pd.Series:
        """A column of the sample sheet.

        Parameters
        ----------
        name : str
            Its heading.

        Returns
        -------
        pandas.Series
            By sample id.

        Examples
        --------
        >>> len(result.trait("weight"))
        100
        """
        if self.sheet is None or name not in self.sheet.columns[1:]:
            known = "none" if self.sheet is None else ", ".join(self.sheet.columns[1:])
            raise InputError(f"There is no trait {name!r}. The traits of this result: {known}.")
        return self.sheet.set_index("sample")[name]

    def feature_associations(self, trait: str) -> pd.Series:
        """Each analysed feature's effect on a trait: WGCNA's gene significance.

        Parameters
        ----------
        trait : str
            A trait or a term, as in `traits`.

        Returns
        -------
        pandas.Series
            The effects, as in `traits`, by feature id.

        Examples
        --------
        >>> result.feature_associations("weight").idxmax()
        'f001'
        """
        if trait not in self.plan.models:
            self.trait(trait)
        try:
            effect = self.plan.test(trait, self._by_sample(), brief=True).effect
        except Untestable as reason:
            raise InputError(f"The trait {trait!r} cannot be tested: {reason}.") from None
        return pd.Series(effect, self.profiles.index, name=trait)

    def feature_traits(self) -> pd.DataFrame:
        """Every analysed feature against every trait, tested as the eigengenes are.

        Returns
        -------
        pandas.DataFrame
            By feature id, with each trait's `effect`, `p` and `fdr` over the features.

        Examples
        --------
        >>> list(result.feature_traits())
        ['weight effect', 'weight p', 'weight fdr']
        """
        columns: dict[str, Any] = {}
        for name, test in associations(self.plan, self._by_sample())[0].items():
            numbers = {"effect": test.effect, "p": test.p, "fdr": false_discovery_rate(test.p)}
            columns |= {f"{name} {what}": values for what, values in numbers.items()}
        return pd.DataFrame(columns, self.profiles.index)

    def memberships(self) -> pd.DataFrame:
        """Every analysed feature's correlation with every eigengene: WGCNA's kME table.

        Returns
        -------
        pandas.DataFrame
            By feature id, with a column for each module.

        Examples
        --------
        >>> result.memberships().shape
        (240, 4)
        """
        if self.kme is not None:
            return self.kme.set_index("feature")
        eigengenes = self.eigengenes.set_index("sample").loc[self.profiles.columns]
        return (self.profiles @ eigengenes.astype(np.float32)).clip(-1, 1)

    def _by_sample(self) -> Floats:
        if self.single_cells:
            raise InputError(
                "A result of single cells holds no values of single genes to test. Use its "
                "`traits` for the modules, or a test of differential expression for the genes."
            )
        return self.profiles.to_numpy().T

    def _write(self, folder: Path) -> None:
        """Write every file but the report into an empty folder."""
        storage.write(vars(self), folder)
        export.write_gmt(self.modules, self.prefix, folder / "modules.gmt")
        if (broad := self.supermodules) is not None:
            export.write_gmt(broad.modules, broad.prefix, folder / storage.BROAD / "modules.gmt")
        if self.summary["options"].get("save_features") and not self.single_cells:
            tables = {"feature_traits": self.feature_traits(), "memberships": self.memberships()}
            if broad is not None:
                tables[f"{storage.BROAD}/memberships"] = broad.memberships()
            for name, table in tables.items():
                if table.shape[1]:
                    write_table(
                        table.rename_axis("feature").reset_index(), folder / f"{name}.tsv.gz"
                    )
        export.write_graphml(self._nodes(), self.links, folder / "network.graphml")

    def to_scipy(self, values: Literal["weight", "correlation"] = "weight") -> Any:
        """The network as a sparse matrix.

        Parameters
        ----------
        values : {"weight", "correlation"}, default "weight"
            The column of `edges` that it holds.

        Returns
        -------
        scipy.sparse.csr_array
            Symmetric, in the order of `modules`.

        Examples
        --------
        >>> result.to_scipy().shape
        (240, 240)
        """
        from scipy.sparse import coo_array

        if values not in ("weight", "correlation"):
            raise InputError(f"The values are 'weight' or 'correlation', not {values!r}.")
        size, links = len(self.modules), self.links
        half = coo_array((links[values], (links["source"], links["target"])), (size, size))
        return (half + half.T).tocsr()

    def to_igraph(self) -> Any:
        """The whole network for igraph, which must be installed.

        Returns
        -------
        igraph.Graph
            With the columns of `modules` and `edges` as attributes.

        Examples
        --------
        >>> result.to_igraph().vcount()
        240
        """
        nodes = self._nodes().rename(columns={"name": "label", "feature": "name"})
        return _extra("igraph").Graph(
            len(nodes),
            self.links[list(storage.ENDS)].to_numpy().tolist(),
            vertex_attrs=nodes.to_dict("list"),
            edge_attrs=self.links[["weight", "correlation"]].to_dict("list"),
        )

    def to_networkx(self) -> Any:
        """The whole network for NetworkX, which must be installed.

        Returns
        -------
        networkx.Graph
            With the columns of `modules` and `edges` as attributes.

        Examples
        --------
        >>> len(result.to_networkx())
        240
        """
        graph = _extra("networkx").from_pandas_edgelist(self.edges, edge_attr=True)
        graph.add_nodes_from(self._nodes().set_index("feature").to_dict("index").items())
        return graph

    def to_anndata(self, adata: Any, key: str = "cormod") -> None:
        """Write into the `var`, `obsm`, `varp` and `uns` of an AnnData, matching by id.

        Single cells also get each module's score in `obs`, as `cormod_M1` and `cormod_S1`, and
        every membership in `varm`.

        Parameters
        ----------
        adata : anndata.AnnData
            It is changed in place. If its names repeat, they must be those that were analysed.
        key : str, default "cormod"
            The prefix of what is written. For supermodules, `_super` is added to it.

        Examples
        --------
        >>> import anndata
        >>> data = anndata.AnnData(table)
        >>> result.to_anndata(data)
        >>> data.obsm["cormod_eigengenes"].shape
        (100, 4)
        """
        features = self._positions(
            adata.var_names, "var_names", self.modules["feature"], "features"
        )
        samples = self._positions(
            adata.obs_names, "obs_names", self.eigengenes["sample"], "samples"
        )
        if (features < 0).all() or (samples < 0).all():
            raise InputError(
                "The AnnData shares no features or no samples with the result. Its var_names must "
                "be the result's features, and its obs_names the result's samples."
            )
        if self.supermodules is not None:
            self.supermodules.to_anndata(adata, key)
        stem, key = key, key + "_super" * (self.summary["level"] == "supermodule")
        for name in ("module", "membership", "sign"):
            adata.var[f"{key}_{name}"] = self.modules[name].to_numpy()[features] * (features >= 0)
        eigengenes = self.eigengenes.drop(columns="sample").reindex(samples)
        adata.obsm[f"{key}_eigengenes"] = eigengenes.set_axis(adata.obs_names)
        if self.single_cells:
            export.into_obs(
                adata, eigengenes * np.sqrt(len(self.eigengenes) - 1), stem, self.prefix
            )
            memberships = self.memberships().reindex(self.modules["feature"]).reset_index(drop=True)
            adata.varm[f"{key}_memberships"] = memberships.reindex(features).set_axis(
                adata.var_names
            )
        if self.summary["level"] == "module":
            matrix = self.to_scipy()
            matrix.resize(np.add(matrix.shape, 1))  # An empty last row, for the features at -1.
            adata.varp[f"{key}_network"] = matrix[features][:, features]
        about = ("version", "seed", "n_modules", "verdict")
        adata.uns[key] = {name: self.summary[name] for name in about}

    def findings(self) -> list[str]:
        """What was found, and how sure it is.

        Returns
        -------
        list of str
            The sentences that a run ends with.

        Examples
        --------
        >>> result.findings()[0][:20]
        'Found 4 supermodules'
        """
        level, broad = self.summary["level"], self.supermodules
        return [
            *(broad.findings() if broad is not None and broad.summary["n_modules"] else ()),
            describe.headline(self.module_summary, self.summary["n_analysed"], level),
            *filter(None, [self.summary["verdict"]]),
            *describe.names(self.module_summary, self.enrichment, level),
            *describe.stability(self.module_summary),
            *describe.traits(self.traits, level),
            *describe.enrichment(self.enrichment, level),
        ]

    def _positions(self, names: pd.Index, axis: str, ids: pd.Series, side: str) -> Ints:
        """Where names are among the ids, or -1. A repeated name is known only by its place."""
        given = list(map(spell, names))
        renamed = distinct(given, side, [])
        as_read = len(given) == self.summary[f"n_{side}"]
        as_read &= renamed[renamed.isin(ids)].tolist() == ids.tolist()
        doubtful = {*repeats(given), *self.summary["repeated_ids"]} & set(given)
        doubtful = {name or "unnamed" for name in doubtful} & set(ids)
        if doubtful and not as_read:
            raise InputError(
                f"{listed(sorted(doubtful))} can stand for several {side}, and these {axis} are "
                f"not those that were analysed. Give the AnnData as it was, or make its {axis} "
                "unique before finding the modules."
            )
        return pd.Index(ids).get_indexer(renamed)

    def _nodes(self) -> pd.DataFrame:
        ours = self.modules.drop(columns=["reason", *self.summary["annotations"]])
        return ours.assign(name=self.names)


def _extra(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise InputError(f"This needs {name}: pip install {name}.") from None
