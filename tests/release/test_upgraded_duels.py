"""What players had set up before places and notices were bound to a browser or a token."""

from oracle_server.database.migrate import MIGRATIONS, migrate
from oracle_server.players.duels.expiry import SHOWN_UNTIL
from tests.support.postgres import execute, on_connection

STORED = """
    INSERT INTO players (id, name, name_key) VALUES (1, 'Ants', 'ants'), (2, 'Bees', 'bees');
    INSERT INTO credentials (id, player_id, kind, token_hash, created_at, expires_at) VALUES
        ('phone', 1, 'session', 'a', now() - interval '1 day', now() + '1 day'),
        ('laptop', 1, 'session', 'b', now(), now() + '1 day');
    INSERT INTO lobby (player_id, pool, length, round_seconds, expires_at)
    SELECT id, 'AB', 4, 60, now() + '1 hour' FROM players;
    INSERT INTO challenges (id, challenger_id, opponent_id, pool, length, round_seconds, expires_at)
    SELECT name, id, 3 - id, 'AB', 4, 60, now() + '1 hour' FROM players;
    INSERT INTO subscriptions (player_id, channel, occasions, confirmed)
    VALUES (1, 'browser', '{challenge}', true);
    INSERT INTO outbox (subscription_id, title, body, route, expires_at)
    SELECT id, 'Title', 'News', '/lobby', now() + '1 hour' FROM subscriptions;
"""


def test_each_browser_keeps_the_notices_and_only_places_with_a_credential_stay(blank_database_url):
    def rows(query):
        return set(map(tuple, on_connection(blank_database_url, lambda db: db.fetch(query))))

    on_connection(blank_database_url, lambda db: migrate(db, MIGRATIONS[:3]))
    execute(blank_database_url, STORED)

    on_connection(blank_database_url, migrate)

    assert rows("SELECT player_id, credential_id FROM lobby") == {(1, "laptop")}
    assert rows("SELECT challenger_id, credential_id FROM challenges") == {(1, "laptop")}
    assert rows(
        "SELECT session_id, occasions[1], body FROM subscriptions AS s "
        "JOIN outbox ON s.id = subscription_id"
    ) == {(session, "challenge", "News") for session in ("phone", "laptop", None)}


def test_a_declined_challenge_is_shown_for_as_long_as_it_would_have_been(blank_database_url):
    on_connection(blank_database_url, lambda db: migrate(db, MIGRATIONS[:3]))
    execute(blank_database_url, STORED)
    on_connection(blank_database_url, lambda db: migrate(db, MIGRATIONS[:10]))
    execute(blank_database_url, "UPDATE challenges SET declined = true, expires_at = '2030-01-02Z'")

    on_connection(blank_database_url, migrate)

    query = f"SELECT {SHOWN_UNTIL} = '2030-01-02Z' FROM challenges"
    assert on_connection(blank_database_url, lambda db: db.fetchval(query))
