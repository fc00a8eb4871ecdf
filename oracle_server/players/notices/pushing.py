"""Checks where a browser wants its notices pushed, and sends them there."""

from collections.abc import AsyncIterator, Sequence

from aiohttp import web
from yarl import URL

from oracle_server.base.address_guard import (
    Permit,
    could_be_permitted,
    is_permitted,
    is_safe_for_secrets,
    parse_address,
)
from oracle_server.base.errors import Fault, Refusal, invalid
from oracle_server.base.guarded_session import guarded_session
from oracle_server.outbox.courier import Courier, Message
from oracle_server.outbox.push import PushIdentity, SubscriptionGone, contact_for, push
from oracle_server.players.notices.subscriptions import drop_dead
from oracle_server.web.keys import DATABASE, SETTINGS

PUSH_IDENTITY = web.AppKey("push_identity", PushIdentity)

AT_ONCE = 256


def check_endpoint(endpoint: str, permits: Sequence[Permit]) -> None:
    """Without a look-up: where a name leads is judged each time that it is connected to."""
    if not is_safe_for_secrets(endpoint) or "@" in (url := URL(endpoint)).raw_authority:
        raise invalid("endpoint", "{field} should be an https address without a user.")
    host, port = url.raw_host or "", url.port or 0
    on_its_port = [permit for permit in permits if permit.port in (None, port)]
    if not (
        is_permitted(permits, host, host, port)
        if parse_address(host)
        else could_be_permitted(on_its_port, host)
    ):
        words = (
            "This server may not send to the push service at {host}, port {port}. Its operator can "
            "allow that in ORACLE_PUSH_ALLOW."
        )
        on_a_page = words + " Until then, untick {@push}."
        fault = Fault("endpoint", words, on_a_page, host=host, port=port)
        raise Refusal(400, "push_not_allowed", fault)


async def pushing(app: web.Application) -> AsyncIterator[None]:
    database, settings = app[DATABASE], app[SETTINGS]
    identity = app[PUSH_IDENTITY] = PushIdentity(database, contact_for(settings.public_url))

    async def send(message: Message) -> None:
        try:
            await push(session, identity, message)
        except SubscriptionGone:
            assert message.subscription_id
            await drop_dead(database, message.subscription_id, message.address)
            raise

    async with (
        guarded_session(settings.push_allow, "ORACLE_PUSH_ALLOW") as session,
        Courier(database, "browser", send, AT_ONCE).running(),
    ):
        yield
