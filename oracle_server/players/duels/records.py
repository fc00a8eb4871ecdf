"""Wins, ties, losses and ratings, for each difficulty."""

from typing import NamedTuple

from contest.duels.rating import FIRST_RATING, Skill, rate
from contest.game.board import Board
from oracle_server.database.pool import Connection, Queryable
from oracle_server.players.accounts.players import Player
from oracle_server.players.duels.model import Duel

# In the order of the players' ids, so that two duels which end together cannot deadlock.
_LOCK_RECORDS = """
    INSERT INTO records (player_id, pool_size, length, mu, sigma, rating)
    SELECT player_id, $2, $3, $4, $5, $6 FROM unnest($1::bigint[]) AS player_id ORDER BY player_id
    ON CONFLICT (player_id, pool_size, length) DO UPDATE SET wins = records.wins
    RETURNING player_id, mu, sigma
"""

_ADD_RESULT = """
    UPDATE records
    SET wins = wins + $4, ties = ties + $5, losses = losses + $6, mu = $7, sigma = $8, rating = $9,
        rated = rated OR $10
    WHERE player_id = $1 AND pool_size = $2 AND length = $3
"""

_RATING = "SELECT rating FROM records WHERE player_id = $1 AND pool_size = $2 AND length = $3"

_RECORDS = """
    SELECT pool_size, length, wins, ties, losses, rating, rated FROM records
    WHERE player_id = $1
    ORDER BY wins + ties + losses DESC, pool_size, length
"""

# The rating of a new player is above that of many who have played, but has not been earned.
_RANKINGS = """
    SELECT rank() OVER (ORDER BY rated DESC, rating DESC),
           id, name, is_house, wins, ties, losses, rating, rated
    FROM records JOIN players ON players.id = player_id
    WHERE pool_size = $1 AND length = $2 AND NOT is_deleted
    ORDER BY rated DESC, rating DESC, wins DESC, losses, name_key
    OFFSET $3 LIMIT $4
"""

_POPULAR = """
    SELECT pool_size, length FROM records JOIN players ON players.id = player_id
    WHERE NOT is_deleted
    GROUP BY 1, 2 ORDER BY count(*) DESC, 1, 2 LIMIT $1
"""


class DuelRecord(NamedTuple):
    wins: int
    ties: int
    losses: int
    rating: int
    rated: bool


class Ranking(NamedTuple):
    rank: int
    player: Player
    score: DuelRecord


async def record_result(transaction: Connection, duel: Duel, winner: int | None) -> None:
    """`winner` is a seat. Only a duel from the lobby moves the ratings."""
    board, player_ids = duel.terms.board, [player.id for player in duel.seats]
    rows = await transaction.fetch(
        _LOCK_RECORDS, player_ids, board.base, board.length, *Skill(), FIRST_RATING
    )
    before = {player_id: Skill(mu, sigma) for player_id, mu, sigma in rows}
    skills = [before[player_id] for player_id in player_ids]
    for seat, skill in enumerate(rate(skills, winner) if duel.rated else skills):
        counts = [int(winner == each) for each in (seat, None, 1 - seat)]
        whose = (player_ids[seat], board.base, board.length)
        await transaction.execute(_ADD_RESULT, *whose, *counts, *skill, skill.rating, duel.rated)


async def read_rating(database: Queryable, player: Player, board: Board) -> int:
    rating: int | None = await database.fetchval(_RATING, player.id, board.base, board.length)
    return FIRST_RATING if rating is None else rating


async def read_records(database: Queryable, player: Player) -> dict[Board, DuelRecord]:
    """The most played first."""
    return {
        Board(*row[:2]): DuelRecord(*row[2:]) for row in await database.fetch(_RECORDS, player.id)
    }


async def read_rankings(database: Queryable, board: Board, skip: int, count: int) -> list[Ranking]:
    rows = await database.fetch(_RANKINGS, board.base, board.length, skip, count)
    return [Ranking(row[0], Player(*row[1:4]), DuelRecord(*row[4:])) for row in rows]


async def popular_boards(database: Queryable, count: int) -> list[Board]:
    return [Board(*row) for row in await database.fetch(_POPULAR, count)]
