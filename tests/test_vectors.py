import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saltpan import vectors
from saltpan._errors import BadFile
from saltpan.catalog import OPERATIONS, PUBLIC
from support import ROOT, saltpan_command

SAMPLE = ROOT / "vectors" / "standards" / "rfc7748.json"

# As the first release wrote it. Every later one must read it.
FORMAT_1 = """{"format": 1, "cases": [
 {"id": "a", "op": "x25519", "result": "either", "expected": "ZERO",
  "inputs": {"scalar": "ZERO", "point": "ZERO"}},
 {"id": "b", "op": "x25519", "result": "rejected", "comment": "order 2",
  "inputs": {"point": "ZERO", "scalar": "ZERO"}}
]}""".replace("ZERO", "00" * 32)


def changed(tmp_path, **fields):
    """The sample, with these fields of its second case replaced, or removed if None."""
    document = json.loads(SAMPLE.read_text())
    merged = document["cases"][1] | fields
    document["cases"][1] = {key: value for key, value in merged.items() if value is not None}
    (tmp_path / "v.json").write_text(json.dumps(document))
    return tmp_path / "v.json"


def test_format_1(tmp_path):
    (tmp_path / "v.json").write_text(FORMAT_1)
    either, rejected = vectors.read([tmp_path / "v.json"])["x25519"]
    assert (either.stated, rejected.stated) == ((bytes(32), None), (None,))
    assert rejected.comment == "order 2"


@pytest.mark.parametrize("name", PUBLIC)
def test_the_committed_corner_cases_are_the_catalogs(name):
    cases = vectors.read([ROOT / "vectors" / "corners" / f"{name}.json"])[name]
    ours = OPERATIONS[name].corner_cases()
    assert [(case.id, case.inputs) for case in cases] == [(case.id, case.inputs) for case in ours]


def test_check_runs_a_files_cases():
    path = ROOT / "vectors" / "corners" / "x25519.json"
    done = saltpan_command("check", "-t", "host", "--vectors", path)
    assert done.returncode == 0
    assert f"Passed: {len(OPERATIONS['x25519'].corner_cases())} cases" in done.stdout
    lacking = saltpan_command("check", "mul256", "-t", "host", "--vectors", path)
    assert (lacking.returncode, "no case for mul256" in lacking.stderr) == (2, True)


def test_the_length_of_a_result_follows_its_message(tmp_path):
    inputs = {"key": "00" * 32, "nonce": "00" * 24, "message": "00" * 5}
    path = changed(tmp_path, op="secretbox", inputs=inputs, expected="00" * 5)
    with pytest.raises(BadFile, match="expected must be 21 bytes long, not 5"):
        vectors.read([path])


def test_a_wrong_file_is_blamed(tmp_path):
    done = saltpan_command(
        "check", "-t", "host", "--vectors", changed(tmp_path, expected="11" * 32)
    )
    assert done.returncode == 1
    assert "the vector file looks wrong" in done.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(encoding, tmp_path):
    (tmp_path / "v.json").write_text(SAMPLE.read_text(), encoding=encoding, newline="\r\n")
    assert vectors.read([tmp_path / "v.json"]) == vectors.read([SAMPLE])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"op": "x448"}, "no operation is named 'x448'"),
        ({"expected": None}, "'expected' is missing"),
        ({"expected": ""}, "expected must be 32 bytes long, not 0"),
        ({"expected": "1E+63"}, r"expected: '\+' is not a hex digit"),
        ({"expected": 0}, "'expected' must be a string"),
        ({"result": "fine"}, "valid, rejected or either"),
        ({"result": "rejected"}, "has no 'expected'"),
        ({"inputs": {"scalar": "00" * 32}}, "point is missing"),
    ],
)
def test_a_bad_case_is_named(fields, message, tmp_path):
    with pytest.raises(BadFile, match=rf"v\.json, case 2: .*{message}"):
        vectors.read([changed(tmp_path, **fields)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not JSON"),
        ("[]", "expected an object"),
        ('{"format": 2, "cases": []}', "format 2 is unknown"),
        ('{"format": 1, "cases": []}', "no cases"),
        ('{"format": 1, "cases": [], "cases": []}', "appears twice"),
        pytest.param("[" * 200_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_file_is_named(text, message, tmp_path):
    (tmp_path / "v.json").write_text(text)
    with pytest.raises(BadFile, match=rf"v\.json: .*{message}"):
        vectors.read([tmp_path / "v.json"])


def test_damage_gives_every_case_or_a_clear_error(tmp_path):
    whole = SAMPLE.read_bytes()

    @given(st.integers(0, len(whole)), st.integers(0, 3), st.binary(max_size=3))
    def read_damaged(start, removed, inserted):
        (tmp_path / "v.json").write_bytes(whole[:start] + inserted + whole[start + removed :])
        try:
            cases = vectors.read([tmp_path / "v.json"])
        except BadFile:
            return
        assert sum(map(len, cases.values())) == 7

    read_damaged()
