"""An OpenID Connect client: the code flow, with PKCE, state and nonce."""

import hashlib
import hmac
import logging
from base64 import b64encode, urlsafe_b64encode
from contextlib import suppress
from typing import Annotated, Any, NamedTuple, TypeVar
from urllib.parse import quote
from urllib.request import getproxies, proxy_bypass

import aiohttp
from cachetools import TTLCache
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from pydantic import AfterValidator, BaseModel, ValidationError
from yarl import URL

from oracle_server.base.address_guard import is_safe_for_secrets
from oracle_server.base.errors import Refusal
from oracle_server.players.accounts.players import Identity
from oracle_server.settings import Settings

log = logging.getLogger(__name__)

Expected = TypeVar("Expected", bound=BaseModel)

_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512"]
_CLOCK_LEEWAY_SECONDS = 120
_DISCOVERY_SECONDS = 3_600
_GOOGLE = "https://accounts.google.com"

# Headers may have parameters of the provider's own, to be ignored unless they are marked critical
# (RFC 7515, section 4), and whole chains of certificates.
_SIGNATURES = JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
_SIGNATURES.max_header_length = 64 * 1024


class Flow(NamedTuple):
    """One attempt to sign in. All of it follows from a secret that only the browser keeps."""

    secret: str
    redirect_uri: str

    def derive(self, purpose: str) -> str:
        key = self.secret.encode(errors="surrogatepass")
        return _base64url(hmac.digest(key, purpose.encode(), "sha256"))


def _check_endpoint(address: str) -> str:
    if not is_safe_for_secrets(address):
        raise ValueError("is not an https address")
    return address


class _Discovery(BaseModel):
    issuer: str
    authorization_endpoint: Annotated[str, AfterValidator(_check_endpoint)]
    token_endpoint: Annotated[str, AfterValidator(_check_endpoint)]
    jwks_uri: Annotated[str, AfterValidator(_check_endpoint)]
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


class _Tokens(BaseModel):
    id_token: str


class _Keys(BaseModel):
    keys: list[Any]


class _Error(BaseModel):
    error: str
    error_description: str | None = None


