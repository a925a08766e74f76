"""Reads Wycheproof's files, and those that saltpan wrote in its schemas."""

import hashlib
import re
import urllib.parse
from typing import TypeVar

from saltpan.catalog.common.references import quickly
from saltpan.model.file_layouts import (
    WycheproofAead,
    WycheproofEcdh,
    WycheproofEcdsa,
    WycheproofEddsa,
    WycheproofHkdf,
    WycheproofMac,
    WycheproofXdh,
)
from saltpan.model.operation import result_of
from saltpan.model.registry import Registry
from saltpan.vectors.formats.json_tree import Object
from saltpan.vectors.formats.wycheproof.conventions import OUR_SOURCE, input_sizes
from saltpan.vectors.names import operations_called, plain, verdict_of
from saltpan.vectors.records import Fields
from saltpan.vectors.source import FORMAT, Record, Records, Skipped, Source, lacking

OnCurve = TypeVar("OnCurve", WycheproofXdh, WycheproofEcdh, WycheproofEcdsa, WycheproofEddsa)

# The schema has no field for the blind, so in a file of ours it ends the comment.
_BLIND = re.compile(r"(?is)(.*) \(blind (\w+)\)(.*)")
_HASHES = ("sha224", "sha256", "sha384", "sha512", "sha3_224", "sha3_256", "sha3_384", "sha3_512")


def recognises(top: Object) -> bool:
    return top.spelling("testGroups") in top


def read(source: Source, registry: Registry, top: Object) -> Records:
    algorithm = top.find("algorithm", str) or ""
    count = sum(len(group.require("tests", list)) for group in top.objects("testGroups"))
    if top.find("numberOfTests", int) not in (None, count):
        top.refuse("numberOfTests", f"the file has {count:,} tests. If that is meant, say so here")
    for group in top.objects("testGroups"):
        for test in group.objects("tests"):
            yield from _Test(source, registry, algorithm, group, test).records()


