"""Spread long work over the machine's cores."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

import cv2
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")
_work: list[Callable[[Any], Any]] = []  # a forked worker inherits its function, so that nothing large is sent to it


def worker_count(jobs: int | None, items: Sequence[object]) -> int:
    """By default one per core that this process may use, by its affinity and its container's quota."""
    from dask.system import cpu_count

    return min(jobs or cpu_count(), len(items))


def run_all(work: Callable[[Item], Result], items: Sequence[Item], title: str, jobs: int | None = None) -> list[Result]:
    """`work` on each item, in order, with progress on a terminal. jobs: processes, by default one per core."""
    from threadpoolctl import threadpool_limits  # of the `train` extra, which `cluster` does without

    jobs = worker_count(jobs, items)
    cv2.setNumThreads(0)
    with threadpool_limits(1):
        if jobs <= 1:
            return [work(item) for item in tqdm(items, title, disable=None)]
        with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _work.append, (work,)) as pool:
            return list(tqdm(pool.map(_run, items), title, len(items), disable=None))


def _run(item: Any) -> Any:
    return _work[-1](item)
