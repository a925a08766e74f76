"""The cases for a suite's tests of keys, key agreement and signatures."""

from collections.abc import Sequence
from dataclasses import dataclass

from saltpan.catalog.common.arbitrary import filler
from saltpan.model.file_layouts import WycheproofEcdsa
from saltpan.model.operation import Operation, result_of
from saltpan.vectors.formats.suites.test import CannotRun, Test, size_of, with_blind
from saltpan.vectors.names import operations_called
from saltpan.vectors.source import Record, Records, Skipped

Pair = tuple[int, int]


@dataclass(frozen=True)
class Exchange:
    """One Diffie-Hellman step of a key agreement."""

    private: int
    # Its public key, if the file gives that.
    own: Pair | None
    peer: Pair


class Curve:
    """A Weierstrass curve, for one test. Raises CannotRun if saltpan does not have it."""

    def __init__(self, test: Test, name: str) -> None:
        self.test, self.name = test, name
        self.public = test.operation(name, "public_key")
        self.ecdh = test.operation(name, "shared_secret")
        self.size = size_of(self.ecdh, "point") // 2

    def encoded(self, *numbers: int, size: int = 0) -> bytes:
        """A number that does not fit is out of range, and so is the all-ones that stands for it."""
        size = size or self.size
        fitting = [number if 0 <= number < 256**size else 256**size - 1 for number in numbers]
        if fitting != list(numbers):
            self.test.adapted("have a number that no call can take, so all ones stands in for it")
        return b"".join(number.to_bytes(size) for number in fitting)

    def scalar(self, number: int) -> bytes:
        return self.encoded(number, size=size_of(self.public, "scalar"))

    def some_private(self, seed: str = "") -> int:
        """A valid private key, for a test that gives none."""
        scalar = filler(f"private {seed}", size_of(self.public, "scalar"))
        inputs = self.public.make_consistent(with_blind(self.public, {"scalar": scalar}))
        return int.from_bytes(inputs["scalar"])

    def key_pair(self, private: int, point: Pair | None, suffix: str = "-public") -> Records:
        """With no point, the private key is invalid."""
        expected = self.encoded(*point) if point else None
        yield self.test.case(self.public, expected, suffix, scalar=self.scalar(private))

    def validity(self, point: Pair, valid: bool, suffix: str = "") -> Records:
        """ECDH is what validates a public key."""
        inputs = {"scalar": self.scalar(self.some_private()), "point": self.encoded(*point)}
        # If the file is wrong to call it valid, no secret is right.
        secret = (self.test.right(self.ecdh, **inputs) or bytes(self.size)) if valid else None
        yield self.test.case(self.ecdh, secret, suffix, **inputs)

    def inputs(self, step: Exchange) -> dict[str, bytes]:
        return {"scalar": self.scalar(step.private), "point": self.encoded(*step.peer)}

    def agreement(self, steps: Sequence[Exchange], secret: int, passes: bool = True) -> Records:
        """The secret is those of the steps, joined."""
        joined = self.encoded(secret, size=self.size * len(steps))
        faults: list[Record | Skipped] = []
        for index, step in enumerate(steps):
            suffix = f"-{index + 1}" if len(steps) > 1 else ""
            stated = joined[index * self.size : (index + 1) * self.size]
            if not passes:
                faults += self._faults(step, stated, suffix)
                continue
            if step.own:
                yield from self.key_pair(step.private, step.own, f"{suffix}-public")
            yield self.test.case(self.ecdh, stated, suffix, **self.inputs(step))
        if not passes:
            # If nothing is amiss, the file is wrong, and this case shows that.
            yield from faults or [self.test.case(self.ecdh, None, **self.inputs(steps[0]))]

    def _faults(self, step: Exchange, stated: bytes, suffix: str) -> Records:
        """A case for each thing that is wrong with a step: it is refused, or has another result."""
        test, inputs = self.test, self.inputs(step)
        if (secret := test.right(self.ecdh, **inputs)) != stated:
            yield test.case(self.ecdh, secret, suffix, **inputs)
        public = test.right(self.public, scalar=inputs["scalar"])
        if step.own and (own := self.encoded(*step.own)) != public:
            yield test.case(self.public, public, f"{suffix}-public", scalar=inputs["scalar"])
            if test.right(self.ecdh, scalar=self.scalar(self.some_private()), point=own) is None:
                yield from self.validity(step.own, False, f"{suffix}-own-key")


