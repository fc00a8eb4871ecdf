"""Everything an operator can set. Each field is also the variable ORACLE_<NAME>."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated, TypeVar

from platformdirs import user_data_path
from pydantic import (
    BeforeValidator,
    DirectoryPath,
    Field,
    IPvAnyNetwork,
    PlainValidator,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from yarl import URL

from oracle_server.base.address_guard import Permit, is_safe_for_secrets, parse_permit
from oracle_server.base.gateway import Gateway

_PADDING = " \t\r\n\N{NO-BREAK SPACE}\N{BYTE ORDER MARK}"
_in_quotes = re.compile(r"""(["'])(.*)\1""").fullmatch


Item = TypeVar("Item")


def _split_at_commas(value: object) -> object:
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


CommaSeparated = Annotated[tuple[Item, ...], NoDecode, BeforeValidator(_split_at_commas)]
"""A list, written as `a, b, c`."""


def _as_permit(value: object) -> Permit:
    return value if isinstance(value, Permit) else parse_permit(str(value))


Permits = CommaSeparated[Annotated[Permit, PlainValidator(_as_permit)]]

_PUSH_SERVICES = (
    "fcm.googleapis.com:443",  # Chrome, and most browsers that are built on it
    "jmt17.google.com:443",  # Chromium
    "updates.push.services.mozilla.com:443",
    "*.push.apple.com:443",
    "*.notify.windows.com:443",
)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ORACLE_",
        allow_inf_nan=False,
        frozen=True,
        hide_input_in_errors=True,
        validate_by_name=True,
    )

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(9000, ge=0, le=65535, description="The port to listen on; 0 picks one.")
    data_dir: Path = Field(
        default_factory=lambda: user_data_path("mastermind-oracle"),
        description="The folder for the private PostgreSQL and the admin token.",
    )
    database_url: str | None = Field(
        None, repr=False, description="An existing PostgreSQL database, instead of a private one."
    )
    database_password: str | None = Field(
        None,
        repr=False,
        validation_alias="NUMBER_ORACLE_DB_PASSWORD",
        description="The password, when the database URL has none.",
    )
    postgres_bin: Path | None = Field(
        None, description="The folder of the private PostgreSQL's programs, instead of a search."
    )
    public_url: str | None = Field(None, description="The address at which users reach the server.")
    trusted_proxies: CommaSeparated[IPvAnyNetwork] = Field(
        (), description="The addresses or networks whose X-Forwarded headers count."
    )
    workers: int = Field(1, ge=1, le=64, description="How many processes serve requests.")
    demo: bool = Field(False, description="Run a demo contest, played by the reference bots.")
    judges: int = Field(0, ge=0, le=64, description="How many judges run beside the server.")
    lease_seconds: PositiveFloat = Field(
        20,
        le=3_600,
        description="How long a judge may be silent before another takes over its bot.",
    )
    reference_seconds: float = Field(
        300,
        ge=0,
        le=1_500,
        description="CPU time for a contest's reference rows that are not on record. 0 plays none.",
    )
    admin_token: str | None = Field(
        None, min_length=16, repr=False, description="Stands in for every organiser's token."
    )
    access_log: bool = Field(False, description="Log each request's route, status and time.")

    rate_limits: bool = Field(
        True, description="Whether the rates for an address or a player apply."
    )
    oracles_per_minute: PositiveInt = Field(30_000, description="New games from one address.")
    entries_per_minute: PositiveInt = Field(1_200, description="New entries from one address.")
    entry_games_per_minute: PositiveInt = Field(
        60_000, description="The games in one address's new entries, roster teams' aside."
    )
    source_kib_per_minute: PositiveInt = Field(20_000, description="Source from one address.")
    contests_per_minute: PositiveInt = Field(30, description="New contests from one address.")
    stored_mb_per_day: PositiveInt = Field(
        40_000, le=10**9, description="The games, guesses and source that one address may store."
    )
    database_disk: DirectoryPath | None = Field(
        None, description="A folder on the database's disk, whose free space is watched."
    )
    disk_reserve_mb: int = Field(2_000, ge=0, description="What is kept free for contests there.")
    max_teams: PositiveInt = Field(2_000, description="Teams in one contest.")
    max_entries: PositiveInt = Field(50, description="A team's training, or practice, entries.")
    max_latest_entries: PositiveInt = Field(
        2_500, description="A team's ranked, or practice, entries where the latest counts."
    )
    max_entry_guesses: PositiveInt = Field(3_000_000, description="Guesses in one entry.")
    max_streams: PositiveInt = Field(4_000, description="Open event streams on one process.")
    slow_request_seconds: PositiveFloat = Field(
        30, description="How long a request's headers, and then its body, may take to arrive."
    )
    evil_wait_seconds: PositiveFloat = Field(
        5, description="How long a guess may wait for an evil oracle to turn to it."
    )
    evil_entry_minutes: PositiveFloat = Field(
        30, description="The estimated work of evil oracles for one entry."
    )
    idle_days: PositiveFloat = Field(
        7, le=36_500, description="How long an idle stand-alone oracle or practice entry is kept."
    )

    creation_token: str | None = Field(
        None,
        min_length=16,
        repr=False,
        description="If set, creating a contest takes this token or the admin token.",
    )

    factory_allow: Permits = Field(
        (), description="The hosts and networks on which a contest's oracle factories may be."
    )
    factory_seconds: PositiveFloat = Field(5, description="How long a factory may take to reply.")

    registrations_per_hour: PositiveInt = Field(600, description="New players from one address.")
    session_days: int = Field(30, ge=1, le=400, description="How long a browser stays signed in.")
    oidc_issuer: str | None = Field(
        None, description="An OpenID Connect provider, such as https://accounts.google.com."
    )
    oidc_client_id: str | None = Field(
        None, validate_default=True, description="This server's client id at that provider."
    )
    oidc_client_secret: str | None = Field(
        None, repr=False, description="Its client secret, unless it is a public client."
    )
    oidc_label: str | None = Field(
        None, description="The provider's name on the sign-in page, instead of its host."
    )

    max_open_duels: PositiveInt = Field(50, description="Unfinished duels of one player.")
    challenges_per_hour: PositiveInt = Field(120, description="Challenges from one player.")
    house_bots: bool = Field(True, description="Whether the server's own bots take challenges.")

    email_gateway: str | None = Field(
        None, repr=False, description="An Apprise URL, without a recipient, that sends e-mail."
    )
    sms_gateway: str | None = Field(
        None, repr=False, description="An Apprise URL, without a recipient, that sends SMS."
    )
    sms_prefixes: CommaSeparated[str] = Field(
        ("+",), description="What a phone number may begin with, such as +44, +353."
    )
    push_allow: Permits = Field(
        tuple(map(parse_permit, _PUSH_SERVICES)),
        description="The hosts and networks on which browsers' push services may be.",
    )
    notices_per_day: PositiveInt = Field(100, description="Messages to one address or number.")
    member_mails_per_day: PositiveInt = Field(
        5_000, description="Tokens that one contest e-mails to its members."
    )
    confirmations_per_hour: PositiveInt = Field(
        600, description="Confirmation codes sent by all servers together."
    )

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: dict[str, object]) -> dict[str, object]:
        """A file of variables may pass on its line ends and quotes. What is blank is not set."""
        tidied = {}
        for name, value in given.items():
            if isinstance(value, str):
                value = value.strip(_PADDING)
                if (quoted := _in_quotes(value)) and "password" not in name.lower():
                    value = quoted[2].strip(_PADDING)
            if value != "":
                tidied[name] = value
        return tidied

    @field_validator("data_dir", "postgres_bin")
    @classmethod
    def _expand_home(cls, folder: Path | None) -> Path | None:
        try:
            return folder and folder.expanduser()
        except RuntimeError:
            raise ValueError("begins with ~, but there is no such home folder") from None

    @field_validator("public_url")
    @classmethod
    def _check_public_url(cls, text: str | None) -> str | None:
        if text is None:
            return None
        url = URL(text)
        if url.scheme not in ("http", "https") or not url.host:
            raise ValueError("must begin with http:// or https:// and a host")
        if url.query_string or url.fragment or url.user:
            raise ValueError("must have no user, query or fragment")
        return str(url).rstrip("/")

    @field_validator("oidc_issuer")
    @classmethod
    def _check_issuer(cls, issuer: str | None) -> str | None:
        if issuer is not None and not is_safe_for_secrets(issuer):
            raise ValueError("must begin with https:// and a host (http:// only on loopback)")
        return issuer

    @field_validator("oidc_client_id")
    @classmethod
    def _check_client_id(cls, client_id: str | None, others: ValidationInfo) -> str | None:
        if "oidc_issuer" in others.data and bool(client_id) != bool(others.data["oidc_issuer"]):
            raise ValueError("must be set if, and only if, ORACLE_OIDC_ISSUER is")
        return client_id

    @field_validator("sms_prefixes")
    @classmethod
    def _check_sms_prefixes(cls, prefixes: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(r"\+[0-9]*", prefix) for prefix in prefixes):
            raise ValueError("must be like +44, +353: a plus and digits, with commas between")
        return prefixes

    @field_validator("email_gateway")
    @classmethod
    def _check_email_gateway(cls, url: str | None) -> str | None:
        if url is not None:
            Gateway(url).check("player@example.org")
        return url

    @field_validator("sms_gateway")
    @classmethod
    def _check_sms_gateway(cls, url: str | None) -> str | None:
        if url is not None:
            Gateway(url).check("+12025550100")
        return url

    @property
    def gateway_urls(self) -> dict[str, str]:
        """By channel, for those that have one."""
        urls = {"email": self.email_gateway, "sms": self.sms_gateway}
        return {channel: url for channel, url in urls.items() if url}

    @property
    def path_prefix(self) -> str:
        """The public URL's path: empty, or like `/mastermind`."""
        return URL(self.public_url or "").raw_path.rstrip("/")

    @property
    def idle_time(self) -> timedelta:
        return timedelta(days=self.idle_days)

    @property
    def expiry_interval(self) -> timedelta:
        return min(self.idle_time / 2, timedelta(hours=1))
