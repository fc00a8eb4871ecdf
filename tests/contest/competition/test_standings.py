from hypothesis import given, strategies as st

from contest.competition.standings import rank_by
from tests.support.results import result_of


@given(st.lists(st.lists(st.integers(1, 4), max_size=3), max_size=8))
def test_a_rank_is_one_more_than_the_number_of_better_entries(entries):
    def merit(games):
        return len(games), -sum(games), -max(games, default=0)

    ranked = rank_by(entries, lambda games: result_of(games).sort_key)
    assert sorted(games for _, games in ranked) == sorted(entries)
    assert [place for place, _ in ranked] == sorted(place for place, _ in ranked)
    for place, games in ranked:
        assert place == 1 + sum(merit(other) > merit(games) for other in entries)
