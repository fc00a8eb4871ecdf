"""A team reads its own source, and a log leads to its lines."""

import re
from html import unescape

import pytest
from markupsafe import escape

from bots.protocol.languages import LANGUAGES, Source
from oracle_server.contests.hosting import colouring
from oracle_server.contests.hosting.source_view import SHOWN_LINES, linked_log, shown_files
from tests.support.hosting import host, zipped


def text_of(markup):
    return unescape(re.sub("<[^>]+>", "", str(markup)))


async def test_colours_change_no_line_of_a_source():
    odd = '/* <b>\n&amp; */ """ <i>\n\' "\n\f\t`\nend'
    texts = {each.starter_file: f"\n{each.starter}{odd}" for each in LANGUAGES.values()}
    saved = {path: text.replace("\n", "\r\n").encode("utf-8-sig") for path, text in texts.items()}
    texts["old.py"] = "# coding: cp1252\nfor Zoë in '€':\n  pass"
    saved["old.py"] = texts["old.py"].replace("\n  ", "\r  ").encode("cp1252")
    files = await shown_files(Source(saved, "bot.py"), 1)
    assert {file.path: "\n".join(map(text_of, file.lines)) for file in files} == texts
    for file in files:
        assert all(line.count("<span") == line.count("</span>") for line in file.lines)
        assert '<span class="k">for</span>' in "".join(file.lines)


async def test_a_source_whose_colours_take_too_long_is_shown_plain(monkeypatch, tmp_path):
    hasty = f"import {colouring.__name__} as it\nit.CPU_SECONDS, main = 0.05, it.main"
    (tmp_path / "hasty.py").write_text(hasty)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(colouring, "__name__", "hasty")
    text = "<b> " + "/* " * 80_000
    [file] = await shown_files(Source({"Bot.java": text.encode()}, "Bot.java"), 1)
    assert file.lines == [escape(text)]


async def test_a_page_holds_a_bounded_part_of_a_huge_source():
    files = {"a.txt": b"more", "bot.py": b"x\n" * 500_000, "table.bin": b"\0"}
    main, more, data = await shown_files(Source(files, "bot.py"), 1)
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
        assert "&lt;a trick&gt;" in await api.page(f"{bot['self']}?read")
    assert await (await api.request("GET", f"{packed['self']}/source")).read() == project
