"""Whatever is written is read back, and whatever is damaged is read or refused, never a crash."""

import contextlib
import csv

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cormod import InputError
from cormod.tables import read_gene_sets, read_labels

quick = settings(
    max_examples=200,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)

ROWS = "".join(f"g{i}\tx y\t{i}.5\t2\t-3e2\t{i}\tNA\n" for i in range(4))
TABLE = "gene\tabout\ta\tb\tc\td\te\n" + ROWS
SEEDS = [
    TABLE,
    TABLE.replace("\t", ";").replace(".", ","),
    "#1.3\n3\t5\t1\t1\n" + TABLE,
    "!Series_title\tx\n!Sample_characteristics_ch1\tk: 1\tk: 2\n!series_matrix_table_begin\n"
    + TABLE
    + "!series_matrix_table_end\n",
    "id,born,kg\na,1/2/2020,1.5\nb,13/2/2020,2\nc,NA,3\n",
    "1 2 3 4\n5 6 7 8\n1 3 5 7\n2 4 6 8\n",
]
PIECES = [
    b"",
    *(bytes([c]) for c in b'\t\n\r,; "#.-0\x00\xff'),
    b"NA",
    b"gene",
    b"Total",
    "²é".encode(),
]


@st.composite
def damaged(draw):
    data = draw(st.sampled_from(SEEDS)).encode()
    for _ in range(draw(st.integers(1, 5))):
        start = draw(st.integers(0, len(data)))
        cut = draw(st.sampled_from([0, 0, 1, 2, 5, 20, 1000]))
        data = data[:start] + draw(st.sampled_from(PIECES)) + data[start + cut :]
    return data


@quick
@given(data=damaged(), features=st.sampled_from([None, "rows", "columns"]))
def test_damaged_tables(data, features, read):
    with contextlib.suppress(InputError):
        dataset = read(data, features=features)
        assert dataset.values.shape == (len(dataset.samples), len(dataset.features))
        assert dataset.samples.is_unique and dataset.features.is_unique
        assert dataset.annotations.index.equals(dataset.features)


@quick
@given(data=damaged())
def test_damaged_sheets_sets_and_labels(data, read, write):
    path = write(data, "other.txt")
    with contextlib.suppress(InputError):
        assert list(read(TABLE, samples=path).sheet.index) == list("abcde")
    with contextlib.suppress(InputError):
        assert all(read_gene_sets(path).values())
    with contextlib.suppress(InputError):
        assert read_labels(path).index.is_unique


def names(first, least):
    text = st.text("abé1 ,;|\"'#-.", max_size=6).map(lambda name: f"{first}{name}z")
    # With more rows, columns of arbitrary numbers would rightly not pass for samples.
    return st.lists(text, min_size=least, max_size=7, unique=True)


@quick
@given(
    genes=names("g", 2),
    samples=names("s", 4),
    separator=st.sampled_from("\t,; "),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    data=st.data(),
)
def test_round_trip(genes, samples, separator, decimal, quoting, data, read, assert_holds):
    numbers = st.floats(allow_nan=False, allow_infinity=False)
    values = data.draw(arrays(float, (len(genes), len(samples)), elements=numbers))
    values[0, 0], values[-1, 1] = 0.5, np.nan
    table = pd.DataFrame(values, pd.Index(genes, name="gene"), samples)
    assert_holds(read(table.to_csv(sep=separator, decimal=decimal, quoting=quoting)), table)
