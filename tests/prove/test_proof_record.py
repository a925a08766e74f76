"""scripts/proof_record.py proves a kernel again whenever its machine code or contract differs."""

import json

import proof_record
import pytest
from proof_record import KERNELS, REQUIRED, contract_digest, main, read_record

from support import ready

KEY = ("cortex-m4 fast", "fe25519_add")
CHOSEN = ["cortex-m4", "fe25519_add"]


def test_the_committed_record_has_every_required_proof():
    record = read_record()
    assert {record.get(key, {}).get("result") for key in REQUIRED} == {"proved"}


def test_different_contracts_have_different_digests():
    assert len(set(map(contract_digest, KERNELS))) == len(KERNELS)


@pytest.mark.slow
def test_only_what_changed_is_proved_again(tmp_path, monkeypatch, capsys):
    ready("cortex-m4")
    path = tmp_path / "record.json"
    monkeypatch.setattr(proof_record, "RECORD", path)

    def attempts(*options, status=0, **changes):
        if changes:
            path.write_text(json.dumps({KEY[0]: {KEY[1]: entry | changes}}))
        assert main([*CHOSEN, *options]) == status
        return capsys.readouterr().out.count(f"{KEY[0]}, {KEY[1]}: ")

    assert attempts("--update") == 1
    entry = read_record()[KEY]
    assert (attempts(), attempts("--update"), attempts("--all")) == (0, 0, 1)
    assert attempts(digest="old") == attempts(result="not decided") == 1
    assert (attempts(prover="old"), attempts("--update")) == (0, 1)
    assert read_record() == {KEY: entry}
    assert attempts("--seconds", "0", status=1, digest="old") == 1
