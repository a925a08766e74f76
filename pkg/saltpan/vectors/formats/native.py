"""saltpan's own JSON, which vectors/schema.json describes; and rigs' lists of flat objects."""

import json
from collections.abc import Iterable, Iterator

from saltpan.model.signature import for_json
from saltpan.vectors.formats.json_tree import Object
from saltpan.vectors.formats.style import Style
from saltpan.vectors.source import FORMAT, MOST_FIELDS, Record, Records, Source, tidy
from saltpan.vectors.vector import Vector

_LISTS = ("cases", "tests", "vectors", "test_vectors", "responses")


def write(vectors: Iterable[Vector], style: Style) -> Iterator[str]:
    yield f'{{\n "format": {FORMAT},\n "source": {json.dumps(style.source)},\n "cases": ['
    separator = ""
    for vector in vectors:
        entry: dict[str, object] = {
            "id": vector.id,
            "op": vector.op,
            "comment": vector.comment,
            "inputs": for_json(vector.inputs),
            "result": vector.result,
        }
        entry |= for_json(style.expected(vector))
        if vector.trace is not None:
            entry["trace"] = vector.trace
        yield separator + ("\n" + json.dumps(entry, indent=1)).replace("\n", "\n  ")
        separator = ","
    yield "\n ]\n}\n"


def read(source: Source, top: Object) -> Records:
    if (key := top.spelling("format")) in top:
        source.check_version(top[key], top.line_of(key) or top.line)
    if isinstance(credit := top.get(top.spelling("source")), str):
        source.credit = tidy(credit) or source.credit
    algorithm = top.find("op", str) or top.find("algorithm", str)
    lists = [key for key in _LISTS if top.spelling(key) in top] or ["cases"]
    for entry in (entry for key in lists for entry in top.objects(key)):
        inputs: dict[str, object] = entry.find("inputs", Object) or {}
        left_aside = (entry.spelling("inputs"), "trace")
        fields = {key: value for key, value in entry.items() if key not in left_aside}
        for key in inputs.keys() & fields:
            entry.refuse(key, "is both among the inputs and beside them")
        if len(fields) + len(inputs) > MOST_FIELDS:
            raise source.error(entry.line, None, f"more than the limit of {MOST_FIELDS} fields")
        yield Record(fields | inputs, entry.line, algorithm, entry.line_of)


def read_pairs(top: Object) -> Records:
    """An object that has each answer under the id of its case."""
    for (name, answer), line in zip(top.items(), top.key_lines, strict=False):
        yield Record({"id": name, "answer": answer}, line)
