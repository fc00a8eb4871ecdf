"""Runs a team's programs under bubblewrap, on one core, with only their own folder and the tools.

Nothing is written to the judge's disk. A folder goes in as a tar archive, lives in memory, and
vanishes with its sandbox, even if the judge is killed.
"""

import io
import os
import subprocess
import tarfile
import weakref
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from bots.judge import machine
from bots.judge.log import Log
from bots.judge.machine import NOBODY, SandboxError
from bots.judge.metered import Exceeded, Metered
from bots.judge.system_calls import compiled_filter
from bots.protocol.hosting import LIMITS, MIB, Limits
from bots.threads import start_thread

HOME = "/bot"
_BUILD_SCRATCH_MIB = 512  # Go keeps the standard library there as it compiles it

# Not all of /usr, since /usr/local and /usr/src are where people keep things of their own.
_SYSTEM = (
    "usr/bin", "usr/include", "usr/lib*", "usr/share", "bin", "lib*",
    "etc/alternatives", "etc/java*", "etc/ld.so.cache",
)  # fmt: skip
_OUR_PACKAGES = ("bots", "contest", "oracle_server")
_VARIABLES = {"HOME": "/tmp", "LANG": "C.UTF-8", "OMP_NUM_THREADS": "1"}


class Finished(NamedTuple):
    status: int
    output: bytes
    exceeded: Exceeded | None


class Sandbox:
    """`toolchains` are folders with more compilers in their `bin`. Bots can read all of them."""

    def __init__(self, toolchains: Sequence[Path] = ()) -> None:
        """Raises `SandboxError` unless it works."""
        self._bubblewrap = machine.find_bubblewrap()
        toolchains = [each.resolve() for each in toolchains]
        self._user = NOBODY if os.geteuid() == 0 else None  # no limit on processes binds root
        if self._user:
            machine.check_nobody_reaches([self._bubblewrap, *toolchains])
        self._walls = _walls(toolchains)
        self._filters = {each: compiled_filter(for_a_bot=each) for each in (False, True)}
        self.core, claim = machine.claim_core()
        weakref.finalize(self, claim.close)
        # A sandbox has the core of the thread that started it, and dies with that thread.
        self._starter = ThreadPoolExecutor(1, "", os.sched_setaffinity, (0, {self.core}))
        self.ask("true")

    def ask(self, script: str) -> str | None:
        """What a shell script of our own prints, or None if it fails."""
        status, output, _ = self.run(packed({}), script, LIMITS, Log(LIMITS.output_bytes))
        return None if status else output.decode(errors="replace").strip()

    def run(self, folder: bytes, script: str, limits: Limits, log: Log) -> Finished:
        """A script of our own, such as a build, to its end."""
        running = self.start(folder, script, limits, log, is_a_bot=False)
        try:
            running.input.close()
            with running.turn(limits.build_seconds):
                running.cpu_budget = limits.build_seconds
                output = running.output.readall()
                running.wait()
        finally:
            status, _ = running.end()
        return Finished(status, output, running.exceeded)

    def start(
        self, folder: bytes, script: str, limits: Limits, log: Log, *, is_a_bot: bool = True
    ) -> Metered:
        """Runs a shell script in a copy of the folder. What it prints as errors goes to the log.

        Raises `SandboxError` or `OSError` if it does not get as far as the script.
        """
        scratch = limits.scratch_mib * MIB
        temporary = scratch if is_a_bot else _BUILD_SCRATCH_MIB * MIB
        with ExitStack() as stack:
            contents = folder, self._filters[is_a_bot], f"{self.core}\n".encode()
            archive, rules, cores = files = [_in_memory(each, stack) for each in contents]
            options = [
                *("--size", temporary, "--tmpfs", "/tmp"),  # first, or it would hide a toolchain
                *self._walls,
                *("--size", scratch, "--tmpfs", "/dev/shm"),  # Python's multiprocessing needs it
                *("--size", scratch, "--tmpfs", HOME, "--chdir", HOME),
                *("--ro-bind-data", archive, "/bot.tar", "--seccomp", rules),
                # Or libraries would start a worker for each core of the machine.
                *("--ro-bind-data", cores, "/sys/devices/system/cpu/online", "--remount-ro", "/"),
                # Set inside, so that only the sandbox's own processes count.
                *("prlimit", f"--nproc={limits.processes}", f"--stack={limits.memory_mib * MIB}"),
                *(f"--fsize={temporary}", f"--nofile={limits.open_files}", "--core=0", "--"),
                *("sh", "-ec", f"tar -xmf /bot.tar; echo\n{script}"),
            ]
            process = self._starter.submit(self._launch, list(map(str, options)), files).result()
        assert process.stderr is not None
        running = Metered(process, start_thread(log.take_in, process.stderr), limits)
        with running.turn(limits.build_seconds):
            if running.output.read(1):  # the `echo`
                return running
        complaint = running.end()[1].decode(errors="replace").strip()
        advice = machine.advice_on(complaint, self._bubblewrap)
        raise SandboxError(f"The sandbox does not start here: {complaint}\n{advice}".strip())

    def _launch(self, options: Sequence[str], files: Sequence[int]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [self._bubblewrap, *options],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=files,
            cwd="/",
            env={},  # bubblewrap's own can be read from inside
            user=self._user,
            group=self._user,
            extra_groups=[] if self._user else None,
            start_new_session=True,
        )


def packed(files: Mapping[str, bytes]) -> bytes:
    """As a sandbox takes its folder. It is only ever unpacked inside one."""
    folder = io.BytesIO()
    with tarfile.open(fileobj=folder, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return folder.getvalue()


def _in_memory(content: bytes, stack: ExitStack) -> int:
    file = stack.enter_context(os.fdopen(os.memfd_create("sandbox"), "w+b"))
    file.write(content)
    file.seek(0)
    return file.fileno()


def _walls(toolchains: Sequence[Path]) -> list[str]:
    """The options that are the same for every bot."""
    shown = [*(path for pattern in _SYSTEM for path in Path("/").glob(pattern)), *toolchains]
    options = ["--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent"]
    options += ["--hostname", "judge", "--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
    for path in shown:
        is_link = path.is_symlink()
        source = path.readlink() if is_link else path
        options += ["--symlink" if is_link else "--ro-bind", str(source), str(path)]
    for package in (Path(__file__).resolve().parents[2] / name for name in _OUR_PACKAGES):
        if package.is_dir() and any(map(package.is_relative_to, shown)):
            options += ["--tmpfs", str(package), "--remount-ro", str(package)]
    search = os.pathsep.join([*(str(folder / "bin") for folder in toolchains), "/usr/bin", "/bin"])
    for name, value in {"PATH": search, **_VARIABLES}.items():
        options += ["--setenv", name, value]
    return options
