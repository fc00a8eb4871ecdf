"""Telling players that their place in the lobby, or their challenge, has run out."""

from datetime import timedelta

from oracle_server.database.pool import Database, Queryable
from oracle_server.outbox.messages import Message
from oracle_server.players.accounts.players import Player
from oracle_server.players.notices.subscriptions import notify

SHOWN_UNTIL = "expires_at + interval '1 day'"
"""The lobby's page goes on showing what has ended, so the row stays until then."""

_NEWS_FOR = timedelta(minutes=10)

# Above a later duel, it would be taken for news of that one, or of its rematch.
_JUST_ENDED = """
    SELECT what FROM (
        SELECT 'place' AS what, expires_at FROM lobby WHERE player_id = $1
        UNION ALL
        SELECT CASE WHEN declined THEN 'declined' ELSE 'unanswered' END, expires_at
        FROM challenges WHERE challenger_id = $1
    ) AS own
    WHERE expires_at BETWEEN now() - $2::interval AND now()
      AND NOT EXISTS (SELECT FROM duels WHERE first_id = $1 AND created_at > expires_at)
      AND NOT EXISTS (SELECT FROM duels WHERE second_id = $1 AND created_at > expires_at)
    ORDER BY expires_at DESC
"""

# A row that is locked is being renewed or deleted.
_TAKE_PLACES = """
    UPDATE lobby SET expiry_told = true FROM players
    WHERE players.id = player_id AND player_id IN (
        SELECT player_id FROM lobby WHERE expires_at <= now() AND NOT expiry_told
        FOR UPDATE SKIP LOCKED
    )
    RETURNING player_id, name
"""

_TAKE_CHALLENGES = """
    UPDATE challenges SET expiry_told = true FROM players AS own, players AS other
    WHERE own.id = challenger_id AND other.id = opponent_id AND challenges.id IN (
        SELECT id FROM challenges WHERE expires_at <= now() AND NOT (expiry_told OR declined)
        FOR UPDATE SKIP LOCKED
    )
    RETURNING own.id, own.name, other.id, other.name
"""


async def just_ended(database: Queryable, player: Player) -> str | None:
    """Their `place`, or a challenge of theirs that was `declined` or went `unanswered`."""
    what: str | None = await database.fetchval(_JUST_ENDED, player.id, _NEWS_FOR)
    return what


async def tell_of_expiries(database: Database) -> int:
    """Returns of how many."""
    async with database.transaction() as transaction:
        places = await transaction.fetch(_TAKE_PLACES)
        for row in places:
            body = "No opponent came in time. Join the lobby again to go on waiting."
            news = Message("Your place in the Mastermind lobby has expired", body, "/lobby")
            await notify(transaction, Player(*row), ["match"], news, _NEWS_FOR)
        challenges = await transaction.fetch(_TAKE_CHALLENGES)
        for *challenger, other_id, other_name in challenges:
            body = f"{other_name} did not answer your challenge in time."
            news = Message("Your Mastermind challenge has expired", body, "/lobby", None, other_id)
            await notify(transaction, Player(*challenger), ["challenge"], news, _NEWS_FOR)
    return len(places) + len(challenges)
