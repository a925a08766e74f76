"""Which branches on a secret show only the verdict, which is public?

A site is the verdict if it goes one way for every accepted input, and the other way for every input
that is rejected for some cause. Where the two take different paths before it, one is forced along
the other's path, to see which way it would have gone. A rare branch beside the verdict goes the
same way for both, and a comparison that ends early does not treat all forgeries alike.
"""

import functools
from collections.abc import Iterable, Mapping, Sequence

from saltpan.checks.follower import Followed, Follower, Trial
from saltpan.checks.nonce_branches import tracked_reason
from saltpan.checks.secrets import FORGED, accepted_neighbours, rejected_neighbours
from saltpan.checks.verdict_rule import Turns, shows_the_verdict
from saltpan.engines.tracker import Site, SiteKind
from saltpan.model.operation import Result
from saltpan.model.public import ONLY_REJECTS, RETRY, VERDICT
from saltpan.model.signature import Inputs, as_bytes

_ACCEPTED = "accepted"


def _digests(runs: Iterable[Followed], key: int) -> set[int | None]:
    """What the site chose in each of these runs. None stands for a run that did not reach it."""
    sites = (run.tracked.sites.get(key) for run in runs)
    return {site.digest if site else None for site in sites}


class _Inquiry:
    def __init__(self, follower: Follower, base: Followed, sites: Sequence[Site]) -> None:
        self._follower, self._base, self._operation = follower, base, follower.operation
        self._sites = {site.key: site for site in sites}
        # A key is refused early, so the rest of an accepting run would show nothing more.
        latest = max(site.time for site in sites)
        self._limit = 2 * latest + 10_000 if self._operation.validates else None
        self._redraws = follower.setup.code.draws_its_key(self._operation)
        self._runs: dict[str, list[Followed]] = {_ACCEPTED: [base]}

    def _run(self, inputs: Inputs, forced: Mapping[int, int]) -> Followed:
        return self._follower.secrets(self._base.trial.on(inputs), limit=self._limit, forced=forced)

    def _gather(self, group: str, members: Iterable[Inputs]) -> None:
        """Runs a group, and drops the sites at which its accepted or forged members differ."""
        runs = self._runs.setdefault(group, [])
        for inputs in members:
            if not self._sites:
                return
            run = self._run(inputs, {})
            # An answer that the specification does not give is another check's business.
            unexpected = run.returned and self._rejected(run) == (group == _ACCEPTED)
            if unexpected and (group == _ACCEPTED or not self._redraws):
                continue
            runs.append(run)
            if group in (_ACCEPTED, FORGED):
                for key in [key for key in self._sites if len(_digests(runs, key) - {None}) > 1]:
                    del self._sites[key]

    def _rejected(self, run: Followed) -> bool:
        output = run.output
        return output is None or (self._operation.zero_or_rejected and not any(output))

    def _along(self, guide: Followed, group: str) -> list[Followed]:
        """The group's runs again, made to take the same path as `guide`."""
        sites = (site for site in guide.tracked.sites.values() if site.uniform)
        forced = {site.key: site.first_choice for site in sites if not site.strayed}
        return [self._run(run.trial.inputs, forced) for run in self._runs[group]]

    def _told_apart(self, cause: str) -> set[int]:
        """The sites that go one way for all accepted inputs, and another for all of this cause."""
        accepted, rejected = self._runs[_ACCEPTED], self._runs[cause]

        def differ(key: int, ours: Sequence[Followed], theirs: Sequence[Followed]) -> bool:
            one, other = _digests(ours, key), _digests(theirs, key)
            return len(one) == len(other) == 1 and one != other and None not in one | other

        def only_in(ours: Sequence[Followed], theirs: Sequence[Followed]) -> list[int]:
            keys = (key for key in self._sites if None not in _digests(ours, key))
            return [key for key in keys if _digests(theirs, key) == {None}]

        found = {key for key in self._sites if differ(key, accepted, rejected)}
        for ours, other_group in ((accepted, cause), (rejected, _ACCEPTED)):
            if keys := only_in(ours, self._runs[other_group]):
                theirs = self._along(ours[0], other_group)
                found |= {key for key in keys if differ(key, ours, theirs)}
                if cause == FORGED:
                    for key in (key for key in keys if len(_digests(theirs, key) - {None}) > 1):
                        del self._sites[key]
        return found

    def _flipped(self, key: int) -> Followed | None:
        """The accepting run, with that branch going the other way."""
        site = self._base.tracked.sites.get(key)
        if not site or site.kind != SiteKind.BRANCH or not site.uniform:
            return None
        limit = 2 * self._base.tracked.instructions
        forced = {key: 1 - site.first_choice}
        run = self._follower.secrets(self._base.trial, limit=limit, forced=forced)
        return run if run.returned else None

    def _rejects_outright(self, run: Followed) -> bool:
        """Whether it rejected, with no further choice that a secret made."""
        later = any(site.after_overruling for site in run.tracked.sites.values())
        return self._rejected(run) and not later and not run.tracked.status_is_marked

    def _reason(self, key: int, turns: Turns) -> str | None:
        operation = self._operation

        @functools.cache
        def flipped() -> Followed | None:
            return self._flipped(key) if operation.validates or operation.rules else None

        def forced() -> list[tuple[Result, Result]]:
            return [(run.output, self._base.output)] if (run := flipped()) else []

        if shows_the_verdict(operation, turns, forced, self._redraws):
            return VERDICT
        return ONLY_REJECTS if (run := flipped()) and self._rejects_outright(run) else None

    def reasons(self) -> dict[int, str]:
        operation, inputs = self._operation, self._base.trial.inputs
        keys = self._sites if operation.nonce else ()
        effects = {key: tracked_reason(self._follower, self._base, key) for key in keys}
        self._gather(_ACCEPTED, accepted_neighbours(operation, inputs))
        # A retry that some of those took is so common that it skews the nonces.
        reasons = {
            k: why for k, why in effects.items() if why and (why != RETRY or k in self._sites)
        }
        self._sites = {key: site for key, site in self._sites.items() if key not in reasons}
        for cause, members in rejected_neighbours(operation, inputs).items() if self._sites else ():
            self._gather(cause, members)
        causes = [group for group, runs in self._runs.items() if runs and group != _ACCEPTED]
        told = {cause: self._told_apart(cause) for cause in causes}
        for key in self._sites:
            agreeing = [cause for cause in causes if key in told[cause]]
            turns = Turns(bool(agreeing), FORGED in agreeing, len(agreeing) == len(causes) > 1)
            if reason := self._reason(key, turns):
                reasons[key] = reason
        return reasons


def verdict_sites(follower: Follower, accepted: Trial, sites: Iterable[Site]) -> dict[int, str]:
    """For those of the sites that show only the verdict, the reason, by key.

    They are from a run of `accepted`, or of rejected inputs of the same lengths.
    """
    size = sum(len(as_bytes(value)) for value in accepted.inputs.values())
    # A verdict is tested a few times, or at most for each byte.
    few = [site for site in sites if site.count <= 4 * size and site.kind != SiteKind.TIME]
    if not few or not (base := follower.secrets(accepted)).returned:
        return {}
    return _Inquiry(follower, base, few).reasons()


def depends_on_the_tag(runs: Iterable[Followed], site: Site) -> bool:
    """Whether the site's choices differ among runs that differ only in the tag that they give."""
    return len(_digests(runs, site.key) - {None}) > 1
