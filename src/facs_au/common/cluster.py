"""Runs a task for each recording on Dask: on this machine's cores, or on a scheduler's workers.

Dask is imported only when there is a task to run. Work that shares large arrays uses `parallel` instead.
"""

import logging
import os
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import cv2
from tqdm import tqdm

from facs_au.common.parallel import run_all, worker_count
from facs_au.errors import FacsAuError
from facs_au.output.notices import warnings_to

Item = TypeVar("Item")
Result = TypeVar("Result")
LOOPBACK = "127.0.0.1"
CONNECT_S = 10
# A terminal sends it to the workers too, which would each print a traceback. Closing the cluster ends them.
_IGNORE_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"
log = logging.getLogger(__name__)


class Finished(NamedTuple):
    position: int  # among the items
    result: Any = None
    error: BaseException | None = None
    warnings: Sequence[str] = ()


def run_each(
    work: Callable[[Item], object],
    items: Sequence[Item],
    title: str,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Finished, None, None]:
    """`work` on each item, yielded as it ends, with progress on a terminal. Close it to stop early.

    A task whose worker dies is run again, so `work` must be safe to repeat.
    jobs: local processes, by default one per core. scheduler: an address, whose workers are used in their place.
    """
    if not items:
        return
    with _client(worker_count(jobs, items), scheduler) as client:
        yield from tqdm(_finishing(client, work, items), title, len(items), leave=False, disable=None)


def results_of(
    work: Callable[[Item], Result], items: Sequence[Item], title: str, jobs: int | None = None
) -> list[Result]:
    """`run_each` on this machine, in order, raising at a failure. One job needs no cluster and runs in this process."""
    if worker_count(jobs, items) <= 1:
        return run_all(work, items, title, 1)
    results = {}
    with closing(run_each(work, items, title, jobs=jobs)) as tasks:
        for task in tasks:
            for warning in task.warnings:
                log.warning("%s", warning)
            if task.error:
                raise task.error
            results[task.position] = task.result
    return [results[position] for position in range(len(items))]


def _finishing(client: Any, work: Callable[[Item], object], items: Sequence[Item]) -> Iterator[Finished]:
    from distributed import KilledWorker

    suspects = []
    for task in _submit(client, work, dict(enumerate(items))):
        if isinstance(task.error, KilledWorker):
            suspects.append(task.position)
        else:
            yield task
    # Dask blames a worker's death on the tasks that only waited there too, so each gets a turn alone.
    for position in suspects:
        (task,) = _submit(client, work, {position: items[position]})
        if isinstance(task.error, KilledWorker):
            task = task._replace(error=FacsAuError("its worker died on every attempt; it may be out of memory"))
        yield task


def _submit(client: Any, work: Callable[[Item], object], items: dict[int, Item]) -> Iterator[Finished]:
    from distributed import as_completed

    # Dask takes arguments apart in search of other tasks, and leaves a closure alone.
    def sealed(position: int, item: Item) -> Callable[[], Finished]:
        return lambda: _task(work, position, item)

    tasks = [sealed(position, item) for position, item in items.items()]
    positions = dict(zip(client.map(_call, tasks, pure=False), items, strict=True))
    for future in as_completed(positions, loop=client.loop):
        position = positions.pop(future)
        if future.cancelled():
            raise FacsAuError("the connection to the Dask scheduler is lost; run the command again to go on")
        error = future.exception()
        yield Finished(position, error=error) if error else future.result()


def _call(task: Callable[[], Finished]) -> Finished:
    return task()


def _task(work: Callable[[Item], object], position: int, item: Item) -> Finished:
    cv2.setNumThreads(0)  # the other cores have workers of their own
    heard: list[str] = []
    thread = threading.get_ident()
    with warnings_to(lambda message, _: heard.append(message)) as handler:
        handler.addFilter(lambda record: record.thread == thread)  # a worker may run several tasks at once
        return Finished(position, work(item), warnings=heard)


@contextmanager
def _client(workers: int, scheduler: str | None) -> Iterator[Any]:
    import dask.config
    from distributed import Client, LocalCluster

    with ExitStack() as stack:
        for chatter in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(chatter.setLevel, chatter.level)
            chatter.setLevel(logging.CRITICAL)
        if scheduler:
            try:
                client = stack.enter_context(Client(scheduler, timeout=CONNECT_S, set_as_default=False))
            except (OSError, TypeError, ValueError) as error:
                raise FacsAuError(f"no Dask scheduler answers at {scheduler}: {error}") from error
            if not client.nthreads():
                log.warning("waiting for a worker to join the scheduler at %s", scheduler)
        else:
            stack.enter_context(_apart_from_caller())
            stack.enter_context(dask.config.set({"distributed.scheduler.allowed-failures": 1}))
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host=LOOPBACK,
                dashboard_address=f"{LOOPBACK}:0",  # a health page is served even without the dashboard
                scheduler_kwargs={"dashboard": False},
                memory_limit=0,
                preload=[_IGNORE_CTRL_C],
                silence_logs=logging.CRITICAL,
            )
            client = stack.enter_context(Client(stack.enter_context(cluster), set_as_default=False))
        yield client


@contextmanager
def _apart_from_caller() -> Iterator[None]:
    """A spawned worker would run the caller's script again, and Dask's OMP_NUM_THREADS=1 would outlast the cluster."""
    environment, script = dict(os.environ), sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
