import json
import subprocess
import sys

import pytest
from hypothesis import given, settings

import saltpan
from saltpan import spec, vectors
from saltpan.catalog import OPERATIONS
from saltpan.catalog.record import result_of
from support import ROOT

PUBLIC = [record for record in OPERATIONS.values() if not record.kernel]
KNOWN = [(name, case) for name, cases in vectors.known_answers().items() for case in cases]


@pytest.mark.parametrize(("name", "case"), KNOWN, ids=[case.id for _, case in KNOWN])
def test_known_answer(name, case):
    assert (getattr(spec, name)(**case.inputs),) == case.stated


def test_known_answers_hold_every_value_in_the_shared_copy_of_the_rfc():
    path = ROOT.parent / "shared" / "vectors" / "rfc" / "rfc7748_x25519.json"
    if not path.exists():
        pytest.skip(f"{path} is not there")
    theirs = json.loads(path.read_text())
    ours = {(*(v.hex() for v in case.inputs.values()), case.stated[0].hex()) for _, case in KNOWN}
    assert {(v["scalar"], v["u"], v["output"]) for v in theirs["scalarmult"]} <= ours
    exchange = theirs["diffie_hellman"][0]
    assert (exchange["alice_private"], exchange["bob_public"], exchange["shared"]) in ours
    assert (exchange["bob_private"], exchange["bob_public"]) in ours


@pytest.mark.parametrize("operation", PUBLIC, ids=lambda record: record.name)
def test_references_agree(operation):
    assert set(operation.references) == {"libsodium", "OpenSSL"}

    @settings(max_examples=100)
    @given(operation.strategy())
    def agree(inputs):
        expected = result_of(operation.specification, inputs)
        for reference in operation.references.values():
            assert result_of(reference, inputs) == expected

    agree()


def test_small_order_is_rejected():
    with pytest.raises(saltpan.Rejected, match="small order"):
        spec.x25519(bytes(range(32)), bytes(32))


@pytest.mark.parametrize(
    ("scalar", "error"), [(bytes(31), ValueError), ("00" * 32, TypeError), (32, TypeError)]
)
def test_bad_argument(scalar, error):
    with pytest.raises(error, match="scalar must be"):
        spec.x25519_base(scalar)


def test_needs_only_the_standard_library_and_no_hashlib():
    script = (
        f"import sys; sys.path.insert(0, {str(ROOT / 'pkg')!r}); import saltpan;"
        "print(saltpan.spec.x25519_base(bytes(32)).hex(), 'hashlib' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-S", "-c", script], text=True)
    assert output.split() == [spec.x25519_base(bytes(32)).hex(), "False"]
