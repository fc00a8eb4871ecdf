"""What a process and all of its descendants have used, as /proc tells it.

psutil would read every process of the machine to find them, many times a second.
A cgroup would need privileges.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bots.protocol.hosting import MIB

_GONE = (FileNotFoundError, ProcessLookupError)
_OWN_MEMORY = (b"Pss_Anon:", b"Pss_Shmem:", b"SwapPss:")  # not the files that neighbours map too


class Member(NamedTuple):
    folder: Path
    """Of a thread that is alive, if any is. The first one may end before the others."""
    cpu_seconds: float
    """With that of its children that have ended."""
    page_faults: int
    is_busy: bool
    """One of its threads runs, or would if it had the core."""


def family_of(pid: int) -> list[Member]:
    """Parents are read first, so a child that ends meanwhile is never counted twice."""
    family, pids = [], [pid]
    for each in pids:
        with suppress(*_GONE):
            fields, is_busy = _status(folder := Path(f"/proc/{each}")), False
            for thread in (folder / "task").iterdir():
                with suppress(*_GONE):
                    state = _status(thread)[0]
                    is_busy |= state == b"R"
                    folder = thread if fields[0] == b"Z" != state else folder
                    children = map(int, (thread / "children").read_bytes().split())
                    pids += [child for child in children if child not in pids]
            seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
            family.append(Member(folder, seconds, int(fields[7]) + int(fields[9]), is_busy))
    return family


def memory_mib_of(family: Iterable[Member]) -> float:
    """A page that several of them share is counted once."""
    kib = 0
    for member in family:
        with suppress(*_GONE):
            lines = (member.folder / "smaps_rollup").read_bytes().splitlines()
            kib += sum(int(line.split()[1]) for line in lines if line.startswith(_OWN_MEMORY))
    return kib * 1024 / MIB


def _status(folder: Path) -> list[bytes]:
    """The fields of proc_pid_stat(5) from the third on. The second is a name of its own choice."""
    return (folder / "stat").read_bytes().rpartition(b")")[2].split()
