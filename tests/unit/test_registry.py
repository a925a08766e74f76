"""An operation that is added to a copy of the registry is treated as the built-in ones are."""

import contextlib
import hashlib
import multiprocessing
import threading

import pytest

import added_family
from saltpan import vectors
from saltpan.catalog import OPERATIONS
from saltpan.manifest import read_manifest
from saltpan.model.family import Family
from saltpan.report import documents, figure_tables
from saltpan.runner.benchmark import benchmark
from saltpan.runner.job import CHECKS
from saltpan.runner.plan import Plan
from saltpan.runner.request import Request
from saltpan.runner.verdict import weigh
from saltpan.vectors.formats import FORMATS
from saltpan.vectors.formats.style import Style
from saltpan.vectors.generate import Recipe, all_vectors
from saltpan.vectors.reading import read_file
from support import ready

NAME = "half_sha512"
REGISTRY = OPERATIONS.extended(added_family.load)

MANIFEST = """
sources = ["mine.c"]
prelude = "void half(unsigned char *out, const unsigned char *message, size_t length);"
ops.half_sha512 = "half(out, message, message_len)"
"""
WRONG_CODE = """
#include <stddef.h>
void half(unsigned char *out, const unsigned char *message, size_t length)
{
    for (int i = 0; i < 32; i++) out[i] = 0;
}
"""


@contextlib.contextmanager
def no_meter(title, total):
    yield lambda amount: None


def check(setup, known):
    request = Request(REGISTRY, [setup], [REGISTRY[NAME]], Plan(1, cases=3, taint=False), known)
    return weigh(request, request.run(no_meter), [], strict=True)


def test_the_original_is_unchanged_and_kernels_stay_last():
    assert NAME not in OPERATIONS
    assert list(REGISTRY) == [*OPERATIONS.public, NAME, *OPERATIONS.kernels]
    assert REGISTRY.nacl == OPERATIONS.nacl


def test_a_name_cannot_be_taken_twice():
    with pytest.raises(ValueError, match="already an operation named 'sha512'"):
        OPERATIONS.extended(lambda: Family("again", (OPERATIONS["sha512"],)))


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_it_goes_through_a_whole_check_in_the_workers(method, monkeypatch, tmp_path):
    # A forked worker inherits the registry. A spawned one has to rebuild it.
    monkeypatch.setattr(threading, "active_count", lambda: 1 if method == "fork" else 2)
    path = tmp_path / "rig.csv"
    path.write_text(f"op,msg,truncated\n{NAME},6162,{hashlib.sha512(b'ab').hexdigest()[:64]}\n")
    verdict = check(ready("cortex-m0"), vectors.read([path], REGISTRY))
    [row] = verdict.report.rows.values()
    assert set(+row.compared) == set(CHECKS) - {"pieces", "sanitized"}
    assert not verdict.failure, verdict.findings
    assert NAME in documents.of_check(verdict)


def test_a_manifest_can_call_it_and_a_fault_is_found(tmp_path):
    (tmp_path / "mine.c").write_text(WRONG_CODE)
    (tmp_path / "mine.toml").write_text(MANIFEST)
    code = read_manifest(tmp_path / "mine.toml", REGISTRY).for_target("host")
    verdict = check(ready("host", code=code), {})
    assert [finding.kind for finding in verdict.findings] == ["wrong-result"]


@pytest.mark.parametrize("form", ["json", "rsp", "csv"])
def test_its_vectors_are_written_and_read_back(form, tmp_path):
    made = list(all_vectors(Recipe(REGISTRY, NAME, 0, None), 2))
    path = tmp_path / "vectors"
    path.write_text("".join(FORMATS[form].write(made, Style(REGISTRY, (REGISTRY[NAME],), "test"))))
    assert len(made) == 10
    assert read_file(path, REGISTRY).vectors == made


def test_it_is_measured():
    measured = benchmark(REGISTRY, [(ready("cortex-m0"), NAME)], no_meter)
    [row] = documents.bench_tables(measured)["rows"]
    assert (row["op"], row["message_bytes"]) == (NAME, 64)
    assert row["cycles"] > 10_000
    assert figure_tables.operations(measured).rows[0][0] == NAME
