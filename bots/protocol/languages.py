"""The languages that a judge can know.

To add one, add it here and to judge/building.py, and give it a starter program.
"""

import hashlib
import re
from collections.abc import Collection, Mapping
from importlib.resources import files
from pathlib import PurePosixPath
from typing import NamedTuple

_MAIN_FUNCTION = re.compile(rb"\bmain\s*\(")


class Language(NamedTuple):
    label: str
    endings: tuple[str, ...]
    compiler: str
    """The command that builds or checks a source, without the files."""
    version: str
    """A shell command that prints what teams are told of a judge's tools."""
    starter_file: str

    @property
    def tool(self) -> str:
        return self.compiler.split()[0]

    @property
    def starter(self) -> str:
        return files("bots.starters").joinpath(f"programs/{self.starter_file}").read_text("utf-8")

    def sources_among(self, paths: Collection[str]) -> list[str]:
        return sorted(path for path in paths if path.endswith(self.endings))


def has_main_function(source: bytes) -> bool:
    """A comment can make it err, but only towards yes."""
    return bool(_MAIN_FUNCTION.search(source))


_WITH_NUMPY = """python3 -c 'import numpy; print("with NumPy", numpy.__version__)' 2>/dev/null"""

LANGUAGES = {
    "python": Language(
        "Python",
        (".py",),
        "python3 -m py_compile",
        f"echo $(python3 --version), $({_WITH_NUMPY} || echo without NumPy)",
        "bot.py",
    ),
    "javascript": Language(
        "JavaScript",
        (".mjs", ".js", ".cjs"),
        "node --check",
        "echo Node.js $(node --version)",
        "bot.mjs",
    ),
    "java": Language("Java", (".java",), "javac -proc:none", "javac --version", "Bot.java"),
    "cpp": Language(
        "C++",
        (".cpp", ".cc", ".cxx"),
        "g++ -O2 -std=gnu++20",
        "echo g++ $(g++ -dumpfullversion)",
        "bot.cpp",
    ),
    "c": Language("C", (".c",), "gcc -O2 -std=gnu17", "echo gcc $(gcc -dumpfullversion)", "bot.c"),
    "rust": Language("Rust", (".rs",), "rustc -O --edition 2021", "rustc --version", "bot.rs"),
    "go": Language("Go", (".go",), "go build", "go env GOVERSION", "bot.go"),
}
ENDINGS = {ending: name for name, language in LANGUAGES.items() for ending in language.endings}


class Source(NamedTuple):
    files: Mapping[str, bytes]
    """By their paths, and as they were saved: a compiler reads them as on the team's machine."""
    main: str

    @property
    def language(self) -> str:
        return ENDINGS[PurePosixPath(self.main).suffix]

    @property
    def likeness(self) -> str:
        """The same for sources that differ only in packing, file names or white space."""
        squeezed = sorted(b"".join(content.split()) for content in self.files.values())
        return hashlib.sha256(b"\0".join(squeezed)).hexdigest()
