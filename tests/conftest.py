import gc
import os
import signal

import pytest
from hypothesis import settings

pytest_plugins = [
    "tests.support.browser",
    "tests.support.fuzzing",
    "tests.support.gateways",
    "tests.support.postgres",
    "tests.support.processes",
    "tests.support.push",
    "tests.support.server",
    "tests.support.hosting",  # last, since it imports some of the others
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure():
    # A shell's background job ignores SIGINT, and so would the programs that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Or each Python that a test starts has idle threads that spin for a tenth of a second.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a clock."""
    return os.cpu_count() + 1


def pytest_collection_finish():
    """As in the server, the collector need not walk all that was imported again and again."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=3, help="how many SIGKILLs the fault test deals")
    parser.addoption("--fuzz-seconds", type=int, help="how long Schemathesis runs, if not briefly")
    parser.addoption("--fuzz-times", type=int, default=1, help="multiplies the fuzzers' rounds")
