"""The files of CAVP, ACVP, OpenSSL, BoringSSL and Mbed TLS."""

import json

import pytest

from saltpan._errors import BadFile
from saltpan.catalog import OPERATIONS
from saltpan.vectors.names import Renaming
from saltpan.vectors.reading import read_files
from saltpan.vectors.vector import doubt
from suite_texts import ACVP_CASES, DIGEST, FILES, MAC, XA, YA, YB, K, S, Z, acvp
from vector_files import read, saved, values


def reading_of(folder, files):
    paths = [saved(folder, content, name) for name, content in files.items()]
    [reading] = read_files(paths, OPERATIONS, [], Renaming())
    return reading


def summary(reading):
    return " ".join(v.op + "!" * (v.result == "rejected") for v in reading.vectors)


def doubts(reading):
    return sum(bool(doubt(OPERATIONS[op], case)) for op, case in reading.cases())


@pytest.mark.parametrize("name", FILES)
def test_each_is_read_as_published(name, tmp_path):
    text, cases, foreign = FILES[name]
    reading = reading_of(tmp_path, {name: text})
    assert (summary(reading), reading.foreign.total(), reading.skipped) == (cases, foreign, {})
    assert not doubts(reading)
    from_windows = reading_of(tmp_path, {name: text.replace("\n", "\r\n").encode("utf-8-sig")})
    assert values(from_windows.vectors) == values(reading.vectors)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("KeyPair.rsp", YA, YB),
        ("PKV.rsp", "P (0 )", "F (2)"),
        ("PKV.rsp", "F (2 - Point not on curve)", "P"),
        ("SigVer.rsp", "F (1 - Message changed)", "P"),
        ("KAS.fax", "P (0 - Correct)", "F (8 - Z changed)"),
        ("KAS.fax", "F (8 - Z changed )", "P"),
        ("ecdsa_verify_tests.txt", "Invalid = \n", ""),
        ("hmac.txt", '"1234"', "1234"),
        ("suite.data", MAC[:32], K[:32]),
        ("evp.txt", "Result = VERIFY_ERROR\n", ""),
    ],
)
def test_a_wrong_value_or_verdict_shows(name, old, new, tmp_path):
    assert doubts(reading_of(tmp_path, {name: FILES[name][0].replace(old, new)})) == 1


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("SigVer.rsp", "Result = P (0 )\n", "", "Result: is missing"),
        ("PKV.rsp", XA, f"O{XA}", "line 6: Qx: 'O' is not a hex digit"),
        ("hmac.txt", '"1234"', '"1234', "Input: a quote is never closed"),
        ("hmac.txt", "\n\nHMAC = SHA256", "\nHMAC = SHA256", "line 5: HMAC: appears twice"),
        ("ecdsa_verify_tests.txt", "Invalid", "Bad", "Bad: is no field"),
        ("suite.data", f':"{DIGEST}"', "", "line 3: mbedtls_sha256: has 1 arguments"),
        ("suite.data", "sha256_selftest:\n", "", "a description has no test"),
        ("evp.txt", "-----END PRIVATE KEY-----", "", "a key has no END line"),
        ("evp.txt", "\nResult = VERIFY", "\n\nResult = VERIFY", "Result: belongs to no test"),
    ],
)
def test_damage_is_named(name, old, new, message, tmp_path):
    with pytest.raises(BadFile, match=message):
        reading_of(tmp_path, {name: FILES[name][0].replace(old, new)})


def test_a_boringssl_file_that_was_renamed_needs_its_operation(tmp_path):
    text = FILES["poly1305_tests.txt"][0]
    with pytest.raises(BadFile, match="give one as OP"):
        read(tmp_path, text)
    assert read(tmp_path, text, "poly1305").vectors[0].inputs["message"] == b"1234"


def test_the_hint_offers_the_likelier_field_first(tmp_path):
    with pytest.raises(BadFile, match="--map Output=expected or --map Digest=expected"):
        read(tmp_path, f"Digest,Input,Output\nSHA256,00,{DIGEST}", "sha256")


def test_acvp_in_each_of_its_forms(tmp_path):
    prompt, results = acvp(answers=False), acvp(prompt=False)
    projection = reading_of(tmp_path, {"all.json": json.dumps(acvp())})
    assert (summary(projection), doubts(projection)) == (ACVP_CASES, 0)
    paired = reading_of(tmp_path, {"b.json": results[::-1], "a.json": json.dumps(prompt)})
    assert values(paired.vectors) == values(projection.vectors)
    alone = reading_of(tmp_path, {"prompt.json": prompt})
    assert (summary(alone), alone.credit) == (ACVP_CASES, "the specification")
    saved(tmp_path, json.dumps(results).replace(S, Z), "expectedResults.json")
    assert doubts(reading_of(tmp_path, {"prompt.json": prompt})) == 1


def test_acvp_results_must_fit_their_prompt(tmp_path):
    prompt, results = acvp(answers=False)[:3], acvp(prompt=False)[:3]
    with pytest.raises(BadFile, match="only ACVP's expected results"):
        reading_of(tmp_path, {"b.json": results})
    with pytest.raises(BadFile, match=r"b\.json has no result for this test"):
        reading_of(tmp_path, {"a.json": prompt, "b.json": results[:2]})
    assert reading_of(tmp_path, {"a.json": prompt[:2], "b.json": results}).skipped.total() == 1