class _Test:
    def __init__(
        self, source: Source, registry: Registry, algorithm: str, group: Object, test: Object
    ) -> None:
        self._source, self._registry, self._algorithm = source, registry, algorithm
        self._group, self._test = group, test
        origin = group.find("source", Object)
        name = ((origin and origin.find("name", str)) or "").lower()
        self._our_op = name.removeprefix(OUR_SOURCE) if name.startswith(OUR_SOURCE) else None
        if origin and self._our_op:
            version = origin.require("version", str)
            source.check_version(FORMAT if version == str(FORMAT) else version, origin.line)

    def records(self) -> Records:
        kind = self._group.find("type", str) or ""
        readers = {
            "xdhcomp": self._xdh,
            "ecdhecpointtest": self._ecdh,
            "eddsaverify": self._eddsa,
            "eddsaver": self._eddsa,  # in the files from before version 1
            "ecdsaverify": lambda: self._ecdsa(in_der=True),
            "ecdsap1363verify": lambda: self._ecdsa(in_der=False),
            "mactest": self._mac,
            "hkdftest": self._hkdf,
            "aeadtest": self._aead,
        }
        if plain(kind) in readers:
            return readers[plain(kind)]()
        curve = self._group.get("curve")
        about = f"{self._algorithm} {curve if isinstance(curve, str) else ''} ({kind})"
        return iter([lacking(about.replace(" ()", ""))])

    def _data(self, key: str, holder: Object | None = None) -> bytes:
        holder = holder or self._test
        holder.require(key, str)
        record = Record(holder, holder.line, None, holder.line_of)
        return Fields(self._source, record, {key: holder.spelling(key)}).data(key) or b""

    @property
    def _invalid(self) -> bool:
        return verdict_of(self._test.require("result", str)) == "rejected"

    def _for_curve(self, kind: type[OnCurve], curve: str) -> OnCurve | None:
        layouts = self._registry.file_layouts(kind)
        return next((each for each in layouts if plain(curve) in map(plain, each.curves)), None)

    def _is_for(self, op: str) -> bool:
        """Whether the file's algorithm is one of this operation's names."""
        return any(each.name == op for each in operations_called(self._registry, self._algorithm))

    def _record(self, op: str, suffix: str = "", **values: object) -> Record:
        """The values keep the file's names, so that an error can name the field."""
        test = self._test
        name, comment = str(test.require("tcId", int)), test.find("comment", str) or ""
        if self._our_op and ":" in comment:
            name, _, comment = comment.partition(":")
            name = urllib.parse.unquote(name)
        blinded = self._our_op and _BLIND.fullmatch(comment)
        if blinded and "blind" in input_sizes(self._registry[op]):
            comment, values["blind"] = blinded[1] + blinded[3], blinded[2]
        about = {"id": name + suffix, "comment": comment, "result": test.require("result", str)}
        return Record(about | values, test.line, op, lambda key: test.line_of(test.spelling(key)))

    def _wrong_length(self, **fields: tuple[bytes, int | None]) -> Skipped | None:
        """Skips an invalid case in which a value lacks its size: a C array cannot show that."""
        for name, (value, size) in fields.items():
            if size not in (None, len(value)) and self._invalid:
                return Skipped(f"an invalid case whose {name} is not {size} bytes long")
        return None

    def _xdh(self) -> Records:
        curve = self._group.require("curve", str)
        if not (layout := self._for_curve(WycheproofXdh, curve)):
            yield lacking(f"XDH on {curve}")
            return
        sizes = input_sizes(self._registry[layout.operation])
        private, public = self._data("private"), self._data("public")
        shared = None if self._invalid else self._data("shared")
        skip = self._wrong_length(
            private=(private, sizes["scalar"]), public=(public, sizes["point"])
        )
        yield skip or self._record(layout.operation, private=private, public=public, shared=shared)

    def _ecdh(self) -> Records:
        curve = self._group.require("curve", str)
        if not (layout := self._for_curve(WycheproofEcdh, curve)):
            yield lacking(f"ECDH on {curve}")
            return
        sizes = input_sizes(self._registry[layout.operation])
        private = self._data("private").lstrip(b"\0").rjust(sizes["scalar"] or 0, b"\0")
        public = self._data("public")
        is_uncompressed = (len(public) - 1, public[:1]) == (sizes["point"], b"\4")
        point = public[1:] if is_uncompressed else layout.decompress(public)
        if point is None:
            if not self._invalid:
                self._test.refuse("public", f"is no SEC 1 encoding of a point on {curve}")
            yield Skipped("an invalid case whose public key has no x and y")
            return
        shared = None if self._invalid else self._data("shared")
        skip = self._wrong_length(private=(private, sizes["scalar"]))
        yield skip or self._record(layout.operation, private=private, public=point, shared=shared)

    def _eddsa(self) -> Records:
        key = self._group.find("key", Object) or self._group.require("publicKey", Object)
        curve = key.require("curve", str)
        if not (layout := self._for_curve(WycheproofEddsa, curve)):
            yield lacking(f"EdDSA on {curve}")
            return
        sizes = input_sizes(self._registry[layout.operation])
        pk, sig = self._data("pk", key), self._data("sig")
        skip = self._wrong_length(sig=(sig, sizes["signature"]), pk=(pk, sizes["public_key"]))
        if len(pk) != sizes["public_key"] and not skip:
            key.refuse("pk", f"must be {sizes['public_key']} bytes long, not {len(pk)}")
        yield skip or self._record(layout.operation, pk=pk, msg=self._data("msg"), sig=sig)

    def _ecdsa(self, in_der: bool) -> Records:
        key = self._group.find("key", Object) or self._group.require("publicKey", Object)
        curve, sha = key.require("curve", str), self._group.require("sha", str)
        layout = self._for_curve(WycheproofEcdsa, curve)
        hash_name = next((name for name in _HASHES if plain(name) == plain(sha)), None)
        if not layout or not hash_name:
            yield lacking(f"ECDSA on {curve} with {sha}")
            return
        sizes = input_sizes(self._registry[layout.operation])
        point, sig = self._data("uncompressed", key), self._data("sig")
        if (len(point) - 1, point[:1]) != (sizes["point"], b"\4"):
            key.refuse("uncompressed", f"must be 04 and then {sizes['point']} bytes")
        if in_der:
            pair = result_of(self._registry[layout.from_der].specification, {"encoded": sig})
            if pair is None:
                yield self._malformed(layout, sig)
                return
            # An invalid signature may be refused as it is read, so that verdict is left open.
            verdict = "acceptable" if self._invalid else "valid"
            yield self._record(layout.from_der, "-der", encoded=sig, expected=pair, result=verdict)
            sig = pair
        size = sizes["digest"] or 0
        digest = hashlib.new(hash_name, self._data("msg")).digest()[:size].rjust(size, b"\0")
        skip = self._wrong_length(sig=(sig, sizes["signature"]))
        yield skip or self._record(layout.operation, point=point[1:], digest=digest, sig=sig)

    def _malformed(self, layout: WycheproofEcdsa, sig: bytes) -> Record | Skipped:
        if self._invalid:
            return self._record(layout.from_der, "-der", encoded=sig)
        if verdict_of(self._test.require("result", str)) != "either":
            self._test.refuse("sig", "is not in strict DER, but the test is not marked as invalid")
        return Skipped("an acceptable case whose signature is not in strict DER")

    def _mac(self) -> Records:
        layouts = self._registry.file_layouts(WycheproofMac)
        if not (layout := next((each for each in layouts if self._is_for(each.operation)), None)):
            yield lacking(self._algorithm or "such MAC")
            return
        if (bits := self._group.find("tagSize", int)) not in (None, 8 * layout.tag_size):
            yield lacking(f"{layout.algorithm} with a tag of {bits} bits")
            return
        operation = self._registry[layout.operation]
        key, msg, tag = map(self._data, ("key", "msg", "tag"))
        if skip := self._wrong_length(key=(key, input_sizes(operation)["key"])):
            yield skip
        elif not self._invalid:
            yield self._record(operation.name, key=key, msg=msg, tag=tag)
        elif tag == (right := quickly(operation, {"key": key, "message": msg})):
            yield self._record(operation.name, key=key, msg=msg)
        else:
            # The file's tag is a forgery. Code that gives the right one would refuse that.
            yield self._record(operation.name, key=key, msg=msg, tag=right, result="valid")

    def _hkdf(self) -> Records:
        layouts = self._registry.file_layouts(WycheproofHkdf)
        if not (layout := next((each for each in layouts if self._is_for(each.operation)), None)):
            yield lacking(self._algorithm or "such HKDF")
            return
        inputs = {name: self._data(name) for name in ("ikm", "salt", "info")}
        size, okm = self._test.require("size", int), None if self._invalid else self._data("okm")
        yield self._record(layout.operation, "", **inputs, size=size, okm=okm)

    def _aead(self) -> Records:
        layouts = self._registry.file_layouts(WycheproofAead)
        if not (layout := next((each for each in layouts if self._is_for(each.seal)), None)):
            yield lacking(self._algorithm or "such AEAD")
            return
        sizes = input_sizes(self._registry[layout.seal])
        key, iv, aad, msg, ct, tag = map(self._data, ("key", "iv", "aad", "msg", "ct", "tag"))
        shared = {"key": key, "iv": iv}
        if "aad" in sizes:
            shared["aad"] = aad
        elif aad:
            yield lacking(f"{layout.seal} with additional data")
            return
        # A short tag can be shown only by a box that is too short to hold a whole one.
        size = min(len(tag), layout.tag_size) if self._invalid and not ct else layout.tag_size
        if skip := self._wrong_length(
            key=(key, sizes["key"]), iv=(iv, sizes["nonce"]), tag=(tag, size)
        ):
            yield skip
            return
        if len(tag) != size:
            self._test.refuse("tag", f"must be {layout.tag_size} bytes long, not {len(tag)}")
        boxed = tag + ct if layout.tag_first else ct + tag
        # Wycheproof's valid tests are for both directions.
        if not self._our_op and not self._invalid:
            yield self._record(layout.seal, "-seal", **shared, msg=msg, ct=boxed)
        if self._our_op == layout.seal:
            sealed = None if self._invalid else boxed
            yield self._record(layout.seal, "", **shared, msg=msg, ct=sealed)
        else:
            opened = None if self._invalid else msg
            yield self._record(layout.open, "", **shared, ct=boxed, msg=opened)
