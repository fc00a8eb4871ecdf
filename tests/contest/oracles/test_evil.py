from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from random import Random

import pytest
from hypothesis import given, settings, strategies as st

from benchmarks.count_then_bisect import count_then_bisect
from contest import Board, Game, InvalidCode, Turn, Verdict, new_game
from contest.oracles.evil import EvilOracle, NoWitness, oracle
from tests.support.games import (
    any_boards,
    codes_of,
    fair_games,
    fits,
    plain_candidates,
    plain_score,
    small_boards,
)

LARGEST = Board(100, 40)
seeds = st.binary(max_size=8)


def good(game, random):
    return game.witnesses[-1] if game.witnesses else at_random(game, random)


def at_random(game, random):
    return game.board.random_code(random)


def repeated(game, random):
    return random.choice(game.history).guess if game.history else at_random(game, random)


def contradictory(game, random):
    """A rearranged earlier guess, which its verdict has all but always ruled out."""
    return random.sample(repeated(game, random), game.board.length)


def one_colour(game, random):
    return [random.randrange(game.board.base)] * game.board.length


MANNERS = [good, at_random, repeated, contradictory, one_colour]


@pytest.mark.parametrize("boards", [small_boards, any_boards], ids=["small", "any"])
@settings(max_examples=15)
@given(data=st.data(), seed=seeds, force_sampling=st.booleans())
def test_some_code_always_fits_all_its_answers(boards, data, seed, force_sampling):
    board, random = data.draw(boards), Random(seed)
    game = Game(board, EvilOracle(board, seed, force_sampling=force_sampling))
    for manner in data.draw(st.permutations(MANNERS * 2)):
        if not game.solved:
            game.guess(manner(game, random))
            assert 1 <= len(game.witnesses) <= 8
            assert all(fits(board.check(code), game.history) for code in game.witnesses)


@given(fair_games(small_boards), seeds, st.data())
def test_on_a_small_board_each_answer_keeps_a_largest_class(game, seed, data):
    board, _, history = game
    guess = data.draw(codes_of(board))
    sizes = Counter(plain_score(code, guess) for code in plain_candidates(board, history))
    verdict, _ = EvilOracle(board, seed).answer(guess, history)
    assert sizes[verdict] == max(sizes.values())


@settings(max_examples=15)
@given(st.data(), seeds)
def test_on_a_large_board_it_is_exact_again_once_few_codes_are_left(data, seed):
    narrowed, board = Board(3, 6), Board(100, 6)
    _, code, history = data.draw(fair_games(st.just(narrowed), max_turns=3))
    guess = data.draw(codes_of(narrowed))
    sizes = Counter(plain_score(each, guess) for each in plain_candidates(narrowed, history))
    history += [Turn((colour,) * 6, Verdict(0, 0)) for colour in range(3, 100)]
    verdict, _ = EvilOracle(board, seed).answer(guess, history, [code])
    assert sizes[verdict] == max(sizes.values())


@pytest.mark.parametrize("force_sampling", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_it_concedes_only_when_no_other_code_is_left(seed, force_sampling):
    board = Board(9, 1)
    game = Game(board, EvilOracle(board, bytes([seed]), force_sampling=force_sampling))
    assert [game.guess([colour]).full for colour in range(9)] == [0] * 8 + [1]


def test_the_seed_breaks_ties():
    verdicts = {EvilOracle(Board(6, 4), bytes([n])).answer((0, 0, 1, 1)).verdict for n in range(30)}
    assert verdicts == {(0, 0), (0, 1), (1, 0)}  # each leaves 256 codes


def transcript(board):
    game, random = new_game(board, "evil", seed=7), Random(7)
    steps = []
    for manner in at_random, one_colour, at_random, repeated:
        question = (tuple(manner(game, random)), game.history, game.witnesses)
        steps.append((game.oracle, question, (game.guess(question[0]), game.witnesses)))
    return steps


@pytest.mark.parametrize(
    "make_pool",
    [lambda: ProcessPoolExecutor(1, get_context("spawn")), lambda: ThreadPoolExecutor(4)],
    ids=["a new process", "racing threads"],
)
def test_games_taken_up_in_any_order_elsewhere_get_the_same_answers(make_pool):
    steps = [*transcript(Board(6, 4)), *transcript(Board(10, 5)), *transcript(LARGEST)][::-1]
    with make_pool() as pool:
        answers = [pool.submit(oracle.answer, *question) for oracle, question, _ in steps]
    assert [answer.result() for answer in answers] == [answer for *_, answer in steps]


@pytest.fixture
def hard_game():
    """So many random guesses that no search could find the code again."""
    random = Random(0)
    code, *guesses = (LARGEST.random_code(random) for _ in range(5000))
    return code, [Turn(guess, plain_score(code, guess)) for guess in guesses]


def test_any_one_sound_witness_carries_the_longest_game_on(hard_game):
    code, history = hard_game
    unsound, guess = (0,) * 40, tuple(range(40))
    answer = EvilOracle(LARGEST, b"").answer(guess, history, [unsound] * 9 + [code])
    assert answer == (plain_score(code, guess), (code,))


def test_without_a_sound_witness_it_refuses_rather_than_lie(hard_game):
    _, history = hard_game
    with pytest.raises(NoWitness):
        EvilOracle(LARGEST, b"").answer((1,) * 40, history[:100], [(0,) * 40])


def test_lost_witnesses_are_found_again_where_a_search_can():
    history = [Turn((0,) * 40, Verdict(3, 0))]
    verdict, witnesses = EvilOracle(LARGEST, b"").answer((1,) * 40, history)
    assert fits(witnesses[0], [*history, Turn((1,) * 40, verdict)])


@pytest.mark.parametrize(
    ("guess", "stops_early"),
    [((1,) * 40, True), ((0,) * 20 + (99,) * 20, False)],
    ids=["a clear leader", "a tie"],
)
def test_sampling_stops_early_only_for_a_clear_leader(monkeypatch, guess, stops_early):
    sizes, keep_most = [], oracle._keep_most

    def spy(codes, *arguments, **options):
        sizes.append(len(codes))
        return keep_most(codes, *arguments, **options)

    monkeypatch.setattr(oracle, "_keep_most", spy)
    history = [Turn((0,) * 40, Verdict(1, 0)), Turn((99,) * 40, Verdict(0, 0))]
    EvilOracle(LARGEST, b"").answer(guess, history, [(0,) + (2,) * 39])
    assert (sizes[0] < oracle.SAMPLES / 3) == stops_early


def test_a_guess_of_another_board_is_refused():
    with pytest.raises(InvalidCode, match="has 100 at index 0"):
        EvilOracle(LARGEST, b"").answer((100,) * 40)


def test_sampling_drives_the_yardstick_bot_close_to_its_worst_case():
    board = Board(30, 12)
    worst = board.base + sum((free - 1).bit_length() for free in range(1, board.length + 1))
    game = new_game(board, "evil", seed=0)
    assert worst - 3 <= count_then_bisect(game) <= worst
    assert game.solved
