import re

import pytest

from oracle_server.contests.leaderboard.scales import MeanAxis
from tests.support.standings import play

CROWD = [4.4 + team / 100 for team in range(20)]


@pytest.mark.parametrize("means", [[4.6], [4.6, 7.1], [1, 4.4, 4.5, 600], [*CROWD, 5.8]])
def test_the_axis_holds_a_few_teams_however_far_apart_and_a_crowds_stragglers(means):
    low, high = MeanAxis.around(means, [0.1], marks=[4.34])
    assert low < min(*means, 4.34)
    assert high > max(means)


def test_one_very_poor_bot_does_not_flatten_a_crowd():
    assert MeanAxis.around([*CROWD, 600], [0.1]) == MeanAxis.around(CROWD, [0.1])


async def test_two_teams_and_a_newcomers_practice_each_get_a_dot(api):
    contest = await api.new_contest(games=5)
    await play(api, contest, "Ants", [4, 5, 5, 4, 5])
    await play(api, contest, "Bees", [7, 7, 8, 7, 7])
    await play(api, contest, "Newts", [20, 21, 22, 23, 24], practice=True)
    page = await api.page(contest["self"])
    rows = re.findall(r'<tr id="entry-.*?</tr>', page, re.DOTALL)
    assert ['class="dot" d="M' in row for row in rows] == [True] * 3
    assert float(re.search(r">≥([\d.]+)<", page)[1]) > 7.2
