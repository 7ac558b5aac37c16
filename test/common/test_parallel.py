import logging
import os
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from facs_au.common.parallel import run_all, run_each
from facs_au.errors import InputError


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_task_that_kills_its_worker_fails_alone(jobs):
    def work(item):
        if item == "fatal":
            os.kill(os.getpid(), signal.SIGKILL)
        return item.upper()

    words = ["a", "fatal", "b", "c", "d", "e", "fatal", "f"]
    tasks = sorted(run_each(work, words, "words", jobs=jobs, start="fork"))
    assert [task.result for task in tasks] == ["A", None, "B", "C", "D", "E", None, "F"]
    assert "worker died" in str(tasks[1].error) and "worker died" in str(tasks[6].error)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_busy_worker_ends_quietly_with_a_script_that_has_no_main_guard(tmp_path, how):
    (tmp_path / "script.py").write_text(
        "import signal\n"
        "from facs_au.common.parallel import run_each\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "try:\n"
        "    list(run_each(exec, ['import os, time; print(os.getpid(), flush=True); time.sleep(3600)'], 'sleep'))\n"
        "except KeyboardInterrupt:\n"
        "    print('interrupted')\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"], text=True, start_new_session=True, **pipes
    ) as script:
        worker = psutil.Process(int(script.stdout.readline()))
        (os.killpg if how == signal.SIGINT else os.kill)(script.pid, how)  # a terminal's Ctrl-C reaches the group
        said = script.communicate()  # returns once the worker has let go of the pipes too
    assert how == signal.SIGKILL or (said == ("interrupted\n", "") and not worker.is_running())


def test_a_workers_warning_and_error_reach_the_caller(caplog):
    def work(item):
        for frame in range(100):
            logging.getLogger("facs_au.sources").warning("frame %d lacks depth", frame)
        logging.getLogger("facs_au.sources").warning("about %s", item)
        if item == "bad":
            raise InputError("it is bad")
        return item, os.getpid()

    names, pids = zip(*run_all(work, ["a", "b", "c"], "words", 2), strict=True)
    assert names == ("a", "b", "c") and os.getpid() not in pids
    assert {"about a", "about b", "about c"} <= set(caplog.messages) and len(caplog.messages) == 3 * (3 + 1)
    with pytest.raises(InputError, match="it is bad"):
        run_all(work, ["bad", "bad"], "words", 2)


def test_neither_the_work_nor_its_items_need_to_be_picklable():
    locks = [threading.Lock(), threading.Lock()]
    assert run_all(lambda lock: locks.index(lock), locks, "locks", 2) == [0, 1]


def test_a_process_that_is_held_to_one_core_starts_no_workers():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert run_all(lambda _: os.getpid(), range(2), "pids") == [os.getpid()] * 2
    finally:
        os.sched_setaffinity(0, cores)
