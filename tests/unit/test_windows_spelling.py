"""Paths and commands as Windows' tools write and read them."""

import sys

import pytest

from saltpan import _shell
from saltpan._cache import UNKNOWN
from saltpan._tools import HOST_CC, describe_missing, on_linux, run_compiler
from saltpan.binary.lines import _joined
from saltpan.build import dependencies
from support import need_program


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(_shell, "_WINDOWS", True)


def test_a_dependency_file_with_drive_letters_and_crlf(tmp_path):
    (rule := tmp_path / "read.d").write_bytes(b"a.o: C:\\my\\ code\\a.c \\\r\n  D:/inc\\b.h\r\n")
    assert dependencies.listed(rule) == ["C:\\my code\\a.c", "D:/inc\\b.h"]


def test_a_build_is_not_cached_if_a_file_that_it_read_cannot_be_found(tmp_path):
    (header := tmp_path / "a.h").touch()
    assert UNKNOWN not in dependencies.of_compilation([str(header)], [])
    assert UNKNOWN in dependencies.of_compilation([str(tmp_path / "garbled.h")], [])


def test_a_whole_path_in_a_line_table_ignores_its_folder():
    assert _joined("C:\\build", "D:\\src\\a.c") == "D:\\src\\a.c"
    assert _joined("C:\\build", "a.c") == "C:\\build/a.c"


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("msg=00*64", "msg=00*64"),
        ("C:/my code/a&b.toml", '"C:/my code/a&b.toml"'),
        ("C:\\a b\\", '"C:\\a b\\\\"'),
        ('-DA="b"', '"-DA=\\"b\\""'),
        ("", '""'),
    ],
)
def test_quoting(windows, word, typed):
    assert _shell.quote(word) == typed


def test_flags_keep_the_backslashes_of_a_path(windows):
    text = r"""-IC:\sdk\inc "-I\\server\my share" -DA=\"b\" -Ia\ b"""
    assert _shell.split(text) == [r"-IC:\sdk\inc", r"-I\\server\my share", '-DA="b"', "-Ia b"]


def test_a_command_that_is_too_long_for_windows_goes_through_a_file(tmp_path):
    need_program(HOST_CC.command[0])
    (tmp_path / "a b.c").write_text("TEXT\n")
    many = [f"-DMACRO_{number}" for number in range(3000)]
    run_compiler(
        [*HOST_CC.command, "-E", "-P", *many, r'-DTEXT="a\b c"', "a b.c", "-oout"], tmp_path
    )
    assert (tmp_path / "out").read_text().strip() == r'"a\b c"'
    assert (tmp_path / "arguments.rsp").exists()


def test_what_needs_linux_gives_the_cause_and_no_advice_to_install(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert describe_missing(on_linux("it needs Linux", HOST_CC)) == "it needs Linux"
