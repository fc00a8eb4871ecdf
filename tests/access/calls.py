"""From a decision to a request, by one of the two doors."""

import json
import re
from datetime import timedelta
from functools import cache
from typing import NamedTuple
from urllib.parse import urlencode

from yarl import URL

from oracle_server.base.passes import issue_pass
from tests.access.decisions import DECISIONS, Who
from tests.support.description import describe, operations_in
from tests.support.duels import FROM_OUR_PAGE
from tests.support.server import ADMIN_TOKEN

DOORS = ("program", "browser")

_BOUNDARY = "between-the-fields"


def decisions_at(door):
    return [each for each in DECISIONS if getattr(each, door)]


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


def in_browser(cookie=None):
    return FROM_OUR_PAGE | ({"Cookie": cookie} if cookie else {})


class Answer(NamedTuple):
    status: int
    headers: dict
    content_type: str
    body: str

    @property
    def everything(self):
        return "\n".join([*self.headers.values(), self.body])


class Call(NamedTuple):
    route: str
    door: str
    parts: dict
    fields: dict | str
    headers: dict

    @property
    def method(self):
        return self.route.split()[0]

    def target_and_body(self):
        path = self.route.split()[1].format(**self.parts)
        if isinstance(self.fields, str):
            return path, self.fields
        if not self.fields:
            return path, ""
        if "source" in self.fields:
            return path, _multipart(self.fields)
        encoded = urlencode(self.fields, errors="surrogatepass")
        if self.method == "GET":
            return f"{path}?{encoded}", ""
        return path, json.dumps(self.fields) if self.door == "program" else encoded

    async def answer_from(self, api):
        """Of a stream, its first event."""
        target, body = self.target_and_body()
        async with api.session.request(
            self.method,
            URL(api.url + target, encoded=True),
            data=body.encode() or None,
            headers=self.headers,
            skip_auto_headers=["Content-Type"],
            allow_redirects=False,
        ) as response:
            if response.content_type == "text/event-stream":
                text = b""
                while not re.search(rb"event: .*\n\n", text, re.DOTALL):
                    text += await response.content.readany()
            else:
                text = await response.read()
            return Answer(
                response.status,
                response.headers,
                response.content_type,
                text.decode(errors="replace"),
            )


def _multipart(fields):
    part = '--{}\r\nContent-Disposition: form-data; name="{}"\r\n\r\n{}\r\n'
    parts = (part.format(_BOUNDARY, *field) for field in fields.items())
    return f"{''.join(parts)}--{_BOUNDARY}--\r\n".encode("ascii", "backslashreplace").decode()


def call_for(decision, door, world, headers):
    names, at = world.names, decision.at or {}
    wanted = {part: at.get(part, part) for part in re.findall(r"\{(\w+)\}", decision.route)}
    fields = decision.sends or _example_for(decision.route)
    if isinstance(fields, dict):
        fields = {
            k.format(**names): v.format(**names) if isinstance(v, str) else v
            for k, v in fields.items()
        }
    parts = {part: str(names.get(name, name)) for part, name in wanted.items()}
    if isinstance(fields, dict) and "source" in fields:
        headers = {**headers, "Content-Type": f"multipart/form-data; boundary={_BOUNDARY}"}
    return Call(decision.route, door, parts, fields, headers)


async def rightful_call(decision, door, world):
    """A player gets new credentials each time, since some routes revoke them."""
    token = cookie = None
    match decision.who:
        case Who.CREATOR:
            token = world.names["creation_token"]
        case Who.ORGANISER:
            token = world.names["organiser_token"]
            cookie = f"organiser={token}"
        case Who.TEAM_MEMBER:
            cookie = f"team={world.names['hosted_token']}"
        case Who.OPERATOR:
            token = ADMIN_TOKEN
            cookie = f"operator={issue_pass(token, 'cookie', timedelta(hours=1))}"
        case Who.PLAYER | Who.OWNER:
            token = await world.token_of(decision.player, "caller")
            cookie = f"player_session={await world.session_of(decision.player)}"
        case Who.NEWCOMER:
            cookie = world.names["oidc_cookie"]
    headers = in_browser(cookie) if door == "browser" else bearing(token) if token else {}
    return call_for(decision, door, world, headers)


@cache
def _example_for(route):
    operation = operations_in(describe("")).get(route, {})
    bodies = operation.get("requestBody", {}).get("content", {}).values()
    return next((body["example"] for body in bodies), {})
