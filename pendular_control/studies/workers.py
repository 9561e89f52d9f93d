"""Running many independent jobs, on local processes or on a Dask cluster."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from pendular_control.core.errors import InputError

Job = TypeVar("Job")
Outcomes = Generator[tuple[int, Any], None, None]  # a job's index, and its result or exception
MAX_WORKERS = 256
CONNECT_TIMEOUT = 10  # s for a scheduler to answer
WORKER_TIMEOUT = 60  # s for its first worker to join


def usable_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count(asked: int | None) -> int:
    """The checked value of `--workers`, which is one for each core unless given."""
    if asked is not None and not 1 <= asked <= MAX_WORKERS:
        raise InputError(f"--workers must be from 1 to {MAX_WORKERS}, not {asked}")
    return asked or usable_cores()


def _serve_until_closed(lifeline: Connection) -> None:
    """Make a worker end with its parent, even a killed one, and leave Ctrl-C to the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        lifeline.poll(None)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def run_locally(function: Callable[[Job], Any], jobs: Sequence[Job], workers: int) -> Outcomes:
    """Each job's outcome as it ends. Closing the generator stops the workers at once."""
    context = multiprocessing.get_context("spawn")  # a fork would inherit OpenGL and BLAS threads
    lifeline, held = context.Pipe(duplex=False)

    # One pool per process: in a shared pool, Python's or joblib's, one crash lost 7 jobs of 8.
    def new_pool() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, context, _serve_until_closed, (lifeline,))

    idle = [new_pool() for _ in jobs[:workers]]
    busy: dict[Future[Any], tuple[int, ProcessPoolExecutor]] = {}
    waiting = list(enumerate(jobs))[::-1]
    try:
        while waiting or busy:
            while waiting and idle:
                (index, job), pool = waiting.pop(), idle.pop()
                busy[pool.submit(function, job)] = index, pool
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                (index, pool), error = busy.pop(future), future.exception()
                if isinstance(error, BrokenProcessPool):
                    pool.shutdown()
                    pool, error = new_pool(), RuntimeError("the worker process died")
                idle.append(pool)
                yield index, error or future.result()
    finally:
        for pool in idle:
            pool.shutdown()
        held.close()
        for _, pool in busy.values():
            pool.shutdown()
        lifeline.close()


def run_on_dask(function: Callable[[Job], Any], jobs: Sequence[Job], scheduler: str) -> Outcomes:
    """The same on the workers of a Dask scheduler, which must have this package installed."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError(
            '--scheduler needs Dask: run `pip install ".[dask]"` in the checkout'
        ) from None
    try:
        client = Client(scheduler, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_TIMEOUT)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {scheduler} has no workers") from None
        futures = client.map(function, jobs, pure=False)
        indices = {future.key: index for index, future in enumerate(futures)}
        for future in as_completed(futures, loop=client.loop):
            if future.cancelled():
                raise InputError(f"the Dask scheduler at {scheduler} was lost; run again to resume")
            yield indices[future.key], future.exception() or future.result()
