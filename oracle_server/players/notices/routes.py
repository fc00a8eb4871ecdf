"""Asking for notices, confirming an address, and a browser collecting its own."""

from datetime import timedelta
from typing import Annotated, get_args

from aiohttp import web

from oracle_server.base.errors import Refusal
from oracle_server.database.pool import Database
from oracle_server.database.throttles import Throttle, spend
from oracle_server.outbox.addresses import email_address, phone_number, recipient_key
from oracle_server.outbox.messages import collect
from oracle_server.players.accounts.access import PLAYER, PLAYER_READING, holder_of, player_page
from oracle_server.players.accounts.players import Player
from oracle_server.players.notices import wire
from oracle_server.players.notices.pushing import PUSH_IDENTITY, check_endpoint
from oracle_server.players.notices.subscriptions import Channel, Subscriptions
from oracle_server.settings import Settings
from oracle_server.web.declarations import FromRequest, Parameter, Reply, Topic
from oracle_server.web.forms import form_field, read_input
from oracle_server.web.keys import DATABASE, SETTINGS
from oracle_server.web.links import Links
from oracle_server.web.replies import reply_or_see, wants_page
from oracle_server.web.routes import Routes

CODES_PER_PLAYER_AND_DAY = 10
CODES_PER_RECIPIENT_AND_DAY = 5


NOTICES = Topic(
    "Notices",
    "Hear of matches, challenges and turns in a browser, by e-mail or by SMS.",
    {
        "channel": Parameter(
            "One that this server offers.",
            "unknown_channel",
            {"type": "string", "enum": list(get_args(Channel))},
        )
    },
)

_SUBSCRIPTIONS = Reply(200, "Your subscriptions.", wire.SubscriptionsReply)

routes = Routes(NOTICES, read_body=read_input)


def _offered(request: web.Request) -> list[Channel]:
    with_gateway = request.app[SETTINGS].gateway_urls
    return [each for each in get_args(Channel) if each == "browser" or each in with_gateway]


def _channel(request: web.Request) -> Channel:
    offered = _offered(request)
    for channel in offered:
        if channel == request.match_info["channel"]:
            return channel
    raise Refusal(404, "unknown_channel", f"This server's channels are: {', '.join(offered)}.")


OfferedChannel = Annotated[Channel, FromRequest(_channel)]


@routes.page("GET /notices", PLAYER_READING)
async def show_page(request: web.Request, caller: Player) -> web.Response:
    return await player_page(request, "notices.html", caller, **await _subscriptions_reply(request))


@routes.api("GET /notices", PLAYER_READING, _SUBSCRIPTIONS)
async def list_subscriptions(request: web.Request) -> wire.SubscriptionsReply:
    """List your subscriptions."""
    return await _subscriptions_reply(request)


@routes.api(
    "POST /notices/{channel}",
    PLAYER,
    _SUBSCRIPTIONS,
    is_body_optional=True,
    example={"address": "ants@example.org"},
    refusals={400: "push_not_allowed", 429: "rate_limited"},
    refused_on=show_page,
)
async def subscribe(
    request: web.Request,
    caller: Player,
    channel: OfferedChannel,
    body: wire.NewSubscription,
    settings: Settings,
) -> web.Response:
    """Subscribe.

    A new address is sent a code, and nothing else until that is confirmed. Each browser's
    session has a `browser` subscription of its own, and your tokens share one.
    """
    chosen = [each for each in wire.OCCASIONS if each in body.occasions]
    if wants_page(request):  # one checkbox for each
        chosen = [each for each in wire.OCCASIONS if form_field(request, each)]
    subscriptions = _subscriptions(request)
    if channel == "browser":
        if target := body.push_target():
            check_endpoint(target.endpoint, settings.push_allow)
        await subscriptions.subscribe_browser(chosen, target)
    else:
        address = _checked_address(request, channel, body.address)
        if not await subscriptions.change(channel, address, chosen):
            await _count_code(request, caller, address)
            await subscriptions.propose(channel, address, chosen)
    return reply_or_see(request, "/notices", await _subscriptions_reply(request))


@routes.api(
    "POST /notices/{channel}/confirm",
    PLAYER,
    _SUBSCRIPTIONS,
    example={"code": "12345678"},
    refusals={400: "wrong_code", 409: "no_code"},
    refused_on=show_page,
)
async def confirm_address(
    request: web.Request, channel: OfferedChannel, body: wire.Confirmation
) -> web.Response:
    """Confirm an address."""
    await _subscriptions(request).confirm(channel, body.code)
    return reply_or_see(request, "/notices", await _subscriptions_reply(request))


@routes.api(
    "DELETE /notices/{channel}",
    PLAYER,
    Reply(204, "The channel is off."),
    alias="POST /notices/{channel}/cancel",
)
async def unsubscribe(request: web.Request, channel: OfferedChannel) -> web.Response:
    """Unsubscribe."""
    await _subscriptions(request).cancel(channel)
    return reply_or_see(request, "/notices")


@routes.api("POST /notices/browser/collect", PLAYER, Reply(200, "Each is handed out once."))
async def collect_notices(
    request: web.Request, links: Links, database: Database
) -> wire.NoticesReply:
    """Collect a browser's notices."""
    own = (await _subscriptions(request).by_channel()).get("browser")
    if own is None or own.address:
        return wire.NoticesReply(subscribed=False, notices=[])
    return wire.NoticesReply(
        subscribed=True,
        notices=[
            {"title": each.title, "body": each.body, "link": links.uri(each.route or "/")}
            for each in await collect(database, own.id)
        ],
    )


def _checked_address(request: web.Request, channel: Channel, text: str) -> str:
    if channel == "email":
        return email_address(text)
    return phone_number(text, request.app[SETTINGS].sms_prefixes)


async def _count_code(request: web.Request, me: Player, address: str) -> None:
    """None of these is by the client's address, which a whole class may share."""
    day, hour = timedelta(days=1), timedelta(hours=1)
    recipient, overall = recipient_key(address), request.app[SETTINGS].confirmations_per_hour
    throttles = [
        Throttle("codes a day for one player", str(me.id), CODES_PER_PLAYER_AND_DAY, day),
        Throttle("codes a day to one address", recipient, CODES_PER_RECIPIENT_AND_DAY, day),
        Throttle("codes an hour from this server", "", overall, hour),
    ]
    await spend(request.app[DATABASE], throttles)


def _subscriptions(request: web.Request) -> Subscriptions:
    return Subscriptions(request.app[DATABASE], holder_of(request))


async def _subscriptions_reply(request: web.Request) -> wire.SubscriptionsReply:
    found = await _subscriptions(request).by_channel()
    return {
        "channels": _offered(request),
        "subscriptions": [wire.subscription_reply(*each) for each in sorted(found.items())],
        "push_key": await request.app[PUSH_IDENTITY].public_key(),
    }
