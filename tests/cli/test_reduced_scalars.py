"""`rule = "reduce-scalar"` allows what it says, and only when a manifest names it."""

import pytest

import saltpan
from saltpan._errors import BadFile
from saltpan.catalog import OPERATIONS
from saltpan.checks.results import _of_result
from saltpan.engines.setup import Setup
from saltpan.manifest import read_manifest
from saltpan.model.conditions import PLAIN
from saltpan.model.operation import Case
from saltpan.spec._weierstrass import P256

RULE = ', rule = "reduce-scalar"'
BLIND = bytes(range(1, 33))
POINT = saltpan.spec.p256_public((7).to_bytes(32), BLIND)
OTHERS = {"p256_public": {}, "p256_ecdh": {"point": POINT}, "p256_sign": {"digest": BLIND}}


def inputs(op, scalar, **changes):
    return {"scalar": scalar.to_bytes(32), **OTHERS[op], "blind": BLIND, **changes}


def answer(op, scalar):
    return OPERATIONS[op].specification(**inputs(op, scalar))


def passes(folder, op, rule, given, output):
    (folder / "a.c").touch()
    (folder / "m.toml").write_text(
        f'sources = "a.c"\nops.{op} = {{ call = "f()", success = 0{rule} }}'
    )
    code = read_manifest(folder / "m.toml", OPERATIONS).for_target("host")
    setup = Setup.of("host", "fast", None, None, code)
    return _of_result(setup, OPERATIONS[op], Case("case", given), PLAIN, output) is None


@pytest.mark.parametrize("op", OTHERS)
def test_a_scalar_above_the_order(op, tmp_path):
    given, outputs = inputs(op, P256.n + 5), (answer(op, 5), answer(op, 6), None)
    assert [passes(tmp_path, op, "", given, each) for each in outputs] == [False, False, True]
    assert [passes(tmp_path, op, RULE, given, each) for each in outputs] == [True, False, False]


@pytest.mark.parametrize("op", OTHERS)
def test_zeros_pass_only_for_a_multiple_of_the_order(op, tmp_path):
    zeros, given = bytes(len(answer(op, 5))), inputs(op, P256.n)
    assert passes(tmp_path, op, RULE, given, None)
    assert passes(tmp_path, op, RULE, given, zeros) == (op != "p256_sign")
    assert not passes(tmp_path, op, RULE, given, answer(op, 5))
    assert not passes(tmp_path, op, RULE, inputs(op, 5), zeros)
    assert not passes(tmp_path, op, "", given, zeros)


def test_an_invalid_point_must_still_be_rejected(tmp_path):
    for scalar in (5, P256.n, P256.n + 5):
        given = inputs("p256_ecdh", scalar, point=bytes(64))
        assert passes(tmp_path, "p256_ecdh", RULE, given, None)
        assert not passes(tmp_path, "p256_ecdh", RULE, given, bytes(32))


def test_which_rules_go_together(tmp_path):
    given, signature = inputs("p256_sign", P256.n + 5), answer("p256_sign", 5)
    assert passes(tmp_path, "p256_sign", ', rule = ["rfc6979", "reduce-scalar"]', given, signature)
    with pytest.raises(BadFile, match="cannot go together"):
        passes(tmp_path, "p256_sign", ', rule = ["rfc6979", "any-nonce"]', given, signature)
    with pytest.raises(BadFile, match="is unknown"):
        passes(tmp_path, "x25519", RULE, given, None)
