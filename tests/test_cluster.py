import os
import socket
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from studies import cell_counts
from support import planted
from threadpoolctl import threadpool_info, threadpool_limits

from cormod import InputError, find_modules
from cormod.core.executor import parallel_map
from cormod.core.workers import workers

distributed = pytest.importorskip("distributed")
pytest.importorskip("cloudpickle").register_pickle_by_value(sys.modules[__name__])


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def address(client):
    client.wait_for_workers(2)
    return client.scheduler.address


def held(dask_worker):
    return {name: id(p) for name, p in dask_worker.plugins.items() if name.startswith("cormod-")}


@dataclass
class Wrapper:
    values: np.ndarray


def row_sum(wrapper, row):
    return wrapper.values[row].sum()


class Assassin(distributed.WorkerPlugin):
    """Ends the first worker to finish a task, as a node's failure would."""

    def __init__(self, marker):
        self.marker = marker

    def transition(self, key, start, finish, **_):
        if finish == "memory":
            try:
                self.marker.touch(exist_ok=False)
            except FileExistsError:
                return
            os._exit(1)


def test_an_array_reaches_each_worker_once_and_is_freed(client, address):
    values = np.arange(40_000.0).reshape(8, -1)
    with workers(scheduler=address):
        assert parallel_map(row_sum, range(8), Wrapper(values)) == values.sum(axis=1).tolist()
        before = client.run(held)
        parallel_map(row_sum, range(4), Wrapper(values))
        assert client.run(held) == before and [len(names) for names in before.values()] == [1, 1]
        values += 1
        assert parallel_map(row_sum, range(8), Wrapper(values)) == values.sum(axis=1).tolist()
    assert not any(client.run(held).values())


def test_workers_use_one_blas_thread(client, address):
    def blas_threads(_):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    client.run(lambda: bool(threadpool_limits(2, "blas")))
    with workers(scheduler=address):
        assert parallel_map(blas_threads, range(4)) == [{1}] * 4


def test_an_error_in_a_task_reaches_the_caller(address):
    with workers(scheduler=address), pytest.raises(ValueError, match="invalid literal"):
        parallel_map(int, ["1", "x"])


@pytest.mark.parametrize("kill", [False, True])
@pytest.mark.parametrize("select", ["auto", "cv"])
def test_the_result_equals_that_of_one_machine(client, address, tmp_path, select, kill):
    frame, marker = planted()[0], tmp_path / "killed"
    alone = find_modules(frame, select=select, threads=1)
    if kill:
        client.register_plugin(Assassin(marker), "assassin")
    spread = find_modules(frame, select=select, scheduler=address)
    assert marker.exists() == kill
    for table in "modules", "edges", "selection", "eigengenes":
        pd.testing.assert_frame_equal(
            getattr(spread, table), getattr(alone, table), check_exact=True
        )


def test_an_unreachable_scheduler_is_an_input_error(monkeypatch):
    monkeypatch.setattr("cormod.core.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            find_modules(planted()[0], scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_a_malformed_address_is_an_input_error():
    with pytest.raises(InputError, match="no Dask scheduler answers"):
        find_modules(planted()[0], scheduler="tcp://127.0.0.1:port")


def test_a_cluster_without_workers_is_an_input_error(monkeypatch):
    monkeypatch.setattr("cormod.core.cluster._WORKER_SECONDS", 0.2)
    empty = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with empty, pytest.raises(InputError, match="has no workers"):
        find_modules(planted()[0], scheduler=empty.scheduler_address)


def test_a_missing_extra_is_an_input_error():
    code = "import sys; sys.modules['distributed'] = None; import cormod.core.cluster"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "InputError: --scheduler needs Dask" in done.stderr


def test_cells_from_a_file_give_the_same_on_a_cluster(address, tmp_path, monkeypatch):
    monkeypatch.setattr("cormod.tables.sparse._HELD_BYTES", 100)
    monkeypatch.setattr("cormod.tables.sparse._PIECE", 200)
    cell_counts().write_h5ad(file := tmp_path / "cells.h5ad")
    spread, alone = find_modules(file, scheduler=address), find_modules(file)
    assert alone.labels.any()
    for table in "modules", "eigengenes":
        pd.testing.assert_frame_equal(
            *(getattr(r, table) for r in (spread, alone)), check_exact=True
        )
