"""Sends e-mail and SMS through the operator's gateways."""

import asyncio
from concurrent.futures import Future
from datetime import timedelta
from threading import Thread

from oracle_server.base.errors import Refusal
from oracle_server.base.gateway import Gateway
from oracle_server.database.pool import Database
from oracle_server.database.throttles import Throttle, spend
from oracle_server.outbox.addresses import recipient_key
from oracle_server.outbox.courier import Message, Undeliverable
from oracle_server.outbox.letters import note_sent
from oracle_server.settings import Settings


class GatewaySender:
    def __init__(self, database: Database, settings: Settings, channel: str) -> None:
        self._database = database
        self._settings = settings
        self._channel = channel
        self._gateway = Gateway(settings.gateway_urls[channel])

    async def send(self, message: Message) -> None:
        if await self._is_one_too_many(message):
            kind = "e-mails" if self._channel == "email" else "texts"
            raise Undeliverable(
                f"This address has had all the {kind} that the server sends it in a day."
            )
        body = message.body
        if message.route and (site := self._settings.public_url):
            body += f"\n{site}{message.route}"
            if self._channel == "email":
                body += f"\n\nTo stop these messages: {site}/notices"
        sent: Future[None] = Future()
        sent.set_running_or_notify_cancel()
        # Not `to_thread`, or a stalled gateway would hold up the server's exit.
        Thread(target=self._hand_over, args=(message, body, sent), daemon=True).start()
        await asyncio.wrap_future(sent)
        if message.letter_id:
            await note_sent(self._database, message.letter_id)

    def _hand_over(self, message: Message, body: str, sent: Future[None]) -> None:
        try:
            self._gateway.send(message.address, message.title, body)
        except Exception as error:  # noqa: BLE001 - handed to the courier
            sent.set_exception(error)
        else:
            sent.set_result(None)

    async def _is_one_too_many(self, message: Message) -> bool:
        if message.tries > 1:  # it was counted the first time
            return False
        whose, limit = recipient_key(message.address), self._settings.notices_per_day
        try:
            await spend(self._database, [Throttle("notices", whose, limit, timedelta(days=1))])
        except Refusal:
            return True
        return False
