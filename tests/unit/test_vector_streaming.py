"""Long files, whose cases wait in a temporary file."""

import hashlib
import json
import pickle

import pytest

from saltpan._errors import BadFile
from saltpan.vectors.spool import CHUNK_BYTES, Spool
from vector_files import read


def test_a_spool_is_a_sequence():
    spool = Spool()
    for number in range(100):
        spool.append(number, CHUNK_BYTES // 7)
    assert (list(spool), spool[50], spool[-1]) == (list(range(100)), 50, 99)
    for start in range(0, 101, 3):
        assert pickle.loads(pickle.dumps(spool[start : start + 9])) == list(spool)[start:][:9]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_long_list_may_come_before_what_it_needs(indent, tmp_path):
    messages = [number.to_bytes(1000) for number in range(300)]
    cases = [{"msg": each.hex(), "md": hashlib.sha256(each).hexdigest()} for each in messages]
    text = json.dumps({"cases": cases, "op": "sha256"}, indent=indent)
    assert [vector.inputs["message"] for vector in read(tmp_path, text).vectors] == messages
    line = text[: text.index(cases[200]["md"])].count("\n") + 1
    with pytest.raises(BadFile, match=f"line {line}: md: must be 32 bytes long"):
        read(tmp_path, text.replace(cases[200]["md"], "00"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_encoding_may_show_only_late(encoding, tmp_path):
    digest, comment = hashlib.sha256().hexdigest(), "Prüfung für die Länge, geändert"
    text = "[sha256]\nMsg =\n" + f"#{' ' * 999}\n" * 1100 + f"MD = {digest}\nNote = {comment}\n"
    assert read(tmp_path, text.encode(encoding)).vectors[0].comment == comment


@pytest.mark.parametrize("value", ["1" * 5000, "1e" + "9" * 30, r'"\udc00"'], ids=len)
def test_values_that_the_parser_cannot_take(value, tmp_path):
    with pytest.raises(BadFile, match="line 2: "):
        read(tmp_path, f'[{{"id":\n{value}}}]')
