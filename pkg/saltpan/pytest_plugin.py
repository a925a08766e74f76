"""The `saltpan_target` fixture. Every pytest run imports this, so the rest loads on first use."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pytest

import saltpan

if TYPE_CHECKING:
    from saltpan._api import Target

_FIXTURE = "saltpan_target"
_OPTIONS = {
    "target": ("NAME", "a target for the saltpan_target fixture, or `all`. By default, host"),
    "impl": ("FILE", "the manifest of code to test in place of saltpan's library"),
    "profile": ("NAME", "a profile of saltpan's library. By default, fast"),
}


class _Choice(NamedTuple):
    target: str
    profile: str
    impl: Path | None
    # Whether the user named the target, so that a missing tool must not pass for a skip.
    named: bool

    @property
    def id(self) -> str:
        return f"{self.target}-{self.impl.stem if self.impl else self.profile}"


_CHOICES = pytest.StashKey[list[_Choice]]()
_COMPILER = "saltpan_compiler"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("saltpan")
    for name, (metavar, text) in _OPTIONS.items():
        group.addoption(
            f"--saltpan-{name}", action="append", metavar=metavar, help=f"{text}; may be repeated"
        )


def _given(config: pytest.Config, name: str) -> list[str]:
    values: list[str] = config.getoption(f"saltpan_{name}") or []
    words = values if name == "impl" else (word for value in values for word in value.split(","))
    return list(dict.fromkeys(words))


def _choose(config: pytest.Config) -> Iterator[_Choice]:
    from saltpan.arch.parts import PARTS
    from saltpan.catalog import OPERATIONS
    from saltpan.engines.setup import Setup
    from saltpan.manifest import read_manifest

    targets, profiles = _given(config, "target"), _given(config, "profile") or ["fast"]
    named = [name for name in targets if name != "all"]
    for profile in profiles:
        for name in named or ["host"]:
            Setup.of(name, profile)
    paths = [config.invocation_params.dir / path for path in _given(config, "impl")]
    if paths and profiles != ["fast"]:
        raise ValueError("--saltpan-profile is for saltpan's library, not for --saltpan-impl")
    manifests = [read_manifest(path, OPERATIONS) for path in paths]
    for name in named:
        if manifests and not any(name in manifest.code for manifest in manifests):
            manifests[0].for_target(name)

    for manifest in tuple(manifests) or (None,):
        offered = list(manifest.code if manifest else PARTS)
        listed = manifest and (manifest.names_targets or "host" not in offered)
        wanted = offered if "all" in targets or (listed and not targets) else named or ["host"]
        for name in (name for name in wanted if name in offered):
            for profile in profiles:
                yield _Choice(name, profile, manifest.path if manifest else None, name in named)


def _choices(config: pytest.Config) -> list[_Choice]:
    if _CHOICES not in config.stash:
        try:
            config.stash[_CHOICES] = list(_choose(config))
        except (ValueError, saltpan.Error) as error:
            raise pytest.UsageError(f"saltpan: {error}") from None
    return config.stash[_CHOICES]


def pytest_configure(config: pytest.Config) -> None:
    if any(_given(config, name) for name in _OPTIONS):
        _choices(config)


def _lift_deadline(test: object) -> None:
    """Turns off Hypothesis's deadline, since the first example builds the code."""
    attribute = "_hypothesis_internal_use_settings"
    if current := getattr(test, attribute, None):
        setattr(test, attribute, type(current)(current, deadline=None))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if _FIXTURE in metafunc.fixturenames:
        _lift_deadline(metafunc.function)
        if any(
            _FIXTURE in mark.args[:1] for mark in metafunc.definition.iter_markers("parametrize")
        ):
            return
        choices = _choices(metafunc.config)
        ids = [choice.id for choice in choices]
        metafunc.parametrize(_FIXTURE, choices, ids=ids, indirect=True, scope="session")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, None]:
    """A test of an operation that its target lacks is skipped.

    So is one that needs more of a tool than is installed, unless the user named the target.
    """
    report = (yield).get_result()
    target = (getattr(item, "funcargs", None) or {}).get(_FIXTURE)
    # A user's own fixture may have that name.
    if target is not None and hasattr(target, "compiler"):
        # A report carries this from a worker of pytest-xdist, and into JUnit XML.
        report.user_properties.append((_COMPILER, f"{target.name}: {target.compiler}"))
    error = call.excinfo.value if call.excinfo else None
    choice = getattr(getattr(item, "callspec", None), "params", {}).get(_FIXTURE)
    optional = isinstance(choice, _Choice) and not choice.named
    excused = (saltpan.NotAvailable, saltpan.MissingTool) if optional else saltpan.NotAvailable
    if isinstance(error, excused) and _FIXTURE in getattr(item, "fixturenames", ()):
        path, line, _ = item.reportinfo()
        report.outcome, report.longrepr = "skipped", (str(path), (line or 0) + 1, str(error))


def pytest_terminal_summary(terminalreporter: Any) -> None:
    reports = (report for group in terminalreporter.stats.values() for report in group)
    properties = (each for report in reports for each in getattr(report, "user_properties", ()))
    for text in sorted({value for name, value in properties if name == _COMPILER}):
        terminalreporter.write_line(f"saltpan's compiler on {text}")


@pytest.fixture(scope="session")
def saltpan_target(request: pytest.FixtureRequest) -> Iterator["Target"]:
    """A saltpan.Target, for each --saltpan-target with each --saltpan-impl or --saltpan-profile."""
    choice: _Choice | str | None = getattr(request, "param", None)
    if choice is None:
        pytest.fail(f"{_FIXTURE} must be an argument of the test or of a fixture", pytrace=False)
    if isinstance(choice, str):
        choice = _choices(request.config)[0]._replace(target=choice, named=True)
    try:
        target = saltpan.open_target(choice.target, choice.profile, impl=choice.impl)
    except saltpan.MissingTool as error:
        reason = f"{choice.target} cannot run: {error}"
        if choice.named:
            raise pytest.fail.Exception(reason, pytrace=False) from None
        pytest.skip(reason)
    with target:
        yield target
