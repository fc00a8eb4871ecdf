"""How each language is built and run. Only what the main file needs is built."""

import os.path
import re
import shlex
import tomllib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib import resources
from pathlib import PurePosixPath
from types import MappingProxyType
from typing import NamedTuple

from bots.judge.sandbox import HOME
from bots.protocol.hosting import Limits
from bots.protocol.languages import LANGUAGES, Language, Source, has_main_function

_INCLUDE = re.compile(rb'#\s*include\s*["<]([^">\n]+)')
_HEADERS = (".h", ".hh", ".hpp", ".hxx")


class Recipe(NamedTuple):
    """Two shell scripts. A source has no hidden files, so what they make has hidden names."""

    build: str
    run: str = "./.bot"
    files: Mapping[str, bytes] = MappingProxyType({})
    """Added to the source's, or instead of them."""


def recipe_for(source: Source, limits: Limits) -> Recipe:
    return _RECIPES[source.language](LANGUAGES[source.language], source, limits)


def _python(language: Language, source: Source, limits: Limits) -> Recipe:
    """A main file inside a package is run as that package's module."""
    build, main = f"{language.compiler} {_words([source.main])}", PurePosixPath(source.main)
    root = main.parent
    while root.name.isidentifier() and str(root / "__init__.py") in source.files:
        root = root.parent
    search = ":".join(str(HOME / folder) for folder in (root, main.parent, PurePosixPath()))
    python = [f"PYTHONPATH={search}", "python3", "-u"]
    if root == main.parent:
        return Recipe(build, shlex.join(["env", *python, f"./{main}"]))
    module = ".".join(main.relative_to(root).with_suffix("").parts)
    top = os.path.commonpath(list(source.files)) or "."  # the package may be all that there is
    return Recipe(build, shlex.join(["env", "-C", top, *python, "-m", module]))


def _javascript(language: Language, source: Source, limits: Limits) -> Recipe:
    check = f"{language.compiler} {(main := _words([source.main]))}"
    # Before version 22, Node.js has to be told that a .js file has `import`.
    as_a_module = """test -e package.json || echo '{"type": "module"}' > package.json"""
    sizes = f"--max-old-space-size={_heap_mib(limits)} --stack-size={_stack_mib(limits) * 1024}"
    return Recipe(f"{check} 2>/dev/null || {{ {as_a_module}; {check}; }}", f"node {sizes} {main}")


def _java(language: Language, source: Source, limits: Limits) -> Recipe:
    paths = [source.main, *_others(language.sources_among(source.files), source)]
    # javac refuses a byte-order mark, and other code pages even in a comment.
    files = {path: source.files[path].decode("utf-8-sig", "replace").encode() for path in paths}
    builder = resources.files("bots.judge").joinpath("BuildJava.java").read_bytes()
    java = f"java -XX:+UseSerialGC -Xmx{_heap_mib(limits)}m -Xss{_stack_mib(limits)}m"
    return Recipe(
        f"{java} -XX:TieredStopAtLevel=1 ./.BuildJava.java {_words(paths)}",
        f'{java} -cp .classes:.:src/main/resources "$(cat .main)"',
        files | {".BuildJava.java": builder},
    )


def _c(endings: tuple[str, ...], language: Language, source: Source, limits: Limits) -> Recipe:
    """Files that go with an included header must compile. Others are there if the linker asks."""
    files, included = source.files, _included_by(source)
    others = _others((p for p in files if p.endswith(language.endings + endings)), source)
    others = [path for path in others if path not in included]
    others.sort(key=lambda path: has_main_function(files[path]))
    stems = {PurePosixPath(path).stem for path in included}
    paired = {
        stem: path
        for path in reversed(others)
        if (stem := PurePosixPath(path).stem) in stems and not has_main_function(files[path])
    }
    headers = _others((path for path in files if path.endswith(_HEADERS)), source)
    folders = dict.fromkeys(str(up) for path in headers for up in PurePosixPath(path).parents)
    # Only an include folder may hide a header that is asked for like <string.h>.
    search = " ".join(
        f"{'-I' if each.endswith('include') else '-iquote'} {_words([each])}" for each in folders
    )
    link = f"{language.compiler} -pthread -o .bot /tmp/needed-*.o"
    return Recipe(f"""
        n=1000
        compile() {{ n=$((n + 1)); {language.compiler} {search} -c "$2" -o /tmp/$1-$n.o; }}
        for file in {_words([source.main, *paired.values()])}; do compile needed "$file"; done
        if ! {link} -lm 2>/dev/null; then
            for file in {_words(path for path in others if path not in paired.values())}; do
                compile spare "$file" 2>>/tmp/errors || true
            done
            ar rcs /tmp/spare.a $(find /tmp -name 'spare-*.o' | sort)
            {link} /tmp/spare.a -lm || {{ cat /tmp/errors 2>/dev/null; exit 1; }}
        fi
    """)


