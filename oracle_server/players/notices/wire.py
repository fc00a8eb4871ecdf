"""The JSON and the forms of notices."""

from base64 import urlsafe_b64decode
from typing import Annotated, get_args

from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from oracle_server.base.errors import invalid
from oracle_server.outbox.push_encryption import browser_key
from oracle_server.players.notices.subscriptions import Channel, Occasion, PushTarget, Subscription
from oracle_server.web.fields import NullMeansDefault, OneLine, RequestModel

OCCASIONS: tuple[Occasion, ...] = get_args(Occasion)


def _decoded(text: str) -> bytes:
    return urlsafe_b64decode(text + "==")


def _check_key(text: str) -> str:
    try:
        browser_key(_decoded(text))
    except ValueError:
        raise ValueError("should be a public key on the curve P-256, in base64url") from None
    return text


Endpoint = Annotated[str, Field(max_length=2_048, pattern="^[!-~]+$")]
PushKey = Annotated[str, Field(pattern="^B[A-Za-z0-9_-]{86}=?$"), AfterValidator(_check_key)]
PushSecret = Annotated[str, Field(pattern="^[A-Za-z0-9_-]{22}(==)?$")]


class NewSubscription(NullMeansDefault):
    address: Annotated[str, Field(max_length=254), OneLine] = ""
    """An e-mail address or a phone number. A browser needs none."""
    occasions: list[Occasion] = Field(list(OCCASIONS), max_length=len(OCCASIONS))
    endpoint: Endpoint | None = None
    """Of a browser's `PushSubscription`. Without it, the notices wait to be collected."""
    p256dh: PushKey | None = None
    """That subscription's public key, in base64url."""
    auth: PushSecret | None = None
    """That subscription's secret of 16 bytes, in base64url."""

    def push_target(self) -> PushTarget | None:
        if self.endpoint and self.p256dh and self.auth:
            return PushTarget(self.endpoint, _decoded(self.p256dh), _decoded(self.auth))
        if self.endpoint or self.p256dh or self.auth:
            raise invalid("endpoint", "{field}, {@p256dh} and {@auth} should come together.")
        return None


class Confirmation(RequestModel):
    code: Annotated[str, Field(max_length=20), OneLine]


class SubscriptionReply(TypedDict):
    channel: Channel
    address: str | None
    occasions: list[Occasion]
    confirmed: bool
    pushed: bool
    """Whether it is a browser's, and goes through its push service."""


class SubscriptionsReply(TypedDict):
    channels: list[Channel]
    """Those that this server offers."""
    subscriptions: list[SubscriptionReply]
    push_key: str
    """The `applicationServerKey` with which a browser subscribes to its push service."""


class NoticeReply(TypedDict):
    title: str
    body: str
    link: str


class NoticesReply(TypedDict):
    subscribed: bool
    """False if there will be nothing to collect: the channel is off, or its notices are pushed."""
    notices: list[NoticeReply]


def subscription_reply(channel: Channel, subscription: Subscription) -> SubscriptionReply:
    is_pushed = channel == "browser" and subscription.address is not None
    return {
        "channel": channel,
        "address": None if is_pushed else subscription.address,  # an endpoint is a secret
        "occasions": subscription.occasions,
        "confirmed": subscription.confirmed,
        "pushed": is_pushed,
    }
