"""The languages that a judge can know. To add one, add it here and give it a starter program."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple


class Main(NamedTuple):
    """What the main file must be called, and the name by which it is run."""

    file: str
    name: str


class Language(NamedTuple):
    label: str
    main_file: str
    build: str
    """`{sources}` stands for all files with the main one's ending."""
    run: str
    find_main: Callable[[str], Main] | None = None
    """For a language in which the main file's text has a say."""
    needs_utf8: bool = False
    """javac refuses a byte-order mark, and other code pages even in a comment."""

    @property
    def ending(self) -> str:
        return self.main_file[self.main_file.rindex(".") :]

    @property
    def tool(self) -> str:
        return self.build.split()[0]

    def main_in(self, text: str) -> Main:
        return self.find_main(text) if self.find_main else Main(self.main_file, self.main_file)

    def build_command(self, files: Collection[str]) -> list[str]:
        # With ./ before it, no name can be taken for an option.
        sources = [f"./{name}" for name in sorted(files) if name.endswith(self.ending)]
        words = (sources if word == "{sources}" else [word] for word in self.build.split())
        return [word for part in words for word in part]

    def run_command(self, main: Main) -> list[str]:
        return [word.format(main=main.name) for word in self.run.split()]


def _java_main(text: str) -> Main:
    """A single file may have had any name, but Java wants it named after its public class."""
    a_class = r"(?:final +|abstract +)?class +(\w{1,50})\b"
    public = re.search(rf"(?m)^public +{a_class}", text)
    before_main = re.split(r"\bvoid +main\b", text)[0]
    classes = re.findall(rf"(?m)^(?:public +)?{a_class}", before_main) or ["Bot"]
    package = re.search(r"(?m)^package +([\w.]{1,200})", text)
    name = f"{package[1]}.{classes[-1]}" if package else classes[-1]
    return Main(f"{public[1] if public else 'Bot'}.java", name)


LANGUAGES = {
    "python": Language("Python", "bot.py", "python3 -m py_compile bot.py", "python3 -u bot.py"),
    "javascript": Language("JavaScript", "bot.mjs", "node --check bot.mjs", "node bot.mjs"),
    "java": Language(
        "Java",
        "Bot.java",
        "javac -J-Xmx512m -J-XX:ActiveProcessorCount=1 -encoding UTF-8 -proc:none -d . {sources}",
        "java -Xmx512m -XX:ActiveProcessorCount=1 -cp . {main}",
        _java_main,
        needs_utf8=True,
    ),
    "cpp": Language("C++", "bot.cpp", "g++ -O2 -std=gnu++20 -o bot {sources}", "./bot"),
}
