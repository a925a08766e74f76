"""How to call the functions of NaCl, TweetNaCl, libsodium and Monocypher, by their names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Recipe:
    operation: str
    # Any one of these. FUNCTION stands for it in the entry's call or body.
    functions: tuple[str, ...]
    entry: Mapping[str, object] = field(default_factory=dict)
    # A function which shows that the name means something else here.
    unless: str = ""


def _names(short: str, primitive: str, suffix: str = "") -> tuple[str, ...]:
    return f"crypto_{short}_{primitive}{suffix}", f"crypto_{short}{suffix}"


def _call(arguments: str, status: bool = False) -> dict[str, object]:
    return {"call": f"FUNCTION({arguments})", **({"success": 0} if status else {})}


def _body(*lines: str, **more: object) -> dict[str, object]:
    return {"body": "".join(f"{line}\n" for line in lines), **more}


def _boxes(name: str, primitive: str, keys: str) -> Iterator[Recipe]:
    """libsodium's forms, then NaCl's, which want zeros before the text."""
    for suffix, text, zeros, skip in (("", "message", 32, 16), ("_open", "boxed", 16, 32)):
        easy = _call(f"out, {text}, {text}_len, nonce, {keys}", status=True)
        yield Recipe(name + suffix, (f"crypto_{name}{suffix}_easy",), easy)
        padded = _body(
            f"uint8_t *in = scratch, *result = scratch + {zeros} + {text}_len;",
            f"memset(in, 0, {zeros});",
            f"memcpy(in + {zeros}, {text}, {text}_len);",
            f"status = FUNCTION(result, in, {zeros} + {text}_len, nonce, {keys});",
            f"memcpy(out, result + {skip}, out_len);",
            success=0,
            scratch=f"{2 * zeros} + 2 * {text}_len",
        )
        yield Recipe(name + suffix, _names(name, primitive, suffix), padded)


_MESSAGE = "message, message_len"

_NACL = (
    Recipe("x25519", _names("scalarmult", "curve25519"), _call("out, scalar, point", status=True)),
    Recipe("x25519_base", _names("scalarmult", "curve25519", "_base"), _call("out, scalar")),
    Recipe("sha512", _names("hash", "sha512"), _call(f"out, {_MESSAGE}")),
    Recipe("poly1305", _names("onetimeauth", "poly1305"), _call(f"out, {_MESSAGE}, key")),
    Recipe(
        "hsalsa20",
        ("crypto_core_hsalsa20",),
        _call('out, input, key, (const uint8_t *)"expand 32-byte k"'),
    ),
    Recipe("salsa20_xor", ("crypto_stream_salsa20_xor",), _call(f"out, {_MESSAGE}, nonce, key")),
    Recipe(
        "xsalsa20_xor", _names("stream", "xsalsa20", "_xor"), _call(f"out, {_MESSAGE}, nonce, key")
    ),
    *_boxes("secretbox", "xsalsa20poly1305", "key"),
    *_boxes("box", "curve25519xsalsa20poly1305", "public_key, secret_key"),
    Recipe(
        "ed25519_public",
        _names("sign", "ed25519", "_seed_keypair"),
        _call("out, scratch, seed") | {"scratch": 64},
    ),
    Recipe(
        "ed25519_public",
        _names("sign", "ed25519", "_keypair"),
        _call("out, scratch") | {"scratch": 64, "random": "seed"},
    ),
    Recipe(
        "ed25519_sign",
        _names("sign", "ed25519", "_detached"),
        _call(f"out, NULL, {_MESSAGE}, secret_key"),
    ),
    Recipe(
        "ed25519_sign",
        _names("sign", "ed25519"),
        _body(
            "unsigned long long length;",
            f"FUNCTION(scratch, &length, {_MESSAGE}, secret_key);",
            "memcpy(out, scratch, 64);",
            scratch="64 + message_len",
        ),
        unless="crypto_check",  # Monocypher 3, which signs with BLAKE2b
    ),
    Recipe(
        "ed25519_verify",
        _names("sign", "ed25519", "_verify_detached"),
        _call(f"signature, {_MESSAGE}, public_key", status=True),
    ),
    Recipe(
        "ed25519_verify",
        _names("sign", "ed25519", "_open"),
        _body(
            "unsigned long long length;",
            "uint8_t *both = scratch, *opened = scratch + 64 + message_len;",
            "memcpy(both, signature, 64);",
            f"memcpy(both + 64, {_MESSAGE});",
            "status = FUNCTION(opened, &length, both, 64 + message_len, public_key);",
            success=0,
            scratch="128 + 2 * message_len",
        ),
    ),
)

# Version 3 has crypto_ed25519_public_key, and version 4 does not.
_MONOCYPHER = (
    Recipe("x25519", ("crypto_x25519",), _call("out, scalar, point")),
    Recipe("x25519_base", ("crypto_x25519_public_key",), _call("out, scalar")),
    Recipe("sha512", ("crypto_sha512",), _call(f"out, {_MESSAGE}")),
    Recipe("poly1305", ("crypto_poly1305",), _call(f"out, {_MESSAGE}, key")),
    Recipe("ed25519_public", ("crypto_ed25519_public_key",), _call("out, seed")),
    Recipe(
        "ed25519_public",
        ("crypto_ed25519_key_pair",),
        _call("scratch, out, seed") | {"scratch": 64, "clobbers": ["seed"]},
    ),
    Recipe(
        "ed25519_sign",
        ("crypto_ed25519_sign",),
        _call(f"out, secret_key, {_MESSAGE}"),
        unless="crypto_ed25519_public_key",
    ),
    Recipe(
        "ed25519_sign",
        ("crypto_ed25519_sign",),
        _call(f"out, secret_key, secret_key + 32, {_MESSAGE}"),
    ),
    Recipe(
        "ed25519_verify",
        ("crypto_ed25519_check",),
        _call(f"signature, public_key, {_MESSAGE}", status=True),
    ),
)

# For each operation, the first that fits is taken.
RECIPES = (*_NACL, *_MONOCYPHER)
