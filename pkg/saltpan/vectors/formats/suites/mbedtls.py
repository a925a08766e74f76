"""Mbed TLS's .data files: a description, perhaps `depends_on:`, then `function:argument:...`."""

import re
from collections.abc import Callable, Iterator

from saltpan.model.registry import Registry
from saltpan.vectors.formats.suites import curves, symmetric
from saltpan.vectors.formats.suites.test import Test, absent, cases_of
from saltpan.vectors.names import plain
from saltpan.vectors.source import Record, Records, Source, foreign, holds_data

_TELLING = re.compile(r'(?im)^(depends_on:\S|[a-z]\w+:("[^"\n]*"|(MBEDTLS|PSA)_\w+)(:|[ \t]*$))')
_CALL = re.compile(r"\w+(:.*)?")
_COLON = re.compile(r"(?<!\\):")
_PREFIX = re.compile(r"(?i)MBEDTLS_(MD|ECP_DP)_|PSA_ALG_|[()]")
_X25519 = "curve25519"

Reader = Callable[[Test], Records]


def _name(test: Test, argument: str = "algorithm") -> str:
    """An algorithm's constant, without its prefixes."""
    return _PREFIX.sub("", test.word(argument))


def _fails(test: Test, *verdicts: str) -> bool:
    """Whether the status ends in one of those. Any other error is about the library's interface."""
    status = test.word("status").upper()
    if status not in ("0", "PSA_SUCCESS") and not status.endswith(verdicts):
        raise absent(f"counterpart of the error {status}")
    return status.endswith(verdicts)


def _hash(algorithm: str = "") -> Reader:
    return lambda test: symmetric.digest(
        test, algorithm or _name(test), test.octets("message"), test.octets("digest")
    )


def _hash_of_text(test: Test) -> Records:
    text = re.sub(r"\\(.)", lambda m: m[1].replace("n", "\n"), str(test.raw("text")))
    return symmetric.digest(test, _name(test), text.encode(errors="replace"), test.octets("digest"))


def _mac(algorithm: str) -> Reader:
    def reader(test: Test) -> Records:
        name = algorithm + (_name(test) if test.has("algorithm") else "")
        key, message, tag = map(test.octets, ("key", "message", "mac"))
        return symmetric.mac(test, name, key, message, tag, test.integer("size"))

    return reader


def _hkdf(test: Test) -> Records:
    return symmetric.hkdf(test, _name(test), *map(test.octets, ("key", "salt", "info", "okm")))


def _chacha20(test: Test) -> Records:
    key, nonce, message, ciphertext = map(test.octets, ("key", "nonce", "message", "ciphertext"))
    block = test.count("counter")
    return symmetric.stream(test, "ChaCha20", key, nonce, block, (message, ciphertext))


def _aead(test: Test) -> Records:
    algorithm = _name(test) if test.has("algorithm") else "ChaCha20-Poly1305"
    if not symmetric.aead_layout(test, algorithm):
        raise absent(algorithm)
    forged = test.has("status") and _fails(test, "AUTH_FAILED", "INVALID_SIGNATURE")
    shared = {name: test.octets(name) for name in ("key", "nonce", "aad")}
    boxed = test.octets("ciphertext") + (test.data("tag") or b"")
    return symmetric.aead(
        test, algorithm, shared, None if forged else test.octets("message"), boxed
    )


def _exchange(test: Test) -> Records:
    """Each party's side of one exchange."""
    curve = curves.Curve(test, _name(test, "curve"))
    keys = [(test.number(f"d{side}"), test.pair(f"x{side}", f"y{side}")) for side in "ab"]
    name = test.name
    for side, own, peer in zip("ab", keys, reversed(keys), strict=True):
        test.name = f"{name}-{side}"
        yield from curve.agreement([curves.Exchange(*own, peer[1])], test.number("z"))


def _montgomery_exchange(test: Test) -> Records:
    """Its numbers are big-endian."""
    if plain(curve := _name(test, "curve")) != _X25519:
        raise absent(curve)
    da, xa, db, xb, z = (test.octets(name)[::-1] for name in ("da", "xa", "db", "xb", "z"))
    name = test.name
    for side, private, own, peer in (("a", da, xa, xb), ("b", db, xb, xa)):
        test.name = f"{name}-{side}"
        yield from curves.xdh_key_pair(test, "X25519", private, own)
        yield from curves.xdh(test, curve, private, peer, z)


def _weierstrass(test: Test) -> str:
    if plain(name := _name(test, "curve")) == _X25519:
        raise absent("check of Curve25519 keys, or call that takes them in this form")
    return name


def _shared_secret(test: Test) -> Records:
    curve = curves.Curve(test, _weierstrass(test))
    step = curves.Exchange(test.number("d"), None, curves.halves(test.octets("peer")[1:]))
    return curve.agreement([step], test.number("z"))


def _public_key(test: Test) -> Records:
    curve = curves.Curve(test, _weierstrass(test))
    if test.number("z") != 1:
        raise absent("call that takes a projective point")
    return curve.validity(test.pair("x", "y"), not _fails(test, "INVALID_KEY"))


