"""Linear models with type II tests, between subjects and within them."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from cormod.analysis.traits.columns import Trait, Untestable
from cormod.core.arrays import Floats, Ints, distinct_rows
from cormod.prepare.design import Design
from cormod.prepare.surrogates import block_means

Term = tuple[Trait, ...]


class Association(NamedTuple):
    """A term against each of several profiles."""

    test: str
    contrast: str
    """What a positive effect means, if the term has two sides."""
    n: Floats
    effect: Floats
    """A partial correlation; with several degrees of freedom its like, eta, which has no sign."""
    statistic: Floats
    df_term: int
    df_error: Floats
    p: Floats
    hazard: Floats | None = None
    """For a Cox test: 3 × profiles, the hazard ratio and its 95% limits."""
    levels: tuple[tuple[str, Floats, Floats, Floats], ...] = ()
    """Each level against the others: its name, effect, difference in standard deviations, and p."""


def name_of(term: Term) -> str:
    return ":".join(trait.name for trait in term)


@dataclass(frozen=True, eq=False)
class Model:
    terms: tuple[Term, ...]
    covariates: tuple[Trait, ...]
    """Those that were adjusted away. They still cost their degrees of freedom."""
    design: Design
    """Its blocks are the subjects."""
    text: str

    @cached_property
    def traits(self) -> list[Trait]:
        return list(dict.fromkeys([*(t for term in self.terms for t in term), *self.covariates]))

    @cached_property
    def rows(self) -> Ints:
        """The samples in which everything is known."""
        return np.flatnonzero(reduce(np.logical_and, (trait.known for trait in self.traits)))

    def test(self, term: Term, profiles: Floats, brief: bool = False) -> Association:
        """Test a term, given all that do not contain it, in samples × profiles.

        `brief` spares the p-values and the levels, where only the effects are wanted.
        """
        if len(self.rows) < 3:
            raise Untestable("too few samples in which all of the model is known")
        units = _units(self, term)
        y = units.reduce(units.levelled(profiles[self.rows]))
        others = [t for t in units.terms if not set(term) <= set(t)]
        base = basis(
            units.matrix([*others, *((c,) for c in self.covariates if c not in units.inner)])
        )
        own = units.matrix([term])
        rest = own - base @ (base.T @ own)
        added = basis(rest)
        if not added.shape[1]:
            raise Untestable(self._confounder(units, term))
        whole = np.hstack([base, added])
        if larger := [t for t in units.terms if set(term) < set(t)]:
            whole = basis(np.hstack([whole, units.matrix(larger)]))
        lost = units.lost + whole.shape[1]
        if len(y) <= lost:
            raise Untestable("too few subjects" if units.kind == "group means" else "no replicates")

        residuals = y - whole @ (whole.T @ y)
        # What is left of a constant is rounding error, which must not correlate.
        error = np.einsum("ij,ij->j", residuals, residuals) + 1e-12
        n, kind = np.full(y.shape[1], float(len(y))), units.kind
        if self.design.time_series and kind != "group means":
            series = Design(units.blocks, time_series=True)
            n = np.min([series.effective_samples(residuals, x) for x in added.T], axis=0)
            n, kind = (
                np.maximum(n.round(), lost + 1),
                ", ".join(filter(None, [kind, "effective n"])),
            )
        along, terms = added.T @ y, added.shape[1]
        ratio = np.einsum("ij,ij->j", along, along) / error
        effect = np.sqrt(ratio / (1 + ratio))
        if terms == 1:  # Its last column is that of the last levels.
            telling = np.flatnonzero(np.abs(added[:, 0] @ own) > 1e-8)[-1]
            effect *= np.sign(along[0] * (added[:, 0] @ own[:, telling]))
        present = [units.levels(trait) for trait in term]
        test = "anova" if terms > 1 else "t-test" if any(present) else "correlation"
        sides = [f"{each[-1]} vs {each[0]}" for each in present if each]
        levels = ()
        if len(term) == 1 and present[0] and not brief:
            levels = _each_level(present[0], rest / units.lengths(term), y, error, n - lost, units)
        return Association(
            ", ".join(filter(None, [test, kind])),
            " × ".join(sides) * (terms == 1 and all(len(each) in (0, 2) for each in present)),
            n,
            effect,
            ratio * (n - lost) / terms,
            terms,
            n - lost,
            n * np.nan if brief else _tail(ratio, terms, n - lost),
            levels=levels,
        )

    def _confounder(self, units: "_Units", term: Term) -> str:
        own = units.matrix([term])
        for other in [*((c,) for c in self.covariates), *units.terms]:
            span = basis(units.matrix([other]))
            if not set(term) <= set(other) and not basis(own - span @ (span.T @ own)).size:
                if not basis(own).size:
                    break
                adjusted = ", which was adjusted away" * (other[0] in self.covariates)
                return f"confounded with {name_of(other)}{adjusted}"
        return "confounded with the rest of the model"


@dataclass(frozen=True, eq=False)
class _Units:
    """The stratum in which a term is tested: samples, subjects, or differences within subjects."""

    model: Model
    kind: str
    terms: list[Term]
    means: Ints | None
    """For each sample, the unit that it is averaged into."""
    blocks: Ints
    """For each unit, the subject within which it is centred."""
    inner: tuple[Trait, ...] = ()
    """For subjects' means: what varies within subjects, and has its effect taken out there."""

    @property
    def lost(self) -> int:
        return int(self.blocks.max()) + 1

    def levelled(self, values: Floats) -> Floats:
        """As if no subject had missed a visit, and all had the same mix of cell types."""
        if not self.inner or self.means is None:
            return values
        columns = np.hstack(
            [columns_of((t,), self.model.rows) * self.lengths((t,)) for t in self.inner]
        )
        within = columns - block_means(columns, self.means)[self.means]
        effects = np.linalg.pinv(within.T @ within, 1e-10, hermitian=True) @ (within.T @ values)
        return values - columns @ effects

    def reduce(self, values: Floats) -> Floats:
        values = values if self.means is None else block_means(values, self.means)
        if self.blocks.any():
            return values - block_means(values, self.blocks)[self.blocks]
        return values - values.mean(axis=0, dtype=float)

    def lengths(self, term: Term) -> Floats:
        return 1 / np.maximum(np.linalg.norm(columns_of(term, self.model.rows), axis=0), 1e-300)

    def matrix(self, terms: list[Term]) -> Floats:
        """The terms' columns, each of length 1 before it was reduced."""
        parts = [self.reduce(columns_of(t, self.model.rows) * self.lengths(t)) for t in terms]
        return np.hstack([np.empty((len(self.blocks), 0)), *parts])

    def levels(self, trait: Trait) -> list[str]:
        present = np.unique(trait.values[self.model.rows]) if trait.levels else ()
        return [trait.levels[int(code)] for code in present]


