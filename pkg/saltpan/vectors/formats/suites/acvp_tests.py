"""Each kind of ACVP test: how some code answers it, and the cases that it makes with its answer."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from saltpan.model.operation import Operation, Result
from saltpan.vectors.formats.json_tree import LISTS, Object
from saltpan.vectors.formats.suites import symmetric
from saltpan.vectors.formats.suites.test import CannotRun, Test, absent
from saltpan.vectors.names import plain
from saltpan.vectors.source import Records, Skipped, lacking

_CHECKPOINTS = 100
Answer = dict[str, object]


@dataclass(frozen=True)
class Code:
    """What answers the tests."""

    run: Callable[..., Result]
    # Of the private keys that a test leaves to the code.
    seed: str = ""

    def result(self, operation: Operation, **inputs: bytes | int) -> bytes:
        return self.required(operation, self.run(operation, **inputs))

    def required(self, operation: Operation, result: Result) -> bytes:
        if result is None:
            raise CannotRun(Skipped(f"{operation.name} rejected the inputs, so there is no answer"))
        return result


def in_hex(data: bytes) -> str:
    return data.hex().upper()


class Kind:
    """Making one raises CannotRun if saltpan lacks what the test needs."""

    # A field that only an answer has.
    answered_by = "testpassed"

    def __init__(self, test: Test) -> None:
        self.test = test

    def answer(self, code: Code) -> Answer:
        raise NotImplementedError

    def group_answer(self, code: Code) -> Answer:
        """What the response states once for the test's group."""
        return {}

    def cases(self) -> Records:
        raise NotImplementedError

    def passed(self) -> bool:
        if not isinstance(verdict := self.test.raw("testpassed"), bool):
            self.test.refuse("testpassed", "must be true or false")
        return verdict

    def sized(self, name: str, length: str) -> bytes:
        """A value whose length another field may give in bits. An empty one may be written 00."""
        data, bits = self.test.octets(name), self.test.integer(length)
        if bits is not None and bits % 8:
            raise CannotRun(
                lacking(f"{self.test.word('algorithm')} of values that are not whole bytes")
            )
        if bits not in (None, 8 * len(data)) and (bits, data) != (0, b"\0"):
            self.test.refuse(length, f"is {bits} bits, but {name} has {8 * len(data)}")
        return b"" if bits == 0 else data

    def group_seed(self, code: Code) -> str:
        return f"{code.seed} {self.test.text('vsid')} {self.test.text('tgid')}"

    def test_seed(self, code: Code) -> str:
        return f"{code.seed} {self.test.name}"


class Hash(Kind):
    answered_by = "md"

    def __init__(self, test: Test) -> None:
        super().__init__(test)
        self.operation = test.operation(test.word("algorithm"), "digest")
        if plain(test.text("testtype")) == "ldt":
            raise CannotRun(Skipped("a large data test, whose message has gigabytes"))
        self.message = self.sized("msg", "len")

    def answer(self, code: Code) -> Answer:
        return {"md": in_hex(code.result(self.operation, message=self.message))}

    def cases(self) -> Records:
        yield self.test.case(self.operation, self.test.octets("md"), message=self.message)


class MonteCarlo(Hash):
    answered_by = "resultsarray"

    def _last_link(self, code: Code, seed: bytes) -> bytes:
        length = len(self.message) if plain(self.test.text("mctversion")) == "alternate" else None
        return symmetric.last_link(lambda m: code.result(self.operation, message=m), seed, length)

    def answer(self, code: Code) -> Answer:
        seed, results = self.message, []
        for _ in range(_CHECKPOINTS):
            seed = code.result(self.operation, message=self._last_link(code, seed))
            results.append({"md": in_hex(seed)})
        return {"resultsArray": results}

    def cases(self) -> Records:
        test, seed, results = self.test, self.message, self.test.raw("resultsarray")
        if not isinstance(results, LISTS) or not results:
            test.refuse("resultsarray", "must be a list of digests")
        for index, entry in enumerate(results):
            message = self._last_link(Code(test.right), seed)
            try:
                seed = bytes.fromhex(entry["md"])
            except (TypeError, KeyError, ValueError):
                test.refuse("resultsarray", f"item {index + 1} has no md in hex")
            yield test.case(self.operation, seed, f"-{index}", message=message)