def _private_key(test: Test) -> Records:
    curve, private = curves.Curve(test, _weierstrass(test)), test.number("d")
    if _fails(test, "INVALID_KEY"):
        return curve.key_pair(private, None, "")
    point = test.right(curve.public, scalar=curve.scalar(private))
    return curve.key_pair(private, curves.halves(point or b""), "")


def _signed(test: Test) -> Records:
    ecdsa = curves.Ecdsa(test, _name(test, "curve"))
    _fails(test)
    values = test.pair("x", "y"), test.octets("digest"), test.pair("r", "s")
    return ecdsa.signed(test.number("d"), *values)


def _deterministic(test: Test) -> Records:
    ecdsa, private = curves.Ecdsa(test, _name(test, "curve")), test.number("d")
    digest, signature = test.octets("digest"), test.pair("r", "s")
    point = curves.halves(test.right(ecdsa.public, scalar=ecdsa.scalar(private)) or b"")
    yield from ecdsa.verifying(point, digest, signature, True)
    yield from ecdsa.signing(
        private, digest, signature if ecdsa.derives_nonce(_name(test)) else None
    )


def _verifying(test: Test) -> Records:
    ecdsa = curves.Ecdsa(test, _name(test, "curve"))
    valid = not _fails(test, "VERIFY_FAILED", "INVALID_KEY")
    return ecdsa.verifying(test.pair("x", "y"), test.octets("digest"), test.pair("r", "s"), valid)


# Test functions, their arguments, and how to read them.
_TABLE: list[tuple[str, str, Reader]] = [
    ("mbedtls_sha256", "message digest", _hash("SHA-256")),
    ("mbedtls_sha512", "message digest", _hash("SHA-512")),
    ("md_hex md_hex_multi", "algorithm message digest", _hash()),
    ("hash_finish hash_verify hash_multi_part", "algorithm message digest", _hash()),
    ("md_text md_text_multi", "algorithm text digest", _hash_of_text),
    ("mbedtls_md_hmac md_hmac_multi", "algorithm size key message mac", _mac("HMAC-")),
    ("mac_sign mac_verify", "type key algorithm message mac", _mac("")),
    ("mbedtls_poly1305", "key mac message", _mac("Poly1305")),
    ("test_hkdf", "algorithm key salt info okm", _hkdf),
    ("test_hkdf_extract", "algorithm message key mac", _mac("HMAC-")),
    ("chacha20_crypt", "key nonce counter message ciphertext", _chacha20),
    ("mbedtls_chachapoly_enc", "key nonce aad message ciphertext tag", _aead),
    ("mbedtls_chachapoly_dec", "key nonce aad ciphertext message tag status", _aead),
    ("aead_encrypt", "type key algorithm nonce aad message ciphertext", _aead),
    ("aead_decrypt", "type key algorithm nonce aad ciphertext message status", _aead),
    ("ecdh_primitive_testvec", "curve da xa ya db xb yb z", _exchange),
    ("ecp_test_vect", "curve da xa ya db xb yb z yz", _exchange),
    ("ecp_test_vec_x", "curve da xa db xb z", _montgomery_exchange),
    ("ecdh_exchange_calc_secret", "curve d peer order z", _shared_secret),
    ("ecp_check_pub", "curve x y z status", _public_key),
    ("mbedtls_ecp_check_privkey", "curve d status", _private_key),
    ("ecdsa_prim_test_vectors", "curve d x y k digest r s status", _signed),
    ("ecdsa_det_test_vectors", "curve d algorithm digest r s", _deterministic),
    ("ecdsa_verify", "curve x y r s digest status", _verifying),
]
_FUNCTIONS = {
    function: (arguments.split(), reader)
    for functions, arguments, reader in _TABLE
    for function in functions.split()
}


def recognises(source: Source) -> bool:
    return bool(_TELLING.search(source.head))


def _calls(source: Source) -> Iterator[tuple[int, str, str]]:
    """Yields each call's line, its text and its description."""
    description, started = "", False
    for number, whole in source.lines():
        line = whole.strip()
        if not line or line.startswith("#") or line.lower().startswith("depends_on:"):
            continue
        if _CALL.fullmatch(line) and (description or ':"' in line):
            yield number, line, description
            description, started = "", True
        elif description and (started or holds_data(line)):
            raise source.error(number, None, "is not of the form FUNCTION:ARGUMENT:...")
        else:
            description = line
    if description:
        raise source.error(number, None, "a description has no test. Is the file cut off?")


def read(source: Source, registry: Registry) -> Records:
    for line, call, description in _calls(source):
        function, *arguments = _COLON.split(call.removesuffix(":"))
        if function.lower() not in _FUNCTIONS:
            yield foreign(f"counterpart of Mbed TLS's {function}")
            continue
        names, reader = _FUNCTIONS[function.lower()]
        if len(arguments) != len(names):
            cause = f"has {len(arguments)} arguments, not Mbed TLS 3.6's {', '.join(names)}"
            raise source.error(line, function, cause)
        values = {}
        for name, text in zip(names, arguments, strict=True):
            if text.startswith('"') and (len(text) < 2 or not text.endswith('"')):
                raise source.error(line, name, "a quote is never closed: is the file cut off?")
            values[name] = text[1:-1] if text.startswith('"') else text
        test = Test(source, registry, Record(values, line), f"line-{line}", description)
        yield from cases_of(reader, test)
