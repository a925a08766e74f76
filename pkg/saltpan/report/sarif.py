"""A check's results as SARIF 2.1.0, which code review tools show on the lines of the source."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from saltpan._version import __version__
from saltpan.checks.grading import Grades
from saltpan.checks.not_run import NotRun, Unavailable
from saltpan.model.finding import Finding, shortened
from saltpan.report import compilers
from saltpan.report.source_files import Sources, Spot, root_of, text_of
from saltpan.runner.causes import Cause
from saltpan.runner.verdict import Verdict

_Object = dict[str, object]

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_ROOT = "SRCROOT"
_GONE = "known-gone"
# Each rule's title, and what it means.
_RULES = {
    "wrong-result": (
        "Wrong result",
        "The output or the status is not one that the specification allows.",
    ),
    "crash": (
        "Crash",
        "The code ran an invalid instruction, made a stray jump or access, or exited.",
    ),
    "hang": ("Hang", "The code passed the cycle limit, or did not feed the watchdog in time."),
    "timing": (
        "Timing depends on a secret",
        "A branch, an address or an instruction's time depends on a secret.",
    ),
    "memory": (
        "Memory fault",
        "The code went outside a buffer, used uninitialised memory, or left a secret behind.",
    ),
    "abi": (
        "Broken calling convention",
        "The code broke the calling convention, or failed under interrupts.",
    ),
    _GONE: (
        "A known finding no longer occurs",
        "The manifest lists a finding under [[known]] that the check no longer sees.",
    ),
}
_REPEAT = "The line of the message that starts with 'repeat' is a command that shows it again."
_LONGEST_ROW = 4000
_MOST_CASES = 20


def _message(text: str) -> _Object:
    """In SARIF, [text](target) is a link and {0} a placeholder. Users' text makes neither."""
    text = text.encode(errors="backslashreplace").decode().replace("](", "] (")
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _rule(name: str) -> _Object:
    title, meaning = _RULES[name]
    advice = "Take the entry out of the manifest." if name == _GONE else _REPEAT
    return {
        "id": name,
        "name": name.title().replace("-", ""),
        "shortDescription": {"text": title},
        "fullDescription": {"text": meaning},
        "help": {"text": f"{meaning} {advice}"},
        "defaultConfiguration": {"level": "error"},
    }


class _Log:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._results: list[_Object] = []
        self._fingerprints = Counter[str]()

    def _artifact(self, file: Path) -> dict[str, str]:
        if not file.is_relative_to(self._root):
            return {"uri": file.as_uri()}
        name = file.relative_to(self._root).as_posix()
        return {"uri": quote(name, errors="surrogateescape"), "uriBaseId": _ROOT}

    def location(self, spot: Spot) -> _Object:
        where = {"artifactLocation": self._artifact(spot.file), "region": {"startLine": spot.line}}
        return {"physicalLocation": where}

    def _fingerprint(self, spot: Spot, identity: Sequence[object]) -> str:
        """It has the line's text and not its number, and nothing that depends on the seed."""
        words = "".join(text_of(spot.file).split("\n")[spot.line - 1 : spot.line]).split()
        parts = json.dumps([*identity, self._artifact(spot.file)["uri"], "".join(words)])
        digest = hashlib.sha256(parts.encode()).hexdigest()[:16]
        self._fingerprints[digest] += 1
        return f"{digest}:{self._fingerprints[digest]}"

    def add(
        self,
        rule: str,
        text: str,
        spot: Spot,
        identity: Sequence[object],
        level: str = "error",
        reason: str | None = None,
        **more: object,
    ) -> None:
        """`identity` tells it from the others on its line. With a `reason`, it is suppressed."""
        suppression = {"kind": "external", "status": "accepted", "justification": reason}
        fingerprint = self._fingerprint(spot, [rule, *identity])
        self._results.append(
            {
                "ruleId": rule,
                "ruleIndex": list(_RULES).index(rule),
                "level": level,
                "message": _message(text),
                "locations": [self.location(spot)],
                "partialFingerprints": {"primaryLocationLineHash": fingerprint},
                "suppressions": [] if reason is None else [suppression],
                **more,
            }
        )

    def document(self, not_run: Iterable[NotRun], error: str | None, **properties: object) -> str:
        """`error` is a failure that no result shows. The run must not then look clean."""
        notifications = [
            {
                "level": "note" if isinstance(each, Unavailable) and not each.asked else "warning",
                "message": _message(f"Not run: {each.subject}: {each.reason}"),
            }
            for each in not_run
        ]
        if error:
            notifications.append({"level": "error", "message": _message(error)})
        rules = list(map(_rule, _RULES))
        run = {
            "tool": {"driver": {"name": "saltpan", "version": __version__, "rules": rules}},
            "originalUriBaseIds": {_ROOT: {"uri": self._root.as_uri().removesuffix("/") + "/"}},
            "invocations": [
                {"executionSuccessful": not error, "toolExecutionNotifications": notifications}
            ],
            "results": self._results,
            "properties": properties,
        }
        return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _spot(finding: Finding, sources: Sources) -> Spot:
    """The nearest place in the repository: its line, a caller's, its function, or the manifest."""
    files = sources.on[finding.origin.target]
    functions = (place.function for place in finding.places if place.function)
    spots = [*filter(None, map(files.of, finding.places))]
    if not any(spot.file.is_relative_to(sources.root) for spot in spots):
        spots += filter(None, map(files.definition, functions))
    spots.append(files.entry(finding.operation))
    return next((spot for spot in spots if spot.file.is_relative_to(sources.root)), spots[0])


