"""A team reads its own source, and a log leads to its lines."""

import re
from html import unescape

import pytest

from bots.protocol.languages import LANGUAGES, Source
from oracle_server.contests.hosting.source_view import SHOWN_LINES, linked_log, shown_files
from tests.support.hosting import host, zipped


def text_of(markup):
    return unescape(re.sub("<[^>]+>", "", str(markup)))


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_colours_change_no_line_of_a_source(language):
    text = language.starter + '/* <b>\n&amp; */ """ <i>\n\' "\n`\nend'
    saved = text.replace("\n", "\r\n").encode("utf-8-sig")
    [file] = shown_files(Source({language.starter_file: saved}, language.starter_file))
    assert list(map(text_of, file.lines)) == text.split("\n")
    assert all(line.count("<span") == line.count("</span>") for line in file.lines)
    assert '<span class="keyword">for</span>' in "".join(file.lines)


def test_a_page_holds_a_bounded_part_of_a_huge_source():
    files = {"a.txt": b"more", "bot.py": b"x\n" * 500_000, "table.bin": b"\0"}
    main, more, data = shown_files(Source(files, "bot.py"))
    assert (len(main.lines), main.is_cut) == (SHOWN_LINES, True)
    assert (more.lines, more.is_cut, data.lines) == ([], True, None)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("bot.py", '  File "/home/bot/./bot.py", line 12, in <module>'),
        ("bot.py", "Sorry: IndentationError: unexpected indent (bot.py, line 12)"),
        ("bot.cpp", "./bot.cpp:12:5: error: 'oops' was not declared in <this> scope"),
        ("src/main.rs", " --> ./src/main.rs:12:5"),
        ("src/a/Bot.java", "\tat a.Bot.main(Bot.java:12)"),
    ],
)
def test_a_message_leads_to_the_line_that_it_names(path, message):
    log = f"{message}\nro{path.rpartition('/')[2]}:3"
    linked = linked_log(log, ["README", path])
    assert (re.findall('href="(.*?)"', linked), text_of(linked)) == (["#line-1-12"], log)


async def test_a_source_can_be_read_without_a_judge_for_it_and_after_the_reveal(api):
    cup = await host(api)
    project = zipped({"bot.py": "import helper", "helper.py": "# <a trick>"})
    packed = await cup.hand_in("Ants", project, "mine.zip")
    single = await cup.hand_in("Bees", "class Bot { /* <a trick> */ }", "Bot.java")
    await cup.claim(["go"])
    assert "Source in Java" in await api.page(single["self"])
    await cup.call("DELETE", "/queue")
    await cup.post("/reveal")
    for bot in (packed, single):
        assert "&lt;a trick&gt;" in await api.page(bot["self"])
    assert await (await api.request("GET", f"{packed['self']}/source")).read() == project
