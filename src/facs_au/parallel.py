"""Spread long work over the machine's cores."""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

import cv2
from threadpoolctl import threadpool_limits
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")
_work: list[Callable[[Any], Any]] = []  # forked workers inherit it, so that nothing large is sent to them


def run_all(work: Callable[[Item], Result], items: Sequence[Item], title: str, jobs: int | None = None) -> list[Result]:
    """`work` on each item, in order, with progress on a terminal. jobs: processes, by default one per core."""
    jobs = min(jobs or os.cpu_count() or 1, len(items))
    cv2.setNumThreads(0)
    with threadpool_limits(1):
        if jobs <= 1:
            return [work(item) for item in tqdm(items, title, disable=None)]
        _work[:] = [work]
        with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as pool:
            return list(tqdm(pool.map(_run, items), title, len(items), disable=None))


def _run(item: Any) -> Any:
    return _work[0](item)
