"""Files in every format, as people save them."""

import csv
import io
import re

import pytest

from saltpan import spec
from vector_files import read, values
from vector_texts import EVERY, clean

LONG_HEX = re.compile(r"(?:0x)?\b(?:0x)?((?:[0-9a-f]{2}){8,})\b")
LINED = [form for form in EVERY if form not in ("json", "wycheproof")]


def each_byte(separator, prefix=""):
    def spell(found):
        return separator.join(prefix + pair for pair in re.findall("..", found[1]))

    return lambda text: LONG_HEX.sub(spell, text)


def delimited(delimiter):
    def again(text):
        out = io.StringIO()
        csv.writer(out, delimiter=delimiter).writerows(csv.reader(io.StringIO(text)))
        return out.getvalue()

    return again


HABITS = {
    "a byte-order mark": (EVERY, lambda text: text.encode("utf-8-sig")),
    "UTF-16": (EVERY, lambda text: text.replace("\n", "\r\n").encode("utf-16")),
    "UTF-16 with no mark": (EVERY, lambda text: text.encode("utf-16-be")),
    "CRLF": (EVERY, lambda text: text.replace("\n", "\r\n")),
    "CR": (EVERY, lambda text: text.replace("\n", "\r")),
    "no last newline": (EVERY, str.rstrip),
    "blank rows": (EVERY, lambda text: "\n \n" + text.replace("\n", "\n\n")),
    "no blank rows": (EVERY, lambda text: re.sub("\n+", "\n", text)),
    "trailing spaces": (EVERY, lambda text: text.replace("\n", "  \n")),
    "upper case": (LINED, str.upper),
    "upper case, in JSON": (
        ["json", "wycheproof"],
        lambda t: re.sub('"[^"\n]*"', lambda m: m[0].upper(), t),
    ),
    "0x": (EVERY, lambda text: LONG_HEX.sub(r"0X\1", text)),
    "spaces": (EVERY, each_byte(" ")),
    "0x on each byte": (EVERY, each_byte(" ", "0x")),
    "colons": ([form for form in EVERY if form != "sign.input"], each_byte(":")),
    "a C array": (["json", "rsp"], each_byte(", ", "0x")),
    "a title": (EVERY, lambda text: "Rig 3, results; key test\n\n" + text),
    "a commit in the title": (EVERY, lambda text: f"Built from commit {'3f2a' * 10}\n{text}"),
    "titles and empty cells": (["csv"], lambda text: "Rig 3,,,\nseed = 5\n,,,\n" + text + ",,,\n"),
    "semicolons": (["csv"], delimited(";")),
    "Excel's sep line": (["csv"], lambda text: "sep=;\n" + delimited(";")(text)),
    "tabs": (["csv"], delimited("\t")),
    "spaces after commas": (["csv"], lambda text: text.replace(",", ", ")),
    "two files joined": (["csv"], lambda text: text + text.partition("\n")[0]),
}


@pytest.mark.parametrize(
    ("form", "habit"), [(form, habit) for habit, (forms, _) in HABITS.items() for form in forms]
)
def test_as_people_save_it(form, habit, tmp_path):
    text = clean(form)
    assert values(read(tmp_path, HABITS[habit][1](text)).vectors) == values(
        read(tmp_path, text).vectors
    )


@pytest.mark.parametrize(("form", "count"), [("sign.input", 6), ("estream", 2), ("cavp", 3)])
def test_the_formats_that_are_only_read(form, count, tmp_path):
    vectors = read(tmp_path, clean(form)).vectors
    assert len(vectors) >= count
    assert all(v.expected == getattr(spec, v.op)(**v.inputs) for v in vectors)
