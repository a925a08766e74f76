"""The sentences that go with a check's results, each naming all the targets that it holds for."""

from collections.abc import Iterable

from saltpan._text import nearby
from saltpan.arch.parts import caveats
from saltpan.engines.setup import Setup
from saltpan.model.operation import REDUCE_SCALAR
from saltpan.model.public import VERDICT
from saltpan.report import compilers
from saltpan.runner.verdict import Verdict

# A target's label, what the sentence is about, and what is said.
_Statement = tuple[str, str, str]
_FEW = 3
_NOTES = {
    "overlap": "the output cannot be on top of an input",
    "wipe": "secrets stay on the stack",
}


def is_brief(verdict: Verdict) -> bool:
    """Whether it has so many targets that lists are to give way to counts."""
    return len(_labels(verdict)) > _FEW


def _labels(verdict: Verdict) -> list[str]:
    return list(dict.fromkeys(setup.label for setup, _ in verdict.report.rows))


def _named(verdict: Verdict, labels: Iterable[str]) -> str:
    every, wanted = _labels(verdict), set(labels)
    others = [label for label in every if label not in wanted]
    if len(wanted) > _FEW and len(others) <= _FEW:
        return f"every target but {', '.join(others)}" if others else "every target"
    return ", ".join(label for label in every if label in wanted)


def _by_targets(verdict: Verdict, statements: Iterable[_Statement]) -> list[_Statement]:
    labels: dict[tuple[str, str], list[str]] = {}
    for label, about, said in statements:
        labels.setdefault((about, said), []).append(label)
    return [(_named(verdict, names), about, said) for (about, said), names in labels.items()]


def _grouped(verdict: Verdict, statements: Iterable[_Statement]) -> list[str]:
    return [f"{about} on {on}: {said}" for on, about, said in _by_targets(verdict, statements)]


def how_it_ran(verdict: Verdict, brief: bool = False) -> list[str]:
    """What was built and linked, which rules the code follows, and what the checks had to say."""
    ran = (setup.target for setup, _ in verdict.report.rows if setup.part.has_cycle_model)
    rules = _grouped(verdict, _rules(verdict))
    setups = dict.fromkeys(setup for setup, _ in verdict.report.rows if setup.on_first_engine)
    built = compilers.sentences(setups, lambda labels: _named(verdict, labels), brief)
    built += _linked(verdict, brief) + _secrets(verdict)
    return built + rules + _of_checks(verdict, brief) + caveats(ran)


def _secrets(verdict: Verdict) -> list[str]:
    """Which inputs of the user's own operations were taken to be secret."""
    lines = []
    for operation in (each for each in verdict.compared if each.provenance):
        secret = ", ".join(item.name for item in operation.inputs if item.secret)
        public = ", ".join(item.name for item in operation.inputs if not item.secret)
        said = f"secret {secret}" if secret else "none is secret, so timing is not checked"
        lines.append(f"Inputs of {operation.name}: {said}{f'; public {public}' if public else ''}")
    return lines


def _linked(verdict: Verdict, brief: bool) -> list[str]:
    """The kernels or source files in each build, which shows if a misspelt macro left one out."""
    linked: dict[Setup, set[str]] = {}
    for (setup, _), row in verdict.report.rows.items():
        if setup.on_first_engine and row.compared.total():
            linked.setdefault(setup, set()).update(row.linked)
    if brief and linked and all(setup.code.ours for setup in linked):
        counts = ", ".join(f"{setup.label} {len(names)}" for setup, names in linked.items())
        return [f"Assembly kernels: {counts}. A check of one target names them."]
    statements = []
    for setup, names in linked.items():
        about = "Assembly" if setup.code.ours else "Linked"
        statements.append((setup.label, about, " ".join(sorted(names)) or "none"))
        unused = [name for name in map(nearby, setup.code.sources) if name not in names]
        if unused and not setup.code.ours:
            statements.append((setup.label, "Not linked, so not checked,", " ".join(unused)))
    return _grouped(verdict, statements)


def _of_checks(verdict: Verdict, brief: bool) -> list[str]:
    """If `brief`, a statement that has many subjects is given once, with the first of them."""
    statements = [
        (setup.label, about, said)
        for (setup, _), row in verdict.report.rows.items()
        for about, said in sorted(row.remarks)
    ]
    lines = []
    for said in dict.fromkeys(said for _, _, said in statements):
        same = [statement for statement in statements if statement[2] == said]
        grouped = _by_targets(verdict, same)
        if brief and len(grouped) > _FEW:
            on, about, _ = max(grouped, key=lambda each: sum(s[1] == each[1] for s in same))
            lines.append(f"{about} on {on}: {said}. --json has {len(grouped) - 1} more like this.")
        else:
            lines += _grouped(verdict, same)
    return lines


def _rules(verdict: Verdict) -> list[_Statement]:
    statements = []
    for (setup, op), names in verdict.rules_followed().items():
        rules = verdict.request.registry[op].rules
        said = " or ".join(f"{rule.name} ({rule.summary})" for rule in rules if rule.name in names)
        mix = f"no one rule; each answer is allowed by one of {', '.join(r.name for r in rules)}"
        statements.append((setup.label, f"Rule of {op}", said or mix))
    reduces = f"{REDUCE_SCALAR} (a scalar that is out of range is reduced, not refused)"
    for setup, op in verdict.report.rows:
        if (
            setup.on_first_engine
            and setup.code.binding(verdict.request.registry[op]).reduces_scalar
        ):
            statements.append((setup.label, f"Rule of {op}", reduces))
    return statements


def notes(verdict: Verdict) -> list[str]:
    """One sentence for each kind of note, since most code has several."""
    subjects: dict[tuple[str, str], dict[str, None]] = {}
    for note in verdict.notes:
        detail = note.conditions.overlap if note.topic == "overlap" else None
        name = f"{note.operation}({detail})" if detail else note.operation
        if note.topic == "wipe" and note.place and note.place.function:
            name += f" ({note.place.function})"
        subjects.setdefault((note.origin.label, note.topic), {})[name] = None
    statements = []
    for (label, topic), names in subjects.items():
        said = f'{_NOTES[topic]} in {", ".join(names)}. To fail on that: promises = ["{topic}"]'
        statements.append((label, "Note", said))
    return _grouped(verdict, statements)


def public_places(verdict: Verdict) -> list[str]:
    """The places that depend on a secret on purpose, and the [[public]] entries that are idle."""
    places: dict[tuple[str, str], tuple[dict[str, None], list[str]]] = {}
    for finding in verdict.public:
        if finding.public and finding.public != VERDICT and (place := finding.place):
            lines, labels = places.setdefault((place.function or "", finding.public), ({}, []))
            if place.line or not place.function:
                lines[place.line or str(place)] = None
            labels.append(finding.origin.label)
    said = [
        f"Public on {_named(verdict, labels)}: {', '.join(filter(None, [name, *lines]))} ({reason})"
        for (name, reason), (lines, labels) in places.items()
    ]
    idle = (f"The [[public]] entry for {entry} matched nothing." for entry in verdict.idle_public)
    return [*said, *idle]
