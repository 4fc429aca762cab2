"""Which tests a sample sheet calls for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from cormod.analysis.traits import formula
from cormod.analysis.traits.columns import Trait, Untestable, is_id
from cormod.analysis.traits.linear import Association, Model, Term, name_of
from cormod.analysis.traits.survival import Survival, events, is_censored, named_pairs
from cormod.core.arrays import Floats, Ints, distinct_rows
from cormod.core.errors import InputError
from cormod.prepare.covariates import Kind, named_column
from cormod.prepare.design import Design
from cormod.prepare.roles import Role

_MOST_FACTORS, _MOST_CROSSED = 12, 5  # A sheet with more factors is no designed experiment.
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")  # As the levels of a column of dates are spelled.


class Plan:
    """The models for one study. `options` has `group`, `adjust`, `test` and `survival`."""

    def __init__(
        self,
        sheet: pd.DataFrame,
        design: Design,
        options: Mapping[str, Any],
        orders: Mapping[str, Sequence[str]],
    ) -> None:
        self.sheet, self.design, self.group = sheet, design, options.get("group")
        self.traits = {
            str(name): Trait.of(column, orders.get(str(name), ())) for name, column in sheet.items()
        }
        self.models: dict[str, tuple[Model, Term] | Survival] = {}
        """By the name of the trait or term, in the order of the tables."""
        self.skipped: dict[str, str] = {}
        """Why each of the other columns is not tested."""
        adjusted = [name for name in options.get("adjust", ()) if name in self.traits]
        self.covariates = tuple(map(self._covariate, adjusted))
        self.skipped |= dict.fromkeys(adjusted, "adjusted away")
        terms: tuple[Term, ...] = ()
        if text := options.get("test"):
            terms = formula.terms_of(text, lambda name: self._named(name, "--test"), {*self.traits})
            terms = tuple(term for term in terms if name_of(term) not in adjusted)
        self._add_survival(options.get("survival"), terms, text)
        if text:
            model = self._model(terms, text)
            self.models |= {name_of(term): (model, term) for term in terms}
        else:
            self._add_columns()

    def test(self, name: str, profiles: Floats, brief: bool = False) -> Association:
        """Test samples × profiles, each centred and of length 1. Any column can be asked for."""
        model = self.models.get(name) or self._alone(self.traits[name])
        return (
            model.test(profiles)
            if isinstance(model, Survival)
            else model[0].test(model[1], profiles, brief)
        )

    def text(self, name: str) -> str:
        model = self.models[name]
        return model.text if isinstance(model, Survival) else model[0].text

    def _named(self, name: str, option: str) -> Trait:
        named_column(self.sheet, name, option)
        trait = self.traits[name]
        return trait.as_factor() if _is_nominal(trait) else trait

    def _covariate(self, name: str) -> Trait:
        """As it was adjusted for: unknown values are a level of their own, or the mean."""
        trait = self.traits[name]
        if Kind.of(self.sheet[name]) is Kind.NUMBERS:
            return Trait(name, np.where(trait.known, trait.values, np.nanmean(trait.values)))
        return Trait(name, np.nan_to_num(trait.as_factor().values, nan=-1)).as_factor()

    def _model(self, terms: Sequence[Term], text: str) -> Model:
        """Inferred groups count once only if the model's conditions do not account for them."""
        design, traits = self.design, {trait for term in terms for trait in term}
        if design.inferred and all(trait.levels for trait in traits):
            if design.block_count < 2 * (_cells(list(traits)).max() + 1):
                design = Design.independent(len(design.blocks))
        elif self.group in {trait.name for trait in traits}:
            # Whether the groups themselves differ is judged by the samples within them.
            design = replace(design, blocks=np.arange(len(design.blocks)))
        text = " + ".join([text, *(t.name for t in self.covariates if t.name not in text)])
        return Model(tuple(terms), self.covariates, design, text)

    def _alone(self, trait: Trait) -> tuple[Model, Term]:
        trait.require_testable()
        course = trait.role is Role.TIME and trait.is_numbered
        if course or _is_nominal(trait) or trait.name == self.group:
            trait = trait.as_factor()
        return self._model([(trait,)], trait.name), (trait,)

    def _add_survival(
        self, named: Sequence[str] | None, terms: tuple[Term, ...], text: Any
    ) -> None:
        pairs = [] if text else named_pairs(list(self.traits.values()))
        if named:
            if len(named) != 2:
                raise InputError(
                    "--survival takes two columns, the time and the event: TIME,EVENT."
                )
            time, event = (self._named(name, "--survival") for name in named)
            if time.levels or np.nanmin(time.values) < 0 or events(event) is None:
                raise InputError(
                    f"--survival needs times of 0 or more in {time.name!r}, and in {event.name!r} "
                    "1 for the event and 0 for censoring (or dead and alive, yes and no)."
                )
            pairs = [(time, event), *(p for p in pairs if not {time, event} & set(p))]
        terms += tuple((trait,) for trait in self.covariates)
        for time, event in pairs:
            ends = events(event)
            assert ends is not None
            about = f"Surv({time.name}, {event.name}) ~ "
            about += " + ".join(["eigengene", *map(name_of, terms)])
            self.models[time.name] = Survival(time, ends, terms, self.design, about)
            self.skipped[event.name] = "the event of a survival time"

    def _add_columns(self) -> None:
        traits = list(self._testable())
        factors = [
            t.as_factor() if t.is_numbered else t for t in traits if t.levels or t.is_numbered
        ]
        # What was designed is known for every sample of the sheet, but for a slip.
        listed = max((trait.known.sum() for trait in traits), default=0)
        factors = [f for f in factors if f.name != self.group and f.known.sum() >= listed - 1]
        # An age that repeats only within a subject is a number.
        factors = [f for f in factors if self.traits[f.name].levels or self._spans_subjects(f)]
        factors = factors if len(factors) <= _MOST_FACTORS else []
        interactions: dict[str, tuple[Model, Term]] = {}
        for trait in traits:
            own = next((factor for factor in factors if factor.name == trait.name), None)
            crossed = _crossed_with(own, factors) if own else []
            if own and len(crossed) > 1:
                model = self._model(*_factorial(crossed, self.design))
                self.models[trait.name] = model, (own,)
                for term in model.terms:
                    if len(term) > 1:
                        interactions.setdefault(name_of(term), (model, term))
            else:
                self.models[trait.name] = self._alone(trait)
        self.models |= interactions

    def _spans_subjects(self, factor: Trait) -> bool:
        pairs = distinct_rows(np.c_[factor.values, self.design.blocks][factor.known])[0]
        return bool(np.bincount(pairs[:, 0].astype(int)).min() > 1)

    def _testable(self) -> Iterator[Trait]:
        for name, trait in self.traits.items():
            if name in self.skipped or name in self.models:
                continue
            try:
                if _ISO_DATE.match(next(iter(trait.levels), "")) or (
                    trait.role is Role.DATE and (trait.levels or trait.is_numbered)
                ):
                    raise Untestable("a date")
                if is_id(trait, self.sheet.index):
                    raise Untestable("an id")
                if is_censored(trait):
                    raise Untestable("a censored time; --survival TIME,EVENT tests it")
                trait.require_testable()
                yield trait
            except Untestable as reason:
                self.skipped[name] = str(reason)


