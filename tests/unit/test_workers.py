import os
import signal
import subprocess
import sys

import pytest

from saltpan import Error
from saltpan.model.registry import Registry
from saltpan.runner.workers import workers

# The first result is slow to unpack, so the second fills the pipe, and its worker is stopped there.
HALF_SENT = """
import time
from saltpan.model.registry import Registry
from saltpan.runner.workers import workers

class Slow:
    def __reduce__(self):
        return time.sleep, (2,)

def large():
    time.sleep(0.2)
    return bytes(10**6)

try:
    with workers(Registry()) as pool:
        pool.submit(Slow)
        pool.submit(large)
        time.sleep(1)
        raise KeyError
except KeyError:
    print("left")
"""


def test_leaving_does_not_wait_for_a_result_that_was_half_sent():
    done = subprocess.run([sys.executable, "-c", HALF_SENT], capture_output=True, timeout=30)
    assert (done.stdout, done.stderr) == (b"left\n", b"")


# With a second thread, Linux cannot fork either.
UNGUARDED = """
import threading, time
from saltpan.model.registry import Registry
from saltpan.runner.workers import workers

print("started")
threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
with workers(Registry(), 1) as pool:
    print(pool.submit(int, "7").result())
"""


def test_a_script_without_a_guard_runs_once(tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    done = subprocess.run([sys.executable, script], capture_output=True, timeout=60)
    assert (done.stdout, done.stderr) == (b"started\n7\n", b"")


def test_an_exception_reaches_the_caller_and_the_worker_goes_on():
    with workers(Registry(), 1) as pool:
        with pytest.raises(ValueError, match="invalid literal"):
            pool.submit(int, "x").result()
        assert pool.submit(int, "11", base=2).result() == 3


def test_a_worker_that_is_killed_is_an_error():
    with workers(Registry(), 1) as pool:
        os.kill(pool.submit(os.getpid).result(), signal.SIGKILL)
        with pytest.raises(Error, match="a worker process was killed"):
            pool.submit(int).result()
