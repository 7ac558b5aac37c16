import logging
import os
import signal
import subprocess
import sys

import psutil
import pytest

from facs_au.common.cluster import results_of, run_each
from facs_au.common.parallel import run_all
from facs_au.errors import InputError


def test_a_task_that_kills_its_worker_fails_alone_and_the_cluster_stays_on_loopback():
    def work(item):
        if item == "fatal":
            os.kill(os.getpid(), signal.SIGKILL)
        return item.upper()

    def listening():
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return {each.laddr for one in processes for each in one.net_connections() if each.status == "LISTEN"}

    environment, before, tasks = dict(os.environ), listening(), []
    for task in run_each(work, ["fine", "fatal"], "words", jobs=1):
        tasks.append(task)
        if task.error:
            assert {address.ip for address in listening() - before} == {"127.0.0.1"}
    assert {task.position: task.result for task in tasks} == {0: "FINE", 1: None}
    assert "worker died" in str(tasks[-1].error)
    assert os.environ == environment


def test_ctrl_c_ends_a_busy_worker_quietly_in_a_script_without_a_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "import os, signal, time\n"
        "from facs_au.common.cluster import run_each\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "try:\n"
        "    list(run_each(lambda _: print(os.getpid(), flush=True) or time.sleep(3600), [0], 'sleep'))\n"
        "except KeyboardInterrupt:\n"
        "    print('interrupted')\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"], text=True, start_new_session=True, **pipes
    ) as script:
        worker = int(script.stdout.readline())
        os.killpg(script.pid, signal.SIGINT)
        assert script.communicate() == ("interrupted\n", "")
    assert not psutil.pid_exists(worker)


def test_a_workers_warning_and_error_reach_the_caller(caplog):
    def work(item):
        for frame in range(100):
            logging.getLogger("facs_au.sources").warning("frame %d lacks depth", frame)
        logging.getLogger("facs_au.sources").warning("about %s", item)
        if item == "bad":
            raise InputError("it is bad")
        return item, os.getpid()

    names, pids = zip(*results_of(work, ["a", "b", "c"], "words", 2), strict=True)
    assert names == ("a", "b", "c") and os.getpid() not in pids
    assert {"about a", "about b", "about c"} <= set(caplog.messages) and len(caplog.messages) == 3 * (3 + 1)
    with pytest.raises(InputError, match="it is bad"):
        results_of(work, ["bad", "bad"], "words", 2)


@pytest.mark.parametrize("spread", [run_all, results_of])
def test_a_process_that_is_held_to_one_core_starts_no_workers(spread):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert spread(lambda _: os.getpid(), range(2), "pids") == [os.getpid()] * 2
    finally:
        os.sched_setaffinity(0, cores)
