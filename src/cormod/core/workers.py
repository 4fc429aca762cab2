"""The threads or the cluster on which a run's tasks go."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from threadpoolctl import threadpool_limits

from cormod.core.executor import Backend, using


@contextmanager
def _threads(count: int | None) -> Iterator[Backend]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(count or cores)
    try:
        yield lambda task, items, shared: pool.map(partial(task, *shared), items)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def workers(threads: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Run every `parallel_map` of the block on so many threads, or on a Dask cluster."""
    if scheduler:
        from cormod.core.cluster import cluster

        backends = cluster(scheduler)
    else:
        backends = _threads(threads)
    # Threaded BLAS sums in another order, which would let the thread count change a result.
    with threadpool_limits(1, "blas"), backends as backend, using(backend):
        yield
