"""Files in every format that are damaged, cut off or past a limit."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saltpan._errors import BadFile
from saltpan.catalog import OPERATIONS
from saltpan.vectors import source
from saltpan.vectors.formats import json_tree
from saltpan.vectors.reading import read_file
from vector_files import READABLE, read, sample, saved, text_of, values
from vector_texts import EVERY, clean, estream, sign_input

DAMAGE = {
    "an odd number of hex digits": lambda digits: digits[1:],
    "must be 32 bytes long, not 31": lambda digits: digits[2:],
    "must be 32 bytes long, not 33": lambda digits: digits + "00",
    "must be 32 bytes long, not 0": lambda digits: "",
    "'O' is not a hex digit": lambda digits: "O" + digits[1:],
    r"'1E\+63' is a number, not hex": lambda digits: "1E+63",
}


@pytest.mark.parametrize("cause", DAMAGE)
@pytest.mark.parametrize("form", [*READABLE, "sign.input"])
def test_damage_is_named_by_file_line_and_field(form, cause, tmp_path):
    vectors = sample("x25519")[:2]
    text, digits, field = text_of(vectors, "json"), vectors[1].inputs["point"].hex(), "point"
    if form == "sign.input":
        text, field = sign_input(), "public_key"
        digits = ":" + text.splitlines()[1].split(":")[1]
        broken = ":" + DAMAGE[cause](digits[1:])
    else:
        text, field = (
            text_of(vectors, form).replace("0x", ""),
            {"wycheproof": "public"}.get(form, field),
        )
        broken = DAMAGE[cause](digits)
    line = text[: text.index(digits)].count("\n") + 1
    with pytest.raises(BadFile, match=rf"v\.txt, line {line}: {field}: {cause}"):
        read(tmp_path, text.replace(digits, broken))


def changed(**fields):
    document = json.loads(text_of(sample("x25519")[:1], "json"))
    merged = document["cases"][0] | fields
    return document | {
        "cases": [{key: value for key, value in merged.items() if value is not None}]
    }


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"op": "x448"}, r"1 case\(s\): saltpan has no x448"),
        ({"expected": None}, "expected: missing"),
        ({"expected": ""}, "expected: must be 32 bytes long, not 0"),
        ({"expected": 0}, "expected: must be a string"),
        ({"result": "fine"}, "result: must be valid, rejected or either"),
        ({"result": "rejected"}, "expected: a rejected case has no expected value"),
        ({"expected": "rejected"}, "expected: says rejected, but the result is valid"),
        ({"inputs": {"scalar": "00" * 32}}, "point: missing"),
        ({"inputs": []}, "inputs: must be an object"),
        ({"point": "00"}, "point: is both among the inputs and beside them"),
        ({"Expected": "00"}, "could each be the expected"),
        (
            {"op": "secretbox", "inputs": {"key": "00" * 32, "nonce": "00" * 24, "message": "00"}},
            "expected: must be 17 bytes long, not 32",
        ),
    ],
)
def test_a_bad_case(fields, message, tmp_path):
    with pytest.raises(BadFile, match=message):
        read(tmp_path, changed(**fields))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ": it is empty"),
        ("Dear reader", ", line 1: in no format"),
        (b"PK\x03\x04\x14\0\x06\0", ", line 1: not text.* save it as CSV"),
        ("[]", ": it has no cases"),
        ('["a"]', ", line 1: cases: item 1 must be an object"),
        ("id,op,message,expected\n", ": it has no cases"),
        ('{"format": 2, "cases": []}', ", line 1: format: 2 is unknown"),
        ("# saltpan vectors, format 2\nid,op\n", ", line 1: format: 2 is unknown"),
        ("# saltpan vectors, format 2\nid = 1\n", ", line 1: format: 2 is unknown"),
        ('{"format": 1, "cases": [], "cases": []}', ", line 1: cases: appears twice"),
        ('{"cases": [\n{"expected": 0x12}]}', ", line 2: expected: not JSON"),
        ('{"cases": [\n{"expected": "12', ", line 2: expected: the file is cut off"),
        ('```\n{"cases": []}\n```', ", line 3: not JSON: something follows its end"),
        ('{"format": "1", "cases": []}', ", line 1: format: must be the number 1"),
        ("msg,msg,md\n00,00,00", ", line 1: msg: two columns have this name"),
        ("op,msg,md\nsha512,00", ", line 2: md: missing: the row has 2 of 3"),
        ("op,msg,md\nsha512,00,00,00", ", line 2: column 4: has a value, but no name"),
        ("[sha512]\nLen = 8\nMsg = 00\nMsg = 01", ", line 4: Msg: appears twice"),
        ("[sha512]\nMsg = 00\nMD 00", ", line 3: 'MD 00' is not of the form"),
        ("[sha512]\nLen = 3\nMsg = 00\nMD = 00", ", line 2: Len: is 3, but message has 1"),
        ("id,op\n".encode("utf-16")[:-1], ", line 1: damaged or cut off"),
        ("// saltpan vectors, format 1: x25519\n00", ": saltpan writes C headers and memh"),
    ],
)
def test_a_bad_file(text, message, tmp_path):
    with pytest.raises(BadFile, match=rf"v\.txt{message}"):
        read(tmp_path, text)


def test_the_limits(tmp_path):
    with saved(tmp_path, "").open("wb") as file:
        file.truncate(source.LARGEST_FILE + 1)
    with pytest.raises(BadFile, match="larger than the limit of 1,073,741,824 bytes"):
        read_file(tmp_path / "v.txt", OPERATIONS)
    deepest = changed(note=json.loads("[" * 29 + "]" * 29))
    assert (json_tree.DEEPEST, len(read(tmp_path, deepest).vectors)) == (32, 1)
    long = "00" * (source.LONGEST_LINE // 2 + 1)
    for text, message in (
        ("[" * 200_000, "nested more than 32 deep"),
        (f"[sha512]\nMsg = {long}", "line 2: longer than the limit"),
        ([{"op": "sha512", "msg": long}], "msg: longer than the limit"),
        ("id," + ",".join(f"c{n}" for n in range(300)), "limit of 256 columns"),
        ("".join(f"c{n} = 0\n" for n in range(300)), "limit of 256 fields"),
        (estream().replace("[192..255]", "[99999936..99999999]"), "beyond the limit"),
    ):
        with pytest.raises(BadFile, match=message):
            read(tmp_path, text)


@pytest.mark.parametrize("form", EVERY)
def test_a_cut_is_refused_unless_it_falls_between_cases(form, tmp_path):
    text = clean(form).rstrip()
    whole = values(read(tmp_path, text).vectors)
    for end in {*range(0, len(text), 7), *(m.start() for m in re.finditer("[\n,:]", text))}:
        try:
            vectors = read(tmp_path, text[:end]).vectors
        except BadFile:
            continue
        # JSON and our rsp have an end. Nothing marks it in the others, but no case is changed.
        assert form not in ("json", "wycheproof", "rsp"), end
        assert values(vectors) == whole[: len(vectors)], end


PIECES = st.sampled_from(
    [*(c.encode() for c in "\n\r\"',;:=[]{}#\\\0 \t0x"), b"\xff", b"null", b"1e999"]
)


@pytest.mark.parametrize("form", EVERY)
@pytest.mark.slow_unless(form=["json", "csv", "rsp"])
def test_damaged_input_never_gives_a_traceback(form, tmp_path):
    whole = clean(form).encode()
    change = st.tuples(
        st.integers(0, len(whole)), st.integers(0, 70), PIECES | st.binary(max_size=3)
    )

    @settings(max_examples=200)
    @given(st.lists(change, min_size=1, max_size=3))
    def read_damaged(changes):
        data = whole
        for start, removed, inserted in changes:
            data = data[:start] + inserted + data[start + removed % 67 * (removed > 40) :]
        try:
            reading = read(tmp_path, data)
        except BadFile as error:
            assert "v.txt" in str(error)  # noqa: PT017
            return
        # Whatever is read can be written.
        assert text_of(reading.vectors, "csv").encode()

    read_damaged()
