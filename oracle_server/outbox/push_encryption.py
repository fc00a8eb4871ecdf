"""Encrypts a pushed message so that only its browser can read it (RFC 8291).

pywebpush would do this, but it needs http-ece, which has no wheel. The tests decrypt with that.
"""

import secrets
import struct

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

_RECORD_BYTES = 4_096  # a message is one record
_LAST_RECORD = b"\2"


def browser_key(point: bytes) -> ec.EllipticCurvePublicKey:
    """Raises `ValueError` unless it is a key."""
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)


def point_of(key: ec.EllipticCurvePublicKey) -> bytes:
    return key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def encrypted(content: bytes, browser_point: bytes, browser_secret: bytes) -> bytes:
    own_key, salt = ec.generate_private_key(ec.SECP256R1()), secrets.token_bytes(16)
    own_point = point_of(own_key.public_key())
    shared = own_key.exchange(ec.ECDH(), browser_key(browser_point))
    parties = b"WebPush: info\0" + browser_point + own_point
    material = HKDF(SHA256(), 32, browser_secret, parties).derive(shared)
    key = HKDF(SHA256(), 16, salt, b"Content-Encoding: aes128gcm\0").derive(material)
    nonce = HKDF(SHA256(), 12, salt, b"Content-Encoding: nonce\0").derive(material)
    header = salt + struct.pack("!IB", _RECORD_BYTES, len(own_point)) + own_point
    return header + AESGCM(key).encrypt(nonce, content + _LAST_RECORD, None)
