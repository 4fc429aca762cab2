"""From the declared options to a public function's signature, docstring and checks."""

import inspect
import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import cache, wraps
from textwrap import indent
from typing import Any, ForwardRef, Literal, NamedTuple, TypeVar, cast, get_args, get_origin

from cormod.core.caller import answering, flag
from cormod.core.errors import InputError
from cormod.jobs.options import Option, RunByOptions

F = TypeVar("F", bound=Callable[..., Any])
_ENTRY = re.compile(r"^\*\*options\n(    .*\n?)+", re.MULTILINE)


class Keyword(NamedTuple):
    option: Option
    hint: Any

    @property
    def choices(self) -> tuple[Any, ...]:
        hints = (self.hint, *get_args(self.hint))
        literal = next((get_args(hint) for hint in hints if get_origin(hint) is Literal), ())
        return (True, False) if self.hint is bool else literal

    def parse(self, name: str, value: Any) -> Any:
        try:
            if value is None:
                return self.option.default
            if self.choices and value not in self.choices:
                raise ValueError("one of " + ", ".join(map(str, self.choices)))
            return self.option.parse(value)
        except ValueError as wanted:
            raise InputError(f"{flag(name)} takes {wanted}, not {value!r}.") from None

    def describe(self, name: str) -> str:
        """Its entry in a NumPy-style docstring."""
        hint = re.sub(r"[a-z.]+\.(?=[A-Z])", "", inspect.formatannotation(self.hint).strip("'"))
        if self.choices and self.hint is not bool:
            hint = "{" + ", ".join(map(repr, self.choices)) + "}"
        text, default = self.option.help, self.option.default
        usual = "optional" if default in (None, ()) else f"default {default!r}"
        return (
            f"{name} : {hint.removesuffix(' | None')}, {usual}\n    {text[0].upper()}{text[1:]}.\n"
        )


@cache
def declared(kind: type) -> dict[str, Keyword]:
    """The keywords of one of the classes in `options`, section by section."""
    keywords = {}
    for name, annotation in kind.__annotations__.items():
        hint, option = get_args(annotation)
        hint = hint.__forward_arg__ if isinstance(hint, ForwardRef) else hint
        keywords[name] = Keyword(option, hint)
    order = [
        "input",
        "design",
        "preparation",
        "network",
        "selection",
        "test",
        "output",
        "computing",
    ]
    return dict(sorted(keywords.items(), key=lambda item: order.index(item[1].option.section)))


def checked(kind: type, given: Mapping[str, Any], job: str = "cormod") -> Any:
    """Every option of a kind: parsed if it was given, and else at its default."""
    keywords = declared(kind)
    for name in sorted(given.keys() - keywords.keys()):
        if name in declared(RunByOptions):
            raise InputError(f"{job} has no use for {flag(name)}; leave it out.")
        near = "".join(f" Did you mean {n!r}?" for n in get_close_matches(name, keywords, 1))
        raise InputError(f"There is no option {name!r}.{near}")
    return {name: keyword.parse(name, given.get(name)) for name, keyword in keywords.items()}


def changed(kind: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those options of a kind that are not at their defaults."""
    defaults = {name: keyword.option.default for name, keyword in declared(kind).items()}
    return {
        name: options[name]
        for name, default in defaults.items()
        if options[name] is not None and (default is None or options[name] != default)
    }


def options_of(function: Callable[..., Any]) -> type:
    return cast(type, get_args(function.__annotations__["options"])[0])


def signature(function: Callable[..., Any]) -> inspect.Signature:
    """The function's signature, with each of its `**options` as a keyword."""
    own = inspect.signature(function)
    keywords = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=each.option.default, annotation=each.hint
        )
        for name, each in declared(options_of(function)).items()
    ]
    return own.replace(parameters=[*list(own.parameters.values())[:-1], *keywords])


def documented(docstring: str | None, kind: type) -> str:
    """The docstring, with an entry for each keyword in place of that of `**options`."""
    entries = "".join(keyword.describe(name) for name, keyword in declared(kind).items())
    return indent(_ENTRY.sub(lambda _: entries, inspect.cleandoc(docstring or "")), "    ").lstrip()


def choices() -> dict[str, tuple[Any, ...]]:
    """Every keyword that a message may name, with the values that it can take."""
    known = {name: keyword.choices for name, keyword in declared(RunByOptions).items()}
    return known | {"sizes": ()}


def in_python() -> Any:
    """A block whose errors and warnings name keywords, two frames below the user's own."""
    return answering(choices())


def public(function: F) -> F:
    """Make `**options` explicit. The function receives every one of them, checked."""
    kind, own = options_of(function), inspect.signature(function).parameters.keys() - {"options"}

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        named = {name: keywords.pop(name) for name in own & keywords.keys()}
        with in_python():
            return function(*arguments, **named, **checked(kind, keywords, function.__name__))

    vars(call)["__signature__"] = signature(function)
    call.__doc__ = documented(function.__doc__, kind)
    return cast(F, call)
