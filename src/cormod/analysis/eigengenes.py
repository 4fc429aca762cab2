"""Eigengenes and membership, as WGCNA defines them."""

from typing import NamedTuple

import numpy as np

from cormod.core.arrays import Floats, Ints
from cormod.prepare.residuals import CellTable


class Eigengenes(NamedTuple):
    values: Floats
    """Samples × modules, each column centred and of unit length."""
    membership: Floats
    """Each feature's correlation with its module's eigengene (kME); 0 in module 0."""
    variance_explained: Floats
    weights: Floats | None = None
    """For single cells: each feature's weight in its module's score."""
    memberships: Floats | None = None
    """For single cells: features × modules."""

    @property
    def signs(self) -> Ints:
        return np.sign(self.membership).astype(int)


def members(labels: Ints, count: int = 0) -> list[Ints]:
    """The positions of each module's features, from module 1 to at least `count`."""
    ends = np.cumsum(np.bincount(labels, minlength=count + 1))
    order: Ints = np.argsort(labels, kind="stable")
    return np.split(order, ends[:-1])[1:]


def eigengene(profiles: Floats) -> Floats:
    """The first principal component of standardised rows, pointing along their mean."""
    rows = profiles.astype(np.float64)
    if len(rows) < rows.shape[1]:
        vector = np.linalg.eigh(rows @ rows.T)[1][:, -1] @ rows
        vector /= np.linalg.norm(vector)
    else:
        vector = np.linalg.eigh(rows.T @ rows)[1][:, -1]
    loadings = rows @ vector
    # Where the members cancel, rounding would choose the direction; the first member does.
    direction = loadings.sum() if abs(loadings.sum()) > 1e-5 else loadings[0]
    return -vector if direction < 0 else vector


def eigengenes(profiles: Floats, labels: Ints) -> Eigengenes:
    """Summarise each module of a features × samples matrix of standardised rows."""
    groups = members(labels)
    values, explained = np.empty((len(groups), profiles.shape[1])), np.empty(len(groups))
    membership = np.zeros(len(labels))
    for module, rows in enumerate(groups):
        block = profiles[rows]
        values[module] = eigengene(block)
        membership[rows] = (block @ values[module]).clip(-1, 1)
        explained[module] = np.mean(membership[rows] ** 2)
    return Eigengenes(values.T, membership, explained)


def cell_scores(values: Floats, table: CellTable, levels: list[Ints]) -> list[Eigengenes]:
    """Each level's modules as weighted sums of their members' residuals, in one pass for all.

    The weights are those of the first principal component of the prepared `values`.
    """
    groups = [members(labels) for labels in levels]
    weights = np.zeros((values.shape[1], sum(map(len, groups))))
    for column, rows in enumerate(rows for each in groups for rows in each):
        weights[rows, column] = eigengene(values[:, rows].T) @ values[:, rows]
    products, scores = table.product(weights, scores=True)
    lengths = np.sqrt(np.einsum("ij,ij->j", weights, products))
    scores /= lengths.astype(np.float32)
    # To a thousandth of their spread, which halves the largest file of a result.
    scores.round(3 + int(np.ceil(np.log10(len(scores)) / 2)), out=scores)
    found, ends = [], np.cumsum([0, *map(len, groups)])
    for labels, span in zip(levels, map(slice, ends[:-1], ends[1:]), strict=True):
        every = (products[:, span] / lengths[span]).clip(-1, 1).astype(np.float32)
        own = np.c_[np.zeros(len(labels)), every][np.arange(len(labels)), labels]
        explained = np.bincount(labels, own**2)[1:] / np.bincount(labels)[1:]
        weight = (weights[:, span] / lengths[span]).sum(axis=1)
        found.append(Eigengenes(scores[:, span], own, explained, weight, every))
    return found


def by_membership(labels: Ints, membership: Floats) -> list[Ints]:
    """The positions of each module's features, hubs first."""
    order = np.argsort(-np.abs(membership), kind="stable")
    return [order[rows] for rows in members(labels[order])]
