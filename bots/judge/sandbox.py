"""Runs a team's programs under bubblewrap, where they see only their own folder and the tools."""

import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from bots.client.errors import ContestError
from bots.judge.log import Log
from bots.protocol.hosting import LIMITS, MIB, Limits
from bots.protocol.languages import LANGUAGES
from bots.strategies.program.process import Process

_NOBODY = 65534
_WATCH_SECONDS = 0.1
_HOME = "/bot"

# Not all of /usr, since /usr/local and /usr/src are where people keep things of their own.
_SYSTEM = (
    "usr/bin", "usr/include", "usr/lib*", "usr/share", "bin", "lib*",
    "etc/alternatives", "etc/java*", "etc/ld.so.cache",
)  # fmt: skip
_OUR_PACKAGES = ("bots", "contest", "oracle_server")

_HOW_TO_INSTALL = (
    "A judge needs bubblewrap 0.8 or later, on Linux. Install it with `apt install bubblewrap`, "
    "`dnf install bubblewrap` or `conda install -c conda-forge bubblewrap`."
)


class SandboxError(ContestError):
    """This machine cannot judge."""


class Sandbox:
    """`toolchains` are folders with more compilers in their `bin`. Bots can read all of them."""

    def __init__(self, toolchains: Sequence[Path] = ()) -> None:
        """Raises `SandboxError` unless it works."""
        bubblewrap = shutil.which("bwrap") if sys.platform == "linux" else None
        if bubblewrap is None:
            raise SandboxError(_HOW_TO_INSTALL)
        self._bubblewrap = bubblewrap
        self.walls = _walls([each.resolve() for each in toolchains])
        self._user = _NOBODY if os.geteuid() == 0 else None  # no limit on processes binds root
        # A sandbox dies with the thread that started it, so that one has to last.
        self._starter = ThreadPoolExecutor(1)
        if fault := self._fault_of(["true"]):
            raise SandboxError(
                f"The sandbox does not start here: {fault}\n{_HOW_TO_INSTALL} It needs user "
                "namespaces, which a container or AppArmor may forbid."
            )

    def languages(self) -> list[str]:
        """Those whose tools work inside it. Raises `SandboxError` if there is none."""
        tools = {name: language.tool for name, language in LANGUAGES.items()}
        if found := [name for name in tools if not self._fault_of([tools[name], "--version"])]:
            return found
        raise SandboxError(
            f"The sandbox has none of {', '.join(tools.values())}. Install them in /usr/bin, or "
            "name their folder with --toolchain."
        )

    @contextmanager
    def workspace(
        self, files: Mapping[str, bytes], limits: Limits, log: Log
    ) -> Iterator["Workspace"]:
        """A new folder with these files, which is deleted afterwards."""
        with TemporaryDirectory(prefix="oracle-judge-") as name:
            folder = Path(name).resolve()
            for file, content in files.items():
                path = (folder / file).resolve()
                if not path.is_relative_to(folder):
                    raise ContestError(f"the server sent a file outside the source: {file!r}")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            for path in (folder, *folder.rglob("*")) if self._user else ():
                os.chown(path, _NOBODY, _NOBODY)
            yield Workspace(self, folder, limits, log)

    def launch(self, options: Sequence[str], stdin: int, stdout: int, stderr: int) -> Process:
        """`options` are bubblewrap's, and then the command."""
        return self._starter.submit(
            lambda: subprocess.Popen(
                [self._bubblewrap, *options],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd="/",
                env={},  # bubblewrap's own can be read from inside
                user=self._user,
                group=self._user,
                extra_groups=[] if self._user else None,
                start_new_session=True,
            )
        ).result()

    def _fault_of(self, words: Sequence[str]) -> str | None:
        log = Log(LIMITS.output_bytes)
        try:
            with self.workspace({}, LIMITS, log) as workspace:
                status = workspace.build(words)
        except OSError as error:
            return str(error)
        log.wait_for_output()
        return None if status == 0 else log.text.rpartition("\n")[2] or f"status {status}"


class Workspace(NamedTuple):
    """One source's folder. What its commands print as errors goes to the log."""

    sandbox: Sandbox
    folder: Path
    limits: Limits
    log: Log

    def build(self, words: Sequence[str]) -> int | None:
        """The command may write to the folder. Returns its status, or None if it took too long."""
        process = self._start(words, is_build=True)
        try:
            return process.wait(self.limits.build_seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            process.kill()
            process.wait()

    def start(self, words: Sequence[str]) -> Process:
        """With pipes to its input and output. All that it starts ends with it."""
        return self._start(words, is_build=False)

    def _start(self, words: Sequence[str], *, is_build: bool) -> Process:
        limits, scratch = self.limits, self.limits.scratch_mib * MIB
        options = [
            *("--size", str(scratch), "--tmpfs", "/tmp"),  # first, or it would hide a toolchain
            *self.sandbox.walls,
            *("--size", str(scratch), "--tmpfs", "/dev/shm"),  # Python's multiprocessing needs it
            *("--bind" if is_build else "--ro-bind", str(self.folder), _HOME, "--chdir", _HOME),
            *("--remount-ro", "/"),
            # Set inside, so that only the sandbox's own processes count.
            *("prlimit", f"--nproc={limits.processes}", f"--data={limits.memory_mib * MIB}"),
            *(f"--fsize={scratch}", f"--nofile={limits.open_files}", "--core=0", "--"),
            *words,
        ]
        errors, into_errors = os.pipe()
        self.log.follow(os.fdopen(errors, "rb", buffering=0))
        streams = (subprocess.DEVNULL, into_errors) if is_build else (subprocess.PIPE,) * 2
        try:
            process = self.sandbox.launch(options, *streams, into_errors)
        finally:
            os.close(into_errors)
        threading.Thread(
            target=_watch_memory, args=(process, limits, self.log), daemon=True
        ).start()
        return process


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
    for name, value in {"PATH": search, "HOME": "/tmp", "LANG": "C.UTF-8"}.items():
        options += ["--setenv", name, value]
    return options


def _watch_memory(process: Process, limits: Limits, log: Log) -> None:
    """The kernel's limit holds for each process. This one holds for all of them together."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(process.pid)
        while process.poll() is None:
            time.sleep(_WATCH_SECONDS)
            if sum(map(_memory_of, root.children(recursive=True))) > limits.memory_mib * MIB:
                log.note(f"It was stopped for using more than {limits.memory_mib:,} MiB of memory.")
                process.kill()
                return


def _memory_of(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_info().rss
    return 0
