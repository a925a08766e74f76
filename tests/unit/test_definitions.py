"""Reading a [define] table: what is derived from it, and what is refused."""

import pickle
import sys

import pytest
from hypothesis import find

import saltpan
from definitions import NAMES, toy_manifest
from saltpan.catalog import OPERATIONS
from saltpan.manifest import read_manifest, registry_for
from saltpan.model.operation import result_of
from saltpan.vectors import given_answers

KEY = "{ key = { bytes = 4 } }"


def defined(folder, code="def f(key): return key", inputs=KEY, result="4", more="", name="mine"):
    (folder / "ref.py").write_text(f"import os, sys, saltpan\n{code}\n")
    table = f'[define.{name}]\nspec = "ref.py:f"\ninputs = {inputs}\nresult = {result}\n{more}\n'
    (folder / "mine.toml").write_text(table)
    return registry_for(OPERATIONS, folder / "mine.toml", [])[name.lower()]


@pytest.fixture(scope="module")
def toys(tmp_path_factory):
    return read_manifest(toy_manifest(tmp_path_factory.mktemp("toys")), OPERATIONS).registry


@pytest.mark.parametrize(
    ("first", "second", "secrets"),
    [
        ("", "", "ab"),
        (", secret = true", "", "a"),
        (", secret = false", "", "b"),
        (", secret = false", ", secret = false", ""),
    ],
)
def test_inputs_are_secret_until_the_definition_says_which_are(first, second, secrets, tmp_path):
    inputs = f"{{ a = {{ bytes = 4{first} }}, b = {{ bytes = 4{second} }} }}"
    operation = defined(tmp_path, "def f(a, b): return a", inputs)
    assert "".join(item.name for item in operation.inputs if item.secret) == secrets


def test_what_an_operation_rejects_is_found_from_its_reference(toys):
    traits = {n: (toys[n].validates, toys[n].detects_forgery, toys[n].opens) for n in NAMES}
    assert traits == {
        "mix": (False, False, False),
        "add": (True, False, False),
        "unbox": (False, True, True),
        "expand": (False, False, False),
    }


def test_corner_cases_lie_on_both_sides_of_a_range(toys):
    scalars = {case.inputs["scalar"].hex() for case in toys["add"].corner_cases()}
    assert {"00000000", "ffffffff", "e0001233", "e0001234"} <= scalars


@pytest.mark.parametrize("name", NAMES)
def test_corner_cases_fit_the_signature_and_each_family_has_one_verdict(toys, name):
    operation, verdicts = toys[name], {}
    for case in operation.corner_cases():
        assert operation.checked(case.inputs) == case.inputs
        rejected = result_of(operation.specification, case.inputs) is None
        assert verdicts.setdefault(case.family, rejected) == rejected, case
    assert len(verdicts) >= 6


def test_lengths_that_must_go_together_are_found(tmp_path):
    code = """def f(key, message):
        if len(key) not in (16, 32) or len(message) % 16: raise saltpan.Rejected
        return message"""
    inputs = '{ key = { bytes = "any" }, message = { bytes = "any" } }'
    operation = defined(tmp_path, code, inputs, '"message"')
    assert (operation.bench_bytes, operation.bench_lengths) == (1024, {"key": 32})
    assert operation.usable_lengths({"key": 37, "message": 150}) == {"key": 32, "message": 144}
    assert operation.usable_lengths({"key": 16, "message": 0}) == {"key": 16, "message": 0}


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def f(key): return key[4]", r"ref.py:f raised IndexError .* at ref.py:2, for key=\w{8}"),
        ("def f(key): sys.exit(0)", "raised SystemExit"),
        ("def f(key): return key.hex()", "returned str and not bytes"),
        ("def f(key): return 4", "returned int and not bytes"),
        ("def f(key): pass", "returned NoneType"),
        ("def f(key): return key * 2", r"returned 8 byte\(s\) where `result` says 4"),
        ("def f(key): return key.lstrip(b'\\0')", "returned 0 byte.* for key=00000000"),
        ("def f(key): raise saltpan.Rejected", "code that always rejects would pass"),
        ("def f(key):\n if any(key): raise saltpan.Rejected\n return key", "always rejects"),
        ("def f(key): return os.urandom(4)", "two different results"),
        ("def f(k): return k", "must take key by name"),
        ("def g(key): return key", "ref.py has no function f"),
        ("f = 3", "is not a function"),
        ("def f(key) return", "ref.py raised SyntaxError"),
        ("import no_such_module", "raised ModuleNotFoundError .* at ref.py:2"),
        ("sys.exit()", "ref.py raised SystemExit"),
    ],
)
def test_a_faulty_reference_is_refused(code, cause, tmp_path):
    with pytest.raises(saltpan.BadFile, match=f"mine.toml: define.mine.spec: .*{cause}"):
        defined(tmp_path, code)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"name": "SHA256"}, "already has an operation named sha256"),
        ({"name": "sha_256"}, "already has an operation named sha256"),
        ({"name": "aes-128"}, "letters, digits and _"),
        ({"more": "[define.mi_ne]"}, "could not tell it from mi_ne"),
        ({"inputs": "{}"}, "must have from 1 to"),
        ({"inputs": "{ key = 4 }"}, "inputs.key: must be a table"),
        ({"inputs": "{ key = { bytes = 0 } }"}, "key.bytes: must be a length"),
        ({"inputs": "{ key = { bytes = 4, secrets = true } }"}, "did you mean 'secret'"),
        ({"inputs": "{ key = { bytes = 4, secret = 'no' } }"}, "must be true or false"),
        ({"inputs": "{ key = { integer = true, max = 4294967296 } }"}, "max: must be from 1"),
        ({"inputs": "{ out = { bytes = 4 } }"}, "every call has"),
        ({"inputs": "{ int = { bytes = 4 } }"}, "keyword"),
        ({"inputs": "{ result = { bytes = 4 } }"}, "vector file"),
        ({"inputs": "{ a = { bytes = 4 }, a_len = { bytes = 4 } }"}, "the length of a"),
        ({"inputs": "{ n = { integer = true, secret = true } }", "result": "'n'"}, "be public"),
        ({"result": "-1"}, "result: must be a length"),
        ({"result": "'key + 1'"}, "result: must be a length"),
        ({"result": "0", "code": "def f(key): return b''"}, "any code would pass"),
        ({"more": "vectors = 'none.rsp'"}, "there is no file"),
        ({"more": "valid = 'ref'"}, "must name a file and a function"),
    ],
)
def test_a_faulty_definition_is_refused(changes, cause, tmp_path):
    with pytest.raises(saltpan.BadFile, match=cause):
        defined(tmp_path, **changes)


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        ("key", "must return a dict"),
        ("{'key': key[1:]}", "key must be 4 bytes"),
        ("{'boxed': boxed + key}", "must keep each length"),
        ("{}", "rejects all the inputs that it returns"),
    ],
)
def test_a_faulty_valid_is_refused(returned, cause, tmp_path):
    code = f"def f(key, boxed): raise saltpan.Rejected\ndef v(key, boxed): return {returned}"
    inputs = '{ key = { bytes = 4 }, boxed = { bytes = "any" } }'
    with pytest.raises(saltpan.BadFile, match=f"define.mine.valid: .*{cause}"):
        defined(tmp_path, code, inputs, more='valid = "ref.py:v"')