def _units(model: Model, term: Term) -> _Units:
    rows, terms = model.rows, list(model.terms)
    design = model.design.take(rows) if model.design.grouped else model.design
    if not design.grouped:
        return _Units(model, "", terms, None, np.zeros(len(rows), int))
    subjects = design.blocks
    within = {t for t in model.traits if _between_share(columns_of((t,), rows), subjects) < 0.5}
    if within.isdisjoint(term):
        terms, whole = list(filter(within.isdisjoint, terms)), np.zeros(design.block_count, int)
        inner = tuple(trait for trait in model.traits if trait in within)
        return _Units(model, "group means", terms, subjects, whole, inner)
    if design.time_series or not all(trait.levels for trait in within.difference(model.covariates)):
        return _Units(model, "within groups", terms, None, subjects)
    # A subject's samples of one condition count once, however many they are.
    tested = [trait for trait in model.traits if trait in within and trait not in model.covariates]
    cells = np.column_stack([subjects, *(trait.values[rows] for trait in tested)])
    cells, means = distinct_rows(cells)
    return _Units(model, "within groups", terms, means, cells[:, 0].astype(int))


def columns_of(term: Term, rows: Ints) -> Floats:
    """Every product of the traits' columns. A lone number is centred, since it may be huge."""
    parts = [trait.matrix(trait.values[rows]) for trait in term]
    if len(term) == 1 and not term[0].levels:
        return parts[0] - parts[0].mean(axis=0)
    return reduce(lambda a, b: (a[:, :, None] * b[:, None]).reshape(len(rows), -1), parts)


def basis(matrix: Floats) -> Floats:
    """Orthonormal columns with the same span, for columns that are at most of length 1."""
    if matrix.shape[1] <= 1:
        length = np.linalg.norm(matrix)
        return matrix / length if length > 1e-9 else matrix[:, :0]
    vectors, lengths, _ = np.linalg.svd(matrix, full_matrices=False)
    return vectors[:, lengths > 1e-9]


def _between_share(columns: Floats, blocks: Ints) -> float:
    between = block_means(columns, blocks)[blocks].var(axis=0).sum()
    return float(between / max(columns.var(axis=0).sum(), 1e-300))


def _each_level(
    names: list[str], indicators: Floats, y: Floats, error: Floats, freedom: Floats, units: _Units
) -> tuple:
    """Each level's mean less the mean of the other levels' means, where that can be estimated."""
    count = len(names)
    contrasts = (count * np.eye(count) - 1) / (count - 1)
    weights = contrasts @ np.linalg.pinv(indicators, rcond=1e-9)
    estimable = np.abs(weights @ indicators - contrasts).max(axis=1) < 1e-6
    differences = weights @ y
    ratio = differences**2 / np.square(weights).sum(axis=1, keepdims=True).clip(1e-300) / error
    effects, p = np.sign(differences) * np.sqrt(ratio / (1 + ratio)), _tail(ratio, 1, freedom)
    differences *= np.sqrt(len(units.model.design.blocks) - 1)  # The profiles have length 1.
    return tuple((names[i], effects[i], differences[i], p[i]) for i in np.flatnonzero(estimable))


def _tail(ratio: Floats, terms: int, freedom: Floats) -> Floats:
    """The F test, from the ratio of the sums of squares."""
    from scipy.special import betainc

    return betainc(freedom / 2, terms / 2, 1 / (1 + ratio))