def _is_nominal(trait: Trait) -> bool:
    """Batches 1 to 4 are not points on a line."""
    return trait.role in (Role.TECHNICAL, Role.LABEL) and trait.is_numbered


def _cells(factors: list[Trait]) -> Ints:
    """Each sample's combination of levels; −1 if one is unknown."""
    codes = np.column_stack([factor.values for factor in factors])
    cells, known = np.full(len(codes), -1), ~np.isnan(codes).any(axis=1)
    cells[known] = distinct_rows(codes[known])[1]
    return cells


def _crossed_with(factor: Trait, factors: list[Trait]) -> list[Trait]:
    """It and those that make a factorial design with it, in the sheet's order."""
    chosen = [factor]
    # Of two that are nested, the finer says more.
    for other in sorted(factors, key=lambda other: -len(other.levels)):
        if other not in chosen and len(chosen) < _MOST_CROSSED and _cross(_cells(chosen), other):
            chosen.append(other)
    return [each for each in factors if each in chosen]


def _cross(cells: Ints, factor: Trait) -> bool:
    """Whether most combinations occur about equally often, or all in proportion."""
    known = (cells >= 0) & factor.known
    counts = np.zeros((cells.max() + 1, len(factor.levels)))
    np.add.at(counts, (cells[known], factor.values[known].astype(int)), 1)
    if counts.all():
        always = factor.role is Role.TECHNICAL  # An uneven batch is the one that matters most.
        ratio = counts / np.outer(counts.sum(axis=1), counts.sum(axis=0)) * counts.sum()
        return bool(
            always or counts.max() <= 3 * counts.min() or 0.5 < ratio.min() < ratio.max() < 2
        )
    # Such as a start that the arms of a time course share.
    filled = counts[counts > 0]
    enough = len(filled) >= max(0.6 * counts.size, sum(counts.shape) - 1)
    return bool(enough and filled.max() <= 3 * filled.min())


def _factorial(factors: list[Trait], design: Design) -> tuple[list[Term], str]:
    """With all the interactions that replicates allow. Batches and blocks have none."""
    blocks = [factor for factor in factors if factor.role is Role.TECHNICAL]
    crossed = [factor for factor in factors if factor not in blocks]
    order = len(crossed)
    if crossed and len(design.blocks) - (_cells(crossed).max() + 1) < 2:
        order = max(order - 1, 1)
    terms = [term for size in range(1, order + 1) for term in combinations(crossed, size)]
    names = [factor.name for factor in crossed]
    text = " * ".join(names) if order == len(names) else " + ".join(names)
    text = f"({text})^{order}" if 1 < order < len(names) else text
    whole = " + ".join(filter(None, [text, *(block.name for block in blocks)]))
    return [*terms, *((block,) for block in blocks)], whole
