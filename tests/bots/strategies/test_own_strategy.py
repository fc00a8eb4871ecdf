import re

import pytest

from bots import StrategyError, bench, make_strategy
from contest import Board

BOARD = Board(3, 2)
EVERY_CODE_IN_ORDER = sum(range(1, BOARD.size + 1))


def play(name):
    return bench(make_strategy(name, BOARD), BOARD, max_guesses=20)


@pytest.mark.parametrize("wrap", ["list", "tuple", "iter", "numpy.array"])
def test_a_function_may_return_any_sequence_of_integers(bot_file, wrap):
    source = f"import numpy\ndef guess(board, history): return {wrap}(board.code_at(len(history)))"
    assert play(bot_file(source)).guesses == EVERY_CODE_IN_ORDER


def test_a_class_gets_an_instance_for_each_game(bot_file):
    source = """
from __future__ import annotations
from dataclasses import dataclass

@dataclass
class Bot:
    board: object
    tried: int = 0

    def guess(self, history):
        self.tried += 1
        return self.board.code_at(self.tried - 1)
"""
    assert play(bot_file(source, "Bot")).guesses == EVERY_CODE_IN_ORDER


def test_a_bot_can_import_the_files_beside_it(bot_file, tmp_path):
    (tmp_path / "beside_the_bot.py").write_text("def guess(b, h): return b.code_at(len(h))")
    assert play(bot_file("from beside_the_bot import guess")).solved == BOARD.size


def test_a_file_saved_on_windows_is_read(bot_file):
    name = bot_file("\ufeffdef guess(b, h):\r\n\treturn b.code_at(len(h))\r\n")
    assert play(name).solved == BOARD.size


def test_an_exception_is_reported_with_its_line_and_the_game(bot_file):
    name = bot_file("def guess(board, history):\n    return [0, 0] if not history else 1 / 0")
    with pytest.raises(StrategyError) as caught:
        play(name)
    report = str(caught.value)
    assert 'bot.py", line 2' in report
    assert "ZeroDivisionError" in report
    assert "1. 00  1 full, 0 partial" in report
    assert "own.py" not in report


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        ("None", "returned None, not a list of 2 integers"),
        ("'01'", "returned '01', not a list"),
        ("[0, 1.0]", "returned [0, 1.0], not a list"),
        ("[True, 0]", "returned [True, 0], not a list"),
        ("{0, 1}", "returned {0, 1}, not a list"),
        ("[0]", "guessed [0], which needs 2 digits"),
        ("[0, 3]", "guessed [0, 3], which has 3 at index 1"),
        ("exit(0)", "SystemExit"),
    ],
)
def test_an_invalid_guess_is_reported_with_the_game(bot_file, returned, cause):
    name = bot_file(f"def guess(board, history): return {returned} if history else [2, 2]")
    with pytest.raises(StrategyError, match=f"(?s){re.escape(cause)}.*1. 22  0 full"):
        play(name)


@pytest.mark.parametrize(
    ("source", "name", "cause"),
    [
        ("def gues(b, h): ...", "guess", "no function or class 'guess'; it defines gues"),
        ("def guess(b, h)", "guess", "SyntaxError"),
        ("import no_such_module", "guess", "No module named 'no_such_module'"),
        ("def guess(history): ...", "guess", "takes 1 positional argument"),
        ("class Bot: ...", "Bot", "needs a method guess"),
        ("class Bot:\n def guess(self, history): ...", "Bot", "failed to start"),
    ],
)
def test_a_bot_that_cannot_be_called_is_refused_with_the_cause(bot_file, source, name, cause):
    with pytest.raises(StrategyError, match=cause):
        play(bot_file(source, name))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("mine.py", "as in mine.py:guess"),
        ("mine.py:", "as in mine.py:guess"),
        ("a.py:b", "no file"),
    ],
)
def test_a_name_that_leads_nowhere_is_refused(name, cause):
    with pytest.raises(StrategyError, match=cause):
        make_strategy(name, BOARD)


@pytest.mark.parametrize(("kind", "name"), [("def", "guess"), ("class", "Bot")])
def test_the_bots_in_the_manual_solve_every_code(bot_file, manual_example, tmp_path, kind, name):
    (tmp_path / "walk.py").write_text(manual_example("def misfit"))
    assert play(bot_file(manual_example(f"{kind} {name}"), name)).solved == BOARD.size