def _rust(language: Language, source: Source, limits: Limits) -> Recipe:
    rustc = f"{language.compiler} -C strip=debuginfo"
    build = f"{rustc} --crate-name bot -o .bot {_words([source.main])}"
    try:
        name = str(tomllib.loads(source.files["Cargo.toml"].decode())["package"]["name"])
    except (KeyError, TypeError, ValueError, RecursionError):
        return Recipe(build)
    crate = shlex.quote(name.replace("-", "_"))
    if "src/lib.rs" not in source.files or crate.encode() not in source.files[source.main]:
        return Recipe(build)
    library = f"{rustc} --crate-type lib --crate-name {crate} -o /tmp/libown.rlib src/lib.rs"
    return Recipe(f"{library}\n{build} --extern {crate}=/tmp/libown.rlib")


def _go(language: Language, source: Source, limits: Limits) -> Recipe:
    others = _others(language.sources_among(source.files), source)
    others = [
        path
        for path in others
        if not (path.endswith("_test.go") or has_main_function(source.files[path]))
    ]
    folder = PurePosixPath(source.main).parent
    beside = [path for path in others if PurePosixPath(path).parent == folder]
    modules = "off" if beside == others else "auto"
    variables = f"GO111MODULE={modules} GOTOOLCHAIN=local GOPROXY=off CGO_ENABLED=0"
    # A go.mod names the Go of its author, which is often later than the judge's.
    return Recipe(f"""
        ours=$(cd /; go env GOVERSION | cut -c3- | cut -d. -f1,2)
        test ! -e go.mod || sed -i "/^toolchain /d; s/^go .*/go $ours/" go.mod
        {variables} {language.compiler} -o .bot {_words([source.main, *beside])}
    """)


_RECIPES: dict[str, Callable[[Language, Source, Limits], Recipe]] = {
    "python": _python,
    "javascript": _javascript,
    "java": _java,
    "cpp": partial(_c, (".c",)),
    "c": partial(_c, ()),
    "rust": _rust,
    "go": _go,
}


def _included_by(source: Source) -> list[str]:
    """By the main file, directly or not."""
    nearest = {PurePosixPath(path).name: path for path in reversed(_others(source.files, source))}
    reached = [source.main]
    for each in reached:
        for name in _INCLUDE.findall(source.files[each]):
            found = nearest.get(PurePosixPath(name.decode(errors="replace")).name)
            if found and found not in reached:
                reached.append(found)
    return reached[1:]


def _others(paths: Iterable[str], source: Source) -> list[str]:
    """Without the main file, and the nearest to it first: an old copy follows its original."""

    def distance(path: str) -> tuple[int, int, int]:
        return -len(os.path.commonpath([path, source.main])), path.count("/"), len(path)

    return sorted(sorted(set(paths) - {source.main}), key=distance)


def _words(paths: Iterable[str]) -> str:
    """With ./ before it, no name can be taken for an option."""
    return shlex.join(f"./{path}" for path in paths)


def _heap_mib(limits: Limits) -> int:
    """A runtime that collects garbage would otherwise size its heap by the judge's machine."""
    return limits.memory_mib * 3 // 4


def _stack_mib(limits: Limits) -> int:
    return limits.memory_mib // 4