def _text(cause: Cause, reason: str | None) -> str:
    (_, first), *rows = cause.rows()
    lines = [f"{cause.title}: {shortened('cause', first)}"]
    for label, whole in [*rows, ("known", reason)] if reason else rows:
        text = shortened(label, whole)
        lines.append(f"{label}: {text if len(text) <= _LONGEST_ROW else 'too long; see --json'}")
    return "\n".join(lines)


def of_check(verdict: Verdict) -> str:
    """A result for each cause, however many targets showed it."""
    sources = Sources({setup.target: setup.code for setup in verdict.request.setups})
    log = _Log(sources.root)
    causes: list[tuple[Cause, str, str | None]] = [(each, "error", None) for each in verdict.causes]
    causes += ((cause, "note", reason) for cause, reason in verdict.known_causes)
    causes += ((cause, "note", None) for cause in verdict.note_causes)
    for cause, level, reason in causes:
        first, files = cause.first, sources.on[cause.first.origin.target]
        spot = _spot(first, sources)
        others = {files.of(place): place for place in first.places}
        related = [
            log.location(other) | {"id": number, "message": _message(place.function or "a call")}
            for number, (other, place) in enumerate(others.items(), 1)
            if other and other != spot
        ]
        identity = [first.operation, first.topic if first.is_promise else ""]
        about = {"op": first.operation, "targets": list(cause.engines)}
        text = _text(cause, reason)
        log.add(
            first.kind,
            text,
            spot,
            identity,
            level,
            reason,
            relatedLocations=related,
            properties=about,
        )
    for known in verdict.gone:
        spot = sources.on[known.target].entry(known.op)
        log.add(_GONE, known.description, spot, [known.op, known.target, known.kind])
    error = None if verdict.findings or verdict.gone else verdict.failure
    return log.document(
        verdict.not_run,
        str(verdict.unbuilt) if verdict.unbuilt else error,
        passed=not verdict.failure,
        seed=verdict.request.plan.seed,
        compilers=compilers.by_label(verdict.request.setups),
    )


def of_grades(grades: Grades, responses: Path) -> str:
    """A result for each operation that has a wrong or missing answer, on the file of answers."""
    log = _Log(root_of([responses]))
    for op, count in grades.graded.items():
        if faults := [fault for fault in grades.faults if fault.op == op]:
            lines = [f"{faults[0].title}: {len(faults):,} of {count:,} cases failed"]
            lines += (f"{fault.case.id}: {fault.message}" for fault in faults[:_MOST_CASES])
            log.add("wrong-result", "\n".join(lines), Spot(responses.resolve(), 1), [op])
    error = None if grades.faults else grades.failure
    return log.document(grades.not_run, error, passed=not grades.failure)
