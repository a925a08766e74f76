"""Tables and lists of fields, as other rigs name things."""

import pytest

from saltpan import spec
from saltpan._errors import BadFile
from vector_files import read, values
from vector_texts import OPEN, first, table


@pytest.mark.parametrize(
    ("op", "header"),
    [
        ("x25519", "input_scalar,Input u-coordinate,Output u-coordinate"),
        ("x25519", "private,public,shared"),
        ("x25519_base", "Private Key,Public Key"),
        ("sha512", "Msg,MD"),
        ("poly1305", "Key,Data,Mac"),
        ("salsa20_xor", "KEY,IV,PLAINTEXT,CIPHERTEXT"),
        ("secretbox_open", "k,n,ct,pt"),
        ("box", "pk,sk,nonce,m,c"),
        ("ed25519_public", "secretKey,publicKey"),
    ],
)
def test_the_usual_names(op, header, tmp_path):
    vector, *row = first(op)
    assert values(read(tmp_path, table(header, row), op).vectors) == values([vector])


def test_values_that_come_in_two_fields(tmp_path):
    vector, key, message, signature = first("ed25519_sign")
    text = table(
        "SECRET KEY,PUBLIC KEY,MESSAGE,SIGNATURE", [key[:32], key[32:], message, signature]
    )
    assert values(read(tmp_path, text, "ed25519_sign").vectors) == values([vector])
    assert read(tmp_path, text, "ed25519_verify").vectors[0].result == "valid"
    vector, key, nonce, message, boxed = first("secretbox")
    text = table("key,iv,pt,ct,tag", [key, nonce, message, boxed[16:], boxed[:16]])
    assert values(read(tmp_path, text, "secretbox").vectors) == values([vector])
    assert read(tmp_path, text, OPEN).vectors[0].inputs["boxed"] == boxed


def test_map(tmp_path):
    vector, *row = first("x25519")
    text = table("alpha,beta,gamma,delta", [*row, "x"])
    with pytest.raises(BadFile, match=r"line 2: scalar: missing .* among alpha, beta.* --map"):
        read(tmp_path, text, "x25519")
    pairs = [("Alpha", "scalar"), ("point", "beta"), ("gamma", "expected")]
    reading = read(tmp_path, text, "x25519", *pairs)
    assert (values(reading.vectors), reading.unused_fields) == (values([vector]), ["delta"])
    # It wins over the usual names, and settles a tie between them.
    text = table("scalar,point,output,shared", [row[1], row[0], bytes(32), row[2]])
    with pytest.raises(BadFile, match="'output' and 'shared' could each be the expected"):
        read(tmp_path, text, "x25519")
    pairs = [("scalar", "point"), ("point", "scalar"), ("shared", "expected")]
    assert values(read(tmp_path, text, "x25519", *pairs).vectors) == values([vector])


def test_what_a_missing_result_means(tmp_path):
    def results(op, header, *rows):
        return [vector.result for vector in read(tmp_path, table(header, *rows), op).vectors]

    _, scalar, point, shared = first("x25519")
    rows = [scalar, point, shared], [scalar, bytes(32), bytes(32)], [scalar, bytes(32), "rejected"]
    assert results("x25519", "scalar,point,expected", *rows) == ["valid", "either", "rejected"]
    assert results("x25519", "scalar,point,result", *rows) == ["valid", "either", "rejected"]
    with pytest.raises(BadFile, match="line 2: expected: is empty, which never means rejected"):
        results("x25519", "scalar,point,expected", [scalar, point, ""])
    _, *signed, _ = first("ed25519_verify")
    assert results("ed25519_verify", "pk,msg,sig,expected", [*signed, ""]) == ["valid"]
    rows = [*signed, "P (0 )"], [*signed, "F (3 - S changed)"]
    assert results("ed25519_verify", "pk,msg,sig,Result", *rows) == ["valid", "rejected"]
    with pytest.raises(BadFile, match="never means rejected"):
        results("ed25519_verify", "pk,msg,sig,result", [*signed, ""])


def test_hkdf_by_the_names_of_its_rfc(tmp_path):
    okm = spec.hkdf_sha256(b"\x0b", b"", b"\xf0", 42)
    text = f"[HKDF-SHA-256]\nIKM = 0b\nsalt =\ninfo = f0\nL = 42\nOKM = {okm.hex()}\n"
    [vector] = read(tmp_path, text).vectors
    assert (spec.hkdf_sha256(**vector.inputs), vector.expected) == (okm, okm)
    with pytest.raises(BadFile, match="OKM: must be 41 bytes long, not 42"):
        read(tmp_path, text.replace("L = 42", "L = 41"))


def test_where_the_operation_comes_from(tmp_path):
    _, message, digest = first("sha512")
    rows = (
        ["SHA-512", message, digest],
        ["SHA-224", "", ""],
        ["sha224", "", ""],
        ["SHA-224", "", ""],
    )
    reading = read(tmp_path, table("Algorithm,Msg,MD", *rows))
    assert [vector.op for vector in reading.vectors] == ["sha512"]
    assert reading.skipped == {"saltpan has no SHA-224": 2, "saltpan has no sha224": 1}
    body = f"Msg = {message.hex()}\nMD = {digest.hex()}\n"
    reading = read(tmp_path, f"[SHA-384]\n{body}[SHA512]\n[L = 64]\n{body}")
    assert (len(reading.vectors), reading.skipped.total()) == (1, 1)
    with pytest.raises(BadFile, match=r"line 1: op: .* give one as OP"):
        read(tmp_path, body)
    assert read(tmp_path, body, "sha512").vectors[0].id == "1"
    assert read(tmp_path, [{"msg": message.hex(), "md": digest.hex()}], "sha512").vectors
