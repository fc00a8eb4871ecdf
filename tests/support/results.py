from collections import Counter

from contest.competition.plan import BoardPlan
from contest.competition.results import BoardResult, EntryResult
from contest.competition.standings import Score


def result_of(lengths, *, lost=0, open_games=0, max_guesses=5_000):
    """Of an entry on one board, which has solved a game in each of these numbers of guesses."""
    plan = BoardPlan(6, 4, "fair", len(lengths) + lost + open_games, max_guesses)
    return EntryResult((BoardResult(plan, Score(Counter(lengths), lost)),))
