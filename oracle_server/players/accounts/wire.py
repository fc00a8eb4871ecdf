"""The JSON and the forms of accounts."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from contest.competition.look_alikes import first_look_alike, look_keys
from contest.competition.names import in_own_order, name_key
from oracle_server.players.accounts.players import DELETED_NAME, HOUSE_MARK
from oracle_server.web.fields import OneLine, RequestModel

MAX_NAME_LENGTH = 30


def _check_new_name(name: str) -> str:
    if not name_key(name).strip("."):  # as the last part of an address, dots would lead elsewhere
        raise ValueError("should have a visible character other than a dot")
    if any(HOUSE_MARK in key for key in look_keys(name)):
        raise ValueError(f"should not have {HOUSE_MARK} in it, which marks the server's own bots")
    if first_look_alike(name, [DELETED_NAME]):
        raise ValueError(f"should not look like {DELETED_NAME}, which stands for those who left")
    return name


Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH), OneLine]
NewName = Annotated[Name, AfterValidator(in_own_order), AfterValidator(_check_new_name)]
Password = Annotated[str, Field(max_length=256, repr=False)]
NewPassword = Annotated[str, Field(min_length=8, max_length=256, repr=False)]
Label = Annotated[str, Field(min_length=1, max_length=40), OneLine]


class NewToken(RequestModel):
    label: Label | None = None
    """Names the new token, which replaces one of the same label."""


class Registration(NewToken):
    name: NewName
    password: NewPassword


class SignIn(NewToken):
    name: Name
    password: Password


class ChosenName(RequestModel):
    name: NewName


class PasswordChange(RequestModel):
    password: Password
    new_password: NewPassword


class ListedToken(TypedDict):
    id: str
    label: str | None
    created_at: datetime


class AccountReply(TypedDict):
    name: str
    profile: str
    tokens: list[ListedToken]
