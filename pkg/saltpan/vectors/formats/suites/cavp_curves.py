"""NIST's CAVP files for elliptic curves: KeyPair, PKV, SigGen, SigVer, KAS and ECC CDH."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from saltpan.model.registry import Registry
from saltpan.vectors.formats.suites import curves
from saltpan.vectors.formats.suites.test import Test, absent, cases_of, digest_of
from saltpan.vectors.names import plain
from saltpan.vectors.source import Record, Records, Source, foreign

_CURVE = re.compile(r"(?i)\s*([pkb]-[0-9]{3})\s*(?:,\s*(\S+)\s*)?")
_SECTION = re.compile(r"\s*\[([^\]]*)\]\s*")
# A KAS file lists its parameter sets at the top, and then names one in each section.
_PARAMETER_SET = re.compile(r"(?i)\s*(E[A-E])\s*(-.*)?")
_SELECTED = re.compile(r"(?i)\s*curve selected\s*:\s*(\S+)\s*")
_KAS = re.compile(r"(?im)^\s*Q[es]CAVSx\s*=")
_AFTER_THE_SECRET = re.compile(r"(?i)\b(DKM|OI|MAC|MACData|Tag)\b")

# Takes a test, and the curve and hash that its section names.
Reader = Callable[[Test, str, str], Records]


def _passes(test: Test) -> bool:
    verdict = test.verdict() or test.refuse("Result", "is missing. Is this a request file?")
    return verdict == "valid"


def _key_pair(test: Test, curve: str, _: str) -> Records:
    return curves.Curve(test, curve).key_pair(test.number("d"), test.pair("qx", "qy"), "")


def _validity(test: Test, curve: str, _: str) -> Records:
    return curves.Curve(test, curve).validity(test.pair("qx", "qy"), _passes(test))


def _signature(test: Test, curve: str, digest: Callable[[], bytes], judged: bool) -> Records:
    ecdsa = curves.Ecdsa(test, curve)
    values = test.pair("qx", "qy"), digest(), test.pair("r", "s")
    # NIST's SigGen.txt, which has the private keys, has the title of SigVer.
    if test.has("result") or (judged and not test.has("d")):
        return ecdsa.verifying(*values, _passes(test))
    return ecdsa.signed(test.number("d") if test.has("d") else None, *values)


def _of_message(judged: bool) -> Reader:
    """FIPS 186-2 has only SHA-1, so its sections name no hash."""
    return lambda test, curve, sha: _signature(
        test, curve, lambda: digest_of(sha or "SHA-1", test.octets("msg")), judged
    )


def _of_digest(test: Test, curve: str, _: str) -> Records:
    return _signature(test, curve, lambda: test.octets("msg"), judged=False)


def _cdh(test: Test, name: str, _: str) -> Records:
    curve = curves.Curve(test, name)
    keys = test.number("diut"), test.pair("qiutx", "qiuty"), test.pair("qcavsx", "qcavsy")
    return curve.agreement([curves.Exchange(*keys)], test.number("ziut"))


def _kas(test: Test, name: str, _: str) -> Records:
    curve = curves.Curve(test, name)
    privates = [
        (test.number(f"d{kind}iut"), test.pair(f"q{kind}iutx", f"q{kind}iuty"))
        for kind in "es"
        if test.has(f"d{kind}iut") or test.has(f"q{kind}iutx")
    ]
    peers = [test.pair(f"q{k}cavsx", f"q{k}cavsy") for k in "es" if test.has(f"q{k}cavsx")]
    if not privates or not peers:
        test.refuse("QsCAVSx" if privates else "dsIUT", "is missing. Is this a request file?")
    passes = _passes(test)
    if test.has("dkm"):
        yield foreign("key derivation or key confirmation of SP 800-56A")
        passes = passes or bool(_AFTER_THE_SECRET.search(test.comment))
    yield from curve.agreement(curves.exchanges(privates, peers), test.number("z"), passes)


def _mqv(test: Test, name: str, _: str) -> Records:
    raise absent("MQV")


_BY_TITLE: dict[str, Reader] = {
    "keypair": _key_pair,
    "pkv": _validity,
    "siggen": _of_message(judged=False),
    "sigver": _of_message(judged=True),
    "siggencomponent": _of_digest,
    "ecccdhprimitive": _cdh,
}


def reader_for(source: Source, title: str) -> Reader | None:
    """DSA and RSA have files with the same titles, whose sections name no curve."""
    if _KAS.search(source.head):
        return _mqv if "mqv" in source.head.lower() else _kas
    if any(_CURVE.fullmatch(each) for each in _SECTION.findall(source.head)):
        return _BY_TITLE.get(plain(title))
    return None


class Sections:
    """Follows the headings of a file, to know the curve and the hash of each case."""

    def __init__(self) -> None:
        self._selected: dict[str, str] = {}
        self._set = self._curve = self._hash = ""

    def label(self, heading: str) -> str:
        """Takes the next heading, and returns `CURVE,HASH` for the cases under it."""
        if found := _CURVE.fullmatch(heading):
            self._curve, self._hash = found[1].upper(), found[2] or ""
        elif found := _PARAMETER_SET.fullmatch(heading):
            self._set, self._hash = found[1].upper(), (found[2] or "").strip("- ")
            self._curve = self._selected.get(self._set, "")
        elif found := _SELECTED.fullmatch(heading):
            self._curve = self._selected[self._set] = found[1].upper()
        return f"{self._curve},{self._hash}"


def read(
    source: Source, registry: Registry, reader: Reader, records: Iterable[tuple[Record, str]]
) -> Records:
    """Each record comes with the label of its section."""
    seen = Counter[str]()
    for record, label in records:
        curve, _, sha = label.partition(",")
        test = Test(source, registry, record, "")
        if not curve:
            raise source.error(record.line, None, "no section above this case names its curve")
        number = test.text("count") if reader is _cdh else str(seen[label])
        seen[label] += 1
        test.name = "-".join(filter(None, (curve, sha, number)))
        test.comment = test.text("result").partition("(")[2].rstrip(") ")
        yield from cases_of(reader, test, curve, sha)
