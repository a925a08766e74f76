"""ACVP's tests of ECDSA, EdDSA and key agreement."""

from saltpan.catalog.common.arbitrary import filler
from saltpan.vectors.formats.suites import curves
from saltpan.vectors.formats.suites.acvp_tests import Answer, Code, Kind, in_hex
from saltpan.vectors.formats.suites.test import Test, absent, digest_of, size_of
from saltpan.vectors.names import plain
from saltpan.vectors.source import Records


def _two(first: str, second: str, data: bytes) -> Answer:
    return {first: in_hex(data[: len(data) // 2]), second: in_hex(data[len(data) // 2 :])}


def _is_valid(curve: curves.Curve, code: Code, point: curves.Pair) -> bool:
    scalar = curve.scalar(curve.some_private(code.seed))
    return code.run(curve.ecdh, scalar=scalar, point=curve.encoded(*point)) is not None


class KeyVer(Kind):
    def __init__(self, test: Test) -> None:
        super().__init__(test)
        self.curve = curves.Curve(test, test.word("curve"))

    def answer(self, code: Code) -> Answer:
        return {"testPassed": _is_valid(self.curve, code, self.test.pair("qx", "qy"))}

    def cases(self) -> Records:
        return self.curve.validity(self.test.pair("qx", "qy"), self.passed())


class KeyGen(KeyVer):
    answered_by = "d"

    def answer(self, code: Code) -> Answer:
        scalar = self.curve.scalar(self.curve.some_private(self.test_seed(code)))
        return {"d": in_hex(scalar)} | _two(
            "qx", "qy", code.result(self.curve.public, scalar=scalar)
        )

    def cases(self) -> Records:
        return self.curve.key_pair(self.test.number("d"), self.test.pair("qx", "qy"), "")


class SigVer(Kind):
    def __init__(self, test: Test) -> None:
        super().__init__(test)
        self.ecdsa = curves.Ecdsa(test, test.word("curve"))
        if test.text("conformance") or test.raw("ismessagerandomized") is True:
            raise absent("randomized hashing of SP 800-106")
        self.digest = test.octets("message")
        if True not in (test.raw("componenttest"), test.raw("iscomponent")):
            self.digest = digest_of(test.word("hashalg"), self.digest)

    def _values(self) -> tuple[curves.Pair, bytes, curves.Pair]:
        return self.test.pair("qx", "qy"), self.digest, self.test.pair("r", "s")

    def answer(self, code: Code) -> Answer:
        inputs = self.ecdsa.statement(*self._values())
        return {"testPassed": code.run(self.ecdsa.verify, **inputs) is not None}

    def cases(self) -> Records:
        return self.ecdsa.verifying(*self._values(), self.passed())


class SigGen(SigVer):
    answered_by = "r"

    def _private(self, code: Code) -> int:
        return self.ecdsa.some_private(self.group_seed(code))

    def group_answer(self, code: Code) -> Answer:
        scalar = self.ecdsa.scalar(self._private(code))
        return _two("qx", "qy", code.result(self.ecdsa.public, scalar=scalar))

    def answer(self, code: Code) -> Answer:
        ecdsa = self.ecdsa
        scalar, digest = ecdsa.scalar(self._private(code)), ecdsa.fitted(self.digest)
        return _two("r", "s", code.result(ecdsa.sign, scalar=scalar, digest=digest))

    def cases(self) -> Records:
        private = self.test.number("d") if self.test.has("d") else None
        yield from self.ecdsa.signed(private, *self._values())
        if private is None:
            yield from self.ecdsa.signing(self.ecdsa.some_private(), self.digest)


class DeterministicSigGen(SigGen):
    def __init__(self, test: Test) -> None:
        super().__init__(test)
        if not self.ecdsa.derives_nonce(test.word("hashalg")):
            raise absent(f"deterministic ECDSA with {test.word('hashalg')}")


class EdSigVer(Kind):
    def __init__(self, test: Test) -> None:
        super().__init__(test)
        self.curve = test.word("curve")
        self.public = test.operation(self.curve, "public_key")
        if test.raw("prehash") is True or test.text("context"):
            raise absent(f"{self.curve} with a context or a prehash")

    def _values(self) -> tuple[bytes, bytes, bytes]:
        return self.test.octets("q"), self.test.octets("message"), self.test.octets("signature")

    def answer(self, code: Code) -> Answer:
        inputs = dict(zip(("public_key", "message", "signature"), self._values(), strict=True))
        operation = curves.eddsa_verifier(self.test, self.curve)
        return {"testPassed": code.run(operation, **inputs) is not None}

    def cases(self) -> Records:
        return curves.eddsa_verifying(self.test, self.curve, *self._values(), self.passed())

    def key_pair(self, code: Code, seed: str) -> tuple[bytes, bytes]:
        private = filler(seed, size_of(self.public, "seed"))
        return private, code.result(self.public, seed=private)


class EdKeyGen(EdSigVer):
    answered_by = "d"

    def answer(self, code: Code) -> Answer:
        return dict(zip("dq", map(in_hex, self.key_pair(code, self.test_seed(code))), strict=True))

    def cases(self) -> Records:
        return curves.eddsa_key_pair(self.test, self.curve, *map(self.test.octets, "dq"))


class EdSigGen(EdSigVer):
    answered_by = "signature"

    def group_answer(self, code: Code) -> Answer:
        return {"q": in_hex(self.key_pair(code, self.group_seed(code))[1])}

    def _signed(self, code: Code) -> tuple[bytes, bytes]:
        """The key that was made for the group, and its signature."""
        key = b"".join(self.key_pair(code, self.group_seed(code)))
        operation = self.test.operation(self.curve, "signature")
        return key, code.result(operation, secret_key=key, message=self.test.octets("message"))

    def answer(self, code: Code) -> Answer:
        return {"signature": in_hex(self._signed(code)[1])}

    def cases(self) -> Records:
        test, (public, message, signature) = self.test, self._values()
        yield from curves.eddsa_verifying(test, self.curve, public, message, signature, True)
        if test.has("d"):
            key = test.octets("d") + public
        else:
            key, signature = self._signed(Code(test.right))
        yield from curves.eddsa_signing(test, self.curve, key, message, signature)


# Each scheme's keys: the initiator's, then the responder's.
_BOTH = ("ephemeral", "static")
_SCHEMES = {
    "ephemeralunified": (_BOTH[:1], _BOTH[:1]),
    "staticunified": (_BOTH[1:], _BOTH[1:]),
    "fullunified": (_BOTH, _BOTH),
    "onepassunified": (_BOTH, _BOTH[1:]),
    "onepassdh": (_BOTH[:1], _BOTH[1:]),
    # The CDH component has one key for each party, whose fields have no prefix.
    "": (("",), ("",)),
}


class SharedSecret(Kind):
    def __init__(self, test: Test) -> None:
        super().__init__(test)
        self.curve = curves.Curve(
            test, test.text("domainparametergenerationmode") or test.word("curve")
        )
        if not (keys := _SCHEMES.get(plain(test.text("scheme")))):
            raise absent(test.word("scheme"))
        self.own_kinds, kinds = keys[::-1] if plain(test.text("kasrole")) == "responder" else keys
        self.peers = [test.pair(f"{kind}publicserverx", f"{kind}publicservery") for kind in kinds]
        self.hash = (
            test.text("hashfunctionz") if plain(test.text("hashfunctionz")) != "none" else ""
        )
        self.secret_name = "hashZ" if self.hash else "z"
        self.validates = plain(test.text("testtype")) == "val"
        self.answered_by = "testpassed" if self.validates else plain(self.secret_name)

    def _given(self) -> list[tuple[int, curves.Pair | None]]:
        test = self.test
        return [
            (test.number(f"{kind}privateiut"), test.pair(f"{kind}publiciutx", f"{kind}publiciuty"))
            for kind in self.own_kinds
        ]

    def _made(self, code: Code) -> list[tuple[int, curves.Pair | None]]:
        seed = self.test_seed(code)
        return [(self.curve.some_private(f"{seed} {kind}"), None) for kind in self.own_kinds]

    def _secret(self, code: Code, keys: list[tuple[int, curves.Pair | None]]) -> bytes | None:
        steps = curves.exchanges(keys, self.peers)
        parts = [code.run(self.curve.ecdh, **self.curve.inputs(step)) for step in steps]
        return None if None in parts else b"".join(filter(None, parts))

    def _shown(self, secret: bytes) -> bytes:
        return digest_of(self.hash, secret) if self.hash else secret

    def _is_stated(self, secret: bytes | None) -> bool:
        stated = self.test.number(plain(self.secret_name))
        return secret is not None and int.from_bytes(self._shown(secret)) == stated

    def answer(self, code: Code) -> Answer:
        curve, keys = self.curve, self._given() if self.validates else self._made(code)
        publics = [code.run(curve.public, scalar=curve.scalar(private)) for private, _ in keys]
        secret = self._secret(code, keys)
        if self.validates:
            belong = [each and curves.halves(each) for each in publics] == [own for _, own in keys]
            return {"testPassed": belong and self._is_stated(secret)}
        answer: Answer = {}
        for kind, public in zip(self.own_kinds, publics, strict=True):
            name = f"{kind}PublicIut" if kind else "publicIut"
            answer |= _two(f"{name}X", f"{name}Y", code.required(curve.public, public))
        return answer | {self.secret_name: in_hex(self._shown(code.required(curve.ecdh, secret)))}

    def cases(self) -> Records:
        test, right = self.test, Code(self.test.right)
        if self.validates or test.has(f"{self.own_kinds[0]}privateiut"):
            keys = self._given()
            secret = self._secret(right, keys) if self.hash else test.octets("z")
            secret = secret if not self.hash or self._is_stated(secret) else None
        else:
            test.adapted("have no private key, so saltpan chose one")
            secret = self._secret(right, keys := self._made(right))
        steps, passes = curves.exchanges(keys, self.peers), not self.validates or self.passed()
        return self.curve.agreement(steps, int.from_bytes(secret or b""), passes)
