"""Takes away all that tells who a player was, and leaves their opponents' results whole."""

from oracle_server.database.pool import Database
from oracle_server.outbox.messages import withdraw_mentions
from oracle_server.players.accounts.credentials import revoke_all
from oracle_server.players.accounts.players import Player, anonymise
from oracle_server.players.duels.challenges import decline_all
from oracle_server.players.duels.lobby import lock_pairing
from oracle_server.players.duels.preferences import delete_preferences
from oracle_server.players.duels.reading import read_open_duels
from oracle_server.players.duels.steps import go_on_without, lock_duel
from oracle_server.players.notices.subscriptions import delete_subscriptions


async def delete_player(database: Database, player: Player) -> None:
    """Their records stay, unlisted, since the duels that are under way are rated by them."""
    async with database.transaction() as transaction:
        await lock_pairing(transaction)
        # Before the player's row, for which a step that holds its duel's lock may have to wait.
        duels = [
            await lock_duel(transaction, duel.id)
            for duel in await read_open_duels(transaction, player)
        ]
        await anonymise(transaction, player)
        await revoke_all(transaction, player)  # and so their place, and the challenges they sent
        await delete_subscriptions(transaction, player)
        await delete_preferences(transaction, player)
        await withdraw_mentions(transaction, player.id)
        await decline_all(transaction, player)
        for duel in duels:
            if duel.state == "playing":
                await go_on_without(transaction, duel, player)
