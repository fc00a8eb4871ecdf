"""nginx on loopback, with the site in deploy/."""

import re
import socket
import subprocess
from contextlib import contextmanager

from tests.support.processes import CHECKOUT
from tests.support.programs import program

_TEMPORARY_PATHS = ("client_body", "fastcgi", "proxy", "scgi", "uwsgi")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def site_on_loopback(http_port, https_port):
    site = re.sub(r"listen \[::\].*", "", (CHECKOUT / "deploy/nginx.conf").read_text())
    site = site.replace("listen 80", f"listen 127.0.0.1:{http_port}")
    return site.replace("listen 443", f"listen 127.0.0.1:{https_port}")


@contextmanager
def nginx(folder, site):
    paths = "".join(f"{name}_temp_path {folder / name};" for name in _TEMPORARY_PATHS)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder / 'nginx.pid'}; events {{}}"
        f"http {{ access_log off; {paths} {site} }}"
    )
    command = [program("nginx", "/usr/sbin"), "-e", "stderr", "-c", folder / "nginx.conf"]
    with subprocess.Popen(command) as process:
        try:
            yield
        finally:
            process.kill()
