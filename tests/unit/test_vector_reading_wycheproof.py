"""Files in Wycheproof's format that saltpan did not write."""

import json

import pytest

from saltpan._errors import BadFile
from vector_files import read, sample, text_of, values
from vector_texts import OPEN


def foreign(vectors):
    """Wycheproof's form, with no sign of saltpan."""
    document = json.loads(text_of(vectors, "wycheproof"))
    for group in document["testGroups"]:
        group["source"] = {"name": "another", "version": "0.9"}
    return document


def test_others_wycheproof_files(tmp_path):
    document = foreign(sample("ed25519_verify"))
    group = document["testGroups"][0]
    short = group["tests"][0] | {"sig": "00" * 63, "result": "invalid"}
    ed448 = group | {"publicKey": {"curve": "edwards448"}, "tests": [short]}
    older = {"type": "EddsaVerify", "key": group["publicKey"], "tests": [short]}
    document["testGroups"] += [ed448, older]
    with pytest.raises(BadFile, match="numberOfTests: the file has 9 tests"):
        read(tmp_path, document)
    document["numberOfTests"] += 2
    reading = read(tmp_path, document)
    assert values(reading.vectors) == values(sample("ed25519_verify"))
    assert [vector.id for vector in reading.vectors] == list("1234567")
    assert reading.skipped == {
        "saltpan has no EdDSA on edwards448": 1,
        "an invalid case whose sig is not 64 bytes long": 1,
    }
    short["result"] = "valid"
    with pytest.raises(BadFile, match="sig: must be 64 bytes long, not 63"):
        read(tmp_path, document)


def test_an_aead_with_associated_data_and_its_tag_last(tmp_path):
    vector = next(each for each in sample("chacha20poly1305") if each.inputs["aad"])
    document = foreign([vector])
    [test] = document["testGroups"][0]["tests"]
    assert document["algorithm"] == "CHACHA20-POLY1305"
    assert (test["aad"], test["tag"]) == (vector.inputs["aad"].hex(), vector.expected[-16:].hex())
    sealing, opening = read(tmp_path, document).vectors
    assert values([sealing]) == values([vector])
    assert (opening.inputs["boxed"], opening.expected) == (
        vector.expected,
        vector.inputs["message"],
    )

    columns = ["key", "iv", "aad", "msg", "ct", "tag"]
    table = f"{','.join(columns)}\n{','.join(test[name] for name in columns)}\n"
    assert values(read(tmp_path, table, "chacha20poly1305").vectors) == values([sealing])
    assert values(read(tmp_path, table, "chacha20poly1305_open").vectors) == values([opening])


def test_wycheproofs_aead_and_mac(tmp_path):
    document = foreign(sample("secretbox")[:1])
    assert [vector.op for vector in read(tmp_path, document).vectors] == ["secretbox", OPEN]
    with pytest.raises(BadFile, match="saltpan has no AES-GCM"):
        read(tmp_path, document | {"algorithm": "AES-GCM"})
    vector = sample("poly1305")[0]
    document = foreign([vector])
    [test] = document["testGroups"][0]["tests"]
    test["result"] = "invalid"
    assert read(tmp_path, document).vectors[0].result == "rejected"
    test["tag"] = "00" * 16
    assert values(read(tmp_path, document).vectors) == values([vector])
