"""A push service on loopback. It checks who sends, and decrypts as the browser would."""

import asyncio
import json
import secrets
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from types import SimpleNamespace

import http_ece
import pytest
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from joserfc import jwt
from joserfc.jwk import ECKey

from tests.support.gateways import Inbox


def _encoded(data):
    return urlsafe_b64encode(data).rstrip(b"=").decode()


class Device(Inbox):
    """One browser's subscription. `fields` is what it tells the server."""

    def __init__(self, endpoint, key, secret):
        super().__init__()
        self.status = 201
        self.headers = {}
        self.calls = 0
        self.awake = asyncio.Event()
        self.awake.set()
        self._key = key or ec.generate_private_key(ec.SECP256R1())
        self._secret = secret or secrets.token_bytes(16)
        point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self.keys = {"p256dh": _encoded(point), "auth": _encoded(self._secret)}
        self.fields = {"endpoint": endpoint, **self.keys}

    def decrypt(self, body):
        return http_ece.decrypt(body, private_key=self._key, auth_secret=self._secret).decode()


class PushService:
    def __init__(self):
        self._devices = {}

    def new_device(self, key=None, secret=None):
        name = secrets.token_urlsafe()
        self._devices[name] = Device(f"{self.url}/send/{name}", key, secret)
        return self._devices[name]

    async def receive(self, request):
        device, headers = self._devices[request.match_info["name"]], request.headers
        device.calls += 1
        await device.awake.wait()
        token, sender = headers["Authorization"].removeprefix("vapid t=").split(", k=")
        key = ec.EllipticCurvePublicKey.from_encoded_point(
            ec.SECP256R1(), urlsafe_b64decode(sender + "=")
        )
        claims = jwt.decode(token, ECKey.import_key(key), ["ES256"]).claims
        assert claims["aud"] == self.url
        assert 0 < claims["exp"] - time.time() <= 86_400
        assert headers["Content-Encoding"] == "aes128gcm"
        if device.status == 201:
            text = device.decrypt(await request.read())
            seen = {"text": text, "sender": sender, "claims": claims, "headers": headers}
            device.messages.append(SimpleNamespace(**json.loads(text), **seen))
        return web.Response(
            status=device.status, headers={"Location": request.path} | device.headers
        )


@pytest.fixture
async def push_service(aiohttp_server):
    service, app = PushService(), web.Application()
    app.router.add_post("/send/{name}", service.receive)
    service.port = (await aiohttp_server(app)).port
    service.url = f"http://127.0.0.1:{service.port}"
    return service
