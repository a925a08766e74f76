"""NIST's response files for hashes and HMAC."""

import hashlib
import hmac

import pytest

from saltpan import spec
from saltpan._errors import BadFile
from vector_files import read
from vector_texts import cavp


def cavp_hmac(size, tag_size, algorithm="sha256"):
    key, message = bytes(range(70)), b"text"
    mac = hmac.digest(key, message, algorithm)[:tag_size]
    fields = {"Count": 0, "Klen": 70, "Tlen": tag_size, "Key": key.hex(), "Msg": message.hex()}
    lines = "".join(f"{name} = {value}\n" for name, value in fields.items())
    return f"[L={size}]\n\n{lines}Mac = {mac.hex()}\n\n"


def test_nists_hmac_file(tmp_path):
    title = "#  CAVS 11.0\n#  HMAC information\n#  Hash sizes tested: 20 32\n\n"
    text = title + cavp_hmac(20, 20, "sha1") + cavp_hmac(32, 16) + cavp_hmac(32, 32)
    reading = read(tmp_path, text)
    cut, whole = reading.vectors
    assert cut.expected == whole.expected == spec.hmac_sha256(**whole.inputs)
    assert (reading.unused_fields, reading.skipped) == ([], {})
    assert list(reading.foreign) == ["saltpan has no HMAC-SHA-1"]
    wrong = read(tmp_path, title + cavp_hmac(32, 16, "sha512")).vectors[0].expected
    assert (wrong[:16] == whole.expected[:16], wrong[16:]) == (False, whole.expected[16:])
    with pytest.raises(BadFile, match="Klen: is 71, but Key has 70 bytes"):
        read(tmp_path, text.replace("Klen = 70", "Klen = 71"))


@pytest.mark.parametrize("title", ["SHA-384 ShortMsg", "SHA-512/256 ShortMsg", "SHA3-512 LongMsg"])
def test_another_hash_is_never_taken_for_sha512(title, tmp_path):
    name = title.split()[0]
    with pytest.raises(BadFile, match=rf"no case that saltpan can run\n  3 case.*has no {name}$"):
        read(tmp_path, cavp(title), "sha512")


def test_nists_lengths(tmp_path):
    messages = [vector.inputs["message"] for vector in read(tmp_path, cavp()).vectors]
    assert messages[:2] == [b"", b"\0"]
    in_bits = read(tmp_path, cavp(orientation="BIT").replace("Len = 8", "Len = 1"))
    assert list(in_bits.skipped) == ["saltpan has no SHA-512 of messages that are not whole bytes"]
    with pytest.raises(BadFile, match="line 11: Len: is 1 bits, but Msg has 8"):
        read(tmp_path, cavp().replace("Len = 8", "Len = 1"))


def test_nists_monte_carlo(tmp_path):
    seed, digests = bytes(range(64)), []
    text = cavp("SHA-512 Monte").partition("Len")[0] + f"Seed = {seed.hex()}\n\n"
    for count in range(2):
        chain = [seed] * 3
        for _ in range(1000):
            chain.append(hashlib.sha512(b"".join(chain[-3:])).digest())
        digests.append(seed := chain[-1])
        text += f"COUNT = {count}\nMD = {seed.hex()}\n\n"
    vectors = read(tmp_path, text).vectors
    assert [v.expected for v in vectors] == [spec.sha512(**v.inputs) for v in vectors] == digests
    link = f"\ti = 3\n\tM = {b''.join(chain[:3]).hex()}\n\tMDi = {chain[3].hex()}\n"
    vectors = read(tmp_path, text.replace("COUNT = 1\n", f"COUNT = 1\n{link}")).vectors
    assert [vector.expected for vector in vectors] == [digests[0], chain[3], digests[1]]