def test_a_valid_that_would_hide_leftover_plaintext_is_refused(tmp_path):
    path = toy_manifest(tmp_path, edit=("py:with_tag", "py:again"))
    with (tmp_path / "reference.py").open("a") as file:
        file.write("def again(key, boxed): return with_tag(key, bytes(b ^ 1 for b in boxed))")
    with pytest.raises(saltpan.BadFile, match="must correct only the tag in boxed"):
        read_manifest(path, OPERATIONS)


def test_code_for_a_reference_that_rejects_needs_a_status(tmp_path):
    with pytest.raises(saltpan.BadFile, match="add can reject"):
        read_manifest(toy_manifest(tmp_path, edit=('other)", success = 0', 'other)"')), OPERATIONS)


def test_an_edit_takes_effect_at_once_even_in_a_module_beside_the_reference(tmp_path):
    path = list(sys.path)
    for byte in (1, 2):
        (tmp_path / "beside.py").write_text(f"BYTE = {byte}")
        code = f"import beside\ndef f(key): return bytes([beside.BYTE, {byte}]) + key[2:]"
        operation = defined(tmp_path, code)
        assert result_of(operation.specification, {"key": bytes(4)}) == bytes([byte, byte, 0, 0])
    assert sys.path == path


def test_a_worker_gets_the_reference_as_it_was_read(tmp_path):
    sent = pickle.dumps(read_manifest(toy_manifest(tmp_path), OPERATIONS).registry)
    (tmp_path / "reference.py").write_text("raise SystemExit")
    assert pickle.loads(sent)["expand"].specification(seed=b"\1\5", length=3) == b"\1\6\3"


@pytest.mark.slow
def test_strategies_give_accepted_and_forged_inputs(tmp_path, toys):
    strategy = saltpan.strategies.inputs("unbox", impl=toy_manifest(tmp_path), max_message=12)
    for rejected in (False, True):
        inputs = find(
            strategy,
            lambda each, wanted=rejected: (
                len(each["boxed"]) > 8
                and (result_of(toys["unbox"].specification, each) is None) == wanted
            ),
        )
        assert len(inputs["boxed"]) <= 12


def test_known_answers_may_have_nists_title_and_sections(tmp_path):
    head = "# CAVS 11.1\n# Config info for values\n# AESVS GFSbox test data for ECB\n\n"
    case = "\n\nCOUNT = 0\nKEY = 01020304\nCIPHERTEXT = 01020304\n\n"
    (tmp_path / "known.rsp").write_text(f"{head}[ENCRYPT]{case}[DECRYPT]{case}")
    operation = defined(tmp_path, more='vectors = "known.rsp"\nmap.ciphertext = "expected"')
    answers = {each.id: each.stated for each in given_answers(operation)}
    assert answers == dict.fromkeys(("known-1", "known-2"), (b"\1\2\3\4",))
    with pytest.raises(saltpan.BadFile, match=r'written map = \{ FIELD = "NAME"'):
        given_answers(defined(tmp_path, more='vectors = "known.rsp"'))


def test_a_wrong_known_answer_gives_no_vectors(tmp_path):
    (tmp_path / "known.csv").write_text("K,CT\n0x01020304,0x01020305\n")
    defined(tmp_path, more='vectors = "known.csv"\nmap = { CT = "expected" }')
    with pytest.raises(saltpan.Error, match=r"(?s)ref.py:f gives 01020304.*gives 01020305"):
        list(saltpan.generate_vectors("mine", impl=tmp_path / "mine.toml"))


def test_a_reference_that_is_seldom_random_gives_no_vectors(tmp_path):
    defined(tmp_path, "def f(key): return os.urandom(4) if key == bytes(range(4)) else key")
    with pytest.raises(saltpan.Error, match="called again"):
        list(saltpan.generate_vectors("mine", impl=tmp_path / "mine.toml"))
