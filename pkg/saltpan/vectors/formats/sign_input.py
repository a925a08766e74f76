"""The Ed25519 authors' sign.input: `secret key:public key:message:signature and message:`."""

import re

from saltpan.model.file_layouts import SignInput
from saltpan.model.registry import Registry
from saltpan.vectors.records import Fields
from saltpan.vectors.source import Record, Records, Source, holds_data, lacking

_NAMES = ("secret_key", "public_key", "message", "signed_message")
# Two values that are far too long to be bytes between colons.
_LINE = re.compile(r"(?im)^[0-9a-fx ]{40,600}+:[0-9a-fx ]{20,300}+:")


def recognises(source: Source) -> bool:
    return bool(_LINE.search(source.head))


def read(source: Source, registry: Registry) -> Records:
    layouts = registry.file_layouts(SignInput)
    count = 0
    for number, line in source.lines():
        if not line.strip() or line.lstrip().startswith("#") or not (count or holds_data(line)):
            continue
        count += 1
        cells = line.strip().removesuffix(":").split(":")
        if len(cells) != len(_NAMES):
            cause = f"the line has {len(cells)} of {len(_NAMES)} fields. Is the file cut off?"
            raise source.error(number, _NAMES[min(len(cells), len(_NAMES) - 1)], cause)
        record = Record(dict(zip(_NAMES, cells, strict=True)), number)
        fields = Fields(source, record, {name: name for name in _NAMES})
        secret_key, public_key, message, signed = (fields.data(name) or b"" for name in _NAMES)
        for name, value, size in (("secret_key", secret_key, 64), ("public_key", public_key, 32)):
            if len(value) != size:
                fields.refuse(name, f"must be {size} bytes long, not {len(value)}")
        if len(signed) != 64 + len(message) or signed[64:] != message:
            fields.refuse("signed_message", "must be a signature of 64 bytes, then the message")
        if not layouts:
            yield lacking("signatures")
            continue
        both = {"message": message, "signature": signed[:64]}
        for step, op, values in (
            ("public", layouts[0].public, {"seed": secret_key[:32], "public_key": public_key}),
            ("sign", layouts[0].sign, {"secret_key": secret_key} | both),
            ("verify", layouts[0].verify, {"public_key": public_key} | both),
        ):
            yield Record({"id": f"{count}-{step}", **values}, number, op)
