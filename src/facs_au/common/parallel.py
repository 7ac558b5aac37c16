"""The process pool: a task for each item, on this machine's cores or on the workers of a Dask scheduler."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import closing, suppress
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import cv2
from joblib import cpu_count  # heeds the process's affinity and its container's quota
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from facs_au.common.notices import log, warnings_to
from facs_au.errors import FacsAuError

Item = TypeVar("Item")
Result = TypeVar("Result")
CONNECT_S = 10
_held: list[Any] = []  # in a local worker: the function and the items


class Finished(NamedTuple):
    position: int  # among the items
    result: Any = None
    error: BaseException | None = None
    warnings: Sequence[str] = ()


Tasks = Generator[Finished, None, None]


def run_all(work: Callable[[Item], Result], items: Sequence[Item], title: str, jobs: int | None = None) -> list[Result]:
    """`work` on each item, in order, raising at the first failure. jobs: processes, by default one per core.

    The workers are forked, so `work` may be a closure over large arrays. One job, or no fork, runs in this process.
    """
    if min(jobs or cpu_count(), len(items)) <= 1 or not hasattr(os, "fork"):
        cv2.setNumThreads(0)
        with threadpool_limits(1):
            return [work(item) for item in tqdm(items, title, disable=None)]
    results = {}
    with closing(run_each(work, items, title, jobs=jobs, start="fork")) as tasks:
        for task in tasks:
            for warning in task.warnings:
                log.warning("%s", warning)
            if task.error:
                raise task.error
            results[task.position] = task.result
    return [results[position] for position in range(len(items))]


def run_each(
    work: Callable[[Item], object],
    items: Sequence[Item],
    title: str,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    start: str = "spawn",
) -> Tasks:
    """`work` on each item, yielded as it ends, with progress on a terminal. Close it to stop early.

    A task whose worker dies is run again, so `work` must be safe to repeat.
    scheduler: an address, whose workers are used in place of `jobs` local ones. start: multiprocessing's start method.
    """
    workers, waiting = jobs or cpu_count(), dict(enumerate(items))
    attempt = partial(_on_cluster, scheduler) if scheduler else partial(_on_this_machine, workers, start)
    suspects = 0  # a worker's death takes other tasks with it, so those that may have been running get a turn alone
    with tqdm(total=len(items), desc=title, leave=False, disable=None) as bar:
        while waiting:
            first = min(waiting)
            with closing(attempt(work, {first: waiting[first]} if suspects else dict(waiting))) as tasks:
                for task in tasks:
                    del waiting[task.position]
                    bar.update()
                    yield task
            if suspects and first in waiting:
                del waiting[first]
                yield Finished(first, error=FacsAuError("its worker died on every attempt; it may be out of memory"))
            suspects = suspects - 1 if suspects else workers


def _on_this_machine(workers: int, start: str, work: Callable[[Item], object], items: dict[int, Item]) -> Tasks:
    """Leaves out the tasks that a worker's death cut short, as `_on_cluster` does."""
    others, script = set(multiprocessing.active_children()), sys.modules["__main__"]
    context = multiprocessing.get_context(start)
    pool = ProcessPoolExecutor(min(workers, len(items)), context, _start_worker, (work, items))
    with pool, suppress(BrokenExecutor):
        try:
            sys.modules["__main__"] = ModuleType("__main__")  # or a spawned worker would run the caller's script again
            positions = {pool.submit(_held_task, position): position for position in items}
            sys.modules["__main__"] = script
            for future in as_completed(positions):
                if not isinstance(error := future.exception(), BrokenExecutor):
                    yield Finished(positions[future], error=error) if error else future.result()
        finally:
            sys.modules["__main__"] = script
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()  # the pool would wait for the tasks that have begun


def _on_cluster(scheduler: str, work: Callable[[Item], object], items: dict[int, Item]) -> Tasks:
    import distributed

    for chatter in ("distributed", "distributed.client"):
        logging.getLogger(chatter).setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_S, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise FacsAuError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        if not client.nthreads():
            log.warning("waiting for a worker to join the scheduler at %s", scheduler)
        # Dask takes arguments apart in search of other tasks, and leaves a partial alone.
        positions = {client.submit(partial(_task, work, *each), pure=False): each[0] for each in items.items()}
        for future in distributed.as_completed(positions, loop=client.loop):
            if future.cancelled():
                raise FacsAuError("the connection to the Dask scheduler is lost; run the command again to go on")
            if not isinstance(failure := future.exception(), distributed.KilledWorker):
                yield Finished(positions[future], error=failure) if failure else future.result()


def _start_worker(work: Callable[[Item], object], items: dict[int, Item]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends it to the workers too, and the caller ends them
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with, args=[multiprocessing.parent_process()], daemon=True).start()
    log.handlers, log.propagate = [], False  # warnings go back with the result
    _held[:] = work, items


def _end_with(parent: multiprocessing.process.BaseProcess) -> None:
    parent.join()
    os._exit(1)


def _held_task(position: int) -> Finished:
    work, items = _held
    return _task(work, position, items[position])


def _task(work: Callable[[Item], object], position: int, item: Item) -> Finished:
    cv2.setNumThreads(0)  # the other cores have workers of their own
    threadpool_limits(1)
    heard: list[str] = []
    thread = threading.get_ident()
    with warnings_to(lambda message, _: heard.append(message)) as handler:
        handler.addFilter(lambda record: record.thread == thread)  # a Dask worker may run several tasks at once
        return Finished(position, work(item), warnings=heard)
