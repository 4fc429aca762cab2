"""What a user installs: the wheel, its dependencies, and its first two runs."""

import ast
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from cormod.communities import DETECTORS
from cormod.jobs.keywords import declared
from cormod.jobs.options import RunOptions
from cormod.methods import wording
from cormod.methods.published import SELECTORS, selector
from cormod.networks import ESTIMATORS
from cormod.networks.measures import MEASURES

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "cormod"


def python(*arguments, folder, **variables):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=environment | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with the unpacked wheel, which has compiled nothing yet."""
    folder = tmp_path_factory.mktemp("wheel")
    python("-m", "hatchling", "build", "--target", "wheel", "--directory", folder, folder=ROOT)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


def test_the_wheel_holds_the_types_the_data_and_the_assets(installed):
    wanted = [SOURCE / "py.typed", *SOURCE.glob("data/*"), *SOURCE.glob("report/assets/*")]
    assert SOURCE / "data" / "LICENSE" in wanted
    for file in wanted:
        assert (installed / file.relative_to(SOURCE.parent)).read_bytes() == file.read_bytes()


def test_the_first_demo_says_that_it_compiles_and_the_second_compiles_nothing(installed, tmp_path):
    def demo():
        done = python("-m", "cormod", "demo", folder=tmp_path, PYTHONPATH=str(installed))
        compiled = {file: file.stat().st_mtime_ns for file in installed.rglob("*.nb[ic]")}
        return done.stderr, compiled, (tmp_path / "cormod-demo" / "modules.tsv").read_text("utf-8")

    (first, compiled, modules), (second, *again) = demo(), demo()
    assert first.count("Compiling") == 1
    assert compiled
    assert "Compiling" not in second
    assert again == [compiled, modules]
    assert (tmp_path / "cormod-demo" / "report.html").exists()


def test_kernels_run_with_nowhere_to_cache(tmp_path):
    # Numba has no folder for code without a file; unlike permissions, that also holds for root.
    code = "from cormod.core.arrays import kernel as k; print(k(lambda: 2)() + k(lambda: 3)())"
    done = python("-c", f"exec(compile({code!r}, 'no-file', 'exec'))", folder=tmp_path)
    assert done.stdout == "5\n"
    assert done.stderr.count("NUMBA_CACHE_DIR") == 1


def imported_packages():
    for file in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_the_dependencies_are_what_is_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [group for name, group in project["optional-dependencies"].items() if name != "test"]
    required = {re.match(r"[\w-]+(?=>=)", line)[0] for line in project["dependencies"]}
    optional = {re.match(r"[\w-]+(?=>=)", line)[0] for group in extras for line in group}
    providers = packages_distributions()
    foreign = set(imported_packages()) - sys.stdlib_module_names - {"cormod"}
    used = {providers[name][0].lower().replace("_", "-") for name in foreign}
    assert required <= used <= required | optional


@pytest.mark.parametrize(
    ("option", "parts", "words"),
    [
        ("measure", MEASURES, wording.MEASURES),
        ("network", ESTIMATORS, wording.NETWORKS),
        ("detector", DETECTORS, wording.DETECTORS),
        ("select", SELECTORS, [name for name in SELECTORS if selector(name).criterion]),
    ],
)
def test_every_part_can_be_chosen_and_is_described(option, parts, words):
    assert {*declared(RunOptions)[option].choices, "auto"} == {*parts, "auto"}
    assert set(parts) == set(words)


def test_importing_and_reading_change_no_global_state(tmp_path):
    (tmp_path / "long.tsv").write_text(
        "id\tnote\ta\tb\tc\td\n"
        + "".join(f"g{i}\t{'x' * 200_000}\t{i}\t2\t5\t1\n" for i in range(6))
    )
    code = """
import csv, gc, os, pkgutil, importlib, warnings, numpy, pandas, numba, matplotlib
import sklearn.base, scipy.stats, anndata, distributed
state = lambda: (csv.field_size_limit(), gc.get_threshold(), dict(os.environ), numpy.geterr(),
    list(warnings.filters), dict(dict.items(matplotlib.rcParams)), numpy.random.get_state()[2])
before = state()
import cormod
for module in pkgutil.walk_packages(cormod.__path__, "cormod."):
    module.name == "cormod.__main__" or importlib.import_module(module.name)
assert cormod.read_table("long.tsv", features="rows").values.shape == (4, 6)
assert state() == before
"""
    python("-c", code, folder=tmp_path)
