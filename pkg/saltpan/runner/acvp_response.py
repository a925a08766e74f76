"""Answers an ACVP prompt with what the code under test gives on one target."""

import secrets
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from saltpan._errors import BadFile, Fault, MessageTooLong
from saltpan.catalog.common.references import quickly
from saltpan.engines.session import Session
from saltpan.model.operation import Operation, Result
from saltpan.model.registry import Registry
from saltpan.vectors.formats import json_tree
from saltpan.vectors.formats.suites import acvp
from saltpan.vectors.formats.suites.acvp_tests import Code
from saltpan.vectors.formats.suites.test import CannotRun, with_blind
from saltpan.vectors.source import Skipped, Source

_REPEATED = ("vsId", "algorithm", "mode", "revision", "isSample")


@dataclass
class Response:
    # The JSON of the response file.
    document: object = None
    answered: int = 0
    # Tests that have no answer in it, by the reason.
    unanswered: Counter[str] = field(default_factory=Counter)
    # The ids of the tests in which a call gave a wrong result. The file has what the code gave.
    wrong: list[str] = field(default_factory=list)


class _Target:
    """Makes the calls, and counts those whose results are wrong."""

    def __init__(self, session: Session, offered: list[Operation]) -> None:
        self._session, self._offered = session, {operation.name for operation in offered}
        self.wrong = 0

    def run(self, operation: Operation, /, **given: bytes | int) -> Result:
        setup = self._session.setup
        if operation.name not in self._offered:
            raise CannotRun(Skipped(f"{setup.code.name} lacks {operation.name}"))
        if reason := setup.lacks(operation):
            raise CannotRun(Skipped(reason))
        try:
            inputs = with_blind(operation, given, secrets.token_hex())
        except ValueError as error:
            raise CannotRun(Skipped(f"{operation.name} cannot take the inputs: {error}")) from None
        try:
            output = self._session.run(operation, inputs).output
        except (Fault, MessageTooLong) as error:
            raise CannotRun(Skipped(f"{operation.name}: {error}")) from None
        right = output == quickly(operation, inputs) or operation.rules_allowing(inputs, output)
        self.wrong += not right
        return output


def respond(
    path: Path,
    registry: Registry,
    session: Session,
    offered: list[Operation],
) -> Response:
    """Raises BadFile."""
    source = Source(path)
    if not acvp.is_prompt(source) or not acvp.recognises(top := json_tree.parse(source)):
        raise BadFile(f"{path}: not an ACVP prompt, which has a vsId, and a testType in each group")
    target, response = _Target(session, offered), Response()
    code = Code(target.run, secrets.token_hex())
    sets: dict[int, dict[str, Any]] = {}
    groups: dict[tuple[int, int], dict[str, Any]] = {}
    for entry in acvp.entries(top):
        (set_id, group_id, test_id), before = entry.ids, target.wrong
        test = entry.as_test(source, registry, {})
        try:
            kind = acvp.kind_of(test)
            answer = {"tcId": test_id} | kind.answer(code)
            if (set_id, group_id) not in groups:
                group = {"tgId": group_id} | kind.group_answer(code) | {"tests": []}
                about = {key: entry.vector_set[key] for key in _REPEATED if key in entry.vector_set}
                sets.setdefault(set_id, about | {"testGroups": []})["testGroups"].append(group)
                groups[set_id, group_id] = group
        except CannotRun as error:
            response.unanswered[error.skipped.reason] += 1
        else:
            groups[set_id, group_id]["tests"].append(answer)
            response.answered += 1
        if target.wrong > before:
            response.wrong.append(test.name)
    if not response.answered:
        counts = (f"\n  {n:,} test(s): {why}" for why, n in response.unanswered.most_common(30))
        raise BadFile(f"{path}: it has no test that could be answered{''.join(counts)}")
    envelope = acvp.envelope(top)
    response.document = sets.popitem()[1] if envelope is None else [*envelope, *sets.values()]
    return response
