"""Projects as people keep them are built and played."""

from contextlib import closing, suppress

import pytest

from bots.judge.contestant import Contestant, Failed
from bots.judge.log import Log
from bots.protocol.hosting import LIMITS
from bots.protocol.languages import LANGUAGES
from contest.competition.plan import BoardPlan
from oracle_server.contests.hosting.unpacking import unpack
from tests.support.hosting import zipped
from tests.support.programs import missing, program

PY, JS, JAVA, CPP, C, RUST, GO = (language.starter for language in LANGUAGES.values())

IMPORT = 'import { createInterface } from "node:readline";'
REQUIRING = JS.replace(IMPORT, 'const { createInterface } = require("readline");\n(async () => {')
MAIN = "public static void main(String[] args) {"
DEEP_JAVA = "public static int down(int n) { return n == 0 ? 0 : down(n - 1) + 1; }"
DEEP_C = "long down(long n) { volatile char pad[64] = {1}; return n ? down(n - 1) + pad[0] : 0; }\n"

PROJECTS = {
    "a repository": {
        "lab-main/src/bot.py": "import helper, src.helper\nopen('data/table')\n" + PY,
        "lab-main/src/helper.py": "import sys; sys.setrecursionlimit(10**6)",
        "lab-main/src/._bot.py": "\0",
        "lab-main/data/table": "",
        "lab-main/tests/test_bot.py": "def broken(:",
    }
    | {f"lab-main/.git/objects/{n}": "" for n in range(150)},
    "a package in src": {
        "pyproject.toml": "",
        "src/lab/__init__.py": "",
        "src/lab/main.py": "import lab.table, table; from . import table\n" + PY,
        "src/lab/table.py": "open('pyproject.toml')",
    },
    "only a package": {
        "lab/__init__.py": "",
        "lab/__main__.py": "import lab.table\n" + PY,
        "lab/table.py": "open('table.py')",
    },
    "a header named like the system's": {
        "src/main.c": '#include "search.h"\n#include <memory.h>\nOurs a; Mine b;\n' + C,
        "lib/search.h": "typedef int Ours;",
        "include/memory.h": "typedef int Mine;",
    },
    "a library crate": {
        "Cargo.toml": '[package]\nname = "my-lab"',
        "src/main.rs": RUST + "fn unused() { my_lab::table() }",
        "src/lib.rs": "pub fn table() {}",
    },
    "require": {"main.js": "require('./table')\n" + REQUIRING + "})()", "table.js": ""},
    "import in a .js": {"bot.js": JS + "(function down(n) { n && down(n - 1) })(200000)"},
    "Maven": {
        "pom.xml": "",
        "src/main/java/lab/Main.java": "/*\npublic class Old {}\n*/\n  package lab; import util.*;"
        + JAVA.replace("class Bot", "class Main").replace(MAIN, f"{MAIN} Deep.down(1000000);"),
        "src/main/java/util/Deep.java": f"package util; public class Deep {{ {DEEP_JAVA} }}",
        "src/main/java/lab/Main copy.java": "package lab; public class Main { oops",
        "src/test/java/lab/MainTest.java": "package lab; import org.junit.Test; class MainTest {}",
        "target/classes/lab/Main.class": "stale",
    },
    "Java under another name": {
        "Bot.java": "import java.util.*; class First {}"
        + JAVA.replace("import java.util.*;", "").replace("class Bot", "class Solver")
    },
    "CMake": {
        "src/main.cc": '#include <lab/table.h>\n#include "inline.cpp"\nint unnamed();\n'
        + CPP.replace("int main() {", "int main() { if (table() + unnamed() != 3) return 1;"),
        "include/lab/table.h": "int table();",
        "src/table.cc": "int table() { return 1; }",
        "src/table_old.cc": "int table() { return 7; }",
        "src/inline.cpp": "int included() { return 0; }",
        "src/-other.cpp": "int unnamed() { return 2; }",
        "old/table.cc": "oops",
        "test.cpp": "#include <gtest/gtest.h>\nint main() {}",
        "bot/notes.h": "",
        "cmake-build-debug/CMakeFiles/id.cpp": "int main() {}",
    },
    "deep recursion": {"bot.c": DEEP_C + C.replace("main(void) {", "main(void) { down(2000000);")},
    "Cargo": {"Cargo.toml": "", "src/main.rs": RUST + "mod table;", "src/table.rs": ""},
    "a Cargo.toml that cannot be read": {"Cargo.toml": "a = " + "[" * 5_000, "main.rs": RUST},
    "a Go module": {
        "go.mod": "module lab\n\ngo 1.99.0\n",
        "main.go": GO + "var _ = table()",
        "table.go": "package main\nfunc table() int { return 1 }",
        "main_test.go": "oops",
        "old.go": GO,
    },
    "Go packages": {
        "go.mod": "module lab\n\ngo 1.99.3\ntoolchain go1.99.4\n",
        "main.go": GO.replace('"bufio"', '"bufio"\n_ "lab/table"'),
        "table/table.go": "package table",
    },
}


def tried(sandbox, files):
    """Its outcome on a small board, and its log."""
    source, log = unpack("bot.zip", zipped(files)), Log(LIMITS.output_bytes)
    program(LANGUAGES[source.language].tool)
    with closing(Contestant(source, sandbox, LIMITS, log)) as bot:
        with suppress(Failed):
            bot.build()
            plan = BoardPlan(4, 3, "fair", 1, 100)
            bot.rehearse([plan.board], [plan])
        return bot.usage[0]["outcome"] if bot.usage else "build_failed", log.text


@pytest.mark.parametrize("name", PROJECTS)
def test_it_plays(sandbox, name):
    assert tried(sandbox, PROJECTS[name]) == ("played", "")


def test_an_old_copy_does_not_stand_in_for_a_file_that_is_broken(sandbox):
    outcome, log = tried(sandbox, PROJECTS["CMake"] | {"src/table.cc": "int table() { oops }"})
    assert (outcome, "src/table.cc:1" in log) == ("build_failed", True)


def test_a_runtime_that_gives_up_on_its_heap_is_out_of_memory(sandbox):
    source = JAVA.replace(MAIN, f"{MAIN} long[] all = new long[1 << 27];")
    assert tried(sandbox, {"Bot.java": source})[0] == "out_of_memory"


def test_numpy_is_imported_within_a_little_memory(sandbox):
    if "with NumPy" not in sandbox.ask(LANGUAGES["python"].version):
        missing("python3-numpy")
    source = "import numpy, os\nnumpy.ones((300, 300)) @ numpy.ones((300, 300))\n"
    source += "assert len(os.listdir('/proc/self/task')) == 1\n"
    assert tried(sandbox, {"bot.py": source + PY}) == ("played", "")
