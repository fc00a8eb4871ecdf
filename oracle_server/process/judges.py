"""Judges that run beside the server, for all of its hosted contests."""

import asyncio
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from bots.client.errors import ContestError
from bots.judge.machine import SandboxError
from bots.judge.proving import installed_in
from bots.judge.sandbox import Sandbox
from bots.judge.worker import judge
from oracle_server.base.errors import OperatorError
from oracle_server.process.children import start_child, stop_children

_RESTART_SECONDS = 2

log = logging.getLogger(__name__)


def check_can_judge() -> None:
    """Raises `OperatorError` if this machine cannot judge."""
    try:
        installed_in(Sandbox())
    except SandboxError as error:
        raise OperatorError(str(error)) from None


@contextmanager
def running_judges(count: int, url: str, admin_token: str) -> Iterator[None]:
    """Each is a process of its own, and is replaced if it dies."""
    work = partial(_judge, url, admin_token)
    judges, stopping = [start_child(work) for _ in range(count)], threading.Event()

    def replace_the_dead() -> None:
        while not stopping.wait(_RESTART_SECONDS):
            for place, child in enumerate(judges):
                if not child.is_alive():
                    log.warning("A judge ended with status %s; replacing it.", child.exitcode)
                    judges[place] = start_child(work)

    keeper = threading.Thread(target=replace_the_dead, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()
        stop_children(judges)


def _judge(url: str, admin_token: str) -> None:
    os.environ["no_proxy"] = "*"  # this process talks only to the server beside it
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that it tidies up
    try:
        asyncio.run(judge(url, admin_token, Sandbox(), on_notice=log.info))
    except ContestError as error:
        log.warning("A judge gave up: %s", error)
