"""Running the published suites' files, and answering an ACVP prompt."""

import hashlib
import json

import pytest

from saltpan.runner import request
from suite_texts import DIGEST, FILES, MAC, K, acvp
from vector_files import command, saved

CONSTANT = """
sources = ["constant.c"]
prelude = "void constant(unsigned char *);"
targets = ["host"]
[ops]
sha256 = "constant(out)"
"""


@pytest.fixture
def in_process(monkeypatch):
    monkeypatch.setattr(request, "_MOST_CASES_FOR_WORKERS", 0)


@pytest.mark.usefixtures("in_process")
def test_sections_that_we_lack_are_named_and_fail_only_under_strict(tmp_path):
    text = FILES["hmac.txt"][0]
    check = ("check", "-t", "host", "--vectors", saved(tmp_path, text))
    done = command(*check)
    assert (done.exit_code, "saltpan has no HMAC-MD5" in done.output) == (0, True)
    assert "Passed: 1 cases compared; 1 case(s) not run." in done.output
    assert command(*check, "--strict").exit_code == 1
    assert command("vectors", "--from", check[-1]).exit_code == 0
    saved(tmp_path, text.replace(MAC, K))
    assert command(*check).exit_code == 1
    saved(tmp_path, text.replace("SHA256", "SHA1"))
    assert command(*check).exit_code == 2


@pytest.mark.usefixtures("in_process")
def test_a_response_is_right_and_can_be_read_back(tmp_path):
    prompt, out = saved(tmp_path, acvp(answers=False), "a.json"), tmp_path / "b.json"
    assert command("acvp", prompt, "-o", out).exit_code == 0
    response, expected = json.loads(out.read_text().lower()), acvp(prompt=False)
    for index in (1, 2, 3, 4, 7, 10):
        right = json.loads(json.dumps(expected[index]["testGroups"]).lower())
        assert response[index]["testgroups"] == right
    done = command("check", "-t", "host", "--vectors", prompt, "--vectors", out)
    assert "Passed: 17 cases compared." in done.output


def test_a_response_has_what_the_code_gave(tmp_path):
    code = "void constant(unsigned char *out) { for (int i = 0; i < 32; i++) out[i] = 7; }"
    saved(tmp_path, code, "constant.c")
    prompt, manifest = saved(tmp_path, acvp()[:3]), saved(tmp_path, CONSTANT, "saltpan.toml")
    done = command("acvp", prompt, "--impl", manifest)
    assert (done.exit_code, "07" * 32 in done.stdout) == (1, True)
    assert DIGEST not in done.stdout.lower()
    assert "wrong result in 1 test(s): 0-1-1" in done.stderr
    assert "lacks hmac_sha256" in done.stderr


@pytest.mark.slow
def test_a_monte_carlo_response(tmp_path):
    seed, results = bytes(32), []
    group = {"tgId": 1, "testType": "MCT", "tests": [{"tcId": 1, "msg": seed.hex(), "len": 256}]}
    for _ in range(100):
        chain = [seed] * 3
        for _ in range(1000):
            chain.append(hashlib.sha256(b"".join(chain[-3:])).digest())
        results.append({"md": (seed := chain[-1]).hex().upper()})
    prompt = saved(tmp_path, {"vsId": 1, "algorithm": "SHA2-256", "testGroups": [group]})
    response = json.loads(command("acvp", prompt).stdout)
    assert response["testGroups"][0]["tests"] == [{"tcId": 1, "resultsArray": results}]