class Hmac(Kind):
    answered_by = "mac"

    def __init__(self, test: Test) -> None:
        super().__init__(test)
        self.operation = test.operation(test.word("algorithm"), "tag")
        self.key, self.message = self.sized("key", "keylen"), self.sized("msg", "msglen")
        self.size, odd_bits = divmod(test.count("maclen"), 8)
        if odd_bits:
            raise CannotRun(lacking("HMAC with a tag that is not whole bytes"))

    def answer(self, code: Code) -> Answer:
        tag = code.result(self.operation, key=self.key, message=self.message)
        return {"mac": in_hex(tag[: self.size])}

    def cases(self) -> Records:
        values = self.key, self.message, self.test.octets("mac"), self.size
        return symmetric.mac(self.test, self.operation.name, *values)


class Hkdf(Kind):
    """SP 800-56C's use of HKDF, whose info is joined from the parts that a pattern names."""

    def __init__(self, test: Test) -> None:
        super().__init__(test)
        if test.raw("multiexpansion") is True:
            raise absent("HKDF with several expansions")
        settings, given = self._object("kdfConfiguration"), self._object("kdfParameter")
        self.operation = symmetric.hkdf_operation(test, settings.require("hmacAlg", str))
        if (bits := given.require("l", int)) % 8 or not 0 < bits < 2**32:
            raise CannotRun(lacking("HKDF with an output that is not whole bytes"))
        parts = settings.require("fixedInfoPattern", str).split("||")
        # The second half of a hybrid secret, unless the pattern puts it in the info.
        hybrid = b"" if "t" in parts else self._data(given, "t", "")
        self.inputs: dict[str, bytes | int] = {
            "key": self._data(given, "z") + hybrid,
            "salt": self._data(given, "salt"),
            "info": b"".join(self._part(given, part, bits) for part in parts),
            "length": bits // 8,
        }
        self.validates = plain(test.text("testtype")) == "val"
        self.answered_by = "testpassed" if self.validates else "dkm"

    def _object(self, name: str) -> Object:
        if not isinstance(value := self.test.raw(plain(name)), Object):
            self.test.refuse(name, "must be an object")
        return value

    def _data(self, holder: Object, name: str, default: str | None = None) -> bytes:
        text = holder.require(name, str) if default is None else holder.find(name, str) or default
        try:
            return bytes.fromhex(text)
        except ValueError:
            holder.refuse(name, "must be a string of hex digits")

    def _part(self, given: Object, name: str, bits: int) -> bytes:
        if name in ("uPartyInfo", "vPartyInfo"):
            party = self._object(f"fixedInfoParty{name[0].upper()}")
            return self._data(party, "partyId") + self._data(party, "ephemeralData", "")
        if literal := re.fullmatch(r"literal\[((?:[0-9a-fA-F]{2})*)\]", name):
            return bytes.fromhex(literal[1])
        return bits.to_bytes(4) if name == "l" else self._data(given, name)

    def answer(self, code: Code) -> Answer:
        dkm = code.result(self.operation, **self.inputs)
        return (
            {"testPassed": dkm == self.test.octets("dkm")}
            if self.validates
            else {"dkm": in_hex(dkm)}
        )

    def cases(self) -> Records:
        dkm: Result = self.test.octets("dkm")
        if self.validates and not self.passed():
            # If the key that must fail is the right one, the file is wrong.
            right = self.test.right(self.operation, **self.inputs)
            dkm = None if right == dkm else right
        yield self.test.case(self.operation, dkm, **self.inputs)
