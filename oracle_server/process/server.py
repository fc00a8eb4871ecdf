"""A server's life: the database, the socket and the workers come up, and go down in reverse."""

import asyncio
import logging
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import timedelta
from functools import partial
from importlib import import_module
from pathlib import Path

import contest
from oracle_server.base.data_folder import read_admin_token
from oracle_server.base.passes import issue_pass
from oracle_server.database.access import own_database
from oracle_server.database.upgrade import until_outdated, upgrade
from oracle_server.process.children import start_child, stop_children
from oracle_server.process.garbage import search_rarely
from oracle_server.process.listener import listen, local_url, outward_urls, raise_open_file_limit
from oracle_server.process.logs import configure_logging
from oracle_server.settings import Settings

log = logging.getLogger(__name__)


def run_server(settings: Settings) -> None:
    """Serves until it is interrupted."""
    configure_logging()
    raise_open_file_limit()
    choose_kernel_cache(settings)
    search_rarely()  # already now, for a quicker start
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        if settings.judges:
            from oracle_server.process.judges import check_can_judge, running_judges

            check_can_judge()
        is_private = settings.database_url is None
        if settings.workers == 1 and is_private:
            # Loading the application takes as long as making a cluster, so do both at once.
            loader = stack.enter_context(ThreadPoolExecutor(1))
            loader.submit(import_module, "oracle_server.process.worker")
        settings = stack.enter_context(own_database(settings))
        listener = stack.enter_context(listen(settings.host, settings.port))
        upgrade(settings, is_private=is_private)
        stack.enter_context(until_outdated(settings, partial(os.kill, os.getpid(), signal.SIGTERM)))
        token_file = None if settings.admin_token else settings.data_dir / "admin-token"
        if token_file:
            settings = settings.model_copy(update={"admin_token": read_admin_token(token_file)})
        url = local_url(listener)

        def on_ready() -> None:
            public = f" as {settings.public_url}" if settings.public_url else ""
            print(f"Serving on {url}{public}", flush=True)
            if token_file:
                print(f"The admin token is in {token_file}", flush=True)
            ticket = issue_pass(settings.admin_token or "", "link", timedelta(hours=1))
            # The projector shows the address by which the organiser came, so it must suit the room.
            homes = [settings.public_url] if settings.public_url else outward_urls(listener)
            for home in homes or [url]:
                link = f"{home}/operator?pass={ticket}"
                print(f"Sign in as the operator, within an hour: {link}", flush=True)
            if settings.judges:
                stack.enter_context(
                    running_judges(settings.judges, url, settings.admin_token or "")
                )
            if settings.demo:
                # Bots that thought on the server's event loop would hold up every request.
                demo = start_child(partial(_play_demo, url, settings.admin_token or ""))
                stack.callback(stop_children, [demo])

        if settings.workers == 1:
            from oracle_server.process.worker import serve

            serve(settings, listener, on_ready)
        else:
            from oracle_server.process.supervisor import supervise

            supervise(settings, listener, on_ready)


def choose_kernel_cache(settings: Settings) -> None:
    """Numba would try the home folder after a read-only install, and a service has none."""
    if not os.access(Path(contest.__file__).parent, os.W_OK):
        os.environ.setdefault("NUMBA_CACHE_DIR", str(settings.data_dir.absolute() / "compiled"))


def _play_demo(url: str, admin_token: str) -> None:
    from bots.client.errors import ContestError
    from oracle_server.process.demo import run_demo

    os.environ["no_proxy"] = "*"  # this process talks only to the server beside it
    try:
        asyncio.run(
            run_demo(url, admin_token, partial(print, "Watch the demo contest at", flush=True))
        )
    except ContestError as error:
        log.warning("The demo's bots gave up: %s", error)
