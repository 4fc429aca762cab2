"""What Python's users see: signatures, docstrings, errors and warnings."""

import doctest
import inspect
import re

import matplotlib
import pytest
from matplotlib import pyplot
from support import planted

import cormod
from cormod.core.caller import as_keywords
from cormod.jobs.compare import Comparison
from cormod.jobs.samples import SampleCurve
from cormod.results.preservation import Preservation

FRAME = planted(30, (10, 8), 5, 0.9)[0]


def methods_of(kind):
    own = (getattr(kind, name) for name in dir(kind) if not name.startswith("_"))
    return [each for each in own if inspect.isfunction(each) and "cormod" in each.__module__]


FUNCTIONS = [
    *filter(inspect.isfunction, (getattr(cormod, name) for name in cormod.__all__)),
    *(getattr(cormod.plots, name) for name in cormod.plots.__all__),
    *filter(inspect.isfunction, vars(cormod.simulate).values()),
    *(
        f
        for kind in (cormod.Result, Comparison, SampleCurve, Preservation)
        for f in methods_of(kind)
    ),
    cormod.ModuleFinder,
    cormod.ModuleFinder.fit,
    cormod.ModuleFinder.transform,
]


@pytest.fixture(scope="module")
def names():
    """What the examples take for granted; docs/python.md says so."""
    table = cormod.simulate.generate("blocks", modules=4, correlation=0.6).table
    result = cormod.find_modules(table, samples=table["f001"].rename("weight"))
    return {"cormod": cormod, "table": table, "result": result}


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__qualname__)
def test_the_docstring_lists_every_parameter_and_its_example_runs(
    function, names, tmp_path, monkeypatch
):
    text = inspect.getdoc(function)
    entries = re.findall(r"^([\w, ]+) : ", text, re.MULTILINE)
    parameters = inspect.signature(function).parameters
    assert parameters.keys() - {"self"} <= set(", ".join(entries).split(", "))
    assert all(each.kind is not each.VAR_KEYWORD for each in parameters.values())
    if inspect.isfunction(function) and function.__annotations__["return"] is not None:
        assert "Returns\n-------" in text
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    example = doctest.DocTestParser().get_doctest(text, dict(names), "example", None, 0)
    outcome = doctest.DocTestRunner().run(example)
    pyplot.close("all")
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cormod.find_modules(FRAME, seed=-1), "^seed= takes a whole number"),
        (lambda: cormod.find_modules(FRAME, select="ebic"), "Use network='glasso'"),
        (lambda: cormod.find_modules(FRAME, adjust="lane"), "^adjust='lane' names a column"),
        (lambda: cormod.find_modules(FRAME, minsize=3), "Did you mean 'min_size'"),
        (lambda: cormod.find_modules(FRAME, select="savings", damping="none"), "^damping= means"),
        (lambda: cormod.preserve("out", FRAME, gene_sets={}), "no use for gene_sets="),
        (lambda: cormod.compare(FRAME, save_normalized=True), "no use for save_normalized="),
        (lambda: cormod.score_by_samples(FRAME, [2]), "^sizes= takes"),
        (lambda: cormod.ModuleFinder(group="mouse"), "no use for group="),
        (lambda: cormod.ModuleFinder(top=0).fit(FRAME), "^top= takes"),
        (lambda: cormod.simulate.generate("hub", drop_edges=2), "^drop_edges= takes"),
    ],
)
def test_errors_name_keywords(call, message):
    with pytest.raises(cormod.InputError, match=message) as caught:
        call()
    assert "--" not in str(caught.value)


def test_only_options_are_respelled():
    text = "--top 50 or --time-series; `dask worker --top 1`, a--top, '--top', --other"
    expected = "top=50 or time_series=True; `dask worker --top 1`, a--top, '--top', --other"
    assert as_keywords(text, {"top": (), "time_series": (True, False)}) == expected


@pytest.mark.parametrize(
    ("job", "select"), [(cormod.find_modules, "cv"), (cormod.compare, "cv,gap")]
)
def test_warnings_reach_the_callers_line_once(job, select, capsys):
    frame = FRAME.copy()
    frame.iloc[3] = frame.iloc[2]
    with pytest.warns(cormod.InputWarning) as caught:
        result = job(frame, select=select, grid=[0.5, 0.6], quiet=False)
    assert len(caught) == len(result.summary["warnings"])
    assert "duplicates" in str(caught[0].message) and "grid=" in str(caught[-1].message)
    assert {each.filename for each in caught} == {__file__}
    assert "Warning" not in capsys.readouterr().err