class Ecdsa(Curve):
    def __init__(self, test: Test, name: str) -> None:
        self.verify = test.operation(name, "output", f"ECDSA on {name}")
        self.sign = test.operation(name, "signature", f"ECDSA on {name}")
        super().__init__(test, name)

    def derives_nonce(self, sha: str) -> bool:
        """Whether the specification's nonce is that of RFC 6979 with this hash."""
        return any(each.name == "sha256" for each in operations_called(self.test.registry, sha))

    def fitted(self, digest: bytes) -> bytes:
        """FIPS 186-5, 6.4.1, for an order of whole bytes."""
        return digest[: self.size].rjust(self.size, b"\0")

    def statement(self, point: Pair, digest: bytes, signature: Pair) -> dict[str, bytes]:
        point_and_digest = {"point": self.encoded(*point), "digest": self.fitted(digest)}
        return point_and_digest | {"signature": self.encoded(*signature)}

    def verifying(self, point: Pair, digest: bytes, signature: Pair, valid: bool) -> Records:
        inputs = self.statement(point, digest, signature)
        yield self.test.case(self.verify, b"" if valid else None, **inputs)

    def verifying_der(self, point: Pair, digest: bytes, encoded: bytes, valid: bool) -> Records:
        layouts = self.test.registry.file_layouts(WycheproofEcdsa)
        [name] = (each.from_der for each in layouts if each.operation == self.verify.name)
        from_der = self.test.registry[name]
        if pair := result_of(from_der.specification, {"encoded": encoded}):
            yield from self.verifying(point, digest, halves(pair), valid)
        if valid or not pair:
            expected = (pair or bytes(2 * self.size)) if valid else None
            yield self.test.case(from_der, expected, "-der", encoded=encoded)

    def signing(self, private: int, digest: bytes, signature: Pair | None = None) -> Records:
        """No call takes a nonce, so give `signature` only if its nonce is the specification's."""
        inputs = {"scalar": self.scalar(private), "digest": self.fitted(digest)}
        expected = self.encoded(*signature) if signature else self.test.right(self.sign, **inputs)
        yield self.test.case(self.sign, expected, "-sign", **inputs)

    def signed(self, private: int | None, point: Pair, digest: bytes, signature: Pair) -> Records:
        yield from self.verifying(point, digest, signature, True)
        if private is not None:
            yield from self.key_pair(private, point)
            yield from self.signing(private, digest)


def halves(data: bytes) -> Pair:
    return int.from_bytes(data[: len(data) // 2]), int.from_bytes(data[len(data) // 2 :])


def exchanges(privates: Sequence[tuple[int, Pair | None]], peers: Sequence[Pair]) -> list[Exchange]:
    """The steps of a unified scheme of SP 800-56A. A party's ephemeral key precedes its static."""
    ends = (0, -1) if max(len(privates), len(peers)) > 1 else (0,)
    return [Exchange(*privates[end], peers[end]) for end in ends]


def xdh(
    test: Test, curve: str, private: bytes, peer: bytes, secret: bytes, suffix: str = ""
) -> Records:
    yield test.case(
        test.operation(curve, "shared_secret"), secret, suffix, scalar=private, point=peer
    )


def xdh_key_pair(test: Test, curve: str, private: bytes, public: bytes) -> Records:
    operation = test.operation(f"{curve}_base", "public_key", curve)
    yield test.case(operation, public, "-public", scalar=private)


def eddsa_key_pair(test: Test, curve: str, seed: bytes, public: bytes) -> Records:
    yield test.case(test.operation(curve, "public_key"), public, "-public", seed=seed)


def eddsa_signing(test: Test, curve: str, key: bytes, message: bytes, signature: bytes) -> Records:
    """The key is the seed, then the public key."""
    operation = test.operation(curve, "signature")
    yield test.case(operation, signature, "-sign", secret_key=key, message=message)


def eddsa_verifier(test: Test, curve: str) -> Operation:
    return test.operation(curve, "output")


def eddsa_verifying(
    test: Test, curve: str, public: bytes, message: bytes, signature: bytes, valid: bool
) -> Records:
    operation = eddsa_verifier(test, curve)
    if not valid and len(signature) != (size := size_of(operation, "signature")):
        raise CannotRun(Skipped(f"an invalid case whose signature is not {size} bytes long"))
    inputs = {"public_key": public, "message": message, "signature": signature}
    yield test.case(operation, b"" if valid else None, **inputs)