class Provider:
    def __init__(self, session: aiohttp.ClientSession, settings: Settings) -> None:
        assert settings.oidc_issuer
        assert settings.oidc_client_id
        self._session = session
        self._issuer = settings.oidc_issuer.rstrip("/")
        self._client_id = settings.oidc_client_id
        self._client_secret = settings.oidc_client_secret
        self._discovered: TTLCache[str, _Discovery] = TTLCache(1, _DISCOVERY_SECONDS)

    async def authorization_url(self, flow: Flow) -> URL:
        return URL((await self._discover()).authorization_endpoint).extend_query(
            response_type="code",
            scope="openid profile",  # Google asks for more than "openid"
            client_id=self._client_id,
            redirect_uri=flow.redirect_uri,
            state=flow.derive("state"),
            nonce=flow.derive("nonce"),
            code_challenge=_base64url(hashlib.sha256(flow.derive("verifier").encode()).digest()),
            code_challenge_method="S256",
        )

    async def identify(self, flow: Flow, code: str) -> Identity:
        """Whom the provider gave `code` to. Raises a `Refusal`, and logs the cause."""
        provider = await self._discover()
        id_token = await self._redeem(provider, flow, code)
        # Fetched each time: sign-ins are rare, and so no rotation can catch us with old keys.
        published = await self._fetch(_Keys, "GET", provider.jwks_uri)
        try:
            keys = KeySet.import_key_set({"keys": published.keys})
            return self._verify(id_token, keys, provider.issuer, flow.derive("nonce"))
        except (JoseError, ValueError) as fault:
            log.warning("The OpenID provider's ID token is not valid: %s", fault)
            message = "The provider's proof of who you are is not valid. Please sign in again."
            raise Refusal(401, "invalid_id_token", message) from None

    async def _redeem(self, provider: _Discovery, flow: Flow, code: str) -> str:
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "redirect_uri": flow.redirect_uri,
            "code_verifier": flow.derive("verifier"),
        }
        headers = {}
        if self._client_secret is None:
            form["client_id"] = self._client_id
        elif "client_secret_basic" in provider.token_endpoint_auth_methods_supported:
            pair = f"{quote(self._client_id, safe='')}:{quote(self._client_secret, safe='')}"
            headers["Authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
        else:
            form |= {"client_id": self._client_id, "client_secret": self._client_secret}
        endpoint = provider.token_endpoint
        return (await self._fetch(_Tokens, "POST", endpoint, data=form, headers=headers)).id_token

    def _verify(self, id_token: str, keys: KeySet, issuer: str, nonce: str) -> Identity:
        claims = jwt.decode(id_token, keys, registry=_SIGNATURES).claims
        spellings = [issuer, issuer.removeprefix("https://")] if issuer == _GOOGLE else [issuer]
        jwt.JWTClaimsRegistry(
            leeway=_CLOCK_LEEWAY_SECONDS,
            iss={"essential": True, "values": spellings},
            aud={"essential": True, "value": self._client_id},
            azp={"value": self._client_id},
            nonce={"essential": True, "value": nonce},
            sub={"essential": True},
            exp={"essential": True},
        ).validate(claims)
        return Identity(issuer, str(claims["sub"]))

    async def _discover(self) -> _Discovery:
        if known := self._discovered.get(self._issuer):
            return known
        address = f"{self._issuer}/.well-known/openid-configuration"
        found = await self._fetch(_Discovery, "GET", address)
        if "{tenantid}" in found.issuer:  # Microsoft Entra's addresses for all tenants at once
            raise _unusable(address, f"set ORACLE_OIDC_ISSUER to {found.issuer!r}, with your id")
        if found.issuer.rstrip("/") != self._issuer:
            raise _unusable(address, f"it names another issuer, {found.issuer!r}")
        self._discovered[self._issuer] = found
        return found

    async def _fetch(
        self, reply: type[Expected], method: str, url: str, **options: Any
    ) -> Expected:
        try:
            async with self._session.request(
                method, url, allow_redirects=False, proxy=_proxy_for(URL(url)), **options
            ) as got:
                body = await got.read()
            if got.status != 200:
                raise _refusal_for(url, got.status, body)
            return reply.model_validate_json(body)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise _unusable(url, str(error) or "it did not answer in time") from None
        except ValidationError as error:
            fault = error.errors(include_input=False)[0]
            raise _unusable(url, f"{fault['loc']}: {fault['msg']}") from None


def stale_sign_in() -> Refusal:
    message = "This sign-in has expired, or began in another browser. Please sign in again."
    return Refusal(400, "stale_sign_in", message)


def log_error(error: str, description: str | None) -> None:
    """Quoted and cut short, since it may have come by way of the browser."""
    log.warning("The OpenID provider reports %.100r: %.1000r", error, description or "")


def _proxy_for(url: URL) -> URL | None:
    """Not by aiohttp's `trust_env`, which would also send the passwords in ~/.netrc."""
    proxy = not proxy_bypass(url.host_port_subcomponent or "") and getproxies().get(url.scheme)
    return URL(proxy if "://" in proxy else f"http://{proxy}") if proxy else None


def _refusal_for(url: str, status: int, body: bytes) -> Refusal:
    with suppress(ValidationError):
        told = _Error.model_validate_json(body)
        log_error(told.error, told.error_description)
        if told.error == "invalid_grant":  # the code is used up, or made up
            return stale_sign_in()
    return _unusable(url, f"it answered {status}, {body[:200]!r}")


def _unusable(url: str, cause: str) -> Refusal:
    log.warning("Cannot use the OpenID provider at %s: %s", url, cause)
    message = "The provider is out of reach, or has refused this sign-in. Please try again."
    return Refusal(502, "provider_failed", message)


def _base64url(digest: bytes) -> str:
    return urlsafe_b64encode(digest).rstrip(b"=").decode()
