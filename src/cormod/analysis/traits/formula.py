"""The terms of --test. Nothing in a formula is run as code, since a saved result holds it too."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from cormod.analysis.traits.columns import Trait
from cormod.analysis.traits.linear import Term
from cormod.core.errors import InputError

_CALL = re.compile(r"(C|factor|log|log2|log10|poly)\(\s*`?(.+?)`?\s*(?:,\s*([1-9]))?\)")
_FORMS = (
    "Write columns with +, * and :, as in 'iron * nitrate + batch'; C(x), log(x) and poly(x, 2) "
    "work too. Put backticks around a name with spaces, and give subjects with --group."
)


def parse(formula: str) -> list[list[str]]:
    """Each term's factors, as they were written."""
    from formulaic import Formula, SimpleFormula
    from formulaic.errors import FormulaicError

    try:
        parsed = Formula(formula)
    except (FormulaicError, SyntaxError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise InputError(f"--test {formula!r} cannot be read ({cause}). {_FORMS}") from None
    if isinstance(parsed, SimpleFormula):
        terms = [[factor.expr for factor in term.factors] for term in parsed if term.degree]
        if terms:
            return terms
    raise InputError(f"--test takes the right side of a formula, not {formula!r}. {_FORMS}")


def terms_of(formula: str, column: Callable[[str], Trait], names: set[str]) -> tuple[Term, ...]:
    @cache
    def trait(text: str) -> Trait:
        if text in names or "(" not in text:
            return column(text)
        if not (call := _CALL.fullmatch(text)):
            raise InputError(f"--test cannot compute {text}. {_FORMS}")
        function, inner = call[1], column(call[2])
        if function in ("C", "factor"):
            return inner.as_factor()
        if inner.levels or (function != "poly" and np.nanmin(inner.values) <= 0):
            raise InputError(f"{text} in --test needs {'positive ' * (function != 'poly')}numbers.")
        if function == "poly":
            return replace(inner, degree=int(call[3] or 1))
        return Trait(inner.name, np.log(inner.values))

    terms = tuple(tuple(map(trait, term)) for term in parse(formula))
    used = {each.name: each for term in terms for each in term}
    if twice := [each.name for term in terms for each in term if used[each.name] is not each]:
        raise InputError(
            f"--test has {twice[0]} in two forms. Use one, such as poly({twice[0]}, 2)."
        )
    return terms
