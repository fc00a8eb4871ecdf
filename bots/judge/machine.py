"""What a judge needs of its machine, and what to tell an operator whose machine lacks it."""

import errno
import os
import re
import shutil
import socket
import stat
import subprocess
import sys
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from bots.client.errors import ContestError

NOBODY = 65534

_OLDEST_BUBBLEWRAP = (0, 8)
_FROM_CONDA = (
    "`sudo micromamba create -p /opt/judge -c conda-forge bubblewrap`, and put /opt/judge/bin "
    "first in the judge's PATH"
)
_APPARMOR = """\
AppArmor forbids bubblewrap its user namespace, as on Ubuntu 24.04. Allow it with these commands:
echo 'abi <abi/4.0>, profile judge-bwrap {0} flags=(unconfined) {{ userns, }}' | \
sudo tee /etc/apparmor.d/judge-bwrap
sudo apparmor_parser --replace /etc/apparmor.d/judge-bwrap"""
_CONTAINER = (
    "This system forbids user namespaces or a fresh /proc, as Docker does by default. Run the "
    "judge outside the container, or in a virtual machine."
)
_ADVICE = {
    "Failed RTM_NEWADDR": _APPARMOR,
    "uid map: Permission denied": _APPARMOR,
    "new namespace": _CONTAINER,
    "mount proc": _CONTAINER,
}


class SandboxError(ContestError):
    """This machine cannot judge. No bot is to blame."""


def find_bubblewrap() -> Path:
    found = shutil.which("bwrap") if sys.platform == "linux" else None
    if found is None:
        raise SandboxError(
            "A judge needs bubblewrap, on Linux. Install it with `apt install bubblewrap` or "
            "`dnf install bubblewrap`."
        )
    said = subprocess.run([found, "--version"], capture_output=True, text=True).stdout
    if (version := tuple(map(int, re.findall(r"\d+", said)))) and version < _OLDEST_BUBBLEWRAP:
        raise SandboxError(
            f"This machine has {said.strip()}, as Ubuntu 22.04 does, and a judge needs 0.8 or "
            f"later. Install a newer one with {_FROM_CONDA}."
        )
    if not Path(f"/proc/self/task/{os.getpid()}/children").exists():
        raise SandboxError("A judge needs a kernel that is built with CONFIG_PROC_CHILDREN.")
    return Path(found).resolve()


def check_nobody_reaches(paths: Iterable[Path]) -> None:
    for path in paths:
        for step in (*reversed(path.parents), path):
            if not step.stat().st_mode & stat.S_IXOTH:
                raise SandboxError(
                    f"A judge that runs as root starts bots as the user nobody, who cannot reach "
                    f"{path}, because {step} is private. Install it under /opt, or run the judge "
                    "as an ordinary user who can read it."
                )


def advice_on(complaint: str, bubblewrap: Path) -> str:
    """For what bubblewrap has said as it failed. Empty if the cause is none that we know."""
    return next(
        (text.format(bubblewrap) for sign, text in _ADVICE.items() if sign in complaint), ""
    )


def claim_core() -> tuple[int, socket.socket]:
    """One of those with the fewest judges. It is ours until the socket is closed, or we die."""
    cores, claim = sorted(os.sched_getaffinity(0), reverse=True), socket.socket(socket.AF_UNIX)
    for place in count():
        try:
            claim.bind(
                f"\0oracle-judge-{(core := cores[place % len(cores)])}-{place // len(cores)}"
            )
            break
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    return core, claim
