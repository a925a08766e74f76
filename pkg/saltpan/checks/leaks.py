"""Turns the sites that secrets reached into timing findings, one for each function."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from saltpan.arch.table import Flow
from saltpan.catalog.common.arbitrary import arbitrary_inputs
from saltpan.checks.follower import Followed, Follower, Trial
from saltpan.checks.results import new_finding
from saltpan.checks.secrets import (
    forgeries,
    is_accepted,
    other_secrets,
    secret_names,
    secret_source,
)
from saltpan.checks.sites import Owner, chain, instruction_at, listing, owner, sentence
from saltpan.checks.verdicts import depends_on_the_tag, verdict_sites
from saltpan.engines.tracker import Site, SiteKind
from saltpan.model.finding import Finding, Place
from saltpan.model.public import FINISHED, IN_ADAPTER
from saltpan.model.signature import Inputs

WHAT = {
    SiteKind.BRANCH: "a branch",
    SiteKind.JUMP: "a jump",
    SiteKind.ADDRESS: "a memory address",
    SiteKind.TIME: "the time of an instruction",
}
SEEN = "yes, the secrets of the two commands below differ there"
# In instructions: about how long to look for two secrets that differ at a site.
_SEARCH = 30_000_000
_MOST_TRIES = 24


@dataclass(frozen=True)
class _Leak:
    site: Site
    run: Followed
    places: Sequence[Place]
    # Why it is no fault, if it is none.
    public: str | None


class Leaks:
    def __init__(self, follower: Follower) -> None:
        self._follower, self._setup, self._operation = follower, follower.setup, follower.operation
        self._leaks: list[_Leak] = []
        # Sites that need no second look. With a digest, that holds only for the same choices.
        self._settled: set[tuple[object, int, int | None]] = set()
        # Those of them that are verdicts, or that the manifest names as public.
        self._accepted: set[tuple[object, int, int | None]] = set()
        self._reruns: dict[tuple[int, str], Followed] = {}

    def examine(self, run: Followed) -> None:
        """Takes the sites of a run in which all the secrets were marked."""
        setup, program = self._setup, run.program
        owners = {}
        for site in run.tracked.sites.values():
            if site.kind not in WHAT or _is_among(self._settled, run, site):
                continue
            whose = owner(setup, self._operation, program, site.addresses)
            if whose is Owner.HARNESS:
                self._settled.add((program, site.key, None))
            else:
                owners[site] = whose
        sites = self._still_marked(run, list(owners))
        reasons = self._verdicts(run, sites)
        named = {site.key: self._named(run, site) for site in sites}
        accepted = [site for site in sites if site.key in reasons or named[site.key]]
        for site in accepted:
            self._accepted.add((program, site.key, site.digest if site.key in reasons else None))
        if accepted:
            others = self._still_marked(run, [site for site in sites if site not in accepted])
            sites = [site for site in sites if site in accepted or site in others]
        reasons |= self._finished(run, [site for site in sites if site.key not in reasons])
        for site in sites:
            places, reason = chain(program, site.addresses), reasons.get(site.key)
            self._settled.add((program, site.key, site.digest if reason else None))
            reason, whose = reason or named[site.key], owners[site]
            if not reason and whose is Owner.ADAPTER and not self._compares_the_tag(run, site):
                reason = IN_ADAPTER
            self._leaks.append(_Leak(site, run, places, reason))

    def _named(self, run: Followed, site: Site) -> str | None:
        """The manifest's reason, if it names the site's place as public."""
        places = chain(run.program, site.addresses)
        return next((each.reason for each in self._setup.code.public if each.covers(places)), None)

    def _public_branches(self, run: Followed) -> list[int]:
        branches = (site for site in run.tracked.sites.values() if site.kind is SiteKind.BRANCH)
        return [site.key for site in branches if _is_among(self._accepted, run, site)]

    def _still_marked(self, run: Followed, sites: list[Site]) -> list[Site]:
        """The sites that marks reach even if what a public branch shows to be equal is public."""
        if not sites or not run.returned or not (accepted := self._public_branches(run)):
            return sites
        remaining = self._follower.secrets(run.trial, accepted=accepted).tracked.sites
        return [site for site in sites if site.key in remaining]

    def _accepted_form(self, trial: Trial) -> Trial | None:
        """The trial, or one with the same lengths that is accepted."""
        operation = self._operation
        lengths = operation.signature.lengths(trial.inputs)
        forms = (trial.inputs, arbitrary_inputs(operation, "accepted", lengths))
        return next((trial.on(each) for each in forms if is_accepted(operation, each)), None)

    def _verdicts(self, run: Followed, sites: Sequence[Site]) -> dict[int, str]:
        if sites and self._operation.can_reject and (accepted := self._accepted_form(run.trial)):
            return verdict_sites(self._follower, accepted, sites)
        return {}

    def _finished(self, run: Followed, sites: Sequence[Site]) -> dict[int, str]:
        """The sites that no mark reaches if each byte of the result is public once it is final."""
        if not sites or self._operation.kernel or not run.returned or not run.output:
            return {}
        self._follower.secrets(run.trial)
        # A named branch must not explain itself away.
        accepted = set(self._public_branches(run)) - {site.key for site in sites}
        again = self._follower.secrets(run.trial, repeated=True, accepted=accepted)
        return {site.key: FINISHED for site in sites if site.key not in again.tracked.sites}

    def _compares_the_tag(self, run: Followed, site: Site) -> bool:
        if not self._operation.near_miss or not (accepted := self._accepted_form(run.trial)):
            return False
        tags = [accepted.inputs, *forgeries(self._operation, accepted.inputs)[:2]]
        return depends_on_the_tag((self._follower.secrets(accepted.on(t)) for t in tags), site)

    def _rerun(self, run: Followed, name: str, inputs: Inputs, marked: Sequence[str]) -> Followed:
        """Several functions often leak in one run, and can share what is done to explain that."""
        if (key := (id(run), name)) not in self._reruns:
            self._reruns[key] = self._follower.secrets(run.trial.on(inputs), marked)
        return self._reruns[key]

    def _sources(self, leak: _Leak) -> list[str]:
        names, run = secret_names(self._operation), leak.run
        if len(names) == 1:
            return names
        runs = {name: self._rerun(run, name, run.trial.inputs, [name]) for name in names}
        return [name for name in names if leak.site.key in runs[name].tracked.sites] or names

    def _witness(self, leak: _Leak) -> tuple[Inputs | None, int]:
        """Other secrets for which the site chooses otherwise, and how many were tried."""
        operation, run = self._operation, leak.run
        tries = max(3, min(_MOST_TRIES, _SEARCH // run.tracked.instructions))
        others = [
            other_secrets(operation, run.trial.inputs, secret_source(n, "witness"))
            for n in range(tries)
        ]
        if operation.near_miss and is_accepted(operation, run.trial.inputs):
            others += forgeries(operation, run.trial.inputs)[:1]
        for index, inputs in enumerate(others):
            site = self._rerun(run, str(index), inputs, ()).tracked.sites.get(leak.site.key)
            if site and site.digest != leak.site.digest:
                return inputs, index + 1
        return None, len(others)

    def _what(self, leak: _Leak) -> str:
        """What depends on the secret. It names the instruction where its kind does not."""
        kind = leak.site.kind
        row = instruction_at(self._setup, leak.run.program, leak.site.addresses[0])
        if row and kind is SiteKind.TIME:
            return f"{WHAT[kind]} ({row.mnemonic})"
        if row and kind is SiteKind.BRANCH and row.flow is Flow.NEXT:
            return f"whether an instruction ({row.mnemonic}) runs"
        return WHAT[kind]

    def _finding(self, leaks: Sequence[_Leak]) -> Finding:
        # A site at which two secrets really differ says most.
        in_one_run = (each for each in leaks if each.run is leaks[0].run and not each.public)
        first = next((each for each in in_one_run if self._witness(each)[0]), leaks[0])
        leaks, trial = [first, *leaks], first.run.trial
        place, *callers = first.places
        # Naming one caller as known must not cover the calls from another.
        shared = [c for c in callers if all(c.function in _functions(each) for each in leaks)]
        finding = new_finding(
            first.run.session.setup,
            self._operation,
            trial.case,
            "timing",
            sentence(f"{self._what(first)} depends on a secret", first.places),
            conditions=trial.conditions,
            topic=f"{place.function or place.address}{f': {first.public}' if first.public else ''}",
            place=place,
            callers=tuple(shared),
            public=first.public,
        )
        if first.public:
            return finding
        other, tries = self._witness(first)
        seen = SEEN
        if other is None:
            seen = f"no, {tries} other secrets all went the same way: few may take the other"
        rows = [("secret", ", ".join(self._sources(first))), ("seen", seen)]
        rows.append(listing(self._setup, first.run.program, first.site.addresses[0]))
        lines = {each.places[0].line or f"{each.site.addresses[0]:#x}": None for each in leaks}
        rows += [("also at", ", ".join(list(lines)[1:]))] if len(lines) > 1 else []
        called = {
            each.places[1].function or "the manifest": None for each in leaks if each.places[1:]
        }
        rows += [("callers", ", ".join(called))] if len(called) > 1 else []
        return replace(finding, other_inputs=other, evidence=tuple(rows))

    def findings(self, within: str | None = None) -> Iterator[Finding]:
        """`within` keeps to the function that has this symbol."""
        groups: dict[tuple[object, str | None], list[_Leak]] = defaultdict(list)
        for leak in self._leaks:
            place, address = leak.places[0], leak.site.addresses[0]
            if within in (None, leak.run.program.image.function_at(address)):
                groups[place.function or address, leak.public].append(leak)
        return map(self._finding, groups.values())


def _is_among(known: set[tuple[object, int, int | None]], run: Followed, site: Site) -> bool:
    return any((run.program, site.key, digest) in known for digest in (None, site.digest))


def _functions(leak: _Leak) -> set[str | None]:
    return {place.function for place in leak.places}
