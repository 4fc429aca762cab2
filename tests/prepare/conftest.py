import numpy as np
import pandas as pd
import pytest

from cormod.jobs.options import several
from cormod.prepare import Recipe, prepare
from cormod.tables.dataset import Dataset


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def prepared():
    """Prepare a frame or an array, whose ids then sort in the order given."""

    def run(table, sheet=None, kind="", **options):
        if not isinstance(table, pd.DataFrame):
            table = pd.DataFrame(table).rename(index="s{:04}".format, columns="g{:05}".format)
        sheet = None if sheet is None else pd.DataFrame(sheet, table.index)
        values = table.to_numpy(float)
        dataset = Dataset(values, table.index, table.columns, pd.DataFrame(), sheet, kind=kind)
        for name in options.keys() & {"adjust", "protect"}:
            options[name] = several(str)(options[name])
        return prepare(dataset, Recipe(**options))

    return run
