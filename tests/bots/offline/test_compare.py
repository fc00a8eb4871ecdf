from random import Random

from bots.offline.bench import PlayedGame
from bots.offline.compare import compare_games
from bots.offline.schedule import Schedule
from contest.competition.plan import BoardPlan

ONE_BOARD = Schedule([BoardPlan(6, 4, "fair", 100, 5_000)])


def games(random, count, mean=5):
    return [PlayedGame((), (), True, random.gauss(mean, 0.3)) for _ in range(count)]


def test_looking_again_and_again_names_one_of_two_equal_bots_less_than_once_in_twenty():
    random, careful, careless = Random(0), 0, 0
    for _ in range(600):
        first, second = games(random, 160), games(random, 160)
        looks = [([first[:n]], [second[:n]]) for n in (10, 20, 40, 80, 160)]
        careless += any(compare_games(ONE_BOARD, *each).is_clear for each in looks)
        careful += any(
            compare_games(ONE_BOARD, *each, look=look).is_clear
            for look, each in enumerate(looks, 1)
        )
    assert careful <= 600 / 20 < careless / 2


def test_the_games_that_it_advises_usually_show_a_difference_of_that_size():
    random = Random(1)
    trials = (([games(random, 20)], [games(random, 20)]) for _ in range(100))
    seen = next(
        comparison
        for each in trials
        if 40 < ((comparison := compare_games(ONE_BOARD, *each)).games_needed or 0) < 120
    )
    count, mean = seen.games_needed, 5 + seen.difference
    trials = [([games(random, count, mean)], [games(random, count)]) for _ in range(100)]
    assert 60 <= sum(compare_games(ONE_BOARD, *each).is_clear for each in trials) <= 95
