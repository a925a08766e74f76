"""Others' files for the Weierstrass curves, whose keys come in many forms."""

import json

import pytest

from saltpan import spec
from saltpan._errors import BadFile
from vector_files import read


def ecdh_test(number, private, public, shared=b"", result="valid"):
    values = {"private": private.hex(), "public": public.hex(), "shared": shared.hex()}
    return {"tcId": number, "comment": "", "result": result, **values}


def test_wycheproofs_ecdh_keys_in_all_their_forms(tmp_path):
    point = spec.p256_public(bytes(range(32)))
    big, small = b"\xee" * 32, (5).to_bytes(32)
    compressed = bytes([2 + point[-1] % 2]) + point[:32]
    tests = [
        ecdh_test(1, b"\0" + big, b"\4" + point, spec.p256_ecdh(big, point)),
        ecdh_test(2, b"\5", compressed, spec.p256_ecdh(small, point), "acceptable"),
        ecdh_test(3, big, b"\4" + point[::-1], result="invalid"),
        ecdh_test(4, big, b"", result="invalid"),
    ]

    def document():
        groups = [
            {"type": "EcdhEcpointTest", "curve": curve, "tests": tests}
            for curve in ("secp256r1", "secp384r1")
        ]
        return json.dumps({"algorithm": "ECDH", "testGroups": groups})

    reading = read(tmp_path, document())
    assert [(v.op, v.inputs["scalar"], v.inputs["point"], v.result) for v in reading.vectors] == [
        ("p256_ecdh", big, point, "valid"),
        ("p256_ecdh", small, point, "either"),
        ("p256_ecdh", big, point[::-1], "rejected"),
    ]
    assert sorted(reading.skipped.values()) == [1, 4]
    tests[3]["result"] = "valid"
    with pytest.raises(BadFile, match=r"public.*no SEC 1 encoding"):
        read(tmp_path, document())


def test_nists_form_for_ecc_cdh(tmp_path):
    scalar, theirs = bytes(range(24)), spec.p192_public(bytes(range(1, 25)))
    ours, shared = spec.p192_public(scalar), spec.p192_ecdh(scalar, theirs)
    values = {"QCAVSx": theirs[:24], "QCAVSy": theirs[24:], "dIUT": scalar, "ZIUT": shared}
    values |= {"QIUTx": ours[:24], "QIUTy": ours[24:]}
    case = "COUNT = 0\n" + "".join(f"{name} = {value.hex()}\n" for name, value in values.items())
    text = f"# CAVS 14.1\n# ECC CDH Primitive (SP800-56A)\n\n[P-192]\n\n{case}\n[K-163]\n\n{case}"
    reading = read(tmp_path, text)
    assert [(v.id, v.op, v.expected) for v in reading.vectors] == [
        ("P-192-0-public", "p192_public", ours),
        ("P-192-0", "p192_ecdh", shared),
    ]
    assert (reading.vectors[1].inputs["point"], reading.foreign.total()) == (theirs, 1)
    with pytest.raises(BadFile, match=r"(?i)qcavsy.*missing"):
        read(tmp_path, text.replace("QCAVSy", "other"))


def test_a_rigs_point_may_start_with_04_and_have_no_blind(tmp_path):
    scalar, point = bytes(range(28)), spec.p224_public(bytes(range(1, 29)))
    row = f"p224_ecdh,{scalar.hex()},04{point.hex()},{spec.p224_ecdh(scalar, point).hex()}"
    [first], [again] = (read(tmp_path, f"op,d,public,z\n{row}\n").vectors for _ in range(2))
    assert (first.inputs["point"], len(first.inputs["blind"])) == (point, 28)
    assert first == again
