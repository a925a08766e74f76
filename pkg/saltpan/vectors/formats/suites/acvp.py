"""NIST's ACVP JSON: a prompt with or without its expected results, or an internal projection."""

import contextlib
import itertools
import pickle
import re
import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from saltpan.model.registry import Registry
from saltpan.vectors.formats import json_tree
from saltpan.vectors.formats.json_tree import Object
from saltpan.vectors.formats.suites import acvp_curves, acvp_tests
from saltpan.vectors.formats.suites.acvp_tests import Code, Kind
from saltpan.vectors.formats.suites.test import Test, absent, cases_of
from saltpan.vectors.names import plain
from saltpan.vectors.source import Record, Records, Skipped, Source

# By algorithm and mode.
_KINDS: dict[str, type[Kind]] = {
    "ecdsakeygen": acvp_curves.KeyGen,
    "ecdsakeyver": acvp_curves.KeyVer,
    "ecdsasiggen": acvp_curves.SigGen,
    "ecdsasigver": acvp_curves.SigVer,
    "detecdsasiggen": acvp_curves.DeterministicSigGen,
    "eddsakeygen": acvp_curves.EdKeyGen,
    "eddsasiggen": acvp_curves.EdSigGen,
    "eddsasigver": acvp_curves.EdSigVer,
    "kaseccssc": acvp_curves.SharedSecret,
    "kasecccdhcomponent": acvp_curves.SharedSecret,
    "kdahkdf": acvp_tests.Hkdf,
}


def _has(source: Source, key: str) -> bool:
    return bool(re.search(rf'(?i)"{key}"\s*:', source.head))


def is_prompt(source: Source) -> bool:
    return _has(source, "testGroups") and _has(source, "testType")


def is_results(source: Source) -> bool:
    return _has(source, "testGroups") and _has(source, "tgId") and not is_prompt(source)


def results_beside(source: Source) -> Source | None:
    """As NIST publishes them, prompt.json has expectedResults.json in its folder."""
    path = source.path.with_name(source.path.name.replace("prompt", "expectedResults"))
    return Source(path) if path != source.path and path.is_file() else None


def _is_set(item: object) -> bool:
    return isinstance(item, Object) and item.spelling("vsId") in item


def recognises(top: Object) -> bool:
    """The protocol puts a vector set in a list, after an object that has the version."""
    listed = top.get("cases") if top.keys() == {"cases"} else None
    items = itertools.islice(listed, 2) if isinstance(listed, json_tree.LISTS) else [top]
    return any(map(_is_set, items))


def envelope(top: Object) -> list[Object] | None:
    """What a list has beside its vector sets. None if the file is one bare set."""
    return None if _is_set(top) else [each for each in top.objects("cases") if not _is_set(each)]


@dataclass(frozen=True)
class Entry:
    """A test, with what holds it."""

    vector_set: Object
    group: Object
    test: Object

    @property
    def ids(self) -> tuple[int, int, int]:
        vector_set, group = self.vector_set.require("vsId", int), self.group.require("tgId", int)
        return vector_set, group, self.test.require("tcId", int)

    @property
    def fields(self) -> dict[str, object]:
        merged = (self.vector_set | self.group | self.test).items()
        return {
            k: v for k, v in merged if v is not None and plain(k) not in ("testgroups", "tests")
        }

    def as_test(self, source: Source, registry: Registry, more: Mapping[str, object]) -> Test:
        record = Record(self.fields | dict(more), self.test.line, None, self.test.line_of)
        test = Test(source, registry, record, "-".join(map(str, self.ids)))
        test.comment = test.text("reason") or test.text("testcasedisposition")
        return test


def entries(top: Object) -> Iterator[Entry]:
    for vector_set in [top] if _is_set(top) else filter(_is_set, top.objects("cases")):
        for group in vector_set.objects("testGroups"):
            for test in group.objects("tests"):
                yield Entry(vector_set, group, test)


def kind_of(test: Test) -> Kind:
    """Raises CannotRun."""
    algorithm, mode = test.word("algorithm"), test.text("mode")
    if kind := _KINDS.get(plain(algorithm + mode)):
        return kind(test)
    if plain(algorithm).startswith("hmac"):
        return acvp_tests.Hmac(test)
    if plain(algorithm).startswith("sha"):
        is_chain = plain(test.text("testtype")) == "mct"
        return acvp_tests.MonteCarlo(test) if is_chain else acvp_tests.Hash(test)
    raise absent(f"{algorithm} {mode}")


def _cases(
    source: Source, registry: Registry, entry: Entry, results: Mapping[str, object]
) -> Records:
    test = entry.as_test(source, registry, results)
    kind = kind_of(test)
    if not results and not test.has(kind.answered_by):
        test.adapted("have no expected result, so the specification alone judges them")
        source.credit, code = "the specification", Code(test.right)
        kind = kind_of(entry.as_test(source, registry, kind.group_answer(code) | kind.answer(code)))
    return kind.cases()


def read(source: Source, registry: Registry, top: Object, results: Source | None) -> Records:
    if not results:
        for entry in entries(top):
            yield from cases_of(_cases, source, registry, entry, {})
        return
    source.credit = f"{source.credit} with {results.path.name}"
    # The two files may differ in order. A database with no name is a temporary file.
    with contextlib.closing(sqlite3.connect("")) as index:
        index.execute("CREATE TABLE results (ids TEXT PRIMARY KEY, fields BLOB)")
        # The tree must outlive this loop, as it owns the file that holds any long list.
        for entry in entries(_tree := json_tree.parse(results)):
            row = str(entry.ids), pickle.dumps(entry.fields)
            if not index.execute("INSERT OR IGNORE INTO results VALUES (?, ?)", row).rowcount:
                entry.test.refuse("tcId", "appears twice in its group")
        for entry in entries(top):
            key = [str(entry.ids)]
            if not (
                found := index.execute("SELECT fields FROM results WHERE ids = ?", key).fetchone()
            ):
                entry.test.refuse(
                    "tcId", f"{results.path} has no result for this test, or it repeats"
                )
            index.execute("DELETE FROM results WHERE ids = ?", key)
            expected = pickle.loads(found[0])
            if plain(str(expected.get("algorithm", ""))) not in (
                "",
                plain(str(entry.fields.get("algorithm"))),
            ):
                entry.vector_set.refuse("algorithm", f"{results.path} is for another")
            yield from cases_of(_cases, source, registry, entry, expected)
        for _ in index.execute("SELECT ids FROM results"):
            yield Skipped(f"a result in {results.path} whose test the prompt does not have")
